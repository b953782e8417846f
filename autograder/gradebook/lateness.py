"""The late policy. It needs only the standard library, because it also runs on Gradescope."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any
from zoneinfo import ZoneInfo


@dataclass(frozen=True)
class Policy:
    """The `[late]` table of the settings."""

    grace_minutes: float = 0.0
    per_day: float = 0.0  # a share of the points earned for code
    cap: float = 1.0
    time_zone: str = ""  # the course's

    def local(self, time: datetime) -> datetime:
        return time.astimezone(ZoneInfo(self.time_zone)) if self.time_zone else time


@dataclass(frozen=True)
class Lateness:
    days: int = 0  # each day that has begun
    share: float = 0.0
    text: str = ""  # for the student

    def penalty(self, points: float) -> float:
        return round(points * self.share, 4)


def lateness(policy: Policy, due: datetime | None, submitted: datetime | None) -> Lateness:
    """Days are counted from the end of the grace period. Today's date plays no part, so a regrade agrees."""
    if not due or not submitted:
        return Lateness()
    due, grace = policy.local(due), timedelta(minutes=policy.grace_minutes)
    if (start := submitted.astimezone(UTC) - grace) <= due:
        return Lateness()
    days = max(
        math.ceil((start.astimezone(due.tzinfo) - due) / timedelta(days=1)), 1
    )  # by the clock on the wall
    share = round(min(days * policy.per_day, policy.cap), 6)
    cost = f", which costs {share * 100:g}% of the points for code" if share else ""
    return Lateness(
        days,
        share,
        f"Submitted {submitted.astimezone(due.tzinfo):%Y-%m-%d %H:%M}, due {due:%Y-%m-%d %H:%M %z}. "
        f"That counts as {days} day{'s' if days > 1 else ''} late{cost}.",
    )


def due_order(due: datetime | None, name: str) -> tuple[float, str]:
    """Sorts assignments by due date, those without one last, and then by name, with hw2 before hw10."""
    padded = re.sub(r"\d+", lambda digits: digits[0].zfill(12), name)
    return due.timestamp() if due else math.inf, padded


def on_gradescope(policy: Policy, due: datetime | None, metadata: Mapping[str, Any]) -> Lateness:
    """From submission_metadata.json. `due` is the settings', and without it Gradescope's own date counts.

    A member's own due date counts when it is later than the class's, and a group gets its latest.
    """
    usual = _time((metadata.get("assignment") or {}).get("due_date"))
    own = [_time((user.get("assignment") or {}).get("due_date")) for user in metadata.get("users") or []]
    extended = [date for date in own if date and date != usual]
    return lateness(
        policy, max(filter(None, [*extended, due or usual]), default=None), _time(metadata.get("created_at"))
    )


def _time(text: str | None) -> datetime | None:
    return datetime.fromisoformat(text) if text else None
