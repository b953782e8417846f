"""The results of the solved notebooks, set beside those that the lectures report."""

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
