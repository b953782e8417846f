"""An exercise's checks as data: inputs, and what the reference and each known mistake gave on them."""

import __future__

import functools
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property
from typing import Any, Self

# What the helpers for probes have seen during the call that is running, by field of Outcome.
noticed: dict[str, list[Any]] = {}


class Asked(StrEnum):
    """The kind of an answer: where it is found, and what a case does with it."""

    FUNCTION = "function"  # or class, which each case calls
    VALUE = "value"  # variables as they are at the exercise's check, of which each case is an expression
    TESTS = "tests"  # the whole notebook as it is at the check, on which each case is a piece of code


@dataclass(frozen=True)
class Outcome:
    """What happened when student code ran. From a worker, every field is untrusted."""

    value: Any = None
    error: str = ""  # the exception's type; empty when the code returned
    text: str = ""  # the exception's message
    place: str = ""  # the cell or file of the student's line that raised
    line: int = 0
    changed: list[str] = field(default_factory=list)  # arguments that were overwritten
    forbidden: str = ""  # the forbidden call that was made
    printed: str = ""
    stopped: str = ""  # set by the grader alone: why it ended the worker
    lacks: str = ""  # the name, module or part of a module whose absence was the error
    layers: list[Any] = field(default_factory=list)  # of a network, as `torch_probes` traces them
    error_bases: list[str] = field(default_factory=list)  # the classes from which its type comes


@dataclass(frozen=True)
class FrozenCase:
    title: str
    hidden: bool
    args: tuple[Any, ...]
    kwargs: dict[str, Any]
    facts: dict[str, Any]
    expected: Any = None
    mistakes: dict[str, Outcome] = field(default_factory=dict)  # only those that fail this case
    layers: list[Any] = field(default_factory=list)  # of the reference
    weight: float = 1.0  # among the cases of its tier
    raises: str = ""  # the type of error that is the right result

    @property
    def right_outcome(self) -> Outcome:
        return Outcome(self.expected, self.raises)

    @cached_property
    def remembered(self) -> dict[Any, Any]:
        """For the judge: what it has worked out about this case that is the same for every student."""
        return {}

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "remembered"}


@dataclass(frozen=True)
class Calling:
    """How to call an answer. This, and one case's arguments at a time, is all that a worker is told."""

    name: str
    parameters: list[str]
    probe: str  # source code that defines `probe`; empty for a plain call
    forbidden: list[str]
    asked: Asked = Asked.FUNCTION
    variables: list[str] = field(default_factory=list)  # that are the answer
    landmarks: list[str] = field(default_factory=list)  # the text of cells that stand for its check
    before_each_cell: str = ""  # code, such as a seed
    reply_mb: int = 4  # the most that one case may return


@dataclass(frozen=True)
class Check:
    calling: Calling
    public_points: float
    hidden_points: float
    returns: tuple[str, ...]
    rtol: float
    atol: float
    may_change_inputs: bool
    measure: str  # source code that defines `measure`, or empty
    hidden_measure: str
    hints: dict[str, str]  # by the mistake's title
    cases: list[FrozenCase]
    ordered: bool = False  # whether the order of a table's rows and columns matters

    @property
    def name(self) -> str:
        return self.calling.name

    @property
    def points(self) -> float:
        return round(self.public_points + self.hidden_points, 6)

    @property
    def is_self_judged(self) -> bool:
        """Whether one of its `Tests` gives its verdict in the student's own process."""
        return self.calling.asked == Asked.TESTS and any(case.facts["is_self_judged"] for case in self.cases)

    def tier(self, hidden: bool) -> list[FrozenCase]:
        return [case for case in self.cases if case.hidden == hidden]

    def public_part(self) -> Self:
        cases = self.tier(hidden=False)
        hints = {title: hint for title, hint in self.hints.items() if any(title in c.mistakes for c in cases)}
        return replace(self, cases=cases, hints=hints, hidden_measure="")

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> Self:
        cases = [
            FrozenCase(**{**case, "mistakes": {title: Outcome(**o) for title, o in case["mistakes"].items()}})
            for case in data["cases"]
        ]
        return cls(**{**data, "calling": Calling(**data["calling"]), "cases": cases})


def callings(checks: Mapping[str, Check]) -> dict[str, Calling]:
    return {name: check.calling for name, check in checks.items()}


@functools.cache
def staff_function(source: str, name: str) -> Callable[..., Any]:
    namespace: dict[str, Any] = {"__name__": __name__}
    exec(compile(source, f"<{name}>", "exec", __future__.annotations.compiler_flag), namespace)
    return namespace[name]
