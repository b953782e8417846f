"""hw1_training's references against torch, scikit-learn and closed forms, and its patterns across seeds."""

import functools

import numpy as np
import pytest
import torch
from scipy.optimize import approx_fprime
from scipy.stats import chisquare
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.neural_network import MLPClassifier
from sklearn.utils import gen_batches
from torch import nn
from torch.optim import lr_scheduler
from torch.utils.data import DataLoader, TensorDataset

from cpsy_core import data
from cpsy_core.helpers import training
from tests.references import reference

hw1 = functools.partial(reference, "hw1_training")


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.mark.parametrize(("n", "size"), [(10, 4), (12, 4), (3, 8), (5, 1), (1, 1)])
def test_minibatches_have_scikit_learns_sizes_and_cover_every_row(n, size, rng):
    batches = hw1("minibatches")(n, size, rng)
    assert [len(batch) for batch in batches] == [rows.stop - rows.start for rows in gen_batches(n, size)]
    assert sorted(np.concatenate(batches)) == list(range(n))


def test_every_row_is_as_likely_to_land_in_the_short_batch(rng):
    last = [hw1("minibatches")(7, 3, rng)[-1][0] for _ in range(1400)]
    assert chisquare(np.bincount(last, minlength=7)).pvalue > 0.001


def torch_rates(make_scheduler, n_steps):
    optimizer = torch.optim.SGD([torch.zeros(1)], lr=0.8)
    scheduler, rates = make_scheduler(optimizer), []
    for _ in range(n_steps):
        rates.append(scheduler.get_last_lr()[0])
        optimizer.step()
        scheduler.step()
    return rates


@pytest.mark.parametrize("warmup", [0, 5])
def test_schedules_agree_with_torch_and_the_harmonic_series(warmup):
    ramp = torch_rates(lambda o: lr_scheduler.LinearLR(o, 1 / 5, total_iters=4), warmup)
    expected = {
        "constant": [0.8] * 30,
        "step": torch_rates(lambda o: lr_scheduler.StepLR(o, 8, gamma=0.5), 30),
        "inverse": list(0.8 * 8 / np.arange(8, 38)),
        "cosine": torch_rates(lambda o: lr_scheduler.CosineAnnealingLR(o, 8), 9) + [0] * 21,
    }
    for kind, rates in expected.items():
        ours = [hw1("scheduled_rate")(kind, t, 0.8, 8, warmup) for t in range(warmup + 30)]
        np.testing.assert_allclose(ours, ramp + rates, atol=1e-12, err_msg=kind)


def beside_torch(rng, optimizer_class, **settings):
    """Yield t, a gradient, and torch's parameters and state after it. Columns span nine powers of ten."""
    parameter = torch.ones(2, 4, dtype=torch.float64)
    optimizer = optimizer_class([parameter], **settings)
    for t in range(1, 41):
        grad = rng.normal(size=(2, 4)) * [1e-8, 1e-3, 1, 10]
        parameter.grad = torch.tensor(grad)
        optimizer.step()
        yield t, grad, parameter.numpy(), optimizer.state[parameter]


def test_momentum_is_torchs_with_a_rescaled_rate(rng):
    theta, m = np.ones((2, 4)), np.zeros((2, 4))
    for _, grad, expected, _ in beside_torch(rng, torch.optim.SGD, lr=0.3 * (1 - 0.9), momentum=0.9):
        theta, m = hw1("momentum_step")(theta, grad, m, 0.3)
        np.testing.assert_allclose(theta, expected, rtol=1e-10)


@pytest.mark.parametrize(
    ("ours", "torchs"),
    [
        ({}, {}),
        ({"lr": 0.1, "beta1": 0.5, "beta2": 0.9, "eps": 1e-3}, {"lr": 0.1, "betas": (0.5, 0.9), "eps": 1e-3}),
    ],
)
def test_adam_agrees_with_torch_at_every_step(ours, torchs, rng):
    theta, m, v = np.ones((2, 4)), np.zeros((2, 4)), np.zeros((2, 4))
    for t, grad, expected, state in beside_torch(rng, torch.optim.Adam, **torchs):
        theta, m, v = hw1("adam_step")(theta, grad, m, v, t, **ours)
        np.testing.assert_allclose(
            [theta, m, v], [expected, state["exp_avg"], state["exp_avg_sq"]], rtol=1e-10
        )


@pytest.mark.parametrize(("decoupled", "optimizer"), [(False, torch.optim.Adam), (True, torch.optim.AdamW)])
def test_weight_decay_agrees_with_torch(decoupled, optimizer, rng):
    theta, m, v = np.ones((2, 4)), np.zeros((2, 4)), np.zeros((2, 4))
    for t, grad, expected, _ in beside_torch(rng, optimizer, lr=0.05, weight_decay=0.3):
        theta, m, v = hw1("adam_decay_step")(theta, grad, m, v, t, 0.05, 0.3, decoupled)
        np.testing.assert_allclose(theta, expected, rtol=1e-10)


