"""The closing check: what the grader will find, how the live notebook differs, and what to upload."""

import ast
import os
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote

from cpsy_check.cases import callings
from cpsy_check.notebook.live import Namespace, check_live
from cpsy_check.notebook.live_search import last_run
from cpsy_check.notebook.panel import Item, Panel, counted
from cpsy_check.notebook.public import PublicChecks
from cpsy_check.notebook.report import Report
from cpsy_check.notebook.saved import Saved, check_saved
from cpsy_check.reading.extras import PICTURE, address_of
from cpsy_check.reading.labels import answer_label
from cpsy_check.reading.plan import make_plan
from cpsy_check.reading.program import IMPORTS, Program
from cpsy_check.reading.statements import Statement
from cpsy_check.reading.written import find_answers

FROM_COLAB = "Choose File > Download > Download .ipynb, and upload that one file."
WHICHEVER = "The file that you have open. Save it once more first."


def review(public: PublicChecks, saved: Saved, namespace: Namespace, older: Sequence[Path] = ()) -> Panel:
    """`older` are the other notebooks that this one may be."""
    saved = saved.less(public.files)
    program, ran = Program(saved.cells, callings(public.checks)), last_run(namespace)
    items = _other_copies(saved, older)
    for name, report in check_saved(public, saved).items():
        details: list[Item] = []
        if name in program.in_place:  # a later cell may have changed it, so the live notebook cannot tell
            edited = [_edited(each, program, ran) for each in program.in_place[name].variables]
            details += _disagreement(report, report, next(filter(None, edited), ""), saved)
        elif name in namespace and not any(entry.outcome.stopped for entry in report.judged):
            details += _disagreement(
                report,
                check_live(public, name, namespace, with_search=False),
                _edited(name, program, ran),
                saved,
            )
        if not report.is_untouched:
            details += report.advice()
        if failure := report.first_failure:
            details.append(Item("advice", f"Fails on: {failure.case.title}", failure.verdict.message))
        items += [Item(report.tone, report.headline), *(replace(item, is_detail=True) for item in details)]
    items += _written(find_answers(saved.cells, public.starter_text, saved.extras), saved)
    is_ready = all(item.tone == "good" for item in items)
    if hidden := sum(check.hidden_points for check in public.checks.values()):
        points = counted(hidden, "point")
        items.append(Item("plain", f"Hidden cases decide {points}, and cannot be run here."))
    if saved.path:
        items.append(Item("plain", "This check cannot see edits that you have neither saved nor run."))
    items.append(Item("plain", "What to upload", WHICHEVER if older else _what_to_upload(saved)))
    state = "ready to submit" if is_ready else "look at these before you submit"
    return Panel("good" if is_ready else "advice", f"{_described(saved)}: {state}", items)


def _other_copies(saved: Saved, others: Sequence[Path]) -> list[Item]:
    if not others or not saved.path:
        return []
    listed = "".join(f"\n    {path}" for path in [saved.path, *others[:9]])
    text = (
        f"It could be any of these. The first was saved last, and is the one checked below.{listed}\n"
        f'Name yours, to be sure: `grader.check_submission("{os.path.relpath(saved.path).replace(os.sep, "/")}")`.'
    )
    return [Item("advice", "This check cannot tell which file you have open", text)]


def _edited(name: str, program: Program, last: dict[str, Statement]) -> str:
    """The answer, or a helper or constant of it, that last ran in a form which is not saved. No case may show that."""
    statements = (
        [] if name in program.in_place else make_plan(program, name).statements or program.definitions(name)
    )
    used = {name, *(read for each in statements for read in each.reads_now | each.reads_later)}
    for each in [name, *sorted(used)]:
        versions = {ast.dump(statement.node) for statement in program.touching.get(each, [])}
        ran = last.get(each)
        is_import = ran and isinstance(ran.node, IMPORTS)
        if versions and ran and not is_import and ast.dump(ran.node) not in versions:
            return each
    return ""


def _disagreement(saved_report: Report, live: Report, edited: str, saved: Saved) -> Iterator[Item]:
    name = live.check.name
    if edited:
        title = f"The saved `{edited}` is not the one that you last ran"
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
    for number, text in answers.items():
        for address in map(address_of, PICTURE.finditer(text)):
            is_there = saved.path and os.path.isfile(saved.path.parent / unquote(address))
            if not address.startswith("data:") and not is_there:
                title = f"Your marker will not see the picture `{address[:100]}` in answer {number}"
                yield Item("advice", title, "Paste the picture itself into the cell.")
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
    if not saved.companions:
        return f"Save once more, then upload this one file:\n    {saved.path}"
    names = ", ".join(f"`{name}`" for name in saved.companions)
    return f"Save once more, then upload one zip that holds {names} and this file:\n    {saved.path}"
