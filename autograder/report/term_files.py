"""What `cpsy term` writes and prints."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from autograder.gradebook.term import Score, TermGrade
from autograder.report import grade_file, pages
from autograder.report.grade_file import Cell, Column, Sheet
from autograder.report.term_overview import FALL, RECENT, TermOverview, names, notes
from autograder.report.terminal import MAX_LISTED, say
from autograder.report.wording import counted, points

NO_UPLOAD = "There is no file to upload, as no student has an ID in an LMS. Give its export as `--roster`."


def sheet(term: TermOverview) -> bytes:
    lines: list[Sequence[Cell]] = [
        ["student", *(part.run.assignment for part in term.parts), "total", "out_of", "percent"]
        + ["slip_days_used", "slip_days_left", "dropped", "excused", "missing", "unmarked"]
        + ["name", "sid", "email", "notes"]
    ]
    for grade in term.grades:
        student, excused = grade.student, [each for each in grade.scores if each.is_excused]
        lines.append(
            [student.id, *(None if each.is_excused else each.points for each in grade.scores)]
            + [grade.total, grade.out_of, grade.percent, grade.slip_days_used, grade.slip_days_left]
            + [names(each) for each in (grade.dropped, excused, grade.missing, grade.unmarked)]
            + [student.name, student.sid, student.email, " ".join(notes(grade))]
        )
    return grade_file.to_text(lines).encode()


def upload(term: TermOverview, title: str, missing_as_zero: bool, unmarked_as_zero: bool) -> Sheet | None:
    """An LMS may take a blank as a change, so whoever has no final total has no row."""
    ready, held = list[TermGrade](), dict[str, list[TermGrade]]()
    for grade in term.grades:
        reasons = list(_held_back(grade, missing_as_zero, unmarked_as_zero))
        ready += [] if reasons else [grade]
        for reason in reasons:
            held.setdefault(reason, []).append(grade)
    titles = [part.column or part.run.canvas_column or part.run.outline.title for part in term.parts]
    counts = Counter([*titles, title])
    columns = [
        Column(
            heading if counts[heading] == 1 else part.run.assignment,
            part.run.outline.points,
            {grade.student.id: _for_upload(grade.scores[index]) for grade in ready},
        )
        for index, (part, heading) in enumerate(zip(term.parts, titles))
    ]
    columns.append(Column(title, 100, {grade.student.id: grade.percent for grade in ready}))
    if not (file := grade_file.grade_file(term.roster, [grade.student for grade in term.grades], columns)):
        term.notices.append(NO_UPLOAD)
        return None
    term.notices += [f"Left out of the upload: {_listed(who)}. {reason}" for reason, who in held.items()]
    if file.unplaced:
        listed = ", ".join(each.id for each in file.unplaced)
        term.notices.append(f"Left out of the upload: {listed}. They have no ID of their own in the LMS.")
    term.notices += file.notices
    if new := [each.title for part, each in zip(term.parts, columns) if not part.column]:
        term.notices.append(
            f"No column of the roster fits {', '.join(new)}, so the upload may make new ones. "
            "If the LMS has other titles for them, give each to its `cpsy grade` as `--column`."
        )
    unequal = [part.run.assignment for part in term.parts if part.has_unequal_groups]
    if unequal and term.roster.lms == "canvas":
        term.notices.append(
            f"Members of a group have different scores in {', '.join(unequal)}. Canvas gives the whole group "
            'the last one, unless the assignment has "Assign grades to each student individually" ticked.'
        )
    return file


def _held_back(grade: TermGrade, missing_as_zero: bool, unmarked_as_zero: bool) -> Iterator[str]:
    if not grade.is_enrolled:
        yield "They are not on the roster. For today's, give `--roster`."
    elif grade.total is None:
        yield "They have no total."
    else:
        if grade.missing and not missing_as_zero:
            yield "Work is missing. To upload it as 0, give `--missing-as-zero`."
        if grade.unmarked and not unmarked_as_zero:
            yield "Answers are unmarked. To upload them as 0, give `--unmarked-as-zero`."


def _for_upload(score: Score) -> grade_file.Score:
    return grade_file.EXCUSED if score.is_excused else 0.0 if score.is_missing else score.points


def page(term: TermOverview) -> bytes:
    template = pages.templates().get_template("term.html")
    return template.render(term=term, run=term, counted=counted, RECENT=RECENT, FALL=FALL).encode(
        errors="replace"
    )


def show(term: TermOverview, out: Path, file: Sheet | None) -> None:
    listed = ", ".join(part.run.assignment for part in term.parts)
    say(f"{counted(len(term.grades), 'student')} in {listed}. The median is {points(term.median)}%.")
    say(term.rules_in_words)
    if term.open_work:
        say("Not final", style="bold")
        say(*(f"  {_listed(who)}: {note}" for note, who in term.open_work))
    if behind := term.behind:
        say("Falling behind", style="bold")
        say(*(f"  {grade.student.id}: {' '.join(reasons)}" for grade, reasons in behind[:MAX_LISTED]))
        if len(behind) > MAX_LISTED:
            say(f"  and {len(behind) - MAX_LISTED} more, on the page")
    say(*term.notices, style="yellow")
    say(f"Page:   {out / 'term.html'}", f"Totals: {out / 'term.csv'}")
    if file:
        say(f"Upload: {out / f'term-{file.name}'} ({len(file.written)} of {len(term.grades)} students)")


def _listed(grades: Sequence[TermGrade]) -> str:
    more = f" and {len(grades) - MAX_LISTED} more" if len(grades) > MAX_LISTED else ""
    return ", ".join(each.student.id for each in grades[:MAX_LISTED]) + more
