"""The notebook's `grader`. It has Otter's habits, and needs Otter only for PDFs and plugins."""

import importlib.util
import os
import sys
import time
import zipfile
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from cpsy_check.judging import scoring
from cpsy_check.notebook.live import Namespace, check_live, is_unfinished
from cpsy_check.notebook.own_file import find_files
from cpsy_check.notebook.panel import Item, Panel, Refusal, show
from cpsy_check.notebook.public import RELEASED_HOME, PublicChecks, find_public_checks
from cpsy_check.notebook.report import Report
from cpsy_check.notebook.saved import on_colab, read_file, read_from_colab
from cpsy_check.notebook.submission import FROM_COLAB, review
from cpsy_check.notebook.unfinished import Unfinished, Waiting
from cpsy_check.reading.cells import Unreadable
from cpsy_check.reading.magics import inside
from cpsy_check.running.time_limit import BY_THE_STUDENT

ONLY_IN_OTTER = ("to_pdf", "run_plugin", "add_plugin_files", "_tests_dir")


class CheckResult:
    """Shown as a panel. Its attributes are called what Otter calls them."""

    def __init__(self, report: Report) -> None:
        self.name, self.panel, self.passed_all = report.check.name, report.panel(), report.passed
        self.score, self.possible = scoring.score(report.check, report.judged), report.check.public_points
        self.grade = self.score / self.possible if self.possible else float(report.passed)

    def __repr__(self) -> str:
        return repr(self.panel)

    def _repr_html_(self) -> str:
        return self.panel._repr_html_()


@dataclass(repr=False)
class CheckResults:
    results: dict[str, CheckResult]

    @property
    def total(self) -> float:
        return sum(result.score for result in self.results.values())

    @property
    def possible(self) -> float:
        return sum(result.possible for result in self.results.values())

    def get_score(self, name: str) -> float:
        return self.results[name].score

    def __repr__(self) -> str:
        return "\n\n".join(map(repr, self.results.values()))

    def _repr_html_(self) -> str:
        return "".join(result._repr_html_() for result in self.results.values())


class Grader:
    def __init__(self, public: PublicChecks, home: str = RELEASED_HOME) -> None:
        self._public, self._home, self._folder = public, home, Path.cwd()

    def check(self, question: str, global_env: Namespace | None = None) -> Any:
        """Run one exercise's public cases on your code as it is now."""
        namespace = _callers_globals() if global_env is None else global_env
        if _otter_is_grading():
            return self._otter.check(question, namespace)
        if question not in self._public.checks:
            names = ", ".join(self._public.checks)
            raise Refusal(f"There is no exercise {question!r}. Choose from: {names}.")
        report = check_live(self._public, question, namespace)
        if any(entry.outcome.stopped == BY_THE_STUDENT for entry in report.judged):
            show(report.panel())
            raise Refusal("You stopped this check.")  # so that Run All stops too
        return CheckResult(report)

    def needs(self, *exercises: str) -> None:
        """Stop a slow cell at its start, if all its work would be for an exercise that is not written yet."""
        namespace = _callers_globals()
        for name in exercises:
            if name in self._public.checks and is_unfinished(self._public, name, namespace):
                raise Waiting(name)

    def check_all(self) -> CheckResults | None:
        """Run `check` on every exercise, in the notebook's order."""
        if _otter_is_grading():
            return None
        namespace = _callers_globals()
        return CheckResults({name: self.check(name, namespace) for name in self._public.checks})

    def check_submission(self, path: str | Path | None = None) -> Panel | None:
        """Read the saved notebook as the grader will, run the public cases on it, and say what to upload."""
        if _otter_is_grading():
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
        """Zip the saved notebook with the .py files that it uses. Otter's options, such as `pdf=True`, need Otter."""
        if on_colab():
            show(Panel("advice", "Colab cannot make a zip, and you need none", [Item("plain", FROM_COLAB)]))
        elif not _otter_is_grading():
            try:
                file, *others = (
                    [Path(nb_path)] if nb_path else find_files(self._public, self._folder, _callers_globals())
                )
                if others:
                    names = ", ".join(os.path.relpath(path) for path in [file, *others])
                    raise Refusal(
                        f'It is unclear which file you have open: {names}. Name it: grader.export("{file.name}").'
                    )
                helpers = [file.parent / name for name in read_file(file).companions]
            except Unreadable as error:
                raise Refusal(str(error)) from None
            if any(options.values()) or importlib.util.find_spec("otter"):
                options = {"pdf": False, "files": list(map(os.path.relpath, helpers)), **options}
                self._otter.export(os.path.relpath(file), export_path, **options)
            else:
                _write_zip(file, helpers, export_path)

    def __getattr__(self, name: str) -> Any:
        if name not in ONLY_IN_OTTER:
            raise AttributeError(f"The grader has no {name!r}.")
        return getattr(self._otter, name)

    @cached_property
    def _otter(self) -> Any:
        if not importlib.util.find_spec("otter"):
            raise Refusal("That needs Otter. Run `%pip install otter-grader`, and then this cell again.")
        from cpsy_check.notebook.with_otter import OtterNotebook

        return OtterNotebook(self._public, self._home)


def start(assignment: str, home: str = RELEASED_HOME) -> Grader:
    """What the set-up cell ends with. `home` is the package that holds the course's public checks."""
    public = _public_checks(assignment, home)
    if (ipython := sys.modules.get("IPython")) and (shell := ipython.get_ipython()):
        Unfinished(
            shell, list(public.checks), lambda name: is_unfinished(public, name, shell.user_global_ns)
        ).install()
    print(f"Ready for {assignment}.")
    if missing := [name for name in public.files if not Path(name).is_file()]:
        how = (
            "Click the folder icon on the left, and upload them."
            if on_colab()
            else "Put them beside the notebook."
        )
        print(f"It needs these files from its zip, which are not here: {', '.join(missing)}. {how}")
    return Grader(public, home)


def require_case(
    assignment: str,
    name: str,
    index: int,
    namespace: Namespace,
    report: Report | None = None,
    home: str = RELEASED_HOME,
) -> None:
    """The body of each test that a plain `otter.Notebook` runs."""
    report = report or check_live(_public_checks(assignment, home), name, namespace, with_search=False)
    if not report.passes[index]:
        raise AssertionError(report.problem or report.judged[index].verdict.message)


def _public_checks(assignment: str, home: str) -> PublicChecks:
    if public := find_public_checks(assignment, home):
        return public
    raise Refusal(
        f"This package has no checks for {assignment}. Students: run the set-up cell again, with this "
        "notebook's own package beside it. Staff: run `cpsy release`, and open the notebook in assignments/."
    )


def _otter_is_grading() -> bool:
    """Otter's own grader is running the notebook, with its own tests."""
    return "otter" in sys.modules and sys.modules["otter"].Notebook._grading_mode


def _write_zip(notebook: Path, helpers: list[Path], export_path: str | None) -> None:
    path = export_path or notebook.with_name(f"{notebook.stem}_{time.strftime('%Y_%m_%dT%H_%M_%S')}.zip")
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for file in (notebook, *helpers):
            archive.write(file, inside(os.path.relpath(file, notebook.parent)))
    show(Panel("good", "Your work is in one zip", [Item("plain", "What to upload", f"    {path}")]))


def _callers_globals() -> Namespace:
    """Those of the cell that called a method of Grader."""
    return sys._getframe(2).f_globals
