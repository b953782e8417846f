"""`cpsy quiz` on the toy course, with invented students."""

import re
import shutil
import sys

import pytest

from tests.autograder.gradebook.sample import GRAND_MEAN, NEGATIVE_WIDTH, edit, folder_of, notebook
from tests.autograder.quiz import sheets
from tests.toy import cpsy as in_its_own_process

MARKUP = "<img src=x onerror=alert(1)>"
STEPWISE = """def span(values):
    low = min(values)
    high = max(values)
    width = high - low
    return low, width"""
TALKATIVE = f"""def span(values: "TELLS") -> "TELLS":
    '''TELLS'''
    note = "TELLS"
    low: "TELLS" = min(values)  # TELLS
    print("TELLS", low)
    assert low <= values[0], "TELLS"
    if len(values) == 0:
        raise ValueError("{MARKUP}")
    return low, max(values) - low"""
WITH_A_HELPER = """from statistics import fmean
def middle_of(column):
    return fmean(column)
def centre(table):
    return table - np.array([middle_of(column) for column in table.T])"""
NOTHING = {name: f"def {name}(x):\n    return 0" for name in ("centre", "standardise", "span")}
CLASS = {
    "stepwise.ipynb": notebook(span=STEPWISE),
    "twin.ipynb": notebook(span=STEPWISE),
    f"{MARKUP}.ipynb": notebook(**NOTHING | {"span": TALKATIVE}),
    "helper.ipynb": notebook(**NOTHING | {"centre": WITH_A_HELPER}),
    "wrong.ipynb": notebook(**GRAND_MEAN, **NEGATIVE_WIDTH),
    "unreadable.ipynb": notebook()[:50],
}


@pytest.fixture(scope="module")
def printed(tmp_path_factory, _own_key_cache):
    root = tmp_path_factory.mktemp("quiz")
    (root / "roster.csv").write_text("Name,SID,Email\nAbsent Student,00417,absent@example.edu\n")
    folder_of(root / "class", CLASS)
    graded = in_its_own_process(
        "grade", "toy", "class", "--roster", "roster.csv", "--out", "grades", cwd=root
    )
    assert graded.returncode == 0, graded.stderr
    made = in_its_own_process("quiz", "grades", "--out", "quiz", "--jobs", 2, cwd=root)
    assert made.returncode == 0, made.stderr
    return root, sheets.read(root / "quiz"), made.stdout


def quiz_of(cpsy, tmp_path, files):
    cpsy.grade(folder_of(tmp_path / "class", files))
    said = cpsy("quiz", cpsy.out, "--out", tmp_path / "quiz")
    return sheets.read(tmp_path / "quiz"), said


def test_every_answer_in_the_key_is_what_the_printed_code_gives(printed):
    _, pages, _ = printed
    assert len(pages) == len(CLASS) + 1
    assert {each.kind for page in pages.values() for each in page} == {"result", "variable", "change", "slip"}
    for page in pages.values():
        assert 3 <= len(page) <= 4
        for question in page:
            sheets.check(question)


def test_a_page_is_on_the_students_own_code_with_their_helpers(printed):
    _, pages, _ = printed
    assert all(each.heading.startswith("Your") for name in ("stepwise", "helper") for each in pages[name])
    assert all("def middle_of(column):" in each.above for each in pages["helper"])


def test_whoever_has_no_working_answer_gets_the_references(printed):
    _, pages, said = printed
    for name in ("wrong", "unreadable", "Absent Student"):
        assert all(each.heading.startswith("The course's") for each in pages[name])
    assert re.search("only about the reference.*unreadable, wrong", said) and "deadline" in said


def test_a_function_with_a_slip_is_not_also_shown_without_it(printed):
    slips = [(page, each) for page in printed[1].values() for each in page if each.kind == "slip"]
    assert slips
    for page, slip in slips:
        others = [line for each in page if each is not slip for line in each.above + each.lines]
        assert not any(line.startswith(f"def {slip.name}(") for line in others)


def test_what_a_student_wrote_gives_nothing_away_and_stays_text(printed):
    root, pages, _ = printed
    assert any(MARKUP in line for each in pages[MARKUP] for line in each.lines)
    for name in ("quiz.html", "key.html"):
        text = (root / "quiz" / name).read_text("utf-8")
        assert "TELLS" not in text and "<img" not in text


def test_students_with_the_same_code_get_different_questions(printed):
    first, second = (
        {each.source.partition("</b>")[2] for each in printed[1][name]} for name in ("stepwise", "twin")
    )
    assert not first & second


def test_the_seed_alone_decides_the_pages(printed, cpsy, tmp_path):
    root = printed[0]
    cpsy("quiz", root / "grades", "--out", tmp_path / "again", "--jobs", 1, "--seed", 7)  # the course's
    cpsy("quiz", root / "grades", "--out", tmp_path / "other", "--seed", 0)
    for name in ("quiz.html", "key.html"):
        assert (tmp_path / "again" / name).read_bytes() == (root / "quiz" / name).read_bytes()
    assert all(page != printed[1][student] for student, page in sheets.read(tmp_path / "other").items())


