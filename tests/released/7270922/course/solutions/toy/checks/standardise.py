import numpy as np

from autograder.checks import Case, Exercise, Mistake


def public(rng):
    yield Case("three rows", np.array([[1.0, 10.0], [2.0, 20.0], [6.0, 90.0]]))


def hidden(rng):
    yield Case("a tall table", rng.normal(3, 2, (9, 4)))
    yield Case("a constant column", np.c_[rng.normal(3, 2, 4), np.full(4, 2.0)])


def with_std(table):
    return (table - table.mean(0)) / np.maximum(table.std(0), 1e-9)


exercise = Exercise(
    points=4,
    public=public,
    hidden=hidden,
    forbidden=["scipy.stats.zscore"],
    alternatives=[with_std],
    mistakes=[
        Mistake("variance for spread", "What units does your divisor have?", {"np.sqrt(": "("}),
        Mistake("not centred", "Spread is measured around the mean.", {"centre(table)": "table"}),
        Mistake("divides by zero", "What happens to a column that never varies?", {" + TINY": ""}),
    ],
)
