import numpy as np
import torch

from autograder.checks import Case, Exercise, Mistake, require


def draw(rng, pixels, d):
    return rng.normal(0, 0.7, (pixels, d)), rng.normal(0, 1.5, (d, pixels)), *rng.uniform(-1, 1, (2, pixels))


def public(rng):
    title = "three frames from (1, 0) to (3, 2), where `encode` and `decode` both square each number"
    yield Case(title, np.eye(2), np.eye(2), np.array([1.0, 0.0]), np.array([3.0, 2.0]), 3, squares=True)
    yield Case("three frames", *draw(rng, 4, 2), 3)
    yield Case("six frames", *draw(rng, 5, 3), 6)
    yield Case("only the two ends", *draw(rng, 3, 2), 2)
    yield Case("a code of one number", *draw(rng, 3, 1), 4)


def hidden(rng):
    yield Case("eleven frames", *draw(rng, 16, 4), 11)
    yield Case("only the two ends", *draw(rng, 6, 3), 2)
    yield Case("as many frames as dimensions", *draw(rng, 8, 5), 5)
    yield Case("a code of one number", *draw(rng, 6, 1), 7)


def probe(answer, encode, decode, start, end, n, squares=False):
    """`encode` and `decode` arrive as the weights of two small nonlinear maps."""
    bend = torch.square if squares else torch.sin

    def layer(weights):
        def apply(batch):
            require(
                torch.is_tensor(batch) and batch.ndim == 2,
                "`encode` and `decode` take a batch: a tensor with two axes, even for one image.",
            )
            return bend(batch @ torch.tensor(weights).float())

        return apply

    ends = torch.tensor(start).float(), torch.tensor(end).float()
    return answer(layer(encode), layer(decode), *ends, n)


def frame_by_frame(encode, decode, start, end, n):
    a, b = encode(start[None]), encode(end[None])
    return torch.cat([decode(a + (b - a) * k / (n - 1)) for k in range(n)])


exercise = Exercise(
    points=8,
    public=public,
    hidden=hidden,
    probe=probe,
    atol=2e-5,
    alternatives=[frame_by_frame],
    mistakes=[
        Mistake(
            "blends pixels, then encodes",
            "You mix the two images and encode the mixture. The straight line should run between their codes.",
            {"(1 - t) * first + t * last": "encode((1 - t) * start + t * end)"},
            share=0.4,
        ),
        Mistake(
            "blends the reconstructions",
            "You decode the two ends and fade one into the other. Every frame needs a code of its own.",
            {"decode((1 - t) * first + t * last)": "(1 - t) * decode(first[None]) + t * decode(last[None])"},
            share=0.35,
        ),
        Mistake(
            "stops short of the end",
            "Your last frame is not at t = 1. How many gaps lie between n frames?",
            {"linspace(0, 1, n": "linspace(0, 1 - 1 / n, n"},
            share=0.8,
        ),
        Mistake(
            "walks backwards",
            "Your frames run from `end` to `start`. Which code has all the weight at t = 0?",
            {"first, last =": "last, first ="},
            share=0.75,
        ),
    ],
)
