"""hw4's references against closed forms, SciPy, scikit-learn and planted truth."""

import numpy as np
import pytest
from scipy import signal, stats
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import r2_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from cpsy_core import data
from cpsy_core.helpers import units
from tests.references import reference

KEYS = ("amplitude", "x0", "y0", "sigma_x", "sigma_y", "frequency", "theta", "phase")


def answer(name):
    return reference("hw4_units", name)


def test_a_grating_has_one_fourier_component():
    image = answer("grating")((20, 20), 0.25, np.arctan2(3, 4), 0.7)
    spectrum = np.abs(np.fft.fft2(image)) / image.size
    assert np.argwhere(spectrum > 1e-9).tolist() == [[3, 4], [17, 16]]
    assert spectrum[3, 4] == pytest.approx(0.5)


def test_a_gratings_phase_is_that_of_its_middle():
    assert answer("grating")((5, 9), 0.2, 1.1, 0.7)[2, 4] == pytest.approx(np.cos(0.7))


def test_a_gabor_is_a_normal_density_times_a_wave():
    theta, centre, widths = 0.8, np.array([5.3, 3.6]), np.array([1.5, 2.8])
    axes = np.array([[np.cos(theta), -np.sin(theta)], [np.sin(theta), np.cos(theta)]])
    density = stats.multivariate_normal(centre, axes * widths**2 @ axes.T)
    points = np.dstack(np.meshgrid(np.arange(12), np.arange(9)))
    wave = np.cos(2 * np.pi * 0.2 * (points - centre) @ axes[:, 0] + 1.0)
    expected = -2 * density.pdf(points) / density.pdf(centre) * wave
    assert answer("gabor")((9, 12), -2, *centre, *widths, 0.2, theta, 1.0) == pytest.approx(expected)


def test_tuning_follows_the_gabors_fourier_transform():
    sigma_x, sigma_y, frequency = 2.4, 4.0, 0.125
    field = answer("gabor")((61, 61), 1, 30, 30, sigma_x, sigma_y, frequency, 0, 0)
    thetas, phases = np.linspace(0, np.pi, 9), np.arange(360) * np.pi / 180
    u, v = frequency * np.cos(thetas), frequency * np.sin(thetas)
    lobes = [(sigma_x * (u - peak)) ** 2 + (sigma_y * v) ** 2 for peak in (frequency, -frequency)]
    gain = np.pi * sigma_x * sigma_y * np.exp(-2 * np.pi**2 * np.array(lobes)).sum(axis=0)
    # A rectified cosine has a mean of 1 / pi.
    assert answer("tuning_curve")(field, frequency, thetas, phases) == pytest.approx(gain / np.pi, rel=1e-4)


def test_osi_is_the_depth_of_a_cosines_modulation():
    depths = np.array([0, 0.3, 1])
    curves = 7 * (1 + np.outer(depths, np.cos(np.arange(12) * np.pi / 6)))
    assert answer("osi")(np.vstack([curves, np.zeros(12)])) == pytest.approx([*depths, 0])


@pytest.mark.parametrize("seed", range(10))
def test_bandwidth_agrees_with_scipys_peak_widths(seed):
    curve = np.random.default_rng(seed).uniform(1, 5, 18)
    (width,), *_ = signal.peak_widths(np.tile(curve, 3), [18 + curve.argmax()], rel_height=0.5)
    assert answer("bandwidth")(curve) == pytest.approx(width * 10 / 2)


def test_bandwidth_of_the_prompts_examples():
    assert answer("bandwidth")(np.array([4.0, 3, 0, 1])) == pytest.approx(45)
    assert answer("bandwidth")(np.ones(8)) == 90


