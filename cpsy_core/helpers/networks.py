"""ResNet-18, trained on ImageNet or untrained, and the responses of its 512 late units."""

import hashlib
import os
from contextlib import suppress

import numpy as np
import torch
from numpy.typing import ArrayLike

from cpsy_core.data import settings
from cpsy_core.data.credit import cite, declare_simulated, say_once
from cpsy_core.data.pretrained import REPOSITORY, weights_path
from cpsy_core.helpers.progress_bar import progress

IMAGENET_MEAN = (0.485, 0.456, 0.406)
IMAGENET_STD = (0.229, 0.224, 0.225)
BATCH_SIZE = 16
GPU_ADVICE = (
    "CPSY_GPU is on, so experiments use the GPU. The checks still use the CPU: make each new tensor on the "
    "device of your function's inputs. If a cell fails with an error about devices, turn CPSY_GPU off and restart."
)


def device() -> torch.device:
    """The CPU, on which answers are checked. With CPSY_GPU=1, a GPU if there is one."""
    if not settings.switch("CPSY_GPU"):
        return torch.device("cpu")
    if torch.cuda.is_available() or torch.backends.mps.is_available():
        say_once(GPU_ADVICE)
        return torch.device("cuda" if torch.cuda.is_available() else "mps")
    # Not an error: a notebook that asks for a GPU is graded on a machine without one.
    say_once("CPSY_GPU is on, but torch finds no GPU. Using the CPU.")
    return torch.device("cpu")


def resnet18(trained: bool = True) -> torch.nn.Module:
    """A fresh ResNet-18 on the CPU, in evaluation mode. Untrained, its random weights are seeded."""
    import timm
    from safetensors.torch import load_file

    weights = _choose_weights(trained)
    with torch.random.fork_rng(devices=[]):  # leave the caller's random numbers as they were
        torch.default_generator.manual_seed(1 if weights == "simulated" else 0)
        # By default timm starts every residual branch at zero, which would leave most layers unused.
        network = timm.create_model("resnet18.a1_in1k", zero_init_last=False)
    if weights == REPOSITORY:
        network.load_state_dict(load_file(weights_path()))
    return network.eval()


def _choose_weights(trained: bool) -> str:
    """Name the weights in use, and credit them."""
    if not trained:
        return "untrained"
    if settings.is_simulated():
        declare_simulated("the trained ResNet-18, with random weights")
        return "simulated"
    cite("resnet18")
    return REPOSITORY


def imagenet_classes() -> list[str]:
    """The names of ResNet-18's 1,000 outputs, in order."""
    from timm.data import ImageNetInfo

    info = ImageNetInfo()
    return [info.index_to_description(index).split(",")[0] for index in range(info.num_classes())]


def preprocess(images: ArrayLike, size: int = 224) -> torch.Tensor:
    """Images as ResNet-18 expects them: (n, 3, size, size) float32, on ImageNet's scale.

    `images` is (n, h, w, 3), grey (n, h, w), or one image; integers from 0 to 255, or floats from 0 to 1.
    """
    stack = _colour_stack(images)
    batch = torch.from_numpy(stack.astype(np.float32)).permute(0, 3, 1, 2)
    if stack.dtype.kind in "iu":
        batch = batch / 255
    batch = torch.nn.functional.interpolate(batch, (size, size), mode="bilinear", antialias=True)
    mean, std = (torch.tensor(values).view(3, 1, 1) for values in (IMAGENET_MEAN, IMAGENET_STD))
    return ((batch - mean) / std).contiguous()


def _colour_stack(images: ArrayLike) -> np.ndarray:
    if images is None:
        raise ValueError("images is None. For recordings that have images, use data.pictured_recordings().")
    stack = np.asarray(images)
    shape = stack.shape
    if stack.ndim == 2 or (stack.ndim == 3 and shape[-1] == 3):
        stack = stack[None]
    if stack.ndim == 3:
        stack = stack[..., None].repeat(3, axis=-1)
    if stack.ndim != 4 or stack.shape[-1] != 3 or stack.size == 0:
        raise ValueError(f"images must have shape (n, height, width, 3) or (n, height, width), not {shape}.")
    low, high = stack.min(), stack.max()
    # Floats get some slack, for images with noise or a change of contrast.
    floor, ceiling = (0, 255) if stack.dtype.kind in "iu" else (-1, 2)
    if not floor <= low <= high <= ceiling:
        raise ValueError(
            f"images must be integers from 0 to 255 or floats from 0 to 1, but these are {stack.dtype} "
            f"from {low:.3g} to {high:.3g}."
        )
    return stack


def resnet18_features(images: ArrayLike, trained: bool = True, size: int = 224) -> np.ndarray:
    """(n, 512): the last convolutional layer's responses, averaged over space. Cached on disk."""
    stack = np.ascontiguousarray(_colour_stack(images))
    recipe = (_choose_weights(trained), size, stack.shape, str(stack.dtype), torch.__version__)
    key = hashlib.sha256(repr(recipe).encode())
    key.update(stack.data)
    path = settings.cache_folder() / "features" / f"{key.hexdigest()}.npy"
    with suppress(OSError, ValueError, EOFError):  # not cached yet, or damaged
        return np.load(path).astype(float)
    features = _run(stack, trained, size)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        unfinished = path.with_suffix(f".{os.getpid()}.npy")
        np.save(unfinished, features)
        unfinished.replace(path)
    except OSError:
        say_once(f"Could not save features in {path.parent}. Set CPSY_CACHE to a folder you can write to.")
    return features.astype(float)


def _run(stack: np.ndarray, trained: bool, size: int) -> np.ndarray:
    network = resnet18(trained)
    network.fc = torch.nn.Identity()
    network.to(device())
    batches = []
    with torch.inference_mode():
        for start in progress(range(0, len(stack), BATCH_SIZE), "ResNet-18"):
            batch = preprocess(stack[start : start + BATCH_SIZE], size).to(device())
            batches.append(network(batch).cpu().numpy())
    return np.concatenate(batches)