def test_a_weight_decay_of_twice_lambda_finds_the_ridge_solution():
    neuron = training.two_weight_neuron()
    ridge = Ridge(alpha=0.2 * len(neuron.targets), fit_intercept=False).fit(neuron.inputs, neuron.targets)
    np.testing.assert_allclose(hw1("train_with_decay")(2 * 0.2), ridge.coef_, atol=1e-6)


@pytest.mark.parametrize("scale", [1, 3000])
def test_cross_entropy_agrees_with_torch(scale, rng):
    logits, labels = scale * rng.normal(size=(9, 5)), rng.integers(4, size=9)
    tensor = torch.tensor(logits, requires_grad=True)
    expected = nn.functional.cross_entropy(tensor, torch.tensor(labels))
    expected.backward()
    loss, grad = hw1("softmax_cross_entropy")(logits, labels)
    assert loss == pytest.approx(expected.item())
    np.testing.assert_allclose(grad, tensor.grad, atol=1e-12)


def test_forward_and_backprop_agree_with_autograd_also_at_the_kink(rng):
    params = training.initial_params(4, 6, 3) | {"b2": rng.normal(size=3)}
    params["b1"][:3] = rng.normal(size=3)
    X, labels = np.vstack([np.zeros(4), rng.normal(size=(7, 4))]), rng.integers(3, size=8)
    tensors = {name: torch.tensor(value, requires_grad=True) for name, value in params.items()}
    hidden = nn.functional.linear(torch.tensor(X), tensors["W1"].T, tensors["b1"]).relu()
    logits = nn.functional.linear(hidden, tensors["W2"].T, tensors["b2"])
    expected = nn.functional.cross_entropy(logits, torch.tensor(labels))
    expected.backward()
    for ours, torchs in zip(hw1("forward")(params, X), (hidden, logits)):
        np.testing.assert_allclose(ours, torchs.detach(), atol=1e-12)
    loss, grads = hw1("backprop")(params, X, labels)
    assert loss == pytest.approx(expected.item())
    for name, tensor in tensors.items():
        np.testing.assert_allclose(grads[name], tensor.grad, atol=1e-12)


def test_an_epoch_agrees_with_scikit_learns_network(rng):
    X, labels = rng.normal(size=(22, 4)), np.arange(22) % 3
    theirs = MLPClassifier(
        (5,),
        solver="sgd",
        alpha=0,
        batch_size=8,
        learning_rate_init=0.2,
        momentum=0,
        shuffle=False,
        random_state=0,
    ).partial_fit(X, labels, classes=[0, 1, 2])

    def their_parameters():
        return [
            part for weights, bias in zip(theirs.coefs_, theirs.intercepts_) for part in (weights.T, bias)
        ]

    model = nn.Sequential(nn.Linear(4, 5), nn.ReLU(), nn.Linear(5, 3)).double().eval()
    model.load_state_dict(dict(zip(model.state_dict(), map(torch.tensor, their_parameters()))))
    loader = DataLoader(TensorDataset(torch.tensor(X), torch.tensor(labels)), batch_size=8)
    loss = hw1("train_epoch")(model, loader, torch.optim.SGD(model.parameters(), lr=0.2))
    theirs.partial_fit(X, labels)
    assert model.training
    assert loss == pytest.approx(theirs.loss_)
    for ours, expected in zip(model.parameters(), their_parameters()):
        np.testing.assert_allclose(ours.detach(), expected, atol=1e-12)


@pytest.mark.parametrize("on_overflow", ["raise", "ignore"])
def test_the_sweep_finds_the_best_rate_of_a_parabola(on_overflow):
    def run(rate):  # descent on x² multiplies x by 1 - 2 rate: best at 0.5, unstable above 1
        with np.errstate(over=on_overflow):
            return list((1.0 - 2 * rate) ** (2 * np.arange(1, 201)))

    best, finals = hw1("sweep_learning_rates")(run, [30, 0.001, 0.5, 1.0])
    assert best == 0.5
    assert finals == pytest.approx([np.inf, 0.998**400, 0, 1])
    assert hw1("sweep_learning_rates")(run, [30, 300]) == (None, [np.inf, np.inf])


@pytest.mark.parametrize("patience", [1, 3, 50])
def test_early_stopping_stops_where_torch_sees_a_plateau(patience, rng):
    for scores in rng.integers(10, size=(10, 15)) - np.arange(15):
        optimizer = torch.optim.SGD([torch.zeros(1)], lr=1)
        plateau = lr_scheduler.ReduceLROnPlateau(optimizer, patience=patience - 1, threshold=0)
        seen = []
        while len(seen) < 15 and optimizer.param_groups[0]["lr"] == 1:
            seen.append(scores[len(seen)])
            plateau.step(seen[-1])

        model = nn.Linear(1, 1).requires_grad_(False)
        count_an_epoch = functools.partial(model.bias.zero_().add_, 1)
        result = hw1("early_stopping")(model, count_an_epoch, iter(scores).__next__, 15, patience)
        assert result == (np.argmin(seen) + 1, seen)
        assert model.bias.item() == result[0]


