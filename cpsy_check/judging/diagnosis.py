"""Which known mistakes explain an answer's failures. A wrong hint is worse than none, so this is strict."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass

from cpsy_check.cases import Asked, Check, FrozenCase, Outcome
from cpsy_check.judging.ladder import Locate, Verdict, judge
from cpsy_check.values.compare import same
from cpsy_check.values.plain import is_identical
from cpsy_check.verdict import Status


@dataclass(frozen=True)
class Judged:
    case: FrozenCase
    outcome: Outcome
    verdict: Verdict


def judge_all(check: Check, outcomes: Sequence[Outcome], locate: Locate) -> list[Judged]:
    return judge_cases(check, check.cases, outcomes, locate)


def judge_cases(
    check: Check, cases: Sequence[FrozenCase], outcomes: Sequence[Outcome], locate: Locate = lambda *_: ""
) -> list[Judged]:
    """There are fewer outcomes than cases when the answer was stopped."""
    not_run = Verdict(Status.NOT_RUN, f"Not run, because `{check.name}` was stopped on an earlier case.")
    return [
        Judged(case, outcome, _verdict(check, case, outcome, locate))
        if outcome
        else Judged(case, Outcome(), not_run)
        for case, outcome in itertools.zip_longest(cases, outcomes)
    ]


def _verdict(check: Check, case: FrozenCase, outcome: Outcome, locate: Locate) -> Verdict:
    went_well = not (outcome.error or outcome.stopped or outcome.forbidden or outcome.changed)
    went_well &= not case.raises and check.calling.asked != Asked.TESTS  # which have no right value
    if went_well and is_identical(outcome.value, case.expected):
        return Verdict(Status.PASSED)  # the reference passed with this very value when the key was built
    return judge(check, case, outcome, locate)


def diagnose(check: Check, judged: Sequence[Judged]) -> list[str]:
    """Titles of the fewest mistakes that account for the failed cases, best first."""
    return list(explanation(check, judged)[0])


def explanation(check: Check, judged: Sequence[Judged]) -> tuple[list[str], bool]:
    """Those titles, and whether they leave no failure over."""
    failed = {index for index, entry in enumerate(judged) if not entry.verdict.passed}
    candidates = []
    for title in check.hints:
        exposing = {index for index, entry in enumerate(judged) if title in entry.case.mistakes}
        if not exposing or not exposing <= failed:
            continue
        likeness = {index: _likeness(check, judged[index], title) for index in exposing}
        explained = {index for index in exposing if likeness[index]}
        by_value = sum(kind == "value" for kind in likeness.values())
        # A symptom, such as a wrong shape, says less than a value: it has to account for everything.
        if 2 * by_value >= len(exposing) or explained == failed == exposing:
            candidates.append((explained, by_value, title))

    titles: list[str] = []
    for explained, _, title in sorted(candidates, key=lambda found: (-len(found[0]), -found[1])):
        if explained & failed:
            titles.append(title)
            failed -= explained
    # Where two mistakes meet, the values are like neither's. Any other wrong value speaks against the hints.
    left = [
        judged[index] for index in failed if sum(title in judged[index].case.mistakes for title in titles) < 2
    ]
    if any(entry.verdict.status == Status.WRONG_VALUE for entry in left):
        return [], False
    # The mistake's wrong shape, but other numbers: something else is wrong too.
    differs = any(
        entry.verdict.status == Status.WRONG_SHAPE and _likeness(check, entry, title) == "symptom"
        for entry in judged
        for title in titles
        if title in entry.case.mistakes
    )
    return titles, bool(titles) and not differs and all(
        entry.case.mistakes.keys() & set(titles) for entry in left
    )


def is_alike(check: Check, judged: Sequence[Judged], title: str) -> bool:
    """Whether an answer does just what the mistake does, on every case."""
    return all(
        title in entry.case.mistakes and _likeness(check, entry, title) == "value"
        if not entry.verdict.passed
        else title not in entry.case.mistakes
        for entry in judged
    )


def _likeness(check: Check, entry: Judged, title: str) -> str:
    """How the answer resembles the mistake on one case: by "value", by "symptom", or not at all."""
    mistake, outcome = entry.case.mistakes[title], entry.outcome
    remembered, tolerances = entry.case.remembered, (check.rtol, check.atol)
    label = (title, check.measure, check.hidden_measure, *tolerances)
    if label not in remembered:
        remembered[label] = judge(check, entry.case, mistake)
    known = remembered[label]
    if known.status != entry.verdict.status:
        return ""
    if not (mistake.error or outcome.error or outcome.stopped):
        if same(outcome.value, mistake.value, *tolerances):
            return "value"
        if known.measured is not None and same(entry.verdict.measured, known.measured, *tolerances):
            return "value"
    if entry.verdict.otherwise and not entry.verdict.otherwise.passed:
        return ""  # that it overwrites an input is the least of its faults
    return "symptom" if known.symptom and known.symptom == entry.verdict.symptom else ""
