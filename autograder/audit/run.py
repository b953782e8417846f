"""Audit or mutate the exercises of one assignment, several at a time."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial

from autograder.audit.leaks import Handout
from autograder.audit.mutants import mutants
from autograder.audit.mutation import Tally, tally
from autograder.audit.rules import Examiner, advice
from autograder.course import variants
from autograder.course.keys import answer_key, build_key, sandbox_for
from autograder.course.model import Assignment
from autograder.grade.grader import Grader
from cpsy_check.cases import Asked


@contextmanager
def _threads(jobs: int) -> Iterator[ThreadPoolExecutor]:
    pool = ThreadPoolExecutor(jobs)
    try:
        yield pool
    finally:
        pool.shutdown(wait=False, cancel_futures=True)  # so that Ctrl-C is prompt


def audit(
    assignment: Assignment, names: Sequence[str], seeds: int = 5, jobs: int = 1
) -> dict[str, list[str]]:
    """What is wrong with each exercise: nothing, when it passes."""
    first = assignment.settings.seed
    found: dict[str, dict[str, list[int]]] = {name: defaultdict(list) for name in names}
    with sandbox_for(assignment, is_batch=True) as sandbox, _threads(jobs) as pool:
        key = answer_key(assignment, sandbox)
        sandbox.preload(key.preload, key.probes)
        others = range(first + 1, first + seeds)
        is_seeded = any(key.checks[name].calling.asked != Asked.TESTS for name in names)
        keys = [
            key,
            *pool.map(lambda seed: build_key(assignment, sandbox, seed, names), others if is_seeded else []),
        ]
        examiners = [Examiner(assignment, Grader(each, sandbox), each is key) for each in keys]
        tasks = {
            (seed, name): pool.submit(examiner.failures, name)
            for seed, examiner in enumerate(examiners, start=first)
            for name in names
        }
        for (seed, name), task in tasks.items():
            for failure in task.result():
                found[name][failure].append(seed)
    handout = Handout(assignment)
    problems: dict[str, list[str]] = {name: [] for name in names}
    for name in names:
        for text, under in found[name].items():
            problems[name].append(
                text
                if len(under) >= seeds or key.checks[name].calling.asked != Asked.FUNCTION
                else f"{text} (seed {under[0]})"
            )
        problems[name] += [
            f"leaks: {text}" for text in [*handout.leaks(key.checks[name]), *handout.held_out()]
        ]
        problems[name] += advice(assignment, name) if assignment.settings.strict_audit else []
    return problems


def mutate(assignment: Assignment, names: Sequence[str], jobs: int = 1) -> Iterator[tuple[str, Tally]]:
    with sandbox_for(assignment, is_batch=True) as sandbox, _threads(jobs) as pool:
        grader = Grader(answer_key(assignment, sandbox), sandbox)
        grader.looks_for_slips = False
        for name in (each for each in names if grader.key.checks[each].calling.asked == Asked.FUNCTION):
            source = variants.reference_source(assignment, name)
            every = mutants(source, variants.solution_lines(assignment, name))
            shares = [every[job::jobs] for job in range(jobs)]
            yield name, sum(pool.map(partial(tally, assignment, grader, name), shares), Tally(0, [], []))
