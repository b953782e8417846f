import numpy as np
from scipy import ndimage

from autograder.checks import Mistake, Threshold
from cpsy_core.helpers.alphabets import simulated_alphabet


def held_out(rng):
    return simulated_alphabet(rng.integers(2**62))


def example(rng):
    return simulated_alphabet(1, n_images=5)[0]


def accuracy(predictions, labels):
    return np.mean(predictions == labels)


def in_four_poses(task):
    turned = [np.rot90(task["examples"], turns, (1, 2)) for turns in range(4)]
    return np.concatenate(turned), np.tile(task["labels"], 4)


def closest(known, labels, unknown):
    known, unknown = known.reshape(len(known), -1), unknown.reshape(len(unknown), -1)
    return labels[np.argmin((known**2).sum(axis=1) - 2 * unknown @ known.T, axis=1)]


def by_amplitude_spectrum(task):
    """Features that no shift can change."""
    examples, labels = in_four_poses(task)
    return closest(np.abs(np.fft.fft2(examples)), labels, np.abs(np.fft.fft2(task["images"])))


def by_centring_the_ink(task):
    """Undo the shift, as an eye movement would."""

    def centred(images):
        moves = [7.5 - np.array(ndimage.center_of_mass(image > 0.5)) for image in images]
        return np.array([ndimage.shift(image, move, order=1) for image, move in zip(images, moves)])

    examples, labels = in_four_poses(task)
    return closest(centred(examples), labels, centred(task["images"]))


def by_augmenting(task):
    """Build nothing in, and supply the experience."""
    examples, labels = in_four_poses(task)
    moved = [np.roll(examples, (down, right), (1, 2)) for down in range(-4, 5) for right in range(-4, 5)]
    return closest(np.concatenate(moved), np.tile(labels, len(moved)), task["images"])


exercise = Threshold(
    points=5,
    held_out=held_out,
    example=example,
    score=accuracy,
    at_least=[0.42, 0.8],
    seconds=60,
    alternatives=[by_amplitude_spectrum, by_centring_the_ink, by_augmenting],
    mistakes=[
        Mistake(
            "tolerates shifts alone",
            "Look at the practice images that you get right. What do they share that the others lack?",
            {"range(4)": "range(1)"},
        ),
        Mistake(
            "tolerates too much",
            "Count which letters you take for which. Does your reader ignore a change that matters?",
            {"poses = [": "poses = [templates.mT.rot90(k, (2, 3)) for k in range(4)] + ["},
        ),
    ],
)
