"""The plans for answers that are looked at in their place: values, and the notebook under its tests."""

from collections.abc import Collection

from cpsy_check.reading import places
from cpsy_check.reading.cells import Cell
from cpsy_check.reading.needs import Plan, dependencies, does_not_parse
from cpsy_check.reading.program import Program
from cpsy_check.reading.statements import Statement, parse_cell
from cpsy_check.verdict import Status


def right_values(name: str) -> str:
    """What the reference's values for an exercise are called, when they are provided."""
    return f"_right_{name}"


def plan_for_values(program: Program, name: str, provided: Collection[str]) -> Plan:
    """One plan, and no second try, or a student could give two answers to one question."""
    variables, horizon = program.in_place[name].variables, places.place(program, name)
    if all(program.is_blank(each.cell.source) for each in places.setters(program, name, horizon)):
        horizon = len(program.statements)  # it may have been answered below its check
    setters = places.setters(program, name, horizon)
    cells = list(dict.fromkeys(each.cell for each in setters))
    if all(program.is_blank(cell.source) for cell in cells):
        return _no_value(program, name, bool(cells))
    functions = [each for each in provided if each not in program.in_place]
    needed, names = dependencies(program, setters[-1], name, functions, [(each, horizon) for each in setters])
    own = [each for each in places.own_statements(program) if program.position[each] < horizon]
    # A figure is drawn by calls that name no variable, so the rest of its cell runs too.
    more = {each for each in own if each.cell is setters[-1].cell and not each.binds.intersection(functions)}
    while more := (more | set(places.side_effects(program, needed | more, horizon))) - needed:
        added, read = dependencies(program, setters[-1], name, functions, [(each, horizon) for each in more])
        needed, names = needed | added, names | read
    used = {other: getattr(program.in_place.get(other), "variables", [other]) for other in program.exercises}
    helpers = [
        other
        for other in program.exercises[: program.exercises.index(name)]
        if names.intersection(used[other])
    ]
    statements = sorted(needed, key=program.position.__getitem__)
    for other in (each for each in provided if each in program.in_place):
        _put_right(program, other, statements)
    suspicions = [
        does_not_parse(cell, each)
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
                status=Status.SYNTAX_ERROR, problem=does_not_parse(cell, variable), code=cell.cell.source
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


def plan_for_tests(program: Program, name: str) -> Plan:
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
    suspicions = [does_not_parse(each) for each in program.broken if program.is_typed(each.cell.source)]
    code = "\n\n".join(cell.source for cell in cells)
    return Plan(statements, suspicions=suspicions[:3], is_in_place=True, code=code)
