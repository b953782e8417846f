import numpy as np
import torch

from autograder.checks import Case, Exercise, Mistake


def task(rng, n, n_classes, amounts):
    """Each image is a row of scores, and its label is the class that wins after a roll of 0, 1, 2 or 3."""
    images = rng.permuted(np.tile(np.arange(n_classes, dtype=np.float32), (n, 1)), axis=1)
    shares = np.array([8, 4, 2, 1]) / 15
    rolls = np.concatenate([np.repeat(np.arange(4), [8, 4, 2, 1]), rng.choice(4, n - 15, p=shares)])
    labels = (images.argmax(axis=1) + rng.permutation(rolls)) % n_classes
    return images[:, None, None], labels, amounts


def public(rng):
    images, labels = np.float32([[3, 1, 2], [1, 3, 2], [1, 2, 3], [3, 2, 1]]), np.array([0, 1, 2, 1])
    title = "four images that are their own scores, rolled 0 and 1 places to the right"
    yield Case(title, images[:, None, None], labels, [0, 1], training=False)
    yield Case("three amounts", *task(rng, 20, 5, [0, 1, 2]), training=False)
    yield Case("a network that arrives in training mode", *task(rng, 25, 10, [1, 0]), training=True)
    yield Case("one amount and twelve classes", *task(rng, 17, 12, [2]), training=False)
    yield Case(
        "many images, and amounts that repeat or are negative", *task(rng, 301, 4, [1, 1, -1]), training=False
    )


def hidden(rng):
    yield Case("amounts in no order", *task(rng, 41, 10, [2, 0, -1, 3, 1]), training=False)
    yield Case("one amount", *task(rng, 37, 6, [1]), training=False)
    yield Case("an amount that repeats", *task(rng, 301, 12, [1, 1, 2]), training=False)
    yield Case("a network that arrives in training mode", *task(rng, 53, 7, [0, 2, 1]), training=True)


class Reader(torch.nn.Module):
    """Reads scores off the image. In training mode it goes wrong like dropout, but repeatably."""

    def __init__(self):
        super().__init__()
        self.gain = torch.nn.Parameter(torch.ones(()))

    def forward(self, images):
        return images.flatten(1) * (-self.gain if self.training else self.gain)


def probe(answer, images, labels, amounts, training):
    def transform(images, amount):
        return images.roll(int(amount), dims=3)

    network = Reader().train(training)
    return answer(network, torch.from_numpy(images), torch.from_numpy(labels), transform, amounts)


def one_at_a_time(network, images, labels, transform, amounts):
    network.train(False)

    def is_right(image, label, amount):
        return int(network(transform(image[None], amount)).argmax()) == label.item()

    return [np.mean([is_right(*pair, amount) for pair in zip(images, labels)]) for amount in amounts]


exercise = Exercise(
    points=6,
    public=public,
    hidden=hidden,
    probe=probe,
    alternatives=[one_at_a_time],
    mistakes=[
        Mistake(
            "stays in training mode",
            "The network was tested in training mode. Turning off gradients does not change the mode.",
            {"network.eval()": "pass"},
            share=0.75,
        ),
        Mistake(
            "transformations pile up",
            "Each amount is being applied on top of the ones before. Start from the original images every time.",
            {"network(transform(images, amount))": "network(images := transform(images, amount))"},
            share=0.65,
        ),
        Mistake(
            "tests the original images",
            "The network is shown the original images every time. Where does the transformed batch go?",
            {"transform(images, amount)": "images"},
            share=0.3,
        ),
        Mistake(
            "percentages",
            "Return fractions from 0 to 1.",
            {"array(accuracies)": "array(accuracies) * 100"},
            share=0.85,
        ),
        Mistake(
            "counts",
            "You return how many are right. What share of the images is that?",
            {".mean()": ".sum()"},
            share=0.7,
        ),
        Mistake(
            "the best image for each class",
            "Each row of scores belongs to one image. Look for the highest along the classes.",
            {"dim=1": "dim=0"},
            share=0.65,
        ),
    ],
)
