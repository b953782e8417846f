"""Sentences and numbers that more than one report shows."""

from autograder.grade.record import ExerciseResult

NOT_YOUR_FAULT = (
    "This exercise has no score yet: the fault is the grader's, not yours. Please tell the staff."
)


def number(points: float) -> float:
    return round(points, 4) + 0.0  # never -0.0


def follow_through_note(exercise: ExerciseResult) -> str:
    if not exercise.put_right:
        return ""
    helpers = " and ".join(f"`{name}`" for name in exercise.put_right)
    return (
        f"`{exercise.name}` calls your {helpers}, which is not right yet. So that one mistake is charged once, "
        "it was judged again with that helper put right, and this score is from that run."
    )
