import numpy as np

from autograder.checks import Case, Exercise, Mistake


def public(rng):
    yield Case("four values", np.array([3.0, -1.0, 7.0, 2.0]))


def hidden(rng):
    yield Case("many values", rng.normal(0, 5, 40))
    yield Case("positive values", rng.uniform(2, 9, 12))


def by_sorting(values):
    first, *_, last = sorted(values)
    return [first, last - first]


exercise = Exercise(
    points=2,
    public=public,
    hidden=hidden,
    returns=("lowest", "width"),
    alternatives=[by_sorting],
    mistakes=[
        Mistake("largest for width", "The width is a distance between two values.", {" - lowest": ""}),
        Mistake("first for lowest", "The values are in no order.", {"values.min()": "values[0]"}),
        Mistake(
            "negative width",
            "A distance is never negative.",
            {"values.max() - lowest": "lowest - values.max()"},
        ),
    ],
)
