"""What became of a case, or of a whole exercise."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any


class Status(StrEnum):
    """The failures are in the order in which they are looked for."""

    MISSING = "missing"
    NOT_STARTED = "not_started"
    SYNTAX_ERROR = "syntax_error"
    FORBIDDEN = "forbidden"
    STOPPED = "stopped"  # too slow, too large, or it crashed Python
    RAISED = "raised"
    WRONG_TYPE = "wrong_type"
    WRONG_SHAPE = "wrong_shape"
    NOT_FINITE = "not_finite"
    CHANGED_INPUT = "changed_input"
    WRONG_VALUE = "wrong_value"
    PASSED = "passed"
    NOT_RUN = "not_run"
    FAULT = "fault"  # the staff's, so there is no score


@dataclass(frozen=True)
class Verdict:
    status: Status
    message: str = ""
    symptom: str = ""  # equal for two answers that fail in the same way; empty when only values tell
    measured: Any = None
    compared: tuple[Any, Any, Sequence[str]] | None = (
        None  # a wrong value, the right one, and the names of their parts
    )
    otherwise: "Verdict | None" = None  # had it left its inputs alone

    @property
    def passed(self) -> bool:
        return self.status == Status.PASSED


class Kind(StrEnum):
    MISTAKE = "mistake"
    LINE = "line"
    PATTERN = "pattern"


@dataclass(frozen=True)
class Diagnosis:
    """What is wrong with an answer, beyond that its values differ."""

    kind: Kind
    title: str
    text: str
    lines: list[int] = field(default_factory=list)  # in the cell, for a diagnosis of that kind
