"""Find the saved notebook, and run the public cases on it the way the grader will."""

import os
import sys
import time
from collections.abc import Iterable
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from cpsy_check.judging.diagnosis import judge_all
from cpsy_check.notebook.live import Namespace
from cpsy_check.notebook.public import PublicChecks
from cpsy_check.notebook.report import Report
from cpsy_check.reading.cells import (
    Cell,
    Unreadable,
    cells_of,
    decode_script,
    locate,
    module_cells,
    read_notebook,
    read_script,
)
from cpsy_check.reading.plan import make_plan
from cpsy_check.reading.program import Program
from cpsy_check.running.attempt import attempt
from cpsy_check.running.workspace import Workspace
from cpsy_check.verdict import Status


@dataclass(frozen=True)
class Saved:
    cells: list[Cell]
    path: Path | None = None  # Colab has no file
    modules: dict[str, str] = field(default_factory=dict)  # .py files beside it that it imports


def on_colab() -> bool:
    return "google.colab" in sys.modules


def read_from_colab() -> Saved:
    from google.colab import _message

    try:
        document = _message.blocking_request("get_ipynb", timeout_sec=60)["ipynb"]
    except Exception:  # this interface is private, so it may fail in any way
        raise Unreadable("Colab did not hand over the notebook. Keep its tab open, and try again.") from None
    return Saved(cells_of(document, "This notebook"))


def find_files(public: PublicChecks, folder: Path, namespace: Namespace) -> list[Path]:
    """The file that VS Code or Jupyter says is running; or else this assignment's, newest first."""
    told = [
        namespace.get("__vsc_ipynb_file__"),
        namespace.get("__session__"),
        os.environ.get("JPY_SESSION_NAME"),
    ]
    named = [path for name in told if name for path in (folder / name, folder / Path(name).name)]
    if running := next(filter(_program_in, named), None):
        return [running]
    newest_first = sorted(folder.glob("*.ipynb"), key=lambda path: path.lstat().st_mtime, reverse=True)
    if copies := [path for path in newest_first if _defines_any(path, public.checks)]:
        return copies
    raise Unreadable(
        f"No saved notebook for {public.assignment} was found in {folder}. Save it and run this cell again, "
        'or name the file: `grader.check_submission("my_notebook.ipynb")`.'
    )


def _program_in(path: Path) -> Program | None:
    try:
        return Program(read_notebook(path.read_bytes(), path.name))
    except (OSError, Unreadable):
        return None


def _defines_any(path: Path, exercises: Iterable[str]) -> bool:
    program = _program_in(path)
    return program is not None and any(map(program.definitions, exercises))


def read_file(path: Path) -> Saved:
    try:
        cells = read_notebook(path.read_bytes(), path.name)
    except OSError as error:
        raise Unreadable(f"{path} cannot be opened: {error.strerror}.") from None
    modules: dict[str, str] = {}
    notebook = Program(cells)
    pending = [notebook]
    while pending:
        imported = {name for statement in pending.pop().statements for name in statement.imports}
        for name in sorted(imported - {*modules, *notebook.modules}):
            if (script := path.with_name(f"{name}.py")).is_file():
                data = script.read_bytes()
                modules[name] = decode_script(data, script.name)
                pending.append(Program(read_script(data, script.name)))
    return Saved(cells, path, modules)


def check_saved(public: PublicChecks, saved: Saved) -> dict[str, Report]:
    program = Program(saved.cells, list(public.checks), saved.modules, public.library)
    where = partial(locate, [*saved.cells, *module_cells(program.modules)])
    reports: dict[str, Report] = {}
    for name, check in public.checks.items():
        plan = make_plan(program, name)
        if plan.status:
            reports[name] = Report(
                check, problem=plan.problem, is_untouched=plan.status == Status.NOT_STARTED
            )
            continue
        started = time.thread_time()
        with closing(Workspace(public.packages, program.modules)) as workspace:
            tried = attempt(workspace, plan, check.calling, check.cases)
        seconds, limit = time.thread_time() - started, public.seconds[name]
        judged = judge_all(check, tried.outcomes, where)
        notes, failing = list(plan.notes), []
        if not all(entry.verdict.passed for entry in judged):
            notes += [*tried.explanations(where), *plan.suspicions]
            failing = [other for other in plan.helpers if other in reports and not reports[other].passed]
        if seconds > limit:
            notes.append(f"It took {seconds:.0f} seconds here, and the grader stops it after {limit:g}.")
        reports[name] = Report(check, judged, notes=notes, fix_first=failing)
    return reports
