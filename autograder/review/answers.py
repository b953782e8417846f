"""The class's answers to one written question, and how far their marking has come."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum

from autograder.grade.key import Question
from autograder.grade.record import WrittenAnswer
from autograder.gradebook.final_grade import mark_key
from autograder.gradebook.records import Mark, Marks
from autograder.gradebook.rubric import lacks_reason, rubric, score_of
from autograder.intake.people import squashed
from autograder.review.roll import Handin, Roll


class State(StrEnum):
    UNMARKED = "unmarked"
    CHANGED = "changed since it was marked"
    NO_REASON = "loses points with no reason"
    MARKED = "marked"
    BLANK = "blank"


@dataclass(frozen=True)
class Answer:
    handin: Handin
    written: WrittenAnswer
    mark: Mark
    score: float | None
    state: State
    is_flagged: bool

    @property
    def waits(self) -> bool:
        return self.state in (State.UNMARKED, State.CHANGED)


@dataclass(frozen=True)
class Filter:
    search: str = ""
    item: str = ""
    only: str = ""  # the name of a State, or FLAGGED


class Answers:
    """In the order of their addresses."""

    def __init__(self, roll: Roll, question: Question, marks: Marks) -> None:
        self.question, self.key, self.rubric = question, mark_key(question), rubric(question, marks)
        self.all = {address: self._answer(handin, marks) for address, handin in roll.handins.items()}
        self.counts = Counter(answer.state for answer in self.all.values())

    def read_again(self, handin: Handin, marks: Marks) -> None:
        self.counts[self.all[handin.address].state] -= 1
        answer = self.all[handin.address] = self._answer(handin, marks)
        self.counts[answer.state] += 1

    @property
    def uses(self) -> Counter[str]:
        return Counter(id_ for answer in self.all.values() for id_ in answer.mark.items or [])

    @property
    def to_mark(self) -> int:
        return len(self.all) - self.counts[State.BLANK]

    @property
    def waiting(self) -> int:
        return self.counts[State.UNMARKED] + self.counts[State.CHANGED]

    def _answer(self, handin: Handin, marks: Marks) -> Answer:
        own = [marks.marks.get(student.id, {}).get(self.key) for student in handin.students]
        mark, written = own[0] or Mark(None), handin.graded.answer(self.question)
        scores = [score_of(each, self.rubric) for each in own]
        if None in scores:
            state = State.UNMARKED if written.text else State.BLANK
        elif mark.work != handin.work[self.key]:
            state = State.CHANGED
        elif written.text and lacks_reason(mark, self.rubric, self.question.points):
            state = State.NO_REASON
        else:
            state = State.MARKED
        is_flagged = marks.flags.get(handin.students[0].id, {}).get(self.key, False)
        return Answer(handin, written, mark, scores[0], state, is_flagged)

    def chosen(self, by: Filter) -> list[Answer]:
        if by == Filter():
            return list(self.all.values())
        words = squashed(by.search)
        return [
            answer
            for answer in self.all.values()
            if (not by.item or by.item in (answer.mark.items or []))
            and by.only in ("", answer.state.name, "FLAGGED" if answer.is_flagged else "")
            and (
                not words
                or words in answer.handin.searched.get(self.question.name, "")
                or answer.handin.fits(by.search)
            )
        ]

    def waiting_after(self, address: str) -> Iterator[str]:
        """Round to the start again, and without that one."""
        waiting = [each for each, answer in self.all.items() if answer.waits]
        yield from (each for each in waiting if each > address)
        yield from (each for each in waiting if each < address)
