"""The part of an answer key that comes from running the master through its `Tests`."""

from collections.abc import Sequence
from dataclasses import replace

from autograder.course import kinds
from autograder.course.kinds import hidden_cases as hidden_cases
from autograder.course.model import Assignment
from autograder.grade.key import AnswerKey
from autograder.grade.walking import Walker
from autograder.grade.work import Work, require_installed
from autograder.sandbox.pool import Sandbox
from cpsy_check.cases import Asked
from cpsy_check.judging.assertions import holds
from cpsy_check.judging.diagnosis import Judged
from cpsy_check.judging.ladder import judge

STAFF_SECONDS = 60  # at least: a reference pays for imports that students find loaded


def not_given(modules: Sequence[str], key: AnswerKey) -> list[str]:
    own = {name.partition("/")[0].removesuffix(".py") for name in [*key.files, *key.files_of_tests]}
    return [name for name in modules if name.partition(".")[0] not in own]


def with_tests(assignment: Assignment, key: AnswerKey, sandbox: Sandbox) -> tuple[AnswerKey, dict[str, str]]:
    """Run the master through its `Tests`. A comparison that needs the objects themselves stays in the worker."""
    names = [name for name, check in key.checks.items() if check.calling.asked == Asked.TESTS]
    seconds = {name: max(key.seconds[name], STAFF_SECONDS) for name in names}
    unsplit: dict[str, set[str]] = {name: set() for name in names}
    failures: dict[str, str] = {}
    while names:
        walker = Walker(
            key,
            sandbox,
            seconds,
            Work(assignment.master.cells),
            kinds.callings(assignment),
            imported := list[str](),
        )
        require_installed(each for each in walker.asked if each.partition(".")[0] != key.library)
        failures, count = {}, sum(map(len, unsplit.values()))
        for hidden in (False, True):
            for name, trial in walker.trials(names, hidden):
                for entry in trial.judged:
                    _note_the_masters_values(entry)
                    verdict = judge(
                        key.checks[name], replace(entry.case, hidden=False), entry.outcome, walker.locate
                    )
                    if not verdict.passed:
                        unsplit[name] |= _not_for_the_judge(entry)
                        why = " ".join([verdict.message, *trial.attempt.explanations(walker.locate)])
                        failures.setdefault(name, f'fails "{entry.case.title}". {why}')
        key = replace(key, preload=not_given(list(dict.fromkeys([*key.preload, *imported])), key))
        if sum(map(len, unsplit.values())) == count:
            break
        key = replace(
            key,
            checks=key.checks | {name: kinds.unfrozen(assignment, name, 0, unsplit[name]) for name in names},
        )
    return key, failures


def _note_the_masters_values(entry: Judged) -> None:
    for condition, values in zip(entry.case.facts["conditions"], entry.outcome.value or []):
        if not condition["judged"]:
            condition["right"] = values


def _not_for_the_judge(entry: Judged) -> set[str]:
    conditions = entry.case.facts["conditions"]
    seen = entry.outcome.value if isinstance(entry.outcome.value, list) else [None] * len(conditions)
    return {each["text"] for each, values in zip(conditions, seen) if not holds(each, values)}
