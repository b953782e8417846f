import numpy as np
import torch

from autograder.checks import Case, Exercise, Mistake, require
from cpsy_check.probes.gradient_measure import values_then_gradients
from cpsy_check.probes.gradient_probes import gradients, tracked


def inputs(rng, n, n_tokens, width, n_heads):
    tokens = rng.standard_normal((n, n_tokens, width), dtype=np.float32)
    return tokens, *rng.normal(0, width**-0.5, (4, width, width)).astype(np.float32), n_heads


def public(rng):
    tokens, identity = np.float32([[[1, 2], [0, 1]]]), np.eye(2, dtype=np.float32)
    yield Case("two tokens, two heads of one column, and four identity matrices", tokens, *[identity] * 4, 2)
    yield Case("one head", *inputs(rng, 1, 3, 4, 1))
    yield Case("two heads", *inputs(rng, 1, 3, 4, 2))
    yield Case("a batch with three heads", *inputs(rng, 2, 4, 6, 3))


def hidden(rng):
    yield Case("two wide heads", *inputs(rng, 3, 5, 12, 2))
    yield Case("four heads", *inputs(rng, 2, 7, 12, 4))
    yield Case("as many heads as tokens", *inputs(rng, 1, 3, 9, 3))
    yield Case("heads of one column", *inputs(rng, 2, 6, 4, 4))
    yield Case("one head", *inputs(rng, 2, 4, 5, 1))


def probe(answer, tokens, w_q, w_k, w_v, w_o, n_heads):
    given = tracked(tokens=tokens, w_q=w_q, w_k=w_k, w_v=w_v, w_o=w_o)
    result = answer(*given.values(), n_heads)
    require(isinstance(result, tuple | list) and len(result) == 2, "Return two tensors: (output, weights).")
    output, weights = result
    return {"weights": weights, "output": output, **gradients(output, given)}


def head_by_head(tokens, w_q, w_k, w_v, w_o, n_heads):
    output, tables = 0, []
    for q, k, v, o in zip(*(w.chunk(n_heads, dim=1) for w in (w_q, w_k, w_v)), w_o.chunk(n_heads)):
        tables.append(torch.softmax(tokens @ (q @ k.T) @ tokens.transpose(1, 2) / q.shape[1] ** 0.5, dim=2))
        output = output + tables[-1] @ tokens @ v @ o
    return output, torch.stack(tables, dim=1)


CALL = "blends, weights = attention(by_head(w_q), by_head(w_k), by_head(w_v))"

exercise = Exercise(
    points=14,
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
    alternatives=[head_by_head],
    mistakes=[
        Mistake(
            "splits by reshaping alone",
            "Your heads mix up different tokens. A reshape can split the last axis in two, but cannot move an axis.",
            {"n_tokens, n_heads, width // n_heads).transpose(1, 2)": "n_heads, n_tokens, width // n_heads)"},
            share=0.55,
        ),
        Mistake(
            "joins by reshaping alone",
            "Your weights are right, but the heads are joined wrongly. Bring each token's heads together first.",
            {"blends.transpose(1, 2)": "blends"},
            share=0.65,
        ),
        Mistake(
            "scales by the whole width",
            "Each head scales its scores by the length of its own keys, not by the whole width.",
            {"attention(by_head(w_q)": "attention(by_head(w_q) / n_heads**0.5"},
            share=0.65,
        ),
        Mistake(
            "no output matrix",
            "The joined heads still have to be mixed by `w_o`.",
            {"joined @ w_o": "joined"},
            share=0.65,
        ),
        Mistake(
            "transposed matrices",
            "You multiply by the transposed matrices, as F.linear does. Here they are used as given.",
            {"@ matrix": "@ matrix.T", "@ w_o": "@ w_o.T"},
            share=0.75,
        ),
        Mistake(
            "a transposed output matrix",
            "Your heads are right, but you mix them with the transpose of `w_o`. It is used as given.",
            {"@ w_o": "@ w_o.T"},
            share=0.8,
        ),
        Mistake(
            "the weights have no axis of heads",
            "Return one table of weights for each head.",
            {"w_o, weights": "w_o, weights.mean(dim=1)"},
            share=0.75,
        ),
        Mistake(
            "softmax over the queries",
            "Your softmax runs over the wrong axis: each key's weights sum to 1, where each query's should.",
            {
                CALL: "weights = attention(by_head(w_k), by_head(w_q), by_head(w_v))[1].mT\n"
                "    blends = weights @ by_head(w_v)"
            },
            share=0.65,
        ),
        Mistake(
            "softmax over the heads",
            "Your softmax runs over the wrong axis: the weights sum to 1 across heads, not across keys.",
            {
                CALL: "weights = (by_head(w_q) @ by_head(w_k).mT / (width / n_heads) ** 0.5).softmax(1)\n"
                "    blends = weights @ by_head(w_v)"
            },
            share=0.6,
        ),
    ],
)
