"""What a notebook holds beside its cells' text, for whoever marks a written answer. All of it is untrusted."""

import re
from dataclasses import dataclass, field
from typing import Any

from cpsy_check.reading.cells import printable

KINDS = (
    "image/png",
    "image/jpeg",
    "image/gif",
    "image/webp",
    "image/svg+xml",
    "text/markdown",
    "text/html",
    "text/plain",
)
# In Markdown, by its address or by a reference; and in HTML.
PICTURE = re.compile(
    r"""!\[(?P<alt>[^\]\n]{0,500})\](?:\(\s*(?:<(?P<quoted>[^>\n]+)>|(?P<bare>(?:[^()"]|\([^()]{0,40}\))++))(?:\s*"[^"\n]*")?\s*\)"""
    r"""|\[(?P<reference>[^\]\n]{1,100})\])"""
    r"""|<img\b[^<>]{0,500}?\bsrc\s*=\s*(?:"(?P<double>[^"]*)"|'(?P<single>[^']*)')[^<>]{0,500}>""",
    re.I,
)
Bundle = dict[str, str]  # one output or attachment, by its kind


@dataclass(frozen=True)
class Extras:
    question: str = ""  # whose answer cell this was in the starter
    attachments: dict[str, Bundle] = field(default_factory=dict)
    outputs: list[Bundle] = field(default_factory=list)


def extras_of(document: Any) -> dict[str, Extras]:
    """By the label of the cell. `document` has passed `cells_of`."""
    found = {}
    for number, cell in enumerate(document["cells"], start=1):
        grade_id = str(_table(_table(cell, "metadata"), "nbgrader").get("grade_id"))
        outputs = cell.get("outputs") if isinstance(cell.get("outputs"), list) else []
        printed = [
            {"text/plain": each.get("text")} if each.get("name") == "stdout" else each.get("data")
            for each in outputs
            if isinstance(each, dict)
        ]
        found[f"cell {number}"] = Extras(
            grade_id.removeprefix("written-") if grade_id.startswith("written-") else "",
            {name: _bundle(each) for name, each in _table(cell, "attachments").items()},
            list(filter(None, map(_bundle, printed))),
        )
    return found


def address_of(picture: re.Match[str]) -> str:
    """Of a match of PICTURE; empty for a reference that the text does not define."""
    if reference := picture["reference"]:
        defined = re.search(
            rf"^ {{0,3}}\[{re.escape(reference)}\]:\s*<?([^\s>]+)", picture.string, re.M | re.I
        )
        return defined[1] if defined else ""
    return (picture["quoted"] or picture["bare"] or picture["double"] or picture["single"] or "").strip()


def _table(parent: dict[str, Any], key: str) -> dict[str, Any]:
    return parent[key] if isinstance(parent.get(key), dict) else {}


def _bundle(data: Any) -> Bundle:
    texts = {kind: data.get(kind) for kind in KINDS} if isinstance(data, dict) else {}
    joined = {
        kind: "".join(map(str, text)) if isinstance(text, list) else text for kind, text in texts.items()
    }
    return {kind: printable(text) for kind, text in joined.items() if isinstance(text, str) and text}
