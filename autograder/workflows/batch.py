"""Grade whatever has no stored result yet, and store each result as it is finished."""

import os
import sys
import threading
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, as_completed
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import NamedTuple

from autograder.course import sources
from autograder.course.keys import answer_key, sandbox_for
from autograder.course.model import Assignment
from autograder.grade.grader import Grader
from autograder.grade.key import AnswerKey
from autograder.grade.record import Result, WrittenAnswer
from autograder.gradebook.book import Book
from autograder.gradebook.records import Graded, Outline
from autograder.intake.choose import choose_work
from autograder.intake.people import Submission
from autograder.intake.written_answers import Pictures, written_answers
from cpsy_check.reading.cells import Unreadable
from cpsy_check.verdict import Status

BATCH = 10  # submissions, from which quicker forks repay a slower start
MAX_AHEAD = 150  # submissions that are held in memory before their turn


class Prepared(NamedTuple):
    files: str  # their digest
    answers: dict[str, WrittenAnswer]
    grade: Callable[[], Result]
    assets: str  # their digest
    pictures: Pictures


@dataclass
class Batch:
    assignment: Assignment
    book: Book
    jobs: int
    timeout: float | None
    seconds: Mapping[str, float]

    def __post_init__(self) -> None:
        self._stopping = threading.Event()

    @cached_property
    def key(self) -> AnswerKey:
        return answer_key(self.assignment)

    @cached_property
    def _checks(self) -> str:
        """A digest of all that can change a result, beside the work itself."""
        return sources.digest(
            sources.engine_files(), f"{self.key.grading_digest()} {self.timeout} {self.seconds}"
        )

    def outline(self) -> Outline:
        key = self.key
        points = {name: check.points for name, check in key.checks.items()}
        return Outline(
            self.assignment.digest(), key.title, points, key.questions, key.hidden_visibility, key.rules
        )

    def read_answers_again(self, submissions: Sequence[Submission]) -> None:
        """After a change to the notebook's text, which can move a written answer but no score."""
        for submission in submissions:
            with suppress(Unreadable):
                answers, pictures = written_answers(choose_work(submission.read(), self.key), self.key)
                for student in submission.students:
                    self.book.save_graded(
                        student.id, replace(self.book.stored(student.id), answers=answers), pictures
                    )

    def is_stored(self, submission: Submission) -> bool:
        stored = [self.book.graded(student.id) for student in submission.students]
        if not all(stored):
            return False
        try:
            upload = submission.read()
        except Exception:  # `_prepare` says what is wrong
            return False
        now = (upload.digest(), self._checks + upload.assets_digest())
        return all(graded and (graded.work, graded.checks) == now for graded in stored)

    def grade(
        self, submissions: Sequence[Submission], secrets: Sequence[Path], advance: Callable[[], None]
    ) -> Outline:
        is_batch = len(submissions) >= BATCH
        # The sandbox closes first, which ends the workers that the threads are waiting for.
        with (
            ThreadPoolExecutor(self.jobs, initializer=_let_workers_finish) as pool,
            sandbox_for(self.assignment, secrets, is_batch) as sandbox,
        ):
            try:
                key = self.key = vars(self).get("key") or answer_key(self.assignment, sandbox)
                grader = Grader(key, sandbox, self.timeout)
                grader.seconds |= self.seconds
                sandbox.preload(key.preload, key.probes)
                for future in as_completed(self._hand_out(submissions, grader, pool)):
                    future.result()
                    advance()
            finally:
                self._stopping.set()
                pool.shutdown(wait=False, cancel_futures=True)
        return self.outline()

    def _hand_out(
        self, submissions: Sequence[Submission], grader: Grader, pool: ThreadPoolExecutor
    ) -> list[Future[None]]:
        """While the fork server imports its libraries, which takes seconds, a second core reads ahead."""
        ready = pool.submit(grader.sandbox.wait_until_ready)
        futures: list[Future[None]] = []
        for submission in submissions:
            has_time = self.jobs > 1 and len(futures) < MAX_AHEAD and not ready.done()
            prepared = self._prepare(grader, submission) if has_time else None
            futures.append(pool.submit(self._store, grader, submission, prepared))
        ready.result()
        return futures

    def _store(self, grader: Grader, submission: Submission, prepared: Prepared | None) -> None:
        prepared = prepared or self._prepare(grader, submission)
        try:
            result = prepared.grade()
        except Exception as error:
            result = _in_place_of_grading(grader, error)()
        graded = Graded(
            prepared.files,
            self._checks + prepared.assets if result.complete else "",
            result,
            prepared.answers,
        )
        if not self._stopping.is_set():  # or the result may be that of a worker which we ended
            for student in submission.students:
                self.book.save_graded(student.id, graded, prepared.pictures)

    def _prepare(self, grader: Grader, submission: Submission) -> Prepared:
        files, assets, answers, pictures = "", "", dict[str, WrittenAnswer](), Pictures()
        try:
            upload = submission.read()
            files, assets = upload.digest(), upload.assets_digest()
            work = choose_work(upload, grader.key)
            answers, pictures = written_answers(work, grader.key)
            return Prepared(files, answers, grader.prepare(work), assets, pictures)
        except Exception as error:
            return Prepared(files, answers, _in_place_of_grading(grader, error), assets, pictures)


def _let_workers_finish() -> None:
    """Keep this thread from taking a worker's core at each reply. It reads them in one go afterwards."""
    if sys.platform == "linux":
        with suppress(OSError):
            os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))


def _in_place_of_grading(grader: Grader, error: Exception) -> Callable[[], Result]:
    if isinstance(error, Unreadable):
        return partial(grader.unreadable, str(error))
    return partial(_our_fault, grader, f"The grader failed on this submission with {error!r}.")


def _our_fault(grader: Grader, fault: str) -> Result:
    """No score for this student, and no cost to the rest of the class."""
    blank = grader.unreadable("")
    exercises = [replace(exercise, status=Status.FAULT, fault=fault) for exercise in blank.exercises]
    return replace(blank, exercises=exercises, flags=[fault])
