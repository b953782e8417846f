import random

import numpy as np
import torch
from sklearn.linear_model import Ridge

from autograder.checks import Case, Exercise, Mistake, require


def simulated_record(rng, n_days):
    """Seasons and slow weather, read from a noisy thermometer, so that persistence is easy to beat."""
    weather = np.convolve(rng.normal(0, 0.6, n_days + 59), 0.9 ** np.arange(60), "valid")
    seasons = 8 * np.sin(2 * np.pi * (np.arange(n_days) / 365 + rng.random()))
    return rng.uniform(8, 16) + seasons + weather + rng.normal(0, 2.5, n_days)


def public(rng):
    yield Case("three simulated years, with one for testing", simulated_record(rng, 1095), 730)


def hidden(rng):
    yield Case("four simulated years", simulated_record(rng, 1460), 1000)
    yield Case("more test days than training days", simulated_record(rng, 1200), 550)


def probe(answer, series, split):
    """Also how far the forecasts up to a day move, when the record is rewritten from that day on."""

    def forecasts(record):
        for seed in (random.seed, np.random.seed, torch.manual_seed):
            seed(0)
        found = answer(record, split)
        found = np.array(found.detach() if torch.is_tensor(found) else found, float)
        require(found.shape == (len(series) - split,), "Return one forecast for each day from `split` on.")
        return found

    original, days = series.copy(), np.arange(len(series))
    usual = forecasts(series)

    def moved(day, record):
        return np.abs(forecasts(record) - usual)[: day - split + 1].max()

    middle = (split + len(series)) // 2
    futures = [30 * np.sin(days / 9), 30 * np.sin(days**2)]
    return {
        "forecasts": usual,
        "by its own day": moved(middle, original + (days == middle)),
        "by later days": max(
            moved(day, original + future * (days >= day))
            for day, future in zip((split, split + 20, middle), [futures[1], *futures])
        ),
    }


def measure(output, case):
    series, split = case.args
    require(
        output["by its own day"] < 1e-4,
        "When one test day's temperature was changed, the forecast for that day, or an earlier one, changed too.",
    )
    error = np.sqrt(np.mean((output["forecasts"] - series[split:]) ** 2))
    persistence = np.sqrt(np.mean(np.diff(series[split - 1 :]) ** 2))
    require(error <= 0.95 * persistence, "Your RMSE is not at least 5% below that of persistence.")
    require(
        output["by later days"] < 1e-4,
        "When the end of the record was rewritten, forecasts that were made before it changed too.",
    )


def ridge_forecast(inputs, series, split, penalty=1.0):
    rows = np.array([inputs[day - 10 : day] for day in range(10, len(series))])
    return Ridge(penalty).fit(rows[: split - 10], series[10:split]).predict(rows[split - 10 :])


def without_smoothing(series, split):
    return ridge_forecast(series, series, split)


def with_a_trailing_mean(series, split):
    return ridge_forecast(np.convolve(series, np.ones(3) / 3)[: len(series)], series, split)


def by_a_leaky_integrator(series, split):
    level, levels = series[0], []
    for value in series:
        levels.append(level)
        level += 0.3 * (value - level)
    return levels[split:]


def refitted_each_month(series, split):
    """It learns from test days, but only once they have passed."""
    return np.concatenate(
        [ridge_forecast(series, series, day)[:30] for day in range(split, len(series), 30)],
    )


def with_a_centred_mean(series, split):
    return ridge_forecast(np.convolve(series, np.ones(3) / 3, "same"), series, split)


def tuned_on_the_test_days(series, split):
    tries = [ridge_forecast(series, series, split, penalty) for penalty in (0.1, 10, 1000, 100_000)]
    return min(tries, key=lambda each: np.mean((each - series[split:]) ** 2))


def persistence_alone(series, split):
    return series[split - 1 : -1]


exercise = Exercise(
    points=4,
    public=public,
    hidden=hidden,
    probe=probe,
    measure=measure,
    seconds=60,
    alternatives=[without_smoothing, with_a_trailing_mean, by_a_leaky_integrator, refitted_each_month],
    # Each is the given analysis or a given baseline, in whole or in part, so none earns a share.
    mistakes=[
        Mistake(
            "a forecast uses its own day",
            "Take one forecast, and trace every number that it is made from back to the days of the record.",
            with_a_centred_mean,
            share=0,
        ),
        Mistake(
            "the test days shape the model",
            "Is anything in your analysis estimated or decided from days that are still to come?",
            tuned_on_the_test_days,
            share=0,
        ),
        Mistake(
            "no better than persistence",
            "One reading of this thermometer is noisy. What else does a forecaster know by then?",
            persistence_alone,
            share=0,
        ),
    ],
)
