import numpy as np
import torch
import torch.nn.functional as F
from torch import nn

from autograder.checks import Case, Exercise, Mistake
from cpsy_check.probes.gradient_measure import values_then_gradients
from cpsy_check.probes.gradient_probes import gradients, tracked
from cpsy_check.probes.torch_probes import load_weights

SHAPES = [(16, 1, 3, 3), (32, 16, 3, 3), (32, 32, 3, 3), (10, 32)]


def nearest_kink(weights, images):
    """How close any ReLU or pooling window comes to a tie, where rounding would decide the gradient."""
    maps, gaps = torch.from_numpy(images), []
    for filters, bias in zip(weights[0:6:2], weights[1:6:2]):
        maps = F.conv2d(maps, torch.from_numpy(filters), torch.from_numpy(bias), padding=1)
        best = maps.unfold(2, 2, 2).unfold(3, 2, 2).flatten(4).topk(2).values
        gaps += [maps.abs().min(), (best[..., 0] - best[..., 1]).min()]
        maps = best[..., 0].relu()
    return min(gaps)


def weights_and_images(rng, n):
    while True:
        weights = []
        for shape in SHAPES:
            weights += [rng.normal(0, np.prod(shape[1:]) ** -0.5, shape), rng.normal(0, 0.3, shape[0])]
        weights = [array.astype(np.float32) for array in weights]
        images = rng.random((n, 1, 16, 16), dtype=np.float32)
        if nearest_kink(weights, images) > 1e-5:
            return weights, images


def copying():
    """Every layer copies its input's channel 0. The ramp gives each window one largest value, above 0."""
    weights = []
    for shape in SHAPES:
        weight = np.zeros(shape, dtype=np.float32)
        weight[:, 0] = np.pad([[1]], 1) if len(shape) == 4 else 1
        weights += [weight, np.zeros(shape[0], dtype=np.float32)]
    return weights, np.indices((16, 16), dtype=np.float32).sum(axis=0)[None, None]


def public(rng):
    yield Case("one image whose pixels are row + column, and weights that only copy channel 0", *copying())
    yield Case("two images", *weights_and_images(rng, 2))


def hidden(rng):
    yield Case("two images", *weights_and_images(rng, 2))
    yield Case("three images", *weights_and_images(rng, 3))
    yield Case("one image", *weights_and_images(rng, 1))


def probe(answer, weights, images):
    inputs = tracked(images=images)
    network = answer()
    parameters = load_weights(network, weights, inputs["images"])
    names = [f"the {part} of layer {layer}" for layer in (1, 2, 3, 4) for part in ("weight", "bias")]
    scores = network(inputs["images"])
    return {"scores": scores, **gradients(scores, dict(zip(names, parameters)), as_lengths=True)}


class Stacked(nn.Sequential):
    def __init__(self):
        body = []
        for before, after in [(1, 16), (16, 32)]:
            body += [nn.Conv2d(before, after, 3, padding="same"), nn.MaxPool2d(2), nn.ReLU(inplace=True)]
        body += [nn.Conv2d(32, 32, 3, 1, 1), nn.ReLU(inplace=True)]
        super().__init__(*body, nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(32, 10))


class DeclaredBackwards(nn.Module):
    def __init__(self):
        super().__init__()
        self.out = nn.Linear(32, 10)
        self.convs = nn.ModuleList(nn.Conv2d(*pair, 3, padding=1) for pair in [(32, 32), (16, 32), (1, 16)])

    def forward(self, x):
        for conv, pool in zip(self.convs[::-1], [F.max_pool2d, F.max_pool2d, F.avg_pool2d]):
            x = F.relu(conv(x))
            x = pool(x, 2 if x.shape[-1] > 4 else 4)
        return self.out(x.view(len(x), -1))


exercise = Exercise(
    points=12,
    public=public,
    hidden=hidden,
    probe=probe,
    measure=values_then_gradients,
    rtol=1e-3,
    atol=1e-4,
    alternatives=[Stacked, DeclaredBackwards],
    mistakes=[
        Mistake(
            "returns probabilities",
            "Your outputs have been through a softmax. The loss applies one itself, so return the raw scores.",
            {"(2, 3)))": "(2, 3))).softmax(dim=1)"},
            share=0.7,
        ),
        Mistake(
            "a softmax over the batch",
            "You apply a softmax, and over the images of the batch at that. Return the raw scores.",
            {"(2, 3)))": "(2, 3))).softmax(dim=0)"},
            share=0.6,
        ),
        Mistake(
            "no ReLU after the third convolution",
            "All three convolutions are followed by a nonlinearity, the last one too.",
            {"self.third(maps).relu()": "self.third(maps)"},
            share=0.8,
        ),
        Mistake(
            "no ReLU at all",
            "A convolution layer has no nonlinearity of its own.",
            {".relu()": ""},
            share=0.45,
        ),
        Mistake(
            "a ReLU on the scores",
            "Scores may be negative: nothing follows the linear layer.",
            {"(2, 3)))": "(2, 3))).relu()"},
            share=0.75,
        ),
        Mistake(
            "no padding",
            "Your maps shrink until no kernel fits. torch's convolutions add no padding unless you ask.",
            {", padding=1": ""},
            share=0.6,
        ),
        Mistake(
            "the maximum of each last map",
            "The last maps are summarised by their mean. Only the two earlier poolings take a maximum.",
            {"maps.mean(": "maps.amax("},
            share=0.7,
        ),
        Mistake(
            "the batch axis is lost",
            "With one image, the batch axis disappears. Do you call squeeze()? It removes every axis of "
            "length 1.",
            {"(2, 3)))": "(2, 3)).squeeze())"},
            share=0.85,
        ),
    ],
)
