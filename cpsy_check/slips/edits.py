"""Every small edit of some code, the plainest first. The order depends on the code alone."""

import ast
import builtins
import difflib
import functools
import itertools
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from cpsy_check.slips import vocabulary

OPERATIONS = (
    ast.BinOp,
    ast.Call,
    ast.Compare,
    ast.Subscript,
    ast.AugAssign,
    ast.For,
    ast.While,
    ast.If,
    ast.comprehension,
)
BLOCKS = (ast.For, ast.While, ast.If, ast.With)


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


def size(definition: ast.AST) -> int:
    """How many operations its functions hold."""
    lines = [line for function in _functions(definition) for line in _body(function)]
    return len({id(node) for line in lines for node in ast.walk(line) if isinstance(node, OPERATIONS)})


def edits(roots: Sequence[ast.AST]) -> Iterator[Edit]:
    sites = [site for index, root in enumerate(roots) for site in _sites(index, root)]
    words = {getattr(node, "id", getattr(node, "attr", "")) for root in roots for node in ast.walk(root)}
    wrappers = list(vocabulary.WRAPPERS)
    if words & {"np", "numpy", "torch", "shape", "mean", "sum", "T", "nn", "F"} or any(
        map(_is_annotated, roots)
    ):
        wrappers = [*wrappers[:8], *vocabulary.ARRAY_WRAPPERS, *wrappers[8:]]
        wrappers += vocabulary.TENSOR_WRAPPERS if not words & {"np", "numpy"} or "torch" in words else []
    statements = [
        (index, f, names)
        for index, root in enumerate(roots)
        for f in _functions(root)
        for names in [_names(f)]
    ]
    values = [site for site in sites if _is_a_value(site)]
    yield from (edit for site in sites for edit in _one_token(site))
    yield from (edit for place in statements for edit in _of_statements(*place))
    yield from (edit for site in sites for edit in _rearranged(site))
    yield from (edit for site in values for edit in _another_name(site))
    yield from _repeated(edit for site in sites for edit in _one_token(site))
    yield from (site.becomes(_filled(wrapper, site.node)) for wrapper in wrappers for site in values)
    yield from (edit for place in statements for edit in _added_statements(*place))
    for template in ("e * n", "e / n", "e + n", "e - n", "e / len(n)", "e[n]"):
        yield from (
            site.becomes(_filled(template, site.node, name)) for site in values for name in site.names
        )


def _repeated(singles: Iterable[Edit]) -> Iterator[Edit]:
    """One slip that was made several times: in all its places, or in all on one line."""
    groups: dict[Any, list[Edit]] = defaultdict(list)
    for edit in singles:
        [(node, field, new)] = edit.changes
        olds, news = (each if isinstance(each, list) else [each] for each in (getattr(node, field), new))
        gone, come = (
            [_shape(x) for x in these if not any(x is y for y in those)]
            for these, those in ((olds, news), (news, olds))
        )
        if not isinstance(new, ast.expr) and (
            field == "keywords" or not any(isinstance(x, ast.expr) for x in news)
        ):
            for place in (0, edit.lines[0]):
                groups[edit.root, place, field, *gone, "becomes", *come].append(edit)
    seen = set()
    for group in groups.values():
        changes = [edit.changes[0] for edit in group]
        identity = tuple(map(id, group))
        if 1 < len(group) == len({id(node) for node, _, _ in changes}) and identity not in seen:
            seen.add(identity)
            yield Edit(group[0].root, sorted({edit.lines[0] for edit in group})[:3], changes)


def _shape(value: Any) -> str:
    return ast.dump(value) if isinstance(value, ast.AST) else repr(value)


def _functions(root: ast.AST) -> list[Any]:
    """The outermost ones."""
    if isinstance(root, ast.FunctionDef | ast.Lambda):
        return [root]
    return [function for child in ast.iter_child_nodes(root) for function in _functions(child)]


