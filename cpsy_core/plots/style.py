"""What all figures share: colours, panels, image grids, and sliders."""

import io
import math
import sys
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from cpsy_core.helpers.progress_bar import progress as progress


class Palette(dict[str, str]):
    """Colours by name, `COLOURS["blue"]`, or by place in the cycle, `COLOURS[0]`."""

    def __missing__(self, key: Any) -> str:
        if isinstance(key, int | np.integer):
            return list(self.values())[key % len(self)]
        raise KeyError(f"{key!r} is not one of the colours {list(self)}")


# Okabe and Ito's palette, which colour-blind readers can tell apart. Yellow is last: it is faint on white.
COLOURS: dict[Any, str] = Palette(
    blue="#0072B2",
    orange="#E69F00",
    green="#009E73",
    vermilion="#D55E00",
    purple="#CC79A7",
    sky="#56B4E9",
    black="#000000",
    yellow="#F0E442",
)
GREY = "#666666"
DASHES = ("-", "--", "-.", ":")


def panels(
    n_columns: int = 1, n_rows: int = 1, width: float = 4.2, height: float = 3.2, **subplots_kw: Any
) -> tuple[Figure, Any]:
    """`plt.subplots` in the house style. `width` and `height` are those of one panel, in inches."""
    options = {"figsize": (width * n_columns, height * n_rows), "layout": "constrained", **subplots_kw}
    style: dict[Any, Any] = {
        "axes.prop_cycle": plt.cycler(color=list(COLOURS.values())),
        "axes.spines.top": False,
        "axes.spines.right": False,
    }
    plt.draw_if_interactive()  # loads a notebook's backend now: rc_context would undo its settings
    with plt.rc_context(style):
        return plt.subplots(n_rows, n_columns, **options)


def chance_line(ax: Axes, level: float, label: str = "chance") -> Line2D:
    """A dashed horizontal line, which `ax.legend()` lists under `label`."""
    return ax.axhline(level, color=GREY, linestyle="--", linewidth=1, label=label, zorder=1)


def log_axis(ax: Axes, ticks: Sequence[int], label: str) -> None:
    """A logarithmic x axis, marked at `ticks` only."""
    ax.set(xscale="log", xlabel=label)
    ax.set_xticks(ticks, [f"{tick:,}" for tick in ticks])
    ax.minorticks_off()


def as_array(values: Any) -> np.ndarray:
    """Also of a tensor that has a gradient or is on a GPU."""
    return np.asarray(values.detach().cpu() if hasattr(values, "detach") else values)


def image_grid(
    images: Iterable[Any],
    titles: Sequence[Any] | None = None,
    columns: int = 8,
    title: str | None = None,
    signed: bool = False,
) -> Figure:
    """Show grey (h, w) or colour (h, w, 3) or (3, h, w) images in rows.

    Grey images share one scale. With `signed`, each image has its own scale, centred on zero:
    blue is negative and red positive, and in a colour image zero is mid-grey.
    """
    arrays = [_channels_last(image) for image in images]
    if not arrays:
        raise ValueError("There are no images to show.")
    if titles is not None and len(titles) != len(arrays):
        raise ValueError(f"There are {len(arrays)} images but {len(titles)} titles.")
    columns = min(columns, len(arrays))
    rows = math.ceil(len(arrays) / columns)
    side = min(2.2, 10 / columns)
    title_lines = 0 if titles is None else 1 + max(str(text).count("\n") for text in titles)
    height = rows * (side + 0.2 * title_lines) + (0.35 if title else 0)
    figure, axes = panels(columns, rows, side, height / rows, squeeze=False)
    values = np.ma.masked_invalid(np.concatenate([array.ravel() for array in arrays]))
    low, high = values.min(), values.max()
    for ax in axes.flat:
        ax.set_axis_off()
    for index, (ax, array) in enumerate(zip(axes.flat, arrays)):
        if not signed:
            ax.imshow(array, cmap="gray", vmin=low, vmax=high, interpolation="nearest")
        else:
            peak = float(np.nanmax(np.abs(array))) or 1.0
            ax.imshow(0.5 + array / (2 * peak), cmap="RdBu_r", vmin=0, vmax=1, interpolation="nearest")
        if titles is not None:
            ax.set_title(str(titles[index]), fontsize=9)
    if title:
        figure.suptitle(title, wrap=True)
    return figure


