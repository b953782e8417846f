import numpy as np
import torch

from autograder.checks import Case, Exercise, Mistake
from cpsy_check.probes.gradient_measure import values_then_gradients
from cpsy_check.probes.gradient_probes import gradients, tracked


def layer(rng, image_shape, n_filters, kernel):
    shapes = [image_shape, (n_filters, image_shape[1], kernel, kernel), (n_filters,)]
    return [rng.standard_normal(shape, dtype=np.float32) for shape in shapes]


def public(rng):
    counting = np.arange(1, 10, dtype=np.float32).reshape(1, 1, 3, 3)
    filters, bias = np.float32([[[[1, 2], [0, -1]]]]), np.float32([10])
    yield Case("a 3 x 3 image that counts from 1, one 2 x 2 filter and a bias of 10", counting, filters, bias)
    yield Case("several channels and filters", *layer(rng, (2, 3, 4, 5), 2, 2))
    yield Case("padding", *layer(rng, (1, 2, 4, 4), 2, 3), padding=1)
    yield Case("a stride of 2", *layer(rng, (1, 2, 5, 8), 2, 3), stride=2)
    yield Case("a stride of 3 and wide padding", *layer(rng, (1, 1, 5, 3), 1, 3), stride=3, padding=2)
    yield Case("1 x 1 filters", *layer(rng, (1, 2, 2, 3), 2, 1))
    yield Case("a filter as large as the image", *layer(rng, (1, 1, 3, 3), 2, 3))


def hidden(rng):
    yield Case("a batch with several channels", *layer(rng, (3, 2, 5, 4), 4, 3))
    yield Case("wide padding", *layer(rng, (1, 2, 3, 4), 2, 3), padding=2)
    yield Case("stride and padding", *layer(rng, (2, 2, 8, 6), 3, 3), stride=2, padding=1)
    yield Case("an even kernel and a long stride", *layer(rng, (1, 3, 9, 11), 2, 4), stride=3)
    yield Case("1 x 1 filters", *layer(rng, (2, 3, 3, 4), 3, 1))
    yield Case("a filter as large as the image", *layer(rng, (2, 2, 5, 5), 3, 5))


def probe(answer, images, filters, bias, **options):
    inputs = tracked(images=images, filters=filters, bias=bias)
    maps = answer(*inputs.values(), **options)
    return {"maps": maps, **gradients(maps, inputs)}


def window_by_window(images, filters, bias, stride=1, padding=0):
    n, channels, height, width = images.shape
    k = filters.shape[2]
    framed = torch.zeros(n, channels, height + 2 * padding, width + 2 * padding)
    framed[:, :, padding : padding + height, padding : padding + width] = images
    tops, lefts = (range(0, size - k + 1, stride) for size in framed.shape[2:])
    result = torch.zeros(n, len(filters), len(tops), len(lefts))
    for i, top in enumerate(tops):
        for j, left in enumerate(lefts):
            window = framed[:, None, :, top : top + k, left : left + k]
            result[:, :, i, j] = (window * filters).sum(dim=(2, 3, 4)) + bias
    return result


exercise = Exercise(
    points=14,
    public=public,
    hidden=hidden,
    probe=probe,
    measure=values_then_gradients,
    atol=2e-4,
    forbidden=[
        *(f"torch.nn.functional.conv{kind}{n}d" for kind in ("", "_transpose") for n in (1, 2, 3)),
        "torch.convolution",
    ],
    alternatives=[window_by_window],
    equivalent={"Filters are square.": ["kernel = filters.shape[~1]", "kernel = filters.shape[- 2]"]},
    mistakes=[
        Mistake(
            "flips the filter",
            "Your filters are flipped, as in signal processing. Here a filter lies on the window as it is.",
            {"windows, filters)": "windows, filters.flip(2, 3))"},
            share=0.7,
        ),
        Mistake(
            "swaps the filter's rows and columns",
            "Your filters are transposed: check which index runs down the window and which across.",
            {"ocuv": "ocvu"},
            share=0.75,
        ),
        Mistake(
            "no bias", "Where does each filter's bias come in?", {" + bias[:, None, None]": ""}, share=0.7
        ),
        Mistake(
            "cuts the bias's gradient",
            "Your maps are right, but no gradient reaches the bias, so it cannot be learned. Does it become "
            "a plain number or a new tensor on the way?",
            {"+ bias[": "+ bias.detach()["},
            share=0.8,
        ),
        Mistake(
            "adds the bias for every channel",
            "The bias is added once to each output, not once for every input channel.",
            {"+ bias[": "+ images.shape[1] * bias["},
            share=0.7,
        ),
        Mistake(
            "keeps only the last channel",
            "Only the last input channel counts in your maps. Each should add to the others, not replace them.",
            {"windows, filters)": "windows[:, -1:], filters[:, -1:])"},
            share=0.55,
        ),
        Mistake(
            "padding counted on one side",
            "Your maps have the size that padding on only one side of each axis would give. The zeros go on "
            "all four sides of the image.",
            {"(padding, padding, padding, padding)": "(0, padding, 0, padding)"},
            share=0.7,
        ),
        Mistake(
            "all the padding after the image",
            "Your image lies in the top left corner of its padded frame. It belongs in the middle.",
            {"(padding, padding, padding, padding)": "(0, 2 * padding, 0, 2 * padding)"},
            share=0.75,
        ),
        Mistake(
            "all the padding before the image",
            "Your image lies in the bottom right corner of its padded frame. It belongs in the middle.",
            {"(padding, padding, padding, padding)": "(2 * padding, 0, 2 * padding, 0)"},
            share=0.75,
        ),
        Mistake(
            "windows ignore the stride",
            "Your maps have the right size, but their windows are one pixel apart. Where does window i start?",
            {
                "    maps = ": "    rows, columns = windows.shape[2:4]\n"
                "    windows = padded.unfold(2, kernel, 1).unfold(3, kernel, 1)[:, :, :rows, :columns]\n"
                "    maps = "
            },
            share=0.65,
        ),
    ],
)
