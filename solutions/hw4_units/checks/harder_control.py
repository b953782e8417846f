"""Any design passes whose control explains the drop where only the rival matters, and not elsewhere."""

import numpy as np

from autograder.checks import Case, Exercise, Mistake, require
from cpsy_core.helpers.simulated_studies import confounded_units, score_from


def populations(title, rng, count, k, scale=1):
    matters = rng.permutation(np.arange(count) % 2 == 0)
    drawn = [confounded_units(each, rng.integers(10**9)) for each in matters]
    rescaled = [(selectivity, scale * strength, worth) for selectivity, strength, worth in drawn]
    return Case(title, rescaled, k).knowing(matters=matters)


def public(rng):
    yield populations("eight simulated populations", rng, 8, 20)


def hidden(rng):
    yield populations("twelve simulated populations", rng, 12, 20)
    yield populations("another k, and a rival in other units", rng, 14, 15, scale=40)


def probe(answer, populations, k):
    pairs = [
        answer(score_from(worth), selectivity.copy(), rival.copy(), k, np.random.default_rng(seed))
        for seed, (selectivity, rival, worth) in enumerate(populations)
    ]
    require(
        all(hasattr(each, "__len__") and [np.ndim(part) for part in each] == [0, 0] for each in pairs),
        "Return two numbers. If your control has several draws, return their mean.",
    )
    return np.array(pairs, dtype=float)


def measure(pairs, case):
    (populations, k), matters = case.args, case.facts["matters"]
    lost = [worth[selectivity >= np.sort(selectivity)[-k]].sum() for selectivity, _, worth in populations]
    require(
        np.allclose(pairs[:, 0], lost, atol=1e-4),
        "The first number is not the drop without the k most selective units.",
    )
    share = pairs[:, 1] / pairs[:, 0]
    require(
        share[~matters].mean() >= 0.85,
        "Where the sceptic is right, your control stays under 85% of the selective drop.",
    )
    require(
        share[matters].mean() <= 0.8,
        "Where selectivity matters too, your control is over 80% of the selective drop.",
    )


def cost(score, n, removed):
    return score(np.full(n, True)) - score(np.bincount(removed, minlength=n) == 0)


def drawn_within_bins(score, selectivity, rival, k, rng):
    top, n = selectivity.argsort()[-k:], len(rival)
    bins = np.digitize(rival, np.quantile(rival, [0.25, 0.5, 0.75]))
    drawn = [rng.permutation(np.flatnonzero(bins == b))[: np.sum(bins[top] == b)] for b in range(4)]
    return cost(score, n, top), cost(score, n, np.concatenate(drawn))


def by_regression(score, selectivity, rival, k, rng):
    top, n = selectivity.argsort()[-k:], len(rival)
    draws = [rng.permutation(n)[:k] for _ in range(100)]
    line = np.polyfit([rival[each].sum() for each in draws], [cost(score, n, each) for each in draws], 1)
    return cost(score, n, top), np.polyval(line, rival[top].sum())


def strongest_of_all(score, selectivity, rival, k, rng):
    return [cost(score, len(rival), each.argsort()[-k:]) for each in (selectivity, rival)]


exercise = Exercise(
    points=4,
    public=public,
    hidden=hidden,
    probe=probe,
    measure=measure,
    seconds=60,
    alternatives=[drawn_within_bins, by_regression, strongest_of_all],
    mistakes=[
        Mistake(
            "the rival is not accounted for",
            "Does your control stand for `k` distinct units, as high in `rival` as the selective ones?",
            {"targets, twins))": "targets, rng.permutation(everyone)[:k]))"},
            share=0,
        ),
        Mistake(
            "the control explains everything",
            "Could your control be removing the selective units themselves?",
            {"list(others)": "list(everyone)"},
            share=0,
        ),
        Mistake(
            "not the selective drop",
            "A drop is the accuracy with all units minus that without the most selective ones.",
            {"whole - lesioned[0], whole - lesioned[1]": "lesioned[0], lesioned[1]"},
            share=0,
        ),
    ],
)