def test_the_neurons_gradient_optimum_and_valley():
    valley, weights = training.two_weight_neuron(x2_scale=5), np.array([0.3, -0.2])
    np.testing.assert_allclose(valley.gradient(weights), approx_fprime(weights, valley.loss), rtol=1e-5)
    np.testing.assert_allclose(valley.gradient(valley.optimum), 0, atol=1e-12)
    np.testing.assert_allclose(valley.optimum, [1, -0.3 / 5], atol=0.05)
    assert valley.curvatures[1] / valley.curvatures[0] == pytest.approx(50, rel=0.05)


def test_splits_share_no_image_and_are_scaled_by_the_training_images(rng):
    categories = np.repeat(["cat", "dog", "owl", "ant"], 25)
    responses = np.column_stack([np.arange(100), rng.normal(5, 3, 100)])
    parts = training.category_splits(data.Recordings("test", responses, categories, categories, citation=""))
    everything = parts[0] + parts[1] + parts[2]
    assert [len(part) for part in parts] == [60, 20, 20]
    assert len(np.unique(everything.inputs[:, 0])) == 100
    assert (
        everything.labels[everything.inputs[:, 0].argsort()].tolist() == np.repeat([1, 2, 3, 0], 25).tolist()
    )
    np.testing.assert_allclose(
        [parts[0].inputs.mean(0), parts[0].inputs.std(0)], [[0, 0], [1, 1]], atol=1e-12
    )


def test_redrawing_changes_at_most_its_share_and_spares_the_original():
    examples = training.Examples(np.zeros((1000, 1)), np.zeros(1000, dtype=int), 8)
    assert 160 < np.count_nonzero(training.redraw_labels(examples, 0.2).labels) <= 200
    assert not examples.labels.any()


@pytest.mark.parametrize("seed", range(10))
def test_the_neurons_patterns_hold_across_seeds(seed):
    neuron, descend = training.two_weight_neuron(seed=seed), hw1("descend")
    minibatch, full = (neuron.excess_loss(descend(neuron, n, 10, lambda t: 0.3, seed)[-1]) for n in (5, 24))
    assert minibatch < full / 10

    late = [descend(neuron, 2, 50, hw1("SCHEDULES")[kind], seed)[-300:] for kind in ("constant", "inverse")]
    constant, inverse = np.linalg.norm(late - neuron.optimum, axis=2).mean(axis=1)
    assert inverse < constant / 5

    valley, methods = training.two_weight_neuron(5, seed), hw1("METHODS")
    paths = np.array([hw1("valley_path")(valley, method, hw1("valley_rate")) for method in methods])
    plain, *others = np.abs(np.diff(paths[..., 1])).sum(axis=1)
    assert max(others) < plain / 3
    count = hw1("steps_to_one_percent")
    plain, *others = (min(count(valley, method, rate) for rate in hw1("race_rates")) for method in methods)
    assert plain > 40 and max(others) < plain / 1.5


@pytest.mark.notebook
def test_xor_needs_more_than_one_hidden_unit_from_other_starts():
    xor = training.xor()

    def solved(width):
        runs = [hw1("hidden_readout")(xor, width, 150, 0.1, seed=seed) for seed in range(20, 40)]
        return sum(hw1("accuracy")(hw1("forward")(run, xor.inputs)[1], xor) == 1 for run in runs)

    assert solved(1) == 0
    assert solved(16) >= 18


@pytest.mark.real_data
def test_the_it_readout_agrees_with_scikit_learn():
    train, validation, test = training.category_splits(data.recordings().with_sites(100), seed=11)
    for examples in (train + validation, train[:300]):
        theirs = LogisticRegression(C=0.1, max_iter=1000).fit(examples.inputs, examples.labels)
        expected = [theirs.score(part.inputs, part.labels) for part in (examples, test)]
        assert hw1("linear_readout")(examples, test) == pytest.approx(expected, abs=0.01)


@pytest.mark.notebook
@pytest.mark.real_data
@pytest.mark.parametrize("seed", [1, 2])
def test_the_sweep_and_the_overfitting_hold_across_seeds(seed):
    run = functools.partial(hw1("sgd_run"), seed=seed)
    _, (stuck, slow, best, diverged) = hw1("sweep_learning_rates")(run, hw1("SWEEP_RATES"))
    assert best < slow < stuck < diverged == np.inf

    _, _, history = hw1("noisy_run")("loss", 400, seed)
    assert history[-1, 1, 0] > 1.3 * history[:, 1, 0].min()
    assert history[-1, 0, 1] > 0.99
