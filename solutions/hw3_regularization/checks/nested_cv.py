import numpy as np
from sklearn.linear_model import RidgeCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from autograder.checks import Case, Exercise, Mistake

GRID = np.array([0.5, 2.0, 8.0, 32.0, 128.0])


def inner_errors(X, y, lambdas):
    u, s, _ = np.linalg.svd((X - X.mean(0)) / (X.std(0) + 1e-12), full_matrices=False)
    kept, y = s**2 / (s**2 + lambdas[:, None]), y - y.mean()
    return np.mean(((y - (kept * (u.T @ y)) @ u.T) / (1 - 1 / len(y) - kept @ u.T**2)) ** 2, axis=1)


def problem(rng, fold_sizes, n_features, lambdas=GRID, shuffled=True, silent=False):
    """Drawn until every fold has a clear best penalty, and not all have the same one."""
    folds = np.repeat(np.arange(len(fold_sizes)), fold_sizes)
    folds = rng.permutation(folds) if shuffled else folds
    while True:
        z = rng.normal(size=(len(folds), n_features))
        X = (z + rng.uniform(0, 2, n_features)) * rng.uniform(0.3, 4, n_features)
        y = z @ rng.normal(size=n_features) + 4 + rng.normal(0, np.sqrt(n_features), len(folds))
        if silent:
            X[folds != 1, 0] = 0
        loo = np.array([inner_errors(X[folds != k], y[folds != k], lambdas) for k in np.unique(folds)])
        lowest, second = np.sort(loo, axis=1).T[:2]
        if (second > 1.005 * lowest).all() and len(set(loo.argmin(axis=1))) > 1:
            return X, y, lambdas, folds


def public(rng):
    X, y = np.array([[1.0], [3], [5], [9]]), np.array([1.0, 5, 6, 14])
    yield Case("four rows in two folds, and one penalty", X, y, np.array([2.0]), np.array([0, 0, 1, 1]))
    yield Case("three folds in blocks", *problem(rng, [6, 6, 6], 3, shuffled=False))
    yield Case("shuffled folds of unequal size", *problem(rng, [4, 6, 5, 5], 4))
    yield Case("a unit that is silent outside one fold", *problem(rng, [6, 6, 6], 4, silent=True))
    yield Case("more features than rows, penalties in no order", *problem(rng, [4, 4], 9, GRID[[3, 0, 4, 1]]))


def hidden(rng):
    yield Case("five folds", *problem(rng, [6] * 5, 8))
    yield Case("two folds", *problem(rng, [12, 12], 5))
    yield Case("folds of unequal size", *problem(rng, [4, 11, 7], 5))
    yield Case("more features than rows", *problem(rng, [5, 5, 5], 18))
    yield Case("other penalties, in no order", *problem(rng, [7, 7, 7], 6, np.array([20.0, 1.0, 90.0, 5.0])))
    yield Case("a unit that is silent outside one fold", *problem(rng, [7, 7, 7], 5, silent=True))


def with_a_pipeline(X, y, lambdas, folds):
    predictions, chosen = np.zeros(len(y)), []
    for fold in sorted(set(folds)):
        model = make_pipeline(StandardScaler(), RidgeCV(lambdas)).fit(X[folds != fold], y[folds != fold])
        predictions[folds == fold] = model.predict(X[folds == fold])
        chosen.append(model[-1].alpha_)
    return predictions, chosen


exercise = Exercise(
    points=14,
    public=public,
    hidden=hidden,
    returns=("predictions", "chosen"),
    rtol=1e-3,
    atol=1e-3,
    forbidden=["sklearn.model_selection.cross_val_predict", "sklearn.model_selection.cross_validate"],
    alternatives=[with_a_pipeline],
    mistakes=[
        Mistake(
            "penalty chosen on all rows",
            "Every fold gets the penalty that is best on all rows, so the held-out rows had a say in it. "
            "Where must the choice be made?",
            {"lambdas)\n": "ridge_cv((X - X.mean(0)) / X.std(0), y, lambdas)[:1])\n"},
            share=0.4,
        ),
        Mistake(
            "scaling before the split",
            "The held-out rows help to set your means and standard deviations. Those are fitted, like the "
            "weights: which rows may they see?",
            {"X[~held_out].mean": "X.mean", "X[~held_out].std": "X.std"},
            share=0.5,
        ),
        Mistake(
            "held-out rows scaled by themselves",
            "You z-score the held-out rows with their own statistics. The weights were learned on the "
            "training rows' scale, so new rows must be put on that same scale.",
            {"z[held_out] @": "(X[held_out] - X[held_out].mean(0)) / (X[held_out].std(0) + 1e-12) @"},
            share=0.5,
        ),
        Mistake(
            "no scaling",
            "You fit the features as they come, so the penalty weighs more on units with small responses. "
            "The first step inside each fold is missing.",
            {"(X - mean) / np.where(sd == 0, 1, sd)": "X"},
            share=0.5,
        ),
        Mistake(
            "standard deviation with n - 1",
            "Nearly there: your standard deviation divides by n - 1, and the prompt's divides by n.",
            {".std(axis=0)": ".std(axis=0, ddof=1)"},
            share=0.85,
        ),
        Mistake(
            "predictions in fold order",
            "Your predictions come fold after fold. Each belongs in the row that it predicts.",
            {"return predictions,": "return predictions[np.argsort(folds, kind='stable')],"},
            share=0.7,
        ),
        Mistake(
            "intercept left out",
            "Your predictions are all off by about the mean response. The fit is more than its weights.",
            {"@ weights + intercept": "@ weights"},
            share=0.7,
        ),
        Mistake(
            "silent unit divided by zero",
            "One unit never responds in a fold's training rows. What is its standard deviation there?",
            {"np.where(sd == 0, 1, sd)": "sd"},
            share=0.8,
        ),
    ],
    equivalent={
        "The free intercept absorbs any shift that all rows share.": [
            "z = (X + mean) / np.where(sd == 0, 1, sd)",
            "mean, sd = X[held_out].mean(axis=0), X[~held_out].std(axis=0)",
        ],
        "A standard deviation is never negative.": ["z = (X - mean) / np.where(sd <= 0, 1, sd)"],
        "A silent unit gets weight 0 on any scale.": ["z = (X - mean) / np.where(sd == 0, 2, sd)"],
    },
)
