"""The example course, with one question of each kind, from its master to its marks."""

import json
import shutil
import zipfile
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

from autograder.course.keys import answer_key, sandbox_for
from autograder.course.model import Course
from autograder.grade.grader import Grader
from autograder.intake.choose import read_work
from autograder.intake.written_answers import written_answers
from autograder.release.starter import solved, starter, to_bytes
from autograder.release.student import student_files
from autograder.sandbox import wire
from cpsy_check.values import plain

EXAMPLE = Path(__file__).parents[3] / "examples" / "every_kind"
NAME = "reaction_times"


@pytest.fixture(scope="module")
def assignment():
    return Course(EXAMPLE).assignment(NAME)


@pytest.fixture(scope="module")
def grader(assignment, _own_key_cache):
    key = answer_key(assignment)
    with sandbox_for(assignment) as sandbox:
        yield Grader(key, sandbox)


@pytest.fixture
def work(assignment, grader, tmp_path):
    def edited(edits, make=solved):
        notebook = make(assignment)
        for old, new in edits.items():
            [cell] = [cell for cell in notebook.cells if old in cell.source and cell.cell_type == "code"]
            cell.source = cell.source.replace(old, new)
        (tmp_path / "work.ipynb").write_bytes(to_bytes(notebook))
        return read_work([tmp_path / "work.ipynb"], grader.key)

    return edited


@pytest.fixture
def own_copy(cpsy, tmp_path):
    cpsy.course = shutil.copytree(EXAMPLE, tmp_path / "course")
    return cpsy.course / "solutions" / NAME


PIVOT = 'trials.pivot_table(values="ms", index="set_size", columns="search", aggfunc="mean")'
PLOT = 'axes.plot(means.index, means[search], "o-", label=search)'
PREDICT = "[np.polyval(lines[row.search], row.set_size) for row in table.itertuples()]"
SPREAD = 'spread = seconds(trials["ms"].std())'


@pytest.mark.parametrize(
    ("name", "edits", "score"),
    [
        ("spread", {SPREAD: "import statistics\nspread = statistics.stdev(trials.ms) / 1000"}, 2),
        (
            "spread",
            {
                SPREAD: "t = trials[['ms']] / 1e3\nt.rename(columns={'ms': 's'}, inplace=True)\nspread = t.s.std()"
            },
            2,
        ),
        ("spread", {"slowest = trials": "spread = 'reused'\nslowest = trials"}, 2),
        ("spread", {".std()": ".std(ddof=0)"}, 1.5),
        ("spread", {SPREAD: "spread = 0.3"}, 0),
        ("standard_error", {SPREAD: "spread = 0.3"}, 2),
        ("standard_error", {SPREAD: "spread = 0.3", "np.sqrt(len(trials))": "7"}, 0),
        ("means", {PIVOT: 'trials.groupby(["set_size", "search"]).ms.mean().unstack().iloc[::-1, ::-1]'}, 2),
        ("means", {PIVOT: f"{PIVOT}.set_axis([32, 16, 8, 4])"}, 0),
        ("effect", {'"about the same"': '"About the same."'}, 1),
        ("effect", {'"about the same"': '"much slower"'}, 0),
        ("effect", {'"about the same"': '["faster", "about the same"]'}, 0),
        (
            "effect",
            {'"about the same"': '"faster"', "slowest = t": 'effect = "about the same"\nslowest = t'},
            0,
        ),
        ("one_by_one", {'"serial"': '" Serial  search"'}, 1),
        ("one_by_one", {'"serial"': '"parallel"'}, 0),
        ("search_slope", {"raise ValueError(": "raise np.linalg.LinAlgError("}, 4),
        ("figure", {PLOT: "axes.scatter(means.index[::-1], means[search][::-1]); axes.axhline(400)"}, 3),
        ("figure", {'"mean"': '"max"'}, 3),
        ("figure", {"ylim=(0, 1500)": "ylim=(0, 1400)"}, 2),
        ("figure", {'xlabel="Items", ': ""}, 2),
        ("figure", {"means[search]": "means[search] * 0 + 500"}, 2),
        (
            "predict",
            {PREDICT: 'np.where(table.search == "feature", 460, 430 + 22 * table.set_size)[:, None]'},
            4,
        ),
        ("predict", {PREDICT: f"np.array({PREDICT}) + 90"}, 2),
        ("predict", {PREDICT: "[600] * len(table)"}, 0),
        ("slowest", {"nlargest": "nsmallest"}, 0),
    ],
)
def test_the_score_is_the_one_that_the_prompt_leads_to(grader, work, name, edits, score):
    assert grader.grade(work(edits), only=["spread", "means", name]).exercise(name).score == score


