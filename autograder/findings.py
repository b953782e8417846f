"""A result of a solution notebook, set beside the one that the lecture reports."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Finding:
    what: str
    kind: Literal["exact", "near", "pattern"]
    lecture: str
    ours: str
    holds: bool | None  # None: shown, but not asserted
    claim: str = ""
    why: str = ""
