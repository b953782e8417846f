import math

import numpy as np

from autograder.checks import Case, Exercise, Mistake


def episode(rng, names, counts, n_features, n_queries=40):
    """Overlapping classes. Queries that are almost equally near two prototypes are left out."""
    centres = rng.normal(2, 1, (len(names), n_features))
    classes = rng.permutation(np.repeat(np.arange(len(names)), counts))
    examples = centres[classes] + rng.normal(size=(len(classes), n_features))
    means = np.array([np.average(examples[classes == index], 0) for index in range(len(names))])
    queries = means[rng.integers(len(names), size=3 * n_queries + 5)]
    queries = queries + rng.normal(0, 1.5, queries.shape)
    gaps = [np.diff(sorted(math.dist(query, mean) for mean in means))[0] for query in queries]
    return examples, np.array(names)[classes], queries[np.greater(gaps, 1e-3)][:n_queries]


def public(rng):
    examples = np.array([[0.0, 1.0], [6.0, 1.0], [4.0, 1.0], [8.0, 1.0]])
    queries = np.array([[1.0, 1.0], [4.8, 2.0], [7.0, 0.0]])
    yield Case("prototypes at (2, 1) and (7, 1)", examples, np.array([7, 3, 7, 3]), queries)
    yield Case("three named classes, one seen once", *episode(rng, ["pug", "bear", "car"], [5, 3, 1], 4))
    yield Case("labels 0 to 3", *episode(rng, [0, 1, 2, 3], [3, 6, 4, 2], 3))


def hidden(rng):
    yield Case("five examples of two objects", *episode(rng, ["face", "apple"], [5, 5], 6))
    yield Case("unequal classes", *episode(rng, [12, -1, 5, 40], [9, 1, 4, 6], 5))
    yield Case("one example of each", *episode(rng, [2, 0, 1], [1, 1, 1], 8))
    yield Case("many classes", *episode(rng, list(range(10, 18)), [4] * 8, 4, n_queries=80))


def query_by_query(examples, labels, queries):
    groups = {}
    for example, label in zip(examples, labels.tolist()):
        groups.setdefault(label, []).append(example)
    means = {label: sum(group) / len(group) for label, group in groups.items()}
    return [min(means, key=lambda label: math.dist(query, means[label])) for query in queries]


def nearest_example(examples, labels, queries):
    return labels[((queries[:, None] - examples) ** 2).sum(axis=2).argmin(axis=1)]


DISTANCES = "np.linalg.norm(queries[:, None] - prototypes, axis=2)"

exercise = Exercise(
    points=6,
    public=public,
    hidden=hidden,
    forbidden=["sklearn.neighbors.NearestCentroid"],
    alternatives=[query_by_query],
    mistakes=[
        Mistake(
            "the nearest example",
            "You compare each query with single examples. Each class should be summed up by one point first.",
            nearest_example,
            share=0.35,
        ),
        Mistake(
            "positions in place of labels",
            "You return where the nearest prototype is in your list. Which label does that place stand for?",
            {"classes[distances.argmin(axis=1)]": "distances.argmin(axis=1)"},
            share=0.7,
        ),
        Mistake(
            "a position looked up in the examples' labels",
            "Your index counts prototypes, but `labels` has one entry for each example.",
            {"classes[distances": "labels[distances"},
            share=0.65,
        ),
        Mistake(
            "the farthest prototype", "A good match is a small distance.", {"argmin": "argmax"}, share=0.65
        ),
        Mistake(
            "a dot product for a distance",
            "A dot product favours long prototypes, wherever the query is. "
            "Measure how far apart the points are.",
            {DISTANCES: "-queries @ prototypes.T"},
            share=0.5,
        ),
        Mistake(
            "city-block distance",
            "You add up absolute differences. Euclidean distance is measured along the straight line.",
            {"prototypes, axis=2": "prototypes, ord=1, axis=2"},
            share=0.6,
        ),
        Mistake(
            "one number for a prototype",
            "A prototype is a point, with a value for each feature. Average over the examples only.",
            {".mean(axis=0)": ".mean(keepdims=True)[0]"},
            share=0.6,
        ),
    ],
)
