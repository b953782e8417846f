import numpy as np
import torch

from autograder.checks import Case, Exercise, Mistake


def pictures(rng, *shape):
    return rng.uniform(0.1, 1, shape).astype(np.float32)


def public(rng):
    counting = np.arange(1, 13, dtype=np.float32).reshape(1, 1, 3, 4)
    yield Case("a 3 x 4 image that counts from 1, moved one column to the right", counting, 0, 1)
    yield Case("one row up", counting, -1, 0)
    yield Case("down and to the left", pictures(rng, 2, 2, 4, 5), 1, -2)
    yield Case("two rows down", counting, 2, 0)
    yield Case("down and to the right", counting, 1, 2)
    yield Case("up and to the left", counting, -1, -1)
    yield Case("almost out of the frame", counting, -2, 3)
    yield Case("no shift", counting, 0, 0)


def hidden(rng):
    yield Case("down and to the right", pictures(rng, 3, 1, 6, 6), 2, 3)
    yield Case("up and to the left", pictures(rng, 2, 3, 5, 7), -3, -1)
    yield Case("down only", pictures(rng, 1, 2, 7, 4), 3, 0)
    yield Case("almost out of the frame", pictures(rng, 2, 1, 4, 6), -3, 5)
    yield Case("no shift", pictures(rng, 2, 1, 4, 4), 0, 0)


def probe(answer, images, down, right):
    return answer(torch.from_numpy(images), down, right)


def pixel_by_pixel(images, down, right):
    height, width = images.shape[2:]
    moved = torch.zeros_like(images)
    for i, j in np.ndindex(height, width):
        if 0 <= i - down < height and 0 <= j - right < width:
            moved[:, :, i, j] = images[:, :, i - down, j - right]
    return moved


def wraps_round(images, down, right):
    return images.roll((down, right), dims=(2, 3))


def no_lower_bound(images, down, right):
    height, width = images.shape[2:]
    moved = torch.zeros_like(images)
    for i, j in np.ndindex(height, width):
        if i - down < height and j - right < width:
            moved[:, :, i, j] = images[:, :, i - down, j - right]
    return moved


exercise = Exercise(
    points=6,
    public=public,
    hidden=hidden,
    probe=probe,
    forbidden=["scipy.ndimage.shift"],
    alternatives=[pixel_by_pixel],
    mistakes=[
        Mistake(
            "wraps round",
            "What leaves on one side comes back on the other in your result. Only zeros should come in.",
            wraps_round,
            share=0.35,
        ),
        Mistake(
            "moves the other way",
            "You moved the frame, not its content. Positive amounts carry a pixel to a higher row or column.",
            {"(right, -right, down, -down)": "(-right, right, -down, down)"},
            share=0.7,
        ),
        Mistake(
            "swaps rows and columns",
            "The directions are swapped. Height comes before width in a shape, but F.pad starts from the last axis.",
            {"(right, -right, down, -down)": "(down, -down, right, -right)"},
            share=0.7,
        ),
        Mistake(
            "wraps round when moving down or right",
            "Moving down or right brings pixels back in on the other side. Can an index of yours be "
            "negative? It would count from the end.",
            no_lower_bound,
            share=0.65,
        ),
    ],
)
