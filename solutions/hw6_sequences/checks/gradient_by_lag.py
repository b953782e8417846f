import numpy as np
import torch

from autograder.checks import Case, Exercise, Mistake, require


def draw(rng, batch, time, features):
    return rng.normal(0, 0.7, (time, features)), rng.normal(size=(batch, time, features))


def public(rng):
    weights, inputs = np.array([[3.0, 4.0], [0.0, -1.0], [6.0, 8.0]]), np.arange(12.0).reshape(2, 3, 2)
    yield Case("a network that is a weighted sum of three steps' inputs", weights, inputs, linear=True)
    yield Case("three sequences of one feature", *draw(rng, 3, 5, 1))
    yield Case("several features", *draw(rng, 4, 6, 3))
    yield Case("a second call with the same tensor", *draw(rng, 3, 4, 2), calls=2)
    yield Case("one sequence", *draw(rng, 1, 3, 2))
    yield Case("one step", *draw(rng, 2, 1, 2))


def hidden(rng):
    yield Case("thirty steps", *draw(rng, 16, 30, 1))
    yield Case("one sequence", *draw(rng, 1, 8, 3))
    yield Case("all three sizes equal", *draw(rng, 4, 4, 4))
    yield Case("one step", *draw(rng, 5, 1, 2))
    yield Case("three calls with the same tensor", *draw(rng, 6, 7, 2), calls=3)


def probe(answer, network, inputs, calls=1, linear=False):
    """`network` arrives as the weights of a small model."""
    weights = torch.nn.Parameter(torch.tensor(network).float())
    model = torch.nn.Module()
    model.weights = weights

    def forward(sequences):
        sums = (sequences * weights).sum(2)
        return (sums if linear else sums.mul(2).sin()).sum(1)

    model.forward = forward
    tensor = torch.tensor(inputs).float()
    for _ in range(calls):
        sizes = answer(model, tensor)
    require(torch.equal(tensor, torch.tensor(inputs).float()), "Your code changed the values of `inputs`.")
    return sizes


def sequence_by_sequence(network, inputs):
    total = 0
    for sequence in inputs:
        leaf = sequence[None].clone().requires_grad_(True)
        network(leaf)[0].backward()
        total = total + leaf.grad[0].square().sum(-1).sqrt()
    return total.numpy()[::-1] / len(inputs)


exercise = Exercise(
    points=11,
    public=public,
    hidden=hidden,
    probe=probe,
    atol=1e-5,
    alternatives=[sequence_by_sequence],
    mistakes=[
        Mistake(
            "in order of time",
            "Your sizes are right, but entry 0 belongs to the first input. It should be zero steps back from the end.",
            {".flip(0)": ""},
            share=0.75,
        ),
        Mistake(
            "averages before taking lengths",
            "Gradients of different sequences point different ways, and cancel in your average. "
            "Which comes first, the length or the mean?",
            {".norm(dim=2).mean(dim=0)": ".mean(dim=0).norm(dim=1)"},
            share=0.55,
        ),
        Mistake(
            "divides by the batch twice",
            "Your sizes are too small by the number of sequences. Differentiating a mean already divides by it.",
            {"network(watched).sum()": "network(watched).mean()"},
            share=0.7,
        ),
        Mistake(
            "sums over the batch",
            "Your sizes grow with the number of sequences. The formula averages over them.",
            {".mean(dim=0)": ".sum(dim=0)"},
            share=0.7,
        ),
        Mistake(
            "squared length",
            "You average squared lengths. A Euclidean length ends with a square root.",
            {".norm(dim=2)": ".square().sum(dim=2)"},
            share=0.65,
        ),
        Mistake(
            "the mean is inside the square root",
            "You average the squares over the sequences and then take one root, which gives large gradients "
            "too much weight. Each sequence needs its own length before you average.",
            {".norm(dim=2).mean(dim=0)": ".square().sum(dim=2).mean(dim=0).sqrt()"},
            share=0.6,
        ),
        Mistake(
            "gradients pile up between calls",
            "Your sizes grow when the same tensor comes again. `backward` adds to whatever `.grad` the "
            "caller's tensor already holds.",
            {
                "inputs.detach()": "inputs",
                "(slopes,) = torch.autograd.grad(network(watched).sum(), watched)": (
                    "network(watched).sum().backward(); slopes = watched.grad"
                ),
            },
            share=0.8,
        ),
    ],
    equivalent={"The result has one axis.": ["return slopes.norm(dim=2).mean(dim=0).flip( -1)"]},
)
