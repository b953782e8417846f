"""Figures for the convolution assignment."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import torch
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle
from matplotlib.ticker import PercentFormatter

from cpsy_core.plots.style import COLOURS, chance_line, panels

MARKERS = "os^D"
Curves = Mapping[str, Any]


def _picture(ax: Axes, values: Any, **options: Any) -> Any:
    ax.set(xticks=[], yticks=[])
    ax.spines[:].set_visible(False)
    return ax.imshow(torch.as_tensor(values).detach().numpy(), **{"cmap": "gray", **options})


def edge_maps(rows: Mapping[str, tuple[torch.Tensor, torch.Tensor]]) -> None:
    """Each row is a (1, 1, h, w) image beside its (1, 2, h, w) maps from the two edge filters."""
    figure, axes = panels(3, len(rows), 2.3, 2.1, squeeze=False)
    for row, (name, (image, maps)) in zip(axes, rows.items()):
        _picture(row[0], image[0, 0], vmin=0, vmax=1)
        row[0].set_ylabel(name)
        for ax, values in zip(row[1:], maps[0]):
            drawn = _picture(ax, values, cmap="RdBu_r", vmin=-1, vmax=1)
    for ax, title in zip(axes[0], ("Image", "Vertical edges", "Horizontal edges")):
        ax.set_title(title, fontsize=10)
    figure.colorbar(drawn, ax=axes, label="Response", shrink=0.8)


def windows(image: torch.Tensor, names: Sequence[str], sizes: Sequence[int]) -> None:
    """Squares as large as each layer's receptive field, drawn at the centre of a (1, 1, h, w) image."""
    _, axes = panels(len(names), 1, 1.9, 2.3)
    centre = (image.shape[-1] - 1) / 2
    reach = max(*sizes, image.shape[-1]) / 2 + 0.5
    for ax, name, size in zip(axes, names, sizes):
        _picture(ax, image[0, 0])
        corner = np.floor(centre - size / 2) + 0.5
        ax.add_patch(Rectangle((corner, corner), size, size, fill=False, color=COLOURS["orange"], lw=2))
        ax.set(xlim=(centre - reach, centre + reach), ylim=(centre + reach, centre - reach))
        ax.set_title(f"{name}\n{size} × {size} pixels", fontsize=10)


def layers(maps: Mapping[str, torch.Tensor], probabilities: torch.Tensor, n_shown: int = 8) -> None:
    """The most active of each layer's (channels, h, w) maps, and the (10,) probabilities that follow."""
    figure, whole = panels(1, 1, 11, 1.05 * len(maps) + 0.4)
    whole.remove()
    left, right = figure.subfigures(1, 2, squeeze=False, width_ratios=(3, 1))[0]
    left.suptitle("The most active maps of each layer (black is 0; each row has one scale)", fontsize=11)
    for row, (name, stack) in zip(left.subplots(len(maps), n_shown), maps.items()):
        # Pooling keeps each map's peak, so a pooled map is drawn below the map that it came from.
        liveliest = stack.amax(dim=(1, 2)).argsort(descending=True)[:n_shown]
        for ax, channel in zip(row, liveliest):
            _picture(ax, stack[channel], vmin=0, vmax=float(stack.max()))
        for ax in row[len(liveliest) :]:
            ax.set_axis_off()
        row[0].set_ylabel(f"{name}\n{' × '.join(map(str, stack.shape))}", rotation=0, ha="right", va="center")
    ax = right.subplots()
    ax.barh(range(len(probabilities)), probabilities.detach().numpy(), color=COLOURS["blue"])
    ax.set(xlabel="Probability", ylabel="Digit", yticks=range(len(probabilities)), xlim=(0, 1))
    ax.invert_yaxis()


def accuracy_curves(ax: Axes, amounts: Sequence[float], curves: Curves, xlabel: str) -> None:
    """One line per network on `ax`, above the chance level for ten digits."""
    for marker, (name, accuracies) in zip(MARKERS, curves.items()):
        ax.plot(amounts, accuracies, marker=marker, markersize=4, label=name, clip_on=False)
    chance_line(ax, 0.1)
    ax.set(xlabel=xlabel, ylabel="Held-out accuracy", ylim=(0, 1))
    ax.yaxis.set_major_formatter(PercentFormatter(1))


