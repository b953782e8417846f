import numpy as np

from autograder.checks import Case, Exercise, Mistake


def fits(rng, n_fits, n_inputs):
    truth = rng.normal(0, 2, n_inputs)
    bias, spread = rng.uniform(1, 2, n_inputs), rng.uniform(0.3, 1.5, n_inputs)
    return truth + bias + spread * rng.normal(size=(n_fits, n_inputs)), truth


def public(rng):
    predictions = np.array([[1.0, 4.0, 0.0], [3.0, 8.0, 0.0]])
    yield Case("two fits at three inputs", predictions, np.array([1.0, 6.0, 2.0]))
    yield Case("as many fits as inputs", *fits(rng, 5, 5))
    yield Case("one fit", predictions[:1], np.array([2.0, 1.0, 2.0]))


def hidden(rng):
    yield Case("many fits", *fits(rng, 40, 7))
    yield Case("many inputs", *fits(rng, 4, 30))
    yield Case("as many fits as inputs", *fits(rng, 8, 8))
    yield Case("one fit", *fits(rng, 1, 6))


def by_what_is_left(predictions, truth):
    errors = predictions - truth
    systematic = sum(column.mean() ** 2 for column in errors.T) / len(truth)
    return [systematic, (errors**2).mean() - systematic]


exercise = Exercise(
    points=6,
    public=public,
    hidden=hidden,
    returns=("squared_bias", "variance"),
    alternatives=[by_what_is_left],
    mistakes=[
        Mistake(
            "the error of each fit as the bias",
            "Your bias² includes the variance. Bias is the error of one curve, the average of all the fits.",
            {"(truth - average_fit)": "(truth - predictions)"},
            share=0.45,
        ),
        Mistake(
            "averaging over inputs before squaring",
            "A fit that is too high at one input and too low at another is biased at both. "
            "Do not let them cancel.",
            {"np.mean((truth - average_fit) ** 2)": "np.mean(truth - average_fit) ** 2"},
            share=0.55,
        ),
        Mistake(
            "variance along the curve",
            "You measured how one curve varies from input to input. "
            "Variance is how the fits differ at one input.",
            {"var(axis=0)": "var(axis=1)"},
            share=0.65,
        ),
        Mistake(
            "variance of all the numbers",
            "Your variance includes the curve's own ups and downs. Find it at each input separately.",
            {"var(axis=0)": "var()"},
            share=0.5,
        ),
        Mistake(
            "dividing by one less",
            "The parts add up to the error only if the variance is a plain mean over the fits.",
            {"var(axis=0)": "var(axis=0, ddof=1)"},
            share=0.8,
        ),
        Mistake(
            "standard deviation for variance",
            "Both parts are squared errors, but your second one is in the units of y.",
            {"var(axis=0)": "std(axis=0)"},
            share=0.65,
        ),
    ],
)
