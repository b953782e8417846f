"""The references of hw2 against scikit-learn, SciPy and closed forms, and its patterns across seeds."""

import functools

import numpy as np
import pytest
from numpy.polynomial import polynomial
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from sklearn.decomposition import PCA
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import root_mean_squared_error
from sklearn.model_selection import KFold, cross_val_score, permutation_test_score, train_test_split
from sklearn.neighbors import KNeighborsClassifier, NearestCentroid
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from cpsy_core import data
from cpsy_core.helpers.generalization import (
    NOISE_SD,
    fit_readout,
    noisy_sine,
    one_useful_dimension,
    pixel_features,
    sine,
)
from tests.references import reference

ours = functools.partial(reference, "hw2_generalization")


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.mark.parametrize("degree", [0, 1, 3, 9])
def test_fit_polynomial_agrees_with_numpy(degree, rng):
    x, y = noisy_sine(10, rng)
    assert_allclose(ours("fit_polynomial")(x, y, degree), polynomial.polyfit(x, y, degree), rtol=1e-6)


def test_rmse_agrees_with_scikit_learn(rng):
    predictions, targets = rng.normal(size=(2, 50))
    assert_allclose(ours("rmse")(predictions, targets), root_mean_squared_error(targets, predictions))


@pytest.mark.parametrize("degree", [1, 3, 9])
def test_bias_and_variance_agree_with_the_closed_form(degree):
    x, grid = np.linspace(0, 1, 10), np.linspace(0, 1, 200)
    smoother = np.vander(grid, degree + 1) @ np.linalg.pinv(np.vander(x, degree + 1))
    # Noise with exactly zero mean and covariance NOISE_SD² I leaves no sampling error.
    noise = NOISE_SD * np.sqrt(10) * np.vstack([np.eye(10), -np.eye(10)])
    exact = np.mean((smoother @ sine(x) - sine(grid)) ** 2), NOISE_SD**2 * np.sum(smoother**2) / len(grid)
    assert_allclose(ours("bias_variance")((sine(x) + noise) @ smoother.T, sine(grid)), exact, atol=1e-9)


@pytest.mark.parametrize("sizes", [(5, 2, 3), (7, 0, 3), (7, 3, 0), (10, 0, 0)])
def test_split_rows_is_a_partition(sizes, rng):
    parts = ours("split_rows")(10, *sizes[1:], rng)
    assert tuple(map(len, parts)) == sizes
    assert sorted(np.concatenate(parts)) == list(range(10))


def test_every_split_is_as_likely(rng):
    splits = [
        np.concatenate([np.sort(part) for part in ours("split_rows")(4, 1, 1, rng)]) for _ in range(1200)
    ]
    counts = np.unique(splits, axis=0, return_counts=True)[1]
    assert len(counts) == 12
    assert stats.chisquare(counts).pvalue > 0.001


@pytest.mark.parametrize(("n", "k"), [(20, 5), (23, 5), (7, 7), (9, 2)])
def test_k_folds_are_scikit_learns_with_the_rows_renamed(n, k, rng):
    folds = ours("k_folds")(n, k, rng)
    renamed = np.concatenate([validation for _, validation in folds])
    assert sorted(renamed) == list(range(n))
    for fold, theirs in zip(folds, KFold(k).split(renamed), strict=True):
        assert [sorted(rows) for rows in fold] == [sorted(renamed[rows]) for rows in theirs]


def test_z_score_agrees_with_standard_scaler(rng):
    X, train = rng.normal(3, 2, (30, 5)), rng.choice(30, 21, replace=False)
    X[train, 2] = 0.1  # not exact in binary
    assert_allclose(ours("z_score")(X, train), StandardScaler().fit(X[train]).transform(X), atol=1e-12)


@pytest.mark.parametrize("n_columns", [6, 40])
def test_pca_scores_agree_with_scikit_learn(n_columns, rng):
    X, train = rng.normal(3, 2, (30, n_columns)), rng.choice(30, 20, replace=False)
    scores, theirs = ours("pca_scores")(X, train, 4), PCA(4, svd_solver="full").fit(X[train]).transform(X)
    assert_allclose(scores * np.sign(scores[0] * theirs[0]), theirs, atol=1e-9)


