import numpy as np
import torch

from autograder.checks import Case, Exercise, Mistake, require
from cpsy_check.probes.gradient_measure import values_then_gradients
from cpsy_check.probes.gradient_probes import gradients, tracked


def inputs(rng, leading, n_queries, n_keys, d, d_value):
    shapes = [(n_queries, d), (n_keys, d), (n_keys, d_value)]
    return [rng.standard_normal((*leading, *shape), dtype=np.float32) for shape in shapes]


def large_scores(rng):
    """Scores near 120. They are exact in float32, so that no order of operations loses digits."""
    queries, keys, values = (np.round(2 * array) / 2 for array in inputs(rng, (), 3, 5, 4, 2))
    queries[:, 0], keys[:, 0] = 15, 16
    return queries, keys, values


def rows_far_apart(rng):
    """The three queries' scores lie near 120, 0 and -120. In float32, exp(-104) is already 0."""
    queries, keys, values = large_scores(rng)
    queries[:, 0] = 15, 0, -15
    return queries, keys, values


def public(rng):
    query, keys = np.float32([[2, 0, 0, 0]]), np.float32([[1, 0, 0, 0], [0, 1, 0, 0]])
    yield Case(
        "one query and two keys, with dot products of 2 and 0",
        query,
        keys,
        np.float32([[10, 0, 1], [0, 10, 1]]),
    )
    yield Case("three queries and three keys", *inputs(rng, (), 3, 3, 4, 4))
    yield Case("a batch, with more keys than queries", *inputs(rng, (2,), 3, 5, 4, 2))
    yield Case("a batch with heads", *inputs(rng, (2, 3), 4, 4, 2, 3))
    yield Case("scores in the hundreds", *large_scores(rng))
    yield Case("one query's scores far above another's", *rows_far_apart(rng))


def hidden(rng):
    yield Case("no leading axes", *inputs(rng, (), 4, 6, 5, 3))
    yield Case("a batch", *inputs(rng, (3,), 6, 6, 8, 8))
    yield Case("a batch with heads", *inputs(rng, (2, 4), 5, 3, 6, 7))
    yield Case("one query", *inputs(rng, (1,), 1, 7, 3, 5))
    yield Case("scores in the hundreds", *large_scores(rng))
    yield Case("one query's scores far above another's", *rows_far_apart(rng))


def probe(answer, queries, keys, values):
    given = tracked(queries=queries, keys=keys, values=values)
    result = answer(*given.values())
    require(isinstance(result, tuple | list) and len(result) == 2, "Return two tensors: (output, weights).")
    output, weights = result
    return {"weights": weights, "output": output, **gradients(output, given)}


def by_hand(queries, keys, values):
    scores = torch.einsum("...id,...jd->...ij", queries / np.sqrt(queries.size(-1)), keys)
    powers = torch.exp(scores - scores.max(dim=-1, keepdim=True).values)
    weights = powers / powers.sum(dim=-1, keepdim=True)
    return (weights[..., None] * values[..., None, :, :]).sum(dim=-2), weights.detach()


exercise = Exercise(
    points=16,
    public=public,
    hidden=hidden,
    probe=probe,
    measure=values_then_gradients,
    rtol=1e-3,
    atol=2e-4,
    forbidden=[
        "torch.nn.functional.scaled_dot_product_attention",
        "torch.nn.MultiheadAttention",
        "torch.nn.functional.multi_head_attention_forward",
    ],
    alternatives=[by_hand],
    mistakes=[
        Mistake(
            "softmax over the queries",
            "Your softmax runs over the wrong axis: each key's weights sum to 1, where each query's should.",
            {"dim=-1": "dim=-2"},
            share=0.65,
        ),
        Mistake(
            "softmax over axis 1",
            "Your softmax runs over the wrong axis once there is a batch in front. Count axes from the end.",
            {"dim=-1": "dim=1"},
            share=0.7,
        ),
        Mistake(
            "softmax over axis 0",
            "Your softmax runs over the wrong axis, the first. Which axis lists the keys?",
            {"dim=-1": "dim=0"},
            share=0.65,
        ),
        Mistake(
            "softmax with no axis given",
            "Your softmax runs over the wrong axis: given none, torch guesses one. Tell it which lists the keys.",
            {"scores.softmax(dim=-1)": "F.softmax(scores)"},
            share=0.7,
        ),
        Mistake(
            "returns the weights first",
            "The second thing that you return has the shape of the output. The output comes first, then the "
            "weights.",
            {"weights @ values, weights": "weights, weights @ values"},
            share=0.85,
        ),
        Mistake(
            "no scaling",
            "Your scores are bare dot products. What tames them?",
            {" / keys.shape[-1] ** 0.5": ""},
            share=0.6,
        ),
        Mistake(
            "divides by d",
            "You divide by d itself. Look at the formula's divisor again.",
            {" ** 0.5": ""},
            share=0.65,
        ),
        Mistake(
            "scales by the number of keys",
            "d is the length of one key, not the number of keys.",
            {"keys.shape[-1]": "keys.shape[-2]"},
            share=0.65,
        ),
        Mistake(
            "scales by the length of a value",
            "d is the length of a query or key. Values may have another length.",
            {"keys.shape[-1]": "values.shape[-1]"},
            share=0.75,
        ),
        Mistake(
            "a softmax that overflows",
            "exp overflows on large scores. Subtracting the same number from a whole row leaves its softmax unchanged.",
            {"scores.softmax(dim=-1)": "scores.exp() / scores.exp().sum(dim=-1, keepdim=True)"},
            share=0.75,
        ),
        Mistake(
            "one maximum for all rows",
            "A row far below the largest score of all becomes 0 / 0 after exp. Each query needs its own maximum.",
            {
                "weights = scores.softmax(dim=-1)": "powers = (scores - scores.max()).exp()\n"
                "    weights = powers / powers.sum(dim=-1, keepdim=True)"
            },
            share=0.85,
        ),
        Mistake(
            "transposes every axis",
            "`.T` reverses all the axes of a tensor, the batch too. Swap only the last two.",
            {"keys.mT": "keys.T"},
            share=0.75,
        ),
    ],
)
