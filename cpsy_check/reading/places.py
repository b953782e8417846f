"""For answers that are not functions: where in a notebook each is looked at, and what may have changed it by then."""

import ast
import functools
import itertools
import re
from collections.abc import Collection, Iterable

from cpsy_check.cases import Asked
from cpsy_check.reading.cells import Cell, identifier
from cpsy_check.reading.program import DEFINITIONS, Program
from cpsy_check.reading.statements import Statement, root_name

OF_THE_GRADER = {"grader", "_set_up", "otter"}
MIN_LINE = 20  # characters
DRAWS = re.compile(r"\brandom\.(?!default_rng|RandomState)|\.(sample|rvs|manual_seed|randn?)\(")
GENERATOR = re.compile(r"default_rng|RandomState|Generator|Random\(|\biter\(")


def checked_by(statement: Statement) -> str:
    """The exercise that a `grader.check("...")` names."""
    match statement.node:
        case ast.Expr(ast.Call(ast.Attribute(ast.Name(), "check"), [ast.Constant(str(name)), *_])):
            return identifier(name)
    return ""


@functools.lru_cache(maxsize=256)
def place(program: Program, name: str) -> int:
    """How many statements come before the exercise's last check, or a cell that stands for it. Else all."""
    if checks := [each for each in program.statements if checked_by(each) == name]:
        return program.position[checks[-1]]
    marks = [cell for cell in program.cells if cell.grade_id == name]
    marks = marks or [
        cell for cell in program.cells if cell.source.strip() in program.in_place[name].landmarks
    ]
    marks = marks or _next_prompt(program, name)
    above = set(program.cells[: program.cells.index(marks[-1])] if marks else program.cells)
    return sum(each.cell in above for each in program.statements)


def _next_prompt(program: Program, name: str) -> list[Cell]:
    """The first of the starter's texts below the check that the notebook has, and has once."""
    below = itertools.dropwhile(f'grader.check("{name}")'.__ne__, program.starter_text)
    texts = [cell for cell in program.cells if not cell.is_code]
    for line in (line for text in below for line in text.split("\n") if len(line) >= MIN_LINE):
        if len(found := [cell for cell in texts if line.strip() in cell.source]) == 1:
            return found
    return []


def own_statements(program: Program) -> list[Statement]:
    """All but the grader's, and the copies of tests that nbgrader's starters hold."""
    tests = {name: calling for name, calling in program.in_place.items() if calling.asked == Asked.TESTS}
    copies = {text for calling in tests.values() for text in calling.landmarks}
    return [
        each
        for each in program.statements
        if not (each.binds | each.reads_now) & OF_THE_GRADER
        and each.cell.grade_id not in tests
        and each.cell.source.strip() not in copies
    ]


def setters(program: Program, name: str, horizon: int) -> list[Statement]:
    """Those that make the exercise's variables what they are at `horizon`."""
    found = {
        each
        for variable in program.in_place[name].variables
        for each in program.value_before(variable, horizon)
    }
    return sorted(found, key=program.position.__getitem__)


def cells_above(program: Program, name: str) -> list[Cell]:
    """Those with code, from the check before this exercise's to its own."""
    horizon, own = place(program, name), own_statements(program)
    statements = [each for each in own if program.position[each] < horizon]
    end = program.position[statements[-1]] if statements else 0
    others = (place(program, other) for other in program.in_place)
    start = max((each for each in others if each <= end), default=0)
    cells = list(dict.fromkeys(each.cell for each in statements if program.position[each] >= start))
    return [cell for cell in cells if program.is_typed(cell.source) or program.is_blank(cell.source)]


def side_effects(program: Program, needed: Collection[Statement], horizon: int) -> Iterable[Statement]:
    """Those that bind none of the needed names, and yet may change them: `table.dropna(inplace=True)`, or a draw."""
    earliest_last = sorted(needed, key=program.position.__getitem__, reverse=True)
    data = {
        name: each for each in earliest_last for name in each.binds if (each, name) not in program.defining
    }
    generators = {name for name, each in data.items() if GENERATOR.search(each.source)}
    draws = any(DRAWS.search(each.source) for each in needed)
    for statement in own_statements(program):
        position = program.position[statement]
        if position >= horizon or isinstance(statement.node, DEFINITIONS):
            continue
        called = {
            root_name(node.value.func)
            for node in ast.walk(statement.node)
            if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call)
        }
        touched = (called & data.keys()) | (statement.reads_now & generators)
        is_magic = "get_ipython" in statement.reads_now or any(
            each.endswith(".*") for each in statement.imports
        )
        is_changed = any(program.position[data[name]] < position for name in touched)
        if is_changed or is_magic or (draws and DRAWS.search(statement.source)):
            yield statement
