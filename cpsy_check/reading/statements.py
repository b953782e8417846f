"""Turn a cell into top-level statements, each with the names that it binds, reads and fills in."""

import __future__

import ast
import dis
import functools
import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field
from types import CodeType

from cpsy_check.reading.cells import PARSE_ERRORS, Cell, parse
from cpsy_check.reading.magics import Write, written_by

# Annotations are not evaluated, so an answer does not depend on what they name.
FLAGS = __future__.annotations.compiler_flag | ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
MAGICS_THAT_RUN_PYTHON = {"time", "capture", "prun"}
PYLAB = """import numpy; import matplotlib; from matplotlib import pylab, pyplot; np, plt = numpy, pyplot; \
from matplotlib.pylab import *; from numpy import *"""
PROMPT = re.compile(r"\s*In \[\d+\]:")  # pasted from IPython, and at times valid Python too
RUNS_TEXT = {"eval", "exec", "globals", "locals", "vars", "get_ipython"}
MAX_MAGIC_WORK = 500_000  # IPython reads the whole cell again for each magic line
MAX_NESTING = 800  # Python's own limit is a little higher, and depends on who calls the compiler
FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
FILLING_METHODS = {
    *("append", "extend", "insert", "update", "add", "setdefault", "pop", "remove", "discard", "clear"),
    *("sort", "reverse", "fill", "fit", "load_state_dict"),
}
FILLING_FUNCTIONS = {"fill_diagonal", "shuffle", "copyto", "put", "place", "setattr"}

warnings.filterwarnings("ignore", module="cell ")  # such as an invalid escape in a student's docstring


