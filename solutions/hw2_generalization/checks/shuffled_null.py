import math

import numpy as np

from autograder.checks import Case, Exercise, Mistake, require
from cpsy_check.probes.randomness import require_seeded


def probe(answer, labels, n_shuffles, seeds):
    """Each labelling gets a score of its own, so the returned scores tell which labellings were tried."""
    code_of = {name: code for code, name in enumerate(np.unique(labels).tolist())}
    shape, score_of = labels.shape, {}

    def score(given):
        require(given is not None, "`score` was given None in place of labels.")
        require(np.shape(given) == shape, "`score` needs one label for each image.")
        names = np.asarray(given).tolist()
        require(set(names) <= set(code_of), "`score` was given values that are not labels.")
        codes = tuple(code_of[name] for name in names)
        return score_of.setdefault(codes, (1 + len(score_of)) / 4096)

    calls = []
    for seed in seeds:
        null = answer(score, labels, n_shuffles, np.random.default_rng(seed))
        require(np.shape(null) == (n_shuffles,), "The result must have shape (n_shuffles,).")
        labelling_of = {value: codes for codes, value in score_of.items()}
        values = np.asarray(null).tolist()
        require(set(values) <= set(labelling_of), "The result must hold the values that `score` returned.")
        calls.append([labelling_of[value] for value in values])
    return np.array(calls, dtype=np.int8)


def measure(calls, case):
    seeds, true = case.kwargs["seeds"], np.unique(case.kwargs["labels"], return_inverse=True)[1]
    for shuffles in calls:
        require((np.sort(shuffles) == np.sort(true)).all(), "A shuffle changed how often each label occurs.")
        if len(shuffles) < 5:  # a few shuffles of a few labels can coincide by chance
            continue
        require((shuffles != true).any(), "Every score is that of the true labels.")
        counts = np.unique(shuffles, axis=0, return_counts=True)[1]
        require(len(counts) > 1, "Every score is that of one and the same shuffle.")
        if case.facts.get("every_order"):
            n_orders = math.factorial(len(true))
            fair = np.abs(counts - len(shuffles) / n_orders) <= 7 * np.sqrt(len(shuffles) / n_orders)
            require(
                len(counts) == n_orders and fair.all(), "Some orders of the labels are favoured over others."
            )
        else:
            require((shuffles != true).any(axis=1).all(), "The true labels are among the shuffles.")
            require(counts.max() == 1, "Some shuffles are used more than once.")
    require_seeded(calls, seeds, "shuffles")


def public(rng):
    yield Case("four shuffles of 0, 0, 1, 1, 2, 2", labels=np.repeat([0, 1, 2], 2), n_shuffles=4, seeds=[4])
    labels = np.repeat([0, 1], [28, 22])
    yield Case("two classes, as booleans", labels=labels == 1, n_shuffles=10, seeds=[0])
    yield Case("names as labels", labels=np.repeat(["car", "face", "fruit"], 12), n_shuffles=6, seeds=[1])
    yield Case("the same seed twice, then another", labels=labels, n_shuffles=5, seeds=[2, 2, 3])
    few = np.array([3, 5, 8])
    yield Case("every order is as likely", labels=few, n_shuffles=300, seeds=[5]).knowing(every_order=True)


def hidden(rng):
    seed = int(rng.integers(10, 10**6))
    names = rng.permutation(np.repeat(["boat", "chair", "plane", "table"], [6, 9, 12, 15]))
    yield Case("unequal classes", labels=rng.permutation(80) < 25, n_shuffles=20, seeds=[seed])
    yield Case("names as labels", labels=names, n_shuffles=12, seeds=[seed])
    numbers = rng.permutation(45) % 3 + 5
    yield Case(
        "the same seed twice, then another", labels=numbers, n_shuffles=7, seeds=[seed, seed, seed + 1]
    )
    few = 10 + rng.choice(50, 4, replace=False)
    yield Case("every order is as likely", labels=few, n_shuffles=720, seeds=[seed]).knowing(every_order=True)


def on_a_copy(score, labels, n_shuffles, rng):
    mixed, scores = labels.copy(), []
    score(labels)
    while len(scores) < n_shuffles:
        rng.shuffle(mixed)
        scores.append(score(mixed))
    return scores


def by_random_keys(score, labels, n_shuffles, rng):
    orders = rng.random((n_shuffles, len(labels))).argsort(axis=1)
    return np.fromiter(map(score, labels[orders]), dtype=np.float32)


SHUFFLE = "rng.permutation(labels)"

exercise = Exercise(
    points=6,
    public=public,
    hidden=hidden,
    probe=probe,
    measure=measure,
    alternatives=[on_a_copy, by_random_keys],
    mistakes=[
        Mistake(
            "the caller's labels shuffled",
            "`rng.shuffle` reorders the array itself, so the true labels are lost for every later analysis. "
            "A slice such as `labels[:]` is not a copy: it shares the array's values.",
            {SHUFFLE: "(rng.shuffle(labels), labels)[1]"},
            share=0.8,
        ),
        Mistake(
            "the result of shuffle used",
            "`rng.shuffle` works in place and returns nothing. You need the reordered labels themselves.",
            {SHUFFLE: "rng.shuffle(labels.copy())"},
            share=0.6,
        ),
        Mistake(
            "labels drawn with replacement",
            "Drawing labels afresh changes the sizes of the classes. "
            "A shuffle only moves the ones that are there.",
            {SHUFFLE: "rng.choice(labels, len(labels))"},
            share=0.5,
        ),
        Mistake(
            "the shuffle never used",
            "`score` gets the labels in their true order. Do you keep the shuffled array, and pass that one?",
            {SHUFFLE: "labels"},
            share=0.2,
        ),
        Mistake(
            "one shuffle for all",
            "A null distribution needs a new order each time. "
            "Do you shuffle outside the loop, or seed inside it?",
            {f"return np.array([score({SHUFFLE})": f"mixed = {SHUFFLE}\n    return np.array([score(mixed)"},
            share=0.35,
        ),
        Mistake(
            "randomness from elsewhere",
            "Nobody could repeat your shuffles. "
            "Draw from the `rng` that you are given, not from `np.random`.",
            {"rng.permutation": "np.random.permutation"},
            share=0.7,
        ),
        Mistake(
            "a seed of its own",
            "Every call gives the same shuffles. Leave the seed to the caller, and draw from `rng`.",
            {"return np.array(": "rng = np.random.default_rng(0)\n    return np.array("},
            share=0.65,
        ),
    ],
)
