"""Figures of receptive fields, tuning, selectivity and ablation. They draw what they are given."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes

from cpsy_core.data import SimpleCells
from cpsy_core.plots.style import COLOURS, DASHES, GREY, chance_line, image_grid, panels

Ablation = tuple[float, np.ndarray]  # the selective drop and the random drops


def _field(ax: Axes, values: np.ndarray, title: str = "", peak: float | None = None) -> None:
    peak = peak or float(np.abs(values).max()) or 1.0
    ax.imshow(values, cmap="RdBu_r", vmin=-peak, vmax=peak, interpolation="nearest")
    ax.set(xticks=[], yticks=[])
    ax.spines[:].set(visible=True, color=GREY)
    ax.set_title(title, fontsize=10)


def fields(images: Sequence[np.ndarray], titles: Sequence[str] | None = None, title: str = "") -> None:
    """Grey images in red (positive) and blue (negative), or colour filters around mid-grey."""
    image_grid(images, titles, columns=8 if titles else 16, title=title, signed=True)


def field_and_profile(field: np.ndarray, title: str = "") -> None:
    """A field with pixel axes, and its weights along the middle row."""
    _, (left, right) = panels(2, width=3.8)
    middle = len(field) // 2
    left.imshow(field, cmap="RdBu_r", vmin=-1, vmax=1)
    left.axhline(middle, color=GREY, linestyle=":")
    left.set(xlabel="x (column)", ylabel="y (row)", title=title)
    right.axhline(0, color=GREY, linewidth=0.8)
    right.plot(field[middle], marker=".")
    right.set(xlabel="x (column)", ylabel="weight", ylim=(-1.05, 1.05), title="Along the dotted row")


def four_phases(phases: np.ndarray, responses: Mapping[str, np.ndarray]) -> None:
    """One panel of bars for each kind of response, with its mean over the phases."""
    _, axes = panels(len(responses), sharey=True, squeeze=False)
    for index, (ax, (name, values)) in enumerate(zip(axes.flat, responses.items())):
        ax.bar([f"{phase:.0f}" for phase in np.degrees(phases)], values, color=COLOURS[index])
        ax.axhline(0, color="black", linewidth=0.8)
        chance_line(ax, float(np.mean(values)), f"mean {round(float(np.mean(values)), 2) + 0:.2f}")
        ax.set(xlabel="phase of the grating (degrees)", title=name)
        ax.legend(loc="lower left")
    axes[0, 0].set_ylabel("response / largest response")


def phase_curves(phases: np.ndarray, responses: Mapping[str, np.ndarray]) -> None:
    _, ax = panels(width=6.5)
    for style, (name, values) in zip(DASHES, responses.items()):
        ax.plot(np.degrees(phases), values / np.max(values), style, label=name)
    ax.set(xlabel="phase of the grating (degrees)", ylabel="response / largest response")
    ax.set_xticks(range(0, 361, 90))
    ax.legend(loc="center left", bbox_to_anchor=(1, 0.5))


def tuning(
    images: Sequence[np.ndarray], thetas: np.ndarray, curves: np.ndarray, titles: Sequence[str]
) -> None:
    """Each field above its tuning curve, which is scaled to its peak."""
    width = min(2.3, 11 / len(images))
    _, axes = panels(len(images), 2, width=width, height=width + 0.35, squeeze=False, sharey="row")
    for (top, bottom), image, curve, title in zip(axes.T, images, curves, titles):
        _field(top, image, title)
        bottom.plot(np.degrees(thetas), curve / (np.max(curve) or 1), marker=".")
        bottom.set(xlabel="θ (degrees)", xticks=[0, 90, 180], ylim=(-0.05, 1.05))
    axes[1, 0].set_ylabel("response / peak")


def index_and_width(indices: np.ndarray, widths: np.ndarray, name: str) -> None:
    _, (left, right) = panels(2)
    left.hist(indices, bins=np.linspace(0, 1, 21))
    left.set(xlabel="orientation selectivity index", ylabel="filters", title=name)
    right.scatter(indices, widths, s=18, alpha=0.7)
    right.set(xlabel="orientation selectivity index", ylabel="bandwidth (degrees)")
    right.set(xlim=(0, 1.02), ylim=(0, 93))


def fits(measured: Sequence[np.ndarray], fitted: Sequence[np.ndarray], titles: Sequence[str]) -> None:
    """Data, fit and residual in three rows. Each column has one colour scale."""
    _, axes = panels(len(measured), 3, width=1.45, height=1.5, squeeze=False)
    for column, field, fit, title in zip(axes.T, measured, fitted, titles):
        for ax, image, text in zip(column, (field, fit, field - fit), (title, "", "")):
            _field(ax, image, text, peak=float(np.abs(field).max()))
    for ax, name in zip(axes[:, 0], ("data", "fit", "residual")):
        ax.set_ylabel(name)


def shapes(cells: SimpleCells, nx: np.ndarray, ny: np.ndarray, name: str, limit: float = 1.6) -> None:
    """Ringach's plot. Filters beyond `limit` are drawn on the edge, as triangles."""
    figure, ax = panels(width=5.6, height=6.2)
    beyond = (nx > limit) | (ny > limit)
    ax.plot([0, limit], [0, limit], ":", color=GREY, label="round window")
    ax.scatter(cells.nx, cells.ny, s=16, marker="s", color=GREY, label=f"{len(cells.nx)} V1 simple cells")
    hollow = {"facecolors": "none", "edgecolors": COLOURS["green"], "linewidths": 1.4}
    ax.scatter(nx[~beyond], ny[~beyond], label=f"{name}: {len(nx)} good fits", **hollow)
    if beyond.any():
        edge = np.minimum([nx[beyond], ny[beyond]], limit)
        ax.scatter(*edge, marker="^", label=f"{beyond.sum()} of them beyond the axes", **hollow)
    ax.set_xlabel("$n_x$: width across the stripes (cycles)")
    ax.set_ylabel("$n_y$: length along the stripes (cycles)")
    ax.set(xlim=(0, limit + 0.04), ylim=(0, limit + 0.04), aspect="equal")
    figure.legend(loc="outside upper center", ncols=2, fontsize=9)


