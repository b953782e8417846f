import numpy as np

from autograder.checks import Case, Exercise, Mistake


def cloud(rng, n_rows, n_columns, n_train):
    """The training rows have planted, well separated variances, so that each direction is well defined."""
    rank = min(n_train - 1, n_columns)
    left = np.linalg.qr(np.column_stack([np.ones(n_train), rng.normal(size=(n_train, rank))])).Q[:, 1:]
    right = np.linalg.qr(rng.normal(size=(n_columns, rank))).Q
    centre = rng.uniform(1, 4, n_columns)
    X = centre + rng.normal(0.5, 1.5, (n_rows, n_columns))
    train = rng.choice(n_rows, n_train, replace=False)
    X[train] = centre + (left * 3 * np.sqrt(n_train) * 0.7 ** np.arange(rank)) @ right.T
    return X, train


def measure(scores, case):
    flipped = (scores * case.expected).sum(axis=0) < 0
    return {"±result": np.where(flipped, -scores, scores)}


def public(rng):
    cross = np.array([[3.0, 1.0], [-1.0, 1.0], [4.0, 5.0], [1.0, 2.0], [1.0, 0.0]])
    yield Case("a cross of four points about (1, 1), and one held out", cross, np.array([0, 1, 3, 4]), 1)
    yield Case("two components of four columns", *cloud(rng, 12, 4, 8), 2)
    yield Case("one component of three columns", *cloud(rng, 10, 3, 6), 1)
    # Full rank, because directions of no variance differ from machine to machine, and so would some mistakes.
    yield Case("three components of five columns", *cloud(rng, 10, 5, 7), 3)
    yield Case("every component", *cloud(rng, 8, 3, 6), 3)
    # With repeated columns, the held-out rows too score 0 on every direction of no variance.
    X, train = cloud(rng, 7, 3, 4)
    yield Case("more columns than training rows", np.tile(X, 2), train, 2)


def hidden(rng):
    yield Case("many rows", *cloud(rng, 60, 8, 40), 3)
    yield Case("one component", *cloud(rng, 25, 6, 15), 1)
    yield Case("every component", *cloud(rng, 30, 5, 18), 5)
    yield Case("more columns than training rows", *cloud(rng, 16, 20, 7), 4)


def by_covariance(X, train, n_components):
    variances, vectors = np.linalg.eigh(np.cov(X[train], rowvar=False))
    leading = -vectors[:, np.argsort(-variances)[:n_components]]
    return X @ leading - np.average(X[train], axis=0) @ leading


DIRECTIONS = "np.linalg.svd(centred[train], full_matrices=False).Vh"

exercise = Exercise(
    points=7,
    public=public,
    hidden=hidden,
    measure=measure,
    atol=1e-4,
    forbidden=["sklearn.decomposition.PCA", "sklearn.decomposition.TruncatedSVD"],
    alternatives=[by_covariance],
    equivalent={
        "The extra directions come last, and are never kept.": [
            "directions = np.linalg.svd(centred[train], full_matrices=True).Vh"
        ]
    },
    mistakes=[
        Mistake(
            "PCA before the split",
            "Your mean and directions come from all the rows, so the held-out rows leak into the model. "
            "Changing a held-out row should change no other row of your result.",
            {"X[train]": "X", "centred[train]": "centred"},
            share=0.35,
        ),
        Mistake(
            "centring before the split",
            "The mean is learned too, and yours has seen the held-out rows.",
            {"X[train]": "X"},
            share=0.55,
        ),
        Mistake(
            "scores measured from the mean of all rows",
            "The directions are right, but the mean that you subtract before projecting has seen the "
            "held-out rows. Training scores should average 0.",
            {"centred @": "(X - X.mean(axis=0)) @"},
            share=0.6,
        ),
        Mistake(
            "directions found before the split",
            "Your mean comes from the training rows, but your directions have seen the held-out ones too.",
            {"centred[train]": "centred"},
            share=0.5,
        ),
        Mistake(
            "no centring",
            "Your first direction points at the cloud, not along it. Variance is measured around the mean.",
            {"X - X[train].mean(axis=0)": "X"},
            share=0.45,
        ),
        Mistake(
            "projecting uncentred rows",
            "The directions are right, but each column of scores is shifted. "
            "Training scores should average 0.",
            {"centred @": "X @"},
            share=0.6,
        ),
        Mistake(
            "smallest components first",
            "You kept the directions of least variance. In which order does `eigh` list its eigenvalues?",
            {DIRECTIONS: "np.linalg.eigh(np.cov(centred[train].T))[1].T"},
            share=0.6,
        ),
        Mistake(
            "only the training rows returned",
            "Learn the components from the training rows, but give every row its scores.",
            {"centred @": "centred[train] @"},
            share=0.6,
        ),
    ],
)
