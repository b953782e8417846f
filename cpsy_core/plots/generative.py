"""Figures for the assignment on generative models. Images arrive as rows of pixels, in arrays or tensors."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from cpsy_core.plots.style import COLOURS, DASHES, GREY, as_array, chance_line, panels

# One for each digit: the house colours without the faint yellow, and olive, wine and indigo from Paul Tol.
DIGIT_COLOURS = (
    "#999933",
    COLOURS["purple"],
    COLOURS["green"],
    COLOURS["orange"],
    COLOURS["vermilion"],
    COLOURS["sky"],
    "#882255",
    COLOURS["black"],
    "#332288",
    COLOURS["blue"],
)


def _mosaic(ax: Axes, images: Any, columns: int) -> None:
    """Images side by side, on one scale from black at 0 to white at 1."""
    pixels = as_array(images)
    side = math.isqrt(pixels.shape[-1])
    tiles = np.pad(pixels.reshape(-1, columns, side, side), [(0, 0), (0, 0), (1, 1), (1, 1)])
    mosaic = np.vstack([np.hstack(row) for row in tiles])
    ax.imshow(mosaic, cmap="gray", vmin=0, vmax=1, interpolation="nearest")
    ax.set(xticks=[], yticks=[])


def strips(rows: Mapping[str, Any], title: str, columns: Sequence[str] = ()) -> None:
    """A labelled row of images for each entry, with `columns` written underneath."""
    images = np.stack([as_array(row) for row in rows.values()])
    n_rows, n_columns = images.shape[:2]
    _, ax = panels(width=2.9 + 0.7 * n_columns, height=0.9 + 0.7 * n_rows, layout="compressed")
    _mosaic(ax, images, n_columns)
    tile = (ax.get_xlim()[1] + 0.5) / n_columns
    ax.set_xticks(tile * (np.arange(len(columns)) + 0.5) - 0.5, columns, fontsize=9)
    ax.set_yticks(tile * (np.arange(n_rows) + 0.5) - 0.5, list(rows))
    ax.tick_params(length=0)
    ax.set_title(title, fontsize=11)


def sheets(groups: Mapping[str, Any], columns: int = 8) -> None:
    """A sheet of images for each entry. Their number must be a multiple of `columns`."""
    rows = len(next(iter(groups.values()))) // columns
    _, axes = panels(len(groups), width=0.45 * columns, height=0.45 * rows + 0.5, squeeze=False)
    for ax, (name, images) in zip(axes.flat, groups.items()):
        _mosaic(ax, images, columns)
        ax.set_title(name, fontsize=10)


def _code_map(ax: Axes, codes: np.ndarray, labels: np.ndarray) -> None:
    """Each image is drawn as its label, so that colour is never the only cue. Ringed digits mark medians."""
    for digit in np.unique(labels):
        points, colour = codes[labels == digit, :2], DIGIT_COLOURS[digit % 10]
        across, up = points[:50].T
        ax.scatter(across, up, marker=rf"$\mathbf{{{digit}}}$", s=36, linewidths=0, color=colour)
        x, y = np.median(points, axis=0)
        # All rings lie under all their digits, so that close medians cannot hide each other.
        ax.plot(x, y, "o", color="white", markeredgecolor=colour, markeredgewidth=1.5, markersize=14)
        ax.text(x, y, str(digit), size=10, ha="center", va="center_baseline")
    ax.set(xlabel="First number of the code", ylabel="Second number of the code")


def code_maps(codes: Mapping[str, Any], labels: np.ndarray, marked: Mapping[str, int]) -> None:
    """`marked` names rows of the codes to point out."""
    figure, axes = panels(len(codes), width=5.6, height=5.6, squeeze=False)
    for ax, (name, points) in zip(axes.flat, codes.items()):
        _code_map(ax, as_array(points), labels)
        for index, (label, row) in enumerate(marked.items()):
            shape, size = [("^", 11), ("D", 9)][index % 2]
            ax.plot(
                *as_array(points)[row, :2],
                shape,
                color=COLOURS["yellow"],
                markeredgecolor="black",
                markersize=size,
                zorder=5,
                label=label,
            )
        ax.set_title(name)
    figure.legend(*axes[0, 0].get_legend_handles_labels(), loc="outside lower center", ncols=2, frameon=False)
    figure.suptitle("Codes of held-out digits. Each ringed digit marks the median of its class", fontsize=11)


def codes_and_prior(codes: Mapping[str, Any]) -> None:
    """The distribution of each number of the code, against the standard normal prior."""
    _, axes = panels(len(codes), width=4.8, sharey=True, squeeze=False)
    for ax, (name, points) in zip(axes.flat, codes.items()):
        ax.axhspan(-1.96, 1.96, color=GREY, alpha=0.2, linewidth=0, label="95% of draws from the prior")
        ax.violinplot(as_array(points), showextrema=False, showmedians=True, widths=0.8)
        ax.set(title=name, xlabel="Dimension of the code")
    axes[0, 0].set_ylabel("Codes of the training digits")
    axes[0, -1].legend(frameon=False)


def code_and_drawing(codes: Any, labels: np.ndarray, point: Any, drawing: Any) -> None:
    _, (plane, picture) = panels(2, width=3.8, height=3.8, width_ratios=[3, 2])
    _code_map(plane, as_array(codes), labels)
    plane.plot(*as_array(point), "*", color="white", markeredgecolor="black", markersize=18, zorder=5)
    plane.set_title("Codes of held-out digits")
    _mosaic(picture, drawing, 1)
    picture.set_title("Decoded at the star")


def generator_signal(logits: Any, slopes: Mapping[str, Any]) -> None:
    _, ax = panels(width=5.5)
    for index, (name, values) in enumerate(slopes.items()):
        ax.plot(as_array(logits), np.abs(as_array(values)), DASHES[index % 4], label=name)
    ax.set(xlabel="Logit of a fake (left: caught; right: taken for real)", ylabel="Size of the loss's slope")
    ax.set_title("What the generator has to learn from")
    ax.set_ylim(0, 1.3)
    ax.legend(ncols=2, loc="upper center", frameon=False)


def chase(real: np.ndarray, grid: np.ndarray, snapshots: Mapping[int, tuple[np.ndarray, np.ndarray]]) -> None:
    """Each snapshot is generated temperatures, and the discriminator's belief in "real" along `grid`."""
    steps = list(snapshots)
    shown = [steps[round(share * (len(steps) - 1))] for share in (0.01, 0.035, 0.1, 1)]
    bins = np.linspace(grid[0], grid[-1], 31)
    _, axes = panels(4, 2, width=2.7, height=2.2, sharex=True, sharey="row", height_ratios=[3, 2])
    for (histogram, belief), step in zip(axes.T, shown):
        fakes, probabilities = snapshots[step]
        for days, name, kind in [(real, "real", "stepfilled"), (fakes, "generated", "step")]:
            shares = np.full(len(days), 100 / len(days))
            histogram.hist(days, bins, weights=shares, histtype=kind, linewidth=1.8, label=name)
        histogram.set(title=f"After {step} steps", ylim=(0, 25))
        belief.plot(grid, probabilities, color="black")
        chance_line(belief, 0.5, "cannot tell")
        belief.set(xlabel="Daily mean (°C)", ylim=(0, 1))
    axes[0, 0].set_ylabel("Days (%)")
    axes[1, 0].set_ylabel("Discriminator's P(real)")
    for ax in axes[:, -1]:
        ax.legend(fontsize=9)


