"""The references of hw6_sequences against torch, scikit-learn and closed forms."""

import functools

import numpy as np
import pytest
import torch
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.linear_model import LinearRegression
from torch import nn

from autograder.course.variants import reference_script
from cpsy_check import Wrong
from cpsy_check.running.calling import staff_function
from cpsy_core import data
from cpsy_core.helpers import sequences
from cpsy_core.helpers.fitting import fit
from tests.references import course, reference

answer = functools.partial(reference, "hw6_sequences")


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def weights_of(cell):
    return cell.weight_ih, cell.weight_hh, cell.bias_ih + cell.bias_hh


def assert_same_gradients(ours, theirs, tensors):
    weighting = torch.randn_like(theirs)
    torch.testing.assert_close(ours, theirs)
    torch.testing.assert_close(*(torch.autograd.grad(out, tensors, weighting) for out in (ours, theirs)))


def test_windows_hold_the_days_before_their_target_and_training_sees_no_test_day():
    X_train, y_train, X_test, y_test = answer("split_windows")(np.arange(100), 30, 80)
    assert y_train.tolist() == list(range(30, 80))
    assert y_test.tolist() == list(range(80, 100))
    for X, y in [(X_train, y_train), (X_test, y_test)]:
        np.testing.assert_array_equal(X, y[:, None] + np.arange(-30, 0))


def test_baselines_are_yesterday_and_scikit_learns_regression():
    celsius = data.temperatures().celsius
    X, y, X_test, _ = answer("split_windows")(celsius, 30, 1096)
    persistence, linear = answer("baseline_forecasts")(X, y, X_test)
    np.testing.assert_array_equal(persistence, celsius[1095:-1])
    np.testing.assert_allclose(linear, LinearRegression().fit(X, y).predict(X_test))


def test_elman_step_is_torchs_rnn_cell():
    cell = nn.RNNCell(3, 5)
    x, h = (torch.randn(4, n, requires_grad=True) for n in (3, 5))
    assert_same_gradients(
        answer("elman_step")(x, h, *weights_of(cell)), cell(x, h), [x, h, *cell.parameters()]
    )


def test_lstm_step_is_torchs_lstm_cell():
    cell = nn.LSTMCell(3, 5)
    x, h, c = (torch.randn(4, n, requires_grad=True) for n in (3, 5, 5))
    ours = answer("lstm_step")(x, (h, c), *weights_of(cell))
    assert_same_gradients(torch.stack(ours), torch.stack(cell(x, (h, c))), [x, h, c, *cell.parameters()])


@pytest.mark.parametrize("steps", [1, 31])
def test_unrolling_torchs_cell_gives_torchs_lstm(steps):
    cell, layer = nn.LSTMCell(2, 5), nn.LSTM(2, 5, batch_first=True)
    layer.load_state_dict({f"{name}_l0": value for name, value in cell.state_dict().items()})
    inputs = torch.randn(3, steps, 2, requires_grad=True)
    states = answer("unroll")(cell, inputs, (torch.zeros(3, 5), torch.zeros(3, 5)))
    assert_same_gradients(torch.stack([h for h, _ in states], dim=1), layer(inputs)[0], [inputs])


def test_gradient_of_a_leaky_sum_falls_geometrically():
    def leaky_sum(inputs):
        total = 0
        for step in range(inputs.shape[1]):
            total = 0.7 * total + inputs[:, step] @ torch.tensor([3.0, -4.0])
        return total

    sizes = answer("gradient_by_lag")(leaky_sum, torch.randn(6, 12, 2))
    torch.testing.assert_close(sizes, 5 * 0.7 ** torch.arange(12))


@pytest.mark.parametrize("max_norm", [0.1, 1.0, 1000.0])
def test_clipping_is_torchs(max_norm):
    ours, theirs = nn.Linear(4, 3), nn.Linear(4, 3)
    for mine, other in zip(ours.parameters(), theirs.parameters()):
        mine.grad = torch.randn_like(mine)
        other.grad = mine.grad.clone()
    norm = answer("clip_gradients")(ours.parameters(), max_norm)
    assert norm == pytest.approx(nn.utils.clip_grad_norm_(theirs.parameters(), max_norm).item())
    torch.testing.assert_close(*([p.grad for p in layer.parameters()] for layer in (ours, theirs)))


@pytest.mark.parametrize("seed", range(1, 6))
def test_the_gain_and_the_forget_gate_decide_how_far_gradients_reach(seed):
    torch.manual_seed(seed)
    trials = sequences.as_sequences(sequences.recall_trials(32, 40, seed)[0], torch.device("cpu"))

    def kept(network):
        sizes = answer("gradient_by_lag")(network, trials)
        return sizes[-1] / sizes[0]

    assert kept(answer("ElmanNetwork")(128, gain=0.5)) < 1e-6
    assert kept(answer("ElmanNetwork")(128, gain=4)) > 100
    assert kept(answer("LSTMNetwork")(forget_bias=0.0)) < 1e-5
    assert kept(answer("LSTMNetwork")(forget_bias=4.0)) > 0.01


