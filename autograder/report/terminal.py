"""What `cpsy grade` prints. Names and messages are never read as markup or as escape codes."""

import re
import shlex
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from rich import box
from rich.columns import Columns
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn
from rich.table import Table
from rich.text import Text

from autograder.report.overview import Overview, Row
from autograder.report.wording import level, points

MAX_ROWS = 40  # a larger class gets only the table of exercises
MAX_LISTED = 15
COLOURS = {"full": "green", "part": "yellow", "none": "red", "open": "magenta"}


def say(*lines: str, style: str = "") -> None:
    for line in lines:
        Console().print(_text(line, style), soft_wrap=True)


@contextmanager
def progress(total: int) -> Iterator[Callable[[], None]]:
    console = Console(stderr=True)
    columns = ("Grading", BarColumn(), MofNCompleteColumn(), TimeRemainingColumn())
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("", total=total)
        yield lambda: bar.advance(task)


def show_class(overview: Overview) -> None:
    console, names = Console(), list(overview.run.outline.exercises)
    if not console.is_terminal:
        console.width = 250
    if len(overview.rows) > MAX_ROWS:
        console.print(_exercises(overview))
    elif console.measure(table := _students(overview, names)).maximum < console.width:
        console.print(table)
    else:  # a narrow window gets numbers for headings, and a key
        console.print(_students(overview, [f"({number})" for number, _ in enumerate(names, 1)]))
        console.print(Columns(f"({number}) {name}" for number, name in enumerate(names, 1)), "", style="dim")
    if mistakes := overview.mistakes[:3]:
        say("Most common mistakes", style="bold")
        say(*(f"  {each.exercise}: {each.title} ({len(each.rows)})" for each in mistakes))
    if flagged := overview.flagged:
        say("For a person to look at", style="bold")
        say(*(f"  {row.student.id}: {' '.join(row.flags)}" for row in flagged[:MAX_LISTED]))
        if len(flagged) > MAX_LISTED:
            say(f"  and {len(flagged) - MAX_LISTED} more, in the report")
    if missing := overview.run.missing:
        say("On the roster, with no submission", style="bold")
        say("  " + "; ".join(person.name or person.id for person in missing))
    if unknown := overview.run.unknown:
        say("Not found on the roster", style="bold")
        say("  " + "; ".join(unknown))


def show_run(
    overview: Overview, graded: int, found: int, departed: Sequence[str], is_rescored: bool = False
) -> None:
    if moved := overview.run.moved if graded or is_rescored else []:
        say("Scores that moved", style="bold")
        for move in moved:
            change = f"{points(move.before)} to {points(move.after)}"
            say(f"  {move.student}, {move.exercise}: {change} ({move.cause})")
    unchanged = f", and kept {found - graded} unchanged" if graded < found else ""
    say("", f"Graded {graded} submission{'' if graded == 1 else 's'}{unchanged}.")
    for confinement in sorted(overview.confinements, key=str):
        say(f"Student code ran in {confinement}.", style="red" if confinement.lacking else "")
    if departed:
        say(
            f"No longer in the grades, as they are not among these submissions: {', '.join(departed)}. "
            "Their marks are kept. To add to a class, grade all of it again and then the new work with --add.",
            style="yellow",
        )


def show_added(kept: Sequence[Path], dropped: Sequence[Path]) -> None:
    if kept:
        say(f"From --add, in place of any other work by the same students: {', '.join(map(str, kept))}.")
    if dropped:
        listed = ", ".join(map(str, dropped))
        say(f"No longer counted, until you give them again with --add: {listed}.", style="yellow")


def show_files(overview: Overview, out: Path) -> None:
    say(*overview.notices, style="yellow")
    if overview.unmarked:
        say(f"Written answers that count as 0 until they are marked: {overview.unmarked}.")
    if overview.unmarked or overview.flagged:
        say(f"To mark, and to see what is flagged, run `cpsy review {shlex.quote(str(out))}`.")
    if not overview.complete:
        say("Some totals are blank, because the grader failed. Fix the cause and grade again.", style="red")
    say(
        f"Report:   {out / 'report.html'}",
        f"Grades:   {out / 'grades.csv'}",
        f"Feedback: {out / 'feedback.zip'}",
    )
    if overview.in_canvas:
        say(f"Canvas:   {out / 'canvas.csv'} ({overview.in_canvas} of {len(overview.rows)} students)")


def show_totals(overview: Overview, students: Sequence[str], with_dates: bool) -> None:
    out_of = points(overview.run.outline.points)
    for row in overview.rows:
        if row.student.id in students:
            late = f", after a late penalty of {points(row.penalty)}" if row.penalty else ""
            say(f"{row.student.id} now has {points(row.total)} of {out_of}{late}.")
            if with_dates:
                say(f"  {_dates(row)}")
            say(*(f"  {flag}" for flag in row.flags), style="yellow")


def _dates(row: Row) -> str:
    if row.waived or not row.due:
        return "No late penalty applies."
    if not row.submitted:
        return f"Due {row.due:%Y-%m-%d %H:%M %z}. The time of submission is not known."
    submitted = row.submitted.astimezone(row.due.tzinfo)
    return f"Due {row.due:%Y-%m-%d %H:%M %z}, submitted {submitted:%Y-%m-%d %H:%M}."


def _students(overview: Overview, headings: Sequence[str]) -> Table:
    exercises = overview.run.outline.exercises
    table = _table(
        "student", *headings, f"{'code' if overview.unmarked else 'total'}/{points(overview.out_of)}"
    )
    for row in overview.rows:
        cells = [
            Text(points(row.scores[name]), COLOURS[level(row.scores[name], maximum)])
            for name, maximum in exercises.items()
        ]
        table.add_row(_text(row.student.id), *cells, Text(points(overview.compared(row)), "bold"))
    return table


def _exercises(overview: Overview) -> Table:
    table = _table("exercise", "full marks", "some", "none")
    for name in overview.run.outline.exercises:
        table.add_row(name, *map(str, overview.outcomes(name)))
    what = "for code" if overview.unmarked else "total"
    table.caption = f"Median {what}: {points(overview.median)} of {points(overview.out_of)}"
    return table


def _table(first: str, *others: str) -> Table:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    table.add_column(first, overflow="fold")
    for heading in others:
        table.add_column(heading, justify="right", no_wrap=True)
    return table


def _text(text: str, style: str = "") -> Text:
    text = re.sub(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]", " ", text)
    encoding = sys.stdout.encoding  # when Windows redirects the output, it cannot hold every name
    return Text(text.encode(encoding, "backslashreplace").decode(encoding), style)
