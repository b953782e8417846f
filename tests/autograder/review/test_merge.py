"""Two TAs, each with a copy of the folder."""

import shutil

from autograder.gradebook.book import Book
from autograder.gradebook.marker import Marker
from tests.autograder.gradebook.sample import grades


def first_question(out):
    return {name: row["question_1"] for name, row in grades(out).items()}


def test_marks_are_combined_and_disagreements_listed(cpsy, graded, tmp_path):
    ours = cpsy.out
    cpsy("mark", ours, "ada", "question_1", 0)
    theirs = shutil.copytree(ours, tmp_path / "theirs")
    cpsy("mark", theirs, "ada", "question_1", 2)  # a correction of a mark that both had
    for out, points in ((ours, 1), (theirs, 0.5)):
        cpsy("mark", out, "ben", "question_1", points, "--reason", f"Worth {points}.")
        cpsy("mark", out, "cy", "question_1", 1.5)
    cpsy("mark", theirs, "Zoë", "question_1", 1)

    for _ in range(2):
        said = cpsy("merge", ours, theirs)
        assert "Disagreements: 1." in said and "ben, question_1" in said
        assert "counts now: 1 point, “Worth 1.”" in said and "0.5 points, “Worth 0.5.”" in said
        assert first_question(ours) == {"ada": "2", "ben": "1", "cy": "1.5", "Zoë": "1"}

    book = Book(ours)
    ((_, other),) = book.history.disagreements()
    Marker(book, book.run(), "Kim").restore(other.id)
    cpsy("mark", ours, "Zoë", "question_1", "--clear")
    assert "Disagreements: 0." in cpsy("merge", theirs, ours) and "Disagreements: 0." in cpsy(
        "merge", ours, theirs
    )
    assert (
        first_question(ours) == first_question(theirs) == {"ada": "2", "ben": "0.5", "cy": "1.5", "Zoë": ""}
    )


def test_another_assignment_is_refused(cpsy, graded, tmp_path):
    cpsy("grade", "other", graded, "--out", tmp_path / "other")
    assert "holds the grades of other" in cpsy("merge", cpsy.out, tmp_path / "other", code=1)
    assert "holds no grades" in cpsy("merge", cpsy.out, tmp_path / "nowhere", code=1)
    assert not (tmp_path / "nowhere").exists()
