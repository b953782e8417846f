"""The one scoring rule, for the notebook, the grader and the stock exports."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from cpsy_check.cases import Check
from cpsy_check.judging.diagnosis import Judged
from cpsy_check.verdict import Status


@dataclass(frozen=True)
class Credit:
    """The `[credit]` table of the settings. All but `step` are shares of an exercise's points."""

    mistake: float = 0.6
    slip: float = 0.7
    pattern: float = 0.6
    parts: float = 1.0
    overwriting: float = 0.2
    step: float = 0.5


@dataclass(frozen=True)
class Rules:
    """What one exercise is worth. Changing these runs no code."""

    public_points: float
    hidden_points: float
    credit: Credit | None = None
    shares: dict[str, float] = field(default_factory=dict)  # of the mistakes that have their own
    is_extra: bool = False  # its points add to the score, and not to the maximum

    @property
    def points(self) -> float:
        return round(self.public_points + self.hidden_points, 6)

    def of_cases(self, passed: tuple[float, float]) -> float:
        return round(passed[0] * self.public_points + passed[1] * self.hidden_points, 4) + 0.0


@dataclass(frozen=True)
class Evidence:
    """What was found out about an answer, from which its score follows."""

    passed: tuple[float, float]  # the share of the public cases, and of the hidden ones
    shown: float = 0.0  # the share of the public cases as the student was first told
    passed_but_for_overwriting: tuple[float, float] = (0.0, 0.0)
    mistakes: list[str] = field(default_factory=list)
    mistakes_explain_all: bool = False
    edits: int = 0  # that make it pass
    has_pattern: bool = False
    parts: float = 0.0


def case_points(check: Check, hidden: bool) -> float:
    """Of a case with the usual weight."""
    return (check.hidden_points if hidden else check.public_points) / sum(
        case.weight for case in check.tier(hidden)
    )


def forfeit(judged: Sequence[Judged], hidden: bool) -> Judged | None:
    """The forbidden call that costs a whole tier: one in that tier, or in the public one."""
    counted = (entry for entry in judged if hidden or not entry.case.hidden)
    return next((entry for entry in counted if entry.verdict.status == Status.FORBIDDEN), None)


def passed(check: Check, judged: Sequence[Judged], but_for_overwriting: bool = False) -> tuple[float, float]:
    """The share of each tier's cases that earns points."""

    def share(hidden: bool) -> float:
        earned = sum(
            entry.case.weight
            for entry in judged
            if entry.case.hidden == hidden
            and ((but_for_overwriting and entry.verdict.otherwise) or entry.verdict).passed
        )
        whole = sum(case.weight for case in check.tier(hidden))
        return earned / whole if whole and not forfeit(judged, hidden) else 0.0

    return share(False), share(True)


def score(check: Check, judged: Sequence[Judged]) -> float:
    """For the cases alone, with no credit."""
    return Rules(check.public_points, check.hidden_points).of_cases(passed(check, judged))


def shown_score(evidence: Evidence, rules: Rules) -> float:
    """For the public cases, before publication. The final score is never less."""
    points = rules.of_cases((evidence.shown, 0))
    if not rules.credit or evidence.shown == 1:
        return points
    return math.floor(round(points / rules.credit.step, 6)) * rules.credit.step


def award(evidence: Evidence, rules: Rules) -> tuple[float, str]:
    """The score, and in one sentence why. A right answer needs none."""
    by_cases, credit = rules.of_cases(evidence.passed), rules.credit
    if not credit or not rules.points or evidence.passed == (1, 1):
        return by_cases, ""
    plain = (
        "for the cases that pass"
        if by_cases
        else f"no case{' with points' * any(evidence.passed)} passes, and no known mistake or small slip explains that"
    )
    share, why = max(
        [(by_cases / rules.points, plain), *_credits(evidence, rules, credit)], key=lambda each: each[0]
    )
    steps = max(
        math.floor(share * rules.points / credit.step + 0.5),
        math.ceil(round(shown_score(evidence, rules) / credit.step, 6)),
    )
    below_full = math.ceil(round(rules.points / credit.step, 6)) - 1
    points = round(max(min(steps, below_full) * credit.step, shown_score(evidence, rules)), 4)
    return points, f"{points:g} of {rules.points:g} points{', ' if why == plain and by_cases else ': '}{why}."


def _credits(evidence: Evidence, rules: Rules, credit: Credit) -> Iterator[tuple[float, str]]:
    def about(share: float) -> str:
        return f"which earns about {share:.0%}"

    if evidence.passed_but_for_overwriting != evidence.passed:
        share = rules.of_cases(evidence.passed_but_for_overwriting) / rules.points - credit.overwriting
        yield (
            share,
            f"overwriting an input costs about {credit.overwriting:.0%} once, and the cases count as if it had not",
        )
    if evidence.mistakes:  # whose author has said what it is worth
        share = math.prod(rules.shares.get(title, credit.mistake) for title in evidence.mistakes)
        share *= 1 if evidence.mistakes_explain_all else credit.slip
        besides = "" if evidence.mistakes_explain_all else " and one more fault"
        yield (
            share,
            f"it has the known mistake “{'” and “'.join(evidence.mistakes)}”{besides}, {about(share)}",
        )
        return
    if evidence.edits:
        share = credit.slip**evidence.edits
        yield (
            share,
            f"{'one small change makes' if evidence.edits == 1 else 'two small changes make'} it right, {about(share)}",
        )
    if evidence.has_pattern:
        yield (
            credit.pattern,
            f"its numbers differ from the right ones in one regular way, {about(credit.pattern)}",
        )
    yield (
        evidence.parts * credit.parts,
        f"some of the parts that it returns are right, {about(evidence.parts * credit.parts)}",
    )
