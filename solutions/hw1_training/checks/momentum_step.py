import numpy as np

from autograder.checks import Case, Exercise, Mistake


def public(rng):
    theta, grad = np.array([1.0, -2.0]), np.array([4.0, -1.0])
    yield Case("the first step of two weights, from m = 0", theta, grad, np.zeros(2), 0.5)
    yield Case("a gradient that has changed sign", theta, grad, np.array([-1.0, 2.0]), 0.5)
    yield Case("a matrix, and another beta", *rng.normal(size=(3, 2, 3)), 0.2, beta=0.6)
    yield Case("beta of 0 is plain descent", theta, grad, np.array([3.0, 1.0]), 0.5, beta=0.0)
    yield Case("coasting without a gradient", theta, np.zeros(2), np.array([3.0, 1.0]), 0.5)


def hidden(rng):
    yield Case("a vector", *rng.normal(size=(3, 9)), 0.3)
    yield Case("a square matrix", *rng.normal(size=(3, 4, 4)), 1.5, beta=float(rng.uniform(0.6, 0.8)))
    yield Case("a stack of filters", *rng.normal(size=(3, 2, 3, 3)), 0.1, beta=0.99)
    yield Case("beta of 0 is plain descent", *rng.normal(size=(3, 5)), 0.4, beta=0.0)
    yield Case("coasting without a gradient", rng.normal(size=6), np.zeros(6), rng.normal(size=6), 0.7)


def toward_the_gradient(theta, grad, m, lr, beta=0.9):
    m = grad + beta * (m - grad)
    return [theta - m * lr, m]


def overwrites(theta, grad, m, lr, beta=0.9):
    m = beta * m + (1 - beta) * grad
    theta -= lr * m
    return theta, m


exercise = Exercise(
    points=5,
    public=public,
    hidden=hidden,
    returns=("theta", "m"),
    forbidden=["torch.optim.SGD", "torch.optim.sgd.sgd"],
    alternatives=[toward_the_gradient],
    mistakes=[
        Mistake(
            "a sum, not an average",
            "This is PyTorch's convention. In an average, the weights of the old and the new add up to one.",
            {"(1 - beta) * grad": "grad"},
            share=0.6,
        ),
        Mistake(
            "beta on the wrong term",
            "Beta is the share of the past that is kept. A beta near 1 should change the average only a "
            "little.",
            {"beta * m + (1 - beta) * grad": "(1 - beta) * m + beta * grad"},
            share=0.6,
        ),
        Mistake(
            "steps with the old average",
            "Your step does not feel the present gradient. Which comes first: the new average, or the step?",
            {"lr * average": "lr * m"},
            share=0.6,
        ),
        Mistake(
            "steps with the raw gradient",
            "Your average is right, but the step does not use it.",
            {"lr * average": "lr * grad"},
            share=0.4,
        ),
        Mistake(
            "steps uphill",
            "The gradient points to where the loss rises.",
            {"theta - lr": "theta + lr"},
            share=0.65,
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
