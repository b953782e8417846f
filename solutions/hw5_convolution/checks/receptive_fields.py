import math

from autograder.checks import Case, Exercise, Mistake


def public(rng):
    yield Case("three 3 x 3 convolutions, each with a stride of 1", [(3, 1), (3, 1), (3, 1)])
    yield Case("the start of AlexNet", [(11, 4), (3, 2), (5, 1), (3, 2)])
    yield Case("one layer, with an even kernel", [(2, 2)])
    yield Case("a 1 x 1 kernel with a stride", [(4, 3), (1, 2), (2, 1)])


def hidden(rng):
    def stack(depth, strides):
        return [(int(rng.integers(2, 8)), int(rng.choice(strides))) for _ in range(depth)]

    yield Case("one layer", stack(1, [2, 3]))
    yield Case("strides of 1", stack(4, [1]))
    yield Case("a stride in every layer", stack(4, [2, 3]))
    yield Case("a deep network", stack(3, [3]) + stack(4, [1, 2]))
    yield Case("a 1 x 1 kernel with a stride", [*stack(1, [3]), (1, 2), *stack(2, [1])])


def closed_form(layers):
    growth = [(k - 1) * math.prod(s for _, s in layers[:depth]) for depth, (k, _) in enumerate(layers)]
    return [1 + sum(growth[: depth + 1]) for depth in range(len(layers))]


exercise = Exercise(
    points=6,
    public=public,
    hidden=hidden,
    alternatives=[closed_form],
    mistakes=[
        Mistake(
            "updates the jump first",
            "A layer's own stride does not widen its field: its kernel spans cells of the layer below.",
            {"(kernel - 1) * jump": "(kernel - 1) * jump * stride"},
            share=0.65,
        ),
        Mistake(
            "ignores strides",
            "After a stride, neighbouring cells are more than one pixel apart, so later kernels reach further.",
            {"jump *= stride": "pass"},
            share=0.4,
        ),
        Mistake(
            "remembers only the last stride",
            "The jump builds up over all the earlier layers, not only the latest.",
            {"jump *= stride": "jump = stride"},
            share=0.55,
        ),
        Mistake(
            "adds the whole kernel",
            "The first cell under the kernel is already counted in the field so far.",
            {"(kernel - 1)": "kernel"},
            share=0.65,
        ),
        Mistake(
            "one width too many",
            "Return one width for each layer. Is the image's own in your list?",
            {"widths = []": "widths = [1]"},
            share=0.85,
        ),
    ],
)
