"""The graded class, held in memory."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from autograder.gradebook.book import Book
from autograder.gradebook.final_grade import FinalGrade, marked_work, scored, with_marks
from autograder.gradebook.records import Graded, Marks, Run, digest
from autograder.intake.people import Student, squashed


@dataclass
class Handin:
    """One submission. A group's is marked once."""

    address: str  # says nothing of who it is, and stays the same for good
    students: list[Student]
    graded: Graded
    work: dict[str, str]  # by the key of its marks, a digest of each answer

    @property
    def ids(self) -> list[str]:
        return [student.id for student in self.students]

    def called(self, with_names: bool) -> str:
        names = " and ".join(student.name or student.id for student in self.students)
        return names if with_names else f"Submission {self.address[:6]}"

    def fits(self, search: str) -> bool:
        return self.address.startswith(search) or any(each.is_found_by(search) for each in self.students)

    @cached_property
    def searched(self) -> dict[str, str]:
        return {name: squashed(answer.text) for name, answer in self.graded.answers.items()}


class Roll:
    def __init__(self, book: Book, run: Run) -> None:
        self.run, self._graded = run, {student.id: scored(book, run, student.id) for student in run.students}
        handins = [self._handin(entry.students) for entry in run.entries]
        self.handins = {each.address: each for each in sorted(handins, key=lambda each: each.address)}
        self.of_student = {student: each for each in handins for student in each.ids}
        self.questions = {question.name: question for question in run.outline.questions}

    def _handin(self, students: list[Student]) -> Handin:
        first = min(student.id for student in students)
        graded, address = self._graded[first], digest(f"{self.run.assignment} {first}")[:10]
        return Handin(address, students, graded, marked_work(self.run.outline, graded))

    def finals(self, marks: Marks, only: Handin | None = None) -> Iterator[FinalGrade]:
        return with_marks(self._graded.__getitem__, self.run, marks, [], only.ids if only else None)
