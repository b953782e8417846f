import numpy as np

from autograder.checks import Case, Exercise, Mistake


def public(rng):
    yield Case("ten days, windows of three", np.arange(10.0, 20.0), 3, 7)
    yield Case("sixty days, windows of seven", rng.normal(12, 5, 60).round(1), 7, 45)


def hidden(rng):
    yield Case("windows of thirty days", rng.normal(12, 5, 200), 30, 150)
    yield Case("windows of one day", rng.normal(12, 5, 25), 1, 14)
    yield Case("a single training example", rng.normal(12, 5, 20), 5, 6)
    yield Case("a single test example", rng.normal(12, 5, 20), 4, 19)


def sliding(series, length, split):
    rows = np.lib.stride_tricks.sliding_window_view(series, length + 1)
    train, test = rows[: split - length], rows[split - length :]
    return train[:, :-1], train[:, -1], test[:, :-1], test[:, -1]


exercise = Exercise(
    points=12,
    public=public,
    hidden=hidden,
    returns=("X_train", "y_train", "X_test", "y_test"),
    alternatives=[sliding],
    mistakes=[
        Mistake(
            "the target is inside its window",
            "Each of your windows ends on the very day that it should predict. A forecast may only see earlier days.",
            {"day - length : day]": "day - length + 1 : day + 1]"},
        ),
        Mistake(
            "the target is the window's last day",
            "Your targets repeat the last day of their windows. Which day should be forecast?",
            {"series[days]": "series[days - 1]"},
        ),
        Mistake(
            "split counts examples",
            "Some test days are among your training targets. `split` is a day of the series, not a number of "
            "examples, and the first example's target is not day 0.",
            {"days < split": "days - length < split"},
        ),
        Mistake(
            "the first test day is trained on",
            "Day `split` itself belongs to the test set.",
            {"days < split": "days <= split"},
        ),
        Mistake(
            "the last day is lost",
            "Your test set is one example short. The final day of the series is a target too.",
            {"len(series))": "len(series) - 1)"},
        ),
        Mistake(
            "cut before windowing",
            "The first test days have no examples. Their windows may reach back into the training days.",
            {"~early": "days >= split + length"},
        ),
        Mistake(
            "newest day first",
            "Your windows run backwards in time. The oldest day comes first.",
            {"day - length : day]": "day - length : day][::-1]"},
        ),
    ],
)
