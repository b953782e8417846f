"""Read the cells of a saved notebook or script. No score depends on outputs or the file's name."""

import ast
import importlib.util
import json
import re
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

MAX_CODE = 500_000  # characters
MAX_CELLS = 5_000
MAX_SCRIPT_ERRORS = 50
PARSE_ERRORS = (SyntaxError, ValueError, RecursionError, MemoryError)
REMEDY = "Save the notebook again (in Colab: File > Download > Download .ipynb) and submit that file."
IN_AN_EDITOR = "Jupyter cannot open it as it is. Open it in a text editor, {}, and submit it again."
OTHER_FORMATS = {b"%PDF": "a PDF", b"<!DOC": "a web page", b"<html": "a web page", b"PK\x03\x04": "a zip"}
# Colab's .py download turns a whole cell into comments when it starts with a magic such as %%time.
COLAB_COMMENTED = re.compile(r"^# Commented out IPython magic.*\n# %%(?:time|capture).*\n(?:#.*\n)*", re.M)

_parsing = threading.Lock()  # before Python 3.11.8, ast.parse can fail when two threads call it


class Unreadable(Exception):
    """The text names the cause and the remedy, for the student."""


@dataclass(frozen=True)
class Cell:
    label: str  # "cell 7", or a script's name
    source: str
    is_code: bool = True
    first_line: int = 1
    grade_id: str = ""  # of a cell that nbgrader scores, as an `identifier`


def identifier(name: str) -> str:
    """What another tool's name for a question becomes."""
    return re.sub(r"^(?![A-Za-z])", "q", re.sub(r"\W", "_", name, flags=re.ASCII))


def parse(source: str, label: str = "cell ") -> ast.Module:
    with _parsing:
        return ast.parse(source, label)


def read_notebook(data: bytes, name: str) -> list[Cell]:
    return cells_of(read_document(data, name), name)


def read_document(data: bytes, name: str) -> Any:
    if not data.strip():
        raise Unreadable(f"{name} is empty. {REMEDY}")
    for start, kind in OTHER_FORMATS.items():
        if data.lstrip().startswith(start):
            raise Unreadable(f"{name} is {kind}, not a notebook. {REMEDY}")
    try:
        return _in_format_4(json.loads(data))
    except (ValueError, RecursionError) as error:
        raise Unreadable(f"{name} {_why_not_json(data, error)}") from None


def _why_not_json(data: bytes, error: Exception) -> str:
    if conflict := re.search(rb"^(<{7}|>{7})( |\r?$)", data, re.M):
        line = data.count(b"\n", 0, conflict.start()) + 1
        remedy = "keep one side of each conflict, delete the lines <<<<<<<, ======= and >>>>>>>"
        return f"holds the markers of a git merge conflict, from line {line}. {IN_AN_EDITOR.format(remedy)}"
    if isinstance(error, UnicodeDecodeError) and error.end < len(error.object):
        remedy = IN_AN_EDITOR.format("save it with the encoding UTF-8")
        return f"is not UTF-8 text: another program has saved it in another encoding. {remedy}"
    if isinstance(error, json.JSONDecodeError) and error.msg == "Extra data":
        remedy = IN_AN_EDITOR.format(
            f"delete the extra text from line {error.lineno}, column {error.colno} on"
        )
        return f"has extra text after the end of the notebook's JSON. {remedy}"
    return (
        f"is cut short or damaged: it is not valid notebook JSON. {REMEDY} If your own copy does not open either, "
        "use the one in the folder .ipynb_checkpoints, or Colab's File > Revision history."
    )


