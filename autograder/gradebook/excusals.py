"""Which column of the LMS's gradebook is an assignment's, and who is excused there."""

from autograder.gradebook.records import Run
from autograder.intake.people import Student


def own_column(run: Run) -> str:
    """Its heading in the roster. Empty unless exactly one fits."""
    if run.roster.pulled:
        return run.roster.pulled.column
    wanted = [run.canvas_column] if run.canvas_column else [run.assignment, run.outline.title]
    found = run.roster.columns_called(wanted)
    return found[0] if len(found) == 1 else ""


def is_excused(run: Run, student: Student) -> bool:
    """From the assignment that `run` graded. `student` may be one of `run.students` or of `run.missing`."""
    return run.roster.excuses(student, own_column(run))


def may_be_excused(run: Run, student: Student) -> bool:
    """Until the assignment's column is known, any column's excusal may be its own."""
    columns = [own_column(run)] if own_column(run) else run.roster.excused
    return any(run.roster.excuses(student, column) for column in columns)
