import numpy as np

from autograder.checks import Case, Exercise, Mistake


def problem(rng, n, d, k, c):
    """Inputs in halves and odd eighths for biases keep every hidden unit's drive away from 0."""
    params = {
        "W1": rng.integers(-2, 3, (d, k)) / 2,
        "b1": rng.choice([-3, -1, 1, 3], k) / 8,
        "W2": rng.normal(size=(k, c)) / 2,
        "b2": rng.normal(size=c),
    }
    return params, rng.integers(-3, 4, (n, d)) / 2, rng.permutation(np.arange(n) % c)


def with_a_blank_example(params, X, labels):
    params["b1"][::2], X[0] = 0, 0
    return params, X, labels


def public(rng):
    params = {
        "W1": np.array([[1.0, -1.0]]),
        "b1": np.array([1.0, 0.0]),
        "W2": np.array([[1.0, 0.0], [1.0, 2.0]]),
        "b2": np.array([0.0, 3.0]),
    }
    yield Case("one example, one silent unit, two equal logits", params, np.array([[2.0]]), np.array([0]))
    yield Case("5 examples, 2 inputs, 4 hidden units, 3 classes", *problem(rng, 5, 2, 4, 3))
    yield Case("6 examples, 3 inputs, 5 hidden units, 2 classes", *problem(rng, 6, 3, 5, 2))
    yield Case("a ReLU whose input is exactly 0", *with_a_blank_example(*problem(rng, 4, 2, 5, 3)))


def hidden(rng):
    yield Case("a batch of 16", *problem(rng, 16, 7, 10, 4))
    yield Case("all sizes equal", *problem(rng, 5, 5, 5, 5))
    yield Case("one example", *problem(rng, 1, 6, 12, 3))
    yield Case("one hidden unit", *problem(rng, 20, 4, 1, 2))
    params, X, labels = problem(rng, 8, 3, 6, 4)
    params["b1"][:2] = -20
    yield Case("units that are never active", params, X, labels)
    yield Case("a ReLU whose input is exactly 0", *with_a_blank_example(*problem(rng, 6, 4, 7, 3)))


def by_complex_steps(params, X, labels):
    """A tiny imaginary nudge to a parameter turns up in the loss, multiplied by the derivative."""

    def loss(p):
        drive = X @ p["W1"] + p["b1"]
        z = np.where(drive.real > 0, drive, 0) @ p["W2"] + p["b2"]
        return np.mean(np.log(np.exp(z).sum(axis=1)) - z[range(len(z)), labels])

    grads = {}
    for name, value in params.items():
        nudges = 1e-20j * np.eye(value.size).reshape(-1, *value.shape)
        slopes = [loss(params | {name: value + nudge}).imag / 1e-20 for nudge in nudges]
        grads[name] = np.reshape(slopes, value.shape)
    return loss(params), grads


exercise = Exercise(
    points=9,
    public=public,
    hidden=hidden,
    returns=("loss", "grads"),
    forbidden=["torch.autograd.backward", "torch.autograd.grad", "torch.func.grad"],
    alternatives=[by_complex_steps],
    equivalent={
        "A ReLU's output is never negative.": [
            'hidden_error = (output_error @ params["W2"].T) * (hidden != 0)'
        ]
    },
    mistakes=[
        Mistake(
            "error passes silent units",
            "A hidden unit that was off for an example should get none of its error. If you do test for "
            "this, remember that after the ReLU every silent unit is exactly 0.",
            {"(hidden > 0)": "(hidden >= 0)"},
            share=0.55,
        ),
        Mistake(
            "active at an input of exactly 0",
            "Only the kink is wrong: see what the prompt says about a ReLU whose input is exactly 0.",
            {"(hidden > 0)": '(X @ params["W1"] + params["b1"] >= 0)'},
            share=0.85,
        ),
        Mistake(
            "scales by the activity",
            "Error is multiplied by the ReLU's slope, not by its output. What is the slope of an active "
            "unit?",
            {"(hidden > 0)": "hidden"},
            share=0.55,
        ),
        Mistake(
            "averages twice",
            "The output error already holds the 1/N of the mean, so nothing more needs dividing.",
            {"    hidden_error = (": "    output_error = output_error / len(X)\n    hidden_error = ("},
            share=0.65,
        ),
        Mistake(
            "averages the biases' errors",
            "Your weights are right. A bias collects its errors over examples in the same way as a weight "
            "does.",
            {".sum(axis=0)": ".mean(axis=0)"},
            share=0.7,
        ),
        Mistake(
            "the drive in place of the activity",
            "What enters the second layer's weights is the hidden activity after the ReLU.",
            {"hidden.T @": '(X @ params["W1"] + params["b1"]).T @'},
            share=0.65,
        ),
    ],
)
