"""The references of hw7_generative against torch, scikit-learn and closed forms."""

import functools

import numpy as np
import pytest
import torch
from scipy.spatial.distance import cdist
from scipy.stats import wasserstein_distance
from sklearn.decomposition import PCA
from torch import nn
from torch.distributions import Normal, kl_divergence
from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy

from cpsy_check import Wrong
from cpsy_core import data
from cpsy_core.helpers import generative
from cpsy_core.helpers.fitting import fit
from tests.references import course, reference

answer = functools.partial(reference, "hw7_generative")


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


@pytest.mark.parametrize(("n_train", "d"), [(40, 1), (40, 5), (6, 4)])
def test_pca_is_scikit_learns(n_train, d):
    rng = np.random.default_rng(0)
    train, images = rng.uniform(size=(n_train, 9)), rng.uniform(size=(3, 9))
    pca = PCA(d).fit(train)
    np.testing.assert_allclose(
        answer("pca_reconstruct")(train, images, d), pca.inverse_transform(pca.transform(images))
    )


def test_autoencoder_is_the_stack_that_the_prompt_describes():
    ours = answer("Autoencoder")(12, 7, 2)
    stack = nn.Sequential(
        *(nn.Linear(12, 7), nn.ReLU(), nn.Linear(7, 2)),
        *(nn.Linear(2, 7), nn.ReLU(), nn.Linear(7, 12), nn.Sigmoid()),
    )
    stack.load_state_dict(dict(zip(stack.state_dict(), ours.parameters(), strict=True)))
    images = torch.rand(5, 12)
    torch.testing.assert_close(ours.encode(images), stack[:3](images))
    torch.testing.assert_close(ours(images), stack(images))


def test_a_straight_walk_between_logarithms_is_a_geometric_series():
    start, end = torch.tensor([1.0, 81.0]), torch.tensor([16.0, 1.0])
    frames = answer("interpolate")(torch.log, torch.exp, start, end, 5)
    np.testing.assert_allclose(frames, np.geomspace(start, end, 5), rtol=1e-5)


def test_sampled_codes_are_torchs_reparameterised_draws():
    mean, sigma = torch.randn(6, 3), torch.rand(6, 3) + 0.1
    torch.manual_seed(1)
    theirs = Normal(mean, sigma).rsample()
    torch.manual_seed(1)
    torch.testing.assert_close(answer("sample_code")(mean, (sigma**2).log(), torch.randn(6, 3)), theirs)


def test_kl_term_is_torchs():
    mean, sigma = torch.randn(6, 3), 2 * torch.rand(6, 3) + 0.1
    theirs = kl_divergence(Normal(mean, sigma), Normal(0, 1)).sum() / 6
    torch.testing.assert_close(answer("kl_to_prior")(mean, (sigma**2).log()), theirs)


@pytest.mark.parametrize("scale", [0, 1, 200])
def test_gan_losses_are_torchs_cross_entropies(scale):
    real, fake = scale * torch.randn(7, 1), scale * torch.randn(4, 1)
    theirs = cross_entropy(real, torch.ones(7, 1)) + cross_entropy(fake, torch.zeros(4, 1))
    torch.testing.assert_close(answer("discriminator_loss")(real, fake), theirs)
    torch.testing.assert_close(answer("generator_loss")(fake), cross_entropy(fake, torch.ones(4, 1)))


def test_gan_steps_follow_the_closed_form_for_one_weight_each():
    generator, discriminator = (nn.Linear(1, 1, bias=False).double() for _ in range(2))
    optimizers = [torch.optim.SGD(player.parameters(), 0.1) for player in (generator, discriminator)]
    g, d, x, z = generator.weight.item(), discriminator.weight.item(), 2.0, 0.7
    for _ in range(5):
        d_loss = np.logaddexp(0, -d * x) + np.logaddexp(0, d * g * z)
        d += 0.1 * (x / (1 + np.exp(d * x)) - g * z / (1 + np.exp(-d * g * z)))
        g_loss = np.logaddexp(0, -d * g * z)
        g += 0.1 * d * z / (1 + np.exp(d * g * z))
        real, noise = torch.tensor([[[x]], [[z]]], dtype=torch.float64)
        losses = answer("gan_step")(generator, discriminator, *optimizers, real, noise)
        assert losses == pytest.approx((d_loss, g_loss))
        assert (generator.weight.item(), discriminator.weight.item()) == pytest.approx((g, d))


