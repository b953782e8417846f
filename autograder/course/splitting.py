"""Split a test's code: the worker finds the student's values, and the judge compares them with the test's own."""

import ast
import copy
import re
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any

from autograder.errors import StaffError
from cpsy_check.reading.cells import Cell
from cpsy_check.reading.statements import parse_cell, root_name

IN_THE_JUDGE = {
    "np",
    "numpy",
    "math",
    "set",
    "list",
    "tuple",
    "dict",
    "range",
    "float",
    "int",
    "abs",
    "round",
    "sorted",
}
COMPARES = re.compile(r"(np|numpy|math)\.(isclose|allclose|array_equal|testing\.assert_\w*(equal|allclose))")
PASSES_ON = re.compile(r"((np|numpy)\.)?(all|any|abs|round)|bool")  # its first argument
JUDGES = re.compile(r"assert|^test|^check|^fail|^raises")  # the names of functions that give a verdict


@dataclass
class Split:
    code: str = ""  # for the worker
    conditions: list[dict[str, Any]] = field(default_factory=list)
    is_self_judged: bool = False  # whether the worker's code still decides something


def split(source: str, shows: bool, unsplit: Collection[str] = ()) -> Split:
    """With `shows`, an expression prints its value. The conditions in `unsplit` stay in the worker."""
    parsed = parse_cell(Cell("the test", source))
    if parsed.syntax_error:
        raise StaffError(f"line {parsed.error_line} of a test does not parse: {parsed.syntax_error}")
    splitter = _Splitter(shows, unsplit)
    body = splitter.block([copy.deepcopy(each.node) for each in parsed.statements])
    module = ast.fix_missing_locations(ast.Module(body, []))
    for node in ast.walk(module):
        if isinstance(node, ast.Assert) and node.msg is None:
            node.msg = ast.Constant(f"This should hold, and does not: `{ast.unparse(node.test)}`")
    decides = any(map(splitter.decides, ast.walk(module))) or not (splitter.conditions or shows)
    return Split(ast.unparse(module), splitter.conditions, decides)


