"""Write every output from the stored results and the marks, one student at a time."""

import os
import re
import unicodedata
import zipfile
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from autograder.formgrader.marks import current_marks
from autograder.gradebook.book import Book
from autograder.gradebook.final_grade import ADJUSTMENT, FinalGrade, final_grades, mark_key
from autograder.gradebook.records import Move, Published, Run, digest
from autograder.intake.lms import GRADE_FILES
from autograder.report import pages, results_json, spreadsheets
from autograder.report.additions import add_lateness_and_answers, extra_test
from autograder.report.grade_file import Sheet
from autograder.report.overview import Overview

UNSAFE = r"[/\x00-\x1f]|^\.+$"
UNSAFE_SOMEWHERE = UNSAFE + r'|[<>:"\\|?*]|[. ]$'
STUDENT_FILES = ("results.json", "feedback.html")
MAX_NAME = 200  # bytes


def publish(book: Book, run: Run, unmarked_as_zero: bool = False) -> Overview:
    """The book must be locked."""
    current_marks(book)
    run.published_to, marks, folder = book.history.newest(), book.decided(), book.out / "students"
    folder.mkdir(exist_ok=True)
    ids = [student.id for student in run.students]
    portable = file_names(ids, everywhere=True)
    ignores_case = (book.out / "STUDENTS").exists()
    names = portable if ignores_case or os.name == "nt" else file_names(ids, everywhere=False)
    _remove_departed(book, run, names)
    overview = Overview(run)
    if not (unfinished := book.folder / "publishing").exists():
        unfinished.touch()
    else:  # the last time was cut short, so some students' files may be newer than `run` says
        forget_shown(run)
    with book.replacing(book.out / "feedback.zip") as part, zipfile.ZipFile(part, "w") as archive:
        for final in final_grades(book, run, marks, overview.notices):
            student = final.student.id
            now = Published(final.graded.work, final.automatic, names[student], _shown(final))
            paths = [folder / now.folder / name for name in STUDENT_FILES]
            if run.published.get(student) != now or not all(path.exists() for path in paths):
                (folder / now.folder).mkdir(exist_ok=True)
                book.write(paths[0], results_json.to_bytes(_document(final)))
                book.write(paths[1], pages.feedback(final, book.picture))
            archive.writestr(f"{portable[student]}.html", paths[1].read_bytes(), zipfile.ZIP_DEFLATED, 1)
            _note_moves(run, final, now)
            overview.add(final, names[student])
    book.write(book.out / "grades.csv", spreadsheets.grades(overview))
    _write_for_lms(book, spreadsheets.for_lms(overview, unmarked_as_zero))
    book.write(book.out / "report.html", pages.report(overview))
    run.finished = True
    book.save(run)
    unfinished.unlink()
    return overview


def _write_for_lms(book: Book, sheet: Sheet | None) -> None:
    """An earlier file under another name would be out of date, so it goes."""
    earlier = book.recall("grade_file", str) or "canvas.csv"
    if sheet:
        book.write(book.out / sheet.name, sheet.text.encode())
    if earlier in GRADE_FILES and (not sheet or sheet.name != earlier):
        (book.out / earlier).unlink(missing_ok=True)
        book.remember("grade_file", sheet.name if sheet else None)


def forget_shown(run: Run) -> None:
    """So that every student's files are written again."""
    for published in run.published.values():
        published.shown = ""


def file_names(ids: Sequence[str], everywhere: bool) -> dict[str, str]:
    """A student's own name where a file can have it. `everywhere` also suits Windows and macOS."""

    def key(name: str) -> str:
        return unicodedata.normalize("NFC", name).casefold() if everywhere else name

    counts, names = Counter(map(key, ids)), {}
    for student in ids:
        safe = re.sub(UNSAFE_SOMEWHERE if everywhere else UNSAFE, "_", student)
        safe = safe.encode()[:MAX_NAME].decode(errors="ignore")
        is_own = safe == student and counts[key(student)] == 1
        names[student] = student if is_own else f"{safe}-{digest(student)[:8]}"
    return names


def _remove_departed(book: Book, run: Run, names: dict[str, str]) -> None:
    for student, published in run.published.items():
        if names.get(student) != published.folder:
            with suppress(OSError):  # it is gone, or holds something that is not ours
                for name in STUDENT_FILES:
                    (book.out / "students" / published.folder / name).unlink(missing_ok=True)
                (book.out / "students" / published.folder).rmdir()


def _shown(final: FinalGrade) -> str:
    parts = (final.run.outline.digest, final.run.label, final.student, final.marks, final.rubrics, final.late)
    return digest(repr((*parts, final.graded)))


def _note_moves(run: Run, final: FinalGrade, now: Published) -> None:
    student = final.student.id
    before = run.published.get(student, now)
    for name in {**before.scores, **now.scores}:
        if before.scores.get(name) != now.scores.get(name):
            cause = "regraded" if before.work == now.work else "new work"
            cause += "; the override stands" if final.marked(name) is not None else ""
            run.moved.append(Move(student, name, before.scores.get(name), now.scores.get(name), cause))
    run.published[student] = now


def _document(final: FinalGrade) -> dict[str, Any]:
    """Gradescope's format, with whatever a person has marked."""
    outline, result = final.run.outline, final.graded.result
    document = results_json.results(result, outline.hidden_visibility)
    for name in final.scores:
        if (points := final.marked(name)) is not None:
            given = sum(test.get("score", 0) for test in document["tests"] if name in test["tags"])
            reason = final.marks[name].reason
            document["tests"].append(extra_test(f"{name}: set by staff", name, reason, points - given))
    document = add_lateness_and_answers(
        document | {"score": final.code}, final.late, hidden_visibility=outline.hidden_visibility
    )
    manual = [(mark_key(each), f"Question {each.number}", each.points) for each in outline.questions]
    for item, title, maximum in [*manual, (ADJUSTMENT, "Adjustment", 0)]:
        if (points := final.marked(item)) is not None:
            document["tests"].append(extra_test(title, item, final.marks[item].reason, points, maximum))
    return document if final.total is None else document | {"score": final.total}
