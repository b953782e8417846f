"""Try edits until one passes. It is limited by a count, so that the result does not depend on the machine."""

import ast
import itertools
import pickle
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from types import CodeType
from typing import Any

from cpsy_check.cases import Check, FrozenCase
from cpsy_check.judging.diagnosis import judge_cases
from cpsy_check.reading.program import DEFINITIONS, Program
from cpsy_check.reading.statements import FLAGS, Statement
from cpsy_check.running import calling, chance
from cpsy_check.running.time_limit import Stopped
from cpsy_check.slips.edits import edits, size
from cpsy_check.values.compare import same

MIN_SIZE = 3  # operations. In less, one edit would be the whole answer
MAX_SIZE = 400
MAX_TRIES, MIN_TRIES = 3000, 40
CALLS_IN_ALL = 1_500_000  # of functions, which is how a slow answer gets fewer tries
MAX_ROUNDS = 20_000  # of `while` loops in one try
FIRST_EDITS = 3  # that help without being enough, after each of which a second is looked for
STRIDE = 20  # tries between two reports
Path = list[int]  # each edit's place in the order of `edits`


@dataclass(frozen=True)
class Search:
    """All that is needed beside a namespace in which the answer has been defined."""

    check: Check  # with only the cases that an edit must pass, those that fail now first
    definitions: list[ast.stmt]
    start: int = 0  # tries that are known to fail

    @classmethod
    def of(cls, check: Check, passes: Sequence[bool], statements: Sequence[Statement]) -> "Search":
        cases = sorted(zip(passes, check.cases), key=lambda pair: pair[0])
        slim = [replace(case, mistakes={}) for _, case in cases]
        return cls(
            replace(check, cases=slim, hints={}, calling=replace(check.calling, forbidden=[])),
            [each.node for each in statements],
        )


def editable(program: Program, name: str, statements: Sequence[Statement]) -> list[Statement]:
    """The answer, then the student's own helpers of it. Nothing, when a slip is not what is wrong."""
    answer = next((each for each in reversed(statements) if name in each.binds), None)
    if answer is None or name in program.in_place or program.is_untouched(answer):
        return []
    helpers = [
        each
        for each in statements
        if isinstance(each.node, DEFINITIONS)
        and each.binds & answer.mentions
        and not each.binds.intersection(program.exercises)
        and not program.is_given(each)
    ]
    found = [answer, *helpers]
    return found if MIN_SIZE <= sum(size(each.node) for each in found) <= MAX_SIZE else []


def has_a_while(statement: Statement) -> bool:
    return any(isinstance(node, ast.While) for node in ast.walk(statement.node))


def _copy(definitions: Sequence[ast.stmt]) -> list[ast.stmt]:
    return pickle.loads(pickle.dumps(list(definitions)))  # several times as fast as deepcopy


def edited(definitions: Sequence[ast.stmt], path: Path) -> tuple[list[ast.stmt], list[tuple[int, int, str]]]:
    """A copy with these edits made, and for each its definition, line and place. Raises IndexError for no such edit."""
    roots, places = _copy(definitions), []
    for index in path:
        edit = [*itertools.islice(edits(roots), index, index + 1)][0]
        for change in edit.changes:
            setattr(*change)
        edit.locate()
        places += [(edit.root, line, edit.place) for line in edit.lines]
    return roots, places


def run_search(search: Search, namespaces: calling.Namespaces) -> Iterator[int | Path]:
    """Now and then the number of tries so far, and at last the edits that pass, if there are any."""
    with chance.kept():
        yield from _Searcher(search, namespaces).run()


class _Searcher:
    def __init__(self, search: Search, namespaces: calling.Namespaces) -> None:
        self._search, self._namespaces = search, namespaces
        self._cases, self._tries, self._rounds = search.check.cases, 0, 0
        self._has_loops = any(
            isinstance(node, ast.While) for root in search.definitions for node in ast.walk(root)
        )
        namespaces[0]["__another_round__"] = self._another_round

    def run(self) -> Iterator[int | Path]:
        roots = _copy(self._search.definitions)
        self._define(roots)
        limit = max(MIN_TRIES, min(MAX_TRIES, CALLS_IN_ALL // self._calls_in_a_try()))
        right = {index for index, case in enumerate(self._cases) if self._passes(case)}
        helpful: list[tuple[int, int]] = []
        yield from self._try_each(roots, [], right, limit, helpful)
        for _, first in sorted(helpful)[:FIRST_EDITS]:
            roots = edited(self._search.definitions, [first])[0]
            self._define(roots)
            now_right = {index for index, case in enumerate(self._cases) if self._passes(case)}
            yield from self._try_each(roots, [first], now_right, limit // FIRST_EDITS, [])

    def _try_each(
        self, roots: list[ast.stmt], before: Path, right: set[int], limit: int, helpful: list[tuple[int, int]]
    ) -> Iterator[int | Path]:
        wrong = [index for index in range(len(self._cases)) if index not in right]
        changed = 0
        for index, edit in enumerate(itertools.islice(edits(roots), limit)):
            self._tries += 1
            if self._tries % STRIDE == 0:
                yield self._tries
            if self._tries <= self._search.start:
                continue
            if edit.root != changed:
                self._define(roots)
                changed = edit.root
            with edit.made():
                edit.locate()
                is_defined = self._define([roots[changed]])
            if not wrong or not is_defined or not self._passes(self._cases[wrong[0]]):
                continue
            if all(self._passes(self._cases[each]) for each in right):
                left = sum(not self._passes(self._cases[each]) for each in wrong[1:])
                if not left:
                    yield [*before, index]
                helpful.append((left, index))

    def _define(self, roots: Sequence[ast.stmt]) -> bool:
        try:
            for root in reversed(roots):
                exec(_compiled(root, self._has_loops), self._namespaces[0])
        except Exception:  # not every edit is valid Python
            return False
        return True

    def _passes(self, case: FrozenCase) -> bool:
        check, self._rounds = self._search.check, 0
        outcome = calling.call(check.calling, case.args, case.kwargs, self._namespaces)
        if outcome.stopped:
            raise Stopped(outcome.stopped)
        if outcome.error and not case.raises:
            return False
        if not (
            case.raises
            or check.measure
            or check.hidden_measure
            or same(outcome.value, case.expected, check.rtol, check.atol)
        ):
            return False  # without wording a message
        try:
            return judge_cases(check, [case], [outcome])[0].verdict.passed
        except Exception:  # a measure that was not written for such a value
            return False

    def _calls_in_a_try(self) -> int:
        self._passes(self._cases[0])  # a first call also fills caches
        calls, before = itertools.count(), sys.getprofile()
        sys.setprofile(lambda *_: next(calls))
        try:
            self._passes(self._cases[0])
        finally:
            sys.setprofile(before)
        return max(next(calls) // 2, 1)

    def _another_round(self) -> bool:
        self._rounds += 1
        if self._rounds > MAX_ROUNDS:
            raise RecursionError
        return True


def _compiled(root: ast.stmt, has_loops: bool) -> CodeType:
    """With a count of rounds in each `while`, since many edits would loop for ever."""
    loops: list[Any] = [node for node in ast.walk(root) if isinstance(node, ast.While)] if has_loops else []
    with ExitStack() as undo:
        for loop in loops:
            undo.callback(setattr, loop, "test", loop.test)
            loop.test = ast.BoolOp(
                ast.And(), [ast.Call(ast.Name("__another_round__", ast.Load()), [], []), loop.test]
            )
            ast.fix_missing_locations(loop.test)
        return compile(ast.Module([root], []), "an edit", "exec", FLAGS, dont_inherit=True)
