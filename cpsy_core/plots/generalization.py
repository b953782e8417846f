"""Figures for the assignment on generalization. They draw numbers that the notebook has computed."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.patches import Patch
from matplotlib.ticker import LogLocator, MaxNLocator
from numpy.polynomial.polynomial import polyval

from cpsy_core.helpers.generalization import NOISE_SD, sine
from cpsy_core.plots.style import COLOURS, GREY, chance_line, log_axis, panels

TRAINING, VALIDATION, TEST = COLOURS["blue"], COLOURS["green"], COLOURS["vermilion"]
MARKERS = "osD^v"
BACKING = {"facecolor": "white", "edgecolor": "none", "pad": 1}  # keeps a chance line out of a number

Interval = tuple[float, float]


class CurveFit(NamedTuple):
    """A polynomial, the points that it was fitted to, and its two errors."""

    x: np.ndarray
    y: np.ndarray
    coefficients: np.ndarray
    train_rmse: float
    test_rmse: float


def curve_fits(fits: Sequence[CurveFit]) -> None:
    """One panel for each fit."""
    width = 2.8 if len(fits) > 1 else 5.5
    figure, axes = panels(len(fits), width=width, sharey=True, squeeze=False)
    grid = np.linspace(0, 1, 400)
    for ax, fit in zip(axes.flat, fits):
        _true_curve(ax, grid)
        ax.plot(fit.x, fit.y, "o", color=TRAINING, markersize=3.5, label="training points")
        ax.plot(grid, polyval(grid, fit.coefficients), color=COLOURS["orange"], linewidth=2, label="fit")
        ax.set_title(
            f"Degree {len(fit.coefficients) - 1}, {len(fit.x)} points\n"
            f"RMSE: training {fit.train_rmse:.2f}, test {fit.test_rmse:.2f}",
            fontsize=10,
        )
    axes[0, 0].set_ylabel("y")
    figure.legend(*axes[0, 0].get_legend_handles_labels(), loc="outside lower center", ncols=3, fontsize=9)


def many_fits(grid: np.ndarray, predictions: Mapping[int, np.ndarray], n_shown: int = 20) -> None:
    """`predictions[degree]` is (training sets, len(grid)): the first few of those curves."""
    _, axes = panels(len(predictions), width=3.4, sharey=True, squeeze=False)
    for ax, (degree, curves) in zip(axes.flat, predictions.items()):
        lines = ax.plot(grid, curves[:n_shown].T, color=TRAINING, linewidth=0.6, alpha=0.5)
        lines[0].set_label("one fit")
        ax.plot(grid, np.average(curves, 0), color=COLOURS["orange"], linewidth=2.5, label="average fit")
        _true_curve(ax, grid)
        ax.set_title(f"Degree {degree}")
    axes[0, 0].set_ylabel("y")
    axes[0, 0].legend(fontsize=8, loc="lower left")


def error_parts(parts: Mapping[int, tuple[float, float]]) -> None:
    """`parts[degree]` is (squared bias, variance)."""
    _, ax = panels(width=6, height=3.6)
    degrees = list(parts)
    squared_bias, variance = np.transpose(list(parts.values()))
    ax.plot(degrees, squared_bias, "o-", color=COLOURS["orange"], label="bias²")
    ax.plot(degrees, variance, "s-", color=COLOURS["blue"], label="variance")
    ax.plot(degrees, squared_bias + variance + NOISE_SD**2, "D-", color="black", label="expected test error")
    chance_line(ax, NOISE_SD**2, "noise")
    ax.set(xlabel="Degree of the polynomial", ylabel="Mean squared error (units of y²)", xticks=degrees)
    ax.legend()


def accuracy_by_dimension(accuracies: Mapping[int, np.ndarray], n_train: int) -> None:
    """`accuracies[dimensions]` is (training accuracy, test accuracy)."""
    _, ax = panels(width=6, height=3.6)
    dimensions = list(accuracies)
    train, test = np.transpose(list(accuracies.values()))
    ax.plot(dimensions, train, "o-", color=TRAINING, label="training")
    ax.plot(dimensions, test, "s-", color=TEST, label="test")
    chance_line(ax, 0.5)
    ax.axvline(n_train, color=GREY, linestyle=":", label="as many inputs as training points")
    log_axis(ax, dimensions, "Input dimensions")
    ax.set(ylabel="Accuracy (fraction correct)", ylim=(0.45, 1.02), title="Simulated points")
    ax.legend(fontsize=9, loc="center left")


def fold_map(folds: Sequence[tuple[np.ndarray, np.ndarray]], n: int) -> None:
    """Which of `n` rows each fold trains on and validates on. A row left white does neither."""
    roles = np.zeros((len(folds), n))
    for row, (train, validation) in zip(roles, folds):
        row[train] = 1
        row[validation] = 2
    figure, ax = panels(width=8, height=2.2)
    colours = ListedColormap(["white", COLOURS["sky"], "black"])
    edges = np.arange(n + 1) - 0.5, np.arange(len(folds) + 1) - 0.5
    ax.pcolormesh(*edges, roles, cmap=colours, vmin=0, vmax=2, edgecolors="white")
    ax.set(xlabel="Row", ylabel="Fold", yticks=range(len(folds)))
    ax.invert_yaxis()
    keys = [Patch(color=COLOURS["sky"], label="training"), Patch(color="black", label="validation")]
    figure.legend(handles=keys, loc="outside right center")


def accuracy_dots(accuracies: Mapping[str, Sequence[float]], chance: float, title: str) -> None:
    """For each condition, one dot for each repeat and a bar at their mean."""
    _, ax = panels(width=max(6, 1.9 * len(accuracies)), height=3.6)
    for place, values in enumerate(accuracies.values()):
        ax.plot(place + np.linspace(-0.15, 0.15, len(values)), values, ".", color=COLOURS["sky"])
        ax.hlines(np.mean(values), place - 0.22, place + 0.22, color="black", linewidth=2)
        ax.text(place + 0.26, float(np.mean(values)), f"{np.mean(values):.3f}", va="center", bbox=BACKING)
    chance_line(ax, chance)
    ax.set_xticks(range(len(accuracies)), list(accuracies))
    ax.set(ylabel="Accuracy (fraction correct)", ylim=(0, 1.02), xlim=(-0.5, len(accuracies) - 0.35))
    ax.set_title(title)
    ax.legend(loc="lower right")


def component_spreads(spreads: Mapping[str, tuple[np.ndarray, np.ndarray]]) -> None:
    """`spreads[title]` is the variance along each component, of the training rows and of the test rows."""
    _, axes = panels(len(spreads), sharey=True, squeeze=False)
    for ax, (title, (train, test)) in zip(axes.flat, spreads.items()):
        components = np.arange(1, len(train) + 1)
        ax.plot(components, train, "o-", color=TRAINING, markersize=4, label="training rows")
        ax.plot(components, test, "s-", color=TEST, markersize=4, label="test rows")
        ax.set(xlabel="Principal component", title=title, yscale="log")
        ax.xaxis.set_major_locator(MaxNLocator(integer=True))
        ax.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
        ax.yaxis.set_major_formatter("{x:g}")
        ax.minorticks_off()
    axes[0, 0].set_ylabel("Variance of the scores (z²)")
    axes[0, 0].legend()


def validation_curve(scores: Mapping[int, np.ndarray], chosen: int, test: float, chance: float) -> None:
    """`scores[components]` holds one accuracy for each fold."""
    _, ax = panels(width=6, height=3.6)
    settings, folds = list(scores), np.array(list(scores.values()))
    ax.plot(settings, folds, ".", color=VALIDATION, alpha=0.4)[0].set_label("one fold")
    ax.plot(settings, folds.mean(axis=1), "o-", color=VALIDATION, label="mean of the folds")
    ax.plot(chosen, test, "*", color=TEST, markersize=14, label=f"test, used once: {test:.2f}")
    chance_line(ax, chance)
    log_axis(ax, settings, "Principal components kept")
    ax.set(ylabel="Accuracy (fraction correct)", ylim=(0, 1))
    ax.legend(fontsize=9, loc="upper left")


def optimism(winners: Mapping[int, np.ndarray], n_choosing: int, chance: float) -> None:
    """`winners[candidates]` is the winner's accuracy on the images that chose it, and on fresh ones."""
    _, ax = panels(width=6, height=3.6)
    counts = list(winners)
    choosing, fresh = np.transpose(list(winners.values()))
    ax.plot(counts, choosing, "o-", color=VALIDATION, label=f"on the {n_choosing} images that chose it")
    ax.plot(counts, fresh, "s-", color=TEST, label="on fresh images")
    ax.fill_between(counts, fresh, choosing, color=GREY, alpha=0.15, label="optimism")
    log_axis(ax, counts, "Readouts tried")
    ax.set(ylabel="Winner's accuracy (fraction correct)", title=f"Chance is {chance:.3f}")
    ax.legend()


