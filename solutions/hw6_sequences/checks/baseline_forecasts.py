import numpy as np

from autograder.checks import Case, Exercise, Mistake


def examples(rng, n_train, n_test, length):
    # A mean away from zero, so that the intercept matters.
    windows = rng.normal(2, 1, (n_train + n_test, length))
    targets = 8 + windows @ rng.uniform(0.1, 0.6, length) + rng.normal(0, 0.5, len(windows))
    return windows[:n_train], targets[:n_train], windows[n_train:]


def public(rng):
    days = np.array([[0.0, 0.0], [1.0, 0.0], [0.0, 1.0], [2.0, 3.0]])
    title = "targets that are exactly 5, plus the older day, plus twice the newer day"
    yield Case(title, days, 5 + days @ [1.0, 2.0], np.array([[4.0, 1.0], [2.0, 6.0], [0, 3]]))
    yield Case("noisy windows of five days", *examples(rng, 40, 6, 5))
    yield Case("windows of one day", *examples(rng, 6, 3, 1))
    yield Case("one test window", *examples(rng, 8, 1, 3))


def hidden(rng):
    yield Case("windows of thirty days", *examples(rng, 200, 20, 30))
    yield Case("windows of one day", *examples(rng, 30, 8, 1))
    yield Case("one test window", *examples(rng, 30, 1, 4))
    yield Case("few training examples", *examples(rng, 12, 7, 3))


def centred_normal_equations(X_train, y_train, X_test):
    mean = X_train.mean(axis=0)
    centred = X_train - mean
    weights = np.linalg.solve(centred.T @ centred, centred.T @ y_train)
    return [window[-1] for window in X_test], (X_test - mean) @ weights + y_train.mean()


exercise = Exercise(
    points=10,
    public=public,
    hidden=hidden,
    returns=("persistence", "linear"),
    atol=1e-4,
    alternatives=[centred_normal_equations],
    mistakes=[
        Mistake(
            "persistence repeats the oldest day",
            "Your persistence forecast repeats the oldest day of each window. Which end of a window is today?",
            {"X_test[:, -1]": "X_test[:, 0]"},
            share=0.75,
        ),
        Mistake(
            "persistence averages the window",
            "Persistence repeats one day, the latest. It does not average the window.",
            {"X_test[:, -1]": "X_test.mean(axis=1)"},
            share=0.65,
        ),
        Mistake(
            "no intercept",
            "Your linear forecast is forced through zero. What input would the intercept be the weight of?",
            {"np.insert(X_train, 0, 1,": "np.insert(X_train, 0, 0,"},
            share=0.6,
        ),
        Mistake(
            "the intercept is fitted but not used",
            "Your weights are right, but the forecast leaves out the intercept that you fitted.",
            {"solution[0] + ": ""},
            share=0.7,
        ),
    ],
)
