"""A message in a cell's output, as HTML and as plain text. Whatever it quotes stays text."""

import html
import re
import sys
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

Tone = Literal["good", "bad", "waiting", "advice", "plain"]
# Only marks and borders have a colour, so that light and dark themes both work.
COLOURS = {"good": "#009E73", "bad": "#D55E00", "waiting": "#888888", "advice": "#E69F00", "plain": "inherit"}
MARKS = {"good": "✓", "bad": "✗", "waiting": "○", "advice": "→", "plain": ""}


@dataclass(frozen=True)
class Item:
    tone: Tone
    title: str
    text: str = ""
    is_detail: bool = False  # of the item above it


@dataclass(frozen=True, repr=False)
class Panel:
    tone: Tone
    title: str
    items: Sequence[Item] = ()

    def __repr__(self) -> str:
        lines = [self.title]
        for item in self.items:
            margin = " " * (4 if item.is_detail else 2)
            title = f"{MARKS[item.tone]} {item.title}".strip()
            lines += [margin + title, textwrap.indent(item.text, margin + "  ")]
        return "\n".join(filter(None, lines))

    def _repr_html_(self) -> str:
        style = f"border-left:4px solid {COLOURS[self.tone]};padding:4px 12px;margin:4px 0;max-width:56em"
        return (
            f'<div class="tex2jax_ignore mathjax_ignore" style="{style};line-height:1.5">'
            f"<strong>{_marked_up(self.title)}</strong>{''.join(map(_row, self.items))}</div>"
        )


class Refusal(Exception):
    """IPython shows the text alone, without a traceback."""

    def _render_traceback_(self) -> list[str]:
        return [str(self)]


def show(panel: Panel) -> None:
    """In a notebook, or in a plain script."""
    getattr(sys.modules.get("IPython.display"), "display", print)(panel)


def _row(item: Item) -> str:
    mark = f'<span style="color:{COLOURS[item.tone]};flex:0 0 1.4em">{MARKS[item.tone]}</span>'
    title = f"<strong>{_marked_up(item.title)}</strong>\n" if item.text else _marked_up(item.title)
    body = f'<div style="white-space:pre-wrap;overflow-wrap:anywhere">{title}{_marked_up(item.text)}</div>'
    style = f"display:flex;margin:4px 0 0 {1.4 if item.is_detail else 0}em"
    return f'<div style="{style}">{mark if MARKS[item.tone] else ""}{body}</div>'


def _marked_up(text: str) -> str:
    """Escaped, with `names` and indented lines set as code."""
    code = re.compile(r"(?<=^    )(.+)$|`([^`\n]+)`", re.M)
    return code.sub(_as_code, html.escape(text))


def _as_code(found: re.Match[str]) -> str:
    style = "white-space:pre-wrap" + (";background:none;padding:0" if found[1] else "")
    return f'<code style="{style}">{found[1] or found[2]}</code>'


def counted(number: float, thing: str) -> str:
    return f"{round(number, 2):g} {thing}{'' if number == 1 else 's'}"
