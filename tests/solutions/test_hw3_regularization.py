"""The references of hw3 against scikit-learn and torch, and its patterns across seeds."""

from functools import partial

import numpy as np
import pytest
import torch
from sklearn.linear_model import Lasso, LogisticRegression, Ridge, RidgeCV
from sklearn.metrics import r2_score
from sklearn.model_selection import KFold, LeaveOneOut, PredefinedSplit, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from torchvision.transforms import functional as transforms

from cpsy_core import data
from cpsy_core.helpers import networks
from cpsy_core.helpers.generalization import noisy_sine
from cpsy_core.helpers.moons import MoonNetworks
from cpsy_core.helpers.regularization import after_steps, inked, powers, train_on_digits, train_readout
from tests.references import reference

LAMBDAS = np.array([30.0, 0.1, 300.0, 3.0])
SHAPES = [(30, 5), (12, 12), (10, 25), (9, 1)]


def answer(name):
    return reference("hw3_regularization", name)


def problem(n, d):
    rng = np.random.default_rng([n, d])
    X = rng.normal(2, rng.uniform(0.5, 3, d), (n, d))
    return X, X @ rng.normal(size=d) + rng.normal(5, 3, n)


@pytest.mark.parametrize("shape", SHAPES)
def test_ridge_fit_agrees_with_scikit_learn(shape):
    X, y = problem(*shape)
    model = Ridge(alpha=2.5).fit(X, y)
    weights, intercept = answer("ridge_fit")(X, y, 2.5)
    np.testing.assert_allclose([*weights, intercept], [*model.coef_, model.intercept_])


@pytest.mark.parametrize("shape", [(20,), (20, 4)])
def test_r_squared_agrees_with_scikit_learn(shape):
    y, predicted = np.random.default_rng(0).normal(1, 2, (2, *shape))
    np.testing.assert_allclose(
        answer("r_squared")(y, predicted), r2_score(y, predicted, multioutput="raw_values")
    )


@pytest.mark.parametrize("shape", SHAPES)
def test_ridge_cv_agrees_with_ridgecv_and_with_refitting(shape):
    X, y = problem(*shape)
    best, weights, intercept, loo_mse = answer("ridge_cv")(X, y, LAMBDAS)
    model = RidgeCV(LAMBDAS, store_cv_results=True).fit(X, y)
    assert best == model.alpha_
    np.testing.assert_allclose([*weights, intercept], [*model.coef_, model.intercept_])
    np.testing.assert_allclose(loo_mse, model.cv_results_.mean(axis=0), rtol=1e-6)
    refitted = cross_val_predict(Ridge(LAMBDAS[0]), X, y, cv=LeaveOneOut())
    assert loo_mse[0] == pytest.approx(np.mean((y - refitted) ** 2))


@pytest.mark.parametrize("shape", [(31, 6), (20, 30)])
def test_nested_cv_agrees_with_a_pipeline(shape):
    X, y = problem(*shape)
    folds = np.random.default_rng(0).permutation(len(y)) % 4
    X[folds != 2, 0] = 0
    pipeline = make_pipeline(StandardScaler(), RidgeCV(LAMBDAS))
    predictions, chosen = answer("nested_cv")(X, y, LAMBDAS, folds)
    np.testing.assert_allclose(predictions, cross_val_predict(pipeline, X, y, cv=PredefinedSplit(folds)))
    assert list(chosen) == [pipeline.fit(X[folds != k], y[folds != k])[-1].alpha_ for k in range(4)]


def test_repeated_l1_steps_solve_the_lasso():
    X, y = problem(60, 12)
    X, weights, step = StandardScaler().fit_transform(X), np.zeros(12), answer("l1_step")
    for _ in range(500):
        weights = step(weights, X.T @ (X @ weights - y) / len(y), 0.3, 1.0)
    expected = Lasso(alpha=1.0, tol=1e-12).fit(X, y).coef_
    assert 0 < np.count_nonzero(expected) < 12
    np.testing.assert_allclose(weights, expected, rtol=1e-6)  # with no atol, the zeros must be exact