def _in_format_4(document: Any) -> Any:
    """Format 3 keeps its cells in worksheets, and a code cell's text under `input`."""
    match document:
        case {"worksheets": list(sheets)} if "cells" not in document:
            cells = [
                cell for sheet in sheets if isinstance(sheet, dict) for cell in _listed(sheet.get("cells"))
            ]
            return {
                "cells": [
                    {"source": cell.get("input", ""), **cell} for cell in cells if isinstance(cell, dict)
                ]
            }
    return document


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def cells_of(document: Any, name: str) -> list[Cell]:
    if not isinstance(document, dict) or not isinstance(document.get("cells"), list):
        raise Unreadable(f"{name} has no cells, so it is not a notebook. {REMEDY}")
    cells = []
    for number, cell in enumerate(document["cells"], start=1):
        source = cell.get("source", "") if isinstance(cell, dict) else None
        lines: list[Any] = source if isinstance(source, list) else [source]
        if not all(isinstance(line, str) for line in lines):
            raise Unreadable(f"Cell {number} of {name} is damaged. {REMEDY}")
        text = re.sub(r"\r\n?", "\n", printable("".join(lines)))
        cells.append(Cell(f"cell {number}", text, cell.get("cell_type") == "code", 1, _grade_id(cell)))
        match cell:  # where Otter's starter has no check for a question, it names the place
            case {"metadata": {"otter": {"tests": [str(question), *_]}}}:
                cells.append(Cell(f"below cell {number}", f"grader.check({question[:200]!r})"))
    _refuse_if_huge(name, len(cells), sum(len(cell.source) for cell in cells if cell.is_code))
    return cells


def _grade_id(cell: Any) -> str:
    match cell:
        case {"metadata": {"nbgrader": {"grade_id": str(name), "grade": True}}}:
            return identifier(name[:200])
    return ""


def decode_script(data: bytes, name: str) -> str:
    try:
        text = printable(importlib.util.decode_source(data))
    except (SyntaxError, ValueError, LookupError):
        raise Unreadable(f"{name} is not UTF-8 text. {REMEDY}") from None
    _refuse_if_huge(name, 0, len(text))
    return text


def read_script(data: bytes, name: str) -> list[Cell]:
    """One cell per top-level statement, so that a syntax error costs only the block that holds it."""
    return in_blocks(Cell(name, COLAB_COMMENTED.sub(_uncommented, decode_script(data, name))))


def in_blocks(whole: Cell) -> list[Cell]:
    name, text = whole.label, whole.source
    lines = text.split("\n")
    spans: list[tuple[int, int]] = []
    remaining = lines.copy()
    for _ in range(MAX_SCRIPT_ERRORS):
        try:
            statements = parse("\n".join(remaining)).body
            break
        except PARSE_ERRORS as error:
            start, end = _block_around(remaining, error)
            spans.append((start, end))
            remaining[start:end] = [""] * (end - start)
    else:
        return [Cell(name, text)]
    previous_end = 0
    for node in statements:
        start = min(part.lineno for part in [node, *getattr(node, "decorator_list", [])]) - 1
        if start < previous_end:  # after a semicolon
            start = spans.pop()[0]
        previous_end = node.end_lineno or node.lineno
        spans.append((start, previous_end))
    _refuse_if_huge(name, len(spans), 0)
    return [Cell(name, "\n".join(lines[start:end]), first_line=start + 1) for start, end in sorted(spans)]


def module_cells(modules: dict[str, str]) -> list[Cell]:
    return [Cell(f"{name}.py", source) for name, source in modules.items()]


def _uncommented(match: re.Match[str]) -> str:
    return "\n\n" + "".join(line[2:] + "\n" for line in match[0].split("\n")[2:-1])


def _block_around(lines: list[str], error: Exception) -> tuple[int, int]:
    def opens(index: int) -> bool:
        return bool(re.match(r"(?!else\b|elif\b|except\b|finally\b)[^\s#)\]}]", lines[index]))

    line = min(getattr(error, "lineno", None) or 1, len(lines)) - 1
    if "expected an indented block" in str(error) and opens(line):
        line = max(line - 1, 0)
    start = next((index for index in range(line, 0, -1) if opens(index)), 0)
    return start, next((index for index in range(line + 1, len(lines)) if opens(index)), len(lines))


def _refuse_if_huge(name: str, cells: int, characters: int) -> None:
    if cells > MAX_CELLS or characters > MAX_CODE:
        raise Unreadable(
            f"{name} is past the limit of {MAX_CELLS:,} cells or {MAX_CODE:,} characters of code. "
            "Delete pasted data and cells that you do not need, and submit it again."
        )


def printable(text: str) -> str:
    """Without NULs and half characters, which no page or results file can hold."""
    return text.replace("\0", "\ufffd").encode(errors="replace").decode()


def locate(cells: Sequence[Cell], label: str, line: int) -> str:
    for cell in cells:
        if cell.label == label and 0 <= line - cell.first_line <= cell.source.count("\n"):
            code = cell.source.split("\n")[line - cell.first_line].strip()
            return f"{label}, line {line}:\n    {code[:200]}"
    return ""
