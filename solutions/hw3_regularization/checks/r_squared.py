import numpy as np

from autograder.checks import Case, Exercise, Mistake


def responses(rng, *shape):
    """Each site has its own mean and spread."""
    return rng.normal(rng.uniform(1, 5, shape[1:]), rng.uniform(1, 2, shape[1:]), shape)


def public(rng):
    y = np.array([1.0, 2, 3, 6])
    yield Case("four responses, three of them missed by 0.5", y, np.array([1.5, 2, 3.5, 5.5]))
    yield Case("the right pattern, 3 too high", y, y + 3)
    y = responses(rng, 6, 2)
    yield Case("two sites", y, 0.8 * y + rng.normal(0, 0.5, y.shape))
    yield Case("a table with one column", y[:, :1], 0.5 * y[:, :1] + 1)


def hidden(rng):
    y = responses(rng, 30)
    yield Case("a noisy prediction", y, y + rng.normal(0.3, 0.5, 30))
    yield Case("a prediction that is too flat", y, (y + y.mean()) / 2)
    yield Case("worse than the mean", y, 1 - y)
    for title, shape in {"many sites": (25, 6), "a square table": (8, 8), "one column": (12, 1)}.items():
        y = responses(rng, *shape)
        yield Case(title, y, 0.7 * y + rng.normal(0, 0.6, shape))


def from_variance(y, predicted):
    return 1 - np.square(predicted - y).mean(0) / np.var(y, axis=0)


def squared_correlation(y, predicted):
    a, b = y - y.mean(0), predicted - predicted.mean(0)
    return (a * b).sum(0) ** 2 / (a**2).sum(0) / (b**2).sum(0)


exercise = Exercise(
    points=6,
    public=public,
    hidden=hidden,
    atol=1e-5,
    forbidden=["sklearn.metrics.r2_score"],
    alternatives=[from_variance],
    mistakes=[
        Mistake(
            "squared correlation",
            "This is the squared correlation, which forgives a prediction with the wrong offset or scale. "
            "R² has to count those as errors.",
            squared_correlation,
            share=0.35,
        ),
        Mistake(
            "never negative",
            "On held-out data a model can do worse than the mean, and the score should show it.",
            {"return 1 - error / baseline": "return np.maximum(1 - error / baseline, 0)"},
            share=0.75,
        ),
        Mistake(
            "baseline from the predictions",
            "The denominator must be the same for every model. Which argument should it depend on?",
            {"(y - y.mean(axis=0))": "(predicted - predicted.mean(axis=0))"},
            share=0.55,
        ),
        Mistake(
            "variance of the errors",
            "The variance of the errors leaves out their mean, so a prediction that is always too high "
            "looks perfect. Use the errors as they are.",
            {"((y - predicted) ** 2).sum(axis=0)": "len(y) * (y - predicted).var(axis=0)"},
            share=0.55,
        ),
        Mistake(
            "variance with n - 1",
            "Your scores are a little too high: you divide the errors by n and the baseline by n - 1. "
            "The formula treats its two sums alike.",
            {"error / baseline": "(error / len(y)) / y.var(axis=0, ddof=1)"},
            share=0.75,
        ),
        Mistake(
            "one mean for all sites",
            "With several sites, each is compared with its own mean response, not with that of the table.",
            {"y.mean(axis=0)": "y.mean()"},
            share=0.7,
        ),
        Mistake(
            "one score for all sites",
            "With several sites, each column gets a score of its own. Which way should your sums run?",
            {"axis=0": ""},
            share=0.6,
        ),
    ],
)