def test_planted_classes_are_counted_with_dropout_off():
    planted = torch.tensor([5, 0, 12, 3, 0])
    noise = torch.eye(5).repeat_interleave(planted, dim=0)
    assert answer("count_classes")(nn.Dropout(0.9), nn.Dropout(0.9), noise).tolist() == planted.tolist()


@pytest.mark.notebook
@pytest.mark.parametrize("seed", [1, 2])
def test_two_number_codes_beat_pca(seed):
    torch.manual_seed(seed)
    digits = data.digits()
    train, test = digits.train_images.reshape(-1, 256), digits.test_images.reshape(-1, 256)
    model = answer("Autoencoder")(256, 192, 2)
    fit(
        model,
        lambda x: nn.functional.mse_loss(model(x), x),
        [train],
        epochs=30,
        lr=3e-3,
        batch_size=100,
        seed=seed,
    )
    errors = (
        model(torch.tensor(test)).detach().numpy() - test,
        answer("pca_reconstruct")(train, test, 2) - test,
    )
    assert np.mean(errors[0] ** 2) < 0.9 * np.mean(errors[1] ** 2)


@pytest.mark.notebook
@pytest.mark.parametrize("seed", [1, 2])
def test_a_gan_follows_the_temperatures_without_settling(seed):
    torch.manual_seed(seed)
    celsius = data.temperatures().celsius
    days = torch.tensor((celsius - celsius.mean()) / celsius.std()).float()[:, None]
    players, noise, fakes = generative.number_players(16), torch.randn(2000, 16), []
    optimizers = [torch.optim.Adam(player.parameters(), 1e-3, (0.5, 0.999)) for player in players]
    gan_step = answer("gan_step")
    for _ in range(150):
        for rows in torch.randint(len(days), (10, 64)):
            gan_step(*players, *optimizers, days[rows], torch.randn(64, 16))
        fakes.append(celsius.mean() + celsius.std() * players[0](noise).detach().numpy().ravel())
    gaps = [wasserstein_distance(sample, celsius) for sample in fakes]
    assert np.mean(gaps[75:]) < gaps[0] / 3
    assert np.ptp(np.median(fakes[75:], axis=1)) > 0.5


def open_task():
    return course().assignment("hw7_generative").checks("flaw_score").exercise


def hidden_passes(score, n_seeds=5):
    def passes(case):
        try:
            open_task().measure(open_task().probe(score, *case.args), case)
        except Wrong:
            return False
        return True

    return [
        passes(case) for seed in range(n_seeds) for case in open_task().hidden(np.random.default_rng(seed))
    ]


def gap(rows, others):
    return cdist(rows, others).min(axis=1).mean()


def frechet(samples, _, held_out):
    first, second = np.cov(samples.T), np.cov(held_out.T)
    shared = np.sqrt(np.linalg.eigvals(first @ second).real.clip(0)).sum()
    return np.sum((samples.mean(axis=0) - held_out.mean(axis=0)) ** 2) + np.trace(first + second) - 2 * shared


def frechet_and_novelty(samples, train, held_out):
    return frechet(samples, train, held_out) + max(0, 1 - gap(samples, train) / gap(held_out, train))


def precision_recall_and_copies(samples, train, held_out):
    near, far = np.quantile(cdist(held_out, train).min(axis=1), [0.01, 0.95])
    to_train, from_real = cdist(samples, train).min(axis=1), cdist(held_out, samples).min(axis=1)
    return max(np.mean(to_train > far), np.mean(from_real > far), np.mean(to_train < near))


def test_every_design_of_a_score_ranks_the_generators():
    designs = [answer("flaw_score"), frechet_and_novelty, precision_recall_and_copies]
    for score in [*designs, *open_task().alternatives]:
        assert all(hidden_passes(score))


@pytest.mark.parametrize(
    "score",
    [
        lambda *_: 1.0,
        lambda samples, *_: samples[0, 0],
        lambda samples, *_: -samples.var(),
        lambda samples, train, _: gap(samples, train),
        lambda samples, train, _: -gap(samples, train),
        lambda samples, _, held_out: gap(held_out, samples),
        lambda samples, train, _: np.abs(samples.mean(axis=0) - train.mean(axis=0)).sum(),
        frechet,
    ],
    ids=["constant", "one pixel", "variance", "gap", "minus the gap", "coverage", "mean image", "Frechet"],
)
def test_a_score_that_is_blind_to_a_flaw_fails(score):
    assert not any(hidden_passes(score))
