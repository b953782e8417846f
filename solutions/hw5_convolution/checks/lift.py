import numpy as np
import torch
import torch.nn.functional as F

from autograder.checks import Case, Exercise, Mistake
from cpsy_check.probes.gradient_measure import values_then_gradients
from cpsy_check.probes.gradient_probes import gradients, tracked


def layer(rng, image_shape, n_filters, kernel):
    shapes = [image_shape, (n_filters, image_shape[1], kernel, kernel)]
    return [rng.standard_normal(shape, dtype=np.float32) for shape in shapes]


def public(rng):
    counting = np.arange(1, 10, dtype=np.float32).reshape(1, 1, 3, 3)
    above = np.float32([[[[0, 1, 0], [0, 0, 0], [0, 0, 0]]]])
    yield Case("a 3 x 3 image that counts from 1, and a filter that reads the pixel above", counting, above)
    yield Case("one image and one filter", *layer(rng, (1, 1, 4, 4), 1, 3))
    yield Case("several channels and 5 x 5 filters", *layer(rng, (1, 2, 5, 6), 2, 5))
    yield Case("four filters", *layer(rng, (2, 1, 3, 3), 4, 3))
    yield Case("a tall image", *layer(rng, (1, 1, 4, 3), 1, 3))


def hidden(rng):
    yield Case("a batch with several channels", *layer(rng, (3, 2, 5, 5), 3, 3))
    yield Case("a tall image", *layer(rng, (1, 1, 7, 4), 2, 3))
    yield Case("5 x 5 filters", *layer(rng, (2, 1, 6, 6), 2, 5))
    yield Case("four filters", *layer(rng, (1, 3, 4, 5), 4, 3))


def probe(answer, images, filters):
    inputs = tracked(images=images, filters=filters)
    maps = answer(*inputs.values())
    return {"maps": maps, **gradients(maps, inputs)}


def turn_the_image_and_back(images, filters):
    maps = []
    for r in range(4):
        response = F.conv2d(torch.rot90(images, -r, (2, 3)), filters, padding=filters.shape[2] // 2)
        maps.append(torch.rot90(response, r, (2, 3))[:, :, None])
    return torch.cat(maps, dim=2)


exercise = Exercise(
    points=8,
    public=public,
    hidden=hidden,
    probe=probe,
    measure=values_then_gradients,
    atol=2e-4,
    alternatives=[turn_the_image_and_back],
    equivalent={
        "Of four axes, 2 is the same as -2.": [
            f'channels = [F.conv2d(images, filters.rot90(turns, ({axis}, -1)), padding="same") for turns in range(4)]'
            for axis in ("+2", "2")
        ]
    },
    mistakes=[
        Mistake(
            "turns clockwise",
            "Orientations 1 and 3 have changed places: your filters turn clockwise.",
            {"rot90(turns": "rot90(-turns"},
            share=0.75,
        ),
        Mistake(
            "turns the image",
            "You turn the image, so each map lies in a different frame. Keep the image still and turn the filter.",
            {"images, filters.rot90(turns, (-2, -1))": "images.rot90(turns, (-2, -1)), filters"},
            share=0.45,
        ),
        Mistake(
            "orientations before filters",
            "The axis of four orientations comes after the axis of filters.",
            {"dim=2": "dim=1"},
            share=0.75,
        ),
        Mistake(
            "reshapes in the wrong order",
            "The right maps are in the wrong places. Reshaping keeps their order: which varies faster in yours, "
            "filter or orientation?",
            {"torch.stack(channels, dim=2)": "torch.cat(channels, dim=1).unflatten(1, (-1, 4))"},
            share=0.65,
        ),
        Mistake(
            "always pads by 1",
            "The padding that keeps the image's size depends on the size of the filter.",
            {'"same"': "1"},
            share=0.8,
        ),
    ],
)
