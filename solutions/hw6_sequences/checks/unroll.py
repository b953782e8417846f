import numpy as np
import torch

from autograder.checks import Case, Exercise, Mistake, require


def draw(rng, batch, time, features, pair=False):
    state = rng.normal(size=(2, batch, features))
    return rng.normal(size=(batch, time, features)), tuple(state) if pair else state[0]


def public(rng):
    inputs, state = np.array([[[1.0], [2.0], [3.0]]]), np.array([[10.0]])
    yield Case("a `step` that adds: inputs 1, 2, 3, starting from 10", inputs, state, step_adds=True)
    yield Case("four steps", *draw(rng, 2, 4, 3))
    yield Case("as many sequences as steps", *draw(rng, 3, 3, 2))
    yield Case("a state that is a pair", *draw(rng, 2, 5, 1, pair=True))
    yield Case("one step", *draw(rng, 2, 1, 2))


def hidden(rng):
    yield Case("forty-five steps", *draw(rng, 3, 45, 1))
    yield Case("one step", *draw(rng, 4, 1, 2))
    yield Case("one sequence", *draw(rng, 1, 7, 3))
    yield Case("all three sizes equal", *draw(rng, 4, 4, 4))
    yield Case("a pair, over twelve steps", *draw(rng, 3, 12, 2, pair=True))


def probe(answer, inputs, state, step_adds=False):
    pair = isinstance(state, tuple)
    given = [
        torch.tensor(array).float().requires_grad_() for array in (inputs, *(state if pair else [state]))
    ]

    def step(x, old):
        require(
            torch.is_tensor(x) and x.shape == given[1].shape,
            "`step` should get one time step of every sequence first, (batch, features), and then the state.",
        )
        if step_adds:
            return old + x
        return (0.5 * old[1] + x.sin(), 0.8 * old[0] - x) if pair else 0.8 * old + x.sin()

    states = answer(step, given[0], tuple(given[1:]) if pair else given[1])
    listed = isinstance(states, list | tuple) or torch.is_tensor(states)
    parts = [part for item in states for part in (item if pair else [item])] if listed else []
    require(parts and all(map(torch.is_tensor, parts)), "Return a list of the states that `step` returned.")
    total = sum(part.square().sum() for part in parts) / len(parts)
    require(
        total.requires_grad, "No gradient can flow through your states. Keep the tensors that `step` returns."
    )
    slopes = torch.autograd.grad(total, given, materialize_grads=True)
    return {"states": states, "gradient of inputs": slopes[0], "gradient of the first state": slopes[1:]}


def recursive(step, inputs, state):
    if inputs.shape[1] == 0:
        return []
    first = step(inputs[:, 0], state)
    return [first, *recursive(step, inputs[:, 1:], first)]


exercise = Exercise(
    points=10,
    public=public,
    hidden=hidden,
    probe=probe,
    atol=2e-5,
    alternatives=[recursive],
    mistakes=[
        Mistake(
            "the state is not carried on",
            "Every step of yours starts from the first state, so the network has no memory.",
            {"state = step(x, state)": "new = step(x, state)", "append(state)": "append(new)"},
            share=0.35,
        ),
        Mistake(
            "loops over the batch",
            "Your loop goes through the sequences. Which axis of `inputs` is time?",
            {"dim=1": "dim=0"},
            share=0.6,
        ),
        Mistake(
            "one state too many",
            "Your list is one too long. Is the starting state in it? It should not be.",
            {"states = []": "states = [state]"},
            share=0.8,
        ),
        Mistake(
            "records each state before its step",
            "Your list lags by one step: it begins with the starting state and lacks the last.",
            {"states = []": "states = [state]", "return states": "return states[:-1]"},
            share=0.7,
        ),
        Mistake(
            "detaches between steps",
            "Your states are right, but the gradient stops after one step. It has to flow back through all of them.",
            {
                "step(x, state)\n": "step(x, state.detach() if torch.is_tensor(state) else [s.data for s in state])\n"
            },
            share=0.6,
        ),
        Mistake(
            "returns only the last state",
            "You return the final state alone. Keep the state after every step.",
            {"return states": "return state"},
            share=0.55,
        ),
    ],
)
