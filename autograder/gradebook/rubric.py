"""A question's rubric: the items in its model answer, with those that markers have added or changed."""

import functools
import re

from autograder.grade.key import RUBRIC_HEADING, Question
from autograder.grade.record import number
from autograder.gradebook.records import Mark, Marks, Outline, RubricItem, digest

ITEM = re.compile(r"^[-*] +\(?([+-]?\d+(?:[.,]\d+)?) (?:points?|pts?)\)?[:.]? *(.+(?:\n +.+)*)\n?", re.M)
COMPLETE = "A complete answer."  # the one item of a question that lists none
Rubric = dict[str, RubricItem]  # by id


def model_answer(question: Question) -> str:
    """Without its rubric."""
    return question.without_rubric


def guidance(question: Question) -> str:
    """The model answer, and whatever its rubric says beside its items."""
    answer, *rubrics = RUBRIC_HEADING.split(question.model_answer)
    return "\n\n".join(filter(None, [answer.strip(), *(ITEM.sub("", each).strip() for each in rubrics)]))


@functools.cache
def _written_in(question: Question) -> Rubric:
    """An item's id comes from its words, so that a mark keeps its meaning when the list is reordered."""
    listed = ITEM.findall("\n".join(RUBRIC_HEADING.split(question.model_answer)[1:]))
    items = [
        RubricItem(" ".join(text.split()), number(float(points.replace(",", ".")) * question.rubric_scale))
        for points, text in listed
    ]
    return {digest(item.text)[:8]: item for item in items or [RubricItem(COMPLETE, question.points)]}


def rubric(question: Question, marks: Marks) -> Rubric:
    return _written_in(question) | marks.rubric.get(question.name, {})


def score_of(mark: Mark | None, items: Rubric) -> float | None:
    if mark and mark.points is None and mark.items is not None:
        return number(sum(items[each].points for each in mark.items if each in items))
    return mark.points if mark else None


def lacks_reason(mark: Mark | None, items: Rubric, maximum: float) -> bool:
    """Whether the student loses a point, with neither a comment nor an item to say why."""
    score = score_of(mark, items)
    if not mark or score is None or score >= maximum or mark.reason.strip():
        return False
    if any(items[id_].points <= 0 for id_ in mark.items or [] if id_ in items):
        return False
    missed = [item for id_, item in items.items() if id_ not in (mark.items or []) and item.text != COMPLETE]
    return mark.points is not None or number(score + sum(max(item.points, 0) for item in missed)) < maximum


def keep_used_items(before: Outline, after: Outline, marks: Marks) -> None:
    """An item that the master no longer has stays for the answers that were given it."""
    now = {question.name: _written_in(question) for question in after.questions}
    used = {id_ for own in marks.marks.values() for mark in own.values() for id_ in mark.items or []}
    for question in before.questions:
        for id_, item in _written_in(question).items():
            if id_ in used and id_ not in now.get(question.name, {}):
                marks.rubric.setdefault(question.name, {}).setdefault(id_, item)
