"""The exercises that can be asked about, each with the inputs that suit paper."""

import itertools
import random
from dataclasses import dataclass

from autograder.grade.key import AnswerKey
from autograder.quiz.answers import is_telling, is_workable
from autograder.quiz.bench import Bench, Trace
from autograder.quiz.inputs import Input, small_inputs
from autograder.quiz.listing import Listing, Unsuited, listing_of
from autograder.quiz.questions import SLIP_LEEWAY, Example
from autograder.sandbox.pool import Sandbox
from cpsy_check.cases import Asked
from cpsy_check.reading.cells import Cell
from cpsy_check.reading.program import Program

TRIED = {False: 2000, True: 200}  # inputs, by whether they give only shapes
KEPT = {False: 60, True: 24}
AT_ONCE = 100
BEST = 4


@dataclass(frozen=True)
class Topic:
    reference: Listing
    examples: list[Example]


def topic_of(key: AnswerKey, sandbox: Sandbox, name: str, seed: int) -> Topic:
    """Raises Unsuited."""
    if key.checks[name].calling.asked != Asked.FUNCTION:
        raise Unsuited("is checked by its variables or by a test cell, not by calls of a function")
    reference = listing_of(Program([Cell("script", key.references.get(name, ""))]), name, key.installed)
    rng, examples = random.Random(f"{seed} {name}"), []
    with Bench(key, sandbox, reference) as bench:
        if not (calls := bench.public_calls()):
            raise Unsuited("is not called by any public case")
        for by_shape in (False, True):
            inputs, ranked = small_inputs(calls, by_shape, TRIED[by_shape], rng), []
            while some := list(itertools.islice(inputs, AT_ONCE)):
                for given, trace in zip(some, bench.traces([reference], some)[0]):
                    if trace and (use := _use(trace, given)):
                        ranked.append((use, Example(given, trace[-1].value)))
                if sum(use == BEST and not each.given.flatness for use, each in ranked) >= KEPT[by_shape]:
                    break
            ranked.sort(key=lambda pair: pair[1].given.flatness - 1.5 * pair[0])
            examples += [example for _, example in ranked[: KEPT[by_shape]]]
    if not examples:
        raise Unsuited("has no small input on which it can be worked out by hand")
    return Topic(reference, examples)


def _use(trace: Trace, given: Input) -> int:
    """From 0, for an input on which there is nothing to ask, up to BEST."""
    *variables, result = trace
    if is_workable(result, given, SLIP_LEEWAY) and is_telling(result, given):
        return BEST if is_workable(result, given) else 3
    if any(is_workable(fact, given) and is_telling(fact, given) for fact in variables):
        return 2
    return int(is_workable(result, given) and not given.by_shape)
