"""Given helpers for the convolution assignment: edge filters, rotation, training, and looking inside."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from matplotlib import cbook
from PIL import Image
from scipy import ndimage
from torch import nn
from torch.overrides import TorchFunctionMode

from cpsy_core.helpers import networks
from cpsy_core.helpers.fitting import fit
from cpsy_core.helpers.progress_bar import progress


def edge_filters() -> torch.Tensor:
    """(2, 1, 3, 3): Sobel's filters, for ink that increases to the right and ink that increases downward."""
    rightward = torch.tensor([[-1.0, 0.0, 1.0], [-2.0, 0.0, 2.0], [-1.0, 0.0, 1.0]])
    return torch.stack([rightward, rightward.T])[:, None] / 4


def rotate(images: torch.Tensor, degrees: float) -> torch.Tensor:
    """Turn (..., height, width) images anticlockwise about their centre. Corners that come in are 0."""
    turned = ndimage.rotate(images.numpy(), degrees, (-2, -1), reshape=False, order=1, mode="grid-constant")
    return torch.from_numpy(turned)


def train_classifier(
    build: Callable[[], nn.Module],
    inputs: torch.Tensor,
    labels: torch.Tensor,
    *,
    epochs: int,
    lr: float = 5e-3,
    slow_epochs: int = 0,
    seed: int = 0,
) -> nn.Module:
    """Make a network with `build()`, and train it with Adam on the cross-entropy of its scores.

    `slow_epochs` more, at a tenth of the learning rate, let the weights settle.
    It trains on `networks.device()`. The network comes back on the CPU, in evaluation mode.
    """
    torch.manual_seed(seed)
    network = build().to(networks.device())

    def loss(batch: torch.Tensor, targets: torch.Tensor) -> torch.Tensor:
        return nn.functional.cross_entropy(network(batch), targets)

    description = f"Training {type(network).__name__}"
    for length, rate in ((epochs, lr), (slow_epochs, lr / 10)):
        fit(network, loss, [inputs, labels], epochs=length, lr=rate, seed=seed, description=description)
    return network.cpu()


def n_parameters(network: nn.Module) -> int:
    """How many numbers training can change."""
    return sum(parameter.numel() for parameter in network.parameters())


class _Convolutions(TorchFunctionMode):
    """Records the input and output of each convolution, however the network's layers are arranged."""

    def __init__(self) -> None:
        super().__init__()
        self.calls: list[tuple[torch.Tensor, torch.Tensor]] = []

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        result = func(*args, **(kwargs or {}))
        if func is torch.conv2d:
            self.calls.append((args[0].clone(), result.clone()))
        return result


def maps_inside(network: nn.Module, image: torch.Tensor) -> dict[str, torch.Tensor]:
    """Each layer's (channels, height, width) maps for one (1, 1, height, width) image, by name."""
    with torch.no_grad(), _Convolutions() as recorded:
        network(image)
    if not recorded.calls:
        raise ValueError("This network ran no convolution of torch's. Build it from nn.Conv2d layers.")
    maps = {}
    for depth, (before, after) in enumerate(recorded.calls):
        maps[f"pooling {depth}" if depth else "input"] = before[0]
        maps[f"convolution {depth + 1}"] = after[0].relu()
    return maps


def portrait() -> np.ndarray:
    """(224, 224, 3) uint8: the US Navy's photograph of Grace Hopper that comes with Matplotlib."""
    with Image.open(cbook.get_sample_data("grace_hopper.jpg", asfileobj=False)) as photograph:
        return np.array(photograph.resize((224, 224), box=(0, 44, 512, 556)))


def occluded_probabilities(network: nn.Module, image: np.ndarray, size: int, stride: int) -> torch.Tensor:
    """(rows, columns, classes): an ImageNet network's probabilities with a grey square at each place."""
    clear = networks.preprocess(image)
    starts = range(0, clear.shape[-1] - size + 1, stride)
    rows = []
    for top in progress(starts, "Occluding"):
        covered = clear.repeat(len(starts), 1, 1, 1)
        for copy, left in zip(covered, starts):
            copy[:, top : top + size, left : left + size] = 0  # ImageNet's mean colour
        with torch.no_grad():
            rows.append(network(covered).softmax(dim=1))
    return torch.stack(rows)
