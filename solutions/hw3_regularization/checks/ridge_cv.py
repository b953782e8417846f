import numpy as np
from scipy.optimize import brentq
from sklearn.linear_model import Ridge

from autograder.checks import Case, Exercise, Mistake, require

GRID = np.array([0.3, 2.0, 15.0, 100.0, 800.0])
TIE = 1e-3  # errors this close, relative to the lowest, count as equal


def problem(rng, n_rows, n_features, noise=2.0):
    """Columns with their own means and spreads, and a target far from zero."""
    X = rng.normal(rng.uniform(0.5, 2, n_features), rng.uniform(0.5, 2, n_features), (n_rows, n_features))
    return X, X @ rng.normal(0, 0.7, n_features) + rng.uniform(3, 6) + rng.normal(0, noise, n_rows)


def smoother(X, lam, intercept_penalty=0.0):
    """The design matrix, and the matrix that turns targets into weights followed by the intercept."""
    design = np.c_[X, np.ones(len(X))]
    penalty = np.diag(np.r_[np.full(X.shape[1], lam), intercept_penalty])
    return design, np.linalg.solve(design.T @ design + penalty, design.T)


def loo_error(X, y, design, to_solution):
    hat = design @ to_solution
    return np.mean(((y - hat @ y) / (1 - np.diag(hat))) ** 2)


def errors(X, y, lambdas):
    return np.array([loo_error(X, y, *smoother(X, lam)) for lam in lambdas])


def case(title, X, y, lambdas):
    """A case that knows the fit at each penalty that ties with the best."""
    loo = errors(X, y, lambdas)
    tied = lambdas[loo <= loo.min() * (1 + TIE)]
    return Case(title, X, y, lambdas).knowing(tied=[(lam, smoother(X, lam)[1] @ y) for lam in tied])


def with_best_inside(rng, n_rows, n_features, noise=2.0):
    """A problem whose error is clearly lowest somewhere inside GRID."""
    while True:
        X, y = problem(rng, n_rows, n_features, noise)
        loo = errors(X, y, GRID)
        if 1.05 * loo.min() < min(loo[0], loo[-1]):
            return X, y


def tie(rng):
    """One penalty on each side of the minimum, with errors that agree to eight digits."""
    X, y = with_best_inside(rng, 16, 6)
    loo = errors(X, y, GRID)
    level, best = (loo.min() + min(loo[0], loo[-1])) / 2, GRID[loo.argmin()]
    weak = brentq(lambda lam: errors(X, y, [lam])[0] - level, GRID[0], best)
    strong = brentq(lambda lam: errors(X, y, [lam])[0] - level * (1 + 1e-8), best, GRID[-1])
    return X, y, np.array([GRID[0], weak, strong, GRID[-1]])


def public(rng):
    X, y = np.array([[0.0], [1], [2]]), np.array([1.0, 4, 7])
    yield case("three points on y = 1 + 3x, and penalties of 1 and 4", X, y, np.array([1.0, 4]))
    yield case("three features", *with_best_inside(rng, 12, 3), GRID)
    yield case("more features than rows", *with_best_inside(rng, 8, 12), GRID)
    yield case("penalties in no order", *with_best_inside(rng, 15, 5), GRID[[3, 0, 2, 4, 1]])
    yield case("one penalty", *problem(rng, 6, 2), np.array([3.0]))
    yield case("two penalties that tie", *tie(rng))


def hidden(rng):
    yield case("many rows", *with_best_inside(rng, 30, 10, noise=3), GRID * rng.uniform(0.8, 1.2))
    yield case("more features than rows", *with_best_inside(rng, 12, 20), GRID)
    yield case("as many features as rows", *with_best_inside(rng, 11, 11), GRID)
    yield case("penalties in no order", *with_best_inside(rng, 18, 6), GRID[[4, 1, 0, 3, 2]])
    yield case("little noise", *problem(rng, 20, 4, noise=0.2), np.array([0.5, 20.0, 400.0]))
    yield case("mostly noise", *problem(rng, 14, 9, noise=8), np.array([0.2, 1.5, 60.0]))
    yield case("one feature", *problem(rng, 13, 1, noise=0.5), GRID[:4])
    yield case("one penalty", *problem(rng, 12, 4), rng.uniform(3, 9, 1))
    yield case("two penalties that tie", *tie(rng))


def measure(output, case):
    best_lambda, weights, intercept, loo_mse = output
    for lam, fit in case.facts["tied"]:
        if np.isclose(best_lambda, lam) and not np.isclose(lam, case.expected[0]):
            require(
                np.allclose(np.r_[weights, intercept], fit, rtol=1e-3, atol=1e-4),
                "`weights` and `intercept` should be the fit to all rows at your `best_lambda`.",
            )
            best_lambda, weights, intercept, _ = case.expected
    return {"loo_mse": loo_mse, "best_lambda": best_lambda, "weights": weights, "intercept": intercept}


