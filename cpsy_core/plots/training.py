"""The figures of hw1_training."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from cpsy_core.helpers.training import Examples, Neuron
from cpsy_core.plots.style import COLOURS, DASHES, GREY, chance_line, panels

Curves = Mapping[str, ArrayLike]
Paths = Mapping[str, np.ndarray]  # each is (steps + 1, 2): the weights at the start and after each step
LINE_STYLES = (*DASHES, (0, (5, 1, 1, 1, 1, 1)))


def _lines(ax: Axes, curves: Curves, first: int = 1) -> None:
    """Curves against their position, told apart by dashes as well as colour."""
    for index, (name, curve) in enumerate(curves.items()):
        values = np.asarray(curve, dtype=float)
        style = LINE_STYLES[index % len(LINE_STYLES)]
        ax.plot(first + np.arange(len(values)), values, linestyle=style, color=COLOURS[index], label=name)


def _landscape(ax: Axes, neuron: Neuron, w1: tuple[float, float], w2: tuple[float, float]) -> None:
    grid = np.stack(np.meshgrid(np.linspace(*w1, 120), np.linspace(*w2, 120)), axis=-1)
    height = np.sqrt(neuron.excess_loss(grid))
    ax.contour(grid[..., 0], grid[..., 1], height, levels=12, colors="0.82", linewidths=0.8, zorder=0)
    ax.plot(*neuron.optimum, "*", color="black", markeredgecolor="white", markersize=11, zorder=5)
    ax.set(xlim=w1, ylim=w2, xlabel="weight $w_1$", ylabel="weight $w_2$", aspect="equal")


def batch_sizes(neuron: Neuron, paths: Paths, n_epochs: int) -> None:
    """Each path on the loss's contours, and the loss of each against epochs."""
    figure, axes = panels(len(paths) + 1, width=3.2, height=3.4)
    for index, (ax, (name, path)) in enumerate(zip(axes, paths.items())):
        _landscape(ax, neuron, (-1.2, 1.4), (-0.9, 1.5))
        ax.plot(*path.T, ".-", color=COLOURS[index], linewidth=1, markersize=3)
        ax.set_title(f"{name}\n{len(path) - 1} steps", fontsize=10)
        epochs = np.linspace(0, n_epochs, len(path))
        axes[-1].semilogy(epochs, neuron.loss(path), color=COLOURS[index], label=name)
    chance_line(axes[-1], float(neuron.loss(neuron.optimum)), "lowest possible")
    axes[-1].set(xlabel="epoch", ylabel="loss on all examples")
    axes[-1].legend(fontsize=8, loc="upper left", bbox_to_anchor=(1, 1))
    figure.suptitle("A simulated neuron with two weights. The star marks the lowest loss")


def schedules(rates: Curves, shown_steps: int) -> None:
    """The first `shown_steps` rates of each schedule, and the running sums of all rates and their squares."""
    _, (shape, total, squares) = panels(3, width=3.8)
    _lines(shape, {name: np.asarray(curve)[:shown_steps] for name, curve in rates.items()}, first=0)
    shape.set(xlabel="step $t$", ylabel=r"learning rate $\eta_t$", title="The schedules")
    for ax, power, title in ((total, 1, "Sum of the rates"), (squares, 2, "Sum of their squares")):
        sums = {name: np.cumsum(np.power(curve, power)) for name, curve in rates.items()}
        _lines(ax, sums)
        # A sum that keeps growing fast leaves by the top, so that the slow ones can be read.
        top = 2 * np.median([curve[-1] for curve in sums.values()])
        ax.set(xscale="log", ylim=(0, top), xlabel="steps so far", title=title)
    total.set_ylabel(r"$\sum \eta_t$")
    squares.set_ylabel(r"$\sum \eta_t^2$")
    total.legend(fontsize=8)


def settling(neuron: Neuron, late_paths: Paths, distances: Mapping[str, float]) -> None:
    """Where the late steps of each run fall, on the same axes."""
    figure, axes = panels(len(late_paths), width=2.4, height=3.4, sharey=True, squeeze=False)
    w1, w2 = neuron.optimum
    for index, (ax, (name, path)) in enumerate(zip(axes.flat, late_paths.items())):
        _landscape(ax, neuron, (w1 - 0.25, w1 + 0.25), (w2 - 0.25, w2 + 0.25))
        ax.plot(*path.T, ".", color=COLOURS[index], markersize=3)
        ax.set_title(f"{name}\nmean distance {distances[name]:.3f}", fontsize=10)
        ax.label_outer()
    figure.suptitle("The weights late in training (simulated neuron). The star marks the lowest loss")