def _body(function: Any) -> list[ast.AST]:
    return function.body if isinstance(function.body, list) else [function.body]


def _is_annotated(root: ast.AST) -> bool:
    return any(argument.annotation for function in _functions(root) for argument in function.args.args)


def _names(function: ast.AST) -> list[str]:
    nodes = list(ast.walk(function))
    names = [node.arg for node in nodes if isinstance(node, ast.arg)]
    names += [node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)]
    return [name for name in dict.fromkeys(names) if name not in ("self", "_")]


def _sites(index: int, root: ast.AST) -> Iterator[Site]:
    for function in _functions(root):
        names = _names(function)
        pending: list[tuple[ast.AST, str, ast.AST]] = [
            (function, "body", line) for line in reversed(_body(function))
        ]
        while pending:
            parent, field, node = pending.pop()
            if isinstance(node, ast.Raise | ast.Assert | ast.JoinedStr | ast.arguments) or _is_idle(node):
                continue
            if isinstance(node, ast.expr):
                yield Site(index, parent, field, node, names)
            for field, held in reversed(list(ast.iter_fields(node))):
                children = held if isinstance(held, list) else [held]
                if field not in ("annotation", "returns"):
                    pending += [
                        (node, field, child) for child in reversed(children) if isinstance(child, ast.AST)
                    ]


def _is_idle(node: ast.AST) -> bool:
    """A docstring, or a line that prints."""
    return isinstance(node, ast.Expr) and (
        isinstance(node.value, ast.Constant) or _called(node.value) == "print"
    )


def _called(node: ast.AST) -> str:
    return getattr(node.func, "attr", getattr(node.func, "id", "")) if isinstance(node, ast.Call) else ""


def _is_a_value(site: Site) -> bool:
    node = site.node
    is_module = isinstance(node, ast.Name) and site.field == "value" and node.id not in site.names
    is_read = isinstance(getattr(node, "ctx", ast.Load()), ast.Load) and not isinstance(site.parent, ast.Expr)
    is_text = isinstance(node, ast.Constant) and not isinstance(node.value, int | float)
    return (
        is_read
        and site.field != "func"
        and not (is_module or is_text or isinstance(node, ast.Slice | ast.Starred | ast.Tuple))
    )


@functools.cache
def _template(text: str) -> Any:
    return ast.parse(text).body[0]


def _filled(text: str, expression: ast.expr | None, name: str = "") -> Any:
    """The code in `text`, with `expression` for `e` and `name` for `n`."""

    def copy(node: Any) -> Any:
        if isinstance(node, ast.Name) and node.id in ("e", "n"):
            return expression if node.id == "e" else ast.Name(name, node.ctx)
        if isinstance(node, ast.AST):
            return type(node)(**{field: copy(value) for field, value in ast.iter_fields(node)})
        return list(map(copy, node)) if isinstance(node, list) else node

    statement = copy(_template(text))
    return statement.value if isinstance(statement, ast.Expr) else statement