@pytest.mark.parametrize("p", [0.0, 0.3, 0.8])
@pytest.mark.parametrize("training", [True, False])
def test_dropout_has_the_distribution_of_torchs(p, training):
    activations = np.full((200, 200), 3.0)
    ours = answer("dropout")(activations, p, training, np.random.default_rng(0))
    torch.manual_seed(0)
    theirs = torch.nn.functional.dropout(torch.from_numpy(activations), p, training).numpy()
    np.testing.assert_allclose(np.unique(ours), np.unique(theirs))
    assert np.mean(ours == 0) == pytest.approx(np.mean(theirs == 0), abs=0.015)


def test_flips_and_crops_are_torchvisions_and_evenly_drawn():
    rng = np.random.default_rng(0)
    image = rng.random((4, 5, 3))
    copies, tensor = np.stack([image] * 1200), torch.from_numpy(image).permute(2, 0, 1)
    crops = [transforms.crop(tensor, top, left, 3, 3) for top in range(2) for left in range(3)]
    for ours, possible in (
        (answer("random_flip")(copies, rng), [tensor, transforms.hflip(tensor)]),
        (answer("random_crop")(copies, 3, rng), crops),
    ):
        counts = [(ours == one.permute(1, 2, 0).numpy()).all(axis=(1, 2, 3)).sum() for one in possible]
        assert sum(counts) == len(copies)
        np.testing.assert_allclose(counts, np.mean(counts), rtol=0.2)


def test_recolour_scales_each_pixels_mean_and_spread():
    images = np.random.default_rng(0).uniform(0.4, 0.6, (2, 4, 5, 3))
    result = answer("recolour")(images, np.array([0.5, 2]), np.array([1.2, 0.5]))
    np.testing.assert_allclose(result.mean(axis=3).T, images.mean(axis=3).T * [1.2, 0.5])
    np.testing.assert_allclose(np.diff(result).T, np.diff(images).T * [0.6, 1])


def test_recolour_clips_brightness_as_torchvision_does():
    images = np.random.default_rng(0).random((1, 4, 5, 3))
    expected = transforms.adjust_brightness(torch.from_numpy(images).permute(0, 3, 1, 2), 1.7)
    np.testing.assert_allclose(
        answer("recolour")(images, np.ones(1), np.array([1.7])), expected.permute(0, 2, 3, 1)
    )


def test_after_steps_is_where_gradient_descent_gets_to():
    x, y = noisy_sine(10, np.random.default_rng(0))
    design, solution = np.c_[powers(x), np.ones(10)], np.zeros(10)
    for _ in range(501):
        solution -= 0.3 * 2 * design.T @ (design @ solution - y) / 10
    np.testing.assert_allclose(np.r_[after_steps(powers(x), y, 501)], solution, rtol=1e-6)


def test_the_penalised_readout_settles_where_scikit_learn_does():
    rng = np.random.default_rng(0)
    labels = rng.integers(3, size=120)
    responses = rng.normal(size=(120, 5)) + rng.normal(size=(3, 5))[labels]
    run = train_readout(responses, labels, lam=0.05, steps=1000)
    train = np.random.default_rng(0).permutation(120)[:60]
    model = LogisticRegression(C=1 / (2 * 0.05 * 60), tol=1e-8)
    model.fit(StandardScaler().fit_transform(responses[train]), labels[train])
    assert run.norm[-1] == pytest.approx(np.linalg.norm(model.coef_), rel=1e-3)


def test_a_penalty_or_an_early_stop_helps_the_polynomial_across_seeds():
    new_x, new_y = noisy_sine(2000, np.random.default_rng(2000))
    new_features, ridge_fit = powers(new_x), answer("ridge_fit")
    errors = []
    for seed in range(101):
        x, y = noisy_sine(10, np.random.default_rng(seed))
        fits = [ridge_fit(powers(x), y, lam) for lam in (0, 1e-3, 1)]
        fits += [after_steps(powers(x), y, steps) for steps in (1e4, 1e16)]
        errors.append([np.sqrt(np.mean((new_features @ w + b - new_y) ** 2)) for w, b in fits])
    none, moderate, strong, stopped, converged = np.array(errors).T
    assert np.mean((moderate < none) & (moderate < strong)) > 0.95
    assert np.mean(stopped < converged) > 0.95
    assert np.argsort(none)[50] == 55  # the sample that the notebook calls typical


