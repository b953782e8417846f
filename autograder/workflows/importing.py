"""`cpsy import`: write another tool's master as an assignment, try it, and say what became of each question."""

import importlib.util
import re
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from autograder.course import scaffold
from autograder.course.keys import answer_key, failing_tests
from autograder.course.master import FAILS, PRACTICE
from autograder.course.master_file import read_notebook
from autograder.course.model import Assignment, Course
from autograder.errors import StaffError
from autograder.importing import from_nbgrader, from_otter, writing
from autograder.importing.draft import Draft
from autograder.release.names import undefined_names
from cpsy_check.cases import Check
from cpsy_check.reading.cells import Cell
from cpsy_check.reading.statements import parse_cell

SELF_JUDGED = (
    "* These have the weaker protection: a test gives its verdict in the student's own process, where code written "
    "to cheat could forge it. Elsewhere the values come back, and are compared out of the student's reach."
)


def import_master(master: Path, root: Path, name: str) -> tuple[Assignment, list[str]]:
    """With the lines of its report. If it fails, it leaves nothing behind."""
    scaffold.check_name(name)
    draft, folder = _read(master.resolve()), root / "solutions" / name
    if folder.exists():
        raise StaffError(f"{folder} exists already. Give another --name, or delete that folder.")
    made = next(each for each in (root, folder.parent, folder) if not each.exists())
    try:
        if not (root / "solutions" / "course.toml").exists():
            scaffold.new_settings(root)
        for cell in draft.cells:
            if cell.cell_type == "code" and parse_cell(Cell("cell ", cell.source)).syntax_error:
                _tag(cell, FAILS)
        for index, _ in undefined_names(_write(draft, root, name).master):
            _tag(draft.cells[index], FAILS)
        while failures := failing_tests(
            assignment := _write(draft, root, name)
        ):  # one may have needed another
            _leave_out(draft, failures, folder / "checks")
        return assignment, list(_report(draft, assignment))
    except BaseException:
        shutil.rmtree(made, ignore_errors=True)
        raise


def _read(master: Path) -> Draft:
    notebook = read_notebook(master)
    if (language := notebook.metadata.get("kernelspec", {}).get("language", "python")).lower() != "python":
        raise StaffError(f"{master} is written in {language}, and cpsy grades only Python.")
    for reader in (from_otter, from_nbgrader):
        if reader.is_ours(notebook):
            return reader.read(notebook, master)
    raise StaffError(
        f"{master} is not a master: it has neither Otter's `# BEGIN QUESTION` cells (of Otter 4 or later) "
        "nor nbgrader's graded cells. Is it the students' copy?"
    )


def _tag(cell: Any, tag: str) -> None:
    cell.metadata["tags"] = sorted({*cell.metadata.get("tags", []), tag})


def _write(draft: Draft, root: Path, name: str) -> Assignment:
    for path, data in writing.files_of(draft, name).items():
        (target := root / "solutions" / name / path).parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(data)
    return Course(root).assignment(name)


def _leave_out(draft: Draft, failures: dict[str, str], checks: Path) -> None:
    """Nobody could pass a test that the master fails. Its file is kept under a name that is not read."""
    for each, failure in failures.items():
        (checks / f"{each}.py").rename(checks / f"_{each}.py")
        index = next(n for n, cell in enumerate(draft.cells) if cell.source == f'grader.check("{each}")')
        del draft.tests[each], draft.cells[index]
        for cell in reversed(draft.cells[:index]):
            if cell.source.startswith("grader.check("):
                break
            if re.search("# (BEGIN )?SOLUTION", cell.source) and cell.cell_type == "code":
                _tag(cell, PRACTICE)
        draft.left_out[each] = (
            f"the master's own answer {' '.join(failure.split())[:400]} Its tests are in checks/_{each}.py"
        )


def _report(draft: Draft, assignment: Assignment) -> Iterator[str]:
    key = answer_key(assignment)
    rows = [(name, check.points, _described(check)) for name, check in key.checks.items()]
    rows += [
        (each.name, each.points, f"marked by a person, as question {each.number}") for each in key.questions
    ]
    rows += [(name, 0, "not graded") for name in draft.remarks if name not in {row[0] for row in rows}]
    width = max((len(name) for name in [*(row[0] for row in rows), *draft.left_out]), default=0)
    for name, points, text in rows:
        yield f"  {name:<{width}} {points:>5g}  {'; '.join(filter(None, [text, draft.remarks.get(name)]))}"
    for name, why in draft.left_out.items():
        yield f"  {name:<{width}} {'':>5}  LEFT OUT: {why}."
    autograded, marked = (
        sum(each.points for each in key.checks.values()),
        sum(each.points for each in key.questions),
    )
    count = f"{len(rows)} of {len(rows) + len(draft.left_out)} questions"
    yield f"{count} came in from {draft.tool}: {autograded:g} points autograded, {marked:g} by hand."
    if any(text.endswith("*") for *_, text in rows):
        yield SELF_JUDGED
    for whom, files in {"students": assignment.files, "staff": assignment.held_out}.items():
        if files:
            yield f"Files for {whom}: {', '.join(files)}."
    if lacking := [each for each in writing.imported_packages(draft) if not importlib.util.find_spec(each)]:
        yield f"It imports {', '.join(lacking)}, which this Python lacks. If need be, install it and import again."


def _described(check: Check) -> str:
    counts = f"{len(check.tier(hidden=False))} public and {len(check.tier(hidden=True))} hidden tests"
    return f"{counts}, " + ("only a verdict comes back *" if check.is_self_judged else "values come back")
