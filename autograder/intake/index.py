"""Look a student up in a list of people."""

from collections import defaultdict
from collections.abc import Sequence

from autograder.intake.people import Student, plain_identifier, spellings, squashed

IDENTIFIERS = ("canvas_id", "sid", "email", "login")  # the surest first
IN_DOWNLOADS = ("lms_id", "github")  # which only some of a roster's people may have


class Index:
    def __init__(self, people: Sequence[Student]) -> None:
        self._people: dict[tuple[str, str], list[Student]] = defaultdict(list)
        for person in people:
            keys = {
                *keys_of(person, IDENTIFIERS + IN_DOWNLOADS),
                *(("any", alias) for alias in person.aliases()),
            }
            for key in keys | {("name", name) for name in spellings(person.name)}:
                self._people[key].append(person)
        self._kinds = {kind for kind, _ in self._people}

    def find(self, student: Student) -> list[Student]:
        """By the identifiers that both sides have. A bare file name may be any of them, or a name."""
        own = keys_of(student, IN_DOWNLOADS)
        if found := next(filter(None, map(self._people.get, own)), None):
            return found
        return [each for each in self._alike(student) if not any(getattr(each, kind) for kind, _ in own)]

    def _alike(self, student: Student) -> list[Student]:
        if shared := [key for key in keys_of(student) if key[0] in self._kinds]:
            return min(filter(None, map(self._people.get, shared)), key=len, default=[])
        by_name = self._people.get(("name", squashed(student.name or student.id)), [])
        return self._people.get(("any", plain_identifier(student.id)), by_name)


def keys_of(student: Student, kinds: Sequence[str] = IDENTIFIERS) -> list[tuple[str, str]]:
    values = {kind: plain_identifier(getattr(student, kind)) for kind in kinds}
    # Canvas's login is often the address that Gradescope knows.
    return [("login" if kind == "email" else kind, value) for kind, value in values.items() if value]
