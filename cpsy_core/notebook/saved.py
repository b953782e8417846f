"""Find the saved notebook, and run the public cases on it the way the grader will."""

import os
import sys
import time
from contextlib import closing, suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from cpsy_core.checking.attempt import attempt
from cpsy_core.checking.notebook import (
    Cell,
    Unreadable,
    cells_of,
    decode_script,
    locate,
    read_notebook,
    read_script,
)
from cpsy_core.checking.plan import make_plan
from cpsy_core.checking.program import Program
from cpsy_core.checking.workspace import Workspace
from cpsy_core.notebook.public import PublicChecks
from cpsy_core.notebook.report import Report, judge_all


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


def find_file(public: PublicChecks, folder: Path, namespace: dict[str, Any]) -> Path:
    """The file that VS Code or Jupyter says is running; or else this assignment's newest in `folder`."""
    told = [
        namespace.get("__vsc_ipynb_file__"),
        namespace.get("__session__"),
        os.environ.get("JPY_SESSION_NAME"),
    ]
    named = [path for name in told if name for path in (folder / name, folder / Path(name).name)]
    for path in [*named, *sorted(folder.glob("*.ipynb"), key=_saved_at, reverse=True)]:
        with suppress(OSError, Unreadable):
            program = Program(read_notebook(path.read_bytes(), path.name))
            if path in named or any(map(program.definitions, public.checks)):
                return path
    raise Unreadable(
        f"No saved notebook for {public.assignment} was found in {folder}. Save it and run this cell again, "
        'or name the file: `grader.check_submission("my_notebook.ipynb")`.'
    )


def _saved_at(path: Path) -> float:
    return path.lstat().st_mtime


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
                modules[name] = decode_script(script.read_bytes(), script.name)
                pending.append(Program(read_script(script.read_bytes(), script.name)))
    return Saved(cells, path, modules)


def check_saved(public: PublicChecks, saved: Saved) -> dict[str, Report]:
    program = Program(saved.cells, list(public.checks), saved.modules)
    scripts = [Cell(f"{name}.py", source) for name, source in program.modules.items()]
    where = partial(locate, [*saved.cells, *scripts])
    reports: dict[str, Report] = {}
    for name, check in public.checks.items():
        plan = make_plan(program, name)
        if plan.status:
            reports[name] = Report(check, problem=plan.problem, is_untouched=plan.status == "not_started")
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
        reports[name] = Report(check, judged, notes=notes, mend_first=failing)
    return reports
