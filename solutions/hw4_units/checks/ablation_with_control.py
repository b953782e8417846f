"""Every mask has its own accuracy, so a drop tells which units were removed, however they were drawn."""

import numpy as np
from scipy.special import bdtr

from autograder.checks import Case, Exercise, Mistake, require

PRIME = 65537
REPEATS = 14  # draws in the short runs that show where the randomness comes from
UNLIKELY = 1e-11


def accuracy(removed):
    """`removed` has one bit per unit. Powers of 3 do not repeat, and do not add up over units."""
    return 54321 * pow(3, removed, PRIME) % PRIME / PRIME


def probe(answer, selectivity, k, n_random, seed):
    def score(keep):
        keep = np.asarray(keep)
        require(
            keep.dtype == bool and keep.shape == selectivity.shape,
            "`score` takes a boolean mask with one entry per unit, not indices or numbers.",
        )
        return accuracy(sum(1 << unit for unit, kept in enumerate(keep) if not kept))

    def run(draws, seed):
        result = answer(score, selectivity, k, draws, np.random.default_rng(seed))
        require(
            isinstance(result, tuple | list) and len(result) == 2,
            "The result should be two values: (selective_drop, random_drops).",
        )
        return result

    return *run(n_random, seed), [run(REPEATS, start)[1] for start in (seed, seed, seed + 1)]


def require_uniform(removed, k):
    """Each unit and each pair of units is removed about as often as chance says."""
    draws, n = removed.shape
    together = removed.T.astype(int) @ removed
    chance = np.where(np.eye(n), k / n, k * (k - 1) / (n * (n - 1)))
    tails = np.minimum(bdtr(together, draws, chance), bdtr(draws - together, draws, 1 - chance))
    require(
        tails.min() > UNLIKELY, "Your random draws favour some units, or some sets of units, over others."
    )


def measure(output, case):
    selective_drop, random_drops, (first, again, other) = output
    selectivity, k = case.kwargs["selectivity"], case.kwargs["k"]
    n, intact = len(selectivity), accuracy(0)
    codes = {round(accuracy(code) * PRIME): code for code in range(2**n)}

    def removed_by(drop):
        """The mask of removed units, or None if no mask gives this drop."""
        level = (intact - drop) * PRIME
        code = codes.get(np.rint(level)) if abs(level - np.rint(level)) < 0.1 else None
        return None if code is None else (code >> np.arange(n)) % 2 == 1

    def removes(drop, values):
        mask = removed_by(drop)
        return mask is not None and np.array_equal(np.sort(selectivity[mask]), values)

    ordered = np.sort(selectivity)
    if not removes(selective_drop, ordered[-k:]):
        for drop, values, message in [
            (-selective_drop, ordered[-k:], "has the wrong sign"),
            (intact - selective_drop, ordered[-k:], "is an accuracy, not a drop"),
            (selective_drop - 1 + intact, ordered[-k:], "is measured from an accuracy of 1"),
            (selective_drop, ordered[:k], "comes from removing the least selective units"),
            (selective_drop, ordered[:-k], "comes from keeping only the most selective units"),
        ]:
            require(not removes(drop, values), f"`selective_drop` {message}.")
        require(False, "`selective_drop` is not what removing the k most selective units together costs.")

    masks = [removed_by(drop) for drop in random_drops]
    require(
        all(mask is not None for mask in masks),
        "`random_drops` holds a value that is not the accuracy with all units minus that without some.",
    )
    removed = np.array(masks)
    require(removed.sum(axis=1).max() <= k, "Some of your random draws remove more than k units.")
    require(removed.sum(axis=1).min() == k, "Some of your random draws remove fewer than k units.")
    require(np.ptp(first) > 0, "All of your random draws remove the same units.")
    require(np.array_equal(first, again), "Two generators with the same seed gave different `random_drops`.")
    require(not np.array_equal(first, other), "Generators with different seeds gave the same `random_drops`.")
    if len(removed) > REPEATS:
        top = removed_by(selective_drop)
        require(removed[:, top].any(), "Your random draws never include the most selective units.")
        require_uniform(removed, k)


def case(title, rng, selectivity, k, n_random):
    return Case(title, selectivity=selectivity, k=k, n_random=n_random, seed=int(rng.integers(2**31)))


