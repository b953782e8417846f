import math

import numpy as np

from autograder.checks import Case, Exercise, Mistake


def public(rng):
    yield Case("errors of 1, -1, 3 and 5", np.array([2.0, 1.0, 6.0, 9.0]), np.array([1.0, 2.0, 3.0, 4.0]))
    yield Case("noisy predictions", rng.normal(0.5, 1, 12), rng.normal(0, 1, 12))
    yield Case("one point, predicted too low", np.array([1.0]), np.array([3.0]))


def hidden(rng):
    targets = rng.normal(0, 1, 30)
    yield Case("many points", rng.normal(1, 2, 200), rng.normal(0, 1, 200))
    yield Case("predictions that are all too low", targets - rng.uniform(2, 3, 30), targets)
    yield Case("one point", rng.uniform(3, 4, 1), rng.uniform(0, 1, 1))


def by_distance(predictions, targets):
    return math.dist(predictions, targets) / math.sqrt(len(targets))


exercise = Exercise(
    points=3,
    public=public,
    hidden=hidden,
    forbidden=["sklearn.metrics.mean_squared_error", "sklearn.metrics.root_mean_squared_error"],
    alternatives=[by_distance],
    mistakes=[
        Mistake(
            "no root",
            "Your result is in the units of y squared. One step is missing.",
            {"np.sqrt": ""},
            share=0.6,
        ),
        Mistake(
            "a sum in place of the mean",
            "Your error grows with the number of points. It should describe a typical point.",
            {"np.mean": "np.sum"},
            share=0.6,
        ),
        Mistake(
            "mean absolute error",
            "This is the mean absolute error. A root that comes before the mean undoes each square: "
            "check the order of the three steps.",
            {"np.sqrt(np.mean(": "np.mean(np.sqrt("},
            share=0.5,
        ),
        Mistake(
            "mean before square",
            "Errors of opposite sign cancel in your result. Which step should come first to prevent that?",
            {"np.mean((predictions - targets) ** 2)": "np.mean(predictions - targets) ** 2"},
            share=0.5,
        ),
        Mistake(
            "standard deviation of the errors",
            "Predictions that are all too high by the same amount would score 0. Measure errors from zero.",
            {"np.mean((predictions - targets) ** 2)": "np.var(predictions - targets)"},
            share=0.5,
        ),
    ],
)
