"""The open tasks of hw1 to hw4: their simulations hold what the prompts say, and their settings add up."""

import shutil

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression, RidgeCV
from sklearn.metrics import r2_score
from sklearn.model_selection import GroupKFold, KFold, cross_val_score

from autograder.course.model import Course
from cpsy_check.reading.plan import source_of
from cpsy_check.running.calling import staff_function
from cpsy_core.helpers import simulated_studies
from tests.references import course, reference

NAMES = ["hw1_training", "hw2_generalization", "hw3_regularization", "hw4_units"]


def points(assignment, extra):
    """Checked and written."""
    checked = {name: assignment.points(name) for name in assignment.exercises}
    written = {each.name: each.points for each in assignment.master.questions.values()}
    return [
        sum(value for name, value in part.items() if (name in assignment.settings.extra_credit) == extra)
        for part in (checked, written)
    ]


@pytest.mark.parametrize("name", NAMES)
def test_the_task_is_extra_credit_until_the_commented_line_swaps_it_in(name, tmp_path):
    assert points(course().assignment(name), extra=True) == [6, 4]
    shutil.copytree(course().solutions, tmp_path / "solutions")
    for folder in ("cpsy_core", "datasets"):
        (tmp_path / folder).symlink_to(course().root / folder)
    file = tmp_path / "solutions" / name / "assignment.toml"
    file.write_text(
        file.read_text().replace("\nextra_credit", "\n# extra_credit").replace("# given", "given")
    )
    swapped = Course(tmp_path).assignment(name)
    assert points(swapped, extra=False) == [80, 20] and points(swapped, extra=True) == [0, 0]


def test_only_the_colleagues_report_flatters():
    cells = course().assignment("hw1_training").master.cells
    theirs = staff_function(source_of(cells, "colleagues_checkpoint"), "colleagues_checkpoint")
    studies = [simulated_studies.training_runs(seed) for seed in range(500)]

    def excess(rule):
        return np.mean([(curves["test_accuracy"] - truth)[rule(curves)] for curves, truth in studies])

    assert excess(theirs) > 0.03 and abs(excess(reference("hw1_training", "fair_checkpoint"))) < 0.005


@pytest.mark.parametrize("codes_category", [False, True])
def test_random_folds_always_succeed_and_new_objects_need_a_code(codes_category):
    responses, objects, categories = simulated_studies.object_population(codes_category, 1)
    random, new = (
        cross_val_score(LogisticRegression(C=0.1), responses, categories, cv=list(folds)).mean()
        for folds in (KFold().split(responses), GroupKFold().split(responses, groups=objects))
    )
    assert random > 0.5 and (new > 0.8 if codes_category else new < 0.35)


@pytest.mark.parametrize("seed", range(10))
def test_the_baseline_reaches_no_level_and_the_plainest_remedy_reaches_both(seed):
    study, responses = simulated_studies.visual_sites(seed)

    def score(features):
        model = RidgeCV(np.logspace(-2, 5, 15)).fit(features(""), study["responses"])
        return r2_score(responses, model.predict(features("new_")))

    def with_pixels(age):
        return np.c_[study[f"{age}units"], study[f"{age}images"].reshape(-1, 256)]

    lower, upper = course().assignment("hw3_regularization").checks("better_model").exercise.at_least
    assert score(lambda age: study[f"{age}units"]) < lower and score(with_pixels) > upper


def test_selective_units_are_strong_and_only_that_makes_them_matter():
    selectivity, strength, worth = simulated_studies.confounded_units(False, 0)
    assert strength[np.argsort(selectivity)[-20:]].mean() > 1.3 * strength.mean()
    assert np.corrcoef(worth, strength)[0, 1] == pytest.approx(1)
    with pytest.raises(ValueError, match="boolean mask"):
        simulated_studies.score_from(worth)(np.arange(200))
