import numpy as np

from autograder.checks import Case, Exercise, Mistake, require
from cpsy_check.probes.randomness import three_calls


def case(title, rng, shape, p, training):
    """No activation is near zero, so a zero in the result is a dropped unit."""
    activations = rng.uniform(0.5, 2, shape) * rng.choice([-1, 1], shape)
    return Case(title, activations, p, training, int(rng.integers(2**31)))


def public(rng):
    yield Case("training, p = 0.5, on the numbers 1 to 8", np.arange(1.0, 9), 0.5, True, 1)
    yield case("training, p = 0.5", rng, (10, 16), 0.5, True)
    yield case("training, p = 0.2", rng, (12, 20), 0.2, True)
    yield case("training, p = 0.75, three dimensions", rng, (5, 6, 8), 0.75, True)
    yield case("test time", rng, (5, 8), 0.5, False)


def hidden(rng):
    yield case("training, few units dropped", rng, (80, 100), rng.uniform(0.1, 0.25), True)
    yield case("training, most units dropped", rng, (100, 80), rng.uniform(0.7, 0.85), True)
    yield case("training, three dimensions", rng, (16, 20, 24), rng.uniform(0.3, 0.4), True)
    yield case("training, one example", rng, (4000,), rng.uniform(0.6, 0.7), True)
    yield case("test time, a batch", rng, (20, 30), rng.uniform(0.2, 0.4), False)
    yield case("test time, three dimensions", rng, (5, 8, 10), rng.uniform(0.6, 0.8), False)


def probe(answer, activations, p, training, seed):
    calls = three_calls(answer, activations, p, training, seed=seed)
    # Only the zeros of the later calls are needed, which keeps the answer key small.
    return calls | {later: np.asarray(calls[later]) == 0 for later in ("second call", "same seed")}


def require_independent_draws(dropped, p):
    require(dropped.any() and not dropped.all(), "In training, some units should be dropped and some kept.")
    for axis in range(dropped.ndim):
        require(np.diff(dropped, axis=axis).any(), "Whole rows or columns are dropped together.")
    slack = 6 * np.sqrt(p * (1 - p) / dropped.size)
    if abs(dropped.mean() - p) > slack:
        require(abs(dropped.mean() - (1 - p)) > slack, "You keep a share p of the units, and drop the rest.")
        require(False, "The share of dropped units is not close to p.")


def measure(output, case):
    activations, p, training, _ = case.args
    gain = output["result"] / activations
    dropped = gain == 0
    if not training:
        require(
            not dropped.any(), "Dropout is still on at test time: with training=False, units were zeroed."
        )
        require(np.allclose(gain, 1, rtol=1e-4), "With training=False, the activations changed in size.")
        return
    is_sample = dropped.size > 100  # among a few units, any pattern can come by chance
    if is_sample:
        require_independent_draws(dropped, p)
    require(
        dropped.all() or not np.allclose(gain[~dropped], 1),
        "In training, the units that you keep are not rescaled.",
    )
    require(
        np.allclose(gain[~dropped] * (1 - p), 1, rtol=1e-4),
        "In training, the units that you keep are rescaled by the wrong factor.",
    )
    if is_sample:
        require((dropped != output["second call"]).any(), "Two calls in a row dropped the same units.")
        require(
            (dropped == output["same seed"]).all(),
            "Two generators with the same seed dropped different units.",
        )


def binomial_mask(activations, p, training, rng):
    if training:
        return (activations * rng.binomial(1, 1 - p, activations.shape) / (1 - p)).astype(np.float32)
    return activations.copy()


def zeroing_a_copy(activations, p, training, rng):
    result = activations / (1 - p * training)
    result[rng.uniform(size=result.shape) < p * training] = 0
    return result


exercise = Exercise(
    points=10,
    public=public,
    hidden=hidden,
    probe=probe,
    measure=measure,
    forbidden=["torch.nn.functional.dropout", "torch.dropout"],
    alternatives=[binomial_mask, zeroing_a_copy],
    mistakes=[
        Mistake(
            "dropout at test time",
            "You apply dropout at test time too, so the same input gets a different answer on every call. "
            "It is the bug of forgetting `model.eval()`. What should `training` decide?",
            {"if not training:": "if False:"},
            share=0.45,
        ),
        Mistake(
            "no rescaling",
            "The next layer gets less input in training than at test time. "
            "The units that stay on must make up for those that are off.",
            {" / (1 - p)": ""},
            share=0.5,
        ),
        Mistake(
            "rescaling at test time instead",
            "This is the 2014 paper's version, which shrinks the activations at test time. "
            "The prompt asks for PyTorch's, which does all its rescaling in training.",
            {" / (1 - p)": "", "return activations\n": "return activations * (1 - p)\n"},
            share=0.6,
        ),
        Mistake(
            "rescaling that suits one p only",
            "Your factor is right only when half of the units are dropped. "
            "Which share of them has to carry the whole signal?",
            {"/ (1 - p)": "/ p"},
            share=0.65,
        ),
        Mistake(
            "p as the chance to keep",
            "`p` is the chance that a unit is switched off, not the chance that it stays on.",
            {">= p": "< p"},
            share=0.65,
        ),
        Mistake(
            "one draw for many entries",
            "Whole rows or columns share one fate. Each entry of the array needs a draw of its own.",
            {"activations.shape": "activations.shape[-1]"},
            share=0.55,
        ),
        Mistake(
            "the same mask on every call",
            "A generator that is seeded inside the function starts afresh on every call, so the same units "
            "are always off. Use the one that you are given.",
            {"rng.random": "np.random.default_rng(0).random"},
            share=0.5,
        ),
        Mistake(
            "ignores rng",
            "Your draws do not come from the generator that you are given, so a run cannot be repeated.",
            {"rng.random": "np.random.random"},
            share=0.75,
        ),
    ],
    equivalent={"A draw equals p with probability 0.": ["keep = rng.random(activations.shape) > p"]},
)