def _one_token(site: Site) -> Iterator[Edit]:
    match node := site.node:
        case ast.BinOp(op=op) | ast.BoolOp(op=op):
            yield from (site.with_field("op", other()) for other in vocabulary.OPERATORS.get(type(op), []))
        case ast.Compare(ops=ops):
            for index, compared in enumerate(ops):
                for other in vocabulary.OPERATORS[type(compared)]:
                    yield site.with_field("ops", [*ops[:index], other(), *ops[index + 1 :]])
        case ast.Constant(bool(value)):
            yield site.with_field("value", not value)
        case ast.Constant(int(value) | float(value)):
            near = [value + 1, value - 1, -value, 0, 1, value * 2] + (
                [value / 2, 1e-9] if value % 1 or not value else []
            )
            yield from (site.with_field("value", each) for each in dict.fromkeys(near) if each != value)
        case ast.Constant(str(value)) if value in ("True", "False"):
            yield site.with_field("value", value == "True")
        case ast.UnaryOp(operand=operand):
            yield site.becomes(operand)
        case ast.Attribute(attr=name):
            yield from (site.with_field("attr", other) for other in vocabulary.SIBLINGS.get(name, []))
            if isinstance(site.parent, ast.Expr) or (name in vocabulary.SIBLINGS and site.field != "func"):
                yield site.becomes(ast.Call(node, [], []))
        case ast.Name(name, ast.Load()) if name not in site.names:
            spellings = difflib.get_close_matches(name, [*site.names, *vars(builtins)], cutoff=0.7)
            others = [*vocabulary.SIBLINGS.get(name, []), *(spellings if name not in vars(builtins) else [])]
            yield from (site.with_field("id", other) for other in others)
        case ast.Call(keywords=keywords):
            for option in vocabulary.OPTIONS.get(_called(node), []):
                [added] = _filled(f"f({option})", None).keywords
                if added.arg not in [each.arg for each in keywords]:
                    yield site.with_field("keywords", [*keywords, added])
            yield from (
                site.with_field("keywords", [k for k in keywords if k is not gone]) for gone in keywords
            )
            if _called(node) in ("squeeze", "flatten") and not node.args:
                yield from (site.with_field("args", [ast.Constant(axis)]) for axis in (1, -1, 0))


def _rearranged(site: Site) -> Iterator[Edit]:
    """Parts that are in the wrong order, inside the wrong brackets, or too many."""
    match node := site.node:
        case ast.BinOp(left, op, right):
            if not isinstance(op, ast.Add | ast.Mult):
                yield site.becomes(ast.BinOp(right, op, left))
            if isinstance(left, ast.BinOp):
                yield site.becomes(ast.BinOp(left.left, left.op, ast.BinOp(left.right, op, right)))
                yield site.becomes(ast.BinOp(ast.BinOp(left.left, op, right), left.op, left.right))
            if isinstance(right, ast.BinOp):
                yield site.becomes(ast.BinOp(ast.BinOp(left, op, right.left), right.op, right.right))
            if inner := _operand(left):
                yield site.becomes(_with_operand(left, ast.BinOp(inner, op, right)))
            yield from map(site.becomes, (left, right))
        case ast.Call(args=args):
            for first, second in itertools.combinations(range(len(args)), 2):
                yield site.with_field("args", _swapped(args, first, second))
            yield from (site.with_field("args", [each for each in args if each is not gone]) for gone in args)
            if inner := _operand(node):
                yield site.becomes(inner)
                if isinstance(inner, ast.BinOp):
                    yield site.becomes(ast.BinOp(_with_operand(node, inner.left), inner.op, inner.right))
                elif innermost := _operand(inner):
                    yield site.becomes(_with_operand(inner, _with_operand(node, innermost)))
            if isinstance(node.func, ast.Attribute) and _called(node).endswith("_"):
                yield site.with_field("func", ast.Attribute(node.func.value, _called(node)[:-1], ast.Load()))
            if _called(node) == "round" and args:
                yield site.becomes(_filled("int(e // 1)", args[0]))
        case ast.Tuple(parts) | ast.List(parts):
            for first, second in itertools.combinations(range(len(parts)), 2):
                yield site.with_field("elts", _swapped(parts, first, second))
        case ast.Slice(lower, upper, step):
            yield site.becomes(ast.Slice(upper, lower, step))
            yield from (
                site.with_field(end, None) for end in ("lower", "upper", "step") if getattr(node, end)
            )
            yield from (
                site.with_field(end, ast.Constant(n))
                for end, n in (("lower", 1), ("upper", -1))
                if not getattr(node, end)
            )
        case ast.Subscript(value, _, ast.Load()) | ast.Attribute(value, "T" | "mT", ast.Load()):
            yield site.becomes(value)
        case ast.IfExp(test, body, orelse):
            yield site.becomes(ast.IfExp(test, orelse, body))
        case ast.BoolOp(values=values):
            yield from map(site.becomes, values)
        case ast.Compare(left, [ast.Eq()], [ast.List([]) | ast.Tuple([])]):
            yield site.becomes(_filled("len(e) == 0", left))


