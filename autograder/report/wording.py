"""Sentences and numbers that more than one report shows."""

from autograder.grade.record import ExerciseResult
from autograder.grade.record import number as number

NOT_YOUR_FAULT = (
    "This exercise has no score yet: the fault is the grader's, not yours. Please tell the staff."
)


def hundredths(value: float) -> float:
    return round(value + 1e-9, 2) + 0.0  # a half always goes up


def points(value: float | None) -> str:
    return "–" if value is None else f"{hundredths(value):g}"


def counted(count: float, thing: str) -> str:
    return f"{points(count)} {thing}{'' if count == 1 else 's'}"


def level(score: float | None, maximum: float) -> str:
    """Also a class for the style sheet."""
    if score is None:
        return "open"
    return "full" if score >= maximum - 1e-4 else "part" if score > 0 else "none"


def follow_through_note(exercise: ExerciseResult) -> str:
    if not exercise.put_right:
        return ""
    helpers = " and ".join(f"`{name}`" for name in exercise.put_right)
    return (
        f"`{exercise.name}` uses your {helpers}, which is not right yet. So that one mistake is charged once, "
        "it was judged again with that helper put right, and this score is from that run."
    )


def fix_first_notes(exercise: ExerciseResult) -> list[str]:
    return [
        f"This answer uses `{name}`, which fails its own checks. Fix that first: it may be the cause."
        for name in exercise.waits_for
    ]
