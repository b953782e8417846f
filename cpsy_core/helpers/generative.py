"""Given networks for the assignment on generative models. Images are rows of pixels."""

import math

import numpy as np
import torch
from torch import nn

from cpsy_core.helpers.fitting import fit


def number_players(n_noise: int) -> tuple[nn.Module, nn.Module]:
    """A generator of single numbers, (batch, 1), and a discriminator that gives each a logit."""

    def player(n_inputs: int) -> nn.Module:
        return nn.Sequential(*_leaky(n_inputs, 32), *_leaky(32, 32), nn.Linear(32, 1))

    return player(n_noise), player(1)


def digit_players(n_noise: int, n_pixels: int) -> tuple[nn.Module, nn.Module]:
    """A generator of images, (batch, n_pixels), and a discriminator that gives each a logit."""
    canvas = nn.Linear(256, n_pixels)
    nn.init.constant_(canvas.bias, -2)  # start dark, as most pixels of a digit are
    generator = nn.Sequential(*_normalised(n_noise, 128), *_normalised(128, 256), canvas, nn.Sigmoid())
    # Dropout keeps the discriminator from learning a few thousand real digits by heart.
    discriminator = nn.Sequential(
        *_leaky(n_pixels, 256), nn.Dropout(0.2), *_leaky(256, 128), nn.Linear(128, 1)
    )
    return generator, discriminator


def _leaky(n_inputs: int, n_outputs: int) -> list[nn.Module]:
    return [nn.Linear(n_inputs, n_outputs), nn.LeakyReLU(0.2)]


def _normalised(n_inputs: int, n_outputs: int) -> list[nn.Module]:
    return [nn.Linear(n_inputs, n_outputs), nn.BatchNorm1d(n_outputs), nn.ReLU()]


def trained_classifier(images: torch.Tensor, labels: np.ndarray, epochs: int) -> nn.Module:
    """A network that gives ten scores to a square image, trained on the device that holds `images`."""
    side = math.isqrt(images.shape[1])
    classifier = nn.Sequential(
        nn.Unflatten(1, (1, side, side)),
        nn.Conv2d(1, 24, kernel_size=6, stride=2),
        nn.Flatten(),
        nn.ReLU(),
        nn.Dropout(0.2),
        *_normalised(24 * (side // 2 - 2) ** 2, 96),
        nn.Linear(96, 10),
    ).to(images.device)

    def loss(batch: torch.Tensor, wanted: torch.Tensor) -> torch.Tensor:
        # Generated digits are often soft or faint, and that must not decide their class.
        blurred = nn.functional.avg_pool2d(batch.view(-1, 1, side, side), 3, 1, 1).flatten(1)
        blur, fade = torch.rand(2, len(batch), 1, device=batch.device)
        return nn.functional.cross_entropy(classifier(batch.lerp(blurred, blur) * (1.1 - 0.6 * fade)), wanted)

    fit(classifier, loss, [images, labels], epochs=epochs, batch_size=100, lr=2e-3, description="Classifier")
    return classifier


def nearest(queries: torch.Tensor, images: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    """For each query, the closest of `images`, and their mean squared difference per pixel."""
    distances, rows = torch.cdist(queries, images).min(dim=1)
    return images[rows], distances**2 / images.shape[1]
