"""The notebook's `grader`: Otter's interface, with the course's own checks and messages behind it."""

import os
import sys
import tempfile
from pathlib import Path
from typing import Any

import otter
from IPython import get_ipython
from IPython.display import display
from otter.test_files import GradingResults
from otter.test_files.exception_test import ExceptionTestFile

from cpsy_core.checking.frozen import Check
from cpsy_core.checking.notebook import Unreadable
from cpsy_core.notebook.live import Namespace, check_live
from cpsy_core.notebook.panel import Item, Panel
from cpsy_core.notebook.public import PublicChecks, find_public_checks
from cpsy_core.notebook.report import Report
from cpsy_core.notebook.saved import find_files, on_colab, read_file, read_from_colab
from cpsy_core.notebook.submission import FROM_COLAB, review
from cpsy_core.notebook.unfinished import Unfinished

TEST_FILE = """\
from otter.test_files import test_case

from cpsy_core.notebook.grader import require_case

OK_FORMAT = False
name = {name!r}
"""
TEST_CASE = """

@test_case(name={title!r}, points={points!r})
def case_{index}(env, known_report):
    require_case({assignment!r}, name, {index}, env, known_report)
"""


class Refusal(Exception):
    """IPython shows the text alone, without a traceback."""

    def _render_traceback_(self) -> list[str]:
        return [str(self)]


class CheckResult(ExceptionTestFile):
    """Otter's result, shown our way: Otter's own display does not escape what it quotes."""

    def __init__(self, tested: ExceptionTestFile, report: Report) -> None:
        self.__dict__.update(tested.__dict__)
        self.panel = report.panel()
        if any(entry.verdict.status == "forbidden" for entry in report.judged):
            self.update_score(0)

    def __repr__(self) -> str:
        return repr(self.panel)

    def _repr_html_(self) -> str:
        return self.panel._repr_html_()


class CheckResults(GradingResults):
    def __repr__(self) -> str:
        return "\n\n".join(map(repr, self.results.values()))

    def _repr_html_(self) -> str:
        return "".join(result._repr_html_() for result in self.results.values())


class Grader(otter.Notebook):
    def __init__(self, public: PublicChecks) -> None:
        self._public = public
        self._folder = Path.cwd()
        self._tests = tempfile.TemporaryDirectory(prefix="cpsy-checks-")
        self._write_tests()
        super().__init__(tests_dir=self._tests.name)

    def check(self, question: str, global_env: Namespace | None = None) -> Any:
        """Run one exercise's public cases on your code as it is now."""
        namespace = _callers_globals() if global_env is None else global_env
        if self._grading_mode:  # Otter's own grader is running the notebook, with its own tests
            return super().check(question, namespace)
        if question not in self._public.checks:
            names = ", ".join(self._public.checks)
            raise Refusal(f"There is no exercise {question!r}. Choose from: {names}.")
        report = check_live(self._public, question, namespace)
        self._write_tests()  # some systems empty their temporary folder under a notebook left open for days
        return CheckResult(super().check(question, {"known_report": report}), report)

    def check_all(self) -> CheckResults | None:
        """Run `check` on every exercise, in the notebook's order."""
        if self._grading_mode:
            return None
        namespace = _callers_globals()
        return CheckResults([self.check(name, namespace) for name in self._public.checks])

    def check_submission(self, path: str | Path | None = None) -> Panel | None:
        """Read the saved notebook as the grader will, run the public cases on it, and say what to upload."""
        if self._grading_mode:
            return None
        namespace = _callers_globals()
        try:
            if path is None and on_colab():
                return review(self._public, read_from_colab(), namespace)
            files = [self._folder / path] if path else find_files(self._public, self._folder, namespace)
            return review(self._public, read_file(files[0]), namespace, older=files[1:])
        except Unreadable as error:
            upload = FROM_COLAB if on_colab() else "Save the notebook, and upload that one .ipynb file."
            items = [Item("advice", str(error)), Item("plain", "What to upload", upload)]
            return Panel("bad", "Your saved work could not be checked", items)

    def export(self, nb_path: str | None = None, export_path: str | None = None, **options: Any) -> None:
        """Make Otter's submission zip. It has no PDF unless you pass `pdf=True`, which needs LaTeX."""
        if on_colab():
            title = "Colab cannot make a zip, and you need none"
            display(Panel("advice", title, [Item("plain", FROM_COLAB)]))
        elif not self._grading_mode:
            try:
                file = Path(nb_path or find_files(self._public, self._folder, _callers_globals())[0])
                modules = read_file(file).modules
            except Unreadable as error:
                raise Refusal(str(error)) from None
            helpers = [os.path.relpath(file.with_name(f"{name}.py")) for name in modules]
            super().export(os.path.relpath(file), export_path, **{"pdf": False, "files": helpers, **options})

    def _write_tests(self) -> None:
        folder = Path(self._tests.name)
        folder.mkdir(exist_ok=True)
        for name, check in self._public.checks.items():
            (folder / f"{name}.py").write_text(_test_file(self._public.assignment, check), "utf-8")

    def _resolve_nb_path(self, nb_path: str | None, fail_silently: bool = False) -> str | None:
        """On starting, Otter would open whichever notebook is in the folder, and fail if that is damaged."""
        return None if fail_silently else super()._resolve_nb_path(nb_path)

    def _log_event(self, *args: Any, **kwargs: Any) -> None:
        """Keep no .OTTER_LOG: nothing reads it, and Otter fails where it cannot write one."""


def start(assignment: str) -> Grader:
    """What the set-up cell ends with."""
    grader = Grader(_public_checks(assignment))
    if shell := get_ipython():
        Unfinished(shell, list(grader._public.checks)).install()
    print(f"Ready for {assignment}.")
    return grader


def require_case(assignment: str, name: str, index: int, namespace: Namespace, report: Report | None) -> None:
    """The body of each Otter test. Under a plain `otter.Notebook` there is no report yet, so it makes one."""
    report = report or check_live(_public_checks(assignment), name, namespace)
    if not report.passes[index]:
        raise AssertionError(report.problem or report.judged[index].verdict.message)


def _public_checks(assignment: str) -> PublicChecks:
    if public := find_public_checks(assignment):
        return public
    raise Refusal(
        f"This package has no checks for {assignment}. Students: run the set-up cell again, with this "
        "notebook's own package beside it. Staff: run `cpsy release`, and open the notebook in assignments/."
    )


def _test_file(assignment: str, check: Check) -> str:
    return TEST_FILE.format(name=check.name) + "".join(
        TEST_CASE.format(
            title=case.title,
            points=check.public_points / len(check.cases),
            index=index,
            assignment=assignment,
        )
        for index, case in enumerate(check.cases)
    )


def _callers_globals() -> Namespace:
    """Those of the cell that called a method of Grader."""
    return sys._getframe(2).f_globals
