"""The notebook as the student saw it: its cells in order, less the experiments.

No choice of statements by name can know every way in which one changes what another sees. So an answer
that fails is judged again on all that the student wrote: up to its check, and then to the end.
"""

import ast
from collections.abc import Collection, Iterable
from dataclasses import replace
from functools import cached_property

from cpsy_check.reading.plan import Plan
from cpsy_check.reading.program import DEFINITIONS, IMPORTS, Program
from cpsy_check.reading.statements import RUNS_TEXT, Statement

MAX_CHECKS = 2  # of one exercise: the first and the last
OF_THE_STARTER = {"grader", "_set_up"}


class Replays:
    """`packages` are the course's libraries, which are slow to import."""

    def __init__(self, program: Program, packages: Collection[str]) -> None:
        self._program, self._packages = program, set(packages)
        self.stuck: set[Statement] = set()  # which the student would have stopped

    def of(self, name: str, first: Plan, provided: Collection[str] = ()) -> list[Plan]:
        """Only those that could run something that `first` did not, or leave out something that it ran."""
        if name in self._program.in_place:
            return []
        seen = [self._deciding(first.statements, first, name)]
        plans = []
        for horizon in self._horizons(name, first):
            statements = self._statements(name, first, horizon, provided)
            if (deciding := self._deciding(statements, first, name)) not in seen and self._may_define(
                name, statements
            ):
                seen.append(deciding)
                plans.append(self._plan(name, first, statements))
        return plans

    def _horizons(self, name: str, first: Plan) -> list[int]:
        program = self._program
        checks = [program.position[each] for each in program.statements if _checks(each, name)]
        if len(checks) > MAX_CHECKS:
            checks = [checks[0], checks[-1]]
        own_cell = [program.cell_end[first.answer.cell]] if first.answer else []
        return [*reversed(checks), *own_cell, len(program.statements)]

    @cached_property
    def _experiments(self) -> set[Statement]:
        """The starter's, and whatever needs their results or the course's library as it runs."""
        program, found, lacking = self._program, set(), set(OF_THE_STARTER)
        functions: dict[str, Statement] = {}
        for statement in program.statements:
            needs = set(statement.reads_now)
            for _ in range(3):  # through the functions that it calls
                needs |= {read for name in needs if name in functions for read in functions[name].reads_later}
            if isinstance(statement.node, IMPORTS):
                is_ours = any(module.partition(".")[0] == program.library for module in statement.imports)
                lacking = lacking | statement.binds if is_ours else lacking - statement.binds
            elif needs & lacking or statement.binds & OF_THE_STARTER or self._is_given_experiment(statement):
                found.add(statement)
                lacking |= statement.binds
            else:
                lacking -= statement.binds
                functions |= dict.fromkeys(statement.binds, statement)
        return found

    def _is_given_experiment(self, statement: Statement) -> bool:
        is_result = statement.reads_now & self._program.experimental or isinstance(
            statement.node, ast.For | ast.While
        )
        return (
            bool(is_result)
            and not isinstance(statement.node, DEFINITIONS)
            and self._program.is_given(statement)
        )

    def _statements(self, name: str, first: Plan, horizon: int, provided: Collection[str]) -> list[Statement]:
        program, planned = self._program, set(first.statements)
        possible = {
            each
            for each in program.statements[:horizon]
            if each not in self.stuck
            and not each.binds.intersection(provided)
            and not (program.is_stub(each) and each.binds.intersection(program.exercises))
            and (each in planned or each not in self._experiments)
        }
        pending = [
            each for each in possible if each in planned or name in each.binds or not self._can_wait(each)
        ]
        kept = set(pending)
        while pending:
            sources = {source for read in pending.pop().mentions for source in program.touching.get(read, [])}
            pending += (added := sources & possible - kept)
            kept |= added
        return sorted(kept, key=program.position.__getitem__)

    def _can_wait(self, statement: Statement) -> bool:
        """Whether it is run only if something else names it."""
        packages = {module.partition(".")[0] for module in statement.imports}
        is_slow_import = (
            isinstance(statement.node, IMPORTS) and statement.binds and packages <= self._packages
        )
        is_exercise = _only_binds(statement) and statement.binds.intersection(self._program.exercises)
        return bool(is_slow_import or is_exercise) or self._program.is_given(statement)

    def _deciding(self, statements: Iterable[Statement], first: Plan, name: str) -> list[Statement]:
        """Those that could make a difference to the answer."""
        planned = set(first.statements)
        named = {name, *(read for each in planned for read in each.mentions)}
        return [
            each
            for each in statements
            if each in planned
            or (each.imports and self._program.modules)  # the student's own module can do anything
            or (not self._program.is_given(each) and (each.binds & named or not _only_binds(each)))
        ]

    def _may_define(self, name: str, statements: list[Statement]) -> bool:
        has_files = bool(self._program.modules)
        return any(
            name in each.binds or each.mentions & RUNS_TEXT or (each.imports and has_files)
            for each in statements
        )

    def _plan(self, name: str, first: Plan, statements: list[Statement]) -> Plan:
        program = self._program
        answer = next((each for each in reversed(program.definitions(name)) if each in statements), None)
        end = program.position[statements[-1]]
        used = {
            read
            for each in statements
            if each in first.statements or each is answer
            for read in each.reads_later
        }
        notes = [
            f"`{name}` was graded as you checked it, before {each.cell.label}. Line {each.node.lineno} there "
            + (
                "defines it again, and that version does worse."
                if name in changed
                else f"changes `{min(changed)}`, which breaks it."
            )
            for each in program.statements[end + 1 :]
            if each in first.statements
            and (changed := {n for n in {name, *used} if each in program.touching.get(n, [])})
        ]
        return replace(
            first,
            statements=statements,
            answer=answer,
            status=None,
            problem="",
            notes=notes[:3] or first.notes,
            is_replay=True,
            is_untouched=False,
        )


def _checks(statement: Statement, name: str) -> bool:
    return "grader" in statement.reads_now and any(
        quoted in statement.source for quoted in (f'"{name}"', f"'{name}'")
    )


def _only_binds(statement: Statement) -> bool:
    """Whether all that it can do is to give its names a meaning."""
    node = statement.node
    if isinstance(
        node, ast.ImportFrom
    ):  # `import a.b` can add to a module that the answer has under another name
        return bool(statement.binds)
    if isinstance(node, ast.Import):
        return "." not in node.names[0].name or bool(node.names[0].asname)
    if isinstance(node, ast.Assign):  # `a = b` and `a = 5`
        is_plain = isinstance(node.value, ast.Name | ast.Constant)
        return is_plain and all(isinstance(target, ast.Name) for target in node.targets)
    if isinstance(node, DEFINITIONS):
        lines = node.body if isinstance(node, ast.ClassDef) else []
        return not node.decorator_list and all(isinstance(line, (*DEFINITIONS, ast.Expr)) for line in lines)
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
