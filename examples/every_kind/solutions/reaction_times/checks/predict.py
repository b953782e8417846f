from pathlib import Path

import numpy as np
import pandas as pd

from autograder.checks import Threshold


def held_out(rng):
    table = pd.read_csv(Path(__file__).parents[1] / "held_out" / "later_trials.csv")
    return table[["set_size", "search"]], table["ms"].astype(float)


def example(rng):
    return pd.DataFrame({"set_size": [4, 32], "search": ["feature", "conjunction"]})


def error(predictions, labels):
    return np.sqrt(np.mean((predictions - labels) ** 2))


exercise = Threshold(points=4, held_out=held_out, example=example, score=error, at_most=[150, 60])
