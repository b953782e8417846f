"""What `cpsy audit` prints."""

import textwrap
from collections.abc import Sequence

from autograder.audit import run
from autograder.audit.mutation import Tally
from autograder.audit.rules import advice
from autograder.course.model import Assignment
from autograder.errors import StaffError

Chosen = dict[Assignment, list[str]]


def choose(assignments: Sequence[Assignment], wanted: Sequence[str] | None) -> Chosen:
    known = {name for assignment in assignments for name in assignment.exercises}
    if unknown := set(wanted or ()) - known:
        searched = ", ".join(each.name for each in assignments)
        raise StaffError(f"There is no exercise {min(unknown)} in {searched}.")
    return {
        assignment: [name for name in assignment.exercises if not wanted or name in wanted]
        for assignment in assignments
        if not wanted or set(wanted).intersection(assignment.exercises)
    }


def show_audit(chosen: Chosen, seeds: int, jobs: int) -> bool:
    """Whether everything passed."""
    failed = 0
    for assignment, names in chosen.items():
        print(assignment.name, flush=True)
        for name, problems in run.audit(assignment, names, seeds, jobs).items():
            failed += bool(problems)
            print(f"  {'FAIL' if problems else 'ok  '}  {name}")
            tips = [] if assignment.settings.strict_audit else advice(assignment, name)
            for problem in [*problems, *(f"advice, on {tip}" for tip in tips)]:
                print(textwrap.indent(problem, " " * 10))
    total = sum(map(len, chosen.values()))
    print(f"{total - failed} of {total} exercises pass the audit, over {seeds} seed{'s' * (seeds > 1)}.")
    return not failed


def show_mutation(chosen: Chosen, jobs: int) -> None:
    total = Tally(0, [], [])
    for assignment, names in chosen.items():
        for name, tally in run.mutate(assignment, names, jobs):
            total += tally
            print(f"{assignment.name} {name}: {tally}", flush=True)
            for mutant in tally.survivors:
                print(textwrap.indent(f"Still gets full marks: {mutant.label}\n{mutant.diff}\n", "    "))
            for mutant in tally.hidden_only:
                print(f"    Only hidden cases catch: {mutant.label}")
            for title, mutant in tally.stray_hints:
                print(f'    Gets the hint of "{title}": {mutant.label}')
            marked = assignment.checks(name).exercise.equivalent_labels
            for label in sorted(marked - {mutant.label for mutant in tally.equivalent}):
                print(f"    Marked equivalent, but no such change gets full marks: {label}")
    print(f"In all: {total}")
