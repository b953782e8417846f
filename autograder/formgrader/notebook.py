"""What Formgrader shows of a submission: each written answer below its figures, and then the code.

Formgrader would run any script in a notebook's Markdown or outputs, with the TA's rights. So the
student's own file is never shown: this is a new notebook of what our own renderer makes of their text and pictures.
"""

import html
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from autograder.grade.key import Question
from autograder.grade.record import WrittenAnswer
from autograder.gradebook.final_grade import FinalGrade, mark_key
from autograder.report.markdown import Pictures, render
from autograder.report.wording import points
from cpsy_check.reading.cells import printable

PICTURE_STYLE = "max-width: 100%; border: none"  # Formgrader would frame each in red
GUARD = Path(__file__).with_name("guard.js")
Cell = dict[str, Any]


def marking_notebook(final: FinalGrade, pictures: Pictures = lambda _: None) -> dict[str, Any]:
    result = final.graded.result
    notes = list(final.flags)
    if not any(each.figures for each in final.graded.answers.values()) and not result.problem:
        notes.append("No saved figures or outputs were found.")
    cells = [_markdown(_text("\n".join(notes)))] if notes else []
    for question in final.run.outline.questions:
        cells += _question(question, final.graded.answer(question), pictures)
    for exercise in result.exercises:
        gave = f"The checks gave {points(final.automatic[exercise.name])}."
        mistakes = [f"Known mistake: {title}." for title in exercise.hints]
        said = " ".join(filter(None, [gave, exercise.problem, *mistakes]))
        # A heading of the name alone would take the id by which Formgrader finds the score's box.
        cells.append(_markdown(f"### Exercise `{exercise.name}`\n\n{_text(said)}"))
        code: Cell = {"cell_type": "code", "source": exercise.code, "outputs": [], "execution_count": None}
        cells.append(code | {"metadata": _marked(exercise.name, exercise.points)})
    cells.append(_markdown(f"<script>{' '.join(GUARD.read_text('utf-8').split())}</script>"))
    return {
        "nbformat": 4,
        "nbformat_minor": 4,
        "metadata": {"language_info": {"name": "python"}},
        "cells": cells,
    }


def _question(question: Question, answer: WrittenAnswer, pictures: Pictures) -> Iterator[Cell]:
    figures = [_rendered(figure, pictures) for figure in answer.figures]
    yield _markdown("\n\n".join([f"### Question {question.number}", *figures]))
    yield _markdown(_rendered(question.prompt, pictures))
    shown = (
        _rendered("\n\n".join([answer.text, *answer.notices]), pictures)
        if answer.text
        else "*No answer was found.*"
    )
    yield _markdown(shown) | {"metadata": _marked(mark_key(question), question.points)}
    yield _markdown(_rendered(f"**Model answer.** {question.model_answer}", pictures))


def _marked(grade_id: str, maximum: float) -> dict[str, Any]:
    role = {"schema_version": 3, "grade": True, "solution": True, "locked": False, "task": False}
    return {"nbgrader": role | {"grade_id": grade_id, "points": maximum}}


def _markdown(source: str) -> Cell:
    return {"cell_type": "markdown", "metadata": {}, "source": source}


def _rendered(text: str, pictures: Pictures) -> str:
    """As one block of HTML, in which nothing is left for Formgrader's own Markdown to read."""
    page = str(render(text, pictures)).replace("<img ", f'<img style="{PICTURE_STYLE}" ')
    unreadable = {ord(sign): f"&#{ord(sign)};" for sign in "\n\r$\\[]`*_"}
    return f'<div class="tex2jax_ignore">{page.translate(unreadable)}</div>'


def _text(text: str) -> str:
    """Neither Markdown nor MathJax looks inside a <pre>."""
    escaped = re.sub(r"[\r\n]", "&#10;", html.escape(printable(text)))
    return f'<pre style="white-space: pre-wrap; word-break: normal; margin: 0; font-family: inherit">{escaped}</pre>'
