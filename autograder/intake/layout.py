"""What every reader of a download is given, and what it gives back."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import tzinfo

from autograder.intake.people import Student, Submission
from autograder.intake.pulled import Pulled
from autograder.intake.tree import Node

NO_TIME = "The time of this submission could not be read, so no late penalty was considered."


@dataclass(frozen=True)
class Folder:
    """A folder or a zip, with all that helps to read its names."""

    name: str
    nodes: Sequence[Node]
    assignment: str
    exercises: Collection[str] = ()
    canvas_ids: Collection[str] = ()
    people: Sequence[Student] = ()
    times: Mapping[str, str] = field(default_factory=dict)  # as in `Roster.times`
    zone: tzinfo | None = None  # of the times that name none

    def child(self, name: str) -> Node | None:
        return next((each for each in self.nodes if each.name == name), None)


@dataclass
class Reading:
    submissions: list[Submission]
    others: Sequence[Node] = ()  # not named by the LMS, so read as in a plain folder
    note: str = ""
    title: str = ""  # the assignment's, in the LMS
    pulled: Pulled | None = None


@dataclass(frozen=True)
class Layout:
    fits: Callable[[Folder], bool]
    read: Callable[[Folder], Reading]
    is_guess: bool = False  # a plain folder's names can look like this