def test_cross_validate_agrees_with_a_pipeline(rng):
    X, y = one_useful_dimension(40, 3, rng)
    X, folds = X * [1, 10, 0.1] + 5, list(KFold(4).split(X))
    model = LogisticRegression()

    def score(train_inputs, train_labels, inputs, labels):
        return model.fit(train_inputs, train_labels).predict_log_proba(inputs)[range(10), 1 * labels].mean()

    theirs = cross_val_score(make_pipeline(StandardScaler(), model), X, y, cv=folds, scoring="neg_log_loss")
    assert_allclose(ours("cross_validate")(score, X, y, folds), theirs, rtol=1e-6)


def test_shuffled_null_follows_the_hypergeometric_law(rng):
    null = ours("shuffled_null")(lambda labels: labels[:4].sum(), np.arange(10) < 5, 2000, rng)
    expected = 2000 * stats.hypergeom(10, 5, 4).pmf(range(5))
    assert stats.chisquare(np.bincount(null), expected).pvalue > 0.001


def test_p_value_agrees_with_scikit_learn(rng):
    X, y = one_useful_dimension(16, 30, rng)
    observed, null, p = permutation_test_score(KNeighborsClassifier(1), X, y, cv=2, n_permutations=30)
    assert observed in null
    assert_allclose(ours("p_value")(observed, null), p)


@pytest.mark.parametrize("level", [0.8, 0.95])
def test_intervals_agree_with_scipy(level, rng):
    a = rng.exponential(size=30)
    b = a + rng.exponential(size=30)
    options = {"n_resamples": 40_000, "confidence_level": level, "method": "percentile", "random_state": 1}
    plain = stats.bootstrap((a,), np.mean, **options)
    paired = stats.bootstrap((a, b), lambda a, b, axis: a.mean(axis) - b.mean(axis), paired=True, **options)
    for interval, theirs in [
        (ours("bootstrap_interval")(a, 40_000, rng, level), plain),
        (ours("paired_interval")(a, b, 40_000, rng, level), paired),
    ]:
        assert_allclose(interval, theirs.confidence_interval, atol=0.1 * theirs.standard_error)


def test_prototypes_agree_with_nearest_centroid(rng):
    examples, queries = rng.normal(size=(2, 40, 5))
    labels = rng.choice(["pug", "bear", "car"], 40)
    theirs = NearestCentroid().fit(examples, labels).predict(queries)
    assert_array_equal(ours("prototype_predict")(examples, labels, queries), theirs)


def test_pixel_features_keep_brightness_and_place():
    images = np.zeros((2, 64, 48, 3), dtype=np.uint8)
    images[1, :32] = 255
    features = pixel_features(images, side=8)
    assert features.shape == (2, 64)
    assert (features[0].max(), features[1, 0], features[1, -1]) == (0, 1, 0)


@pytest.mark.real_data
@pytest.mark.parametrize(("observer", "percent"), [("people", 95.9), ("resnet50", 22.1), ("alexnet", 42.9)])
def test_shape_bias_gives_the_published_figures(observer, percent):
    table = data.cue_conflict_trials().table
    columns = table.loc[table["observer"] == observer, ["shape", "texture", "response"]].to_numpy(dtype=str).T
    assert round(100 * ours("shape_bias")(*columns), 1) == percent


@pytest.mark.real_data
@pytest.mark.parametrize(("train_size", "accuracy"), [(0.8, 0.81), (300, 0.73)])
def test_the_it_readout_gives_the_figures_measured_before(train_size, accuracy):
    it = data.recordings().with_sites(100)
    labels = it.categories
    train, test = train_test_split(range(len(labels)), train_size=train_size, stratify=labels, random_state=0)
    z = ours("z_score")(it.responses, train)
    readout = fit_readout(z[train], labels[train])
    assert readout.score(z[test], labels[test]) == pytest.approx(accuracy, abs=0.01)


def test_the_curve_patterns_hold_across_seeds(rng):
    new_x, new_y = noisy_sine(2000, rng)

    def error(degree, n, seed):
        w = ours("fit_polynomial")(*noisy_sine(n, np.random.default_rng(seed)), degree)
        return ours("rmse")(polynomial.polyval(new_x, w), new_y)

    few = np.array([[error(degree, 10, seed) for degree in (0, 1, 3, 9)] for seed in range(200)])
    many = np.array([error(9, 100, seed) for seed in range(200)])
    assert np.mean(few.argmin(axis=1) == 2) > 0.97
    assert np.mean(many < np.minimum(few[:, 3], 0.36)) > 0.97


