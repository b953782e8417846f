"""The baseline scores about 0.22. Either a patch's brightness or its contrast is enough for both levels."""

import numpy as np

from autograder.checks import Mistake, Threshold
from cpsy_core.helpers.simulated_studies import visual_sites


def held_out(rng):
    return visual_sites(rng.integers(10**6, 10**9))


def mean_r_squared(predictions, responses):
    return np.mean(1 - np.mean((responses - predictions) ** 2, axis=0) / responses.var(axis=0))


exercise = Threshold(
    points=5,
    held_out=held_out,
    score=mean_r_squared,
    at_least=[0.27, 0.32],
    seconds=150,
    alternatives=[
        {"(np.mean, np.std)": "(np.std,)"},
        {"np.sqrt(units), *local": "units, images.reshape(len(images), -1)"},
    ],
    mistakes=[
        Mistake(
            "the units alone",
            "The simulated sites also respond to something that only the images hold.",
            {"np.sqrt(units), *local": "units"},
        ),
    ],
)
