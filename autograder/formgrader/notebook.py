"""What Formgrader shows of a submission: each written answer below its figures, and then the code.

Formgrader would run any script in a notebook's Markdown or outputs, with the TA's rights. So the
student's own file is never shown: this is a new notebook of their text, escaped, and their pictures.
"""

import html
import json
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from autograder.grade.key import Question
from autograder.gradebook.final_grade import FinalGrade, mark_key
from autograder.intake.people import Submission
from autograder.report.wording import points
from cpsy_check.reading.cells import Unreadable, printable
from cpsy_check.reading.written import ANSWER, QUESTION

MAX_OUTPUT = 1500  # characters
MAX_OUTPUTS = 12  # the last ones before each question
PICTURES = ("image/png", "image/jpeg")
PICTURE_STYLE = "max-width: 100%; border: none"  # Formgrader would frame each in red
BASE64 = re.compile(r"[A-Za-z0-9+/=\s]+")
Cell = dict[str, Any]


def marking_notebook(final: FinalGrade, submission: Submission | None) -> dict[str, Any]:
    result = final.graded.result
    outputs = _outputs(submission, result.file)
    notes = list(final.flags)
    if not any(outputs.values()) and not result.problem:
        notes.append("No saved figures or outputs were found.")
    cells = [_markdown(_text("\n".join(notes)))] if notes else []
    for question in final.run.outline.questions:
        answer = final.graded.answers.get(question.number, "")
        cells += _question(question, answer, outputs[question.number])
    for exercise in result.exercises:
        gave = f"The checks gave {points(final.automatic[exercise.name])}."
        mistakes = [f"Known mistake: {title}." for title in exercise.hints]
        said = " ".join(filter(None, [gave, exercise.problem, *mistakes]))
        # A heading of the name alone would take the id by which Formgrader finds the score's box.
        cells.append(_markdown(f"### Exercise `{exercise.name}`\n\n{_text(said)}"))
        code: Cell = {"cell_type": "code", "source": exercise.code, "outputs": [], "execution_count": None}
        cells.append(code | {"metadata": _marked(exercise.name, exercise.points)})
    return {
        "nbformat": 4,
        "nbformat_minor": 4,
        "metadata": {"language_info": {"name": "python"}},
        "cells": cells,
    }


def _question(question: Question, answer: str, outputs: list[str]) -> Iterator[Cell]:
    yield _markdown("\n\n".join([f"### Question {question.number}", *outputs[-MAX_OUTPUTS:]]))
    yield _markdown(question.prompt)
    shown = _text(answer) if answer else "*No answer was found.*"
    yield _markdown(shown) | {"metadata": _marked(mark_key(question), question.points)}
    yield _markdown(f"**Model answer.** {question.model_answer}")


def _marked(grade_id: str, maximum: float) -> dict[str, Any]:
    role = {"schema_version": 3, "grade": True, "solution": True, "locked": False, "task": False}
    return {"nbgrader": role | {"grade_id": grade_id, "points": maximum}}


def _markdown(source: str) -> Cell:
    return {"cell_type": "markdown", "metadata": {}, "source": source}


def _text(text: str, font: str = "inherit") -> str:
    """Neither Markdown nor MathJax looks inside a <pre>."""
    escaped = re.sub(r"[\r\n]", "&#10;", html.escape(printable(text)))
    return f'<pre style="white-space: pre-wrap; word-break: normal; margin: 0; font-family: {font}">{escaped}</pre>'


def _outputs(submission: Submission | None, file: str) -> dict[int, list[str]]:
    """As HTML, by the question that follows them. A picture pasted into an answer stays with that answer."""
    found: dict[int, list[str]] = defaultdict(list)
    waiting: list[str] = []
    current = 0
    with suppress(Unreadable, ValueError, LookupError, TypeError, AttributeError, RecursionError):
        files = submission.read().files if submission else []
        for cell in json.loads([each.data for each in files if each.name == file][0])["cells"]:
            source = "".join(cell.get("source", ""))
            if label := QUESTION.search(source) or ANSWER.match(source):
                current = int(next(filter(None, label.groups())))
                found[current] += waiting
                waiting = []
            for pasted in (cell.get("attachments") or {}).values():
                (found[current] if current else waiting).extend(_shown(pasted))
            if cell.get("cell_type") == "code" and not re.search(r"^grader\b", source, re.M):
                for output in cell.get("outputs", []):
                    printed = {"text/plain": output.get("text", "")} if output.get("name") == "stdout" else {}
                    waiting += _shown(output.get("data") or printed)
    return found


def _shown(data: dict[str, Any]) -> list[str]:
    for kind in PICTURES:
        if BASE64.fullmatch(picture := "".join(data.get(kind, ""))):
            return [f'<img style="{PICTURE_STYLE}" src="data:{kind};base64,{"".join(picture.split())}">']
    text = "".join(data.get("text/plain", ""))[-MAX_OUTPUT:].strip("\n")
    return [_text(text, "monospace")] if text else []
