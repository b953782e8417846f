"""Tell code that needs a newer Python than the grader's from code that is wrong."""

import functools
import subprocess
import sys
from collections.abc import Iterator, Sequence

from cpsy_check.reading.cells import PARSE_ERRORS, Cell, in_blocks, parse
from cpsy_check.reading.statements import parse_cell, without_magics

OURS = f"Python {sys.version_info.major}.{sys.version_info.minor}"
MAX_CELLS = 20  # that are looked at, since each look starts a process
SYNTAX = (
    f"That is valid in a newer Python, such as Colab's, but the grader runs {OURS}. Please tell the staff."
)
LIBRARY = f"The grader runs {OURS}. If this works in your notebook, yours has another version: please tell the staff."


@functools.lru_cache(maxsize=256)
def is_newer_syntax(source: str) -> bool:
    """Of code that does not parse here. Ruff's parser knows the newest grammar, and runs nothing."""
    options = ["--isolated", "--no-cache", "--target-version", "py314", "--select", "E902", "--quiet"]
    command = [sys.executable, "-I", "-m", "ruff", "check", *options, "-"]
    python = without_magics(source)
    try:
        parse(python)
    except SyntaxError:
        return (
            subprocess.run(command, input=python.encode(), capture_output=True, check=False).returncode == 0
        )
    except PARSE_ERRORS:
        pass
    return False  # what is wrong with it is not its grammar


def salvaged(cells: Sequence[Cell]) -> Iterator[Cell]:
    """A cell that the student could run costs only the statements in it that we cannot."""
    broken = [cell for cell in cells if cell.is_code and parse_cell(cell).syntax_error][:MAX_CELLS]
    for cell in cells:
        yield from in_blocks(cell) if cell in broken and is_newer_syntax(cell.source) else [cell]
