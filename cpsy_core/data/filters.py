"""Receptive fields: V1's simple cells and AlexNet's first layer."""

import numpy as np

from cpsy_core.data import settings, stand_ins
from cpsy_core.data.credit import cite, say_once
from cpsy_core.data.files import DataUnavailable, fetch, local_copy
from cpsy_core.data.sets import Filters, SimpleCells
from cpsy_core.resources import shipped_folder

ALEXNET_WEIGHTS = "alexnet/alexnet-owt-7be5be79.pth"
ALEXNET_FIRST_LAYER = "alexnet/conv1.npz"


def v1_simple_cells() -> SimpleCells:
    """The receptive-field shapes of 93 macaque V1 simple cells."""
    table = shipped_folder("datasets") / "ringach2002_simple_cells.csv"
    nx, ny = np.loadtxt(table, delimiter=",", skiprows=1, unpack=True)
    return SimpleCells(nx, ny, citation=cite("ringach2002"))


def alexnet_filters() -> Filters:
    """The 64 first-layer filters of torchvision's AlexNet, or those of alexnet/conv1.npz in CPSY_DATA."""
    if settings.is_simulated():
        return stand_ins.filters()
    if path := local_copy(ALEXNET_FIRST_LAYER):
        with np.load(path) as arrays:
            weights, bias = arrays.get("weight", np.empty(0)), arrays.get("bias", np.empty(0))
        if weights.shape[1:] != (3, 11, 11) or bias.shape != weights.shape[:1]:
            raise DataUnavailable(f"{path} must hold 'weight', shape (n, 3, 11, 11), and 'bias', shape (n,).")
        source = f"The filters are this course's own copy, {ALEXNET_FIRST_LAYER}."
    else:
        path = fetch(ALEXNET_WEIGHTS)
        import torch  # slow to import, and no other default loader needs it

        state = torch.load(path, weights_only=True)
        weights, bias = (state[f"features.0.{part}"].detach().numpy() for part in ("weight", "bias"))
        source = "The filters are torchvision's."
    citation = f"{cite('alexnet')} {say_once(source)}"
    return Filters("AlexNet", weights.astype(float), bias.astype(float), citation=citation)
