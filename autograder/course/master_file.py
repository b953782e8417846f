"""A master's cells, from a percent script or a notebook."""

import json
import re
from pathlib import Path
from typing import Any

from autograder.course import blanks
from autograder.errors import StaffError
from cpsy_check.reading.cells import Unreadable, read_document

CELL_START = re.compile(r"# %%(\s|$)")
# A notebook's cells have no `# %%` line, so the same settings go on a first line of their own.
SETTINGS_LINE = re.compile(
    r"(?:#|<!--) *((?:(?:written|points|needs)=(?:\"[^\"]*\"|[\d.]+) *)+)(?:-->)? *(?:\n|$)"
)


def read_cells(path: Path) -> list[Any]:
    """As nbformat has them. Each has its place in the file as `where` in its metadata."""
    return _of_notebook(path) if path.suffix == ".ipynb" else _of_script(path)


def _of_script(path: Path) -> list[Any]:
    import jupytext  # slow, and grading with a cached key never needs it

    try:
        text = path.read_text("utf-8-sig")
    except UnicodeDecodeError:
        raise StaffError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    lines = text.split("\n")
    starts = [number for number, line in enumerate(lines, start=1) if CELL_START.match(line)]
    for start, end in zip([0, *starts], [*starts, len(lines) + 1]):
        is_code = not start or not re.search(r"\[(markdown|md|raw)\]", lines[start - 1])
        body = [line if is_code else line.removeprefix("# ") for line in lines[start : end - 1]]
        blanks.check_markers("\n".join(body), is_code, str(path), start + 1)
    cells = jupytext.reads(text, fmt="py:percent").cells
    for index, cell in enumerate(cells):
        cell.metadata["where"] = f"{path}:{(starts or [1])[min(index, len(starts) - 1)]}"
    return cells


def _of_notebook(path: Path) -> list[Any]:
    cells = read_notebook(path).cells
    for number, cell in enumerate(cells, start=1):
        where = cell.metadata["where"] = f"{path}, cell {number}"
        if cell.metadata.get("nbgrader", {}).get("solution") and not blanks.has_solution(cell.source):
            raise StaffError(
                f"{where}: nbgrader's metadata marks this as a solution. Bring it in with `cpsy import`."
            )
        blanks.check_markers(cell.source, cell.cell_type == "code", where, 1)
        if line := SETTINGS_LINE.match(cell.source):
            for key, value in re.findall(r"(\w+)=(\"[^\"]*\"|\d+\.?\d*)", line[1]):
                cell.metadata[key] = float(value) if value[0].isdigit() else value.strip('"')
            cell.source = cell.source[line.end() :]
    return cells


def read_notebook(path: Path) -> Any:
    """With attached pictures written into the text, so that they go wherever it goes."""
    import nbformat

    try:
        read_document(data := path.read_bytes(), str(path))
        notebook = nbformat.reads(json.dumps(json.loads(data)), as_version=4)
    except Unreadable as problem:
        raise StaffError(str(problem).partition(". ")[0] + ".") from None
    except (nbformat.ValidationError, ValueError, AttributeError, LookupError, TypeError):
        raise StaffError(f"{path} is JSON, but not a notebook.") from None
    for cell in notebook.cells:
        cell.source = cell.source.replace("\r\n", "\n")
        for name, bundle in cell.pop("attachments", {}).items():
            for kind, content in bundle.items():
                cell.source = cell.source.replace(
                    f"attachment:{name}", f"data:{kind};base64,{''.join(content.split())}"
                )
    return notebook
