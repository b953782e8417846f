"""The one result record, from which every report is made.

Whatever is not marked as hidden here comes from the file and the public cases alone, so a
student may see it at once.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

from cpsy_check.judging.scoring import Evidence, Rules, award, shown_score
from cpsy_check.verdict import Diagnosis, Kind, Status

MAX_SHOWN_CODE = 10_000  # characters


def number(value: float) -> float:
    return round(value, 4) + 0.0  # never -0.0


@dataclass(frozen=True)
class CaseResult:
    title: str
    hidden: bool
    status: Status
    message: str = ""
    printed: str = ""

    @property
    def passed(self) -> bool:
        return self.status == Status.PASSED


@dataclass
class ExerciseResult:
    name: str
    public_points: float
    hidden_points: float
    code: str = ""  # the student's definition
    problem: str = ""  # why nothing could be run
    notes: list[str] = field(default_factory=list)
    helpers: list[str] = field(default_factory=list)  # earlier exercises that the answer uses
    waits_for: list[str] = field(default_factory=list)  # those that fail a public case, as the answer does
    public_score: float = 0.0
    public_hints: dict[str, str] = field(default_factory=dict)  # by the mistake's title
    cases: list[CaseResult] = field(default_factory=list)
    fault: str = ""  # the staff's checks failed, so there is no score
    is_untouched: bool = False
    has_credit: bool = False  # whether the course gives any beyond the cases
    public_diagnoses: list[Diagnosis] = field(default_factory=list)  # beside the hints
    not_loaded: str = ""  # why its code could not be loaded, in words that follow "the code"
    is_extra: bool = False
    is_self_judged: bool = False  # a test of it gives its verdict in the student's own process

    # Hidden until publication
    status: Status = Status.NOT_RUN  # that of the first failure
    score: float = 0.0
    hints: dict[str, str] = field(default_factory=dict)
    hidden_notes: list[str] = field(default_factory=list)
    put_right: list[str] = field(default_factory=list)  # helpers whose references earned the score
    diagnoses: list[Diagnosis] = field(default_factory=list)
    evidence: Evidence | None = None  # from which the score follows; format 1 kept none
    why: str = ""  # it is that score
    fingerprint: str = ""  # equal for answers that return the same wrong values
    stopped: str = ""  # why the worker was ended, in words that follow the exercise's name

    @property
    def points(self) -> float:
        return round(self.public_points + self.hidden_points, 6)

    @property
    def is_right(self) -> bool:
        return self.status == Status.PASSED

    def scored(self, rules: Rules) -> Self:
        scored = replace(self, public_points=rules.public_points, hidden_points=rules.hidden_points)
        scored.has_credit, scored.is_extra = rules.credit is not None, rules.is_extra
        if self.evidence and not self.fault:
            scored.public_score, (scored.score, scored.why) = (
                shown_score(self.evidence, rules),
                award(self.evidence, rules),
            )
        return scored

    def all_diagnoses(self, hidden: bool) -> list[Diagnosis]:
        """With the hidden cases, or from the public ones alone."""
        hints, others = (self.hints, self.diagnoses) if hidden else (self.public_hints, self.public_diagnoses)
        return [*(Diagnosis(Kind.MISTAKE, title, hint) for title, hint in hints.items()), *others]

    def tier(self, hidden: bool) -> list[CaseResult]:
        return [case for case in self.cases if case.hidden == hidden]


@dataclass
class Result:
    assignment: str
    exercises: list[ExerciseResult]
    file: str = ""  # the one that was graded
    problem: str = ""  # why the submission could not be read
    notes: list[str] = field(default_factory=list)
    flags: list[str] = field(default_factory=list)  # for staff only: why a person should look
    confinement: str = ""
    exposure: str = ""  # for staff only: what the confinement left open

    @property
    def score(self) -> float:
        return round(sum(exercise.score for exercise in self.exercises), 4)

    @property
    def points(self) -> float:
        return round(sum(exercise.points for exercise in self.exercises if not exercise.is_extra), 4)

    @property
    def complete(self) -> bool:
        """False when a fault of the staff's left an exercise without a score."""
        return not any(exercise.fault for exercise in self.exercises)

    def scored(self, rules: Mapping[str, Rules]) -> Self:
        return replace(
            self,
            exercises=[
                each.scored(rules[each.name]) if each.name in rules else each for each in self.exercises
            ],
        )

    def concerns(self, settled: Collection[str] = ()) -> list[str]:
        """Why a person should look. `settled` are the exercises that one has scored."""
        unsettled = [each for each in self.exercises if each.name not in settled]
        found = [
            f"`{each.name}` {each.stopped or 'was stopped'}."
            for each in unsettled
            if each.status == Status.STOPPED
        ]
        causes = defaultdict(list)
        for each in unsettled:
            is_skipped = each.is_extra and each.status == Status.MISSING
            if each.not_loaded and each.points and not (each.is_right or each.fault or is_skipped):
                causes[each.not_loaded].append(f"`{each.name}`")
        found += [f"Points lost on {', '.join(names)}: the code {cause}." for cause, names in causes.items()]
        if unsettled and all(each.is_untouched for each in self.exercises if not each.is_extra):
            found.append("This is the untouched starter: no exercise has been started. Is it the wrong file?")
        return [*self.flags, *found]

    def exercise(self, name: str) -> ExerciseResult:
        return next(exercise for exercise in self.exercises if exercise.name == name)

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> Self:
        def exercise(fields: dict[str, Any]) -> ExerciseResult:
            kinds = {"cases": CaseResult, "diagnoses": Diagnosis, "public_diagnoses": Diagnosis}
            built: dict[str, Any] = {
                name: [kind(**each) for each in fields.get(name, [])] for name, kind in kinds.items()
            }
            built["evidence"] = fields.get("evidence") and Evidence(**fields["evidence"])
            return ExerciseResult(**fields | built)

        exercises = list(map(exercise, data["exercises"]))
        return cls(**{**data, "exercises": exercises})


@dataclass(frozen=True)
class WrittenAnswer:
    """In Markdown. A picture's address is `picture:` and the digest under which it is kept."""

    text: str = ""
    figures: list[str] = field(default_factory=list)  # what the cells above the question showed
    notices: list[str] = field(default_factory=list)  # of whatever is missing or was cut, for both sides