def public(rng):
    yield case(
        "the three most selective of eight units",
        rng,
        np.array([0.1, 0.7, 0.3, 0.9, 0.2, 0.05, 0.6, 0.4]),
        3,
        60,
    )
    yield case("four of ten units", rng, rng.uniform(size=10), 4, 50)
    yield case("a tie for the last place", rng, np.array([0.5, 0.2, 0.8, 0.5, 0.0, 0.1, 0.3]), 2, 70)
    yield case("one unit, one draw", rng, np.array([0.3, 0.1, 0.9, 0.2, 0.5, 0.4, 0.7, 0.6]), 1, 1)
    yield case("all units but one", rng, np.array([3.0, 1.0, 9.0, 2.0, 5.0, 4.0]), 5, 14)
    yield case("every pair is as likely", rng, np.array([0.2, 0.9, 0.4, 0.6]), 2, 200)


def hidden(rng):
    yield case("many draws", rng, rng.uniform(size=12), 4, 600)
    yield case("few units", rng, rng.uniform(size=5), 2, 400)
    yield case("most of the units", rng, rng.uniform(0, 30, 9), 6, 100)
    yield case("all units but one", rng, rng.uniform(size=8), 7, 100)
    yield case("one unit", rng, rng.uniform(size=8), 1, 250)
    yield case("one unit, one draw", rng, rng.uniform(size=11), 1, 1)
    yield case("tied units", rng, rng.permutation([0.0, 0.0, 0.2, 0.4, 0.4, 0.4, 0.4, 0.9, 1.0]), 4, 100)


def by_shuffling_the_mask(score, selectivity, k, n_random, rng):
    keep = np.argsort(np.argsort(-selectivity, kind="stable")) >= k
    accuracies = [score(keep)]
    for _ in range(n_random):
        rng.shuffle(keep)
        accuracies.append(score(keep))
    selective, *random = score([True] * len(keep)) - np.float32(accuracies)
    return [selective, random]


def by_lottery(score, selectivity, k, n_random, rng):
    tickets = [selectivity] + [child.random(len(selectivity)) for child in rng.spawn(n_random)]
    everyone = np.arange(len(selectivity))
    left = np.array([score(~np.isin(everyone, np.argpartition(row, -k)[-k:])) for row in tickets])
    drops = score(everyone >= 0) - left
    return drops[0], drops[1:]


DRAW = "rng.choice(n_units, k, replace=False)"

exercise = Exercise(
    points=12,
    public=public,
    hidden=hidden,
    probe=probe,
    measure=measure,
    returns=("selective_drop", "random_drops", "random_drops of further calls"),
    alternatives=[by_shuffling_the_mask, by_lottery],
    mistakes=[
        Mistake(
            "least selective removed",
            "Sorting puts the smallest values first. At which end are the most selective units?",
            {"[-k:]": "[:k]"},
            share=0.65,
        ),
        Mistake(
            "mask the wrong way round",
            "The mask that `score` takes is True for the units that stay.",
            {"score(keep)": "score(~keep)"},
            share=0.65,
        ),
        Mistake(
            "sign reversed",
            "A drop is positive when removing the units hurts. Which accuracy is subtracted from which?",
            {"intact - score(keep)": "score(keep) - intact"},
            share=0.7,
        ),
        Mistake(
            "accuracy for drop",
            "You return what is left, not what was lost. What did the readout score before the ablation?",
            {"intact - score(keep)": "score(keep)"},
            share=0.55,
        ),
        Mistake(
            "drawn with replacement",
            "A draw can pick one unit twice, and then the control is a smaller lesion than the real one.",
            {DRAW: "rng.choice(n_units, k)"},
            share=0.7,
        ),
        Mistake(
            "one draw used throughout",
            "One random set says nothing about how much random sets vary. "
            "Each repeat needs a draw of its own.",
            {
                "    random_drops =": f"    drawn = {DRAW}\n    random_drops =",
                f"drop({DRAW})": "drop(drawn)",
            },
            share=0.45,
        ),
        Mistake(
            "control spares the selective units",
            "The control asks what any k units would cost, so it draws from the whole population.",
            {DRAW: "rng.choice(np.argsort(selectivity)[:-k], k, replace=False)"},
            share=0.6,
        ),
        Mistake(
            "too many units removed",
            "Some of your draws remove more than k units. Is your mask whole again before each draw, "
            "and does each draw pick exactly k?",
            {
                "        keep = np.ones(n_units, dtype=bool)\n": "",
                "    def drop": "    keep = np.ones(n_units, dtype=bool)\n\n    def drop",
            },
            share=0.55,
        ),
        Mistake(
            "rng not used",
            "The caller cannot repeat your experiment unless every draw comes from the "
            "generator that it gave you.",
            {"rng.choice": "np.random.choice"},
            share=0.75,
        ),
        Mistake(
            "a seed of its own",
            "Your function sets a seed of its own. Draw from the generator that the caller gave you.",
            {"    n_units =": "    rng = np.random.default_rng(0)\n    n_units ="},
            share=0.7,
        ),
    ],
)
