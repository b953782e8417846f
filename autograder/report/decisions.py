"""A decision of the history, in words."""

from autograder.gradebook.book import decoded
from autograder.gradebook.final_grade import item_name, mark_key
from autograder.gradebook.history import Decision, Subject
from autograder.gradebook.records import Dates, Mark, Marks, RubricItem, Run
from autograder.gradebook.rubric import rubric, score_of
from autograder.report.wording import counted, points


def about(subject: Subject, run: Run) -> str:
    """Without the student."""
    if subject.kind == "rubric":
        numbers = {each.name: each.number for each in run.outline.questions}
        return f"a rubric item of question_{numbers.get(subject.owner, subject.owner)}"
    called = {"dates": "the deadline", "flag": "a flag", "excusal": "the excusal"}
    return called.get(subject.kind) or item_name(run.outline, subject.item)


def said(decision: Decision, run: Run, marks: Marks) -> str:
    if decision.value is None:
        return "cleared"
    if decision.subject.kind == "flag":
        return "raised" if decoded(decision.value, bool) else "seen to"
    if decision.subject.kind == "excusal":
        return _with_text("excused", decoded(decision.value, str))
    if decision.subject.kind == "rubric":
        item = decoded(decision.value, RubricItem)
        return _with_text(counted(item.points, "point"), item.text)
    if decision.subject.kind == "dates":
        dates = decoded(decision.value, Dates)
        return _with_text(deadline(dates, run), dates.reason)
    mark = decoded(decision.value, Mark)
    questions = [each for each in run.outline.questions if mark_key(each) == decision.subject.item]
    items = rubric(questions[0], marks) if questions else {}
    numbers = [str(number) for number, id_ in enumerate(items, 1) if id_ in (mark.items or [])]
    score = score_of(mark, items)
    given = "no score" if score is None else counted(score, "point")
    return _with_text(
        given + (f" (item{'s' * (len(numbers) > 1)} {', '.join(numbers)})" if numbers else ""), mark.reason
    )


def deadline(dates: Dates, run: Run) -> str:
    parts = [
        dates.due and f"due {run.policy.local(dates.due):%Y-%m-%d %H:%M}",
        dates.days and f"{points(dates.days)} more day{'s' * (dates.days != 1)}",
        dates.submitted and f"submitted {run.policy.local(dates.submitted):%Y-%m-%d %H:%M}",
        dates.waived and "no late penalty",
    ]
    return ", ".join(each for each in parts if isinstance(each, str))


def _with_text(what: str, text: str) -> str:
    return f"{what}, “{text}”" if text else what
