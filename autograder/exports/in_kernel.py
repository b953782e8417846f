"""Marks one exercise inside the student's kernel, for Otter and nbgrader. Holds no case and no answer.

Exports carry a copy of this file, so it imports only what students have.
"""

import warnings
from pathlib import Path
from typing import Any

from IPython import get_ipython

from cpsy_check.cases import Check
from cpsy_check.judging import scoring
from cpsy_check.judging.diagnosis import Judged, diagnose, judge_all
from cpsy_check.judging.scoring import case_points as case_points
from cpsy_check.notebook.live import locate_in_kernel
from cpsy_check.running.calling import call_in_notebook
from cpsy_check.values import plain

MODULE, CASES = "cpsy_marking", "cpsy_cases"  # what an export calls this file, and the folder of cases
Namespace = dict[str, Any]


class Marks:
    """The answer is called at the first question, and only once per case."""

    def __init__(self, path: str | Path) -> None:
        self._path = Path(path)
        self._judged: list[Judged] = []
        self._messages: list[str] = []

    def require(self, index: int, namespace: Namespace) -> None:
        """The body of an Otter test case."""
        if failure := self._failures(namespace)[index]:
            raise AssertionError(failure)

    def score(self, namespace: Namespace) -> float:
        """Prints what went wrong."""
        for failure, entry in zip(self._failures(namespace), self._judged):
            if failure:
                print(f"Failed {'hidden' if entry.case.hidden else 'public'} case: {entry.case.title}")
                print(failure, end="\n\n")
        total = scoring.score(self._check, self._judged)
        print(f"`{self._check.name}`: {total:g} of {self._check.points:g} points")
        return total

    def _failures(self, namespace: Namespace) -> list[str]:
        """By case, and empty where the case earns its points."""
        if not self._messages:
            self._check = Check.from_dict(plain.loads(self._path.read_bytes()))
            self._judged = _run(self._check, namespace)
            public = [entry for entry in self._judged if not entry.case.hidden]
            # Students may see the public cases' text at once, so it must not depend on the hidden ones.
            self._messages = self._tier(public, 0) + self._tier(self._judged, len(public))
        return self._messages

    def _tier(self, judged: list[Judged], start: int) -> list[str]:
        if judged and (call := scoring.forfeit(judged, judged[-1].case.hidden)):
            return [call.verdict.message] * (len(judged) - start)
        failures = [
            "" if entry.verdict.passed else entry.verdict.message or entry.verdict.status
            for entry in judged[start:]
        ]
        if any(failures):
            first = next(index for index, failure in enumerate(failures) if failure)
            for title in diagnose(self._check, judged):
                failures[first] += f"\nThis looks like a known mistake: {title}. {self._check.hints[title]}"
        return failures


def nbgrader_score(assignment: str, name: str, namespace: Namespace) -> float:
    """The cases lie in the course's root, since nbgrader releases whatever is in source/."""
    for folder in Path(get_ipython().starting_dir).parents:
        if (path := folder / CASES / assignment / f"{name}.json").is_file():
            return Marks(path).score(namespace)
    raise FileNotFoundError(f"Staff: {CASES}/{assignment}/{name}.json is not in the nbgrader course's root.")


def _run(check: Check, namespace: Namespace) -> list[Judged]:
    with warnings.catch_warnings(action="ignore"):  # nbgrader gives nothing to a cell that warns
        return judge_all(check, call_in_notebook(check, namespace), locate_in_kernel)
