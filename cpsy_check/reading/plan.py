"""Choose the statements that one answer needs, and what to tell the student about that choice."""

import ast
import builtins
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from cpsy_check.cases import Asked
from cpsy_check.reading import places
from cpsy_check.reading.cells import Cell, Unreadable, locate
from cpsy_check.reading.program import Program
from cpsy_check.reading.statements import ParsedCell, Statement, parse_cell
from cpsy_check.verdict import Status

MAX_LOOKUPS = 100_000
AT_END = -1
LOOK_UP_ANY_NAME = {"eval", "exec", "globals"}


@dataclass(frozen=True)
class Plan:
    statements: list[Statement] = field(default_factory=list)  # in the notebook's order
    answer: Statement | None = None
    status: Status | None = None  # when there is nothing to run
    problem: str = ""
    helpers: list[str] = field(default_factory=list)  # other exercises that the answer uses
    notes: list[str] = field(default_factory=list)
    suspicions: list[str] = field(default_factory=list)  # worth saying only if the answer fails
    is_untouched: bool = False
    text_cell: str = ""  # the one that holds its code
    is_replay: bool = False  # see replay.py
    ends_cells: bool = False  # at an error, as IPython does
    is_in_place: bool = False  # see places.py
    code: str = ""  # what the student wrote, when that is no one statement


def make_plan(program: Program, name: str, provided: Collection[str] = ()) -> Plan:
    """`provided` names will be there already, so their statements are left out."""
    if name in program.in_place:
        is_value = program.in_place[name].asked == Asked.VALUE
        return _for_values(program, name, provided) if is_value else _for_tests(program, name)
    answer = program.answer(name)
    broken = [cell for cell in program.broken if cell.seems_to_bind(name)]
    stars = [s for s in program.statements if any(module.endswith(".*") for module in s.imports)]
    if answer is None or program.is_stub(answer):
        if broken:
            return Plan(status=Status.SYNTAX_ERROR, problem=_does_not_parse(broken[-1], name))
        own_stars = [
            s for s in stars if any(module.replace(".", "/") in program.modules for module in s.imports)
        ]
        if own_stars and (answer is None or program.position[own_stars[-1]] > program.position[answer]):
            return Plan(stars, own_stars[-1])
        return _nothing_to_run(program, name, answer)

    starts = [(statement, AT_END) for statement in {answer, *program.value_at_end(name, answer)}]
    needed, names = _dependencies(program, answer, name, provided, starts)
    statements = sorted({*needed, *stars}, key=program.position.__getitem__)
    helpers = [
        other for other in program.exercises if other in names and other not in (name, *program.in_place)
    ]
    notes = _about_other_versions(program, name, answer, broken)
    suspicions = _about_globals(program, answer, statements) + [
        _does_not_parse(cell, used)
        for cell in program.broken
        for used in sorted(names)
        if cell.seems_to_bind(used) and not program.touching[used]
    ]
    return Plan(statements, answer, helpers=helpers, notes=notes, suspicions=suspicions[:5])


def right_values(name: str) -> str:
    """What the reference's values for an exercise are called, when they are provided."""
    return f"_right_{name}"


def _for_values(program: Program, name: str, provided: Collection[str]) -> Plan:
    """One plan, and no second try, or a student could give two answers to one question."""
    variables, horizon = program.in_place[name].variables, places.place(program, name)
    if all(program.is_blank(each.cell.source) for each in places.setters(program, name, horizon)):
        horizon = len(program.statements)  # it may have been answered below its check
    setters = places.setters(program, name, horizon)
    cells = list(dict.fromkeys(each.cell for each in setters))
    if all(program.is_blank(cell.source) for cell in cells):
        return _no_value(program, name, bool(cells))
    functions = [each for each in provided if each not in program.in_place]
    needed, names = _dependencies(
        program, setters[-1], name, functions, [(each, horizon) for each in setters]
    )
    used = {other: getattr(program.in_place.get(other), "variables", [other]) for other in program.exercises}
    helpers = [
        other
        for other in program.exercises[: program.exercises.index(name)]
        if names.intersection(used[other])
    ]
    own = [each for each in places.own_statements(program) if program.position[each] < horizon]
    # A figure is drawn by calls that name no variable, so the rest of its cell runs too.
    more = {each for each in own if each.cell is setters[-1].cell and not each.binds.intersection(functions)}
    while more := (more | set(places.side_effects(program, needed | more, horizon))) - needed:
        needed |= _dependencies(program, setters[-1], name, functions, [(each, horizon) for each in more])[0]
    statements = sorted(needed, key=program.position.__getitem__)
    for other in (each for each in provided if each in program.in_place):
        _put_right(program, other, statements)
    suspicions = [
        _does_not_parse(cell, each)
        for cell in program.broken
        for each in sorted({*names, *variables})
        if cell.seems_to_bind(each)
    ]
    code = "\n\n".join(cell.source for cell in cells if program.is_typed(cell.source)) or cells[-1].source
    return Plan(statements, helpers=helpers, suspicions=suspicions[:5], is_in_place=True, code=code)