class _Splitter:
    def __init__(self, shows: bool, unsplit: Collection[str]) -> None:
        self._shows, self._unsplit = shows, unsplit
        self.conditions: list[dict[str, Any]] = []
        self._constants: dict[str, ast.expr] = {}  # such as `expected = [1, 2]`
        self._reraises: list[ast.AST] = []

    def decides(self, node: ast.AST) -> bool:
        if isinstance(node, ast.Call):
            return bool(JUDGES.search(getattr(node.func, "attr", getattr(node.func, "id", ""))))
        return isinstance(node, ast.Assert | ast.Raise) and node not in self._reraises

    def block(self, statements: list[ast.stmt]) -> list[ast.stmt]:
        return [
            new
            for index, each in enumerate(statements)
            for new in self._statement(each, statements[index + 1 :])
        ]

    def _statement(self, node: ast.stmt, later: list[ast.stmt]) -> list[ast.stmt]:
        match node:
            case ast.Expr(ast.Call(ast.Name("same_as_master"), [value])):
                self.conditions.append(
                    {"text": ast.unparse(node), "judged": "", "parts": [ast.unparse(value)]}
                )
                return ast.parse(f"__saw__(__plainly__({ast.unparse(value)}))").body
            case ast.Assert(test) if sent := self._send(test):
                return [sent]
            case ast.If(test, [*_, ast.Raise()], rest) if sent := self._send(ast.UnaryOp(ast.Not(), test)):
                return [sent, *self.block(rest)]
            case ast.Expr(ast.Call(ast.Name("assert_equal"), [got, right])) if sent := self._send(
                ast.Compare(got, [ast.Eq()], [right])
            ):
                return [sent]
            case ast.Expr(ast.Call(ast.Attribute(ast.Attribute(attr="testing"))) as call) if (
                sent := self._send(call)
            ):
                return [sent]
            case ast.Try(body, handlers, rest, []) if all(
                isinstance(each.body[-1], ast.Raise) for each in handlers
            ):
                self._reraises += [each.body[-1] for each in handlers]
                node.body, node.orelse = self.block(body), self.block(rest)
                return [node]
            case ast.Assign([ast.Name(name)], value) if self._is_constant(value) and self._is_only_compared(
                name, later
            ):
                self._constants[name] = value
                return []
            case ast.Expr(value) if self._shows:
                return [ast.Expr(ast.Call(ast.Name("__shown__", ast.Load()), [value], []))]
        return [node]

    def _is_only_compared(self, name: str, later: list[ast.stmt]) -> bool:
        """Whether the worker could do without it."""
        trial = _Splitter(self._shows, self._unsplit)
        trial._constants = self._constants | {name: ast.Constant(0)}

        def names(statements: list[ast.stmt]) -> set[str]:
            return {node.id for each in statements for node in ast.walk(each) if isinstance(node, ast.Name)}

        is_rebound = any(
            isinstance(node, ast.Name) and node.id == name and isinstance(node.ctx, ast.Store)
            for each in later
            for node in ast.walk(each)
        )
        asserts: list[ast.stmt] = [copy.deepcopy(each) for each in later if name in names([each])]
        return bool(asserts) and not is_rebound and name not in names(trial.block(asserts))

    def _send(self, condition: ast.expr) -> ast.stmt | None:
        parts: list[ast.expr] = []
        judged, text = self._condition(copy.deepcopy(condition), parts), ast.unparse(condition)
        if judged is None or not parts or text in self._unsplit:
            return None
        source = ast.unparse(judged) + " is None" * ("testing.assert" in text)
        self.conditions.append({"text": text, "judged": source, "parts": list(map(ast.unparse, parts))})
        return ast.Expr(ast.Call(ast.Name("__saw__", ast.Load()), parts, []))

    def _condition(self, node: ast.expr, parts: list[ast.expr]) -> ast.expr | None:
        """With each of the student's values replaced by a name. None unless it compares them with constants."""
        match node:
            case ast.BoolOp(ast.And(), values):
                inner = [self._condition(each, parts) for each in values]
                return None if None in inner else ast.BoolOp(ast.And(), list(filter(None, inner)))
            case ast.UnaryOp(ast.Not(), value) if found := self._condition(value, parts):
                return ast.UnaryOp(ast.Not(), found)
            case ast.Compare(left, operators, right) if any(map(self._is_constant, [left, *right])):
                if not any(isinstance(each, ast.Is | ast.IsNot) for each in operators):
                    return ast.Compare(
                        self._operand(left, parts), operators, [self._operand(each, parts) for each in right]
                    )
            case ast.Call(function, arguments, keywords) if COMPARES.fullmatch(ast.unparse(function)):
                settings = [*arguments[2:], *(each.value for each in keywords)]
                if any(map(self._is_constant, arguments[:2])) and all(map(self._is_constant, settings)):
                    return ast.Call(function, [self._operand(each, parts) for each in arguments], keywords)
            case ast.Call(function, [value], []) if PASSES_ON.fullmatch(ast.unparse(function)):
                return (found := self._condition(value, parts)) and ast.Call(function, [found], [])
            case ast.Call(ast.Attribute(value, "all" | "any" as method), [], []):
                return (found := self._condition(value, parts)) and ast.Call(
                    ast.Attribute(found, method), [], []
                )
        return None

    def _operand(self, node: ast.expr, parts: list[ast.expr]) -> ast.expr:
        match node:
            case ast.Name(name) if name in self._constants:
                return self._constants[name]
            case _ if self._is_constant(node):
                return node
            case ast.BinOp(left, ast.Sub(), right) if self._is_constant(left) or self._is_constant(right):
                return ast.BinOp(self._operand(left, parts), node.op, self._operand(right, parts))
            case ast.Call(function, [ast.BinOp() as value], []) if PASSES_ON.fullmatch(ast.unparse(function)):
                return ast.Call(function, [self._operand(value, parts)], [])
        parts.append(node)
        return ast.Name(f"_{len(parts) - 1}", ast.Load())

    def _is_constant(self, node: ast.expr) -> bool:
        if isinstance(node, ast.Name):
            return node.id in self._constants
        return all(
            (not isinstance(each, ast.Name) or each.id in IN_THE_JUDGE)
            and not (
                isinstance(each, ast.Attribute)
                and root_name(each)
                and re.search("random|load|from", each.attr)
            )
            for each in ast.walk(node)
        )
