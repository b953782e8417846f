import numpy as np

from autograder.checks import Case, Exercise, Mistake


def public(rng):
    yield Case("three rows", np.array([[1.0, 10.0], [2.0, 20.0], [6.0, 90.0]]))


def hidden(rng):
    yield Case("a tall table", rng.normal(3, 2, (9, 4)))
    yield Case("a square table", rng.normal(3, 2, (5, 5)))


def column_by_column(table):
    return np.transpose([[value - np.average(column) for value in column] for column in table.T])


exercise = Exercise(
    points=4,
    public=public,
    hidden=hidden,
    alternatives=[column_by_column],
    mistakes=[
        Mistake("rows for columns", "Which way does a column run?", {"axis=0": "axis=1"}),
        Mistake(
            "one grand mean",
            "Each column has a mean of its own.",
            {"axis=0": "axis=None", "shape[0]": "size"},
        ),
        Mistake(
            "one row short", "How many values does each mean cover?", {"table.shape[0]": "(len(table) - 1)"}
        ),
    ],
)
