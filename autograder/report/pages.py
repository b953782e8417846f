"""The class report and each student's feedback, as pages that stand alone."""

import functools
import re
from pathlib import Path
from typing import Any
from urllib.parse import quote

import jinja2
from markupsafe import Markup, escape

from autograder.gradebook.final_grade import ADJUSTMENT, FinalGrade, mark_key
from autograder.report.markdown import Pictures, render
from autograder.report.overview import Overview
from autograder.report.wording import NOT_YOUR_FAULT, fix_first_notes, follow_through_note, level, points


def feedback(final: FinalGrade, pictures: Pictures = lambda _: None) -> bytes:
    markdown = functools.partial(render, pictures=pictures)
    return _render("feedback.html", markdown=markdown, final=final, run=final.run, result=final.graded.result)


def report(overview: Overview) -> bytes:
    return _render("report.html", overview=overview, run=overview.run)


def _with_code(text: str) -> Markup:
    """Escaped, with `names` set as code."""
    return Markup(re.sub(r"`([^`\n]+)`", r"<code>\1</code>", str(escape(text))))


def _excerpt(answer: str) -> str:
    text = re.sub(r"!\[[^]]*]\(picture:\w+\)", "(picture)", answer[:400])
    return text if len(text) <= 160 and len(answer) <= 400 else f"{text[:160]}…"


@functools.cache
def templates(*folders: Path) -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader([*folders, Path(__file__).with_name("templates")]),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters |= {"points": points, "code": _with_code, "quoted": functools.partial(quote, safe="")}
    environment.filters["exactly"] = lambda value: "" if value is None else f"{value:.10g}"
    environment.filters["excerpt"] = _excerpt
    environment.globals |= {"level": level, "mark_key": mark_key, "follow_through_note": follow_through_note}
    environment.globals |= {
        "fix_first_notes": fix_first_notes,
        "ADJUSTMENT": ADJUSTMENT,
        "NOT_YOUR_FAULT": NOT_YOUR_FAULT,
    }
    return environment


def _render(template: str, **values: Any) -> bytes:
    return templates().get_template(template).render(values).encode(errors="replace")