def valley(neuron: Neuron, paths: Paths) -> None:
    """One row per path, with its travel along w2, and all their losses beside them."""
    figure, grid = panels(2, len(paths), width=5.2, height=2.0, squeeze=False, width_ratios=[3, 2])
    for ax in grid[:, 1]:
        ax.remove()
    losses = figure.add_subplot(grid[0, 0].get_gridspec()[:, 1])
    for index, (ax, (name, path)) in enumerate(zip(grid[:, 0], paths.items())):
        _landscape(ax, neuron, (-0.7, 1.5), (-0.25, 0.35))
        drawable = np.where(np.abs(path) < 1000, path, np.nan)  # a diverging run outgrows the renderer
        ax.plot(*drawable.T, ".-", color=COLOURS[index], linewidth=1, markersize=3)
        travel = np.abs(np.diff(path[:, 1])).sum()
        ax.set_title(f"{name}: up-and-down travel {travel:.2g}", fontsize=10)
    excess = {name: neuron.excess_loss(path) for name, path in paths.items()}
    _lines(losses, {name: curve / curve[0] for name, curve in excess.items()}, first=0)
    chance_line(losses, 0.01, "1% of the start")
    losses.set(yscale="log", ylim=(1e-4, 10), xlabel="step", ylabel="excess loss / its starting value")
    losses.spines[["top", "right"]].set_visible(False)
    losses.legend(fontsize=8)
    figure.suptitle("The narrow valley (simulated neuron)")


def steps_to_target(rates: np.ndarray, steps: Curves, limit: int) -> None:
    """Steps needed at each learning rate. Infinity, for a run that never arrives, is left blank."""
    _, ax = panels(width=7.5)
    for (name, counts), marker in zip(steps.items(), "os^"):
        fewest = np.min(counts)
        note = f"at best {fewest:.0f}" if np.isfinite(fewest) else f"over {limit}"
        ax.plot(rates, counts, marker, markersize=4, label=f"{name}: {note}")
    ax.set(xscale="log", xlim=(rates.min() / 1.2, rates.max() * 1.2), ylim=(0, limit))
    ax.set(xlabel="learning rate", ylabel="steps until the excess loss\nstays below 1%")
    ax.set_title(f"No marker: not settled after {limit} steps", fontsize=10)
    ax.legend(fontsize=8, loc="upper left", bbox_to_anchor=(1, 1))


def start_up(step_lengths: Curves) -> None:
    _, ax = panels(width=5.5)
    _lines(ax, step_lengths)
    ax.set(xscale="log", xlabel="step $t$", ylabel=r"length of the step / $\eta$", ylim=(0, None))
    ax.set_title("Adam under a constant gradient")
    ax.legend()


def penalty_strength(lambdas: np.ndarray, minima: np.ndarray, trained: Paths) -> None:
    """The length of the weights at each lambda: at the penalised loss's minimum, and after training."""
    _, ax = panels(width=5.5)
    ax.plot(lambdas, np.linalg.norm(minima, axis=1), color=GREY, label=r"minimum of $L + \lambda\|w\|^2$")
    for (name, weights), marker in zip(trained.items(), "os^"):
        ax.plot(lambdas, np.linalg.norm(weights, axis=1), marker, label=name)
    ax.set(xscale="log", xlabel=r"penalty $\lambda$", ylabel=r"length of the weights $\|w\|$")
    ax.set_title("Coupled decay on the simulated neuron")
    ax.legend()


def decay(runs: Mapping[str, Curves]) -> None:
    """One panel per kind of decay, with one curve per group of weights."""
    _, axes = panels(len(runs), sharey=True, squeeze=False)
    for ax, (title, curves) in zip(axes.flat, runs.items()):
        _lines(ax, curves, first=0)
        ax.set(xlabel="step", title=title)
        ax.legend()
    axes[0, 0].set_ylabel("mean weight")


