"""Grade whatever has no stored result yet, and store each result as it is finished."""

import hashlib
import threading
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass, replace
from pathlib import Path

from autograder.course.keys import answer_key, sandbox_for
from autograder.course.model import Assignment
from autograder.grade.grader import Grader
from autograder.gradebook.book import Book, Graded, Outline
from autograder.intake.choose import choose_work
from autograder.intake.files import Upload
from autograder.intake.people import Submission
from cpsy_core.checking.notebook import Unreadable
from cpsy_core.checking.written import find_answers

MAX_ANSWER = 20_000  # characters


@dataclass
class Batch:
    assignment: Assignment
    book: Book
    jobs: int
    timeout: float | None
    seconds: Mapping[str, float]

    def __post_init__(self) -> None:
        self.digest = self.assignment.digest()
        self._checks = f"{self.digest} {self.timeout} {self.seconds}"
        self._stopping = threading.Event()

    def is_stored(self, submission: Submission) -> bool:
        stored = [self.book.graded(student.id) for student in submission.students]
        if not all(graded and graded.checks == self._checks for graded in stored):
            return False
        try:
            return {graded.work for graded in stored if graded} == {_digest(submission.read())}
        except Exception:  # `_grade` says what is wrong
            return False

    def grade(
        self, submissions: Sequence[Submission], secrets: Sequence[Path], advance: Callable[[], None]
    ) -> Outline:
        # The sandbox closes first, which ends the workers that the threads are waiting for.
        with ThreadPoolExecutor(self.jobs) as pool, sandbox_for(self.assignment, secrets) as sandbox:
            try:
                key = answer_key(self.assignment, sandbox)
                grader = Grader(key, sandbox, self.timeout)
                grader.seconds |= self.seconds
                sandbox.preload(key.preload)
                for future in as_completed(pool.submit(self._store, grader, each) for each in submissions):
                    future.result()
                    advance()
            finally:
                self._stopping.set()
                pool.shutdown(wait=False, cancel_futures=True)
        points = {name: check.points for name, check in key.checks.items()}
        return Outline(self.digest, key.title, points, key.questions, key.hidden_visibility)

    def _store(self, grader: Grader, submission: Submission) -> None:
        graded = self._grade(grader, submission)
        if not self._stopping.is_set():  # or the result may be that of a worker which we ended
            for student in submission.students:
                self.book.save_graded(student.id, graded)

    def _grade(self, grader: Grader, submission: Submission) -> Graded:
        files = ""
        try:
            upload = submission.read()
            files = _digest(upload)
            work = choose_work(upload, grader.key)
            del upload  # stored plots can be large, and grading can be slow
            answers = find_answers(work.cells, grader.key.starter_text)
            result = grader.grade(work)
        except Unreadable as problem:
            return Graded(files, self._checks, grader.unreadable(str(problem)))
        except Exception as error:  # our own fault, which must cost the rest of the class nothing
            fault = f"The grader failed on this submission with {error!r}."
            blank = grader.unreadable("")
            exercises = [replace(exercise, status="fault", fault=fault) for exercise in blank.exercises]
            return Graded(files, "", replace(blank, exercises=exercises, flags=[fault]))
        answers = {number: text[:MAX_ANSWER] for number, text in answers.items()}
        return Graded(files, self._checks if result.complete else "", result, answers)


def _digest(upload: Upload) -> str:
    parts = [(file.name, hashlib.sha256(file.data).hexdigest()) for file in upload.files]
    return hashlib.sha256(ascii([parts, upload.passed_over]).encode()).hexdigest()[:24]
