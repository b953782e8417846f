import numpy as np

from autograder.checks import Case, Exercise, Mistake


def public(rng):
    yield Case(
        "ten days that count from 10, windows of three, and a split at day 7", np.arange(10.0, 20.0), 3, 7
    )
    yield Case("sixty days, windows of seven", rng.normal(12, 5, 60).round(1), 7, 45)
    yield Case("windows of one day", np.arange(10.0, 16.0), 1, 3)
    yield Case("a single training example and a single test example", np.arange(10.0, 14.0), 2, 3)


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
            share=0.5,
        ),
        Mistake(
            "the target is the window's last day",
            "Your targets repeat the last day of their windows. Which day should be forecast?",
            {"series[days]": "series[days - 1]"},
            share=0.5,
        ),
        Mistake(
            "split counts examples",
            "You have too many training examples. `split` is a day of the series, not a number of examples, "
            "and the first example's target is not day 0.",
            {"days < split": "days - length < split"},
            share=0.65,
        ),
        Mistake(
            "one training example too many",
            "Check both ends of your training set. The first target needs `length` days before it, and day "
            "`split` itself belongs to the test set.",
            {"days < split": "days <= split"},
            share=0.8,
        ),
        Mistake(
            "one test example too few",
            "Check both ends of your test set. Day `split` and the final day of the series are both targets.",
            {"len(series))": "len(series) - 1)"},
            share=0.8,
        ),
        Mistake(
            "the test set is a window short",
            "Your test set lacks as many examples as a window has days. Every day from `split` to the last "
            "is a target, and its window may reach back into the training days.",
            {"~early": "days >= split + length"},
            share=0.65,
        ),
        Mistake(
            "newest day first",
            "Your windows run backwards in time. The oldest day comes first.",
            {"day - length : day]": "day - length : day][::-1]"},
            share=0.75,
        ),
    ],
)