def _swapped(items: list[Any], first: int, second: int) -> list[Any]:
    swapped = list(items)
    swapped[first], swapped[second] = items[second], items[first]
    return swapped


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


def _operand(node: ast.expr) -> ast.expr | None:
    """`x`, of `f(x, ...)` or of `x.f(...)`."""
    if not isinstance(node, ast.Call):
        return None
    return (
        node.func.value
        if isinstance(node.func, ast.Attribute) and _is_method(node)
        else next(iter(node.args), None)
    )


def _with_operand(call: Any, operand: ast.expr) -> ast.Call:
    if _is_method(call):
        return ast.Call(ast.Attribute(operand, call.func.attr, ast.Load()), call.args, call.keywords)
    return ast.Call(call.func, [operand, *call.args[1:]], call.keywords)


def _another_name(site: Site) -> Iterator[Edit]:
    node = site.node
    if isinstance(node, ast.Name | ast.Constant):
        others = [name for name in site.names if name != getattr(node, "id", "")]
        yield from (site.becomes(ast.Name(name, ast.Load())) for name in others)
    if isinstance(site.parent, ast.Return):
        yield from (site.becomes(_filled("len(n)", node, name)) for name in site.names)
        yield from (site.becomes(ast.Constant(value)) for value in (0, True, False))


def _blocks(function: ast.AST) -> Iterator[tuple[Any, str, list[Any]]]:
    for node in ast.walk(function):
        for field in ("body", "orelse"):
            if isinstance(lines := getattr(node, field, None), list) and lines:
                yield node, field, lines


def _of_statements(root: int, function: ast.AST, names: list[str]) -> Iterator[Edit]:
    for owner, field, lines in _blocks(function):
        for index, line in enumerate(lines):

            def becomes(
                *new: ast.stmt, count: int = 1, at: int = line.lineno, also: Sequence[Any] = ()
            ) -> Edit:
                body = [*lines[:index], *new, *lines[index + count :]] or [ast.Pass()]  # noqa: B023
                return Edit(root, [at], [(owner, field, body), *also])  # noqa: B023

            yield from (becomes(other) for other in _other_forms(line, names))
            if _is_idle(line):
                continue
            yield becomes()
            if following := lines[index + 1 : index + 2]:
                yield becomes(*following, line, count=2)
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
            if isinstance(target := _operand(value), ast.Name):  # its result is thrown away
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


def _added_statements(root: int, function: ast.AST, names: list[str]) -> Iterator[Edit]:
    """A `return` that is missing at the end, a step that is missing at the start, or a missing `break`."""
    if not isinstance(function, ast.FunctionDef) or not (
        code := [line for line in function.body if not _is_idle(line)]
    ):
        return
    body, parameters = function.body, [each.arg for each in function.args.args]
    if not isinstance(code[-1], ast.Return):
        endings = [_filled(text, None, name) for text in ("return n", "return len(n)") for name in names]
        for ending in [*endings, *(ast.Return(ast.Constant(value)) for value in (0, True, False))]:
            yield Edit(root, [code[-1].end_lineno or 0], [(function, "body", [*body, ending])], "After")
    for text in ("if len(n) == 0: return 0", "n = list(n)", "n = n.copy()", "n = n.clone()", "n = n * 1.0"):
        for name in parameters:
            yield Edit(
                root, [code[0].lineno], [(function, "body", [_filled(text, None, name), *body])], "Before"
            )
    for loop in (node for node in ast.walk(function) if isinstance(node, ast.For | ast.While)):
        for branch in (line for line in loop.body if isinstance(line, ast.If)):
            yield Edit(
                root, [branch.body[-1].lineno], [(branch, "body", [*branch.body, ast.Break()])], "After"
            )
