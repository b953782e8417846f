"""Figures of the assignment on regularization."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.ticker import LogLocator

from cpsy_core.helpers.generalization import NOISE_SD, sine
from cpsy_core.helpers.moons import MoonNetworks
from cpsy_core.helpers.regularization import ReadoutRun
from cpsy_core.plots.style import COLOURS, DASHES, GREY, chance_line, panels

TRAINING, HELD_OUT, CHOSEN = COLOURS["blue"], COLOURS["vermilion"], COLOURS["green"]


def curves(x: np.ndarray, y: np.ndarray, models: Mapping[str, Callable[[np.ndarray], np.ndarray]]) -> None:
    """One panel for each model, under its title, with the training points and the true curve."""
    grid = np.linspace(0, 1, 300)
    width = 4.8 if len(models) == 1 else 2.9
    _, axes = panels(len(models), width=width, sharey=True, squeeze=False)
    for ax, (title, predict) in zip(axes.flat, models.items()):
        ax.plot(grid, sine(grid), "--", color=GREY, label="true curve")
        ax.plot(grid, predict(grid), color=HELD_OUT, label="fit")
        ax.plot(x, y, "o", color=TRAINING, label="training points")
        ax.set(xlabel="x", ylim=(-2, 2))
        ax.set_title(title, fontsize=10)
    axes[0, 0].set_ylabel("y (simulated)")
    axes[0, -1].legend(fontsize=8, loc="upper right")


def two_paths(steps: np.ndarray, by_steps: np.ndarray, lambdas: np.ndarray, by_lambda: np.ndarray) -> None:
    """Each row of `by_steps` and `by_lambda` is a training RMSE, a test RMSE and a weight norm."""
    _, (descent, ridge, both) = panels(3, width=3.8, sharey=True)
    for ax, settings, path in ((descent, steps, by_steps), (ridge, lambdas, by_lambda)):
        ax.semilogx(settings, path[:, 0], "--", color=TRAINING, label="training")
        ax.semilogx(settings, path[:, 1], color=HELD_OUT, label="test")
    descent.set(xlabel="steps of gradient descent", ylabel="RMSE", title="No penalty, stopped early")
    ridge.set(xlabel="penalty λ (falling)", title="Ridge, solved exactly")
    ridge.invert_xaxis()
    both.semilogx(by_steps[:, 2], by_steps[:, 1], color=COLOURS["black"], label="stopped early")
    both.semilogx(by_lambda[:, 2], by_lambda[:, 1], "-.", color=COLOURS["orange"], label="ridge")
    both.set(xlabel="weight norm ‖w‖", title="Test error of both")
    for ax in (descent, ridge, both):
        chance_line(ax, NOISE_SD, "noise alone")
        ax.legend(fontsize=8)


def weight_growth(runs: Mapping[str, ReadoutRun]) -> None:
    _, (norm, train, test) = panels(3, width=3.8)
    for (name, run), style in zip(runs.items(), DASHES):
        norm.semilogx(run.steps, run.norm, style, label=name)
        train.loglog(run.steps, run.train_loss, style)
        test.semilogx(run.steps, run.test_loss, style)
    norm.set(xlabel="gradient steps", ylabel="weight norm ‖w‖")
    train.set(xlabel="gradient steps", ylabel="training cross-entropy (nats)")
    test.set(xlabel="gradient steps", ylabel="held-out cross-entropy (nats)", ylim=(0, None))
    norm.legend()


def site_scores(scores: Mapping[str, np.ndarray]) -> None:
    """A histogram of held-out R² over the sites of each area."""
    _, axes = panels(len(scores), sharex=True, squeeze=False)
    bins = np.histogram_bin_edges(np.concatenate([[0], *scores.values()]), 20).tolist()
    for ax, (name, values) in zip(axes.flat, scores.items()):
        ax.hist(values, bins, color=TRAINING, edgecolor="white")
        ax.axvline(0, color=GREY, linestyle="--", linewidth=1, label="predicting the mean")
        ax.axvline(np.median(values), color=COLOURS["black"], label=f"median {np.median(values):.2f}")
        ax.set(xlabel="held-out $R^2$", ylabel="number of sites", title=name)
        ax.legend(fontsize=8)


def penalty_curve(lambdas: np.ndarray, loo_mse: np.ndarray, scores: np.ndarray, best_lambda: float) -> None:
    """Each row of `scores` is the training and the held-out R² at one penalty."""
    _, (choice, result) = panels(2, sharex=True)
    choice.semilogx(lambdas, loo_mse, "o-", color=COLOURS["black"], markersize=4)
    choice.set(ylabel="leave-one-out MSE (response²)", title="Choosing, on training images", yscale="log")
    result.semilogx(lambdas, scores[:, 0], "--", color=TRAINING, label="training")
    result.semilogx(lambdas, scores[:, 1], color=HELD_OUT, label="held out")
    result.set(ylabel="$R^2$", title="What the penalty does", ylim=(-1, 1.05))
    chance_line(result, 0, "predicting the mean")
    for ax in (choice, result):
        ax.axvline(best_lambda, color=CHOSEN, linestyle=":", label=f"chosen λ = {best_lambda:g}")
        ax.set_xlabel("penalty λ")
        ax.legend(fontsize=8)


def interpolation_peak(n_units: np.ndarray, scores: Mapping[str, np.ndarray], n_images: int) -> None:
    """Each penalty's held-out R² against the number of weights, drawn as an error to fit a log axis."""
    _, ax = panels(width=6.5, height=3.6)
    for (name, values), style in zip(scores.items(), DASHES):
        ax.semilogy(n_units, 1 - values, style, marker="o", markersize=3, label=name)
    ax.axvline(n_images, color=COLOURS["black"], linestyle=":", label="as many weights as images")
    chance_line(ax, 1, "predicting the mean")
    ax.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    ax.yaxis.set_major_formatter("{x:g}")
    ax.minorticks_off()
    ax.set(xlabel="ResNet-18 units in the model", ylabel="held-out error, $1 - R^2$")
    ax.set_title(f"{n_images} training images")
    ax.legend(fontsize=8)


