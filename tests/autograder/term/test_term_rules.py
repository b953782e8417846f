"""Dropping, joining and excusing, with no LMS."""

import itertools
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from autograder.gradebook.book import Book
from autograder.gradebook.term import Score, TermGrade, TermRules
from autograder.gradebook.term_people import People
from autograder.intake.people import Student
from tests.autograder.gradebook.sample import GRAND_MEAN, edit, folder_of, notebook, rows
from tests.toy import cpsy as run_cpsy
from tests.toy import saved

SCORES = st.tuples(st.integers(0, 60), st.integers(1, 50), st.integers(1, 9))  # some above the maximum


@given(st.lists(SCORES, min_size=1, max_size=7), st.integers(0, 8))
def test_no_other_choice_of_dropped_scores_is_better(drawn, count):
    scores = [Score(str(n), most, w, is_handed_in=True, points=got) for n, (got, most, w) in enumerate(drawn)]
    best = max(
        100 * sum(w * got / most for got, most, w in kept) / sum(w for _, _, w in kept)
        for kept in itertools.combinations(drawn, max(len(drawn) - count, 1))
    )
    grade = TermGrade(Student("ada"), TermRules(drop_lowest=count), scores=scores)
    assert grade.percent == pytest.approx(best, abs=1e-4)


@pytest.mark.parametrize(
    ("lists", "people"),
    [
        ([[Student("roeada_1", canvas_id="1")], [Student("poeada_1", canvas_id="1")]], 1),
        (
            [
                [Student("a", sid="007")],
                [Student("b", canvas_id="1")],
                [Student("c", sid="7", canvas_id="1")],
            ],
            1,
        ),
        ([[Student("aroe")], [Student("aroe@x.edu", email="aroe@x.edu")]], 1),
        ([[Student("alex", sid="1")], [Student("alex", sid="2")], [Student("alex", sid="2")]], 2),
        ([[Student("a", "Ada Roe", lms_id="81")], [Student("b", "Roe, Ada", lms_id="95")]], 1),
        ([[Student("a", "Ada Roe", sid="1")], [Student("b", "Ada Roe", sid="2")]], 2),
        ([[Student(n, "Ada Roe", lms_id=n) for n in "12"], [Student("3", "Ada Roe", lms_id="3")]], 3),
    ],
)
def test_who_is_one_person(lists, people):
    assert len(People(lists).entries()) == people


@pytest.fixture(scope="module")
def graded(tmp_path_factory, _own_key_cache):

    root = tmp_path_factory.mktemp("graded")
    work = {
        "toy": {"ada": notebook(answers=()), "ben_roe": notebook(**GRAND_MEAN, answers=())},
        "other": dict.fromkeys(["ada", "ben_poe", "=<b>cy"], saved(assignment="other")),
    }
    for name, files in work.items():
        folder = folder_of(root / name, {f"{who}.ipynb": data for who, data in files.items()})
        assert run_cpsy("grade", name, folder, "--out", root / "grades" / name).returncode == 0
    return root / "grades"


@pytest.fixture
def folders(graded, tmp_path):
    return sorted(shutil.copytree(graded, tmp_path / "grades").iterdir())


def table(cpsy):
    return {row["student"]: row for row in rows(cpsy.out / "term.csv")}


def test_plain_files_are_joined_by_name_or_by_hand_and_names_stay_text(cpsy, folders):
    said = cpsy("term", *folders, folders[0], "--out", cpsy.out)
    assert "ben_roe: other is missing" in said and "no file to upload" in said
    cpsy("term", *folders, "--out", cpsy.out, "--same", "ben_roe=ben_poe")
    assert {who: row["total"] for who, row in table(cpsy).items()} == {
        "'=<b>cy": "1",
        "ada": "11",
        "ben_roe": "7",
    }
    assert "<b>" not in (cpsy.out / "term.html").read_text("utf-8")
    assert "bob is in none of" in cpsy("term", *folders, "--out", cpsy.out, "--same", "bob=ada", code=1)
    assert "two grades for other" in cpsy(
        "term", *folders, "--out", cpsy.out, "--same", "ben_poe=ada", code=1
    )


