"""The paths that a class was graded from, and the submissions in them."""

import copy
import os
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from datetime import tzinfo
from pathlib import Path
from urllib.parse import unquote_to_bytes
from zoneinfo import ZoneInfo

from autograder.errors import StaffError
from autograder.gradebook.book import Book
from autograder.gradebook.excusals import own_column
from autograder.gradebook.records import Run, Source
from autograder.intake.identity import recognise
from autograder.intake.lms import CANVAS, TABLE
from autograder.intake.people import Student, Submission
from autograder.intake.roster import match, without_work
from autograder.intake.students import Finder, is_followed
from autograder.intake.written_answers import with_figures
from autograder.report import terminal
from cpsy_check.reading.cells import Unreadable

NEWER_WORK = (
    "The file from --add was graded, but their work in the download has changed since. "
    "To grade that instead, move the added file away. To keep the file, give it again with --add."
)


def with_source(earlier: Sequence[Source], source: Source, add: bool) -> list[Source]:
    """A regrade of the same download keeps what was added to it, as long as those files are there."""
    is_regrade = bool(earlier) and earlier[0].paths == source.paths
    if add and not is_regrade:
        return [*(each for each in earlier if each != source), source]
    added = earlier[1:] if is_regrade else []
    return [source, *(each for each in added if all(path.exists() for path in _paths(each.paths)))]


def follow_the_folder(run: Run, out: Path) -> None:
    """What was moved or copied along with the folder is found in its new place."""

    def moved(uri: str) -> str:
        [path] = _paths([uri])
        places = []
        if run.home:
            with suppress(ValueError):  # on another drive
                places = [Path(os.path.normpath(out / os.path.relpath(path, _paths([run.home])[0])))]
        elif not path.exists():  # format 1 did not note where the folder was
            places = [near.joinpath(*path.parts[-n:]) for near in [out, *out.parents[:2]] for n in (3, 2, 1)]
        return next((place.as_uri() for place in places if place.exists() and place != path), uri)

    if run.home != out.as_uri():
        for source in run.sources:
            source.paths = list(map(moved, source.paths))
        run.own_files, run.home = list(map(moved, run.own_files)), out.as_uri()


@contextmanager
def found_submissions(book: Book, run: Run, exercises: Collection[str]) -> Iterator[list[Submission]]:
    """Of all the run's sources. A later one replaces an earlier one's work for the same student."""
    canvas_ids, ignored = {each.canvas_id for each in run.roster.people}, [book.out, *_paths(run.own_files)]
    with ExitStack() as zips:
        finder = Finder(run.assignment, exercises, zips, run.packages, canvas_ids, ignored)
        finder.roster, finder.zone = run.roster, _zone(run)
        submissions: list[Submission] = []
        unknown = []
        for source in run.sources:
            found = finder.find(_paths(source.paths), source.layout)
            _take_in_readings(finder, run, is_first=source is run.sources[0])
            _add_what_is_known(found, run)
            strangers = set(match(run.roster, found)[1])
            students = [(student.id, student) for each in found for student in each.students]
            run.merged |= recognise([student for _, student in students], run.people)
            unknown += [student.id for called, student in students if called in strangers]
            finder.notes += [
                f"Took {called} to be {each.id}." for called, each in students if called != each.id
            ]
            if submissions:
                _flag_newer_work(source, found, submissions)
            newer = {student.id for _, student in students}
            for each in submissions:
                each.students = [s for s in each.students if run.merged.get(s.id, s.id) not in newer]
            submissions = [*(each for each in submissions if each.students), *found]
        terminal.say(*dict.fromkeys(finder.notes))
        run.missing, run.unknown = without_work(run.roster, submissions), list(dict.fromkeys(unknown))
        _settle_namesakes(submissions)
        yield sorted(submissions, key=lambda each: (each.students[0].id.casefold(), each.students[0].id))


def add_figures(book: Book, run: Run) -> None:
    """Format 1 kept none, so they are read from the download for whoever has not been graded since."""
    if not any(book.stored(student.id).lacks_figures for student in run.students):
        return
    run = copy.deepcopy(run)
    follow_the_folder(run, book.out.resolve())
    try:
        with found_submissions(book, run, run.outline.exercises) as submissions:
            for submission, student in ((each, student) for each in submissions for student in each.students):
                if (graded := book.graded(student.id)) and graded.lacks_figures:
                    answers, pictures = with_figures(
                        graded.answers, submission, graded.result.file, run.outline.questions
                    )
                    book.save_graded(
                        student.id, replace(graded, answers=answers, lacks_figures=False), pictures
                    )
    except StaffError as error:
        terminal.say(f"Figures cannot be shown without the submissions. {error}", style="yellow")


def _zone(run: Run) -> tzinfo | None:
    if run.policy.time_zone:
        return ZoneInfo(run.policy.time_zone)
    return run.due.tzinfo if run.due else None


def _take_in_readings(finder: Finder, run: Run, is_first: bool) -> None:
    """What the downloads say beside who handed in what."""
    readings, finder.readings = finder.readings, []
    if is_first and not any(reading.pulled for _, reading in readings):
        run.roster.pulled = None
    for lms, reading in readings:
        if reading.pulled:
            run.roster.take_in(reading.pulled)
        if (
            not run.canvas_column
            and not own_column(run)
            and len(run.roster.columns_called([reading.title])) == 1
        ):
            run.canvas_column = reading.title
        if lms.grade_files and lms not in (CANVAS, TABLE[run.roster.lms]):
            finder.notes.append(
                f"For a file of grades that {lms.title} imports, give its export as --roster."
            )


def _add_what_is_known(found: Sequence[Submission], run: Run) -> None:
    """A plain file carries no IDs, but may be called after a row of grades.csv."""
    known = {person.id: person for person in run.people}
    for student in (student for each in found for student in each.students):
        if student == Student(student.id) and student.id in known:
            student.fill_in(replace(known[student.id], name="", group=""))  # which may be a group's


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


def _settle_namesakes(submissions: Sequence[Submission]) -> None:
    students = [(student, each) for each in submissions for student in each.students]
    alike, seen = Counter(student.id.casefold() for student, _ in students), set()
    for student, submission in students:
        if student.id in seen:  # two members of one group each handed in
            raise StaffError(f"{student.id} belongs to two submissions. Keep one of them.")
        seen.add(student.id)
        if alike[student.id.casefold()] > 1:
            submission.flags.append(f"Another student's name differs from {student.id} only in case.")


def followed(run: Run) -> list[Path]:
    groups = [_paths(source.paths) for source in run.sources]
    return [path for paths in groups for path in paths if is_followed(path, paths)]


def all_paths(sources: Sequence[Source]) -> list[Path]:
    return [path for source in sources for path in _paths(source.paths)]


def _paths(uris: Sequence[str]) -> list[Path]:
    prefix = "file:///" if os.name == "nt" else "file://"
    return [Path(os.fsdecode(unquote_to_bytes(uri.removeprefix(prefix)))) for uri in uris]
