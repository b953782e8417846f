"""Recordings from macaque IT and V4."""

import zipfile

import numpy as np
import pandas as pd
from PIL import Image

from cpsy_core.data import settings, stand_ins
from cpsy_core.data.credit import cite, say_once
from cpsy_core.data.files import fetch
from cpsy_core.data.own_recordings import read_recordings
from cpsy_core.data.sets import Recordings
from cpsy_core.resources import shipped_folder

IT_NAME, V4_NAME = "Macaque IT (Majaj 2015)", "Macaque V4 (Cowley 2023)"
PICTURED_OBJECTS = (
    "bear",
    "ELEPHANT_M",
    "face0001",
    "alfa155",
    "breed_pug",
    "Apple_Fruit_obj",
    "_001",
    "f16",
)


def recordings() -> Recordings:
    """168 IT sites' responses to 2,560 images: 8 categories x 8 objects x 40 views.

    Responses are normalised, so they can be negative. CPSY_RECORDINGS puts a course's own in their place.
    """
    if own_file := settings.path("CPSY_RECORDINGS"):
        return read_recordings(own_file)
    if settings.is_simulated():
        return stand_ins.recordings()
    table = _image_table()
    rows = table[table["var"] == "V3"]
    return Recordings(IT_NAME, _it(rows), *_labels(rows), citation=cite("majaj2015"))


def pictured_recordings() -> Recordings:
    """640 images (8 objects x 80 views) with 168 IT sites' responses. The pairing is inferred.

    A CPSY_RECORDINGS file that has images takes their place.
    """
    if own_file := settings.path("CPSY_RECORDINGS"):
        own = read_recordings(own_file)
        if own.images is not None:
            return own
        say_once(f"{own_file.name} has no 'images', so work that needs images uses the default recordings.")
    if settings.is_simulated():
        return stand_ins.pictured_recordings("IT", n_sites=168)
    rows = _pictured_rows()
    return Recordings(IT_NAME, _it(rows), *_labels(rows), _images(), citation=cite("pictured_it"))


def v4_recordings() -> Recordings:
    """The default 640 images with 50 V4 units' mean responses, whatever CPSY_RECORDINGS says.

    The pairing of images and responses is the authors' own; the object labels are inferred.
    `noise_variance` was measured on the authors' single trials, 6 to 10 for each image.
    """
    if settings.is_simulated():
        return stand_ins.v4_recordings()
    responses = np.load(fetch("cowley2023/responses_210325.npy")).T.astype(float, order="C")
    noise = np.loadtxt(shipped_folder("datasets") / "cowley2023_noise_variance.csv", skiprows=1)
    labels = _labels(_pictured_rows())
    return Recordings(
        V4_NAME, responses, *labels, _images(), noise_variance=noise, citation=cite("cowley2023")
    )


def _image_table() -> pd.DataFrame:
    return pd.read_csv(fetch("majaj2015/meta_hvm.csv"), usecols=["obj", "category", "var", "id"], dtype=str)


def _pictured_rows() -> pd.DataFrame:
    """The inferred order of the images: object by object, V3 before V6, and then by id."""
    table = _image_table()
    table = table[table["var"].isin(["V3", "V6"])].sort_values(["var", "id"])
    return pd.concat([table[table["obj"] == name] for name in PICTURED_OBJECTS])


def _it(rows: pd.DataFrame) -> np.ndarray:
    return np.load(fetch("majaj2015/IT.npy"))[rows.index].astype(float)


def _labels(rows: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    return np.array(rows["obj"].tolist()), np.array(rows["category"].tolist())


def _images() -> np.ndarray:
    with zipfile.ZipFile(fetch("cowley2023/images_210325.zip")) as archive:
        names = sorted(archive.namelist())
        return np.stack([np.asarray(Image.open(archive.open(name)).convert("RGB")) for name in names])
