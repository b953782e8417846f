"""Refuse a notebook that would stop with a NameError."""

import ast
import builtins
from collections.abc import Iterator

from autograder.course.master import FAILS, Master, statements_in
from autograder.errors import StaffError

IN_A_NOTEBOOK = {
    "get_ipython",
    "display",
    "grader",
    "In",
    "Out",
    "_",
    "__",
    "exit",
    "quit",
    "__annotations__",
}
CAN_DEFINE_ANY = ("%run", "%pylab", "%store", "%%capture", "exec(", "globals()", "import *")


def undefined_names(master: Master) -> Iterator[tuple[int, str]]:
    """Each with the cell that uses it."""
    cells = [(index, cell, statements_in(cell)) for index, cell in enumerate(master.notebook.cells)]
    every = [each for _, _, statements in cells for each in statements]
    known = {*IN_A_NOTEBOOK, *vars(builtins)}
    known |= {
        name
        for each in every
        for node in ast.walk(each.node)
        if isinstance(node, ast.Global)
        for name in node.names
    }
    anywhere = known.union(*(each.binds for each in every))
    for index, cell, statements in cells:
        if statements and any(text in cell.source for text in CAN_DEFINE_ANY):
            return
        for statement in statements:
            known |= statement.binds if isinstance(statement.node, ast.For | ast.While) else set()
            if FAILS not in cell.metadata.get("tags", ()) and not isinstance(statement.node, ast.Try):
                for name in sorted((statement.reads_now - known) | (statement.reads_later - anywhere)):
                    yield index, name
            known |= statement.binds


def require_defined(master: Master) -> None:
    for index, name in undefined_names(master):
        raise StaffError(
            f"{master.notebook.cells[index].metadata['where']}: this cell uses `{name}`, which nothing above it "
            "defines. To hand an exercise out solved, keep it, and list it under `given` in assignment.toml."
        )
