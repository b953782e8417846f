import statistics

import numpy as np

from autograder.checks import Case, Exercise, Mistake


def sites(rng, n_rows, n_columns, n_train):
    X = rng.normal(rng.uniform(-3, 3, n_columns), rng.uniform(0.4, 4, n_columns), (n_rows, n_columns))
    return X, rng.choice(n_rows, n_train, replace=False)


def with_constant_columns(rng):
    """The constants are exact in binary, so that every way to find their spread gives exactly 0."""
    X, train = sites(rng, 14, 4, 8)
    X[train, 1] = 2.0
    X[:, 3] = 0.0
    return X, train


def with_rounded_mean(rng):
    """Constants whose computed spread is not 0, yet lies below any threshold that one might choose."""
    X, train = sites(rng, 11, 5, 6)
    inexact = [value for value in np.arange(10, 100) / 1000 if np.full(len(train), value).std() > 0]
    X[np.ix_(train, [0, 3])] = rng.choice(inexact, 2)
    return X, train


def public(rng):
    X = np.array([[10.0, 0.0], [1.0, 2.0], [7.0, 20.0], [5.0, 8.0]])
    yield Case("rows 3 and 1 are for training", X, np.array([3, 1]))
    yield Case("twelve rows, seven for training", *sites(rng, 12, 3, 7))
    yield Case("columns that are constant in training", *with_constant_columns(rng))
    tenths = np.array([[0.1, 1.0], [0.1, 4.0], [0.6, 2.0], [0.1, 7.0]])
    yield Case("a training column of 0.1, 0.1, 0.1", tenths, np.array([0, 1, 3]))
    yield Case("one column", X[:, :1], np.array([0, 2]))


def hidden(rng):
    X, train = sites(rng, 30, 5, 12)
    drifted = X + 6.0
    drifted[train] = X[train]
    yield Case("many rows", *sites(rng, 60, 6, 45))
    yield Case("held-out rows that have drifted", drifted, train)
    yield Case("more columns than rows", *sites(rng, 9, 20, 6))
    yield Case("one column", *sites(rng, 15, 1, 10))
    yield Case("columns that are constant in training", *with_constant_columns(rng))
    yield Case("constant columns whose mean is rounded", *with_rounded_mean(rng))


def column_by_column(X, train):
    columns = []
    for column in X.T:
        seen = [float(column[row]) for row in train]
        columns.append((column - statistics.fmean(seen)) / (statistics.pstdev(seen) or 1.0))
    return np.transpose(columns)


def with_a_threshold(X, train):
    spread = np.std(X[train], axis=0)
    return (X - np.mean(X[train], axis=0)) / np.where(np.isclose(spread, 0), 1, spread)


def each_part_by_itself(X, train):
    scaled = np.empty_like(X)
    for rows in (train, np.setdiff1d(np.arange(len(X)), train)):
        spread = X[rows].std(axis=0)
        scaled[rows] = (X[rows] - X[rows].mean(axis=0)) / np.where(spread == 0, 1, spread)
    return scaled


GUARD = "spread[np.ptp(known, axis=0) == 0] = 1"

exercise = Exercise(
    points=7,
    public=public,
    hidden=hidden,
    atol=1e-5,
    forbidden=["sklearn.preprocessing.StandardScaler"],
    alternatives=[column_by_column, with_a_threshold],
    equivalent={"A range is never negative.": ["spread[np.ptp(known, axis=0) <= 0] = 1"]},
    mistakes=[
        Mistake(
            "scaling before the split",
            "Your mean and standard deviation come from all the rows, so the held-out "
            "rows leak into the model. "
            "Changing a held-out row should change no other row of your result.",
            {"known = X[train]": "known = X"},
            share=0.35,
        ),
        Mistake(
            "the spread taken before the split",
            "Your mean comes from the training rows, but your standard deviation has "
            "seen the held-out ones too.",
            {"known.std(axis=0)": "X.std(axis=0)"},
            share=0.55,
        ),
        Mistake(
            "held-out rows scaled by their own statistics",
            "The same response now gets one z-score in training and another in test. "
            "One scale must serve all rows.",
            each_part_by_itself,
            share=0.4,
        ),
        Mistake(
            "the first rows taken for the training rows",
            "The training rows can be anywhere in X: `train` says which they are, not just how many.",
            {"known = X[train]": "known = X[: len(train)]"},
            share=0.5,
        ),
        Mistake(
            "one scale for all columns",
            "Each site has a mean and a spread of its own. Along which axis do you compute them?",
            {"known.mean(axis=0)": "known.mean()", "known.std(axis=0)": "known.std()", GUARD: "pass"},
            share=0.55,
        ),
        Mistake(
            "dividing by one less",
            "Your spread is a little too large: here it divides by the number of training rows itself.",
            {"std(axis=0)": "std(axis=0, ddof=1)"},
            share=0.8,
        ),
        Mistake(
            "dividing by zero",
            "A column that never varies in training has no spread to divide by. It should only be centred.",
            {GUARD: "pass"},
            share=0.75,
        ),
        Mistake(
            "the spread compared with exactly zero",
            "Rounding can leave a constant column with a tiny spread that is not 0, and you divide by it. "
            "How else can you tell that a column never varies?",
            {GUARD: "spread[spread == 0] = 1"},
            share=0.85,
        ),
        Mistake(
            "a constant column set to zero",
            "A column that is constant in training can still vary in held-out rows. "
            "Centre it, and keep that.",
            {GUARD: "spread[np.ptp(known, axis=0) == 0] = np.inf"},
            share=0.8,
        ),
        Mistake(
            "a tiny number added to the spread",
            "Dividing by almost zero makes a held-out value enormous. "
            "A constant column should only be centred.",
            {GUARD: "spread += 1e-8"},
            share=0.75,
        ),
        Mistake(
            "only the training rows returned",
            "Learn the scale from the training rows, but apply it to every row.",
            {"(X - centre)": "(known - centre)"},
            share=0.6,
        ),
    ],
)