@dataclass(frozen=True, eq=False)
class Statement:
    cell: Cell
    node: ast.stmt
    code: CodeType
    binds: frozenset[str]
    reads_now: frozenset[str]
    reads_later: frozenset[str]  # inside functions, when they are called
    fills: frozenset[str]
    imports: frozenset[str]  # modules, also inside functions
    declares: frozenset[str]  # names bound by a def, class or import, at any depth

    @property
    def where(self) -> str:
        return f"{self.cell.label}, line {self.node.lineno}"

    @property
    def imports_relatively(self) -> bool:
        return any(isinstance(node, ast.ImportFrom) and node.level for node in _statements_in(self.node))

    @functools.cached_property
    def source(self) -> str:
        start, end = self.first_line, self.node.end_lineno or self.first_line
        return "\n".join(
            self.cell.source.split("\n")[start - self.cell.first_line : end - self.cell.first_line + 1]
        )

    def with_node(self, node: ast.stmt) -> "Statement":
        return _statement(self.cell, node)

    @property
    def first_line(self) -> int:
        return min(part.lineno for part in [self.node, *getattr(self.node, "decorator_list", [])])

    @functools.cached_property
    def mentions(self) -> frozenset[str]:
        """Every name that it may use: in annotations too, and in strings if it can run those."""
        names = {node.id for node in ast.walk(self.node) if isinstance(node, ast.Name)}
        return frozenset(names | set(re.findall(r"\w+", self.source)) if names & RUNS_TEXT else names)

    @functools.cached_property
    def exact_code(self) -> CodeType:
        """As in a notebook: its annotations are evaluated, and the value that ends a cell is kept."""
        node, below = (
            self.node,
            self.cell.source.split("\n")[(self.node.end_lineno or 0) - self.cell.first_line + 1 :],
        )
        if isinstance(node, ast.Expr) and not any(line.partition("#")[0].strip() for line in below):
            shown = ast.Call(ast.Name("__show__", ast.Load()), [node.value], [])
            node = ast.fix_missing_locations(ast.copy_location(ast.Expr(shown), node))
        module = ast.Module([node], [])
        return compile(module, self.cell.label, "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, dont_inherit=True)


@dataclass(frozen=True)
class ParsedCell:
    cell: Cell
    statements: list[Statement] = field(default_factory=list)
    writes: list[Write] = field(default_factory=list)
    syntax_error: str = ""
    error_line: int = 0

    def seems_to_bind(self, name: str) -> bool:
        """For a cell that does not parse."""
        pattern = rf"^[ \t]*(?:(?:def|class)[ \t]+{name}\b|{name}[ \t]*=|(?:import|from)\b.*\b{name}\b)"
        return bool(re.search(pattern, self.cell.source, re.M))


@functools.lru_cache(maxsize=512)  # most cells are the same in every submission
def parse_cell(cell: Cell) -> ParsedCell:
    writes: list[Write] = []
    try:
        nodes = list(_python_in(cell.source, cell.first_line - 1, writes))
        return ParsedCell(cell, [_statement(cell, node) for node in nodes], writes)
    except PARSE_ERRORS as error:
        reason = getattr(error, "msg", "it is nested too deeply or holds characters that are not code")
        line = getattr(error, "lineno", None) or cell.first_line
        return ParsedCell(cell, syntax_error=reason, error_line=line)


def _python_in(source: str, offset: int, writes: list[Write]) -> Iterator[ast.stmt]:
    try:
        tree = parse("\n" * offset + (without_magics(source) if PROMPT.match(source) else source))
    except SyntaxError:
        tree = parse("\n" * offset + without_magics(source))
    for node in tree.body:
        match node:
            case ast.Expr(ast.Call(ast.Attribute(attr="run_cell_magic" | "run_line_magic"), args)):
                magic, line, *body = [str(getattr(arg, "value", "")) for arg in args] + [""] * (2 - len(args))
                if magic in MAGICS_THAT_RUN_PYTHON and (body or magic == "time"):
                    yield from _python_in(body[0] if body else line, node.lineno - (not body), writes)
                elif magic == "pylab":
                    yield from _python_in(PYLAB, node.lineno - 1, writes)
                else:  # for the stand-in of IPython's shell
                    writes += filter(None, [written_by(magic, line, "".join(body))])
                    yield node
            case ast.Import(names) if len(names) > 1:
                # One missing package must not take the others on its line with it.
                yield from (ast.copy_location(ast.Import([name]), node) for name in names)
            case _:
                yield node


def without_magics(source: str) -> str:
    magic_lines = len(re.findall(r"^[ \t]*[%!?/,;]|=[ \t]*[%!]|\?[ \t]*$", source, re.M))
    if magic_lines * len(source) > MAX_MAGIC_WORK or not re.search(r"[%!?]|^\s|>>>|^In \[", source):
        return source
    from IPython.core.inputtransformer2 import TransformerManager  # slow, and few cells need it

    blank_lines = source[: len(source) - len(source.lstrip())].count("\n")
    try:
        return "\n" * blank_lines + TransformerManager().transform_cell(source)
    except Exception:  # its tokenizer fails in many ways on broken code; Python's own message is clearer
        return source


def _statement(cell: Cell, node: ast.stmt) -> Statement:
    if len(cell.source) > MAX_NESTING and _is_too_deep(node):
        raise RecursionError
    code = compile(ast.Module([node], []), cell.label, "exec", FLAGS, dont_inherit=True)
    binds: set[str] = set()
    now: set[str] = set()
    later: set[str] = set()
    _collect_names(code, binds, now, later)
    inside = list(_statements_in(node))
    imports = {name for child in inside for name in _imported(child)}
    declares = {name for child in inside for name in _declared(child)}
    fills = set() if isinstance(node, (*FUNCTIONS, ast.ClassDef)) else filled_by(node) & now
    return Statement(cell, node, code, *map(frozenset, (binds, now, later, fills, imports, declares)))


def _is_too_deep(node: ast.AST) -> bool:
    level = [node]
    for _ in range(MAX_NESTING):
        if not (level := [child for parent in level for child in ast.iter_child_nodes(parent)]):
            return False
    return True


def _collect_names(code: CodeType, binds: set[str], now: set[str], later: set[str]) -> None:
    """The compiler has already applied Python's scoping rules, so read the names off its output."""
    for instruction in dis.get_instructions(code):
        name = instruction.argval
        if instruction.opname in ("STORE_NAME", "STORE_GLOBAL"):
            binds.add(name)
        elif instruction.opname in ("LOAD_NAME", "LOAD_GLOBAL") and name not in binds:
            now.add(name)
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            is_class = "__qualname__" in inner.co_names and "__module__" in inner.co_names
            runs_now = is_class or inner.co_name in ("<listcomp>", "<setcomp>", "<dictcomp>", "<genexpr>")
            inner_now: set[str] = set()
            _collect_names(inner, set(), inner_now, later)
            if runs_now:
                now |= inner_now - binds
            else:
                later |= inner_now


def _statements_in(node: ast.AST) -> Iterator[ast.AST]:
    """Like ast.walk, without the expressions, which are most of the nodes."""
    yield node
    for part in ("body", "orelse", "handlers", "finalbody", "cases"):
        for child in getattr(node, part, ()):
            yield from _statements_in(child)


def _declared(node: ast.AST) -> list[str]:
    if isinstance(node, ast.Import | ast.ImportFrom):
        return [(alias.asname or alias.name).partition(".")[0] for alias in node.names]
    return [node.name] if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef) else []


def _imported(node: ast.AST) -> list[str]:
    match node:
        case ast.Import(names):
            return [alias.name for alias in names]
        case ast.ImportFrom(module, names) if module:
            return [module, *(f"{module}.{alias.name}" for alias in names)]
    return []


def root_name(node: ast.AST) -> str:
    """`a` for `a.b[0].c`; empty for anything else."""
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    return node.id if isinstance(node, ast.Name) else ""


def filled_by(node: ast.AST) -> set[str]:
    """Names whose objects this code visibly changes in place."""
    targets: list[ast.expr] = []
    for child in ast.walk(node):
        match child:
            case ast.Attribute(ctx=ast.Store() | ast.Del()) | ast.Subscript(ctx=ast.Store() | ast.Del()):
                targets.append(child)
            case ast.Call(function, args, keywords):
                called = getattr(function, "attr", getattr(function, "id", ""))
                in_place = called.endswith("_") and not called.startswith("_")
                if isinstance(function, ast.Attribute) and (called in FILLING_METHODS or in_place):
                    targets.append(function)
                if called in FILLING_FUNCTIONS or in_place:
                    targets += args[:1]
                targets += [keyword.value for keyword in keywords if keyword.arg == "out"]
    return {root_name(target) for target in targets} - {""}
