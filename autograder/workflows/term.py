"""`cpsy term`, from the assignments' gradebooks to the term's files."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from autograder.course.model import Course
from autograder.errors import StaffError
from autograder.formgrader.marks import current_marks
from autograder.gradebook.book import Book
from autograder.gradebook.final_grade import final_grades
from autograder.gradebook.lateness import Policy, due_order
from autograder.gradebook.records import Marks, Run
from autograder.gradebook.term import Score, TermGrade, TermRules
from autograder.gradebook.term_excusals import column_in, excused_by_command, excused_in_lms
from autograder.gradebook.term_people import People, latest, make_ids_distinct
from autograder.intake.lms import GRADE_FILES
from autograder.intake.roster import Roster, read_roster
from autograder.report import term_files
from autograder.report.term_overview import Part, TermOverview


@dataclass(frozen=True)
class Options:
    rosters: Sequence[Path] = ()
    same: Sequence[tuple[str, str]] = ()
    column: str = "Term total"
    missing_as_zero: bool = False
    unmarked_as_zero: bool = False
    behind: float = 60


@dataclass(frozen=True)
class _Folder:
    book: Book
    run: Run
    marks: Marks


def total_term(course: Course, paths: Sequence[Path], out: Path, options: Options) -> TermOverview:
    folders = _read(paths, out)
    runs = [each.run for each in folders]
    rules = TermRules(**course.settings.term.model_dump())
    _check_weights(course, rules, runs)
    stored = next((run.roster for run in reversed(runs) if run.roster.people), Roster())
    roster = read_roster(options.rosters) if options.rosters else stored
    people = _people(runs, roster, options)
    grades = _students(people, runs, roster, rules)
    term = TermOverview(course.settings.title, rules, roster, options.behind)
    term.label = next((run.label for run in runs if run.label), "")
    term.notices += [*_changed_settings(course, runs), *people.notices]
    for name in dict.fromkeys(run.assignment for run in runs):  # in order, as slip days are spent
        own = {n: each for n, each in enumerate(folders) if each.run.assignment == name}
        _add_assignment(term, own, people, grades, bool(options.rosters))
    term.grades = sorted(grades.values(), key=lambda each: (each.student.id.casefold(), each.student.id))

    sheet = term_files.upload(term, options.column, options.missing_as_zero, options.unmarked_as_zero)
    files = {"term.csv": term_files.sheet(term), "term.html": term_files.page(term)}
    files |= {f"term-{sheet.name}": sheet.text.encode()} if sheet else {}
    out.mkdir(parents=True, exist_ok=True)
    for name in {f"term-{each}" for each in GRADE_FILES} - set(files):  # it could be uploaded by mistake
        (out / name).unlink(missing_ok=True)
    for name, data in files.items():
        (out / name).write_bytes(data)
    term_files.show(term, out, sheet)
    return term


def _read(paths: Sequence[Path], out: Path) -> list[_Folder]:
    """In order of due date."""
    if out.exists() and not out.is_dir():
        raise StaffError(f"{out} is a file, and --out must name a folder.")
    folders = []
    for place, path in {path.resolve(): path for path in paths}.items():
        book = Book(path)
        if place != out.resolve() or book.exists() or len(paths) == 1:  # grades/* may take in the --out
            with book.editing() as run:
                folders.append(_Folder(book, run, current_marks(book)))
    return sorted(folders, key=lambda each: due_order(each.run.due, each.run.assignment))


def _check_weights(course: Course, rules: TermRules, runs: Sequence[Run]) -> None:
    names, place = {run.assignment for run in runs}, f"{course.solutions / 'course.toml'}: term.weights"
    if unknown := sorted(set(rules.weights) - names - set(course.assignments)):
        raise StaffError(
            f"{place}: there is no assignment {unknown[0]}. The course has: {', '.join(course.assignments)}."
        )
    if rules.weights and (without := sorted(names - set(rules.weights))):
        raise StaffError(f"{place}: give a weight to {', '.join(without)} too. A weight of 0 leaves one out.")


def _changed_settings(course: Course, runs: Sequence[Run]) -> Iterator[str]:
    for run in runs:
        if not (assignment := course.assignments.get(run.assignment)):
            yield (
                f"{run.assignment} is not in the course at {course.root}, whose [term] settings were used. "
                "For another course's, give `cpsy --course DIR term`."
            )
        elif (run.due, run.policy) != (assignment.settings.due, Policy(**assignment.settings.late_policy)):
            yield (
                f"The due date or late policy of {run.assignment} has changed since it was graded. "
                "The old one counts until you run its `cpsy grade` again."
            )


def _people(runs: Sequence[Run], roster: Roster, options: Options) -> People:
    """The roster's list comes after those of the runs."""
    enrolled = [each for each in roster.people if each.id not in roster.staff]
    people = People([*([*run.missing, *run.students] for run in runs), enrolled])
    for first, second in options.same:
        people.take_as_one(first, second)
    return people


