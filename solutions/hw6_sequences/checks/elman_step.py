import numpy as np
import torch

from autograder.checks import Case, Exercise, Mistake, require
from cpsy_check.probes.gradient_probes import call_on_copies, gradients_of_sum, tracked


def draw(rng, batch, features, hidden):
    shapes = [(batch, features), (batch, hidden), (hidden, features), (hidden, hidden), (hidden,)]
    return [rng.normal(0, 0.6, shape) for shape in shapes]


def public(rng):
    x, h = np.array([[2.0]]), np.array([[0.5, -1.0]])
    W_x, W_h, b = np.array([[1.0], [0.5]]), np.array([[0.0, 2.0], [-1.0, 0.0]]), np.array([1.0, -1.0])
    yield Case("one example and two units, in round numbers", x, h, W_x, W_h, b)
    yield Case("a batch, three features and four units", *draw(rng, 5, 3, 4))
    yield Case("as many examples as features and units", *draw(rng, 2, 2, 2))


def hidden(rng):
    yield Case("one feature, as in the forecast", *draw(rng, 8, 1, 16))
    yield Case("more features than units", *draw(rng, 4, 7, 3))
    yield Case("as many examples as features and units", *draw(rng, 4, 4, 4))
    yield Case("one example", *draw(rng, 1, 2, 5))


def probe(answer, x, h, W_x, W_h, b):
    given = tracked(x=x, h=h, W_x=W_x, W_h=W_h, b=b)
    state = call_on_copies(answer, *given.values())
    require(torch.is_tensor(state), "Return the next state, as one torch tensor.")
    return {"next state": state, **gradients_of_sum(state.exp(), given)}


def one_matrix(x, h, W_x, W_h, b):
    drive = torch.nn.functional.linear(torch.cat([x, h], 1), torch.cat([W_x, W_h], 1), b)
    return 2 * torch.sigmoid(2 * drive) - 1


exercise = Exercise(
    points=9,
    public=public,
    hidden=hidden,
    probe=probe,
    atol=5e-5,
    forbidden=[
        *(f"torch.nn.{layer}" for layer in ("RNNCell", "RNN", "LSTMCell", "LSTM")),
        *(
            f"{home}.{name}"
            for home in ("torch", "torch._VF", "torch.ops.aten")
            for name in ("rnn_tanh_cell", "rnn_tanh")
        ),
    ],
    alternatives=[one_matrix],
    mistakes=[
        Mistake(
            "recurrent weights the wrong way round",
            "`W_h` is square, so both orientations run. Yours sends each weight from unit i to unit j.",
            {"W_h.T": "W_h"},
            share=0.7,
        ),
        Mistake(
            "no nonlinearity",
            "Your step is linear. What keeps each unit between -1 and 1?",
            {"torch.tanh(": "("},
            share=0.5,
        ),
        Mistake(
            "sigmoid for tanh",
            "Your states lie between 0 and 1. Elman units here range from -1 to 1.",
            {"torch.tanh(": "torch.sigmoid("},
            share=0.65,
        ),
        Mistake("no bias", "The bias never enters your step.", {" + b)": ")"}, share=0.7),
        Mistake(
            "bias outside the tanh",
            "The bias is part of a unit's input, so it is added before the squashing.",
            {" + b)": ") + b"},
            share=0.6,
        ),
        Mistake(
            "the old state is detached",
            "Your values are right, but no gradient reaches the previous state, so nothing can be learned "
            "across time.",
            {"h @": "h.detach() @"},
            share=0.6,
        ),
        Mistake(
            "treats the batch as a column",
            "The formula is for one column vector, but here each row is an example. Which axes have to meet?",
            {"x @ W_x.T + h @ W_h.T": "W_x @ x + W_h @ h"},
            share=0.5,
        ),
    ],
)
