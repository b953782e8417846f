import numpy as np
from scipy import stats

from autograder.checks import Case, Exercise, Mistake, require


def recording(rng, labels, counts, n_units):
    """Rows in any order, with object means that differ about as much as the views do."""
    which = rng.permutation(np.repeat(np.arange(len(labels)), counts))
    means = rng.normal(0, 0.7, (len(labels), n_units))
    return means[which] + rng.normal(size=(len(which), n_units)), np.array(labels)[which]


def with_constant_units(rng, values):
    responses, objects = recording(rng, [0, 1, 2], [3, 6, 14], len(values) + 1)
    responses[:, 1:] = values
    return responses, objects


def with_perfect_unit(rng):
    """Whole numbers and 16 rows, so that the sums of squares are exact by any method."""
    responses, objects = recording(rng, [0, 1, 2, 3], [2, 4, 8, 2], 3)
    responses[:, 1] = rng.choice(9, 4, replace=False)[objects]
    # This unit is not perfect: it is constant within every object but one.
    responses[objects != 2, 2] = responses[objects != 2, 1]
    return responses, objects


def public(rng):
    responses = np.array([[1.0, 4.0], [2.0, 1.0], [3.0, 4.0], [5.0, 2.0], [6.0, 6.0], [7.0, 4.0]])
    yield Case("two objects, three views each", responses, np.array([0, 0, 0, 1, 1, 1]))
    yield Case("names in any order, unequal counts", *recording(rng, ["pug", "car", "apple"], [6, 2, 4], 3))
    yield Case("units that never vary", *with_constant_units(rng, [0.0, 0.1, 0.7]))
    yield Case("a unit that varies only between objects", *with_perfect_unit(rng))
    yield Case("one unit, odd labels, an object seen once", *recording(rng, [0.5, -3, 0.25], [1, 4, 3], 1))
    responses, objects = recording(rng, [0, 1], [3, 5], 3)
    yield Case("weak, strong and offset units", responses * [0.003, 300, 1] + [0, 0, 10], objects)


def hidden(rng):
    yield Case("many objects and units", *recording(rng, range(12), rng.integers(3, 9, 12), 10))
    yield Case("names as labels", *recording(rng, ["face", "Face", "10", "boat", "9"], [9, 3, 5, 12, 4], 4))
    yield Case("labels with gaps and signs", *recording(rng, [40, -3, 7, 1000], [4, 11, 2, 6], 5))
    yield Case("an object seen once, fractions as labels", *recording(rng, [0.5, 0.25, 2.0], [1, 4, 3], 8))
    yield Case("two objects, one unit", *recording(rng, [1, 2], [9, 4], 1))
    responses, objects = recording(rng, [0, 1, 2], [8, 5, 11], 3)
    yield Case("weak, strong and offset units", responses * [0.003, 300, 1] + [0, 0, 10], objects)
    yield Case("units that never vary", *with_constant_units(rng, [0.0, 3.0, *rng.uniform(-2, 2, 6)]))
    yield Case("a unit that varies only between objects", *with_perfect_unit(rng))


def measure(output, case):
    """What rounding gives a constant unit differs from answer to answer, so it is known by this message."""
    index, f, p = output
    constant, silent = case.expected[1] == 0, ~case.args[0].any(axis=0)
    # Zeros leave nothing to round, so a wrong value there has another cause.
    require(
        np.allclose([index[silent], f[silent]], 0, atol=1e-5),
        "A unit that is always 0 never varies, and so should get an index and an F of 0.",
    )
    require(
        np.allclose([index[constant], f[constant]], 0, atol=1e-5),
        "A unit that never varies should get an index and an F of 0.",
    )
    return {"index": index, "f": f, "p": p}


def with_scipy(responses, objects):
    rows = []
    for unit in responses.T:
        groups = [unit[objects == label] for label in set(objects.tolist())]
        if len(set(unit)) == 1:
            rows.append((0, 0, 1))
        elif all(len(set(group)) == 1 for group in groups):
            rows.append((1, np.inf, 0))
        else:
            f, p = stats.f_oneway(*groups)
            rows.append((f / (f + (len(unit) - len(groups)) / (len(groups) - 1)), f, p))
    return tuple(zip(*rows))


def by_subtraction(responses, objects):
    _, codes, counts = np.unique(objects, return_inverse=True, return_counts=True)
    centred = responses - responses.mean(0)
    total = np.square(centred).sum(0)
    explained = (np.square(np.eye(len(counts))[codes].T @ centred) / counts[:, None]).sum(0)
    index = np.where(total < 1e-12, 0, explained / total)
    freedom = len(counts) - 1, len(codes) - len(counts)
    f = index / (1 - index) * freedom[1] / freedom[0]
    return index, f, 1 - stats.f.cdf(f, *freedom)


exercise = Exercise(
    points=12,
    public=public,
    hidden=hidden,
    measure=measure,
    returns=("index", "f", "p"),
    atol=1e-5,  # for answers that work in float32, where object means happen to be close
    alternatives=[with_scipy, by_subtraction],
    mistakes=[
        Mistake(
            "objects weighted equally",
            "You are right when all objects have equally many views. Should an object seen twice count "
            "as much as one seen six times?",
            {"len(group) * (group.mean": "len(objects) / len(groups) * (group.mean"},
            share=0.6,
        ),
        Mistake(
            "mean of the object means",
            "With unequal counts, the mean of the objects' means is not the mean over all images.",
            {"responses.mean(axis=0)": "np.mean([group.mean(axis=0) for group in groups], axis=0)"},
            share=0.65,
        ),
        Mistake(
            "no degrees of freedom",
            "Your index is right, but F is not a plain ratio of the two sums. What is each divided by first?",
            {"(between / df_between) / (within / df_within)": "between / within"},
            share=0.55,
        ),
        Mistake(
            "wrong degrees of freedom within",
            "Each object's mean uses up one degree of freedom. How many are left within objects?",
            {"len(objects) - len(groups)": "len(objects) - 1"},
            share=0.7,
        ),
        Mistake(
            "lower tail",
            "Your p is near 1 for the most selective units. Which tail holds the values of F above yours?",
            {
                "stats.f.sf(f, df_between, df_within)": (
                    "np.where(varies, stats.f.cdf(f, df_between, df_within), 1)"
                )
            },
            share=0.7,
        ),
        Mistake(
            "rounding taken for variance",
            "A unit that is always 0.1 has a computed variance just above 0. Test whether its values differ.",
            {"np.ptp(responses, axis=0)": "(between + within)", " * np.ptp(group, axis=0).astype(bool)": ""},
            share=0.85,
        ),
        Mistake(
            "constant unit divides by zero",
            "For a unit that never varies, both ratios are 0 / 0. The prompt says what such a unit gets.",
            {"np.where(varies, between / (between + within), 0)": "between / (between + within)"},
            share=0.8,
        ),
        Mistake(
            "labels taken for 0, 1, 2, ...",
            "Labels can be names, or numbers with gaps. "
            "Find out which ones occur, and do not count up to them.",
            {"in np.unique(objects)": "in range(len(np.unique(objects)))"},
            share=0.7,
        ),
    ],
)