@pytest.mark.notebook
def test_decay_and_more_data_cure_overfitting_on_other_moons():
    plain, decay, more = (
        MoonNetworks(seed=1, **change).held_out_loss.mean(axis=1)
        for change in ({}, {"decay": 0.01}, {"n_points": 200})
    )
    assert plain[-1] > 1.5 * plain.min()
    assert max(decay[-1], more[-1]) < 0.7 * plain[-1]


@pytest.mark.notebook
def test_the_size_of_the_inputs_decides_between_dropout_and_decay_on_other_moons():
    dropout = partial(answer("dropout"), p=0.5, rng=np.random.default_rng(1))

    def share_of_samples_where_dropout_leads(input_scale):
        decayed, dropped = (
            MoonNetworks(seed=2, epochs=1000, repeats=32, input_scale=input_scale, **remedy).held_out()[0]
            for remedy in ({"decay": 0.01}, {"dropout": dropout})
        )
        return np.mean(dropped < decayed)

    assert share_of_samples_where_dropout_leads(1) < 0.5 < share_of_samples_where_dropout_leads(0.25)


@pytest.mark.notebook
def test_crops_and_fading_help_on_other_digits():
    digits, rng = data.digits(), np.random.default_rng(1)
    images, labels = digits.train_images[500:1000], digits.train_labels[500:1000]
    crop, recolour = answer("random_crop"), answer("recolour")
    for train, test, augment in (
        (
            images[..., None],
            np.roll(digits.test_images, 1, axis=2)[..., None],
            lambda batch: crop(np.pad(batch, [(0, 0), (1, 1), (1, 1), (0, 0)]), 16, rng),
        ),
        (
            inked(images, labels / 10),
            inked(digits.test_images, rng.random(len(digits.test_images))),
            lambda batch: recolour(batch, rng.uniform(-1, 1, len(batch)).clip(0), np.ones(len(batch))),
        ),
    ):
        without, helped = (
            train_on_digits(train, labels, f)(test, digits.test_labels) for f in (np.copy, augment)
        )
        assert helped > without + 0.1


@pytest.mark.real_data
@pytest.mark.notebook
def test_the_encoding_model_holds_on_other_folds_and_needs_the_inferred_pairing():
    it = data.pictured_recordings()
    features = networks.resnet18_features(it.images)
    model = make_pipeline(StandardScaler(), RidgeCV(np.logspace(-2, 5, 15), alpha_per_target=True))

    def scores(X, seed):
        predicted = cross_val_predict(model, X, it.responses, cv=KFold(5, shuffle=True, random_state=seed))
        return r2_score(it.responses, predicted, multioutput="raw_values")

    for seed in (1, 2):
        by_site = scores(features, seed)
        assert np.median(by_site) == pytest.approx(0.19, abs=0.01)
        assert by_site.argmax() == 16
    within_blocks = np.random.default_rng(0).permuted(np.arange(640).reshape(16, 40), axis=1).ravel()
    assert np.median(scores(features[within_blocks], 0)) == pytest.approx(0.03, abs=0.015)


@pytest.mark.real_data
@pytest.mark.notebook
@pytest.mark.parametrize("n_images", [128, 256, 384])
def test_the_error_peaks_at_as_many_weights_as_images_on_other_splits(n_images):
    v4, rng = data.v4_recordings(), np.random.default_rng(n_images)
    units = StandardScaler().fit_transform(networks.resnet18_features(v4.images))[:, rng.permutation(512)]
    seen, new = np.split(rng.permutation(640), [n_images])

    def median_score(n_units):
        model = Ridge(0.01).fit(units[seen, :n_units], v4.responses[seen])
        return np.median(
            r2_score(v4.responses[new], model.predict(units[new, :n_units]), multioutput="raw_values")
        )

    assert min(range(32, 513, 32), key=median_score) == n_images
