"""One question on one listing, found by running it."""

import random
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property
from typing import Any

from autograder.quiz.answers import is_telling, is_workable, leaves, written
from autograder.quiz.bench import Bench, Fact, Trace
from autograder.quiz.changes import Change, changes_of
from autograder.quiz.inputs import Input
from autograder.quiz.listing import Listing
from cpsy_check.values.compare import same

INPUTS_TRIED, INPUTS_PER_CHANGE = 30, 5
CHANGES_AT_ONCE, MAX_CHANGES = 8, 48
MAX_SLIPS = 4  # for which another line that could be blamed is looked for
MIN_SUSPECTS = 3  # lines on which a slip could be
SLIP_LEEWAY = 1.5  # a slip is found by reading, and only part of the arithmetic is needed to confirm it


class Kind(StrEnum):
    RESULT = "result"
    VARIABLE = "variable"
    CHANGE = "change"
    SLIP = "slip"


@dataclass(frozen=True)
class Question:
    kind: Kind
    listing: Listing  # as it is printed, so with the slip
    given: tuple[tuple[str, str], ...]  # each parameter, and its value
    asks_for: str  # "value", "shape" or "shapes"
    value: str  # what the run gave
    variable: str = ""  # or else it is about the result
    line: int = 0  # after which the variable is read
    is_in_loop: bool = False
    change: Change | None = None
    unchanged: str = ""  # the value without the change or the slip

    @property
    def answer(self) -> str:
        return f"line {self.change.line}" if self.change and self.kind == Kind.SLIP else self.value


@dataclass(frozen=True)
class Example:
    """An input that the reference accepts, and what it returned."""

    given: Input
    result: Any


