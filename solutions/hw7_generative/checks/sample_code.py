import numpy as np
import torch

from autograder.checks import Case, Exercise, Mistake, require
from cpsy_check.probes.gradient_probes import call_on_copies, gradients_of_sum, tracked


def draw(rng, batch, d, low=-3, high=2):
    """In float32, as the answer gets them, so that an input which is only handed back is recognised."""
    arrays = rng.normal(size=(batch, d)), rng.uniform(low, high, (batch, d)), rng.normal(size=(batch, d))
    return [array.astype(np.float32) for array in arrays]


def public(rng):
    mean, variance, noise = np.float32([[1, -2]]), np.float32([[4, 9]]), np.float32([[1, 0.5]])
    yield Case("one code, with variances of 4 and 9", mean, np.log(variance), noise)
    yield Case("a batch", *draw(rng, 5, 3))
    mean, log_var, noise = np.float32([[0], [1]]), np.float32([[-8], [5]]), np.float32([[2], [-1]])
    yield Case("one dimension, with a narrow cloud and a wide one", mean, log_var, noise)


def hidden(rng):
    yield Case("eight dimensions", *draw(rng, 12, 8))
    yield Case("one dimension", *draw(rng, 6, 1))
    yield Case("narrow clouds", *draw(rng, 4, 4, -8, -4))
    yield Case("wide clouds", *draw(rng, 3, 5, 2, 5))


def probe(answer, mean, log_var, noise):
    learned, before = tracked(mean=mean, log_var=log_var), torch.get_rng_state()
    code = call_on_copies(answer, *learned.values(), torch.tensor(noise).float())
    require(torch.equal(before, torch.get_rng_state()), "Your code draws random numbers of its own.")
    return {"code": code, **gradients_of_sum(code, learned)}


def by_square_root(mean, log_var, noise):
    return torch.addcmul(mean, log_var.exp().sqrt(), noise)


exercise = Exercise(
    points=7,
    public=public,
    hidden=hidden,
    probe=probe,
    atol=1e-5,
    alternatives=[by_square_root],
    mistakes=[
        Mistake(
            "scales by the variance",
            "You multiply the noise by the variance. It should be scaled by the standard deviation.",
            {"log_var / 2": "log_var"},
            share=0.55,
        ),
        Mistake(
            "scales by the log variance",
            "`log_var` is a logarithm, and can be negative. Turn it into a standard deviation first.",
            {"torch.exp(log_var / 2)": "log_var"},
            share=0.4,
        ),
        Mistake(
            "halves outside the exponential",
            "Half a variance is not its square root. Where must the half go?",
            {"torch.exp(log_var / 2)": "torch.exp(log_var) / 2"},
            share=0.55,
        ),
        Mistake(
            "draws its own noise",
            "The randomness has been drawn for you, and is in `noise`.",
            {"* noise": "* torch.randn_like(mean)"},
            share=0.55,
        ),
        Mistake(
            "the spread is detached",
            "Your codes are right, but no gradient reaches `log_var`, so the clouds' sizes could not be learned.",
            {"log_var / 2": "log_var.detach() / 2"},
            share=0.6,
        ),
    ],
)
