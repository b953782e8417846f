"""`cpsy grade`, from the paths to the published files."""

import os
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote_to_bytes

from autograder.course.model import Assignment
from autograder.errors import StaffError
from autograder.formgrader.marks import current_marks
from autograder.gradebook.book import OUTPUTS, Book, Entry, Run, Source
from autograder.gradebook.extensions import read_extensions
from autograder.gradebook.lateness import Policy
from autograder.intake.people import Submission
from autograder.intake.roster import match, read_roster
from autograder.intake.students import Finder, is_followed
from autograder.report import terminal
from autograder.report.overview import Overview
from autograder.report.spreadsheets import require_column
from autograder.workflows.batch import Batch
from autograder.workflows.publish import publish
from cpsy_check.reading.cells import Unreadable

NEWER_WORK = (
    "The file from --add was graded, but their work in the download has changed since. "
    "To grade that instead, move the added file away. To keep the file, give it again with --add."
)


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
    _refuse_overlap(paths, book.out)
    run = _continued(book, assignment, options)
    source = Source([Path(os.path.abspath(path)).as_uri() for path in paths], options.layout)
    run.sources, before = _sources(run.sources, source, options.add), run.sources
    with found_submissions(book, run, list(assignment.check_paths)) as submissions:
        earlier = {student.id for student in run.students}
        run.entries = [
            Entry(each.students, each.submitted, each.marked_late, each.flags) for each in submissions
        ]
        with book.locked():
            current_marks(book)  # if they cannot be read, say so before the long part
            book.save(run)
            batch = Batch(assignment, book, options.jobs, options.timeout, options.seconds)
            pending = [each for each in submissions if options.fresh or not batch.is_stored(each)]
            if pending:
                secrets = [book.out, *_followed(run)]
                with terminal.progress(len(pending)) as advance:
                    batch.grade(pending, secrets, advance)
                run.moved = []
            if (outline := batch.outline()) != run.outline:
                batch.read_answers_again([each for each in submissions if each not in pending])
                run.outline = outline
            overview = publish(book, run)
    terminal.show_class(overview)
    departed = sorted(earlier - {student.id for student in run.students})
    terminal.show_run(overview, len(pending), len(submissions), departed)
    dropped = [each for each in before[1:] if each not in run.sources]
    terminal.show_added(_all_paths(run.sources[1:]), _all_paths(dropped))
    terminal.show_files(overview, out)
    return overview


def _sources(earlier: Sequence[Source], source: Source, add: bool) -> list[Source]:
    """A regrade of the same download keeps what was added to it, as long as those files are there."""
    is_regrade = bool(earlier) and earlier[0].paths == source.paths
    if add and not is_regrade:
        return [*(each for each in earlier if each != source), source]
    added = earlier[1:] if is_regrade else []
    return [source, *(each for each in added if all(path.exists() for path in _paths(each.paths)))]


@contextmanager
def found_submissions(book: Book, run: Run, exercises: Collection[str]) -> Iterator[list[Submission]]:
    """Of all the run's sources. A later one replaces an earlier one's work for the same student."""
    canvas_ids, ignored = {each.canvas_id for each in run.roster.people}, [book.out, *_paths(run.own_files)]
    with ExitStack() as zips:
        finder = Finder(run.assignment, exercises, zips, run.packages, canvas_ids, ignored)
        submissions: list[Submission] = []
        for source in run.sources:
            found = finder.find(_paths(source.paths), source.layout)
            _follow_new_names(run, found)
            if submissions:
                _flag_newer_work(source, found, submissions)
            newer = {student.id: student for each in found for student in each.students}
            for each in submissions:
                for student in each.students:
                    newer.get(student.id, student).fill_in(student)  # a plain file carries no IDs
                each.students = [student for student in each.students if student.id not in newer]
            submissions = [*(each for each in submissions if each.students), *found]
        terminal.say(*dict.fromkeys(finder.notes))
        run.missing, run.unknown = match(run.roster, submissions)
        _settle_namesakes(submissions)
        yield sorted(submissions, key=lambda each: (each.students[0].id.casefold(), each.students[0].id))