def _channels_last(image: Any) -> np.ndarray:
    array = as_array(image)
    if array.ndim == 3 and array.shape[0] in (1, 3) and array.shape[2] not in (1, 3):
        array = np.moveaxis(array, 0, -1)
    return array[..., 0] if array.ndim == 3 and array.shape[2] == 1 else array


@dataclass(frozen=True)
class Slider:
    """A range to explore. It moves in whole numbers if all three values are ints and `log` is off."""

    low: float
    high: float
    start: float
    log: bool = False

    def __post_init__(self) -> None:
        if not self.low <= self.start <= self.high or self.low == self.high:
            raise ValueError(f"{self} needs low < high, with start between them.")
        if self.log and self.low <= 0:
            raise ValueError(f"{self} is logarithmic, so low must be above 0.")


def explore(draw: Callable[..., Any], **sliders: Slider) -> None:
    """Show `draw(**values)` at the sliders' start values, and redraw it when a slider moves.

    The figure is an ordinary output, so it stays in the saved notebook and needs no widgets.
    """
    values = {name: slider.start for name, slider in sliders.items()}
    ipython = sys.modules.get("IPython")
    if not hasattr(ipython and ipython.get_ipython(), "kernel"):
        draw(**values)
        return
    from IPython.display import display

    shown = [display(figure, display_id=True) for figure in _new_figures(draw, values)]
    try:
        import ipywidgets
    except ImportError:
        return
    controls = {name: _control(ipywidgets, name, slider) for name, slider in sliders.items()}
    problem, page = ipywidgets.Label(), _page()

    def redraw(_change: object) -> None:
        try:
            figures = _new_figures(draw, {name: control.value for name, control in controls.items()})
        except Exception as error:  # a widget's callback has no cell to show a traceback in
            problem.value = f"Not redrawn. {type(error).__name__}: {error}"
            return
        problem.value = ""
        for output, figure in zip(shown, figures):
            output.update(figure)
        if _page() != page:  # which has forgotten the outputs that were to be updated
            problem.value = (
                "The page was reloaded, so the figure above is stale. The one below follows the sliders."
            )
            pictures = [ipywidgets.Image(value=_png(figure), format="png") for figure in figures]
            box.children = [*controls.values(), problem, *pictures]

    for control in controls.values():
        control.observe(redraw, names="value")
    box = ipywidgets.VBox([*controls.values(), problem])
    names = ", ".join(sliders)
    still_text = f"Run this cell to get sliders for: {names}. If none appear, save and reload the page."
    view = {"version_major": 2, "version_minor": 0, "model_id": box.model_id}
    display({"text/plain": still_text, "application/vnd.jupyter.widget-view+json": view}, raw=True)


def _page() -> str:
    """The browser page that sent the message which the kernel is handling."""
    kernel = sys.modules["IPython"].get_ipython().kernel
    return kernel.get_parent().get("header", {}).get("session", "")


def _png(figure: Figure) -> bytes:
    figure.savefig(file := io.BytesIO(), format="png", bbox_inches="tight")
    return file.getvalue()


def _new_figures(draw: Callable[..., Any], values: dict[str, float]) -> list[Figure]:
    """The figures that `draw` makes, closed so that the notebook does not show them a second time."""
    before = set(plt.get_fignums())
    show, plt.show = plt.show, lambda *args, **kwargs: None  # it would show and discard them
    try:
        result = draw(**values)
    finally:
        plt.show = show
        figures = [plt.figure(number) for number in plt.get_fignums() if number not in before]
        for figure in figures:
            plt.close(figure)
    return figures or ([result] if isinstance(result, Figure) else [])


def _control(ipywidgets: Any, name: str, slider: Slider) -> Any:
    shared = {
        "value": slider.start,
        "description": name,
        "continuous_update": False,
        "style": {"description_width": "9em"},
        "layout": {"width": "32em"},
    }
    if slider.log:
        low, high = math.log10(slider.low), math.log10(slider.high)
        return ipywidgets.FloatLogSlider(min=low, max=high, step=(high - low) / 100, **shared)
    if all(isinstance(value, int) for value in (slider.low, slider.high, slider.start)):
        return ipywidgets.IntSlider(min=slider.low, max=slider.high, **shared)
    step = (slider.high - slider.low) / 100
    return ipywidgets.FloatSlider(min=slider.low, max=slider.high, step=step, readout_format=".3g", **shared)
