"""The marking that both exports carry, against the grader's own."""

import pytest

from autograder.exports.in_kernel import Marks
from autograder.exports.support import case_files, case_path, write_files
from autograder.grade.work import Work
from cpsy_check.reading.cells import Cell

RIGHT = "(table - table.mean(0)) / (table.std(0) + 1e-12)"
HEAD = "from scipy.stats import zscore\ndef standardise(table):\n    "


@pytest.mark.parametrize(
    ("source", "points", "said"),
    [
        (f"{HEAD}return {RIGHT}", 4, "4 of 4 points"),
        (f"{HEAD}return zscore(table) if len(table) == 3 else {RIGHT}", 0, "is not allowed"),
        (f"{HEAD}return zscore(table) if len(table) == 9 else {RIGHT}", 1, "is not allowed"),
        (f"{HEAD}return None if len(table) == 3 else {RIGHT}", 3, "Failed public case: three rows"),
        (f"{HEAD}table -= table.mean(0)\n    return {RIGHT}", 0, "changed its input"),
        (f"{HEAD}raise SystemExit", 0, "called exit()"),
        ("standardize = 1", 0, "is not defined"),
    ],
)
def test_scores_as_the_grader_does(toy_key, toy_grader, tmp_path, capsys, source, points, said):
    write_files(tmp_path, case_files(toy_key))
    namespace = {}
    exec(source, namespace)
    score = Marks(tmp_path / case_path(toy_key, "standardise")).score(namespace)
    assert score == toy_grader.grade(Work([Cell("cell 1", source)]), ["standardise"]).score == points
    assert said in capsys.readouterr().out
