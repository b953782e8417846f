"""`cpsy grade`, from the paths to the published files."""

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from autograder.course.model import Assignment
from autograder.errors import StaffError
from autograder.formgrader.marks import current_marks
from autograder.gradebook.book import OUTPUTS, Book
from autograder.gradebook.extensions import forget_canvas_dates, read_extensions, take_canvas_dates
from autograder.gradebook.final_grade import tie_listed_times
from autograder.gradebook.lateness import Policy
from autograder.gradebook.records import Entry, Marks, Run, Source
from autograder.gradebook.rubric import keep_used_items
from autograder.intake.roster import read_roster
from autograder.report import terminal
from autograder.report.overview import Overview
from autograder.report.spreadsheets import require_column
from autograder.workflows.batch import Batch
from autograder.workflows.downloads import (
    all_paths,
    follow_the_folder,
    followed,
    found_submissions,
    with_source,
)
from autograder.workflows.publish import publish

WAIT_TO_ADD = 3600  # seconds, for the command before it


@dataclass(frozen=True)
class Options:
    jobs: int
    timeout: float | None = None
    layout: str = ""
    add: bool = False
    fresh: bool = False
    rosters: Sequence[Path] = ()
    extensions: Path | None = None
    canvas_column: str = ""
    label: str = ""
    seconds: Mapping[str, float] = field(default_factory=dict)  # time limits of single exercises


def grade_class(assignment: Assignment, paths: Sequence[Path], out: Path, options: Options) -> Overview:
    book = Book(out.resolve())
    _refuse_overlap([*paths, *options.rosters], book)
    is_new = not book.out.exists()
    try:
        with book.locked(WAIT_TO_ADD if options.add else 0):
            overview = _grade(assignment, paths, book, options)
    finally:
        if not book.exists():  # nothing was graded, so leave nothing
            with suppress(OSError):
                (book.folder / "lock").unlink(missing_ok=True)
                book.folder.rmdir()
                if is_new:
                    book.out.rmdir()
    terminal.show_files(overview, out)
    return overview


def _grade(assignment: Assignment, paths: Sequence[Path], book: Book, options: Options) -> Overview:
    run = _continued(book, assignment, options)
    source = Source([Path(os.path.abspath(path)).as_uri() for path in paths], options.layout)
    run.sources, before = with_source(run.sources, source, options.add), run.sources
    with found_submissions(book, run, list(assignment.check_paths)) as submissions:
        earlier = {student.id for student in run.students} - set(run.merged)
        run.entries = [
            Entry(each.students, each.submitted, each.marked_late, each.flags) for each in submissions
        ]
        terminal.say(*take_canvas_dates(run), style="yellow")
        marks = current_marks(book)  # if they cannot be read, say so before the long part
        _move_marks(run, marks)
        book.save(marks, "cpsy grade")
        book.save(run)
        batch = Batch(assignment, book, options.jobs, run.timeout, options.seconds)
        pending = [each for each in submissions if options.fresh or not batch.is_stored(each)]
        if pending:
            with terminal.progress(len(pending)) as advance:
                batch.grade(pending, [book.out, *followed(run)], advance)
            run.moved = []
        if is_rescored := (outline := batch.outline()) != run.outline:
            batch.read_answers_again([each for each in submissions if each not in pending])
            keep_used_items(run.outline, outline, marks := book.marks())
            book.save(marks, "cpsy grade")
            run.outline, run.moved = outline, []
        tie_listed_times(book, run)
        overview = publish(book, run)
    terminal.show_class(overview)
    terminal.show_run(
        overview,
        len(pending),
        len(submissions),
        sorted(earlier - {each.id for each in run.students}),
        is_rescored,
    )
    dropped = [each for each in before[1:] if each not in run.sources]
    terminal.show_added(all_paths(run.sources[1:]), all_paths(dropped))
    return overview


def _move_marks(run: Run, marks: Marks) -> None:
    """To the id that a student keeps. Where both ids have a mark, the other stays in the history."""
    for gone, kept in run.merged.items():
        marks.marks[kept] = marks.marks.pop(gone, {}) | marks.marks.get(kept, {})
        marks.flags[kept] = marks.flags.pop(gone, {}) | marks.flags.get(kept, {})
        if dates := marks.dates.pop(gone, None):
            marks.dates.setdefault(kept, dates)


def _continued(book: Book, assignment: Assignment, options: Options) -> Run:
    """The folder's last run with this one's settings, or a new one."""
    run = book.run() or Run(assignment.name)
    follow_the_folder(run, book.out)
    forget_canvas_dates(run)
    if run.assignment != assignment.name:
        raise StaffError(
            f"{book.out} holds the grades of {run.assignment}. Choose another --out for {assignment.name}."
        )
    run.finished, run.label, run.packages = False, options.label, assignment.settings.packages
    own_files = filter(None, [*options.rosters, options.extensions])
    run.own_files = sorted({*run.own_files, *(path.resolve().as_uri() for path in own_files)})
    run.due, run.policy = assignment.settings.due, Policy(**assignment.settings.late_policy)
    run.timeout = options.timeout or (run.timeout if options.add else None)
    run.canvas_column = options.canvas_column or run.canvas_column
    if options.rosters:
        run.roster = read_roster(options.rosters)
    require_column(options.canvas_column, run.roster.columns, run.roster.lms)
    if options.extensions:
        earlier, run.extensions = run.extensions, read_extensions(options.extensions, run.local_due)
        for name, dates in run.extensions.items():
            if name in earlier and earlier[name].submitted == dates.submitted:
                dates.work = earlier[name].work
    return run


def _refuse_overlap(paths: Sequence[Path], book: Book) -> None:
    out = book.out
    if out.exists() and not out.is_dir():
        raise StaffError(f"{out} is a file, and --out must name a folder.")
    for path in map(Path.resolve, paths):
        if path == out or path in out.parent.parents:
            raise StaffError(
                f"The grades in {out} would be read as submissions. Choose an --out outside {path}."
            )
        if any(path.is_relative_to(out / name) for name in (*OUTPUTS, "gradebook")):
            raise StaffError(f"{path} is where the grades would be written. Choose another --out.")
        if out.parent == path and out.exists() and any(out.iterdir()) and not book.folder.exists():
            raise StaffError(f"{out} may be a student's folder. Choose another --out.")
    for name in () if book.folder.exists() else OUTPUTS:
        if (out / name).exists():
            raise StaffError(f"{out} already holds {name}, which would be lost. Choose another --out.")
