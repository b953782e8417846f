import numpy as np

from autograder.checks import Case, Exercise, Mistake


def public(rng):
    yield Case("two large weights shrink", np.array([2.0, -3.0]), np.array([1.0, 2.0]), 0.1, 2.0)
    yield Case("small weights stop at zero", np.array([0.1, -0.15, 1.0]), np.zeros(3), 0.1, 2.0)
    yield Case("only a strong gradient wakes a weight", np.zeros(3), np.array([0.5, -4.0, 3.0]), 0.5, 1.0)
    yield Case("weights just beyond the pull survive", np.array([0.3, -0.25]), np.zeros(2), 0.1, 2.0)
    yield Case("steps that cross zero", np.array([1.0, -0.5]), np.array([6.0, -4.0]), 0.5, 1.0)
    yield Case("no penalty", np.array([0.5, -2.0]), np.array([2.0, 1.0]), 0.1, 0.0)


def hidden(rng):
    yield Case("many weights", rng.normal(size=60), rng.normal(size=60), rng.uniform(0.2, 0.4), 1.5)
    yield Case("a strong penalty", rng.normal(size=60), rng.normal(size=60), 0.3, rng.uniform(3, 4))
    yield Case("starting from zero", np.zeros(40), rng.normal(size=40), rng.uniform(0.2, 0.4), 0.6)
    weights = rng.normal(size=30)
    yield Case("steps that cross zero", weights, 8 * weights, 0.25, rng.uniform(0.5, 0.9))
    yield Case("no penalty", rng.normal(size=8), rng.normal(size=8), rng.uniform(0.1, 0.4), 0.0)


def by_clipping(weights, gradient, lr, lam):
    moved = weights - lr * gradient
    return moved - moved.clip(-lr * lam, lr * lam)


def plain_gradient(weights, gradient, lr, lam):
    return weights - lr * (gradient + lam * np.sign(weights))


def shrink_first(weights, gradient, lr, lam):
    return by_clipping(weights, 0, lr, lam) - lr * gradient


exercise = Exercise(
    points=8,
    public=public,
    hidden=hidden,
    atol=1e-5,
    alternatives=[by_clipping],
    mistakes=[
        Mistake(
            "plain gradient of the penalty",
            "You add the penalty's slope to the gradient, so small weights keep jumping across zero. "
            "Take the two stages one after the other, and let the second stop at zero.",
            plain_gradient,
            share=0.35,
        ),
        Mistake(
            "shrinking past zero",
            "A weight that is closer to zero than the pull comes out on the other side. Where should it stop?",
            {"np.maximum(np.abs(moved) - lr * lam, 0)": "(np.abs(moved) - lr * lam)"},
            share=0.45,
        ),
        Mistake(
            "pull without the learning rate",
            "The penalty is part of the loss, so its pull must scale with the size of the step too.",
            {"- lr * lam": "- lam"},
            share=0.65,
        ),
        Mistake(
            "shrinking before the step",
            "The gradient step moves your zeros away from zero again. Which stage comes last?",
            shrink_first,
            share=0.6,
        ),
        Mistake(
            "only small weights change",
            "You zero the small weights but leave the others alone. The penalty pulls on every weight.",
            {"np.maximum(np.abs(moved) - lr * lam, 0)": "np.abs(moved) * (np.abs(moved) > lr * lam)"},
            share=0.45,
        ),
        Mistake(
            "sign from before the step",
            "The gradient step can move a weight off zero, or across it. Which sign should the result have?",
            {"np.sign(moved)": "np.sign(weights)"},
            share=0.65,
        ),
    ],
)