@pytest.mark.parametrize("seed", range(15))
def test_the_fit_finds_a_planted_gabor(seed):
    rng = np.random.default_rng(seed)
    truth = rng.uniform([0.5, 6, 5, 2, 2, 0.12, 0, -3], [3, 10, 9, 3, 3.5, 0.33, 6, 3])
    clean = answer("gabor")((15, 17), *truth)
    fit = answer("fit_gabor")(clean)
    assert [fit["nx"], fit["ny"], fit["r2"]] == pytest.approx([*truth[3:5] * truth[5], 1], abs=1e-4)

    noisy = clean + rng.normal(0, 0.1 * truth[0], clean.shape)
    fit = answer("fit_gabor")(noisy)
    drawn = answer("gabor")(noisy.shape, *(fit[key] for key in KEYS))
    assert fit["r2"] == pytest.approx(r2_score(noisy.ravel(), drawn.ravel()))
    assert fit["r2"] > r2_score(noisy.ravel(), clean.ravel())


def test_object_selectivity_agrees_with_anova_and_regression():
    rng = np.random.default_rng(0)
    objects = rng.choice(["pug", "car", "face", "boat"], 50, p=[0.5, 0.3, 0.1, 0.1])
    member = objects[:, None] == np.unique(objects)
    responses = member @ rng.normal(0, 0.5, (4, 6)) + rng.normal(size=(50, 6))
    index, f, p = answer("object_selectivity")(responses, objects)
    anova = stats.f_oneway(*(responses[rows] for rows in member.T))
    predicted = LinearRegression().fit(member, responses).predict(member)
    assert index == pytest.approx(r2_score(responses, predicted, multioutput="raw_values"))
    assert f == pytest.approx(anova.statistic)
    assert p == pytest.approx(anova.pvalue)


def test_rounding_is_not_taken_for_variance():
    objects = np.repeat([0, 1], [3, 7])
    responses = np.column_stack([np.full(10, 0.1), np.where(objects, 0.7, 0.1)])
    by_unit = np.transpose(answer("object_selectivity")(responses, objects))
    assert by_unit.tolist() == [[0, 0, 1], [1, np.inf, 0]]


def test_random_drops_are_hypergeometric():
    useful = np.arange(20) < 6
    selective, random = answer("ablation_with_control")(
        lambda keep: np.sum(keep & useful), useful * 1.0, 5, 3000, np.random.default_rng(0)
    )
    assert selective == 5
    shares = np.bincount(random, minlength=6) / 3000
    assert shares == pytest.approx(stats.hypergeom(20, 6, 5).pmf(range(6)), abs=0.03)


def test_a_refitted_readout_is_one_that_never_saw_the_removed_units():
    responses, classes = units.redundant_population()
    readout, keep = units.Readout(responses, classes), np.arange(40) >= 10
    model = make_pipeline(StandardScaler(), LogisticRegression(C=0.1))
    model.fit(responses[readout.train][:, keep], classes[readout.train])
    assert readout.refitted(keep) == model.score(responses[readout.test][:, keep], classes[readout.test])


def test_a_readout_refuses_indices_for_a_mask():
    with pytest.raises(ValueError, match=r"boolean mask of shape \(40,\)"):
        units.Readout(*units.redundant_population()).fixed(np.arange(40))


@pytest.mark.parametrize("seed", range(8))
def test_no_copy_is_needed_but_the_ten_are(seed):
    readout = units.Readout(*units.redundant_population(seed=seed), seed=seed)
    intact, one_left, none_left = (np.arange(40) >= removed for removed in (0, 9, 10))
    assert readout.fixed(intact) - readout.refitted(one_left) < 0.03
    assert readout.fixed(intact) - readout.fixed(one_left) > 0.05
    assert readout.fixed(intact) - readout.refitted(none_left) > 0.3


@pytest.mark.real_data
@pytest.mark.notebook
@pytest.mark.parametrize("seed", range(5))
def test_selective_it_sites_matter_more_than_random_ones(seed):
    it = data.recordings().with_sites(100, seed)
    readout = units.Readout(it.responses, it.categories, seed)
    index, _, _ = answer("object_selectivity")(it.responses[readout.train], it.objects[readout.train])
    rng = np.random.default_rng(seed)
    selective, random = answer("ablation_with_control")(readout.refitted, index, 25, 8, rng)
    assert selective > random.mean() + 0.02
