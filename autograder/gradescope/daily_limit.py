"""The limit on submissions in any 24 hours, from submission_metadata.json. Today's date plays no part."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from autograder.gradebook.lateness import Policy
from autograder.report.additions import extra_test
from autograder.report.results_json import clipped
from autograder.report.wording import counted

DAY = timedelta(hours=24)
AS_TEXT = dict.fromkeys(("output_format", "test_output_format", "test_name_format"), "text")


@dataclass(frozen=True)
class Earlier:
    time: datetime
    score: float
    results: dict[str, Any]  # Gradescope gives them only for the latest


@dataclass(frozen=True)
class DailyLimit:
    allowed: int
    now: datetime  # of this submission, in the zone in which times are shown
    earlier: list[Earlier]  # oldest first, without those on which the grader failed

    @property
    def used(self) -> list[Earlier]:
        """Those of the last 24 hours that were graded. One that came past the limit uses nothing up."""
        graded: list[Earlier] = []
        for each in self.earlier:
            if len(_day_before(each.time, graded)) < self.allowed:
                graded.append(each)
        return _day_before(self.now, graded)

    @property
    def is_reached(self) -> bool:
        return len(self.used) >= self.allowed

    def with_count(self, document: dict[str, Any]) -> dict[str, Any]:
        """The results of a submission within the limit."""
        times = [*(each.time for each in self.used), self.now]
        note = f"This is submission {len(times)} of the {self.allowed} that are graded in any 24 hours."
        if len(times) == self.allowed:
            note += f" The next one is graded from {self._day_after(times[0])}."
        return _with_note(document, note, document["output"])

    def standing_results(self, hidden_visibility: str) -> dict[str, Any]:
        """For a submission past the limit. The latest results were graded, or were handed on like these."""
        last = self.earlier[-1] if self.earlier[-1].results else self.used[-1]
        # Without a hidden test, Gradescope would show the total before it is published.
        whole = extra_test("Your last graded submission", "limit", "Its score stands.", last.score)
        tests = last.results.get("tests") or [whole | {"visibility": hidden_visibility}]
        about = last.results.get("extra_data") or {}
        note = (
            f"This submission was NOT graded: the limit is {counted(self.allowed, 'submission')} in any 24 hours. "
            "The score of your last graded submission stands, and any results below are that one's. "
            f"Submit again from {self._day_after(self.used[0].time)}. If you do not, open Submission History "
            "and activate the last graded one, so that the staff read the work that has your score."
        )
        document = {
            **AS_TEXT,
            "stdout_visibility": "hidden",
            "score": last.score,
            "tests": [{key: value for key, value in test.items() if value is not None} for test in tests],
            "extra_data": {"needs_staff": bool(about.get("needs_staff")), "past_the_limit": True},
        }
        return _with_note(document, note, about.get("summary") or "")

    def _day_after(self, time: datetime) -> str:
        whole_minute = time + DAY + timedelta(seconds=59, microseconds=999_999)
        return f"{whole_minute.astimezone(self.now.tzinfo):%Y-%m-%d %H:%M %z}"


def daily_limit(allowed: int, policy: Policy, metadata: Mapping[str, Any]) -> DailyLimit:
    now = datetime.fromisoformat(metadata["created_at"])
    earlier = []
    for each in metadata.get("previous_submissions") or []:
        time, results = datetime.fromisoformat(each["submission_time"]), each.get("results") or {}
        has_failed = (results.get("extra_data") or {}).get("needs_staff") and not results.get("tests")
        if time < now and not each.get("autograder_error") and not has_failed:
            score = each.get("score") if results.get("score") is None else results["score"]
            earlier.append(Earlier(time, float(score or 0), results))
    return DailyLimit(allowed, policy.local(now), sorted(earlier, key=lambda each: each.time))


def _day_before(time: datetime, submissions: Sequence[Earlier]) -> list[Earlier]:
    return [each for each in submissions if time - each.time < DAY]


def _with_note(document: dict[str, Any], note: str, summary: str) -> dict[str, Any]:
    """The summary is also kept apart, so that it can be handed on without the note."""
    about = document["extra_data"] | {"summary": summary}
    return document | {"output": clipped(f"{note}\n\n{summary}".strip()), "extra_data": about}
