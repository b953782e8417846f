import numpy as np

from autograder.checks import Case, Exercise, Mistake


def under_way(rng, shape, t, size=1.0, beta1=0.9, beta2=0.999):
    """Arguments for step t. The parameters are small, so that a wrong step is not lost in rounding."""
    m = size * rng.normal(size=shape) * (1 - beta1 ** (t - 1))
    v = size**2 * rng.uniform(0.5, 2, shape) * (1 - beta2 ** (t - 1))
    return 0.01 * rng.normal(size=shape), size * rng.normal(size=shape), m, v, t


def public(rng):
    theta, zeros = np.array([0.5, -0.2, 0.0]), np.zeros(3)
    yield Case(
        "the first step of three weights", theta, np.array([2.0, -30.0, 0.5]), zeros, zeros.copy(), 1, lr=0.1
    )
    yield Case("the third step, with the default settings", *under_way(rng, (4,), 3))
    yield Case("a matrix, and other betas", *under_way(rng, (2, 3), 5), lr=0.1, beta1=0.7, beta2=0.95)
    yield Case("gradients as small as eps", *under_way(rng, (4,), 2, size=1e-8), lr=0.1)
    yield Case(
        "short memories and a large eps", *under_way(rng, (4,), 3), lr=0.1, beta1=0.4, beta2=0.3, eps=0.5
    )
    yield Case("step 5,000", *under_way(rng, (4,), 5000), lr=0.1)
    yield Case(
        "no gradient, and a huge one", theta, np.array([0.0, 1e4, -1.0]), zeros, zeros.copy(), 1, lr=0.1
    )


def hidden(rng):
    settings = {"lr": 0.3, "beta1": float(rng.uniform(0.6, 0.8)), "beta2": float(rng.uniform(0.9, 0.98))}
    yield Case("the first step, with the default settings", *under_way(rng, (8,), 1))
    yield Case("the second step of a square matrix", *under_way(rng, (4, 4), 2), lr=0.1)
    yield Case("a stack of filters, and other betas", *under_way(rng, (2, 3, 3), 7), **settings)
    yield Case("short memories", *under_way(rng, (8,), 3), lr=0.1, beta1=0.3, beta2=0.4)
    yield Case("step 300", *under_way(rng, (8,), 300), lr=0.1)
    yield Case("step 100,000", *under_way(rng, (8,), 100_000), lr=0.1)
    yield Case("huge gradients", *under_way(rng, (8,), 4, size=1e4), lr=0.05)
    yield Case("tiny gradients", *under_way(rng, (8,), 6, size=1e-8), lr=0.1)
    yield Case("a large eps", *under_way(rng, (8,), 3), lr=0.2, eps=0.5)
    theta, grad, m, v, t = under_way(rng, (8,), 1)
    yield Case("weights that have had no gradient", theta, grad * (np.arange(8) % 2), m, v, t, lr=0.1)


def folded_into_the_rate(theta, grad, m, v, t, lr=1e-3, beta1=0.9, beta2=0.999, eps=1e-8):
    m = m + (grad - m) * (1 - beta1)
    v = v + (grad * grad - v) * (1 - beta2)
    root = (1 - beta2**t) ** 0.5
    return theta - lr * root / (1 - beta1**t) * m / (v**0.5 + eps * root), m, v


def in_float32(theta, grad, m, v, t, lr=1e-3, beta1=0.9, beta2=0.999, eps=1e-8):
    arrays = [array.astype(np.float32) for array in (theta, grad, m, v)]
    return folded_into_the_rate(*arrays, t, lr, beta1, beta2, eps)


def overwrites(theta, grad, m, v, t, lr=1e-3, beta1=0.9, beta2=0.999, eps=1e-8):
    theta[...], m, v = folded_into_the_rate(theta, grad, m, v, t, lr, beta1, beta2, eps)
    return theta, m, v


exercise = Exercise(
    points=12,
    public=public,
    hidden=hidden,
    returns=("theta", "m", "v"),
    forbidden=[
        "torch.optim.Adam",
        "torch.optim.AdamW",
        "torch.optim.adam.adam",
        "torch.optim.adamw.adamw",
        "sklearn.neural_network._stochastic_optimizers.AdamOptimizer",
    ],
    alternatives=[folded_into_the_rate, in_float32],
    mistakes=[
        Mistake(
            "no start-up correction",
            "This is the update on the lecture's slide. Both averages start at zero, so early on they are "
            "too small: see the start-up correction in the prompt.",
            {"m / (1 - beta1**t)": "m", "v / (1 - beta2**t)": "v"},
            share=0.45,
        ),
        Mistake(
            "corrects only m",
            "The average of the squared gradient starts at zero too, and takes far longer to fill.",
            {"v / (1 - beta2**t)": "v"},
            share=0.6,
        ),
        Mistake(
            "returns the corrected averages",
            "Your step is right, but the next call would correct the averages a second time. "
            "Which versions should be handed back?",
            {"eps), m, v": "eps), m_hat, v_hat"},
            share=0.7,
        ),
        Mistake(
            "counts t again",
            "Your correction is that of the next step. The caller has already counted this one.",
            {"**t)": "**(t + 1))"},
            share=0.8,
        ),
        Mistake(
            "the correction ignores t",
            "Your correction suits the first step only. It should fade as the averages fill up.",
            {"**t)": ")"},
            share=0.6,
        ),
        Mistake(
            "eps under the square root",
            "Under the root, eps acts like a much larger number and stalls weights with small gradients.",
            {"np.sqrt(v_hat) + eps": "np.sqrt(v_hat + eps)"},
            share=0.75,
        ),
        Mistake(
            "eps before the correction",
            "Folding the correction into the learning rate rescales eps too. Here eps is added after "
            "correcting.",
            {"+ eps)": "+ eps / np.sqrt(1 - beta2**t))"},
            share=0.85,
        ),
        Mistake(
            "no square root",
            "`v` is in units of the gradient squared. The step should not depend on the gradient's units.",
            {"np.sqrt(v_hat)": "v_hat"},
            share=0.55,
        ),
        Mistake(
            "the gradient is not squared",
            "`v` measures the size of the gradients whatever their sign, so it can never be negative.",
            {"grad**2": "grad"},
            share=0.55,
        ),
        Mistake(
            "steps uphill",
            "The gradient points to where the loss rises.",
            {"theta - lr": "theta + lr"},
            share=0.7,
        ),
        Mistake(
            "overwrites its input",
            "An update in place, such as `-=` or `*=`, changes the caller's array too, and its old values "
            "are lost.",
            overwrites,
            share=0.8,
        ),
    ],
)
