"""The closing check: what the grader will find, how the live notebook differs, and what to upload."""

import ast
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from cpsy_check.notebook.live import Namespace, check_live
from cpsy_check.notebook.panel import Item, Panel, counted
from cpsy_check.notebook.public import PublicChecks
from cpsy_check.notebook.report import Report
from cpsy_check.notebook.saved import Saved, check_saved
from cpsy_check.reading.cells import Cell
from cpsy_check.reading.program import Program
from cpsy_check.reading.written import answer_label, find_answers

FROM_COLAB = "Choose File > Download > Download .ipynb, and upload that one file."


def review(public: PublicChecks, saved: Saved, namespace: Namespace, older: Sequence[Path] = ()) -> Panel:
    """`older` are the other notebooks that the student may have meant."""
    program = Program(saved.cells)
    items: list[Item] = []
    for name, report in check_saved(public, saved).items():
        details: list[Item] = []
        if name in namespace:
            is_edited = _last_run_differs(name, program, namespace.get("In", []))
            details += _disagreement(report, check_live(public, name, namespace), is_edited, saved)
        if not report.is_untouched:
            details += report.advice()
        if failure := report.first_failure:
            details.append(Item("advice", f"Fails on: {failure.case.title}", failure.verdict.message))
        items += [Item(report.tone, report.headline), *(replace(item, is_detail=True) for item in details)]
    items += _written(find_answers(saved.cells, public.starter_text), saved)
    is_ready = all(item.tone == "good" for item in items)
    if hidden := sum(check.hidden_points for check in public.checks.values()):
        points = counted(hidden, "point")
        items.append(Item("plain", f"Hidden cases decide {points}, and cannot be run here."))
    if older:
        names = ", ".join(f"`{path.name}`" for path in older)
        text = f'To check another, name it: `grader.check_submission("{older[0].name}")`.'
        items.append(
            Item("advice", f"This is the copy that was saved last. The folder also has {names}", text)
        )
    items.append(Item("plain", "What to upload", _what_to_upload(saved)))
    state = "ready to submit" if is_ready else "look at these before you submit"
    return Panel("good" if is_ready else "advice", f"{_described(saved)}: {state}", items)


def _last_run_differs(name: str, program: Program, history: list[str]) -> bool:
    """Whether the definition that ran last is not the saved one. The public cases may not show that."""
    cells = [Cell("cell ", source) for source in history if name in source]
    runs = (Program([cell]).definitions(name) for cell in reversed(cells))
    last_run, in_file = next(filter(None, runs), None), program.answer(name)
    if not last_run or not in_file:
        return False
    versions = {ast.dump(statement.node) for statement in (in_file, *program.definitions(name)[-1:])}
    return ast.dump(last_run[-1].node) not in versions


def _disagreement(saved_report: Report, live: Report, is_edited: bool, saved: Saved) -> Iterator[Item]:
    name = live.check.name
    if is_edited:
        title = f"The saved `{name}` is not the one that you last ran"
        remedy = "Run its cell, save the notebook" if saved.path else "Run its cell"
        text = f"The grader sees only what is saved. {remedy}, then run this cell again."
        yield Item("advice", title, text)
    elif live.passes != saved_report.passes:
        title = f"In the running notebook, `{name}` passes {sum(live.passes)} of {len(live.passes)}"
        text = (
            "The grader starts afresh, and runs only your answer and the saved lines that it needs. "
            "Did you change or delete a cell after running it? Restart, run all cells and save."
        )
        yield Item("advice", title, text)


def _written(answers: dict[int, str], saved: Saved) -> Iterator[Item]:
    blank = [number for number, text in answers.items() if not text]
    if blank:
        title = f"Written answers that are blank: {', '.join(map(str, blank))}"
        label = answer_label(blank[0]).strip("*")
        text = f'Double-click the cell that starts "{label}" and type there.'
        yield Item("waiting", title, f"{text} Then save the notebook." if saved.path else text)
    elif answers:
        title = f"Written answers: found {len(answers)} of {len(answers)}. A person will mark them."
        yield Item("good", title)


def _described(saved: Saved) -> str:
    if not saved.path:
        return "This notebook"
    minutes = int(time.time() - saved.path.stat().st_mtime) // 60
    age = "over an hour" if minutes > 60 else counted(minutes, "minute")
    return f"`{saved.path.name}`, saved {f'{age} ago' if minutes > 0 else 'just now'}"


def _what_to_upload(saved: Saved) -> str:
    if not saved.path:
        return FROM_COLAB
    if not saved.modules:
        return f"Save once more, then upload this one file:\n    {saved.path}"
    names = ", ".join(f"`{name}.py`" for name in saved.modules)
    return f"Save once more, then upload one zip that holds {names} and this file:\n    {saved.path}"
