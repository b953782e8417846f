from itertools import permutations

import numpy as np
import torch

from autograder.checks import Case, Exercise, Mistake, require
from cpsy_check.probes.gradient_probes import call_on_copies, gradients_of_sum, tracked


def draw(rng, batch, features, hidden):
    x, h, c = (rng.normal(0, 0.8, (batch, size)) for size in (features, hidden, hidden))
    weights = [rng.normal(0, 0.6, (4 * hidden, *rest)) for rest in ([features], [hidden], [])]
    return x, (h, c), *weights


def public(rng):
    x, h, c = np.array([[1.0]]), np.array([[0.5]]), np.array([[2.0]])
    W_x, W_h = np.array([[1.0], [0.0], [-1.0], [2.0]]), np.array([[0.0], [2.0], [1.0], [0.0]])
    yield Case(
        "one example and one unit, in round numbers", x, (h, c), W_x, W_h, np.array([0.0, 1.0, 0.0, 1.0])
    )
    yield Case("a batch, two features and three units", *draw(rng, 5, 2, 3))
    yield Case("one example, five units", *draw(rng, 1, 1, 5))


def hidden(rng):
    yield Case("one feature, as in the forecast", *draw(rng, 6, 1, 8))
    yield Case("more features than units", *draw(rng, 3, 7, 2))
    yield Case("four examples, features and units", *draw(rng, 4, 4, 4))
    yield Case("one unit", *draw(rng, 5, 3, 1))


def probe(answer, x, state, W_x, W_h, b):
    given = tracked(x=x, **{"old h": state[0], "old c": state[1]}, W_x=W_x, W_h=W_h, b=b)

    def step(x, h, c, *weights):
        return answer(x, (h, c), *weights)

    def run(order):
        x, h, c, *weights = given.values()
        blocks = [w.unflatten(0, (4, -1))[list(order)].flatten(0, 1) for w in weights]
        result = call_on_copies(step, x, h, c, *blocks)
        is_pair = isinstance(result, tuple | list) and len(result) == 2 and all(map(torch.is_tensor, result))
        require(is_pair, "Return the next state as a pair of torch tensors, (h, c).")
        return result

    (h, c), *reordered = map(run, permutations(range(4)))
    gradients = gradients_of_sum(h.exp().sum() + c.sin().sum(), given)
    return {"h": h, "c": c, **gradients, "h with the blocks reordered": [other[0] for other in reordered]}


def measure(output, case):
    """An answer that is right only once the blocks of the weights are reordered has its gates mixed up."""
    reordered = output.pop("h with the blocks reordered")
    as_given, *others = (np.allclose(h, case.expected["h"], atol=1e-5) for h in [output["h"], *reordered])
    require(
        as_given or not any(others),
        "Your gates are swapped: `h` is right only once the blocks are reordered.",
    )
    return output


def gate_by_gate(x, state, W_x, W_h, b):
    both, weights, n = torch.cat([x, state[0]], 1), torch.cat([W_x, W_h], 1), state[0].shape[1]
    blocks = [torch.nn.functional.linear(both, w, bias) for w, bias in zip(weights.split(n), b.split(n))]
    memory = torch.addcmul(state[1] * blocks[1].sigmoid(), blocks[0].sigmoid(), blocks[2].tanh())
    return [memory.tanh() / (1 + torch.exp(-blocks[3])), memory]


exercise = Exercise(
    points=16,
    public=public,
    hidden=hidden,
    probe=probe,
    measure=measure,
    atol=5e-5,
    forbidden=[
        *(f"torch.nn.{layer}" for layer in ("RNNCell", "RNN", "LSTMCell", "LSTM")),
        *(
            f"{home}.{name}"
            for home in ("torch", "torch._VF", "torch.ops.aten")
            for name in ("lstm_cell", "lstm")
        ),
    ],
    alternatives=[gate_by_gate],
    mistakes=[
        # First, so that it also names every other order of the blocks, by the message that they share.
        Mistake(
            "swapped gates",
            "You read the four blocks in another order than torch does. Compare yours with the prompt's table.",
            {"i, f, g, o =": "i, f, o, g ="},
            share=0.7,
        ),
        Mistake(
            "input and forget gates swapped",
            "Your input gate and forget gate have changed places. Which one multiplies the old cell, and "
            "which block is it?",
            {"i, f, g, o =": "f, i, g, o ="},
            share=0.7,
        ),
        Mistake(
            "sigmoid on the new content",
            "Only three of the four blocks are gates. The new content must be able to be negative.",
            {"torch.tanh(g)": "torch.sigmoid(g)"},
            share=0.65,
        ),
        Mistake(
            "the forget gate is inverted",
            "Despite its name, a forget gate of 1 keeps everything.",
            {"torch.sigmoid(f)": "(1 - torch.sigmoid(f))"},
            share=0.6,
        ),
        Mistake(
            "the cell is not squashed",
            "Your cell is right, but it can grow without limit. What bounds it on its way to `h`?",
            {"torch.tanh(cell)": "cell"},
            share=0.65,
        ),
        Mistake(
            "returns the squashed cell",
            "Your `h` is right, but the cell that you pass on has been through tanh, so the memory would shrink "
            "at every step. The squashing is only for making `h`.",
            {"torch.tanh(cell), cell": "torch.tanh(cell), torch.tanh(cell)"},
            share=0.65,
        ),
        Mistake(
            "the output shows the old cell",
            "Your `h` is made from the previous cell. It should show the cell after this step's update.",
            {"torch.tanh(cell)": "torch.tanh(c)"},
            share=0.6,
        ),
        Mistake(
            "returns (c, h)",
            "Both parts of your state are right, but they come back in the wrong order.",
            {
                "return torch.sigmoid(o) * torch.tanh(cell), cell": "return cell, torch.sigmoid(o) * torch.tanh(cell)"
            },
            share=0.8,
        ),
        Mistake(
            "the old cell is detached",
            "Your values are right, but no gradient reaches the old cell. That path is the point of an LSTM.",
            {"* c +": "* c.detach() +"},
            share=0.6,
        ),
    ],
)