def views(responses: np.ndarray, objects: np.ndarray, titles: Sequence[str]) -> None:
    """One panel for each column of `responses`: a dot per image, and a bar at each object's median."""
    _, axes = panels(len(titles), width=5, sharey=True, squeeze=False)
    for ax, site, title in zip(axes.flat, responses.T, titles):
        groups = sorted((site[objects == name] for name in np.unique(objects)), key=np.median)
        for rank, group in enumerate(groups, 1):
            ax.plot(np.full(len(group), rank), group, ".", color=COLOURS["sky"], markersize=2)
            ax.hlines(np.median(group), rank - 0.5, rank + 0.5, color="black", zorder=3)
        ax.set(xlabel="objects, in order of median response (black)", title=title)
    axes[0, 0].set_ylabel("response (normalised)")


def selectivity(populations: Mapping[str, Mapping[str, np.ndarray]]) -> None:
    """One panel for each population, with a histogram of indices for each way of grouping the images."""
    _, axes = panels(len(populations), width=3.7, squeeze=False)
    highest = max(np.max(indices) for groupings in populations.values() for indices in groupings.values())
    bins = np.linspace(0, highest, 26)
    for ax, (name, groupings) in zip(axes.flat, populations.items()):
        for style, (grouping, indices) in zip(DASHES, groupings.items()):
            label = f"{grouping}: median {np.median(indices):.2f}"
            ax.hist(indices, bins, histtype="step", linestyle=style, linewidth=1.8, label=label)
        ax.set(xlabel="selectivity index", ylabel="units", title=name)
        ax.margins(y=0.3)
        ax.legend(fontsize=9)


def shuffle_test(shuffled: np.ndarray, observed: float, title: str) -> None:
    _, ax = panels(width=6)
    ax.hist(shuffled, bins=25, color=GREY, label=f"{len(shuffled)} shuffles of the labels")
    ax.axvline(observed, color=COLOURS["vermilion"], linewidth=2, label="true labels")
    ax.set(xlabel="F", ylabel="shuffles", title=title)
    ax.margins(y=0.3)
    ax.legend(loc="upper left", ncols=2, framealpha=1)


def ablations(results: Mapping[str, Mapping[str, Ablation]]) -> None:
    """One panel for each population, with the drops of each kind of readout."""
    figure, axes = panels(len(results), height=3.6, sharey=True, squeeze=False)
    for ax, (name, readouts) in zip(axes.flat, results.items()):
        for place, (selective, random) in enumerate(readouts.values()):
            spread = place + np.linspace(-0.15, 0.15, len(random))
            ax.plot(spread, random, "o", color=COLOURS["sky"], markersize=4, label="random units removed")
            ax.plot(place, selective, "D", color=COLOURS["vermilion"], label="most selective units removed")
        chance_line(ax, 0, "no loss")
        ax.set_xticks(range(len(readouts)), [f"{kind} readout" for kind in readouts])
        ax.set(xlim=(-0.5, len(readouts) - 0.5), title=name)
    axes[0, 0].set_ylabel("drop in held-out accuracy")
    handles, labels = axes[0, 0].get_legend_handles_labels()
    once = dict(zip(labels, handles))
    figure.legend(once.values(), once.keys(), loc="outside lower center", ncols=3)


def redundancy(counts: Sequence[int], accuracies: Mapping[str, np.ndarray], chance: float) -> None:
    _, ax = panels(width=5.5)
    for marker, style, (kind, values) in zip("os", DASHES, accuracies.items()):
        ax.plot(counts, values, marker=marker, linestyle=style, label=f"{kind} readout")
    chance_line(ax, chance)
    ax.set(xlabel="identical selective units removed", ylabel="held-out accuracy", xticks=counts)
    ax.set(ylim=(0.4, 1.02), title="Simulated population")
    ax.legend(loc="center left")
