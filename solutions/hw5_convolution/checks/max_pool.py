import numpy as np
import torch

from autograder.checks import Case, Exercise, Mistake
from cpsy_check.probes.gradient_measure import values_then_gradients
from cpsy_check.probes.gradient_probes import gradients, tracked


def distinct(rng, *shape, mean=0):
    """No two values tie, so each window's gradient has one place to go."""
    return rng.permutation(np.linspace(mean - 3, mean + 3, np.prod(shape), dtype=np.float32)).reshape(shape)


def public(rng):
    yield Case("two 2 x 2 windows, side by side", np.float32([[[[1, 5, 2, 7], [3, 4, 8, 6]]]]), 2, 2)
    yield Case("overlapping windows in several channels", distinct(rng, 2, 2, 5, 7), 3, 2)
    yield Case("negative values, and a row left over", distinct(rng, 1, 2, 5, 4, mean=-4), 2, 2)
    yield Case("a stride of 1", distinct(rng, 1, 1, 3, 4), 2, 1)
    yield Case("gaps between windows", distinct(rng, 1, 1, 6, 5), 2, 3)
    yield Case("one window for the whole map", distinct(rng, 1, 2, 3, 3), 3, 3)


def hidden(rng):
    yield Case("a batch with several channels", distinct(rng, 3, 2, 6, 8), 2, 2)
    yield Case("a stride of 1", distinct(rng, 1, 3, 5, 4), 3, 1)
    yield Case("gaps between windows", distinct(rng, 2, 1, 9, 10), 2, 3)
    yield Case("negative values", distinct(rng, 2, 2, 7, 6, mean=-4), 3, 3)
    yield Case("one window for the whole map", distinct(rng, 2, 3, 4, 4), 4, 4)


def probe(answer, maps, kernel, stride):
    inputs = tracked(maps=maps)
    pooled = answer(inputs["maps"], kernel, stride)
    return {"pooled": pooled, **gradients(pooled, inputs)}


def best_of_the_offsets(maps, kernel, stride):
    rows, columns = (size - kernel + 1 for size in maps.shape[2:])
    offsets = [
        maps[..., u : u + rows : stride, v : v + columns : stride] for u, v in np.ndindex(kernel, kernel)
    ]
    return torch.stack(offsets).max(dim=0).values


exercise = Exercise(
    points=8,
    public=public,
    hidden=hidden,
    probe=probe,
    measure=values_then_gradients,
    atol=1e-5,
    forbidden=[
        f"{module}.{kind}{n}d{suffix}"
        for module, suffix in [
            ("torch.nn.functional", ""),
            ("torch.nn.functional", "_with_indices"),
            ("torch", ""),
        ]
        for kind in ("max_pool", "adaptive_max_pool")
        for n in (1, 2, 3)
    ],
    alternatives=[best_of_the_offsets],
    mistakes=[
        Mistake(
            "averages",
            "This is average pooling. Which one value should a window keep?",
            {"amax": "mean"},
            share=0.4,
        ),
        Mistake(
            "starts the maximum at 0",
            "A window of negative values gives 0 in your result. Its largest value is negative too.",
            {"(4, 5))": "(4, 5)).clamp(min=0)"},
            share=0.8,
        ),
        Mistake(
            "as many windows as fit edge to edge",
            "Your result has the size that windows lying edge to edge would give. The stride, not the "
            "kernel, sets the distance between them.",
            {"kernel, stride)": "kernel, kernel)"},
            share=0.6,
        ),
        Mistake(
            "pools across channels",
            "All your channels come out alike. Take each maximum within one channel of one image.",
            {"(4, 5))": "(1, 4, 5))[:, None].expand(tiles.shape[:4])"},
            share=0.6,
        ),
        Mistake(
            "pools across the batch and channels",
            "All your maps come out alike. A maximum with no axes given also runs over images and channels.",
            {"(4, 5))": "(0, 1, 4, 5)).expand(tiles.shape[:4])"},
            share=0.55,
        ),
    ],
)
