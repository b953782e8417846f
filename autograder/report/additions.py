"""What joins the exercises in results.json: the late penalty, written answers and manual marks.

Like the late policy, this runs on Gradescope too.
"""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from autograder.grade.key import Question
from autograder.grade.record import WrittenAnswer
from autograder.gradebook.lateness import Lateness
from autograder.report.results_json import clipped
from autograder.report.wording import number

NO_ANSWER = "No answer was found. Write it under its question in the notebook."


def add_lateness_and_answers(
    document: dict[str, Any],
    late: Lateness,
    questions: Sequence[Question] = (),
    answers: Mapping[int, str] | None = None,
    hidden_visibility: str = "after_published",
) -> dict[str, Any]:
    """`answers` are from `find_answers`. They get no score here: Gradescope's manual rubric gives that."""
    tests, penalty = list(document["tests"]), late.penalty(document["score"])
    if penalty:
        # Its size would give away the hidden score, so at first the student sees only the sentence.
        test = extra_test("Late penalty", "late", late.text, -penalty)
        tests.append(test | {"visibility": hidden_visibility})
    for question in questions:
        answer = (answers or {}).get(question.number, "")
        test = extra_test(f"Question {question.number} (marked by staff)", "written", answer or NO_ANSWER)
        tests.append(test | {"status": "passed" if answer else "failed"})
    output = "\n".join(filter(None, [document["output"], late.text]))
    return document | {"score": number(document["score"] - penalty), "output": output, "tests": tests}


def as_plain_text(answer: WrittenAnswer) -> str:
    """Gradescope does not say which pictures it would show, so each becomes a note."""
    text = re.sub(
        r"!\[[^\]\n]*\]\(picture:\w+\)",
        "[A picture is here. It shows in the submitted notebook.]",
        answer.text,
    )
    return "\n\n".join([text, *answer.notices]) if text else ""


def extra_test(
    name: str, tag: str, text: str, score: float | None = None, points: float = 0
) -> dict[str, Any]:
    test = {"name": name, "output": clipped(text), "tags": [tag], "visibility": "visible"}
    return test if score is None else test | {"score": number(score), "max_score": number(points)}