def by_refitting(X, y, lambdas):
    """Takes the last of the penalties that tie."""
    loo = np.zeros(len(lambdas))
    for index, lam in enumerate(lambdas):
        for row in range(len(y)):
            model = Ridge(alpha=lam).fit(np.delete(X, row, axis=0), np.delete(y, row))
            loo[index] += (y[row] - model.predict(X[[row]])[0]) ** 2 / len(y)
    best = lambdas[np.isclose(loo, loo.min(), rtol=1e-6)][-1]
    model = Ridge(alpha=best).fit(X, y)
    return best, model.coef_, model.intercept_, loo


def one_svd_in_single_precision(X, y, lambdas):
    X, y, lambdas = (array.astype(np.float32) for array in (X, y, lambdas))
    u, s, vt = np.linalg.svd(X - X.mean(0), full_matrices=False)
    kept, along = s**2 / (s**2 + lambdas[:, None]), u.T @ (y - y.mean())
    loo = np.mean(((y - y.mean() - (kept * along) @ u.T) / (1 - 1 / len(y) - kept @ u.T**2)) ** 2, axis=1)
    best = lambdas[loo.argmin()]
    weights = vt.T @ (s / (s**2 + best) * along)
    return best, weights, np.mean(y - X @ weights), loo


def penalised_intercept(X, y, lambdas):
    loo = np.array([loo_error(X, y, *smoother(X, lam, lam)) for lam in lambdas])
    best = lambdas[loo.argmin()]
    solution = smoother(X, best, best)[1] @ y
    return best, solution[:-1], solution[-1], loo


def no_intercept(X, y, lambdas):
    loo = np.array([loo_error(X, y, *smoother(X, lam, 1e15)) for lam in lambdas])
    best = lambdas[loo.argmin()]
    return best, (smoother(X, best, 1e15)[1] @ y)[:-1], 0.0, loo


exercise = Exercise(
    points=16,
    public=public,
    hidden=hidden,
    measure=measure,
    returns=("best_lambda", "weights", "intercept", "loo_mse"),
    rtol=1e-3,
    atol=1e-4,
    forbidden=["sklearn.linear_model.RidgeCV", "sklearn.linear_model._ridge._RidgeGCV"],
    alternatives=[by_refitting, one_svd_in_single_precision],
    mistakes=[
        Mistake(
            "training error",
            "These are errors on rows that the fit has seen, so the weakest penalty always wins. "
            "Each row must be predicted by a fit that was made without it.",
            {"residuals / (1 - leverage)": "residuals"},
            share=0.35,
        ),
        Mistake(
            "the left-out row still sets the means",
            "The intercept is fitted too, so it must also do without the left-out row. If you refit, centre "
            "after removing the row. If you use the shortcut, look for the intercept's part of the leverage.",
            {"1 / n + ": ""},
            share=0.65,
        ),
        Mistake(
            "penalised intercept",
            "Your penalty also shrinks the intercept, as if it were the weight of a column of ones. "
            "Only the weights are penalised.",
            penalised_intercept,
            share=0.55,
        ),
        Mistake(
            "no intercept",
            "Your model has to pass through the origin, but neither the features nor the targets have "
            "mean zero. It needs an intercept.",
            no_intercept,
            share=0.45,
        ),
        Mistake(
            "intercept is the mean target",
            "The mean target is the intercept for centred features, but your weights will be applied to the "
            "original ones. What should the model predict at the mean row?",
            {"weights, intercept, loo_mse\n": "weights, y.mean(), loo_mse\n"},
            share=0.7,
        ),
        Mistake(
            "largest error wins",
            "`loo_mse` is an error, not a score. Which end of it is good?",
            {"np.argmin": "np.argmax"},
            share=0.7,
        ),
        Mistake(
            "position in place of penalty",
            "`best_lambda` is the penalty itself, not its place in the list.",
            {"return best_lambda,": "return np.argmin(loo_mse),"},
            share=0.75,
        ),
        Mistake(
            "weights of the last penalty",
            "Your weights are those of the last penalty tried. What is left to do once the best is known?",
            {"ridge_fit(X, y, best_lambda)": "ridge_fit(X, y, lambdas[-1])"},
            share=0.65,
        ),
        Mistake(
            "summed errors",
            "Your errors are too large by a factor of the number of rows: `loo_mse` is a mean.",
            {"np.mean((residuals": "np.sum((residuals"},
            share=0.75,
        ),
        Mistake(
            "root of the error",
            "You return the RMSE. `loo_mse` stays in squared units.",
            {"weights, intercept, loo_mse\n": "weights, intercept, np.sqrt(loo_mse)\n"},
            share=0.75,
        ),
        Mistake(
            "sorted penalties",
            "Your errors come in order of increasing penalty. The caller expects the order of `lambdas`.",
            {"n, d = X.shape": "n, d, lambdas = *X.shape, np.sort(lambdas)"},
            share=0.8,
        ),
    ],
)
