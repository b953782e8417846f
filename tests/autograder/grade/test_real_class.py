"""One batch that mixes every kind of submission, graded by the real command."""

import csv
import json
import os
import re
import sys
from pathlib import Path

import psutil
import pytest

from tests.autograder.grade.kinds import LEFT_BEHIND, every_kind
from tests.toy import cpsy, write_files

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Several of these need Linux's confinement.")
EXERCISES = ("centre", "standardise", "span")


class Batch:
    def __init__(self, root):
        self.root, self.kinds = root, every_kind(root / "class")
        for name, kind in self.kinds.items():
            write_files(root / "class" / name, kind.files)
        (root / "tmp").mkdir()
        self.run = self.grade("out", jobs=4)

    def grade(self, out, jobs):
        options = ["--out", self.root / out, "--jobs", jobs, "--timeout", 2]
        return cpsy(
            "grade", "toy", self.root / "class", *options, env=os.environ | {"TMPDIR": str(self.root / "tmp")}
        )

    def folder(self, name, out="out"):
        return next(
            f
            for f in (self.root / out / "students").iterdir()
            if f.name == name or "markup" in name and "markup" in f.name
        )

    def results(self, name, out="out"):
        return json.loads((self.folder(name, out) / "results.json").read_bytes())

    def rows(self, out="out"):
        with (self.root / out / "grades.csv").open(encoding="utf-8-sig", newline="") as file:
            return {row["student"].lstrip("'"): row for row in csv.DictReader(file)}


@pytest.fixture(scope="module")
def batch(tmp_path_factory):
    return Batch(tmp_path_factory.mktemp("batch"))


def text_of(results, visible_only=False):
    tests = [test for test in results["tests"] if test["visibility"] == "visible" or not visible_only]
    return "\n".join([results["output"], *(test["output"] for test in tests)])


@pytest.mark.parametrize("name", every_kind(Path("class")))
def test_each_kind_gets_its_score_and_message(batch, name):
    kind, results, row = batch.kinds[name], batch.results(name), batch.rows()[name]
    scores = tuple(
        sum(test["score"] for test in results["tests"] if each in test["tags"]) for each in EXERCISES
    )
    assert scores == kind.scores, text_of(results)
    assert [float(row[each]) for each in EXERCISES] == list(kind.scores)
    assert results["score"] == float(row["total"]) == sum(kind.scores)
    scored = [test for test in results["tests"] if "score" in test]
    assert all(0 <= test["score"] <= test["max_score"] for test in scored)
    assert sum(test["max_score"] for test in scored) == 10
    for phrase in kind.says:
        assert phrase in text_of(results)
    if kind.flagged:
        assert kind.says[0] in row["flags"]
    if kind.scores == (4, 4, 2):
        assert not row["flags"]
    for exercise in EXERCISES:
        text = "\n".join(test["output"] for test in results["tests"] if exercise in test["tags"])
        assert "Not run" not in text or re.search(
            rf"`{exercise}` (timed|crashed|ended|started|wrote|ran)", text
        )


def test_an_untouched_starter_is_flagged(batch):
    assert "untouched starter" in batch.rows()["starter"]["flags"]


def test_the_run_succeeds_and_leaves_nothing_behind(batch):
    assert batch.run.returncode == 0, batch.run.stderr
    assert "Traceback" not in batch.run.stderr
    assert "Landlock" in batch.run.stdout and "NOT" not in batch.run.stdout
    assert not list((batch.root / "tmp").iterdir())
    commands = [" ".join(process.info["cmdline"] or []) for process in psutil.process_iter(["cmdline"])]
    assert f"sleep {LEFT_BEHIND}" not in commands


@pytest.mark.parametrize("name", ["prints and raises inputs", "saves inputs for later"])
def test_hidden_inputs_reach_no_student(batch, name):
    everything = text_of(batch.results(name)) + (batch.folder(name) / "feedback.html").read_text()
    for hidden_length in (40, 12, 9):
        assert f"INPUT {1000 + hidden_length}" not in everything


def test_a_helper_put_right_is_not_exposed(batch):
    page = (batch.folder("spies on the helper") / "feedback.html").read_text()
    assert "column_means" not in page + text_of(batch.results("spies on the helper"))


def test_whether_follow_through_succeeded_does_not_show_before_publication(batch):
    def visible(name):
        test = next(
            test for test in batch.results(name)["tests"] if test["name"].startswith("standardise: public")
        )
        return test["score"], test["max_score"], test["status"]

    assert visible("wrong helper") == visible("wrong helper and wrong caller")


def test_markup_stays_text(batch):
    for page in (batch.folder("=1+1 <b>markup") / "feedback.html", batch.root / "out" / "report.html"):
        assert "<script>alert" not in page.read_text() and "<b>markup" not in page.read_text()
    assert "\n=1+1" not in (batch.root / "out" / "grades.csv").read_text()


def test_scores_do_not_depend_on_the_run_or_on_jobs(batch):
    assert batch.grade("again", jobs=1).returncode == 0
    first, second = batch.rows(), batch.rows("again")
    assert {name: [row[e] for e in EXERCISES] for name, row in first.items()} == {
        name: [row[e] for e in EXERCISES] for name, row in second.items()
    }