def game_history(real: np.ndarray, fakes: Mapping[int, np.ndarray], losses: np.ndarray) -> None:
    """`fakes` holds generated temperatures by step, and `losses` is (steps, 2), the discriminator's first."""
    _, (spread, loss) = panels(2, width=5.2)
    low, middle, high = np.percentile(list(fakes.values()), [10, 50, 90], axis=1)
    steps, colour = list(fakes), COLOURS["orange"]
    spread.fill_between(steps, low, high, color=colour, alpha=0.3, label="generated: 10 to 90%")
    spread.plot(steps, middle, color=colour, label="median")
    levels = np.percentile(real, [10, 50, 90])
    spread.hlines(levels, 0, max(fakes), color=COLOURS["blue"], linestyle="--", label="real")
    spread.set(xlabel="Step", ylabel="Daily mean (°C)", ymargin=0.25)
    spread.legend(ncols=3, fontsize=8, loc="upper center", frameon=False)
    for index, name in enumerate(["discriminator", "generator"]):
        loss.plot(losses[:, index], linewidth=0.8, color=COLOURS[2 + index], label=name)
    loss.set(xlabel="Step", ylabel="Loss (nats)", ymargin=0.25)
    loss.legend(ncols=2, fontsize=8, loc="upper center", frameon=False)


def class_counts(counts: Mapping[str, Any]) -> None:
    """The band is where 95% of counts would fall if every class were equally likely."""
    _, axes = panels(len(counts), width=3.7, squeeze=False)
    tallest = max(as_array(values).max() / as_array(values).mean() for values in counts.values())
    for ax, (name, values) in zip(axes.flat, counts.items()):
        heights = as_array(values)
        even = heights.mean()
        margin = 1.96 * math.sqrt(even * (1 - 1 / len(heights)))
        band = even - margin, even + margin
        ax.axhspan(*band, color=GREY, alpha=0.25, linewidth=0, label="even, ± chance (95%)")
        ax.bar_label(ax.bar(range(len(heights)), heights, width=0.6, color=COLOURS["sky"]), fontsize=8)
        ax.set(
            title=f"{name}: {heights.sum():,.0f} images",
            xlabel="The classifier's answer",
            xticks=range(len(heights)),
        )
        ax.set_ylim(0, 1.2 * tallest * even)
    axes[0, 0].set_ylabel("Images")
    axes[0, 0].legend(loc="upper left", fontsize=9, frameon=False)
