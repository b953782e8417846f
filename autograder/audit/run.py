"""Audit or mutate the exercises of one assignment, several at a time."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from autograder.audit import mutation
from autograder.audit.leaks import Handout
from autograder.audit.mutants import mutants
from autograder.audit.rules import Examiner
from autograder.course import variants
from autograder.course.keys import answer_key, build_key, sandbox_for
from autograder.course.model import Assignment
from autograder.grade.grader import Grader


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
    with sandbox_for(assignment) as sandbox, _threads(jobs) as pool:
        key = answer_key(assignment, sandbox)
        sandbox.preload(key.preload)
        keys = [
            key,
            *pool.map(
                lambda seed: build_key(assignment, sandbox, seed, names), range(first + 1, first + seeds)
            ),
        ]
        examiners = [Examiner(assignment, Grader(each, sandbox)) for each in keys]
        tasks = [(offset, name) for offset in range(seeds) for name in names]
        for (offset, name), failures in zip(
            tasks, pool.map(lambda t: list(examiners[t[0]].failures(t[1])), tasks)
        ):
            for rule, text in failures:
                found[name][f"{rule}: {text}"].append(first + offset)
    handout = Handout(assignment)
    return {
        name: [
            text if len(under) >= seeds else f"{text} (seed {under[0]})"
            for text, under in found[name].items()
        ]
        + [f"leaks: {text}" for text in handout.leaks(key.checks[name])]
        for name in names
    }


def mutate(
    assignment: Assignment, names: Sequence[str], jobs: int = 1
) -> Iterator[tuple[str, mutation.Tally]]:
    with sandbox_for(assignment) as sandbox, _threads(jobs) as pool:
        grader = Grader(answer_key(assignment, sandbox), sandbox)
        for name in names:
            every = mutants(
                variants.reference_source(assignment, name), variants.solution_lines(assignment, name)
            )
            shares = [
                pool.submit(mutation.tally, assignment, grader, name, every[job::jobs]) for job in range(jobs)
            ]
            yield name, sum((share.result() for share in shares), mutation.Tally(0, [], []))
