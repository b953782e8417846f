"""Who is excused from one assignment of a term. Students are given by their ids in `People`."""

from dataclasses import replace

from autograder.gradebook.excusals import own_column
from autograder.gradebook.records import Marks, Run
from autograder.gradebook.term_people import People
from autograder.intake.roster import Roster


def column_in(roster: Roster, run: Run) -> str:
    """The assignment's heading in a roster that may be later than its own. Empty unless exactly one fits."""
    if own_column(run) in roster.columns:
        return own_column(run)
    return own_column(replace(run, roster=replace(roster, pulled=None)))


def excused_in_lms(run: Run, roster: Roster, is_new: bool, people: People, notices: list[str]) -> set[str]:
    """By the term's roster, and by the assignment's own unless the term's `is_new` and has its column."""
    column = column_in(roster, run)
    columns = [(roster, column), *([] if is_new and column else [(run.roster, own_column(run))])]
    if not any(heading for _, heading in columns) and (
        others := [heading for each, _ in columns for heading, who in each.excused.items() if who]
    ):
        notices.append(
            f"No column of the roster is known to be {run.assignment}'s, so its excusals were not read. "
            f"There are some under {', '.join(dict.fromkeys(others))}. "
            "Give its title to `cpsy grade` as `--column`."
        )
    return {
        id_
        for id_, entries in people.entries().items()
        if any(each.excuses(student, heading) for each, heading in columns for student in entries.values())
    }


def excused_by_command(run: Run, marks: Marks, number: int, people: People, notices: list[str]) -> set[str]:
    """`number` is that of the run's list. Someone who handed nothing in may be known only to another one."""
    listed, excused = {each.id for each in [*run.missing, *run.students]}, set()
    for typed in marks.excused:
        name = run.merged.get(typed, typed)
        found = [people.id_of((number, name))] if name in listed else people.called(name)
        if len(found) == 1:
            excused.add(found[0])
        else:
            problem = f"{len(found)} students fit that name" if found else "no student is called that"
            notices.append(
                f"The excusal of {typed} from {run.assignment} was not applied: {problem}. "
                "Remove it with `cpsy excuse --clear`, and give it again."
            )
    return excused
