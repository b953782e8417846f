import numpy as np

from autograder.checks import Case, Exercise, Mistake


def problem(rng, n_rows, n_features):
    """Columns with their own means and spreads, and a target far from zero."""
    X = rng.normal(rng.uniform(0.5, 2, n_features), rng.uniform(0.5, 2, n_features), (n_rows, n_features))
    return X, X @ rng.normal(size=n_features) + rng.uniform(3, 6) + rng.normal(size=n_rows)


def public(rng):
    yield Case(
        "four points on y = 1 + 2x, and a penalty of 5",
        np.array([[0.0], [1], [2], [3]]),
        np.array([1.0, 3, 5, 7]),
        5.0,
    )
    yield Case("three features", *problem(rng, 12, 3), 2.0)
    yield Case("more features than rows", *problem(rng, 5, 8), 3.0)
    yield Case("no penalty", *problem(rng, 6, 2), 0.0)


def hidden(rng):
    yield Case("a weak penalty", *problem(rng, 20, 4), rng.uniform(0.3, 0.8))
    yield Case("a strong penalty", *problem(rng, 30, 6), rng.uniform(50, 200))
    yield Case("no penalty", *problem(rng, 25, 3), 0.0)
    yield Case("as many features as rows", *problem(rng, 7, 7), rng.uniform(2, 5))
    yield Case("more features than rows", *problem(rng, 8, 15), rng.uniform(2, 5))
    X, y = problem(rng, 15, 2)
    yield Case("two identical features", X[:, [0, 0, 1]], y, rng.uniform(2, 5))


def extra_rows(X, y, lam):
    """Ordinary least squares, with one made-up row for each penalised weight."""
    n, d = X.shape
    design = np.block([[X, np.ones((n, 1))], [np.sqrt(lam) * np.eye(d), np.zeros((d, 1))]])
    solution = np.linalg.lstsq(design, np.r_[y, np.zeros(d)])[0]
    return solution[:-1], solution[-1]


def single_precision(X, y, lam):
    X, y = X.astype(np.float32), y.astype(np.float32)
    u, s, vt = np.linalg.svd(X - X.mean(0), full_matrices=False)
    weights = vt.T @ (s / (s**2 + lam) * (u.T @ (y - y.mean())))
    return weights, np.mean(y - X @ weights)


def penalised_intercept(X, y, lam):
    design = np.c_[X, np.ones(len(X))]
    solution = np.linalg.solve(design.T @ design + lam * np.eye(design.shape[1]), design.T @ y)
    return solution[:-1], solution[-1]


exercise = Exercise(
    points=10,
    public=public,
    hidden=hidden,
    returns=("weights", "intercept"),
    rtol=1e-3,
    atol=1e-4,
    forbidden=[
        "sklearn.linear_model.Ridge",
        "sklearn.linear_model.RidgeCV",
        "sklearn.linear_model.ridge_regression",
    ],
    alternatives=[extra_rows, single_precision],
    mistakes=[
        Mistake(
            "penalised intercept",
            "Your penalty also shrinks the intercept, as if it were the weight of a column of ones. "
            "Adding 100 to every target should move the intercept by 100 and leave the weights alone.",
            penalised_intercept,
            share=0.5,
        ),
        Mistake(
            "features not centred",
            "The formula for the weights holds for centred data. Is each column's mean zero when you use it?",
            {"centred = X - x_mean": "centred = X"},
            share=0.5,
        ),
        Mistake(
            "intercept is the mean target",
            "The mean target is the intercept for centred features, but your weights will be applied to the "
            "original ones. What should the model predict at the mean row?",
            {"y_mean - x_mean @ weights": "y_mean"},
            share=0.6,
        ),
        Mistake(
            "mean in place of sum",
            "Your penalty is too strong by a factor of the number of rows. "
            "It is weighed against the summed squared error, not the mean.",
            {"lam * np.eye": "len(X) * lam * np.eye"},
            share=0.65,
        ),
        Mistake(
            "penalty added to every entry",
            "Adding a number to a matrix adds it to every entry. Which entries should the penalty reach?",
            {"lam * np.eye(X.shape[1])": "lam", "np.linalg.solve(": "(lambda a, b: np.linalg.pinv(a) @ b)("},
            share=0.6,
        ),
    ],
    equivalent={
        "Centred columns sum to zero, so a constant added to y changes nothing.": [
            "weights = np.linalg.solve(centred.T @ centred + lam * np.eye(X.shape[1]), centred.T @ (y + y_mean))"
        ]
    },
)