def shuffle_test(
    true: tuple[float, float], null_train: np.ndarray, null_test: np.ndarray, majority: float, p: float
) -> None:
    """`true` is the training and test accuracy with the true labels; the arrays have one value a shuffle."""
    figure, (left, right) = panels(2, width=4.8, height=3.8)
    shuffled = np.mean(null_train), np.mean(null_test)
    for index, (name, colour) in enumerate({"training": TRAINING, "test": TEST}.items()):
        places = np.array([-0.2, 0.8]) + 0.4 * index
        bars = left.bar(places, [true[index], shuffled[index]], 0.38, color=colour, label=name)
        left.bar_label(bars, fmt="%.2f", padding=-14, color="white")
    chance_line(left, majority, f"always the commoner label ({majority:.2f})")
    left.set_xticks([0, 1], ["True labels", "Shuffled labels (mean)"])
    left.set(ylabel="Accuracy (fraction correct)", ylim=(0, 1.02))
    right.hist(null_test, bins=20, color=COLOURS["sky"], label="shuffled labels")
    right.axvline(majority, color=GREY, linestyle="--", linewidth=1)
    right.axvline(true[1], color="black", linewidth=2, label=f"true labels (p = {p:.3f})")
    right.set(xlabel="Test accuracy (fraction correct)", ylabel="Shuffles")
    figure.legend(loc="outside lower center", ncols=5, fontsize=9)