def trained(network, windows, targets, **settings):
    """The trained network's predictions, as a function."""
    as_tensor = functools.partial(sequences.as_sequences, device=torch.device("cpu"))
    fit(
        network, lambda x, y: nn.functional.mse_loss(network(x), y), [as_tensor(windows), targets], **settings
    )
    return lambda new: network(as_tensor(new)).detach().numpy()


def temperature_examples():
    celsius = data.temperatures().celsius
    return answer("split_windows")((celsius - celsius[:1096].mean()) / celsius[:1096].std(), 30, 1096)


@pytest.mark.notebook
@pytest.mark.parametrize("seed", [1, 2])
@pytest.mark.parametrize("kind", ["ElmanNetwork", "LSTMNetwork"])
def test_networks_barely_beat_persistence(kind, seed):
    torch.manual_seed(seed)
    X, y, X_test, y_test = temperature_examples()
    predict = trained(answer(kind)(), X, y, epochs=25, lr=3e-3, seed=seed)
    assert 0.85 < np.linalg.norm(predict(X_test) - y_test) / np.linalg.norm(X_test[:, -1] - y_test) < 1


@pytest.mark.notebook
@pytest.mark.parametrize("seed", [1, 2])
def test_clipping_saves_a_descent_that_diverges(seed):
    X, y, _, _ = temperature_examples()

    def losses(max_norm):
        torch.manual_seed(seed)
        clip = functools.partial(answer("clip_gradients"), max_norm=max_norm)
        inputs = sequences.as_sequences(X, torch.device("cpu"))
        network = answer("ElmanNetwork")(32, 2)
        return sequences.descend(network, inputs, y, before_update=clip, lr=0.1, steps=250)[0]

    assert losses(np.inf).max() > 1000
    assert losses(1.0)[-50:].mean() < 0.5


@pytest.mark.notebook
@pytest.mark.parametrize("seed", [1, 2])
def test_only_the_open_forget_gate_learns_recall_in_three_epochs(seed):
    torch.manual_seed(seed)
    trials, cues = sequences.recall_trials(500, 40, seed=0)

    def accuracy(bias):
        network = answer("LSTMNetwork")(forget_bias=bias)
        predict = trained(network, *sequences.recall_trials(1024, 40, seed), epochs=3, lr=5e-3)
        return np.mean(np.sign(predict(trials)) == cues)

    assert accuracy(4.0) > 0.9
    assert accuracy(0.0) < 0.7


def open_task():
    return course().assignment("hw6_sequences").checks("honest_forecast").exercise


def complaints(forecast, n_seeds=4):
    """What the check says on each hidden case: nothing, if it passes."""
    found = []
    for seed in range(n_seeds):
        for case in open_task().hidden(np.random.default_rng(seed)):
            try:
                found.append(open_task().measure(open_task().probe(forecast, *case.args), case) or "")
            except Wrong as wrong:
                found.append(str(wrong))
    return found


def colleague_with(changes):
    source = reference_script(course().assignment("hw6_sequences"), "colleague_forecast")
    for old, new in changes.items():
        assert old in source
        source = source.replace(old, new)
    return staff_function(source, "colleague_forecast")


MENDS = {
    "smooth": {", mode='same')": ")[:len(scaled)]"},
    "select": {"score(inputs[n_train:], targets[n_train:])": "score(inputs[:n_train], targets[:n_train])"},
}


def test_the_colleagues_analysis_leaks_in_just_the_two_steps_of_the_key():
    assert all("for that day" in text for text in complaints(colleague_with({})))
    assert all("for that day" in text for text in complaints(colleague_with(MENDS["select"])))
    assert all("rewritten" in text for text in complaints(colleague_with(MENDS["smooth"])))
    assert not any(complaints(colleague_with(MENDS["smooth"] | MENDS["select"])))


def test_every_honest_design_passes_even_one_that_draws_random_numbers():
    def forest(series, split):
        X_train, y_train, X_test, _ = answer("split_windows")(series, 7, split)
        return ExtraTreesRegressor(15, min_samples_leaf=5).fit(X_train, y_train).predict(X_test)

    for forecast in [answer("honest_forecast"), forest, *open_task().alternatives]:
        assert not any(complaints(forecast, n_seeds=2))


@pytest.mark.parametrize(
    "forecast",
    [
        lambda series, split: series[split:],
        lambda series, split: np.full(len(series) - split, series[:split].mean()),
        lambda series, split: series[split - 2 : -2],
        lambda series, split: (series[split - 1 : -1] + np.roll(series, -1)[split:]) / 2,
    ],
    ids=["the answers", "the training mean", "two days ago", "the days on both sides"],
)
def test_a_cheap_forecast_passes_no_case(forecast):
    assert all(complaints(forecast))