def against_ceiling(ceilings: np.ndarray, scores: np.ndarray, site: int, name: str) -> None:
    """Each site's held-out R² against its noise ceiling, with one site marked."""
    _, ax = panels(width=4.8, height=4.4)
    ax.axline((0, 0), slope=1, color=COLOURS["black"], linewidth=1, label="a perfect model")
    ax.axline((0, 0), slope=0.5, color=GREY, linestyle=":", label="half of the ceiling")
    ax.plot(ceilings, scores, "o", color=TRAINING, markersize=4, alpha=0.7, label="a site")
    ax.plot(ceilings[site], scores[site], "D", color=HELD_OUT, label=f"site {site}")
    ax.set(xlabel="noise ceiling", ylabel="held-out $R^2$", title=name)
    ax.set(xlim=(0, 1), ylim=(min(0, scores.min() - 0.02), 1))
    ax.legend(fontsize=8, loc="upper left")


def predicted_against_recorded(fits: Mapping[str, tuple[np.ndarray, np.ndarray]]) -> None:
    """A panel for each pair of recorded and predicted responses, under its title."""
    _, axes = panels(len(fits), height=3.8, sharex=True, sharey=True, squeeze=False)
    for ax, (title, (recorded, predicted)) in zip(axes.flat, fits.items()):
        ax.plot(recorded, predicted, ".", color=HELD_OUT, alpha=0.5, markersize=4, label="a held-out image")
        ax.axline((recorded.mean(),) * 2, slope=1, color=GREY, linestyle="--", linewidth=1, label="perfect")
        ax.set(xlabel="recorded response", title=title)
    axes[0, 0].set_ylabel("predicted response")
    axes[0, -1].legend(fontsize=8, loc="upper left")


def sparsity(
    ridge: np.ndarray, lasso: np.ndarray, units_used: np.ndarray, scores: np.ndarray, ridge_score: float
) -> None:
    """The weights of two fits, and the held-out R² of L1 fits against how many units they use."""
    _, (dense, sparse, curve) = panels(3, width=3.8)
    sparse.sharey(dense)
    for ax, name, weights in ((dense, "Ridge", ridge), (sparse, "L1", lasso)):
        ax.vlines(np.arange(len(weights)), 0, weights, color=TRAINING, linewidth=1)
        ax.axhline(0, color=GREY, linewidth=0.5)
        title = f"{name}: {np.count_nonzero(weights)} of {len(weights)} units used"
        ax.set(xlabel="ResNet-18 unit", ylabel="weight (response per SD)", title=title)
    curve.plot(units_used, scores, "o-", color=HELD_OUT, markersize=4, label="L1, from strong to weak")
    curve.axhline(ridge_score, color=COLOURS["black"], linestyle=":", label="ridge")
    chance_line(curve, 0, "predicting the mean")
    curve.set(xlabel="units with a weight other than zero", ylabel="held-out $R^2$")
    curve.legend(fontsize=8)