def interval_widths(intervals: Mapping[int, np.ndarray], overall: float) -> None:
    """`intervals[test size]` is (test sets, 2): the low and high end for each test set."""
    _, (left, right) = panels(2, width=4.8, height=3.6)
    sizes = np.array(list(intervals))
    for size, ends in intervals.items():
        places = size * np.geomspace(0.8, 1.25, len(ends))
        left.vlines(places, ends[:, 0], ends[:, 1], color=TEST, linewidth=1)
    chance_line(left, overall, f"on all held-out images ({overall:.2f})")
    left.set(ylabel="Accuracy (fraction correct)", title="One line for each test set")
    widths = np.array([np.diff(ends).mean() for ends in intervals.values()])
    right.plot(sizes, widths, "o", color=TEST, label="measured")
    right.plot(sizes, widths[-1] * np.sqrt(sizes[-1] / sizes), ":", color=GREY, label="proportional to 1/√n")
    for size, width in zip(sizes, widths):
        right.annotate(f"{width:.2f}", (size, width), (3, 5), textcoords="offset points", fontsize=9)
    right.set(ylabel="Mean width (fraction correct)", ylim=(0, 1.15 * widths.max()), title="Interval width")
    for ax in (left, right):
        log_axis(ax, list(intervals), "Test images, n")
        ax.legend(fontsize=9)


def two_readouts(separate: Mapping[str, Interval], paired: Interval) -> None:
    """Each readout's own interval, and the interval of the first one's lead over the second."""
    _, (left, right) = panels(2, width=4.8, height=2.4)
    _interval_bars(left, separate, TEST)
    left.set(xlabel="Accuracy (fraction correct)", title="Separate intervals")
    _interval_bars(right, {"difference": paired}, COLOURS["blue"])
    right.axvline(0, color=GREY, linestyle="--", linewidth=1, label="no difference")
    right.set(xlabel="Difference in accuracy (fraction correct)", title="Paired interval")
    right.legend(fontsize=9, loc="lower right")


def few_shot_curves(accuracies: Mapping[str, Mapping[int, float]]) -> None:
    """`accuracies[representation][examples per object]` is an accuracy on pairs of objects."""
    figure, ax = panels(width=7.5, height=3.6)
    for marker, (name, curve) in zip(MARKERS, accuracies.items()):
        ax.plot(list(curve), list(curve.values()), marker=marker, label=name)
        log_axis(ax, list(curve), "Examples of each object")
    chance_line(ax, 0.5)
    ax.set(ylabel="Accuracy (fraction correct)", ylim=(0.45, 1.02))
    figure.legend(loc="outside right center", fontsize=9)


def shape_choices(image: np.ndarray, biases: Mapping[str, float], individuals: Sequence[float]) -> None:
    """A cue-conflict image, and a bar for each observer. `individuals` are drawn as dots on the first bar."""
    _, (left, right) = panels(2, width=4.8, height=3.4, width_ratios=(1, 2))
    left.imshow(image)
    left.set_title("Shape or texture?")
    left.set_axis_off()
    right.bar(list(biases), list(biases.values()), 0.6, color=COLOURS["sky"])
    for place, bias in enumerate(biases.values()):
        right.text(place, 0.04, f"{bias:.1%}", ha="center")
    right.plot(np.linspace(-0.2, 0.2, len(individuals)), individuals, "k.", label="one person")
    chance_line(right, 0.5, "no preference")
    right.set(ylabel="Shape bias (fraction of choices)", ylim=(0, 1.03))
    right.legend(fontsize=9, loc="upper center")


def _true_curve(ax: Axes, grid: np.ndarray) -> None:
    ax.plot(grid, sine(grid), "--", color="black", linewidth=1, label="true curve")
    ax.set(xlabel="x", ylim=(-2.2, 2.2))


def _interval_bars(ax: Axes, intervals: Mapping[str, Interval], colour: str) -> None:
    for place, (low, high) in enumerate(intervals.values()):
        ax.plot([low, high], [place, place], "|-", color=colour, linewidth=3, markersize=12)
        ax.text((low + high) / 2, place - 0.15, f"{low:.3f} to {high:.3f}", ha="center", fontsize=9)
    ax.set_yticks(range(len(intervals)), list(intervals))
    ax.set_ylim(len(intervals) - 0.4, -0.6)
