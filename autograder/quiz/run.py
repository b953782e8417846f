"""`cpsy quiz`, from a graded class to its two files."""

from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from rich.console import Console
from rich.progress import track

from autograder.course.keys import answer_key, sandbox_for
from autograder.course.model import Assignment
from autograder.errors import StaffError
from autograder.grade.key import AnswerKey
from autograder.grade.record import Result
from autograder.grade.work import Work
from autograder.gradebook.book import Book
from autograder.gradebook.records import Run
from autograder.intake.people import Student
from autograder.quiz.listing import Listing, Unsuited, listing_of
from autograder.quiz.page import FEWEST, Composer, Page
from autograder.quiz.topics import Topic, topic_of
from autograder.report import terminal
from autograder.report.pages import templates
from autograder.sandbox.pool import Sandbox
from cpsy_check.cases import Asked
from cpsy_check.reading.cells import Unreadable
from cpsy_check.reading.program import Program

REDRAWS = 5
MAX_NAMED = 10
Works = Callable[[AnswerKey], Mapping[str, Work]]  # by student


@dataclass(frozen=True)
class Quiz:
    run: Run
    seed: int
    pages: list[tuple[Student, Page]]
    topics: list[str]
    left_out: dict[str, str]  # exercises, and why

    @property
    def notes(self) -> list[str]:
        """For staff."""
        notes = [f"Left out: `{name}` {why}." for name, why in self.left_out.items()]
        if len(self.topics) < FEWEST:
            notes.append(
                f"Too few exercises suit a varied quiz: only `{'` and `'.join(self.topics)}`. "
                "Pages ask about one function several times, and may have no slip to find."
            )
        codes = [page.code for _, page in self.pages]
        kinds: dict[str, Callable[[Page], bool]] = {
            "Asked only about the reference, for want of a working answer that suits paper": lambda page: (
                not any(block.is_own for block in page.blocks)
            ),
            "Asked partly about the reference": lambda page: len({block.is_own for block in page.blocks}) > 1,
            f"With fewer than {FEWEST} questions": lambda page: len(page.questions) < FEWEST,
            "With the same page as another student, so seat them apart": lambda page: (
                codes.count(page.code) > 1
            ),
        }
        for text, holds in kinds.items():
            if names := [student.id for student, page in self.pages if holds(page)]:
                more = f" and {len(names) - MAX_NAMED} more" if len(names) > MAX_NAMED else ""
                notes.append(f"{text}: {', '.join(names[:MAX_NAMED])}{more}.")
        return notes


def write_quiz(assignment: Assignment, book: Book, works: Works, out: Path, seed: int, jobs: int) -> None:
    if out.exists() and not out.is_dir():
        raise StaffError(f"{out} is a file, and --out must name a folder.")
    quiz = make_quiz(assignment, book, works, seed, jobs)
    environment = templates(Path(__file__).with_name("templates"))
    texts = {name: environment.get_template(name).render(quiz=quiz) for name in ("quiz.html", "key.html")}
    out.mkdir(parents=True, exist_ok=True)
    for name, text in texts.items():
        (out / name).write_bytes(text.encode(errors="replace"))
    count = f"{len(quiz.pages)} page{'s' * (len(quiz.pages) != 1)}"
    terminal.say(
        f"{quiz.run.assignment}: {count} on {', '.join(quiz.topics)}, with seed {seed}.", style="bold"
    )
    terminal.say(*quiz.notes)
    terminal.say(
        f"Print {out / 'quiz.html'} single-sided, and keep {out / 'key.html'} for staff.",
        "The pages show working answers, so hand them out only after every student's deadline.",
    )


def make_quiz(assignment: Assignment, book: Book, works: Works, seed: int, jobs: int) -> Quiz:
    run, key = book.finished_run(), answer_key(assignment)
    students = sorted([*run.students, *run.missing], key=lambda each: (each.id.casefold(), each.id))
    # The sandbox closes first, which ends the workers that the threads are waiting for.
    with ThreadPoolExecutor(jobs) as pool, sandbox_for(assignment, [book.out], is_batch=True) as sandbox:
        sandbox.preload(key.preload, key.probes)
        found = dict(zip(key.checks, pool.map(lambda name: _topic(key, sandbox, name, seed), key.checks)))
        topics = {name: each for name, each in found.items() if isinstance(each, Topic)}
        left_out = {name: each for name, each in found.items() if isinstance(each, str)}
        composer = Composer(key, sandbox, topics)
        if len(composer.page({}, str(seed)).questions) < FEWEST:
            raise StaffError(_too_few(assignment.name, list(topics), left_out))
        handed_in, own = works(key), {student.id: dict[str, Listing]() for student in students}
        for student in run.students:
            result = book.stored(student.id).result
            work = handed_in.get(student.id) or _stored_work(assignment, result, key)
            own[student.id] = _working_answers(work, result, key, list(topics))

        def draw(student: Student, attempt: int = 0) -> Page:
            return composer.page(own[student.id], f"{seed} {student.id} {attempt}")

        pages = list[Page]()
        drafts, console = zip(students, pool.map(draw, students)), Console(stderr=True)
        for student, page in track(
            drafts, "Pages", len(students), console=console, transient=True, disable=not console.is_terminal
        ):
            for attempt in range(1, REDRAWS + 1):
                if len(page.questions) >= FEWEST and not _repeats(page, pages):
                    break
                other = draw(student, attempt)
                page = other if len(other.questions) >= min(len(page.questions), FEWEST) else page
            pages.append(page)
    return Quiz(run, seed, list(zip(students, pages)), list(topics), left_out)


def _topic(key: AnswerKey, sandbox: Sandbox, name: str, seed: int) -> Topic | str:
    try:
        return topic_of(key, sandbox, name, seed)
    except Unsuited as why:
        return str(why)


def _too_few(assignment: str, topics: Sequence[str], left_out: Mapping[str, str]) -> str:
    lines = [
        f"{assignment} has too few exercises for a quiz. A page needs {FEWEST} questions on functions that are "
        "written with `def` and can be worked out by hand. Nothing was written.",
        *(f"`{name}` gives too few questions." for name in topics),
        *(f"`{name}` {why}." for name, why in left_out.items()),
    ]
    return "\n  ".join(lines)


def _stored_work(assignment: Assignment, result: Result, key: AnswerKey) -> Work:
    """Without the student's file: their definitions, in the place of the references."""
    cells, places = assignment.master.cells, assignment.master.stubs
    for each in result.exercises:
        if each.name in key.checks and key.checks[each.name].calling.asked == Asked.FUNCTION:
            cell = cells[places[each.name]]
            cells[places[each.name]] = replace(cell, source=each.code)
    return Work(cells)


def _working_answers(work: Work, result: Result, key: AnswerKey, names: Sequence[str]) -> dict[str, Listing]:
    listings = {}
    with suppress(Unreadable):
        program = Program(work.cells, list(key.checks), work.modules, key.library, key.starter_text)
        for each in result.exercises:
            if each.name in names and each.is_right and not each.put_right:
                with suppress(Unsuited, RecursionError):
                    listings[each.name] = listing_of(program, each.name, key.installed)
    return listings


def _repeats(page: Page, before: Sequence[Page]) -> bool:
    """Whether it is an earlier page over again, or shares an input or a slip with the one before it in the pile."""

    def parts(one: Page) -> set[object]:
        slips = {block.listing.source for block in one.blocks if block.has_slip}
        return {*slips, *((each.listing.name, each.given) for each in one.questions)}

    return bool(before and parts(page) & parts(before[-1])) or parts(page) in map(parts, before)
