"""An answer as it is printed: the function and all that it needs, without anything that could give an answer away.

What is printed is also what is run, so no answer in the key rests on code that the student cannot see.
"""

import ast
import copy
import sys
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from cpsy_check.reading.plan import make_plan
from cpsy_check.reading.program import Program
from cpsy_check.slips.sites import is_idle

MAX_LINES = 18
MAX_WIDTH = 180  # characters, which is two rows


class Unsuited(Exception):
    """The text says why, in words that follow the exercise's name."""


@dataclass(frozen=True)
class Listing:
    name: str
    imports: tuple[str, ...]
    helpers: tuple[str, ...]  # lines of the functions and constants that it uses
    lines: tuple[str, ...]  # of the function, one statement on each. Only these are numbered
    parameters: tuple[str, ...]  # those that can be passed by position
    defines: frozenset[str]  # the names of the function and of all that it needs

    @property
    def above(self) -> str:
        return "\n".join([*self.imports, *self.helpers])

    @property
    def source(self) -> str:
        return "\n".join(self.lines)

    def parsed(self) -> ast.FunctionDef:
        """A new tree, whose line numbers are the printed ones."""
        [function] = ast.parse(self.source).body
        assert isinstance(function, ast.FunctionDef)
        return function


def listing_of(program: Program, name: str, packages: Collection[str]) -> Listing:
    """`packages` are those that may be called without their code being shown. Raises Unsuited."""
    plan = make_plan(program, name)
    nodes = copy.deepcopy([each.node for each in plan.statements])
    answer = nodes.pop(plan.statements.index(plan.answer)) if plan.answer in plan.statements else None
    if isinstance(answer, ast.Assign) and isinstance(answer.value, ast.Name):
        answer = _take_and_rename(nodes, answer.value.id, name)
    if not isinstance(answer, ast.FunctionDef):
        raise Unsuited("is not a function written with `def`")
    used = {module.partition(".")[0] for each in plan.statements for module in each.imports}
    if unseen := sorted(used - {*packages, *sys.stdlib_module_names}):
        raise Unsuited(f"uses `{unseen[0]}`, whose code would not be on the page")
    imports = [node for node in nodes if isinstance(node, ast.Import | ast.ImportFrom)]
    helpers, lines = _bare([node for node in nodes if node not in imports]), _bare([answer])
    if len(helpers + lines) > MAX_LINES or max(map(len, helpers + lines)) > MAX_WIDTH:
        raise Unsuited(
            f"is too long: with its helpers it must fit {MAX_LINES} lines of {MAX_WIDTH} characters"
        )
    defines = frozenset(each for statement in plan.statements for each in statement.binds)
    parameters = tuple(each.arg for each in (*answer.args.posonlyargs, *answer.args.args))
    return Listing(name, tuple(dict.fromkeys(_bare(imports))), helpers, lines, parameters, defines)


def _take_and_rename(nodes: list[ast.stmt], old: str, new: str) -> ast.stmt | None:
    """For an answer of the form `new = old`: the function `old`, under the exercise's name."""
    found = [node for node in nodes if isinstance(node, ast.FunctionDef) and node.name == old]
    if not found or any(getattr(each, "id", "") == old for node in nodes for each in ast.walk(node)):
        return None
    nodes.remove(found[-1])
    found[-1].name = new
    return found[-1]


def lines_of(node: ast.AST) -> tuple[str, ...]:
    return tuple(line for line in ast.unparse(node).split("\n") if line)


def _bare(statements: Sequence[ast.stmt]) -> tuple[str, ...]:
    """Comments are lost in parsing. Docstrings, annotations, prints, asserts and unread constants go here."""
    module = ast.Module(list(statements), [])
    for function in (node for node in ast.walk(module) if isinstance(node, ast.FunctionDef)):
        function.returns = None
        nodes = list(ast.walk(function))
        unread = {n.id for n in nodes if isinstance(n, ast.Name)}
        unread -= {n.id for n in nodes if isinstance(n, ast.Name) and not isinstance(n.ctx, ast.Store)}
        unread -= {name for n in nodes if isinstance(n, ast.Global | ast.Nonlocal) for name in n.names}
        for node in nodes:
            if isinstance(node, ast.arg):
                node.annotation = None
            for field in ("body", "orelse", "finalbody"):
                if isinstance(block := getattr(node, field, None), list) and block:
                    kept = [_unannotated(line) for line in block if not _only_tells(line, unread)]
                    setattr(node, field, kept or [ast.Pass()])
    for node in ast.walk(module):
        if isinstance(node, ast.ClassDef):
            node.body = [line for line in node.body if not is_idle(line)] or [ast.Pass()]
    return lines_of(ast.fix_missing_locations(module))


def _only_tells(line: ast.stmt, unread: Collection[str]) -> bool:
    match line:
        case ast.Assign([ast.Name(name)], ast.Constant()):
            return name in unread
        case ast.Assert() | ast.AnnAssign(value=None):
            return True
    return is_idle(line)


def _unannotated(line: ast.stmt) -> ast.stmt:
    return ast.Assign([line.target], line.value) if isinstance(line, ast.AnnAssign) and line.value else line
