import numpy as np

from autograder.checks import Case, Exercise, Mistake


def under_way(rng, shape, t):
    theta, grad, m = rng.normal(size=(3, *shape))
    return theta, grad, m * (1 - 0.9 ** (t - 1)), rng.uniform(0.5, 2, shape) * (1 - 0.999 ** (t - 1)), t


def public(rng):
    first = np.array([1.0, -2.0, 4.0]), np.array([0.5, 0.5, 0.0]), np.zeros(3), np.zeros(3), 1
    later = under_way(rng, (2, 3), 4)
    yield Case("coupled, the first step of three weights", *first, 0.1, 0.5, False)
    yield Case("decoupled, the first step of three weights", *first, 0.1, 0.5, True)
    yield Case("coupled, a later step", *later, 0.2, 0.3, False)
    yield Case("decoupled, a later step", *later, 0.2, 0.3, True)
    yield Case("no decay is plain Adam", *later, 0.2, 0.0, True)


def hidden(rng):
    for name, decoupled in (("coupled", False), ("decoupled", True)):
        lr, decay = rng.uniform(0.1, 0.4, 2).tolist()
        yield Case(f"{name}, a square matrix", *under_way(rng, (4, 4), 3), lr, decay, decoupled)
        yield Case(f"{name}, strong decay late in training", *under_way(rng, (7,), 900), lr, 2.0, decoupled)
        theta, _, m, v, t = under_way(rng, (6,), 1)
        yield Case(f"{name}, with no gradient", theta, np.zeros(6), m, v, t, lr, decay, decoupled)
    yield Case("no decay is plain Adam", *under_way(rng, (5,), 2), 0.1, 0.0, True)


def written_out(theta, grad, m, v, t, lr, weight_decay, decoupled):
    pull = weight_decay * theta
    g = grad if decoupled else grad + pull
    m, v = 0.9 * m + 0.1 * g, 0.999 * v + 0.001 * g * g
    direction = m / (1 - 0.9**t) / (1e-8 + (v / (1 - 0.999**t)) ** 0.5)
    return theta - lr * (direction + decoupled * pull), m, v


def shrinks_afterwards(theta, grad, m, v, t, lr, weight_decay, decoupled):
    theta, m, v = written_out(theta, grad, m, v, t, lr, 0 if decoupled else weight_decay, False)
    return theta * (1 - decoupled * lr * weight_decay), m, v


def overwrites(theta, grad, m, v, t, lr, weight_decay, decoupled):
    if decoupled:
        theta *= 1 - lr * weight_decay
    else:
        grad += weight_decay * theta
    return written_out(theta, grad, m, v, t, lr, 0, False)


exercise = Exercise(
    points=7,
    public=public,
    hidden=hidden,
    returns=("theta", "m", "v"),
    forbidden=["torch.optim.Adam", "torch.optim.AdamW", "torch.optim.adam.adam", "torch.optim.adamw.adamw"],
    alternatives=[written_out],
    mistakes=[
        Mistake(
            "the two kinds are swapped",
            "Decoupled decay is the kind that stays out of the gradient.",
            {"if decoupled:": "if not decoupled:"},
            share=0.55,
        ),
        Mistake(
            "doubles the decay",
            "`weight_decay` is the d of the prompt, not λ: the factor from the derivative is already in it.",
            {"grad + weight_decay": "grad + 2 * weight_decay"},
            share=0.7,
        ),
        Mistake(
            "shrinks without the learning rate",
            "AdamW's shrinking is part of the step, so a smaller learning rate should shrink the weights "
            "less.",
            {"1 - lr * weight_decay": "1 - weight_decay"},
            share=0.6,
        ),
        Mistake(
            "shrinks after the step",
            "Shrinking last also shrinks the step that Adam has just taken. Check the order.",
            shrinks_afterwards,
            share=0.7,
        ),
        Mistake(
            "decays twice",
            "With decoupled decay, the running averages should see the gradient of the loss alone.",
            {"weight_decay), grad,": "weight_decay), grad + weight_decay * theta,"},
            share=0.5,
        ),
        Mistake(
            "does not pass on the rate",
            "Adam is stepping at its default learning rate, whatever `lr` is.",
            {"t, lr)": "t)"},
            share=0.7,
        ),
        Mistake(
            "overwrites its input",
            "Adding to the gradient or shrinking the parameters in place changes the caller's arrays too.",
            overwrites,
            share=0.8,
        ),
    ],
)
