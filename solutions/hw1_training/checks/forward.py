import numpy as np

from autograder.checks import Case, Exercise, Mistake


def network(rng, n, d, k, c):
    shapes = {"W1": (d, k), "b1": (k,), "W2": (k, c), "b2": (c,)}
    return {name: rng.normal(size=shape) for name, shape in shapes.items()}, rng.normal(size=(n, d))


def public(rng):
    params = {
        "W1": np.array([[1.0, 0.0, -1.0], [1.0, -1.0, 1.0]]),
        "b1": np.array([0.0, 1.0, 1.0]),
        "W2": np.array([[1.0, 0.0], [2.0, 1.0], [0.0, -1.0]]),
        "b2": np.array([1.0, 0.0]),
    }
    yield Case("one example through whole-number weights", params, np.array([[1.0, 2.0]]))
    yield Case("5 examples, 2 inputs, 4 hidden units, 3 classes", *network(rng, 5, 2, 4, 3))
    yield Case("all sizes equal", *network(rng, 4, 4, 4, 4))


def hidden(rng):
    yield Case("a wide hidden layer", *network(rng, 9, 5, 12, 3))
    yield Case("all sizes equal", *network(rng, 6, 6, 6, 6))
    yield Case("one example", *network(rng, 1, 4, 16, 5))
    yield Case("one hidden unit", *network(rng, 20, 6, 1, 2))


def in_columns(params, X):
    drive = params["W1"].T.dot(X.T) + params["b1"][:, None]
    active = (drive + abs(drive)) / 2
    return active.T, (params["W2"].T.dot(active) + params["b2"][:, None]).T


def probabilities(params, X):
    active, logits = in_columns(params, X)
    return active, np.exp(logits - np.logaddexp.reduce(logits, axis=1, keepdims=True))


exercise = Exercise(
    points=4,
    public=public,
    hidden=hidden,
    returns=("hidden", "logits"),
    atol=1e-5,  # sums of a dozen products near 1, in float32
    alternatives=[in_columns],
    mistakes=[
        Mistake(
            "no ReLU",
            "Two linear layers in a row are one linear layer. What makes the hidden layer worth having?",
            {"np.maximum(drive, 0)": "drive"},
            share=0.35,
        ),
        Mistake(
            "returns the drive",
            "Your logits are right, but the hidden activity that you return is from before the ReLU.",
            {"return hidden,": "return drive,"},
            share=0.7,
        ),
        Mistake(
            "rectifies the logits",
            "Logits may be negative. Only the hidden layer is rectified.",
            {'hidden @ params["W2"] + params["b2"]': 'np.maximum(hidden @ params["W2"] + params["b2"], 0)'},
            share=0.6,
        ),
        Mistake(
            "no biases",
            "Each layer has a bias as well as weights.",
            {' + params["b1"]': "", ' + params["b2"]': ""},
            share=0.5,
        ),
        Mistake(
            "returns probabilities",
            "The loss function applies the softmax itself, so it needs the raw scores.",
            probabilities,
            share=0.6,
        ),
    ],
)
