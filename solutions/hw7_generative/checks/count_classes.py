from collections import Counter

import numpy as np
import torch
from torch import nn

from autograder.checks import Case, Exercise, Mistake


def draw(rng, n, classes, unseen=()):
    """Noise that names its class by a clear margin, once both networks have permuted it."""
    first, second = rng.permutation(classes), rng.permutation(classes)
    drawn = [label for label in range(classes) if label not in unseen]
    shares = np.arange(1, len(drawn) + 1)
    labels = rng.choice(drawn, n, p=rng.permutation(shares) / shares.sum())
    scores = rng.uniform(0, 1, (n, classes)) + 1.5 * np.eye(classes)[labels]
    return first, second, scores[:, np.argsort(first[second])]


def public(rng):
    scores = np.array([[3.0, 1.0, 2.0], [0.0, 1.0, 5.0], [2.0, 4.0, 0.0], [1.0, 2.0, 3.0]])
    yield Case("four images whose three scores are the noise itself", np.arange(3), np.arange(3), scores)
    yield Case("three classes", *draw(rng, 30, 3))
    yield Case("classes that are never drawn", *draw(rng, 40, 6, unseen=(2, 5)))
    yield Case("networks in training mode", *draw(rng, 60, 4), training=True)
    yield Case("one image, of neither the first class nor the last", *draw(rng, 1, 4, unseen=(0, 1, 3)))
    yield Case("twelve classes", *draw(rng, 14, 12, unseen=(*range(1, 10), 11)))


def hidden(rng):
    yield Case("ten classes", *draw(rng, 300, 10))
    yield Case("the first and last classes are never drawn", *draw(rng, 50, 7, unseen=(0, 6)))
    yield Case("a generator that draws one class", *draw(rng, 20, 4, unseen=(0, 2, 3)))
    yield Case("one image", *draw(rng, 1, 5))
    yield Case("twelve classes, in training mode", *draw(rng, 200, 12), training=True)


class Blinking(nn.Module):
    """Like dropout, but the same on every run: in training mode it silences every `period`-th input."""

    def __init__(self, period):
        super().__init__()
        self.period = period

    def forward(self, inputs):
        return inputs * (torch.arange(inputs.shape[1]) % self.period > 0) if self.training else inputs


def probe(answer, generator, classifier, noise, training=False):
    """Each network arrives as a permutation of its inputs."""

    def network(order, period):
        layer = nn.Linear(len(order), len(order), bias=False)
        layer.weight.data = torch.eye(len(order))[order]
        return nn.Sequential(layer, Blinking(period)).train(training)

    return answer(network(generator, 2), network(classifier, 3), torch.tensor(noise).float())


def one_at_a_time(generator, classifier, noise):
    pipeline = nn.Sequential(generator, classifier).train(False)
    with torch.no_grad():
        rows = [pipeline(row[None])[0].tolist() for row in noise]
    tally = Counter(row.index(max(row)) for row in rows)
    return [tally[label] for label in range(len(rows[0]))]


exercise = Exercise(
    points=8,
    public=public,
    hidden=hidden,
    probe=probe,
    alternatives=[one_at_a_time],
    mistakes=[
        Mistake(
            "the last classes are missing",
            "Your counts stop before the last class. Classes that are never drawn need their zeros, at the "
            "end too.",
            {", minlength=scores.shape[1]": ""},
            share=0.8,
        ),
        Mistake(
            "only the classes that were drawn",
            "Classes that were never drawn have dropped out, and they are the ones that we are looking for.",
            {
                "torch.bincount(scores.argmax(dim=1), minlength=scores.shape[1])": (
                    "scores.argmax(dim=1).unique(return_counts=True)[1]"
                )
            },
            share=0.6,
        ),
        Mistake(
            "always ten classes",
            "Not every classifier has ten classes. Its scores tell you how many it has.",
            {"minlength=scores.shape[1]": "minlength=10"},
            share=0.75,
        ),
        Mistake(
            "wrong axis",
            "You find the best image for each class. Each image should vote for its best class.",
            {"dim=1": "dim=0"},
            share=0.6,
        ),
        Mistake(
            "left in training mode",
            "Your counts are those of two networks in training mode. `no_grad` does not switch modes.",
            {"    generator.eval()\n": "", "    classifier.eval()\n": ""},
            share=0.65,
        ),
        Mistake(
            "the generator is left in training mode",
            "The classifier is in evaluation mode, but the generator has layers that depend on the mode too.",
            {"    generator.eval()\n": ""},
            share=0.8,
        ),
    ],
)