def test_the_master_gets_all_and_the_starter_nothing(grader, work):
    right, blank = grader.grade(work({})), grader.grade(work({}, starter))
    assert (right.score, right.points, right.concerns()) == (20, 20, [])
    assert blank.score == 0 and all(each.is_untouched for each in blank.exercises)


def test_another_error_than_the_expected_one_is_named(grader, work):
    result = grader.grade(work({"raise ValueError(": "raise KeyError("}), only=["search_slope"]).exercises[0]
    assert "should raise ValueError. Your code raised KeyError" in result.cases[1].message


def test_feedback_does_not_give_a_value_away(grader, work):
    [result] = grader.grade(work({SPREAD: "spread = 0.3"}), only=["spread"]).exercises
    assert result.cases[-1].message == "`spread` is 0.3, which is not right."


def test_no_right_answer_reaches_students_and_no_label_a_worker(
    assignment, grader, work, monkeypatch, tmp_path
):
    files = student_files(assignment)
    (tmp_path / "w.whl").write_bytes(next(data for name, data in files.items() if name.endswith(".whl")))
    public = (
        next(zipfile.Path(tmp_path / "w.whl", "every_kind_student/_assignments/").iterdir())
        / "public_checks.json"
    )
    shipped = public.read_text() + files[f"{NAME}.ipynb"].decode()
    right = grader.key.checks["spread"].cases[-1].expected["spread"]
    assert f"{right:.6f}"[:-1] not in shipped and "serial search" not in shipped and "effect = ..." in shipped
    for name in ("spread", "means", "effect", "one_by_one"):
        assert [case["expected"] for case in plain.loads(public.read_bytes())["checks"][name]["cases"]] == [
            None
        ]
    assert {"trials.csv", "units.py"} < set(files) and not any("later" in name for name in files)

    sent, send = [], wire.send
    monkeypatch.setattr(wire, "send", lambda pipe, data: (sent.append(data), send(pipe, data)))
    grader.grade(work({PREDICT: f"np.array({PREDICT}) + 90", "nlargest": "nsmallest"}))
    labels = grader.key.checks["predict"].cases[-1].facts["labels"]
    secrets = [labels.tobytes()[:32], assignment.held_out["later_trials.csv"].read_bytes()[30:90]]
    secrets += [
        grader.key.checks["slowest"].cases[-1].facts["conditions"][0]["judged"].partition("== ")[2].encode()
    ]
    assert len(sent) > 20 and not any(secret in data for secret in secrets for data in sent)


def test_code_for_a_marker_is_found_and_its_blank_is_not(grader, work):
    done, blank = (
        written_answers(work({}, make), grader.key)[0]["readable_figure"] for make in (solved, starter)
    )
    assert done.text.startswith("````python\nfigure, axes") and PLOT in done.text and not blank.text
    assert "- 0.5 points: the y axis" in grader.key.questions[0].model_answer


def test_the_demo_makes_a_class_of_every_kind(cpsy):
    cpsy.course = EXAMPLE
    cpsy("demo", "--out", cpsy.out)
    assert json.loads((cpsy.out / "students/sample_other_methods/results.json").read_text())["score"] == 20


def test_the_example_passes_its_audit(cpsy):
    cpsy.course = EXAMPLE
    assert "9 of 9 exercises pass" in cpsy("audit", "--seeds", 1)


