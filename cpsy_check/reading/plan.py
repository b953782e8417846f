"""Choose the statements that one answer needs, and what to tell the student about that choice."""

import ast
import builtins
import re
from collections.abc import Collection, Sequence

from cpsy_check.cases import Asked
from cpsy_check.reading.cells import Cell
from cpsy_check.reading.in_place import plan_for_tests, plan_for_values
from cpsy_check.reading.needs import AT_END, dependencies, does_not_parse
from cpsy_check.reading.needs import Plan as Plan
from cpsy_check.reading.program import Program
from cpsy_check.reading.statements import ParsedCell, Statement
from cpsy_check.verdict import Status


def make_plan(program: Program, name: str, provided: Collection[str] = ()) -> Plan:
    """`provided` names will be there already, so their statements are left out."""
    if name in program.in_place:
        is_value = program.in_place[name].asked == Asked.VALUE
        return plan_for_values(program, name, provided) if is_value else plan_for_tests(program, name)
    answer = program.answer(name)
    broken = [cell for cell in program.broken if cell.seems_to_bind(name)]
    stars = [s for s in program.statements if any(module.endswith(".*") for module in s.imports)]
    if answer is None or program.is_stub(answer):
        if broken:
            return Plan(status=Status.SYNTAX_ERROR, problem=does_not_parse(broken[-1], name))
        own_stars = [
            s for s in stars if any(module.replace(".", "/") in program.modules for module in s.imports)
        ]
        if own_stars and (answer is None or program.position[own_stars[-1]] > program.position[answer]):
            return Plan(stars, own_stars[-1])
        return _nothing_to_run(program, name, answer)

    starts = [(statement, AT_END) for statement in {answer, *program.value_at_end(name, answer)}]
    needed, names = dependencies(program, answer, name, provided, starts)
    statements = sorted({*needed, *stars}, key=program.position.__getitem__)
    helpers = [
        other for other in program.exercises if other in names and other not in (name, *program.in_place)
    ]
    notes = _about_other_versions(program, name, answer, broken)
    suspicions = _about_globals(program, answer, statements) + [
        does_not_parse(cell, used)
        for cell in program.broken
        for used in sorted(names)
        if cell.seems_to_bind(used) and not program.touching[used]
    ]
    return Plan(statements, answer, helpers=helpers, notes=notes, suspicions=suspicions[:5])


def _nothing_to_run(program: Program, name: str, stub: Statement | None) -> Plan:
    is_untouched = stub is not None and program.is_untouched(stub)
    if stub and not is_untouched:
        text = f"Not finished: `{name}` ({stub.where}) still ends in `raise NotImplementedError`, and returns nothing."
        return Plan(status=Status.NOT_STARTED, problem=text)
    definition = re.compile(rf"^\s*(def|class) +{name}\b.*[:(,]\s*$", re.M)
    for cell in program.cells:
        if not cell.is_code and definition.search(cell.source) and not program.is_given(cell):
            text = f"`{name}` is in a text cell ({cell.label}), which never runs. Make that a code cell, and run it."
            return Plan(status=Status.MISSING, problem=text, text_cell=cell.label)
    if stub:
        text = f"Not started: `{name}` ({stub.where}) is still a stub, and returns nothing."
        return Plan(status=Status.NOT_STARTED, problem=text, is_untouched=True)
    text = f"`{name}` is not defined anywhere in the file. Keep the name that the stub gave it."
    return Plan(status=Status.MISSING, problem=text)


def _about_other_versions(
    program: Program, name: str, answer: Statement, broken: Sequence[ParsedCell]
) -> list[str]:
    notes = [
        f"{does_not_parse(cell, name)}\nThe version at {answer.where} was graded." for cell in broken[-1:]
    ]
    others = [s for s in program.definitions(name) if s is not answer and not program.is_stub(s)]
    if name not in answer.reads_now and any(ast.dump(s.node) != ast.dump(answer.node) for s in others[-10:]):
        notes.append(
            f"`{name}` is defined more than once, in different ways. The last one counts: {answer.where}."
        )
    return notes


def _about_globals(program: Program, answer: Statement, statements: Sequence[Statement]) -> list[str]:
    """Name the notebook variables that the answer reads, unless they are plainly its constants."""
    notes = []
    for name in sorted(answer.reads_later - vars(builtins).keys()):
        source = next((s for s in reversed(statements) if name in s.binds), None)
        if source and (source, name) not in program.defining:
            text = f"Your answer reads the notebook's global variable `{name}` ({source.where})"
            if unused := _unused_parameters(answer.node):
                text += f" and never uses its argument `{unused[0]}`"
            if unused or source.reads_now:
                notes.append(f"{text}. The checks pass their own data, so work from the arguments.")
    return notes


def _unused_parameters(definition: ast.AST) -> list[str]:
    nodes = list(ast.walk(definition))
    used = {"self", "_", *(node.id for node in nodes if isinstance(node, ast.Name))}
    return [node.arg for node in nodes if isinstance(node, ast.arg) and node.arg not in used]


def source_of(cells: Sequence[Cell], name: str) -> str:
    """The part of trusted code that defines `name`, as a script of its own."""
    plan = make_plan(Program(cells), name)
    return "\n".join(ast.unparse(statement.node) for statement in plan.statements)
