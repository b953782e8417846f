"""Images with the shape of one thing and the texture of another, and what observers called them."""

import fnmatch

import numpy as np
import pandas as pd
from PIL import Image

from cpsy_core.data import settings, stand_ins
from cpsy_core.data.credit import cite
from cpsy_core.data.files import fetch, registry
from cpsy_core.data.sets import Picture, Trials


def cue_conflict_trials() -> Trials:
    """Every trial of ten people and three networks, unfiltered.

    `.table` has the columns observer ("people", "alexnet", "resnet50", "resnet50-train-60-epochs"),
    subject, shape, texture and response. The response is "na" where a person gave none.
    Write `table["shape"]`: `table.shape` is the size of the table.
    """
    if settings.is_simulated():
        return stand_ins.trials()
    names = fnmatch.filter(registry().registry, "geirhos2019/*.csv")
    trials = pd.concat([pd.read_csv(fetch(name), keep_default_na=False) for name in names], ignore_index=True)
    table = pd.DataFrame(
        {
            "observer": trials["subj"].mask(trials["subj"].str.startswith("subject-"), "people"),
            "subject": trials["subj"],
            "shape": trials["category"],
            "texture": trials["imagename"].str.extract(r"-([a-z]+)\d+\.png$", expand=False),
            "response": trials["object_response"],
        }
    )
    return Trials(table, citation=cite("geirhos2019"))


def cue_conflict_image() -> Picture:
    """A cat's shape with an elephant's skin, (224, 224, 3) uint8."""
    if settings.is_simulated():
        return stand_ins.picture()
    with Image.open(fetch("geirhos2019/cat7-elephant1.png")) as image:
        return Picture(np.array(image.convert("RGB")), citation=cite("geirhos2019"))