@pytest.mark.browser
@pytest.mark.parametrize("paper", ["A4", "Letter"])
def test_each_student_has_one_sheet(printed, page, paper):
    root, pages, _ = printed
    page.goto((root / "quiz/quiz.html").as_uri())
    assert len(re.findall(rb"/Type /Page\b", page.pdf(format=paper))) == len(pages)


def test_student_code_runs_only_in_workers_and_a_crash_costs_only_that_function(cpsy, tmp_path):
    marks = "def span(values):\n    import sys\n    sys.quiz_ran_here = True\n    return min(values), np.ptp(values)"
    crashes = marks.replace(
        "sys.quiz_ran_here = True", "if len(values) != 4 and len(values) < 9: os._exit(1)"
    )
    crashes = crashes.replace("import sys", "import os")
    files = {"marks.ipynb": notebook(**NOTHING | {"span": marks}), "crashes.ipynb": notebook(span=crashes)}
    pages, _ = quiz_of(cpsy, tmp_path, files)
    assert any(each.heading.startswith("Your span") for each in pages["marks"])
    assert not hasattr(sys, "quiz_ran_here")
    assert len(pages["crashes"]) >= 3 and {each.name for each in pages["crashes"]} <= {
        "centre",
        "standardise",
    }


def test_the_stored_code_serves_when_the_files_have_changed_or_gone(cpsy, tmp_path):
    folder = folder_of(tmp_path / "class", {"ada.ipynb": notebook(**NOTHING | {"span": STEPWISE})})
    cpsy.grade(folder)
    edit(folder / "ada.ipynb", "high", "later")
    for message in ("Changed since they were graded: the files of ada", "could not be read again"):
        assert message in cpsy("quiz", cpsy.out, "--out", tmp_path / "quiz")
        own = [each for each in sheets.read(tmp_path / "quiz")["ada"] if each.heading.startswith("Your")]
        assert own and all("high" in "".join(each.lines) for each in own)
        shutil.rmtree(folder, ignore_errors=True)


def leave_as_functions(folder, *kept):
    for name in {"centre", "standardise", "span"} - set(kept):
        master = (folder / "toy.py").read_text()
        as_a_class = f"class {name}:\n    def __new__(cls, values):\n" + "".join(
            f"        {line}\n" for line in ("### BEGIN SOLUTION", "return values * 2", "### END SOLUTION")
        )
        (folder / "toy.py").write_text(re.sub(rf"(?s)def {name}\(.*?END SOLUTION\n", as_a_class, master))
        checks = folder / f"checks/{name}.py"
        checks.write_text(checks.read_text().partition("    alternatives=")[0] + ")\n")


def test_one_function_is_enough_but_staff_are_told(cpsy, tmp_path):
    leave_as_functions(cpsy.own_course(), "span")
    pages, said = quiz_of(cpsy, tmp_path, {"ada.ipynb": notebook(span=STEPWISE)})
    assert [each.heading for each in pages["ada"]] == ["Your span"] * 3
    assert "Too few exercises" in said and "`centre` is not a function written with `def`" in said


def test_an_exercise_that_a_test_cell_checks_is_left_out(cpsy, tmp_path):
    (cpsy.own_course() / "checks/span.py").write_text(
        "from autograder.checks import Test, Tests\n"
        "exercise = Tests(tests=[Test('assert span(np.array([1, 4])) == (1, 3)', points=2)])"
    )
    pages, said = quiz_of(cpsy, tmp_path, {"ada.ipynb": notebook()})
    assert "`span` is checked by its variables or by a test cell" in said
    assert len(pages["ada"]) >= 3 and "span" not in {each.name for each in pages["ada"]}


def test_an_assignment_without_functions_is_refused_with_the_reasons(cpsy, tmp_path):
    leave_as_functions(cpsy.own_course())
    cpsy.grade(folder_of(tmp_path / "class", {"ada.ipynb": notebook()}))
    said = cpsy("quiz", cpsy.out, "--out", tmp_path / "quiz", code=1)
    assert "toy has too few exercises for a quiz" in said and said.count("is not a function") == 3
    assert not (tmp_path / "quiz").exists()


def test_wrong_folders_and_courses_are_named(printed, cpsy, tmp_path):
    root = printed[0]
    assert "holds no grades" in cpsy("quiz", root / "class", "--out", tmp_path / "quiz", code=1)
    assert "must name a folder" in cpsy("quiz", root / "grades", "--out", root / "roster.csv", code=1)
    shutil.rmtree(cpsy.own_course())
    assert "--course COURSE" in cpsy("quiz", root / "grades", "--out", tmp_path / "quiz", code=1)
    assert not (tmp_path / "quiz").exists()