def moons(runs: Mapping[str, MoonNetworks]) -> None:
    """For each condition, the first network's boundary, and every network's held-out loss."""
    figure, axes = panels(len(runs), 2, width=2.9, height=2.8, sharey="row", squeeze=False)
    for (boundary, losses), (name, run) in zip(axes.T, runs.items()):
        _boundary(boundary, run)
        boundary.set(title=name, xlabel="input 1")
        losses.semilogx(run.epochs, run.held_out_loss, color=GREY, linewidth=0.6, alpha=0.5)
        losses.lines[0].set_label("one network")
        losses.semilogx(run.epochs, run.held_out_loss.mean(axis=1), color=HELD_OUT, linewidth=2, label="mean")
        chance_line(losses, np.log(2))
        losses.set_xlabel("epoch")
    axes[0, 0].set_ylabel("input 2")
    axes[1, 0].set(ylabel="held-out loss (nats)", ylim=(0, 2.5))
    axes[1, -1].legend(fontsize=8)
    figure.legend(*axes[0, 0].get_legend_handles_labels(), loc="outside upper center", ncols=3, fontsize=9)


def remedies(experiments: Mapping[str, Mapping[str, MoonNetworks]]) -> None:
    """A column for each experiment: each remedy's held-out loss and weight norm, over its networks."""
    _, axes = panels(len(experiments), 2, height=2.6, sharex=True, sharey="row", squeeze=False)
    for (losses, norms), (title, runs) in zip(axes.T, experiments.items()):
        for (name, run), style in zip(runs.items(), DASHES):
            for ax, values in ((losses, run.held_out_loss), (norms, run.weight_norm)):
                (mean,) = ax.semilogx(run.epochs, values.mean(axis=1), style, label=name)
                ax.fill_between(run.epochs, values.min(1), values.max(1), fc=mean.get_color(), alpha=0.15)
        losses.set_title(title)
        norms.set_xlabel("epoch")
    axes[0, 0].set(ylabel="held-out loss (nats)", ylim=(0, 1))
    axes[1, 0].set(ylabel="weight norm ‖w‖", ylim=(0, None))
    axes[1, 0].legend(fontsize=8, title="mean and range", title_fontsize=8)


def _boundary(ax: Axes, run: MoonNetworks) -> None:
    across, up = np.meshgrid(np.linspace(-1.6, 2.6, 120), np.linspace(-1.1, 1.6, 80))
    probability = run.probability(np.c_[across.ravel(), up.ravel()])[0].reshape(across.shape)
    colours = [COLOURS["blue"], COLOURS["orange"]]
    shades = LinearSegmentedColormap.from_list("moons", [colours[0], "white", colours[1]])
    ax.contourf(across, up, probability, np.linspace(-1e-6, 1 + 1e-6, 12), cmap=shades, alpha=0.4)
    points, labels = run.points[0], run.labels[0]
    for label, marker in enumerate("o^"):
        x, y = points[labels == label].T
        ax.plot(x, y, marker, color=colours[label], markersize=4, label=f"label {label}")
    ax.plot(*points[run.flipped].T, "ko", markersize=8, fillstyle="none", mew=0.7, label="label flipped")


def digit_rows(rows: Mapping[str, np.ndarray]) -> None:
    """A labelled row for each batch of digits, grey (n, h, w) or coloured (n, h, w, 3)."""
    _, axes = panels(1, len(rows), width=7, height=0.85, squeeze=False)
    for ax, (name, digits) in zip(axes.flat, rows.items()):
        strip = np.hstack(list(digits))
        ax.imshow(strip / strip.max(), cmap="gray", interpolation="nearest")
        ax.set(xticks=[], yticks=[])
        ax.set_ylabel(name, rotation=0, ha="right", va="center")


def accuracies(
    experiments: Mapping[str, Mapping[str, Sequence[float]]], tests: Sequence[Sequence[str]]
) -> None:
    """A panel for each experiment: for each way to train, a bar for each of its `tests`."""
    ratios = [len(results) for results in experiments.values()]
    _, axes = panels(len(experiments), width=5, height=3.6, sharey=True, squeeze=False, width_ratios=ratios)
    for ax, (title, results), names in zip(axes.flat, experiments.items(), tests):
        places, width = np.arange(len(results)), 0.8 / len(names)
        for index, (name, heights) in enumerate(zip(names, zip(*results.values()))):
            bars = ax.bar(places - 0.4 + (index + 0.5) * width, heights, width, label=name)
            ax.bar_label(bars, fmt="%.2f", fontsize=8)
        chance_line(ax, 0.1).set_zorder(2)
        ax.set_xticks(places, list(results))
        ax.set(title=title, xlabel="augmentation in training", ylim=(0, 1.2), yticks=np.linspace(0, 1, 6))
        ax.legend(fontsize=8, ncols=3, columnspacing=1, loc="upper center", frameon=False)
    axes[0, 0].set_ylabel("held-out accuracy")
