"""Figures for the assignment on sequences."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes

from cpsy_core.data import Temperatures
from cpsy_core.plots.style import COLOURS, DASHES, GREY, chance_line, log_axis, panels

RMSE = "Test RMSE (°C)"
# A model has one colour in every figure. The forecasters start as the recall task's first two networks do.
MODEL_COLOURS = {
    "persistence": COLOURS["blue"],
    "linear": COLOURS["orange"],
    "Elman": COLOURS["green"],
    "Elman, gain 0.5": COLOURS["green"],
    "LSTM": COLOURS["vermilion"],
    "LSTM, forget bias 0": COLOURS["vermilion"],
    "LSTM, forget bias 4": COLOURS["purple"],
}


def _colour(name: str) -> str:
    return MODEL_COLOURS.get(name, COLOURS["black"])


def split_series(weather: Temperatures, split: int, window: np.ndarray, target: float) -> None:
    """The whole record, and the first test window with its target, in °C."""
    _, (whole, close) = panels(2, width=5, width_ratios=[3, 2])
    whole.plot(weather.dates[:split], weather.celsius[:split], linewidth=0.7, label="training days")
    whole.plot(weather.dates[split:], weather.celsius[split:], linewidth=0.7, label="test days")
    whole.set(xlabel="Date", ylabel="Daily mean (°C)", title=weather.place, ymargin=0.15)
    whole.tick_params(axis="x", labelrotation=30)
    whole.legend(loc="upper center", ncols=2, frameon=False)
    close.plot(np.arange(-len(window), 0), window, ".-", label="window")
    close.plot(0, target, "*", markersize=12, label="target")
    close.set(xlabel="Days from the target", ylabel="Daily mean (°C)", title="Your first test example")
    close.legend()


def forecasts(
    truth: np.ndarray, predicted: Mapping[str, np.ndarray], errors: Mapping[str, float], blind_error: float
) -> None:
    """Two months of forecasts, and each method's error beside that of always saying the training mean."""
    _, (days, bars) = panels(2, width=5, width_ratios=[3, 2])
    days.plot(truth[:60], "o", color="black", markersize=3, label="measured", zorder=3)
    for index, (name, values) in enumerate(predicted.items()):
        days.plot(values[:60], DASHES[index % 4], color=_colour(name), linewidth=1.2, label=name)
    days.set(xlabel="Test day", ylabel="Daily mean (°C)", title="The first 60 test days", ymargin=0.25)
    days.legend(ncols=len(predicted) + 1, fontsize=8, loc="upper center", frameon=False)
    colours = [_colour(name) for name in errors]
    bars.bar_label(bars.bar(list(errors), list(errors.values()), color=colours), fmt="%.2f")
    chance_line(bars, blind_error, f"always the training mean: {blind_error:.2f}")
    bars.set(ylabel=RMSE, title="All test days", ylim=(0, 1.25 * max(blind_error, *errors.values())))
    bars.legend(loc="upper center", frameon=False)


def echo(activity: np.ndarray, gain: float) -> None:
    """`activity` is (steps, units), after one pulse of input at step 0."""
    _, (units, size) = panels(2)
    units.plot(activity[:, :5], linewidth=1.2)
    units.set(xlabel="Steps since the pulse", ylabel="Activity", ylim=(-1.05, 1.05))
    units.set_title(f"Five units, gain {gain:.2f}")
    size.semilogy(np.linalg.norm(activity, axis=1), color="black")
    size.set(xlabel="Steps since the pulse", ylabel="Length of the state", ylim=(1e-8, 30), title="All units")


def error_by_length(
    lengths: Sequence[int], errors: Mapping[str, Sequence[float]], persistence: float, trained_on: int
) -> None:
    _, ax = panels(width=5.5)
    for index, (name, values) in enumerate(errors.items()):
        ax.semilogx(lengths, values, "os"[index % 2] + DASHES[index % 4], color=_colour(name), label=name)
    chance_line(ax, persistence, "persistence")
    log_axis(ax, lengths, "Days that the network reads")
    ax.set(ylabel=RMSE, title=f"Trained on {trained_on} days only")
    ax.legend()


def gradients(groups: Mapping[str, Mapping[str, np.ndarray]]) -> None:
    """A panel for each group of curves of gradient size against lag."""
    _, axes = panels(len(groups), width=4.8, height=3.5, squeeze=False)
    for ax, (title, curves) in zip(axes.flat, groups.items()):
        _lag_curves(ax, curves, title)


def _lag_curves(ax: Axes, curves: Mapping[str, np.ndarray], title: str) -> None:
    for index, (name, sizes) in enumerate(curves.items()):
        ax.semilogy(np.asarray(sizes), DASHES[index % 4], color=_colour(name), label=name)
    ax.set(xlabel="Steps back", ylabel="Size of the gradient", title=title)
    ax.legend(fontsize=9)


def clipping(runs: Mapping[float, Mapping[str, tuple[np.ndarray, np.ndarray]]], max_norm: float) -> None:
    """A column for each learning rate. A run is its losses and gradient norms, on standardised data."""
    _, axes = panels(len(runs), 2, width=3.4, height=2.6, sharex=True, sharey="row", squeeze=False)
    for (loss, norm), (lr, pair) in zip(axes.T, runs.items()):
        for index, (name, (losses, norms)) in enumerate(pair.items()):
            loss.semilogy(losses, DASHES[index % 4], linewidth=1, label=name)
            norm.semilogy(norms, DASHES[index % 4], linewidth=1)
        chance_line(loss, 1, "always the training mean")
        norm.axhline(max_norm, color=GREY, linestyle=":", label="max_norm")
        # Fixed limits, or a run that overflows would flatten all the others.
        loss.set(title=f"Learning rate {lr}", ylim=(0.03, 300))
        norm.set(xlabel="Update", ylim=(0.03, 1e4))
    axes[0, 0].set_ylabel("Loss (standardised units)")
    axes[1, 0].set_ylabel("Gradient norm before clipping")
    for ax in axes[:, 0]:
        ax.legend(fontsize=9)


def recall(lags: Mapping[str, np.ndarray], accuracies: Mapping[str, Sequence[float]]) -> None:
    _, (before, during) = panels(2, width=4.8, height=3.5)
    _lag_curves(before, lags, "Before training")
    for index, (name, values) in enumerate(accuracies.items()):
        epochs = np.arange(1, len(values) + 1)
        during.plot(epochs, 100 * np.array(values), DASHES[index % 4], color=_colour(name), label=name)
    chance_line(during, 50)
    during.locator_params(axis="x", integer=True)
    during.set(xlabel="Epoch", ylabel="Cues recalled on new trials (%)", ylim=(40, 103))
    during.set_title("Delayed recall (simulated trials)")
    during.legend(fontsize=9)
