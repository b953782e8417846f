"""Say where data came from: a citation for real data, and a stamp on every figure for stand-ins."""

import functools
import tomllib
from typing import Any

from cpsy_core.resources import shipped_folder

STAMP = "SIMULATED DATA"


@functools.cache
def say_once(message: str) -> str:
    print(message)
    return message


def cite(name: str) -> str:
    """The citation of a set in datasets/credits.toml, printed the first time."""
    credits = tomllib.loads((shipped_folder("datasets") / "credits.toml").read_text(encoding="utf-8"))
    return say_once(credits[name]["citation"])


def declare_simulated(what: str) -> str:
    """The citation of a stand-in, printed the first time. Every figure is stamped from now on."""
    _stamp_all_figures()
    return say_once(f"{STAMP}: a stand-in for {what}. Draw no scientific conclusion from it.")


@functools.cache
def _stamp_all_figures() -> None:
    # Stamping at drawing time, unlike rcParams["figure.hooks"], also reaches figures that were
    # cleared, made without pyplot, or made after plt.style.use("default").
    from matplotlib.figure import Figure

    draw = Figure.draw

    @functools.wraps(draw)
    def draw_stamped(figure: Figure, renderer: Any) -> None:
        if not any(text.get_gid() == STAMP for text in figure.texts):
            width, height = figure.get_size_inches()
            figure.text(
                0.5,
                0.5,
                STAMP,
                gid=STAMP,
                ha="center",
                va="center",
                rotation=15,
                fontsize=min(6 * width, 14 * height, 40),
                fontweight="bold",
                color="#D55E00",
                alpha=0.4,
                zorder=1000,
                in_layout=False,
            )
        draw(figure, renderer)

    Figure.draw = draw_stamped  # type: ignore[method-assign, assignment]
