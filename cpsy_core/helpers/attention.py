"""Given helpers for the attention assignment: a convolutional rival, moved digits and a rewired graph."""

import networkx
import numpy as np
import torch
from scipy import ndimage
from torch import nn


def convolutional_rival() -> nn.Module:
    """Two layers of 5 x 5 filters and each map's maximum: about as many weights as the digit transformer."""
    return nn.Sequential(
        nn.Conv2d(1, 20, kernel_size=5, stride=2, padding=2),
        nn.SiLU(),
        nn.Conv2d(20, 36, kernel_size=5, padding=1),
        nn.AdaptiveMaxPool2d(1),
        nn.Flatten(),
        nn.Linear(36, 10),
    )


def jittered(images: torch.Tensor, reach: int, seed: int = 0) -> torch.Tensor:
    """Move each of (n, channels, h, w) images by its own random whole pixels, up to `reach` along each axis."""
    offsets = np.random.default_rng(seed).integers(-reach, reach + 1, (len(images), 2))
    moved = [ndimage.shift(image, (0, *offset), order=0) for image, offset in zip(images.numpy(), offsets)]
    return torch.from_numpy(np.stack(moved))


def rewired(adjacency: torch.Tensor, seed: int) -> torch.Tensor:
    """An undirected graph's links dealt out again at random. Every node keeps its number of links."""
    graph = networkx.from_numpy_array(adjacency.numpy())
    swaps = 10 * graph.number_of_edges()
    networkx.double_edge_swap(graph, nswap=swaps, max_tries=100 * swaps, seed=seed)
    return torch.from_numpy(networkx.to_numpy_array(graph, weight=None)).float()
