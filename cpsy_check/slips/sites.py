"""An edit, the places in a function where one can be made, and what helps to make one."""

import ast
import functools
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Edit:
    root: int  # which of the definitions it is in
    lines: list[int]
    changes: list[tuple[Any, str, Any]]  # a node, a field of it, and what that becomes
    place: str = "At"  # or, for a line that is missing, before or after its line

    def locate(self) -> None:
        """Give its new nodes a line, without which they do not compile."""
        pending = [value for _, _, value in self.changes]
        while pending:
            node = pending.pop()
            if isinstance(node, list):
                pending += node
            elif isinstance(node, ast.AST) and not hasattr(node, "lineno"):
                if "lineno" in node._attributes:
                    vars(node).update(
                        lineno=self.lines[0], end_lineno=self.lines[0], col_offset=0, end_col_offset=0
                    )
                pending += [value for _, value in ast.iter_fields(node)]

    @contextmanager
    def made(self) -> Iterator[None]:
        before = [(node, field, getattr(node, field)) for node, field, _ in self.changes]
        for change in self.changes:
            setattr(*change)
        try:
            yield
        finally:
            for change in before:
                setattr(*change)


@dataclass(frozen=True)
class Site:
    """A place in a function that holds an expression."""

    root: int
    parent: ast.AST
    field: str
    node: ast.expr
    names: list[str]  # the function's parameters and variables

    def becomes(self, new: ast.expr) -> Edit:
        held = getattr(self.parent, self.field)
        value = [new if each is self.node else each for each in held] if isinstance(held, list) else new
        return Edit(self.root, [self.node.lineno], [(self.parent, self.field, value)])

    def with_field(self, field: str, value: Any) -> Edit:
        return Edit(self.root, [self.node.lineno], [(self.node, field, value)])


def functions_in(root: ast.AST) -> list[Any]:
    """The outermost ones."""
    if isinstance(root, ast.FunctionDef | ast.Lambda):
        return [root]
    return [function for child in ast.iter_child_nodes(root) for function in functions_in(child)]


def body_of(function: Any) -> list[ast.AST]:
    return function.body if isinstance(function.body, list) else [function.body]


def names_in(function: ast.AST) -> list[str]:
    nodes = list(ast.walk(function))
    names = [node.arg for node in nodes if isinstance(node, ast.arg)]
    names += [node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)]
    return [name for name in dict.fromkeys(names) if name not in ("self", "_")]


def sites_in(index: int, root: ast.AST) -> Iterator[Site]:
    for function in functions_in(root):
        names = names_in(function)
        pending: list[tuple[ast.AST, str, ast.AST]] = [
            (function, "body", line) for line in reversed(body_of(function))
        ]
        while pending:
            parent, field, node = pending.pop()
            if isinstance(node, ast.Raise | ast.Assert | ast.JoinedStr | ast.arguments) or is_idle(node):
                continue
            if isinstance(node, ast.expr):
                yield Site(index, parent, field, node, names)
            for field, held in reversed(list(ast.iter_fields(node))):
                children = held if isinstance(held, list) else [held]
                if field not in ("annotation", "returns"):
                    pending += [
                        (node, field, child) for child in reversed(children) if isinstance(child, ast.AST)
                    ]


def is_idle(node: ast.AST) -> bool:
    """A docstring, or a line that prints."""
    return isinstance(node, ast.Expr) and (
        isinstance(node.value, ast.Constant) or called(node.value) == "print"
    )


def called(node: ast.AST) -> str:
    return getattr(node.func, "attr", getattr(node.func, "id", "")) if isinstance(node, ast.Call) else ""


@functools.cache
def _template(text: str) -> Any:
    return ast.parse(text).body[0]


def filled(text: str, expression: ast.expr | None, name: str = "") -> Any:
    """The code in `text`, with `expression` for `e` and `name` for `n`."""

    def copy(node: Any) -> Any:
        if isinstance(node, ast.Name) and node.id in ("e", "n"):
            return expression if node.id == "e" else ast.Name(name, node.ctx)
        if isinstance(node, ast.AST):
            return type(node)(**{field: copy(value) for field, value in ast.iter_fields(node)})
        return list(map(copy, node)) if isinstance(node, list) else node

    statement = copy(_template(text))
    return statement.value if isinstance(statement, ast.Expr) else statement


def _is_method(call: ast.Call) -> bool:
    if not isinstance(call.func, ast.Attribute):
        return False
    owner = call.func.value
    while isinstance(owner, ast.Attribute):
        owner = owner.value
    return not call.args or getattr(owner, "id", "") not in (
        "np",
        "numpy",
        "torch",
        "math",
        "F",
        "nn",
        "self",
        "stats",
    )


def operand_of(node: ast.expr) -> ast.expr | None:
    """`x`, of `f(x, ...)` or of `x.f(...)`."""
    if not isinstance(node, ast.Call):
        return None
    return (
        node.func.value
        if isinstance(node.func, ast.Attribute) and _is_method(node)
        else next(iter(node.args), None)
    )


def with_operand(call: Any, operand: ast.expr) -> ast.Call:
    if _is_method(call):
        return ast.Call(ast.Attribute(operand, call.func.attr, ast.Load()), call.args, call.keywords)
    return ast.Call(call.func, [operand, *call.args[1:]], call.keywords)
