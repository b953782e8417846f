import numpy as np
import torch

from autograder.checks import Case, Exercise, Mistake


def inputs(rng, n, d, offsets=None):
    """An order that is one long cycle, and so differs from its inverse. `offsets` break the equivariance."""
    cycle, order = rng.permutation(n), np.zeros(n, dtype=np.int64)
    order[cycle] = np.roll(cycle, 1)
    adjacency = ((rng.random((n, n)) < 0.5) & ~np.eye(n, dtype=bool)).astype(np.float32)
    offsets = rng.normal(size=(n, d)) if offsets is None else np.zeros((n, d)) + offsets
    return rng.standard_normal((n, d), dtype=np.float32), adjacency, order, offsets.astype(np.float32)


def one_peak(rng, n, sign):
    """The largest difference is negative for one sign and positive for the other."""
    features, adjacency, order, offsets = inputs(rng, n, 1, 0)
    node = 0
    for height in np.linspace(0, rng.uniform(20, 30), n):
        offsets[node] = sign * height
        node = order[node]
    return features, adjacency, order, offsets


def public(rng):
    features, offsets = np.float32([[1], [2], [4]]), np.float32([[0], [10], [30]])
    links, order = np.float32([[0, 1, 1], [0, 0, 0], [0, 1, 0]]), np.array([1, 2, 0])
    title = "three nodes, and a layer that returns adjacency @ features + offsets"
    yield Case(title, features, links, order, offsets, linear=True)
    yield Case("an equivariant layer", *inputs(rng, 5, 2, 0))
    yield Case("a layer that knows each node's place", *inputs(rng, 5, 3))
    yield Case("a largest difference that is negative", *one_peak(rng, 6, -1))
    yield Case("a largest difference that is positive", *one_peak(rng, 4, 1))


def hidden(rng):
    yield Case("an equivariant layer", *inputs(rng, 8, 3, 0))
    yield Case("a layer that knows each node's place", *inputs(rng, 9, 4))
    yield Case("as many features as nodes", *inputs(rng, 6, 6))
    yield Case("a largest difference that is negative", *one_peak(rng, 7, -1))
    yield Case("a largest difference that is positive", *one_peak(rng, 7, 1))


def probe(answer, features, adjacency, order, offsets, linear=False):
    def layer(x, links):
        if linear:
            return links @ x + torch.from_numpy(offsets)
        return torch.sin(links @ x) + x + torch.from_numpy(offsets) * (2 + torch.cos(x) / 4)

    return answer(layer, *(torch.from_numpy(array) for array in (features, adjacency, order)))


def with_a_permutation_matrix(layer, features, adjacency, order):
    p = torch.eye(len(order))[order]
    return torch.dist(p @ layer(features, adjacency), layer(p @ features, p @ adjacency @ p.T), float("inf"))


exercise = Exercise(
    points=8,
    public=public,
    hidden=hidden,
    probe=probe,
    atol=1e-4,
    alternatives=[with_a_permutation_matrix],
    mistakes=[
        Mistake(
            "reorders only the rows",
            "Both ends of a link are renumbered, so the adjacency matrix changes along both of its axes.",
            {"[order][:, order]": "[order]"},
            share=0.6,
        ),
        Mistake(
            "leaves the links alone",
            "You reorder the features but not the links, which makes a different graph.",
            {"[order][:, order]": ""},
            share=0.45,
        ),
        Mistake(
            "picks the diagonal",
            "Two index arrays in one pair of brackets pick single entries. You need whole rows and columns.",
            {"[order][:, order]": "[order, order]"},
            share=0.65,
        ),
        Mistake(
            "tests invariance",
            "You test whether the output stays the same. An equivariant layer's output is reordered with its input.",
            {"adjacency)[order]": "adjacency)"},
            share=0.4,
        ),
        Mistake(
            "negative differences are missed",
            "A large negative difference is an error too.",
            {".abs()": ""},
            share=0.7,
        ),
        Mistake(
            "the mean difference",
            "Report the worst difference, not the average.",
            {".max()": ".mean()"},
            share=0.65,
        ),
    ],
)
