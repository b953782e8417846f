"""grades.csv, and one assignment's file for the LMS."""

from collections.abc import Iterable, Iterator, Sequence

from autograder.errors import StaffError
from autograder.gradebook.excusals import may_be_excused, own_column
from autograder.gradebook.final_grade import written_item
from autograder.intake.lms import TABLE
from autograder.intake.roster import Roster
from autograder.report.grade_file import Cell, Column, Sheet, form_for, grade_file, to_text
from autograder.report.overview import Overview
from autograder.report.wording import points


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
    return to_text(lines).encode()


def for_lms(overview: Overview, unmarked_as_zero: bool = False) -> Sheet | None:
    """An LMS may take a blank as a change, so whoever has no final total has no row. None if no ID is known."""
    run, roster = overview.run, overview.run.roster
    students, lms, file = [row.student for row in overview.rows], TABLE[roster.lms], f"{roster.lms}.csv"
    if not (form := form_for(roster, students, n_columns=1)):
        return None
    title = own_column(run) or run.canvas_column or run.outline.title
    if not (own_column(run) or run.canvas_column or form.only_column):
        overview.notices.append(
            f'{file} calls the assignment "{title}". '
            f"If {lms.title} calls it something else, give that to `cpsy grade` as `--column`."
            + (f" The roster has: {', '.join(roster.columns)}." if roster.columns else "")
        )
    totals, left_out, waiting = {}, [], 0
    for row, student in zip(overview.rows, students):
        if may_be_excused(run, student):
            who = f"{student.name} ({student.id})" if student.name else student.id
            overview.notices.append(
                f"{who} is excused in {lms.title}, and is left out of {file}: a score would clear that."
            )
        elif row.total is None or (student.id in run.unknown and not student.canvas_id):
            left_out.append(student.id)
        elif row.unmarked and not unmarked_as_zero:
            waiting += 1
        else:
            totals[student.id] = row.total
    sheet = grade_file(roster, students, [Column(title, run.outline.points, totals)])
    assert sheet
    overview.notices += sheet.notices
    if left_out := [*left_out, *(student.id for student in sheet.unplaced)]:
        overview.notices.append(f"Left out of {file}, with no total or sure ID: {', '.join(left_out)}.")
    if waiting:
        overview.notices.append(
            f"Students left out of {file} until their written answers are marked: {waiting}. "
            "To upload their totals as they stand, give `--unmarked-as-zero` to `cpsy report`."
        )
    overview.notices += unequal_groups(overview)
    if roster.lms == "canvas":
        overview.in_canvas = len(sheet.written)
    else:
        overview.notices.append(
            f"For {lms.title}: {file} ({len(sheet.written)} of {len(students)} students)."
        )
    return sheet


def canvas(overview: Overview, unmarked_as_zero: bool = False) -> bytes | None:
    sheet = for_lms(overview, unmarked_as_zero)
    return sheet.text.encode() if sheet else None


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


def canvas_columns(wanted: Iterable[str], columns: Iterable[str], lms: str = "canvas") -> list[str]:
    return Roster(columns=dict.fromkeys(columns, ""), lms=lms).columns_called(wanted)


def require_column(wanted: str, columns: Iterable[str], lms: str = "canvas") -> None:
    if wanted and columns and len(canvas_columns([wanted], columns, lms)) != 1:
        raise StaffError(f'"{wanted}" is not one of the roster\'s columns: {", ".join(columns)}.')
