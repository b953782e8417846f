"""Small edits of whole statements."""

import ast
from collections.abc import Iterator, Sequence
from typing import Any

from cpsy_check.slips import vocabulary
from cpsy_check.slips.sites import (
    Edit,
    filled,
    is_idle,
    operand_of,
)

BLOCKS = (ast.For, ast.While, ast.If, ast.With)


def _blocks(function: ast.AST) -> Iterator[tuple[Any, str, list[Any]]]:
    for node in ast.walk(function):
        for field in ("body", "orelse"):
            if isinstance(lines := getattr(node, field, None), list) and lines:
                yield node, field, lines


def changed_statements(root: int, function: ast.AST, names: list[str]) -> Iterator[Edit]:
    for owner, field, lines in _blocks(function):
        for index, line in enumerate(lines):

            def becomes(
                *new: ast.stmt, count: int = 1, at: int = line.lineno, also: Sequence[Any] = ()
            ) -> Edit:
                body = [*lines[:index], *new, *lines[index + count :]] or [ast.Pass()]  # noqa: B023
                return Edit(root, [at], [(owner, field, body), *also])  # noqa: B023

            yield from (becomes(other) for other in _other_forms(line, names))
            if is_idle(line):
                continue
            yield becomes()
            if following := lines[index + 1 : index + 2]:
                yield becomes(*following, line, count=2)
                if all(
                    isinstance(each, ast.Assign) for each in (line, *following)
                ):  # the second needs the old value
                    targets = ast.Tuple([line.targets[0], following[0].targets[0]], ast.Store())
                    values = ast.Tuple([line.value, following[0].value], ast.Load())
                    yield becomes(ast.Assign([targets], values), count=2, at=following[0].lineno)
            if isinstance(line, BLOCKS):
                if len(line.body) > 1:  # its last line is indented too far
                    yield becomes(
                        line, line.body[-1], at=line.body[-1].lineno, also=[(line, "body", line.body[:-1])]
                    )
                if following:  # or the next one too little
                    yield becomes(
                        line, count=2, at=following[0].lineno, also=[(line, "body", [*line.body, *following])]
                    )
                last = line.body[-1]
                if isinstance(line, ast.For | ast.While) and isinstance(last, ast.If) and last.orelse:
                    yield becomes(line, *last.orelse, at=last.orelse[0].lineno, also=[(last, "orelse", [])])
                if index:  # what was set before it belongs inside, or the other way round
                    body = [*lines[: index - 1], *lines[index:]]
                    yield Edit(
                        root,
                        [lines[index - 1].lineno],
                        [(owner, field, body), (line, "body", [lines[index - 1], *line.body])],
                    )
                if len(line.body) > 1:
                    yield becomes(
                        line.body[0], line, at=line.body[0].lineno, also=[(line, "body", line.body[1:])]
                    )


def _other_forms(line: ast.stmt, names: list[str]) -> Iterator[ast.stmt]:
    match line:
        case ast.Expr(ast.Call(ast.Name("print"), [value])) | ast.Return(
            ast.Call(ast.Name("print"), [value])
        ):
            yield ast.Return(value)
        case ast.Expr(value) if not isinstance(value, ast.Constant):
            yield ast.Return(value)
            if isinstance(target := operand_of(value), ast.Name):  # its result is thrown away
                yield ast.Assign([ast.Name(target.id, ast.Store())], value)
        case ast.Assign([ast.Name() | ast.Subscript() as target], value):
            yield from (ast.AugAssign(target, op(), value) for op in (ast.Add, ast.Mult))  # type: ignore[arg-type]
            if isinstance(target, ast.Name):
                yield from (
                    ast.Assign([ast.Name(name, ast.Store())], value) for name in names if name != target.id
                )
        case ast.AugAssign(target, op, value):
            yield from (
                ast.AugAssign(target, other(), value) for other in vocabulary.OPERATORS.get(type(op), [])
            )
            yield ast.Assign([target], value)
            if isinstance(target, ast.Name):  # not in place
                yield ast.Assign([target], ast.BinOp(ast.Name(target.id, ast.Load()), op, value))
        case ast.If(test, body, orelse):
            yield ast.If(ast.UnaryOp(ast.Not(), test), body, orelse)
        case ast.Break() | ast.Continue():
            yield ast.Continue() if isinstance(line, ast.Break) else ast.Break()


def added_statements(root: int, function: ast.AST, names: list[str]) -> Iterator[Edit]:
    """A `return` that is missing at the end, a step that is missing at the start, or a missing `break`."""
    if not isinstance(function, ast.FunctionDef) or not (
        code := [line for line in function.body if not is_idle(line)]
    ):
        return
    body, parameters = function.body, [each.arg for each in function.args.args]
    if not isinstance(code[-1], ast.Return):
        endings = [filled(text, None, name) for text in ("return n", "return len(n)") for name in names]
        for ending in [*endings, *(ast.Return(ast.Constant(value)) for value in (0, True, False))]:
            yield Edit(root, [code[-1].end_lineno or 0], [(function, "body", [*body, ending])], "After")
    for text in ("if len(n) == 0: return 0", "n = list(n)", "n = n.copy()", "n = n.clone()", "n = n * 1.0"):
        for name in parameters:
            yield Edit(
                root, [code[0].lineno], [(function, "body", [filled(text, None, name), *body])], "Before"
            )
    for loop in (node for node in ast.walk(function) if isinstance(node, ast.For | ast.While)):
        for branch in (line for line in loop.body if isinstance(line, ast.If)):
            yield Edit(
                root, [branch.body[-1].lineno], [(branch, "body", [*branch.body, ast.Break()])], "After"
            )
