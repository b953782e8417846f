import numpy as np

from autograder.checks import Case, Exercise, Mistake


def public(rng):
    null = np.array([0.5, 0.25, 0.75, 0.5, 0.625, 0.375, 0.875, 0.5, 0.75])
    yield Case("nine shuffles: two tie with 0.75, and one is higher", 0.75, null)
    yield Case("better than every shuffle", 1.0, null)
    yield Case("worse than most shuffles, with no tie", 0.4375, null)


def hidden(rng):
    def accuracies(m):
        return rng.binomial(32, 0.5, m) / 32

    yield Case("ties", 19 / 32, np.append(accuracies(rng.integers(80, 99)), [19 / 32] * 3))
    yield Case("no ties", 37 / 64, accuracies(rng.integers(100, 200)))
    yield Case("better than every shuffle", 63 / 64, accuracies(rng.integers(200, 400)))
    yield Case("worse than most shuffles", 13 / 32, np.append(accuracies(rng.integers(40, 60)), 13 / 32))


def by_rank(observed, null):
    everything = sorted([observed, *null])
    return 1 - everything.index(observed) / len(everything)


exercise = Exercise(
    points=3,
    public=public,
    hidden=hidden,
    alternatives=[by_rank],
    mistakes=[
        Mistake(
            "ties left out",
            "A shuffle that equals the observed score did just as well.",
            {">=": ">"},
            share=0.75,
        ),
        Mistake(
            "the true labelling not counted",
            "Your p can be 0, which no finite number of shuffles can show. "
            "The true labelling is an arrangement too.",
            {"(as_good + 1) / (len(null) + 1)": "as_good / len(null)"},
            share=0.55,
        ),
        Mistake(
            "counted above the line only",
            "The true labelling adds to the arrangements that do as well, and also to "
            "the number of arrangements.",
            {"(len(null) + 1)": "len(null)"},
            share=0.65,
        ),
        Mistake(
            "the wrong tail",
            "A high accuracy should give a small p. Which shuffles count against the result?",
            {">=": "<="},
            share=0.55,
        ),
    ],
)