class Asker:
    """Each of its questions has an input of its own, so that none helps with another."""

    def __init__(
        self, listing: Listing, bench: Bench, examples: Sequence[Example], rng: random.Random
    ) -> None:
        self.listing, self._bench, self._rng = listing, bench, rng
        self._examples = rng.sample(examples, min(len(examples), INPUTS_TRIED))
        self._examples.sort(key=lambda each: each.given.flatness + 2 * rng.random())
        self._asked: list[Question] = []

    @cached_property
    def _runs(self) -> dict[Input, Trace]:
        """Those that agree with the reference. On the others, the exercise may not say what is right."""
        [traces] = self._bench.traces([self.listing], [each.given for each in self._examples])
        return {
            example.given: trace
            for example, trace in zip(self._examples, traces)
            if trace and same(trace[-1].value, example.result, 1e-4, 1e-4)
        }

    @property
    def _unused(self) -> list[Input]:
        used = [each.given for each in self._asked]
        return [given for given in self._runs if self._named(given) not in used]

    def ask(self, kind: Kind, is_strict: bool) -> Question | None:
        """A strict question has an answer that cannot be guessed."""
        if kind == Kind.SLIP:
            found = self._slips(is_strict)
        elif kind == Kind.CHANGE:
            found = self._effects(is_strict)
        else:
            found = self._values(kind, is_strict)
        if question := next(found, None):
            self._asked.append(question)
        return question

    def _values(self, kind: Kind, is_strict: bool) -> Iterator[Question]:
        # Shapes are the second choice for a result, since they are the same in every right answer.
        for given in sorted(self._unused, key=lambda each: kind == Kind.RESULT and each.by_shape):
            *variables, result = self._runs[given]
            # A variable that is simply returned would be a question on the result again.
            variables = [
                each for each in variables if _differ(each, result) and _suits(each, given, is_strict)
            ]
            facts = [result] if kind == Kind.RESULT else self._rng.sample(variables[-2:], len(variables[-2:]))
            yield from (self._question(kind, given, fact) for fact in facts if _suits(fact, given, is_strict))

    def _effects(self, is_strict: bool) -> Iterator[Question]:
        inputs = [each for each in self._unused if any(is_workable(fact, each) for fact in self._runs[each])]
        inputs.sort(key=lambda each: (not is_workable(self._runs[each][-1], each), each.by_shape))
        earlier = [each.change for each in self._asked]
        for change, given, trace in self._changed_runs(inputs):
            before = {(fact.name, fact.line): fact for fact in self._runs[given]}
            for fact in reversed(trace):
                old = before.get((fact.name, fact.line))
                is_downstream = not fact.name or fact.line >= change.line
                is_changed = old and is_workable(old, given) and _differ(old, fact) and change not in earlier
                if old and is_changed and is_downstream and _suits(fact, given, is_strict):
                    question = self._question(Kind.CHANGE, given, fact)
                    yield replace(question, change=change, unchanged=written(old.value))

    def _slips(self, is_strict: bool) -> Iterator[Question]:
        if len({change.line for change in self._changes}) < MIN_SUSPECTS:
            return
        inputs = [each for each in self._unused if is_workable(self._runs[each][-1], each, SLIP_LEEWAY)]
        if is_strict:
            inputs = [each for each in inputs if _is_a_clue(self._runs[each][-1], each)]
        inputs.sort(key=lambda each: each.by_shape)
        tried = set[Change]()
        for change, given, trace in self._changed_runs(inputs):
            right, wrong = self._runs[given][-1], trace[-1]
            if change in tried or not (_differ(right, wrong) and is_workable(wrong, given, SLIP_LEEWAY)):
                continue
            if _outline(right) != _outline(wrong):  # a result of another form is seen without any thought
                continue
            tried.add(change)
            if self._bench.is_only_line(change.listing, change.line, [given, *inputs[:INPUTS_PER_CHANGE]]):
                question = self._question(Kind.SLIP, given, wrong)
                yield replace(question, listing=change.listing, change=change, unchanged=written(right.value))
            if len(tried) == MAX_SLIPS:
                return

    @cached_property
    def _changes(self) -> list[Change]:
        """Shuffled, with the far more numerous swaps of names held back."""
        return sorted(
            changes_of(self.listing), key=lambda each: self._rng.random() * (6 if each.is_a_name else 1)
        )

    def _changed_runs(self, inputs: Sequence[Input]) -> Iterator[tuple[Change, Input, Trace]]:
        inputs, changes = inputs[:INPUTS_PER_CHANGE], self._changes[: MAX_CHANGES if inputs else 0]
        for start in range(0, len(changes), CHANGES_AT_ONCE):
            some = changes[start : start + CHANGES_AT_ONCE]
            for change, traces in zip(some, self._bench.traces([each.listing for each in some], inputs)):
                yield from ((change, given, trace) for given, trace in zip(inputs, traces) if trace)

    def _named(self, given: Input) -> tuple[tuple[str, str], ...]:
        """By the listing's own names for its parameters."""
        names = self.listing.parameters
        return tuple(
            ((each.keyword or (names[n] if n < len(names) else f"argument {n + 1}")) + part, text)
            for n, each in enumerate(given.arguments)
            for part, text in each.shown
        )

    def _question(self, kind: Kind, given: Input, fact: Fact) -> Question:
        asks_for = "value" if not given.by_shape else "shapes" if isinstance(fact.value, list) else "shape"
        value = written(fact.value)
        return Question(
            kind, self.listing, self._named(given), asks_for, value, fact.name, fact.line, fact.is_in_loop
        )


def _suits(fact: Fact, given: Input, is_strict: bool) -> bool:
    return is_workable(fact, given) and (is_telling(fact, given) or not (is_strict or given.by_shape))


def _is_a_clue(result: Fact, given: Input) -> bool:
    """With a slip the result is printed, so it may be guessable. But a row of zeros points to no line."""
    return given.by_shape or isinstance(result.value, bool) or is_telling(result, given)


def _outline(fact: Fact) -> str:
    return re.sub(r"[^][(){},]", "", written(fact.value))


def _differ(one: Fact, other: Fact) -> bool:
    """In their numbers. A marker would not mind brackets, or True for 1."""
    first, second = (
        [written(float(item) if isinstance(item, bool) else item) for item in leaves(fact.value)]
        for fact in (one, other)
    )
    return first != second
