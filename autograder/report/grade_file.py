"""The file of grades that the course's LMS imports."""

import csv
import io
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Final, Literal

from autograder.intake.lms import TABLE, GradeFile
from autograder.intake.people import Student
from autograder.intake.roster import Roster
from autograder.report.wording import hundredths

EXCUSED: Final = "excused"
Score = float | Literal["excused"] | None
Cell = str | float | None


@dataclass(frozen=True)
class Column:
    title: str  # or the whole heading of one of the roster's columns
    maximum: float
    scores: Mapping[str, Score]  # by `Student.id`. Whoever is not here has none


@dataclass(frozen=True)
class Sheet:
    name: str  # such as canvas.csv
    text: str  # to be saved as UTF-8, with its line ends as they are
    written: list[Student]
    unplaced: list[Student]  # they have a score, but no ID by which the LMS would find them alone
    notices: list[str]  # for staff to read before they upload


def grade_file(roster: Roster, students: Sequence[Student], columns: Sequence[Column]) -> Sheet | None:
    """For the LMS that the roster came from, or else for Canvas. None if no student has an ID there.

        sheet = grade_file(run.roster, students, [
            Column("Homework 1", 13, {"ada": 14.5, "ben": EXCUSED}),
            Column("Total", 100, {"ada": 97.25, "ben": None}),
        ])
        (out / sheet.name).write_bytes(sheet.text.encode())

    A title that is one of the roster's columns fills that column, and any other makes a new one. A score may
    exceed its maximum. An absent score is a blank, and so is an excusal where the LMS has no mark for it.
    A student with only blanks has no row.
    """
    if not (form := form_for(roster, students, len(columns))):
        return None
    name = f"{roster.lms}.csv"
    headings = [_heading(roster, form, column) for column in columns]
    counts = Counter(_key(form, student) for student in students)
    rows: list[tuple[Student, list[Cell]]] = []
    unplaced = []
    for student in students:
        cells = [_score(roster, form, student, *each) for each in zip(columns, headings)]
        if all(cell is None or each.scores.get(student.id) is None for each, cell in zip(columns, cells)):
            continue
        if _key(form, student) and counts[_key(form, student)] == 1:
            rows.append((student, cells))
        else:
            unplaced.append(student)
    # Brightspace takes either of its IDs, but not an empty one.
    before = {
        heading: cell
        for heading, cell in form.before.items()
        if cell.startswith("{") or not rows or any(_filled(cell, student) for student, _ in rows)
    }
    lines: list[list[Cell]] = [[*before, *headings, *form.after]]
    if form.points_row and not all(map(roster.title_of, headings)):
        maxima = [roster.columns.get(heading) or each.maximum for each, heading in zip(columns, headings)]
        lines.append([form.points_row, *[""] * (len(before) - 1), *maxima])
    for student, cells in rows:
        lines.append([*(_filled(cell, student) for cell in before.values()), *cells, *form.after.values()])
    notices = list(_notices(roster, form, columns, headings, [cells for _, cells in rows]))
    return Sheet(name, to_text(lines), [student for student, _ in rows], unplaced, notices)


def form_for(roster: Roster, students: Sequence[Student], n_columns: int) -> GradeFile | None:
    forms = [each for each in TABLE[roster.lms].grade_files if n_columns == 1 or not each.only_column]
    return next((form for form in forms if any(_key(form, student) for student in students)), None)


def _key(form: GradeFile, student: Student) -> str:
    return next((f"{key} {getattr(student, key)}" for key in form.keys if getattr(student, key)), "")


def _heading(roster: Roster, form: GradeFile, column: Column) -> str:
    found = roster.columns_called([column.title])
    new = form.new_column.format(title=column.title, maximum=column.maximum)
    return form.only_column or (found[0] if len(found) == 1 else new)


def _score(roster: Roster, form: GradeFile, student: Student, column: Column, heading: str) -> Cell:
    score = column.scores.get(student.id)
    if isinstance(score, str) or roster.excuses(student, heading):  # anything else would clear the excusal
        return form.excused or None
    return None if score is None else hundredths(score)


def _filled(cell: str, student: Student) -> str:
    """Empty if the student lacks what it asks for."""
    last, _, first = student.name.partition(", ")
    fields = vars(student) | {"first": first, "last": last}
    text = cell.format_map(fields)
    return "" if text == cell.format_map(dict.fromkeys(fields, "")) else text


def _notices(
    roster: Roster,
    form: GradeFile,
    columns: Sequence[Column],
    headings: Sequence[str],
    rows: Sequence[Sequence[Cell]],
) -> Iterator[str]:
    for index, (column, heading) in enumerate(zip(columns, headings)):
        maximum, theirs = column.maximum, roster.columns.get(heading, "").replace(",", ".")
        if theirs.replace(".", "", 1).isdigit() and (maximum := float(theirs)) != column.maximum:
            yield (
                f"{TABLE[roster.lms].title} has {theirs} points for {heading}, "
                f"and the totals are out of {column.maximum:g}."
            )
        above = sum(isinstance(cell := cells[index], float) and cell > maximum for cells in rows)
        if above and form.above_maximum:
            yield f"Scores above the maximum of {heading}: {above}. {form.above_maximum}"
    if form.blank and (blanks := sum(cell is None for cells in rows for cell in cells)):
        yield f"Blank scores in {roster.lms}.csv: {blanks}. {form.blank}"


def to_text(lines: Iterable[Iterable[Cell]]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows(map(_cell, line) for line in lines)
    return text.getvalue().encode(errors="replace").decode()


def _cell(value: Cell) -> str:
    if isinstance(value, str):  # the quote keeps a spreadsheet from running it as a formula
        return f"'{value}" if value.lstrip().startswith(("=", "+", "-", "@")) and value != "-" else value
    return "" if value is None else f"{value:.10g}"
