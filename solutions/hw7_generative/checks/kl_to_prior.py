import numpy as np
import torch

from autograder.checks import Case, Exercise, Mistake
from cpsy_check.probes.gradient_probes import call_on_copies, gradients_of_sum, tracked


def draw(rng, batch, d, low=-3, high=2):
    return rng.normal(size=(batch, d)), rng.uniform(low, high, (batch, d))


def public(rng):
    yield Case(
        "means (1, 2, 0) and (0, 0, 3), and variances of 1",
        np.array([[1.0, 2, 0], [0, 0, 3]]),
        np.zeros((2, 3)),
    )
    yield Case("the prior itself", np.zeros((2, 3)), np.zeros((2, 3)))
    yield Case("one image", *draw(rng, 1, 2))
    yield Case("a batch", *draw(rng, 5, 3))
    yield Case(
        "one dimension, with a narrow cloud and a wide one",
        np.array([[1.0], [-2.0]]),
        np.array([[-12.0], [4.0]]),
    )


def hidden(rng):
    yield Case("eight dimensions", *draw(rng, 12, 8))
    yield Case("one dimension", *draw(rng, 6, 1))
    yield Case("narrow clouds", *draw(rng, 3, 4, -12, -4))
    yield Case("wide clouds", *draw(rng, 2, 5, 2, 4))


def probe(answer, mean, log_var):
    given = tracked(mean=mean, log_var=log_var)
    price = call_on_copies(answer, *given.values())
    return {"KL": price, **gradients_of_sum(price, given)}


def cross_entropy_less_entropy(mean, log_var):
    cloud = torch.distributions.Normal(mean, (0.5 * log_var).exp())
    cross_entropy = (np.log(2 * np.pi) + cloud.variance + mean.square()) / 2
    return (cross_entropy - cloud.entropy()).sum() / len(mean)


exercise = Exercise(
    points=8,
    public=public,
    hidden=hidden,
    probe=probe,
    atol=1e-5,
    forbidden=["torch.distributions.kl_divergence", "torch.distributions.kl.kl_divergence"],
    alternatives=[cross_entropy_less_entropy],
    mistakes=[
        Mistake(
            "averages over the dimensions",
            "Your price is too small by the number of dimensions. Each dimension adds its own cost.",
            {"terms.sum(dim=1).mean()": "terms.mean()"},
            share=0.7,
        ),
        Mistake(
            "sums over the batch",
            "Your price grows with the size of the batch. It should be the price per image.",
            {"terms.sum(dim=1).mean()": "terms.sum()"},
            share=0.7,
        ),
        Mistake(
            "the axes are swapped",
            "You sum over the images and average over the dimensions. Each row is one image.",
            {"dim=1": "dim=0"},
            share=0.7,
        ),
        Mistake(
            "wrong sign",
            "A KL divergence is never negative. Yours is never positive.",
            {"0.5": "-0.5"},
            share=0.65,
        ),
        Mistake("no half", "Your price is exactly twice the formula's.", {"0.5 * ": ""}, share=0.75),
        Mistake(
            "squares the variance",
            "The exponential of `log_var` is already the variance, so it needs no squaring.",
            {"log_var.exp()": "log_var.exp() ** 2"},
            share=0.6,
        ),
    ],
)
