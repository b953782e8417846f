"""Tell a student why an answer was not run, or what it lacked."""

import sys
from dataclasses import replace

from autograder.grade import newer_python
from autograder.grade.key import AnswerKey
from autograder.grade.record import MAX_SHOWN_CODE, ExerciseResult
from cpsy_check.judging.ladder import Locate
from cpsy_check.reading.plan import Plan
from cpsy_check.reading.program import Program
from cpsy_check.running.trial import Trial
from cpsy_check.verdict import Status


def note_nothing_ran(result: ExerciseResult, plan: Plan, program: Program, key: AnswerKey) -> None:
    result.status, result.problem, result.is_untouched = (
        plan.status or Status.NOT_RUN,
        plan.problem,
        plan.is_untouched,
    )
    names = key.checks[result.name].calling.variables or [result.name]
    broken = [each.cell for each in program.broken if any(map(each.seems_to_bind, names))]
    unread = broken or [cell for cell in program.cells if cell.label == plan.text_cell]
    result.code = unread[-1].source[:MAX_SHOWN_CODE] if unread and not result.code else result.code
    if plan.status == Status.SYNTAX_ERROR and newer_python.is_newer_syntax(broken[-1].source):
        result.problem += f"\n{newer_python.SYNTAX}"
        result.not_loaded = f"is written for a newer Python than the grader's {newer_python.OURS}"
    elif plan.status == Status.SYNTAX_ERROR:
        result.not_loaded = "does not parse"
    elif plan.text_cell:
        result.not_loaded = "is in a text cell"
    elif plan.status == Status.MISSING:
        result.not_loaded = "is not defined"


def note_what_failed(
    result: ExerciseResult, trial: Trial, plan: Plan, program: Program, key: AnswerKey, locate: Locate
) -> None:
    """`plan` holds what the answer needs by name. What else failed in a replay is left unsaid."""
    needed = [entry for entry in trial.attempt.failed_statements if entry[0] in plan.statements]
    result.notes += [
        *replace(trial.attempt, failed_statements=needed).explanations(locate),
        *trial.plan.suspicions,
    ]
    lacking = [each.lacks for each in [*dict(needed).values(), *trial.attempt.outcomes] if each.lacks]
    if lacking:
        result.not_loaded = f"lacks `{lacking[0]}`"
    if any(
        name.partition(".")[0] in (*sys.stdlib_module_names, *key.installed) and "." in name
        for name in lacking
    ):
        result.not_loaded += f", which the grader's libraries, on {newer_python.OURS}, do not have"
        result.notes.append(newer_python.LIBRARY)
    elif any(
        newer_python.is_newer_syntax(each.cell.source)
        for each in program.broken
        if any(map(each.seems_to_bind, lacking))
    ):
        result.not_loaded += (
            f", whose code is written for a newer Python than the grader's {newer_python.OURS}"
        )
        result.notes.append(newer_python.SYNTAX)