def shift_curves(pixels: Sequence[int], sideways: Curves, vertical: Curves) -> None:
    """Each network's accuracy against horizontal and vertical shifts."""
    figure, (left, right) = panels(2, height=3.5)
    accuracy_curves(left, pixels, sideways, "Shift to the right (pixels)")
    accuracy_curves(right, pixels, vertical, "Shift downward (pixels)")
    figure.legend(*left.get_legend_handles_labels(), loc="outside upper center", ncols=3, frameon=False)


def rotation_curves(degrees: Sequence[int], curves: Curves) -> None:
    """Each network's accuracy against the angle of rotation."""
    figure, ax = panels(width=7.5, height=3.5)
    accuracy_curves(ax, degrees, curves, "Rotation, anticlockwise (degrees)")
    ax.set_xticks(range(0, max(degrees) + 1, 45))
    figure.legend(loc="outside upper center", ncols=4, frameon=False)


def orientation_channels(rows: Mapping[str, tuple[torch.Tensor, torch.Tensor]]) -> None:
    """Each row is a (1, 1, h, w) image beside the (4, h, w) orientation channels of one filter."""
    figure, axes = panels(5, len(rows), 1.9, 1.9, squeeze=False)
    for row, (name, (image, channels)) in zip(axes, rows.items()):
        _picture(row[0], image[0, 0])
        row[0].set_ylabel(name)
        for ax, values in zip(row[1:], channels):
            drawn = _picture(ax, values.relu(), cmap="viridis", vmin=0, vmax=1)
    for ax, title in zip(axes[0], ("Image", *(f"Filter at {90 * turn}°" for turn in range(4)))):
        ax.set_title(title, fontsize=10)
    figure.colorbar(drawn, ax=axes, label="Response after ReLU", shrink=0.8)


def answers_given(images: torch.Tensor, answers: Mapping[str, torch.Tensor], title: str) -> None:
    """The first 12 of (n, 1, h, w) images, and how often each network gave each of its (n,) answers."""
    figure, (left, right) = panels(2, width_ratios=(2, 3))
    _picture(left, torch.cat([torch.cat(list(row), dim=1) for row in images[:12, 0].split(4)]))
    left.set_title(title, fontsize=10)
    width = 0.8 / len(answers)
    for place, (name, given) in enumerate(answers.items()):
        shares = np.bincount(given.numpy(), minlength=10) / len(given)
        right.bar(np.arange(10) - 0.4 + (place + 0.5) * width, shares, width, label=name)
    right.set(xlabel="The network's answer", ylabel=f"Share of {len(images)} images")
    right.set(xticks=range(10), ylim=(0, 1))
    right.yaxis.set_major_formatter(PercentFormatter(1))
    right.legend(frameon=False, loc="upper left")


def occlusion(
    image: np.ndarray, maps: Mapping[str, tuple[float, torch.Tensor]], size: int, stride: int
) -> None:
    """For each class: its probability for the clear image, and (rows, columns) with a square covered."""
    figure, axes = panels(1 + len(maps), 1, 3.7, 3.3)
    _picture(axes[0], image)
    axes[0].add_patch(Rectangle((-0.5, -0.5), size, size, color="grey"))
    axes[0].set_title("The square at its first place", fontsize=10)
    for ax, (name, (clear, covered)) in zip(axes[1:], maps.items()):
        change = covered - clear
        peak = float(change.abs().max())
        # Each cell is drawn where the centre of the square was.
        start = (size - stride) / 2
        end = start + stride * len(covered)
        drawn = _picture(ax, change, cmap="RdBu_r", vmin=-peak, vmax=peak, extent=(start, end, end, start))
        _picture(ax, image.mean(axis=2), alpha=0.3)
        ax.set_title(f"“{name}”: {clear:.2f} uncovered", fontsize=10)
        figure.colorbar(drawn, ax=ax, label="Change in probability", shrink=0.75)