def decision_maps(examples: Examples, classifiers: Mapping[str, Callable[[np.ndarray], np.ndarray]]) -> None:
    """Shade the plane by the class, 0 or 1, that each classifier gives to (n, 2) points."""
    _, axes = panels(len(classifiers), width=3.2, height=3.3, sharey=True, squeeze=False)
    x1, x2 = np.meshgrid(*2 * [np.linspace(-2, 2, 200)])
    for ax, (title, classify) in zip(axes.flat, classifiers.items()):
        classes = np.reshape(classify(np.column_stack([x1.ravel(), x2.ravel()])), x1.shape)
        ax.contourf(x1, x2, classes, levels=[-0.5, 0.5, 1.5], colors=[COLOURS[0], COLOURS[1]], alpha=0.25)
        for label, marker in enumerate("os"):
            points = examples.inputs[examples.labels == label]
            ax.plot(*points.T, marker, color=COLOURS[label], mec="black", ms=10, label=f"class {label}")
        ax.set(xlabel="input $x_1$", ylabel="input $x_2$", aspect="equal")
        ax.set_title(title, fontsize=10)
        ax.label_outer()
    axes[0, 0].legend(loc="lower center", ncols=2, fontsize=8, markerscale=0.7)


def readouts(accuracies: Mapping[str, Sequence[float]], n_classes: int, title: str) -> None:
    """Each readout's training and test accuracy."""
    _, ax = panels(width=7, height=3.4)
    places = np.arange(len(accuracies))
    for column, (name, hatch) in enumerate((("training images", ""), ("test images", "//"))):
        heights = [pair[column] for pair in accuracies.values()]
        bars = ax.bar(places + 0.38 * (column - 0.5), heights, 0.36, label=name, hatch=hatch, ec="white")
        ax.bar_label(bars, fmt="%.2f")
    chance_line(ax, 1 / n_classes)
    ax.set_xticks(places, list(accuracies))
    ax.set(ylim=(0, 1.1), ylabel="accuracy (share correct)", title=title)
    ax.legend(loc="upper left", bbox_to_anchor=(1, 1))


def sweep(
    curves: Mapping[float, Sequence[float]], final_losses: Mapping[float, float], n_classes: int
) -> None:
    """Each learning rate's training loss by epoch, and its final validation loss."""
    _, (training, final) = panels(2, width=5, height=3.5)
    names = {
        rate: f"{rate:g}" + ("" if np.isfinite(loss) else " (diverged)")
        for rate, loss in final_losses.items()
    }
    finite = [loss for loss in final_losses.values() if np.isfinite(loss)]
    top = 1.4 * max([np.log(n_classes), *finite])
    # NaN would leave no line at all, so a run that explodes is drawn leaving by the top.
    _lines(training, {names[rate]: np.fmin(curve, 2 * top) for rate, curve in curves.items()}, first=0)
    training.set(ylim=(0, 1.12 * top), xlabel="epoch", ylabel="training loss (nats)")
    for index, (rate, loss) in enumerate(final_losses.items()):
        marker, text = ("o", f"{loss:.2f}") if np.isfinite(loss) else ("X", "diverged")
        final.plot(rate, min(loss, top), marker, color=COLOURS[index], markersize=9)
        final.annotate(text, (rate, min(loss, top)), (0, 8), textcoords="offset points", ha="center")
    final.set(xscale="log", ylim=(0, 1.12 * top), xmargin=0.12)
    final.set(xlabel="learning rate", ylabel="final validation loss (nats)")
    chance_line(training, np.log(n_classes), "guessing")
    chance_line(final, np.log(n_classes), "guessing")
    training.legend(title="learning rate", fontsize=8, loc="upper right", ncols=3)


def learning_curves(
    training: np.ndarray, validation: np.ndarray, best_epochs: Sequence[int], n_classes: int
) -> None:
    """`training` and `validation` are (epochs, 2): loss and accuracy. `best_epochs` has one for each."""
    _, axes = panels(2, width=5, height=3.5)
    measures = (("loss (nats)", np.log(n_classes)), ("accuracy (share correct)", 1 / n_classes))
    for column, (ax, (label, chance), best) in enumerate(zip(axes, measures, best_epochs)):
        _lines(ax, {"training (some labels wrong)": training[:, column], "validation": validation[:, column]})
        ax.axvline(best, color="black", linestyle=":", label=f"best: epoch {best}")
        chance_line(ax, chance, "guessing")
        ax.set(xscale="log", xlabel="epoch", ylabel=label, ylim=(0, None))
        ax.legend(fontsize=8, ncols=2, loc="lower center", bbox_to_anchor=(0.5, 1))