def test_an_excusal_needs_neither_work_nor_a_roster_and_can_be_undone(cpsy, folders):
    other, toy = folders
    assert "toy has nobody called ben_poe" in cpsy("excuse", toy, "ben_poe")
    cpsy("excuse", toy, "nobody")
    assert "ada is excused from other" in cpsy("excuse", other, "ADA", "--reason", "Ill")
    assert "excusal of nobody from toy was not applied" in cpsy("term", *folders, "--out", cpsy.out)
    ada, ben = table(cpsy)["ada"], table(cpsy)["ben_poe"]
    assert (ben["excused"], ben["missing"], ben["percent"]) == ("toy", "", "100")
    assert (ada["other"], ada["total"], ada["out_of"]) == ("", "10", "13")
    cpsy("excuse", other, "ada", "--clear")
    assert "has not excused ada" in cpsy("excuse", other, "ada", "--clear", code=1)
    cpsy("term", *folders, "--out", cpsy.out)
    assert table(cpsy)["ada"]["total"] == "11"


def test_copies_that_disagree_on_an_excusal_say_so(cpsy, folders, tmp_path):
    copy = shutil.copytree(folders[1], tmp_path / "copy")
    cpsy("excuse", folders[1], "ada", "--reason", "Ill")
    cpsy("excuse", copy, "ada", "--reason", "Away")
    assert "excused, “Away”" in cpsy("merge", folders[1], copy)


def test_weights_must_name_every_assignment_and_no_other(cpsy, folders):
    settings = cpsy.own_course().parent / "course.toml"
    edit(settings, "[limits]", "term.weights = { toy = 1 }\n[limits]")
    assert "give a weight to other too" in cpsy("term", *folders, "--out", cpsy.out, code=1)
    edit(settings, "toy = 1", "toy = 1, othr = 0")
    assert "there is no assignment othr" in cpsy("term", *folders, "--out", cpsy.out, code=1)
    assert not cpsy.out.exists()
    edit(settings, "othr = 0 }", "other = 0 }\nlate.per_day = 0.5")
    assert "late policy of toy has changed" in cpsy("term", *folders, "--out", cpsy.out)
    assert (table(cpsy)["ben_roe"]["total"], table(cpsy)["ben_roe"]["missing"]) == ("46.1538", "")


def test_a_fault_of_the_grader_is_neither_a_zero_nor_dropped(cpsy, folders):
    edit(cpsy.own_course().parent / "course.toml", "[limits]", "term.drop_lowest = 1\n[limits]")
    book = Book(folders[0])
    graded = book.stored("ada")
    graded.result.exercises[0].fault = "The check raised an error."
    book.save_graded("ada", graded)
    assert "the grader failed" in cpsy("term", *folders, "--out", cpsy.out, code=1)
    assert (table(cpsy)["ada"]["total"], table(cpsy)["ben_roe"]["total"]) == ("", "6")


def test_a_folder_without_grades_is_refused(cpsy, folders, tmp_path):
    assert "holds no grades" in cpsy("term", *folders, tmp_path / "typo", "--out", cpsy.out, code=1)


def test_sections_that_were_graded_apart_share_a_column(cpsy, folders, tmp_path):
    section = folder_of(tmp_path / "evening", {"ben_poe.ipynb": notebook(answers=())})
    cpsy("grade", "toy", section, "--out", tmp_path / "second")
    cpsy("term", *folders, tmp_path / "second", "--out", cpsy.out)
    assert [table(cpsy)[who]["toy"] for who in ("ada", "ben_poe", "ben_roe")] == ["10", "10", "6"]


@pytest.mark.parametrize(
    ("lms", "roster", "row"),
    [
        (
            "moodle",
            "Identifier,Full name,Email address,Grade\nParticipant 5,Ada Roe,ada@example.edu,",
            "Ada Roe,,ada@example.edu,1,10,78.57",
        ),
        (
            "blackboard",
            "Last Name,First Name,Username,Availability\nRoe,Ada,ada,Yes",
            "Roe,Ada,ada,,1,10,78.57",
        ),
        ("brightspace", "OrgDefinedId,Username,End-of-Line Indicator\n#07,#ada,#", "#07,#ada,1,10,78.57,#"),
    ],
)
def test_the_upload_is_for_the_lms_of_the_roster(cpsy, folders, tmp_path, lms, roster, row):
    (tmp_path / "roster.csv").write_text(roster)
    cpsy("term", *folders, "--out", cpsy.out, "--roster", tmp_path / "roster.csv")
    assert (cpsy.out / f"term-{lms}.csv").read_text().splitlines()[1:] == [row]
    cpsy("term", *folders, "--out", cpsy.out)
    assert sorted(path.name for path in cpsy.out.iterdir()) == ["term.csv", "term.html"]
