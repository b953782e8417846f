import numpy as np

from autograder.checks import Case, Exercise, Mistake, require
from cpsy_check.probes.randomness import require_seeded


def row_counts(rows, n):
    rows = np.asarray(rows)
    require(rows.ndim == 1, "Each fold must be a pair (train, validation) of one-dimensional arrays.")
    require(
        rows.dtype.kind in "iuf" and np.isin(rows, np.arange(n)).all(),
        "A fold must hold row numbers, from 0 to n - 1.",
    )
    return np.bincount(rows.astype(int), minlength=n)


def probe(answer, n, k, seeds):
    """How often each row appears (0, 1 or more), as (calls, folds, 2, n): one shape for any fold sizes."""
    calls = []
    for seed in seeds:
        folds = answer(n, k, np.random.default_rng(seed))
        require(isinstance(folds, tuple | list | np.ndarray), "Return a list of pairs (train, validation).")
        require(len(folds) == k, "The list must have k folds.")
        require(
            all(isinstance(fold, tuple | list | np.ndarray) and len(fold) == 2 for fold in folds),
            "Each fold must be a pair (train, validation) of one-dimensional arrays.",
        )
        calls.append([[row_counts(rows, n) for rows in fold] for fold in folds])
    return np.minimum(calls, 2).astype(np.int8)


def measure(calls, case):
    n, k, seeds = case.kwargs["n"], case.kwargs["k"], case.kwargs["seeds"]
    for counts in calls:
        train, validation = counts[:, 0], counts[:, 1]
        require(counts.max() <= 1, "A training or validation set holds the same row twice.")
        require(k == 2 or (train.sum(axis=0) != 1).any(), "Each row is trained on in only one fold.")
        require(validation.sum(axis=0).max() <= 1, "Some rows are validated in more than one fold.")
        require(validation.any(axis=0).all(), "Some rows are never validated.")
        require(not train.all(), "Each fold trains on every row.")
        require(not (train & validation).any(), "A fold trains on some of its own validation rows.")
        require((train | validation).all(), "A fold must train on every row that it does not validate on.")
        require(
            np.ptp(validation.sum(axis=1)) <= 1, "The validation sets differ in size by more than one row."
        )
        regular = all(len(set(np.diff(np.flatnonzero(part)))) == 1 for part in validation)
        # A few rows could be dealt regularly by chance.
        require(k == n or n < 20 or not regular, "The validation sets follow the order of the rows.")
    require_seeded(calls, seeds, "folds")


def public(rng):
    yield Case("10 rows in folds of 3, 3, 2 and 2", n=10, k=4, seeds=[4])
    yield Case("30 rows in 3 folds", n=30, k=3, seeds=[0])
    yield Case("33 rows in 5 folds", n=33, k=5, seeds=[1])
    yield Case("two folds of an odd number of rows", n=37, k=2, seeds=[5])
    yield Case("leave one out", n=10, k=10, seeds=[6])
    yield Case("the same seed twice, then another", n=32, k=4, seeds=[2, 2, 3])


def hidden(rng):
    seed, size = int(rng.integers(10, 10**6)), int(rng.integers(9, 15))
    yield Case("equal folds", n=5 * size, k=5, seeds=[seed])
    yield Case("rows left over", n=7 * size + 4, k=7, seeds=[seed])
    yield Case("two folds of an odd number of rows", n=4 * size + 1, k=2, seeds=[seed])
    yield Case("leave one out", n=size + 10, k=size + 10, seeds=[seed])
    yield Case("the same seed twice, then another", n=4 * size, k=4, seeds=[seed, seed, seed + 1])


def by_dealing(n, k, rng):
    fold_of = np.arange(n) % k
    rng.shuffle(fold_of)
    return [[np.flatnonzero(fold_of != fold), np.flatnonzero(fold_of == fold)] for fold in reversed(range(k))]


def by_edges(n, k, rng):
    rows = rng.choice(n, n, replace=False).tolist()
    edges = [n * fold // k for fold in range(k + 1)]
    return [(rows[:start] + rows[stop:], rows[start:stop]) for start, stop in zip(edges, edges[1:])]


SPLIT = "np.array_split(shuffled, k)"

exercise = Exercise(
    points=7,
    public=public,
    hidden=hidden,
    probe=probe,
    measure=measure,
    forbidden=["sklearn.model_selection.KFold"],
    alternatives=[by_dealing, by_edges],
    mistakes=[
        Mistake(
            "no shuffle",
            "If the rows are stored by category, a fold could hold out a whole category. "
            "Mix them before you cut.",
            {"rng.permutation(n)": "np.arange(n)"},
            share=0.45,
        ),
        Mistake(
            "leftover rows dropped",
            "When k does not divide n, equal parts leave some rows over. Each of those needs a fold too.",
            {SPLIT: "shuffled[: n // k * k].reshape(k, -1)"},
            share=0.7,
        ),
        Mistake(
            "uneven folds",
            "When k does not divide n, your parts differ by more than one row. "
            "Share out the rows that are left over, one to a fold.",
            {SPLIT: "np.split(shuffled, n // k * np.arange(1, k))"},
            share=0.75,
        ),
        Mistake(
            "validation sets that overlap",
            "All the folds must be cut from one and the same ordering, each from a stretch of its own. "
            "Do you shuffle anew for each fold, or do your slices overlap?",
            {SPLIT: "[np.array_split(rng.permutation(n), k)[fold] for fold in range(k)]"},
            share=0.4,
        ),
        Mistake(
            "training on every row",
            "A fold's validation rows must be new to its model. Take them out of its training set.",
            {"np.setdiff1d(shuffled, part)": "shuffled"},
            share=0.35,
        ),
        Mistake(
            "validation rows left in training",
            "A fold trains on rows that it also validates on. Do you remove rows by value or by position? "
            "After a shuffle, row 7 is no longer at position 7.",
            {"np.setdiff1d": "np.delete"},
            share=0.6,
        ),
        Mistake(
            "train and validation swapped",
            "Each fold trains on the small part. Compare the order of your pairs with the docstring's.",
            {"(np.setdiff1d(shuffled, part), part)": "(part, np.setdiff1d(shuffled, part))"},
            share=0.75,
        ),
        Mistake(
            "randomness from elsewhere",
            "Nobody could repeat your folds. Draw from the `rng` that you are given, not from `np.random`.",
            {"rng.permutation": "np.random.permutation"},
            share=0.7,
        ),
        Mistake(
            "a seed of its own",
            "Every call gives the same folds. Leave the seed to the caller, and draw from `rng`.",
            {"rng.permutation": "np.random.default_rng(0).permutation"},
            share=0.65,
        ),
    ],
)
