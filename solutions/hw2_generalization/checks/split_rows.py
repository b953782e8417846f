import numpy as np

from autograder.checks import Case, Exercise, Mistake, require
from cpsy_check.probes.randomness import require_seeded


def probe(answer, n, n_validation, n_test, seeds, tallied_seeds=0):
    splits = [answer(n, n_validation, n_test, np.random.default_rng(seed)) for seed in seeds]
    for split in splits:
        require(
            isinstance(split, tuple | list | np.ndarray) and len(split) == 3,
            "Return three arrays of row numbers: train, validation and test.",
        )
    train, validation, test = splits[0]
    for part, size in ((validation, n_validation), (test, n_test)):
        require(size or part is None or not np.size(part), "A part that should be empty has rows in it.")
    output = {"train": train, "validation": validation, "test": test, "later_calls": splits[1:]}
    if tallied_seeds:  # only as counts, which keeps the public checks small
        more = [answer(n, n_validation, n_test, np.random.default_rng(seed)) for seed in range(tallied_seeds)]
        output["times_in_part"] = np.sum([[np.isin(np.arange(n), part) for part in s] for s in more], axis=0)
    return output


def measure(output, case):
    n, seeds = case.kwargs["n"], case.kwargs["seeds"]
    splits = [(output["train"], output["validation"], output["test"]), *output["later_calls"]]
    places = np.zeros((len(splits), n), dtype=int)
    for place, parts in zip(places, splits):
        rows = np.concatenate(parts)
        require(((rows >= 0) & (rows < n)).all(), "Row numbers must run from 0 to n - 1.")
        require(all(len(set(part)) == len(part) for part in parts), "A part holds the same row twice.")
        require(len(set(rows)) == n, "Some rows are in two parts, and others in none.")
        place[parts[1]], place[parts[2]] = 1, 2
        if n >= 20:  # fewer rows could fall into blocks by chance
            require(np.count_nonzero(np.diff(place)) > 2, "Each part is a block of neighbouring rows.")
    require_seeded(places, seeds, "splits")
    if len(seeds) >= 100 or "times_in_part" in output:
        for counts in output.get("times_in_part", [(places == part).sum(axis=0) for part in range(3)]):
            fair = np.abs(counts - counts.mean()) <= 7 * np.sqrt(counts.mean())
            require(fair.all(), "Over many seeds, some rows land in a part far more often than others.")


def split(title, n, n_validation, n_test, seeds, **options):
    return Case(title, n=int(n), n_validation=int(n_validation), n_test=int(n_test), seeds=seeds, **options)


def public(rng):
    yield split("12 rows: 9 for training, 1 for validation, 2 for test", 12, 1, 2, [5])
    yield split("40 rows: 8 for validation, 12 for test", 40, 8, 12, [0])
    yield split("no test rows", 40, 15, 0, [1])
    yield split("no validation rows", 40, 0, 15, [6])
    yield split("the same seed twice, then another", 40, 8, 12, [2, 2, 3])
    yield split("every row has the same chances", 40, 12, 15, [4], tallied_seeds=250)


def hidden(rng):
    seed = int(rng.integers(10, 10**6))
    yield split("three parts", rng.integers(90, 120), rng.integers(10, 20), rng.integers(20, 30), [seed])
    yield split("few training rows", 101, rng.integers(30, 40), rng.integers(40, 50), [seed])
    yield split("no validation rows", rng.integers(60, 80), 0, rng.integers(20, 30), [seed])
    yield split("no test rows", rng.integers(60, 80), rng.integers(20, 30), 0, [seed])
    yield split("the same seed twice, then another", 57, 13, 21, [seed, seed, seed + 1])
    yield split("every row has the same chances", 45, 13, 17, list(range(seed, seed + 200)))


def by_choice(n, n_validation, n_test, rng):
    test = rng.choice(n, n_test, replace=False)
    rest = np.setdiff1d(np.arange(n), test)
    validation = rng.choice(rest, n_validation, replace=False)
    return np.setdiff1d(rest, validation), np.sort(validation), np.sort(test)


def by_lottery(n, n_validation, n_test, rng):
    ranks = np.random.default_rng(rng.integers(2**32)).random(n).argsort().tolist()
    return [ranks[n_test + n_validation :], ranks[n_test : n_test + n_validation], ranks[:n_test]]


def three_separate_draws(n, n_validation, n_test, rng):
    sizes = n - n_validation - n_test, n_validation, n_test
    return tuple(rng.choice(n, size, replace=False) for size in sizes)


VALIDATION, TEST = "order[n_train : n - n_test]", "order[n - n_test :]"

exercise = Exercise(
    points=6,
    public=public,
    hidden=hidden,
    probe=probe,
    measure=measure,
    forbidden=["sklearn.model_selection.train_test_split", "sklearn.model_selection.ShuffleSplit"],
    alternatives=[by_choice, by_lottery],
    mistakes=[
        Mistake(
            "no shuffle",
            "If the rows are stored by category, your test set holds categories that training never saw. "
            "Mix the rows first, and check that you use the mixed ones.",
            {"rng.permutation(n)": "np.arange(n)"},
            share=0.35,
        ),
        Mistake(
            "drawing with replacement",
            "A row can be drawn only once. `rng.choice` and `rng.integers` both repeat values by default.",
            {"rng.permutation(n)": "rng.choice(n, n)"},
            share=0.4,
        ),
        Mistake(
            "parts that overlap",
            "Some rows are in two parts, but a row that is taken is gone. "
            "Do you draw each part from all the rows, or do your slices overlap?",
            three_separate_draws,
            share=0.4,
        ),
        Mistake(
            "slicing from minus zero",
            "Try your slices with a size of 0. "
            "Since -0 is 0, a slice that counts from the end takes everything.",
            {VALIDATION: "order[n_train:-n_test]", TEST: "order[-n_test:]"},
            share=0.8,
        ),
        Mistake(
            "validation and test swapped",
            "The sizes are right but in the wrong places. Compare your order with the docstring's.",
            {f"{VALIDATION}, {TEST}": f"{TEST}, {VALIDATION}"},
            share=0.75,
        ),
        Mistake(
            "randomness from elsewhere",
            "Nobody could repeat your split. Draw from the `rng` that you are given, not from `np.random`.",
            {"rng.permutation": "np.random.permutation"},
            share=0.7,
        ),
        Mistake(
            "a seed of its own",
            "Every call gives the same split. Leave the seed to the caller, and draw from `rng`.",
            {"rng.permutation": "np.random.default_rng(0).permutation"},
            share=0.65,
        ),
    ],
)
