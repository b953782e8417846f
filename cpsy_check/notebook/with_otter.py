"""The notebook's checks as Otter's tests, for those who have Otter: its PDFs, its plugins, and its own grader."""

import tempfile
from pathlib import Path
from typing import Any

import otter

from cpsy_check.cases import Check
from cpsy_check.judging.scoring import case_points
from cpsy_check.notebook.public import PublicChecks

TEST_FILE = """\
from otter.test_files import test_case

from cpsy_check.notebook.grader import require_case

OK_FORMAT = False
name = {name!r}
"""
TEST_CASE = """

@test_case(name={title!r}, points={points!r})
def case_{index}(env):
    require_case({assignment!r}, name, {index}, env, home={home!r})
"""


class OtterNotebook(otter.Notebook):
    def __init__(self, public: PublicChecks, home: str) -> None:
        self._tests = tempfile.TemporaryDirectory(prefix="cpsy-checks-")
        for name, check in public.checks.items():
            Path(self._tests.name, f"{name}.py").write_text(
                _test_file(public.assignment, check, home), "utf-8"
            )
        super().__init__(tests_dir=self._tests.name)

    def _resolve_nb_path(self, nb_path: str | None, fail_silently: bool = False) -> str | None:
        """On starting, Otter would open whichever notebook is in the folder, and fail if that is damaged."""
        return None if fail_silently else super()._resolve_nb_path(nb_path)

    def _log_event(self, *args: Any, **kwargs: Any) -> None:
        """Keep no .OTTER_LOG: nothing reads it, and Otter fails where it cannot write one."""


def _test_file(assignment: str, check: Check, home: str) -> str:
    points = case_points(check, hidden=False)
    return TEST_FILE.format(name=check.name) + "".join(
        TEST_CASE.format(title=case.title, points=points, index=index, assignment=assignment, home=home)
        for index, case in enumerate(check.cases)
    )
