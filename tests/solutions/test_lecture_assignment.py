"""The lecture's assignment is made of others' sections, and must still read and run as one notebook."""

import re
from collections import defaultdict

from autograder.course.handout import starter_text
from autograder.course.master import statements_in
from tests.references import course

LECTURE = course().assignment("lecture_assignment")


def test_students_write_the_six_named_exercises_and_the_open_task_counts():
    named = {"adam_step", "ridge_cv", "osi", "object_selectivity", "fit_gabor", "ablation_with_control"}
    assert {*named, "harder_control"} <= set(LECTURE.exercises) and not LECTURE.settings.extra_credit


def test_its_text_points_to_nothing_that_is_not_there():
    text = "\n".join(starter_text(LECTURE)[1:])
    assert re.findall(r"(?m)^## Part (\d+)\.", text) == [str(number) for number in range(1, 11)]
    assert not re.findall(r"(?i)(?<!## )\b(?:part|section) \d|\bhw\d|last week|for the marker|rubric", text)
    left_out = {name for each in LECTURE.origins for name in each.check_paths}
    left_out -= set(re.findall(r"(?m)^def (\w+)", text)) | set(LECTURE.exercises)
    assert not left_out.intersection(re.findall(r"`(\w+)`", text))


def test_running_an_earlier_part_again_spoils_no_later_one():
    """So a name that one cell takes from another must mean one thing throughout."""
    meanings, shared = defaultdict(set), set()
    for cell in LECTURE.master.notebook.cells:
        master, own = cell.metadata["where"].rpartition(":")[0], set()
        for statement in statements_in(cell):
            shared |= statement.reads_now - own - statement.binds
            shared |= statement.reads_later
            own |= statement.binds
            for name in statement.binds:
                meanings[name].add(statement.source.partition(" import ")[0] if statement.imports else master)
                if statement.imports and " as " in statement.source:
                    meanings[f"{name} is"].add(statement.source)
    assert [name for name in shared if len(meanings[name]) > 1 or len(meanings[f"{name} is"]) > 1] == []
