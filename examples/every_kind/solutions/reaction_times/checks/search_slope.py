import numpy as np
import pandas as pd

from autograder.checks import Case, Exercise, Mistake


def public(rng):
    yield Case("three trials", pd.DataFrame({"set_size": [2, 4, 6], "ms": [400, 460, 480]}))
    yield Case("one set size", pd.DataFrame({"set_size": [4, 4], "ms": [400, 460]})).raises(ValueError)


def hidden(rng):
    for count in (10, 50):
        table = pd.DataFrame({"ms": rng.normal(600, 80, count), "set_size": rng.integers(2, 40, count)})
        yield Case(f"{count} trials", table)
    yield Case("one trial", pd.DataFrame({"set_size": [8], "ms": rng.normal(600, 80, 1)})).raises(ValueError)


def by_polyfit(table):
    if table["set_size"].min() == table["set_size"].max():
        raise ValueError
    return np.polyfit(table["set_size"], table["ms"], 1)[0]


exercise = Exercise(
    points=4,
    public=public,
    hidden=hidden,
    alternatives=[by_polyfit],
    mistakes=[
        Mistake("the wrong way round", "Which variable is the predictor?", {"sizes**2": "times**2"}),
        Mistake("no square", "Deviations from a mean cancel.", {"sizes**2": "abs(sizes)"}),
        Mistake("returns the error", "An error has to be raised.", {"raise ValueError(": "return str("}),
    ],
)