def _no_value(program: Program, name: str, is_blank: bool) -> Plan:
    variables = program.in_place[name].variables
    for cell in reversed(program.broken):
        for variable in filter(cell.seems_to_bind, variables):
            return Plan(
                status=Status.SYNTAX_ERROR, problem=_does_not_parse(cell, variable), code=cell.cell.source
            )
    has_check = any(places.checked_by(each) == name for each in program.statements)
    if is_blank or (
        has_check and any(program.is_blank(each.source) for each in places.cells_above(program, name)[-1:])
    ):
        text = f"Not started: the blank for `{variables[0]}` has not been filled in."
        return Plan(status=Status.NOT_STARTED, problem=text, is_untouched=True)
    text = f"`{variables[0]}` is not set anywhere in the file. Keep the name that the prompt gives it."
    return Plan(status=Status.MISSING, problem=text)


def _put_right(program: Program, name: str, statements: list[Statement]) -> None:
    """Follow the statements that set an earlier exercise's variables with ones that set the right values."""
    horizon = places.place(program, name)
    for variable in program.in_place[name].variables:
        last = program.value_before(variable, horizon)
        after = program.position[last[-1]] if last else horizon - 1
        index = next(
            (n for n, each in enumerate(statements) if program.position.get(each, -1) > after),
            len(statements),
        )
        source = f"{variable} = {right_values(name)}[{variable!r}]"
        statements[index:index] = parse_cell(Cell("the right value", source)).statements


def _for_tests(program: Program, name: str) -> Plan:
    horizon, own = places.place(program, name), places.own_statements(program)
    cells = places.cells_above(program, name)
    if len(own) == len(program.statements) and not any(map(program.is_given, program.cells)):
        return Plan(status=Status.MISSING, problem="The file holds none of the starter's cells.")
    sources = [each.source for each in own] + [each.cell.source for each in program.broken]
    if any(map(program.is_blank, sources)) and not any(map(program.is_typed, sources)):
        return Plan(
            status=Status.NOT_STARTED, problem="Not started: no blank has been filled in.", is_untouched=True
        )
    statements = [each for each in own if program.position[each] < horizon]
    suspicions = [_does_not_parse(each) for each in program.broken if program.is_typed(each.cell.source)]
    code = "\n\n".join(cell.source for cell in cells)
    return Plan(statements, suspicions=suspicions[:3], is_in_place=True, code=code)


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


def _dependencies(
    program: Program,
    answer: Statement,
    name: str,
    provided: Collection[str],
    starts: Sequence[tuple[Statement, int]],
) -> tuple[set[Statement], set[str]]:
    """Follow names from `starts`. A function's globals are looked up at the moment when it is used."""
    needed: set[Statement] = set()
    names: set[str] = set()
    seen: set[tuple[Statement, int]] = set()
    pending = list(starts)
    lookups = 0

    def sources(read: str, moment: int) -> list[Statement]:
        nonlocal lookups
        lookups += 1 + len(program.touching[read])
        if lookups > MAX_LOOKUPS:
            raise Unreadable(
                f"`{name}` depends on too many top-level statements. Delete what it does not need."
            )
        names.add(read)
        if read in provided:
            return []
        if read in LOOK_UP_ANY_NAME and not program.touching[read]:
            return [source for other in program.plain_names() for source in sources(other, moment)]
        earlier = program.value_before(read, moment) if moment != AT_END else []
        # With cells out of order, a name can be defined below its use.
        return earlier or program.value_at_end(read, answer)

    while pending:
        statement, moment = item = pending.pop()
        if item in seen:
            continue
        seen.add(item)
        position = program.position[statement]
        if statement not in needed or moment == AT_END:
            for source in (source for read in statement.reads_now for source in sources(read, position)):
                pending.append((source, position))
                if moment == AT_END:
                    pending.append((source, AT_END))
        needed.add(statement)
        pending += [(source, moment) for read in statement.reads_later for source in sources(read, moment)]
    return needed, names


def _does_not_parse(parsed: ParsedCell, name: str = "") -> str:
    cell = parsed.cell
    where = locate([cell], cell.label, parsed.error_line) or cell.label
    code = f"The code that defines `{name}`" if name else "Some code"
    return f"{code} does not parse, at {where}\nSyntaxError: {parsed.syntax_error}"


def _about_other_versions(
    program: Program, name: str, answer: Statement, broken: Sequence[ParsedCell]
) -> list[str]:
    notes = [
        f"{_does_not_parse(cell, name)}\nThe version at {answer.where} was graded." for cell in broken[-1:]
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