@pytest.mark.real_data
@pytest.mark.parametrize("seed", range(1, 6))
def test_shuffled_labels_are_memorised_across_seeds(seed):
    it, rng = data.recordings(), np.random.default_rng(seed)
    _, train, test = ours("split_rows")(len(it.responses), 102, 306, rng)
    z, animate = ours("z_score")(it.responses, train), it.animate

    def score(labels):
        readout = fit_readout(z[train], labels, C=1e4)
        assert readout.score(z[train], labels) == 1
        return readout.score(z[test], animate[test])

    null = ours("shuffled_null")(score, animate[train], 20, rng)
    assert null.mean() < np.mean(~animate[test])
    assert ours("p_value")(score(animate[train]), null) < 0.05


@pytest.mark.real_data
@pytest.mark.parametrize("seed", range(1, 6))
def test_optimism_and_interval_patterns_hold_across_seeds(seed):
    it, rng = data.recordings().with_sites(100), np.random.default_rng(seed)
    train, _, test = ours("split_rows")(len(it.responses), 0, len(it.responses) - 300, rng)
    z = ours("z_score")(it.responses, train)

    def correct(sites):
        readout = fit_readout(z[train][:, sites], it.categories[train])
        return readout.predict(z[test][:, sites]) == it.categories[test]

    full, fewer = correct(np.arange(100)), correct(np.arange(80))
    widths = [
        np.mean([np.ptp(ours("bootstrap_interval")(rng.choice(full, n, False), 500, rng)) for _ in range(10)])
        for n in (25, 800)
    ]
    assert widths[0] / widths[1] == pytest.approx(np.sqrt(32), rel=0.25)
    paired = ours("paired_interval")(full, fewer, 500, rng)
    assert np.ptp(paired) < np.ptp(ours("bootstrap_interval")(full, 500, rng))

    candidates = np.array([correct(rng.choice(100, 50, replace=False)) for _ in range(16)])
    gaps = []
    for _ in range(100):
        _, choosing, fresh = ours("split_rows")(len(test), 100, len(test) - 100, rng)
        winner = candidates[candidates[:, choosing].sum(axis=1).argmax()]
        gaps.append(winner[choosing].mean() - winner[fresh].mean())
    assert np.mean(gaps) > 0.03


@pytest.mark.real_data
@pytest.mark.parametrize("seed", range(1, 4))
def test_choosing_sites_before_the_split_beats_chance_across_seeds(seed):
    responses, rng = data.recordings().with_sites(100).responses, np.random.default_rng(seed)

    def score(train_inputs, train_labels, inputs, labels):
        return fit_readout(train_inputs, train_labels).score(inputs, labels)

    accuracies = []
    for _ in range(15):
        inputs, nonsense = rng.choice(responses, 40, replace=False), rng.permuted([0, 1] * 20)
        chosen = SelectKBest(k=10).fit_transform(inputs, nonsense)
        accuracies.append(ours("cross_validate")(score, chosen, nonsense, ours("k_folds")(40, 5, rng)))
    assert np.mean(accuracies) > 0.6


@pytest.mark.notebook
@pytest.mark.real_data
def test_five_examples_suffice_in_it_and_a_trained_network_across_seeds():
    from cpsy_core.helpers.networks import resnet18_features

    pictured = data.pictured_recordings()
    objects, images = pictured.objects, pictured.images

    def accuracy(features, seed):
        rng, correct = np.random.default_rng(seed), []
        for _ in range(100):
            pair = rng.choice(np.unique(objects), 2, replace=False)
            rows = rng.permuted([np.flatnonzero(objects == name) for name in pair], axis=1)
            taught, asked = rows[:, :5].ravel(), rows[:, 5:].ravel()
            answers = ours("prototype_predict")(features[taught], objects[taught], features[asked])
            correct.append(answers == objects[asked])
        return np.mean(correct)

    good = pictured.responses, resnet18_features(images)
    poor = pixel_features(images), resnet18_features(images, trained=False)
    for seed in range(1, 4):
        assert min(accuracy(f, seed) for f in good) > max(accuracy(f, seed) for f in poor) + 0.1