def _students(people: People, runs: Sequence[Run], roster: Roster, rules: TermRules) -> dict[str, TermGrade]:
    """Each has the id of their latest work, as in that grades.csv, and their latest name."""
    with_work = {(n, each.id) for n, run in enumerate(runs) for each in run.students}
    grades = {}
    for id_, entries in people.entries().items():
        student = latest(entries.values())
        student.id = next((place[1] for place in reversed(entries) if place in with_work), student.id)
        is_enrolled = not roster.people or any(n == len(runs) for n, _ in entries)
        grades[id_] = TermGrade(student, rules, is_enrolled)
    make_ids_distinct([each.student for each in grades.values()])
    return grades


def _add_assignment(
    term: TermOverview,
    folders: dict[int, _Folder],
    people: People,
    grades: dict[str, TermGrade],
    is_roster_new: bool,
) -> None:
    """From its one folder, or from one for each section."""
    run = next(iter(folders.values())).run
    name, maximum = run.assignment, run.outline.points
    if any(each.run.outline.points != maximum for each in folders.values()):
        listed = " and ".join(str(each.book.out) for each in folders.values())
        raise StaffError(f"{listed} hold {name} with different maxima. Grade them again with one course.")
    # A pull from Canvas knows only its own assignment's column.
    pulled = run.roster.pulled.column if run.roster.pulled and not is_roster_new else ""
    part = Part(run, term.rules.weight(name, maximum), column_in(term.roster, run) or pulled)
    if term.rules.slip_days and part.weight and not run.due:
        term.notices.append(f"{name} has no `due` date, so it comes last when slip days are spent.")
    term.parts.append(part)
    excused = set[str]()
    for n, folder in folders.items():
        excused |= excused_by_command(folder.run, folder.marks, n, people, term.notices)
        excused |= excused_in_lms(folder.run, term.roster, is_roster_new, people, term.notices)
    scores = {id_: Score(name, maximum, part.weight, id_ in excused) for id_ in grades}
    sources, groups = dict[str, str](), defaultdict(list)
    for n, folder in folders.items():
        flagged = 0
        for final in final_grades(folder.book, folder.run, folder.marks, term.notices):
            id_, source = people.id_of((n, final.student.id)), f"{final.student.id} in {folder.book.out}"
            if id_ in sources:
                raise StaffError(
                    f"One student has two grades for {name}: {sources[id_]}, and {source}. "
                    "Name only one copy of a folder, and grade only one submission for each student."
                )
            sources[id_], scores[id_] = source, scores[id_].with_work(final, grades[id_].slip_days_left)
            groups[n, final.entry.students[0].id].append(scores[id_])
            flagged += bool(final.flags) and scores[id_].counts
        if flagged:
            term.notices.append(
                f"Flagged for a person to look at in {name}: {flagged}. See `cpsy review {folder.book.out}`."
            )
    part.has_unequal_groups = any(len({each.points for each in group}) > 1 for group in groups.values())
    for id_, score in scores.items():
        grades[id_].scores.append(score)
