"""A result in Gradescope's format. All text is declared plain, so that a student's markup stays text."""

import json
from dataclasses import asdict
from typing import Any

from autograder.grade.record import CaseResult, ExerciseResult, Result
from autograder.report.wording import NOT_YOUR_FAULT, fix_first_notes, follow_through_note, number
from cpsy_check.verdict import Diagnosis, Kind

MAX_OUTPUT = 90_000  # Gradescope cuts at 100,000
SETTLED_LATER = "A mistake is charged once: if it is in {}, the other points come back with the hidden cases."


def results(result: Result, hidden_visibility: str) -> dict[str, Any]:
    return {
        "score": result.score,
        "output": clipped(_summary(result)),
        "output_format": "text",
        "test_output_format": "text",
        "test_name_format": "text",
        "visibility": "visible",
        "stdout_visibility": "hidden",
        "tests": [test for exercise in result.exercises for test in _tests(exercise, hidden_visibility)],
    }


def to_bytes(document: dict[str, Any]) -> bytes:
    return json.dumps(document, indent=1, allow_nan=False).encode()


def clipped(text: str) -> str:
    return text if len(text) <= MAX_OUTPUT else text[:MAX_OUTPUT] + "\n[The rest was cut.]"


def _summary(result: Result) -> str:
    if result.problem:
        return f"Nothing could be graded. {result.problem}"
    passing = sum(
        bool(e.cases) and all(case.passed for case in e.tier(hidden=False)) for e in result.exercises
    )
    return "\n".join(
        [
            f"Graded {result.file}. {passing} of {len(result.exercises)} exercises pass their public cases.",
            *result.notes,
            f"Your code ran in {result.confinement}.",
        ]
    )


def _tests(exercise: ExerciseResult, hidden_visibility: str) -> list[dict[str, Any]]:
    public, hidden = exercise.tier(hidden=False), exercise.tier(hidden=True)
    public_passed = bool(public) and all(case.passed for case in public)
    first = [
        exercise.problem,
        *_said(exercise.all_diagnoses(hidden=False)),
        *exercise.notes,
        *fix_first_notes(exercise),
        _case_lines(public),
    ]
    title, unsettled = "public cases", 0.0
    if (exercise.helpers or exercise.has_credit) and public and not public_passed:
        # Whether these points come back depends on hidden cases, so it must not show before publication.
        unsettled = number(exercise.public_points - exercise.public_score)
        title += f" ({exercise.public_score:g} of {exercise.public_points:g} so far)"
        if exercise.waits_for:
            first.insert(0, SETTLED_LATER.format(" or ".join(f"`{name}`" for name in exercise.waits_for)))
    if exercise.fault and not public:
        first.append(NOT_YOUR_FAULT)
    later = [
        NOT_YOUR_FAULT if exercise.fault else exercise.problem,
        exercise.why,
        follow_through_note(exercise),
        *_said(exercise.all_diagnoses(hidden=True)),
        *exercise.hidden_notes,
        _case_lines(hidden),
    ]
    public_points = exercise.public_points - unsettled
    hidden_passed = bool(hidden) and all(case.passed for case in hidden) and not unsettled
    tests = [
        _test(exercise, title, exercise.public_score, public_points, public_passed, first, "visible"),
        _test(
            exercise,
            "hidden cases" + (f" (with the {unsettled:g} left from the public ones)" if unsettled else ""),
            exercise.score - exercise.public_score,
            exercise.points - public_points,
            exercise.status == "passed" or hidden_passed,
            later,
            hidden_visibility,
        ),
    ]
    for test, hidden_too in zip(tests, (False, True)):
        test["extra_data"] = {"diagnoses": list(map(asdict, exercise.all_diagnoses(hidden_too)))}
    if exercise.fault:  # no score, which is not a zero
        for test in tests[bool(public) :]:
            del test["score"]
    return [
        test for test, cases in zip(tests, (public, hidden)) if cases or exercise.fault or not exercise.cases
    ]


def _test(
    exercise: ExerciseResult,
    tier: str,
    score: float,
    points: float,
    passed: bool,
    parts: list[str],
    visibility: str,
) -> dict[str, Any]:
    return {
        "name": f"{exercise.name}{' (extra credit)' * exercise.is_extra}: {tier}",
        "score": number(score),
        "max_score": 0 if exercise.is_extra else number(points),
        "status": "passed" if passed else "failed",
        "output": clipped("\n\n".join(filter(None, parts))),
        "tags": [exercise.name],
        "visibility": visibility,
    }


def _said(diagnoses: list[Diagnosis]) -> list[str]:
    return [
        f"Known mistake: {each.title}.\nHint: {each.text}"
        if each.kind == Kind.MISTAKE
        else f"{each.title}: {each.text}"
        for each in diagnoses
    ]


def _case_lines(cases: list[CaseResult]) -> str:
    lines, said = [], set()
    for case in cases:
        lines.append(f"{'Passed' if case.passed else 'Failed'}: {case.title}")
        if case.message not in said:
            said.add(case.message)
            details = case.message + (f"\nYour code printed:\n{case.printed}" if case.printed else "")
            lines += [f"    {line}" for line in details.splitlines()]
    return "\n".join(lines)
