"""grades.csv, and the file that Canvas's gradebook imports."""

import csv
import io
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from autograder.errors import StaffError
from autograder.gradebook.final_grade import written_item
from autograder.intake.people import plain_identifier, squashed
from autograder.intake.roster import CANVAS_COLUMN
from autograder.report.overview import Overview
from autograder.report.wording import hundredths, points

Cell = str | float | None


def grades(overview: Overview) -> bytes:
    outline = overview.run.outline
    lines: list[Sequence[Cell]] = [
        ["student", *outline.exercises, "total", *map(written_item, outline.questions), "adjustment"]
        + ["late_penalty", "days_late", "submitted", "autograded", "name", "sid", "email", "flags"]
    ]
    for row in overview.rows:
        student, submitted = row.student, row.submitted.isoformat(timespec="seconds") if row.submitted else ""
        lines.append(
            [student.id, *row.scores.values(), row.total, *row.written.values(), row.adjustment]
            + [row.penalty, row.days_late, submitted, row.automatic, student.name, student.sid, student.email]
            + [" ".join(row.flags)]
        )
    return _to_bytes(lines)


def canvas(overview: Overview, unmarked_as_zero: bool = False) -> bytes | None:
    """Canvas takes a blank as a change, so whoever has no final total has no row. None if no ID is known."""
    run, students = overview.run, [row.student for row in overview.rows]
    keys = [(each.canvas_id, "" if each.canvas_id else each.sid) for each in students]
    if not any(map(any, keys)):
        return None
    counts, lines, left_out, waiting = Counter(keys), list[list[Cell]](), [], 0
    column = _column(overview)
    # Until the column is known, any column's excusal may be this assignment's.
    titles = [column] if column in run.roster.columns else list(run.roster.excused)
    excusals = {plain_identifier(each) for title in titles for each in run.roster.excused.get(title, [])}
    for row, student, (canvas_id, sid) in zip(overview.rows, students, keys):
        is_sure = canvas_id or (sid and student.id not in run.unknown)
        if plain_identifier(canvas_id or sid) in excusals:
            who = f"{student.name} ({student.id})" if student.name else student.id
            overview.notices.append(
                f"{who} is excused in Canvas, and is left out of canvas.csv: a score would clear that."
            )
        elif row.total is None or not is_sure or counts[canvas_id, sid] > 1:
            left_out.append(student.id)
        elif row.unmarked and not unmarked_as_zero:
            waiting += 1
        else:
            lines.append(
                [student.name, canvas_id, student.sid, student.login, student.section, hundredths(row.total)]
            )
    overview.in_canvas = len(lines)
    if left_out:
        overview.notices.append(f"Left out of canvas.csv, with no total or sure ID: {', '.join(left_out)}.")
    if waiting:
        overview.notices.append(
            f"Students left out of canvas.csv until their written answers are marked: {waiting}. "
            "To upload their totals as they stand, give `--unmarked-as-zero` to `cpsy report`."
        )
    overview.notices += unequal_groups(overview)
    head: list[list[Cell]] = [["Student", "ID", "SIS User ID", "SIS Login ID", "Section", column]]
    if not CANVAS_COLUMN.fullmatch(column):
        head.append(["Points Possible", "", "", "", "", run.outline.points])
    return _to_bytes([*head, *lines])


def unequal_groups(overview: Overview, of: str = "") -> Iterator[str]:
    totals = {row.student.id: row.total for row in overview.rows}
    for entry in overview.run.entries:
        is_meant = not of or of in [each.id for each in entry.students]
        if is_meant and entry.students[0].canvas_id and len({totals[each.id] for each in entry.students}) > 1:
            listed = ", ".join(f"{each.id} {points(totals[each.id])}" for each in entry.students)
            yield (
                f"The totals in one group differ: {listed}. Canvas gives the whole group the last one, "
                'unless the assignment has "Assign grades to each student individually" ticked.'
            )


def canvas_columns(wanted: Iterable[str], columns: Iterable[str]) -> list[str]:
    names = set(map(squashed, wanted))
    return [each for each in columns if names & {squashed(each), squashed(each.rpartition("(")[0])}]


def require_column(wanted: str, columns: Iterable[str]) -> None:
    if wanted and columns and len(canvas_columns([wanted], columns)) != 1:
        raise StaffError(f'"{wanted}" is not one of the roster\'s columns: {", ".join(columns)}.')


def _column(overview: Overview) -> str:
    run, columns = overview.run, overview.run.roster.columns
    wanted = [run.canvas_column] if run.canvas_column else [run.assignment, run.outline.title]
    found = canvas_columns(wanted, columns)
    if len(found) != 1:
        if not run.canvas_column:
            overview.notices.append(
                f'canvas.csv calls the assignment "{run.outline.title}". '
                "If Canvas calls it something else, give that to `cpsy grade` as `--canvas-column`."
                + (f" The roster has: {', '.join(columns)}." if columns else "")
            )
        return run.canvas_column or run.outline.title
    theirs = columns[found[0]].replace(",", ".")
    if theirs.replace(".", "", 1).isdigit() and float(theirs) != run.outline.points:
        overview.notices.append(
            f"Canvas has {theirs} points for {found[0]}, and the totals are out of {run.outline.points:g}."
        )
    return found[0]


def _to_bytes(lines: Iterable[Iterable[Cell]]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows(map(_cell, line) for line in lines)
    return text.getvalue().encode(errors="replace")


def _cell(value: Cell) -> str:
    if isinstance(value, str):  # the quote keeps a spreadsheet from running it as a formula
        return f"'{value}" if value.lstrip().startswith(("=", "+", "-", "@")) else value
    return "" if value is None else f"{value:.10g}"
