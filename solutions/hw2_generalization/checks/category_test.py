"""Any design passes that tells populations with a code for category from those without."""

import numpy as np
from sklearn.model_selection import GroupShuffleSplit, cross_val_score
from sklearn.neighbors import NearestCentroid

from autograder.checks import Case, Exercise, Mistake, require
from cpsy_core.helpers.simulated_studies import object_population


def populations(title, rng, count):
    """The responses are in twentieths, to keep the cases small."""
    has_code = rng.permutation(np.arange(count) < 2)
    drawn = [object_population(each, rng.integers(10**9)) for each in has_code]
    plain = [
        ((20 * each).clip(-127, 127).round().astype(np.int8), objects.tolist(), labels.tolist())
        for each, objects, labels in drawn
    ]
    return Case(title, plain).knowing(has_code=has_code)


def public(rng):
    yield populations("five simulated populations", rng, 5)


def hidden(rng):
    yield populations("eight simulated populations", rng, 8)


def probe(answer, populations):
    pairs = [
        answer(responses / 20, np.array(objects), np.array(categories), np.random.default_rng(seed))
        for seed, (responses, objects, categories) in enumerate(populations)
    ]
    require(all(len(np.shape(each)) == 1 and len(each) == 2 for each in pairs), "Return two numbers.")
    return np.array(pairs, dtype=float)


def measure(pairs, case):
    require(((pairs >= 0) & (pairs <= 1)).all(), "Both numbers are accuracies, from 0 to 1.")
    lead, has_code = pairs[:, 0] - pairs[:, 1], case.facts["has_code"]
    require(
        lead[~has_code].mean() < 0.15,
        "Where there is no code for category, your accuracy still beats your control by 0.15 or more.",
    )
    require(
        lead[has_code].mean() > 0.2,
        "Where there is a code for category, your accuracy does not beat your control by more than 0.2.",
    )


def made_up_categories(responses, objects, categories, rng):
    _, first, which = np.unique(objects, return_index=True, return_inverse=True)
    labellings = [categories, *(rng.permutation(categories[first])[which] for _ in range(3))]
    true, *made_up = (cross_val_score(NearestCentroid(), responses, each).mean() for each in labellings)
    return true, np.mean(made_up)


def one_split_by_object(responses, objects, categories, rng):
    split = GroupShuffleSplit(1, test_size=0.3, random_state=int(rng.integers(1000)))
    return cross_val_score(NearestCentroid(), responses, categories, groups=objects, cv=split)[0], 0.25


exercise = Exercise(
    points=4,
    public=public,
    hidden=hidden,
    probe=probe,
    measure=measure,
    seconds=120,
    alternatives=[made_up_categories, one_split_by_object],
    mistakes=[
        Mistake(
            "learning by heart still pays",
            "What could the sceptic's readout remember that helps your accuracy, and not your control?",
            {"= place % 4": "= rng.integers(4, size=np.sum(objects == member))"},
            share=0,
        ),
        Mistake(
            "a test that nothing passes",
            "If a category's objects do share a pattern, can your readout learn it, and does your control lose it?",
            {"= place % 4": "= list(np.unique(categories)).index(category)"},
            share=0,
        ),
        Mistake(
            "percentages",
            "Give shares, so that 25% is 0.25.",
            {
                "np.mean(guesses == categories), commonest": "100 * np.mean(guesses == categories), 100 * commonest"
            },
        ),
    ],
)