def _flag_newer_work(source: Source, added: Sequence[Submission], before: Sequence[Submission]) -> None:
    """An added file wins, so say when the student has handed in again since it was added."""
    earlier = {student.id: each for each in before for student in each.students}
    for submission in added:
        for student in submission.students:
            work = _digest(earlier[student.id]) if student.id in earlier else ""
            if source.replaced.setdefault(student.id, work) != work and work:
                submission.flags.append(NEWER_WORK)


def _digest(submission: Submission) -> str:
    try:
        return submission.read().digest()
    except Unreadable as problem:
        return str(problem)


def _follow_new_names(run: Run, submissions: Sequence[Submission]) -> None:
    """Whoever has changed their name in Canvas since the last download keeps their row, and so their marks."""
    earlier = {each.canvas_id: each.id for each in run.students if each.id.endswith(f"_{each.canvas_id}")}
    for student in (student for each in submissions for student in each.students if student.canvas_id):
        student.id = earlier.get(student.canvas_id, student.id)


def _settle_namesakes(submissions: Sequence[Submission]) -> None:
    students = [(student, each) for each in submissions for student in each.students]
    alike, seen = Counter(student.id.casefold() for student, _ in students), set()
    for student, submission in students:
        if student.id in seen:  # two members of one group each handed in
            raise StaffError(f"{student.id} belongs to two submissions. Keep one of them.")
        seen.add(student.id)
        if alike[student.id.casefold()] > 1:
            submission.flags.append(f"Another student's name differs from {student.id} only in case.")


def _continued(book: Book, assignment: Assignment, options: Options) -> Run:
    """The folder's last run with this one's settings, or a new one."""
    run = book.run()
    if not run and not book.folder.exists():
        for name in OUTPUTS:
            if (book.out / name).exists():
                raise StaffError(
                    f"{book.out} already holds {name}, which would be lost. Choose another --out."
                )
    run = run or Run(assignment.name)
    if run.assignment != assignment.name:
        raise StaffError(
            f"{book.out} holds the grades of {run.assignment}. Choose another --out for {assignment.name}."
        )
    run.finished, run.label, run.packages = False, options.label, assignment.settings.packages
    own_files = filter(None, [*options.rosters, options.extensions])
    run.own_files = sorted({*run.own_files, *(path.resolve().as_uri() for path in own_files)})
    run.due, run.policy = assignment.settings.due, Policy(**assignment.settings.late.model_dump())
    run.canvas_column = options.canvas_column or run.canvas_column
    if options.rosters:
        run.roster = read_roster(options.rosters)
    require_column(options.canvas_column, run.roster.columns)
    if options.extensions:
        run.extensions = read_extensions(options.extensions, run.due)
    return run


def _refuse_overlap(paths: Sequence[Path], out: Path) -> None:
    if out.exists() and not out.is_dir():
        raise StaffError(f"{out} is a file, and --out must name a folder.")
    for path in map(Path.resolve, paths):
        if path == out or path in out.parent.parents:
            raise StaffError(
                f"The grades in {out} would be read as submissions. Choose an --out outside {path}."
            )
        if any(path.is_relative_to(out / name) for name in (*OUTPUTS, "gradebook")):
            raise StaffError(f"{path} is where the grades would be written. Choose another --out.")
        if out.parent == path and out.exists() and any(out.iterdir()) and not Book(out).folder.exists():
            raise StaffError(f"{out} may be a student's folder. Choose another --out.")


def _followed(run: Run) -> list[Path]:
    groups = [_paths(source.paths) for source in run.sources]
    return [path for paths in groups for path in paths if is_followed(path, paths)]


def _all_paths(sources: Sequence[Source]) -> list[Path]:
    return [path for source in sources for path in _paths(source.paths)]


def _paths(uris: Sequence[str]) -> list[Path]:
    prefix = "file:///" if os.name == "nt" else "file://"
    return [Path(os.fsdecode(unquote_to_bytes(uri.removeprefix(prefix)))) for uri in uris]