@pytest.mark.parametrize(("make", "said"), [(solved, "ready to submit"), (starter, "`spread`: not started")])
def test_the_notebook_runs_to_its_end(assignment, tmp_path, make, said):
    for name, data in student_files(assignment).items():
        (tmp_path / name).write_bytes(data)
    (tmp_path / f"{NAME}.ipynb").write_bytes(to_bytes(notebook := make(assignment)))
    NotebookClient(notebook, kernel_name="python3").execute(cwd=tmp_path)
    assert said in notebook.cells[-1].outputs[0].data["text/plain"]


def test_a_table_of_30000_rows_beside_a_notebook_master(cpsy, tmp_path, caplog):
    folder = cpsy.own_course().parent / "big"
    (folder / "checks").mkdir(parents=True)
    rows = [f"{n},{n * 7919 % 1009},{'ab'[n % 2]}{',0.123456789' * 12}" for n in range(30_000)]
    (folder / "rows.csv").write_text("\n".join(["id,amount,kind," + ",".join("cdefghijklmn"), *rows]))
    (folder / "notes.txt").write_text("For staff.")
    (folder / "assignment.toml").write_text('packages = ["pandas"]')
    (folder / "checks/scaled.py").write_text(
        "from autograder.checks import Value\nexercise = Value(points=2)"
    )
    cells = [
        nbformat.v4.new_markdown_cell("# Big"),
        nbformat.v4.new_code_cell('import pandas as pd\nrows = pd.read_csv("rows.csv")'),
        nbformat.v4.new_code_cell("scaled = rows.assign(amount=rows.amount / 7)  # SOLUTION"),
        nbformat.v4.new_markdown_cell(
            '<!-- written="why" points=1 -->\nWhy?\n### BEGIN SOLUTION\nSo.\n### END SOLUTION'
        ),
    ]
    nbformat.write(nbformat.v4.new_notebook(cells=cells), folder / "big.ipynb")
    cpsy("bundle", "big", "--out", tmp_path)
    assert "notes.txt reaches nobody" in caplog.text
    with zipfile.ZipFile(tmp_path / "big-student.zip") as archive:
        assert "rows.csv" in archive.namelist() and "notes.txt" not in archive.namelist()
        blank = archive.read("big.ipynb").decode()
    (tmp_path / "in").mkdir()
    for student, code in {"right": "rows.assign(amount=rows.amount / 7)[::-1]", "wrong": "rows"}.items():
        (tmp_path / f"in/{student}.ipynb").write_text(blank.replace("scaled = ...", f"scaled = {code}"))
    cpsy("grade", "big", tmp_path / "in", "--out", cpsy.out)
    results = [
        json.loads((cpsy.out / f"students/{each}/results.json").read_text()) for each in ("right", "wrong")
    ]
    assert [each["score"] for each in results] == [2, 0]


def test_bundle_refuses_a_key_in_the_public_checks(cpsy, tmp_path):
    folder = cpsy.own_course()
    master = folder / "toy.py"
    master.write_text(f"{master.read_text()}\n# %%\ndef pick():\n    return 'b'  # SOLUTION\n")
    (folder / "checks/pick.py").write_text(
        "from autograder.checks import Case, Exercise\n"
        "exercise = Exercise(points=1, public=lambda _: [Case('one')], hidden=lambda _: [Case('two')])"
    )
    assert "the public checks hold the one right answer" in cpsy("bundle", "toy", "--out", tmp_path, code=1)
    assert not list(tmp_path.glob("*.zip"))


def test_bundle_refuses_held_out_data_among_the_students_files(cpsy, own_copy, tmp_path):
    shutil.copy(own_copy / "held_out/later_trials.csv", own_copy / "files/more.csv")
    assert "more.csv is a copy of held_out/later_trials.csv" in cpsy("bundle", "--out", tmp_path, code=1)


def test_few_mistakes_are_advice_unless_the_course_says_otherwise(cpsy):
    checks = cpsy.own_course() / "checks/centre.py"
    checks.write_text(checks.read_text().replace("    alternatives=[column_by_column],\n", ""))
    audit = ("audit", "toy", "--exercise", "centre", "--seeds", 1)
    assert "FAIL" in cpsy(*audit, code=1)
    settings = cpsy.course / "solutions/course.toml"
    settings.write_text(settings.read_text().replace("strict_audit = true", ""))
    assert "advice, on alternatives: There is none" in cpsy(*audit)
