"""Every small change to a reference: Cosmic Ray's operators, and dropping each statement."""

import ast
import difflib
import warnings
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from autograder.errors import StaffError, not_installed
from cpsy_check.reading.cells import parse


@dataclass(frozen=True)
class Mutant:
    source: str
    label: str  # how `equivalent` names it
    diff: str


def mutants(source: str, lines: Collection[int]) -> list[Mutant]:
    """The distinct changes to these lines that are valid Python."""
    seen, found = {ast.dump(parse(source))}, []
    for changed, label in [*_operator_changes(source, lines), *_dropped_statements(source, lines)]:
        try:
            with warnings.catch_warnings(action="ignore"):
                compile(changed, "mutant", "exec")
        except SyntaxError:
            continue
        if (shape := ast.dump(parse(changed))) not in seen:
            seen.add(shape)
            diff = difflib.unified_diff(source.split("\n"), changed.split("\n"), n=0, lineterm="")
            found.append(Mutant(changed, label, "\n".join(list(diff)[2:])))
    return found


def _operator_changes(source: str, lines: Collection[int]) -> Iterator[tuple[str, str]]:
    try:
        from cosmic_ray.ast import ast_nodes, get_ast
        from cosmic_ray.mutating import mutate_code
        from cosmic_ray.operators.provider import OperatorProvider
    except ImportError:
        raise StaffError(not_installed("cosmic_ray")) from None

    provider, nodes = OperatorProvider(), list(ast_nodes(get_ast(source)))
    # Two operators need arguments that name variables, and so do nothing by themselves.
    for operator in (provider[name]() for name in provider if not provider[name].arguments()):
        positions = [start[0] for node in nodes for start, _ in operator.mutation_positions(node)]
        for occurrence, line in enumerate(positions):
            if line in lines and (changed := mutate_code(source, operator, occurrence)):
                pairs = zip(source.split("\n"), changed.split("\n"))
                yield changed, next((new.strip() for old, new in pairs if old != new), "")


def _dropped_statements(source: str, lines: Collection[int]) -> Iterator[tuple[str, str]]:
    rows = source.split("\n")
    for node in ast.walk(parse(source)):
        if isinstance(node, ast.stmt) and node.lineno in lines:
            first = rows[node.lineno - 1]
            is_docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
            if not is_docstring and not first[: node.col_offset].strip():
                kept = [*rows[: node.lineno - 1], " " * node.col_offset + "pass", *rows[node.end_lineno :]]
                yield "\n".join(kept), f"dropped: {first.strip()}"
