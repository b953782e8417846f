import numpy as np
import torch
import torch.nn.functional as F

from autograder.checks import Case, Exercise, Mistake
from cpsy_check.probes.gradient_measure import values_then_gradients
from cpsy_check.probes.gradient_probes import gradients, tracked


def layer(rng, n, channels, size, n_filters, kernel):
    shapes = [(n, channels, 4, *size), (n_filters, channels, 4, kernel, kernel)]
    return [rng.standard_normal(shape, dtype=np.float32) / 2 for shape in shapes]


def public(rng):
    maps, filters = np.float32([[1, 2, 3, 4], [1, 10, 0, 0]]).reshape(2, 1, 1, 4, 1, 1)
    yield Case("one pixel with orientations 1, 2, 3, 4, and a 1 x 1 filter of 1, 10, 0, 0", maps, filters)
    yield Case("one 3 x 3 filter", *layer(rng, 1, 1, (3, 3), 1, 3))
    yield Case("several channels and filters", *layer(rng, 2, 2, (3, 4), 2, 3))
    yield Case("5 x 5 filters on tall maps", *layer(rng, 1, 2, (3, 2), 1, 5))


def hidden(rng):
    yield Case("a batch with several channels", *layer(rng, 3, 2, (4, 4), 3, 3))
    yield Case("tall maps", *layer(rng, 1, 3, (6, 3), 2, 3))
    yield Case("5 x 5 filters", *layer(rng, 1, 2, (5, 6), 2, 5))
    yield Case("four channels and four filters", *layer(rng, 1, 4, (4, 4), 4, 3))


def probe(answer, maps, filters):
    inputs = tracked(maps=maps, filters=filters)
    output = answer(*inputs.values())
    return {"output": output, **gradients(output, inputs)}


def term_by_term(maps, filters):
    output = torch.zeros(len(maps), len(filters), *maps.shape[2:])
    for r, t in np.ndindex(4, 4):
        piece = torch.rot90(filters[:, :, (t - r) % 4], r, dims=(2, 3))
        output[:, :, r] += F.conv2d(maps[:, :, t], piece, padding=piece.shape[2] // 2)
    return output


exercise = Exercise(
    points=12,
    public=public,
    hidden=hidden,
    probe=probe,
    measure=values_then_gradients,
    atol=2e-4,
    alternatives=[term_by_term],
    mistakes=[
        Mistake(
            "turns without cycling",
            "Your filters turn in space, but their orientation channels stay put. A turn does both.",
            {".roll(turns, dims=2)": ""},
            share=0.5,
        ),
        Mistake(
            "cycles without turning",
            "Your filters' orientation channels move on, but the filters do not turn in space. A turn does both.",
            {".rot90(turns, (-2, -1))": ""},
            share=0.5,
        ),
        Mistake(
            "cycles the other way",
            "Your channels cycle backward. After one turn, which input orientation meets the filter's channel 0?",
            {"roll(turns": "roll(-turns"},
            share=0.75,
        ),
        Mistake(
            "turns clockwise",
            "Your filters turn clockwise, against the direction in which their channels cycle.",
            {"rot90(turns": "rot90(-turns"},
            share=0.75,
        ),
        Mistake(
            "cycles the input channels",
            "You cycle the filter's input channels. Which of its five axes holds the orientations?",
            {"roll(turns, dims=2)": "roll(turns, dims=1)"},
            share=0.65,
        ),
        Mistake(
            "cycles channels and orientations together",
            "An orientation wraps round into the next input channel. Cycle before you merge those two axes.",
            {".roll(turns, dims=2)": ".flatten(1, 2).roll(turns, dims=1).unflatten(1, (-1, 4))"},
            share=0.65,
        ),
    ],
)
