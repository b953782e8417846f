import numpy as np
import torch

from autograder.checks import Case, Exercise, Mistake


def counting(*shape):
    return np.arange(np.prod(shape), dtype=np.float32).reshape(shape)


def public(rng):
    yield Case("a 4 x 4 image whose pixels count from 0", counting(1, 1, 4, 4), 2)
    yield Case("wide images with three channels", counting(2, 3, 4, 6), 2)
    yield Case("a tall image and patches of 3 x 3", counting(1, 1, 9, 6), 3)
    yield Case("one pixel per patch", counting(1, 2, 2, 3), 1)
    yield Case("one row of patches", counting(1, 2, 3, 6), 3)


def hidden(rng):
    for title, shape, size in [
        ("digits", (3, 1, 16, 16), 4),
        ("tall images", (2, 1, 12, 6), 3),
        ("colour images", (2, 3, 8, 12), 4),
        ("one pixel per patch", (2, 2, 3, 4), 1),
        ("one row of patches", (1, 2, 5, 10), 5),
    ]:
        yield Case(title, rng.random(shape, dtype=np.float32), size)


def probe(answer, images, size):
    return answer(torch.from_numpy(images), size)


def slice_by_slice(images, size):
    tops, lefts = (range(0, length, size) for length in images.shape[2:])
    return torch.stack([images[..., i : i + size, j : j + size].flatten(1) for i in tops for j in lefts], 1)


exercise = Exercise(
    points=8,
    public=public,
    hidden=hidden,
    probe=probe,
    forbidden=["torch.nn.functional.unfold"],
    alternatives=[slice_by_slice],
    mistakes=[
        Mistake(
            "only reshapes",
            "Your patches are strips, not squares. Reshaping keeps the pixels in the order of whole image rows.",
            {".permute(0, 2, 4, 1, 3, 5)": ""},
            share=0.2,
        ),
        Mistake(
            "patches column by column",
            "Your patches run down the first column. Patch 1 should lie to the right of patch 0.",
            {"(0, 2, 4, 1, 3, 5)": "(0, 4, 2, 1, 3, 5)"},
            share=0.7,
        ),
        Mistake(
            "channels last",
            "Your patches interleave the channels. List all of one channel's pixels before the next channel's.",
            {"(0, 2, 4, 1, 3, 5)": "(0, 2, 4, 3, 5, 1)"},
            share=0.7,
        ),
        Mistake(
            "channels left in front",
            "Each token should hold one place in every channel. Yours hold several places from one channel.",
            {"(0, 2, 4, 1, 3, 5)": "(0, 1, 2, 4, 3, 5)"},
            share=0.6,
        ),
    ],
)
