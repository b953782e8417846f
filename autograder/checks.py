"""What a checks file is written with (docs/authoring.md, docs/questions.md)."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, Literal, Self

import numpy as np
from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    InstanceOf,
    NonNegativeFloat,
    PositiveFloat,
    model_validator,
)

from cpsy_check import require

__all__ = [
    "Case",
    "Choice",
    "Exercise",
    "Figure",
    "Mistake",
    "Test",
    "Tests",
    "Threshold",
    "Value",
    "require",
]
Edit = dict[str, str]  # replacements in the text of the reference's cell


class Case:
    """One call of the answer, with a title that students see."""

    def __init__(self, title: str, /, *args: Any, **kwargs: Any) -> None:
        self.title, self.args, self.kwargs = title, args, kwargs
        self.facts: dict[str, Any] = {}
        self.error = ""

    def knowing(self, **facts: Any) -> Self:
        """Attach facts for `measure`, which the answer never sees."""
        self.facts = facts
        return self

    def raises(self, error: type[Exception]) -> Self:
        """The right result is this error, or one of its subclasses."""
        self.error = error.__name__
        return self


@dataclass(frozen=True)
class Mistake:
    """A wrong answer that students give: replacements in the reference's text, or a whole stand-in."""

    title: str
    hint: str
    edit: Edit | Callable[..., Any]
    share: float | None = None  # of the points, under `[credit]`

    def __post_init__(self) -> None:
        if self.share is not None and not 0 <= self.share < 1:
            raise ValueError(f'the share of "{self.title}" must be at least 0 and below 1')


class AnyExercise(BaseModel):
    """What every kind has."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    points: PositiveFloat
    mistakes: list[InstanceOf[Mistake]] = []
    alternatives: list[Callable[..., Any] | Edit] = []
    rtol: NonNegativeFloat = 1e-4
    atol: NonNegativeFloat = 1e-6
    ordered: bool = False
    seconds: PositiveFloat | None = None
    equivalent: dict[str, list[str]] = {}

    @property
    def equivalent_labels(self) -> set[str]:
        return {label for labels in self.equivalent.values() for label in labels}


class Exercise(AnyExercise):
    """A function or a class."""

    public: Callable[[np.random.Generator], Iterable[Case]]
    hidden: Callable[[np.random.Generator], Iterable[Case]]
    returns: tuple[str, ...] = ()
    forbidden: list[str] = []
    may_change_inputs: bool = False
    probe: Callable[..., Any] | None = None
    measure: Callable[..., Any] | None = None
    hidden_measure: Callable[..., Any] | None = None


class Value(AnyExercise):
    """Variables, which may be tables. With no `names`, the one that is called what the file is."""

    names: list[str] = []


class Choice(AnyExercise):
    """One of the `options`, or `several` of them. With no options, a short text."""

    options: list[str | int] = []
    several: bool = False
    also_right: list[str | int | list[str | int]] = []


class Figure(AnyExercise):
    """A Matplotlib figure, or its axes."""

    checks: list[Literal["data", "labels", "wording", "limits"]] = Field(
        default=["data", "labels"], min_length=1
    )


class Threshold(AnyExercise):
    """A fitted model or a function, whose predictions must reach each level for a part of the points."""

    held_out: Callable[[np.random.Generator], tuple[Any, Any]]  # the inputs and their labels
    score: Callable[[Any, Any], float]  # of the predictions and the labels
    at_least: float | list[float] = []
    at_most: float | list[float] = []
    example: Callable[[np.random.Generator], Any] | None = None  # inputs for the public check

    @model_validator(mode="after")
    def _has_a_level(self) -> Self:
        if (self.at_least == []) == (self.at_most == []):
            raise ValueError("give either `at_least` or `at_most`")
        return self


@dataclass(frozen=True)
class Test:
    """Code that runs on the notebook's variables, and fails by raising an error."""

    code: str
    points: float = 1
    hidden: bool = False
    title: str = ""
    prints: str = ""  # what it must print and show, as in a doctest


class Tests(AnyExercise):
    """Tests as Otter and nbgrader have them. With `shares_names`, what a test defines stays for later cells."""

    points: NonNegativeFloat = 0  # their sum
    tests: list[InstanceOf[Test]] = Field(min_length=1)
    shares_names: bool = False

    @model_validator(mode="after")
    def _add_up(self) -> Self:
        if "points" in self.model_fields_set or any(not test.points >= 0 for test in self.tests):
            raise ValueError("give points, of 0 or more, to each Test and not to the whole")
        object.__setattr__(self, "points", round(sum(test.points for test in self.tests), 4))
        return self
