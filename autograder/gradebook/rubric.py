"""A question's rubric: the items in its model answer, with those that markers have added or changed."""

import functools
import re
from collections.abc import Iterable, Mapping

from autograder.grade.key import Question
from autograder.grade.record import number
from autograder.gradebook.records import Marks, Outline, RubricItem, digest

HEADING = re.compile(r"^\W{0,4}Rubric\b[^\n]{0,40}$", re.M | re.I)
ITEM = re.compile(r"^[-*] +\(?([+-]?\d+(?:[.,]\d+)?) (?:points?|pts?)\)?[:.]? *(.+(?:\n +.+)*)\n?", re.M)
Rubric = dict[str, RubricItem]  # by id


def model_answer(question: Question) -> str:
    """Without its rubric."""
    return HEADING.split(question.model_answer)[0].strip()


def guidance(question: Question) -> str:
    """The model answer, and whatever its rubric says beside its items."""
    answer, *rubrics = HEADING.split(question.model_answer)
    return "\n\n".join(filter(None, [answer.strip(), *(ITEM.sub("", each).strip() for each in rubrics)]))


@functools.cache
def _written_in(question: Question) -> Rubric:
    """An item's id comes from its words, so that a mark keeps its meaning when the list is reordered."""
    listed = ITEM.findall("\n".join(HEADING.split(question.model_answer)[1:]))
    items = [RubricItem(" ".join(text.split()), float(points.replace(",", "."))) for points, text in listed]
    return {
        digest(item.text)[:8]: item for item in items or [RubricItem("A complete answer.", question.points)]
    }


def rubric(question: Question, marks: Marks) -> Rubric:
    return _written_in(question) | marks.rubric.get(question.name, {})


def points_of(ids: Iterable[str], items: Mapping[str, RubricItem]) -> float:
    return number(sum(items[each].points for each in ids if each in items))


def keep_used_items(before: Outline, after: Outline, marks: Marks) -> None:
    """An item that the master no longer has stays for the answers that were given it."""
    now = {question.name: _written_in(question) for question in after.questions}
    used = {id_ for own in marks.marks.values() for mark in own.values() for id_ in mark.items or []}
    for question in before.questions:
        for id_, item in _written_in(question).items():
            if id_ in used and id_ not in now.get(question.name, {}):
                marks.rubric.setdefault(question.name, {}).setdefault(id_, item)
