"""Figures for the attention assignment."""

from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import Any

import networkx
import numpy as np
import torch
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle
from matplotlib.patheffects import withStroke
from matplotlib.ticker import PercentFormatter

from cpsy_core.plots.convolution import accuracy_curves
from cpsy_core.plots.style import COLOURS, chance_line, log_axis, panels

CLUB_SIDES = [("o", "sky", "instructor"), ("s", "orange", "officer")]  # marker, colour and leader


def _digit(ax: Axes, image: torch.Tensor, across: int) -> list[tuple[float, float]]:
    """Draw a (1, 1, h, h) image under a grid of patches, and return each patch's centre."""
    ax.imshow(image[0, 0].numpy(), cmap="gray", vmin=0, vmax=1, extent=(0, across, across, 0))
    ax.hlines(range(1, across), 0, across, color="grey", linewidth=0.5)
    ax.vlines(range(1, across), 0, across, color="grey", linewidth=0.5)
    ax.set(xticks=[], yticks=[])
    return [(column + 0.5, row + 0.5) for row, column in np.ndindex(across, across)]


def _matrix(ax: Axes, weights: torch.Tensor, top: float | None = None) -> Any:
    ticks = range(0, len(weights), 5)
    ax.set(xlabel="Key patch", ylabel="Query patch", xticks=ticks, yticks=ticks)
    return ax.imshow(weights.detach().numpy(), vmin=0, vmax=top)


def _links(ax: Axes, image: torch.Tensor, weights: torch.Tensor, query: int) -> None:
    centres = _digit(ax, image, round(len(weights) ** 0.5))
    x, y = centres[query]
    for (key_x, key_y), weight in zip(centres, weights[query].tolist()):
        ax.plot([x, key_x], [y, key_y], color=COLOURS["orange"], linewidth=12 * weight)
        ax.scatter(key_x, key_y, s=500 * weight, color=COLOURS["orange"], linewidths=0)
    ax.add_patch(Rectangle((x - 0.5, y - 0.5), 1, 1, fill=False, color=COLOURS["sky"], linewidth=2))


def tokens(image: torch.Tensor, patches: torch.Tensor) -> None:
    """A (1, 1, h, h) image with its patches numbered, beside the (patches, pixels) table made from it."""
    _, (left, right) = panels(2, width=3.4)
    for number, (x, y) in enumerate(_digit(left, image, round(len(patches) ** 0.5))):
        left.text(
            x - 0.45,
            y - 0.45,
            str(number),
            color=COLOURS["orange"],
            va="top",
            path_effects=[withStroke(linewidth=2, foreground="black")],
        )
    right.imshow(np.asarray(patches), cmap="gray", vmin=0, vmax=1)
    ticks = range(0, len(patches), 5)
    right.set(xlabel="Pixel within the patch", ylabel="Patch", xticks=ticks, yticks=ticks)


def lookup(image: torch.Tensor, weights: torch.Tensor, query: int) -> None:
    """One (patches, patches) table of attention weights, and its row `query` drawn on the image."""
    figure, (left, right) = panels(2, width=3.6)
    _links(left, image, weights, query)
    left.set_title(f"What patch {query} draws from", fontsize=10)
    figure.colorbar(_matrix(right, weights, 1), ax=right, label="Attention weight", shrink=0.8)


def heads(image: torch.Tensor, weights: torch.Tensor, query: int, title: str) -> None:
    """Each head's table from (heads, patches, patches) weights, below its row `query` drawn on the image."""
    figure, axes = panels(len(weights), 2, 2.5, 2.5, squeeze=False)
    for head, (upper, lower) in enumerate(axes.T):
        _links(upper, image, weights[head], query)
        upper.set_title(f"Head {head}", fontsize=10)
        drawn = _matrix(lower, weights[head], float(weights.detach().max()))
    figure.colorbar(drawn, ax=axes[1], label="Attention weight", shrink=0.8)
    figure.suptitle(title)


def learning_from_data(sizes: Sequence[int], centred: Mapping[str, Any], moved: Mapping[str, Any]) -> None:
    """Each network's accuracy against the number of training digits, on centred and on moved digits."""
    figure, axes = panels(2, height=3.6)
    for ax, curves, title in zip(axes, (centred, moved), ("Centred", "Moved by up to 2 pixels")):
        accuracy_curves(ax, sizes, curves, "Training digits")
        log_axis(ax, sizes, "Training digits")
        ax.set_title(title, fontsize=10)
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside upper center", ncols=3, frameon=False)


def cost(n_tokens: Sequence[int], n_weights: Sequence[int], seconds: Sequence[float]) -> None:
    """The size of the attention table and the time taken, against lines that grow as n and as n squared."""
    _, (left, right) = panels(2)
    n, middle = np.array(n_tokens), len(n_tokens) // 2
    for ax, values, label in ((left, n_weights, "Attention weights"), (right, seconds, "Time (seconds)")):
        ax.loglog(n, values, "o", label="measured", zorder=3)
        ax.loglog(n, values[middle] * (n / n[middle]) ** 2, color=COLOURS["orange"], label="grows as $n^2$")
        ax.loglog(n, values[middle] * n / n[middle], ":", color=COLOURS["green"], label="grows as $n$")
        ax.set(xlabel="Tokens, $n$", ylabel=label)
    left.legend(frameon=False)


def _layout(graph: networkx.Graph, leaders: Sequence[int]) -> dict[int, np.ndarray]:
    """Places for the nodes, with any two that would overlap pushed apart."""
    places = networkx.kamada_kawai_layout(graph)
    for _ in range(20):
        for a, b in combinations(graph, 2):
            room = 0.22 if a in leaders or b in leaders else 0.14
            gap = places[a] - places[b]
            push = gap * max(room / np.hypot(*gap) - 1, 0) / 2
            places[a], places[b] = places[a] + push, places[b] - push
    return places


def club(
    adjacency: torch.Tensor,
    sides: Mapping[str, torch.Tensor],
    leaders: Sequence[int],
    misplaced: Sequence[int],
) -> None:
    """The graph once for each (nodes,) split into sides 0 and 1.

    The leaders are drawn larger, and the links of the misplaced members darker.
    """
    graph = networkx.from_numpy_array(adjacency.numpy())
    places = _layout(graph, leaders)
    figure, axes = panels(len(sides), 1, 4.6, 4.2, squeeze=False)
    for ax, (title, side) in zip(axes[0], sides.items()):
        networkx.draw_networkx_edges(graph, places, ax=ax, edge_color="lightgrey")
        networkx.draw_networkx_edges(
            graph, places, list(graph.edges(misplaced)), ax=ax, width=1.5, label="Links of a misplaced member"
        )
        for value, (shape, colour, name) in enumerate(CLUB_SIDES):
            members = [member for member in graph if side[member] == value]
            networkx.draw_networkx_nodes(
                graph,
                places,
                members,
                ax=ax,
                node_size=[450 if member in leaders else 150 for member in members],
                node_shape=shape,
                node_color=COLOURS[colour],
                label=f"With the {name}",
            )
        networkx.draw_networkx_labels(graph, places, ax=ax, font_size=8)
        ax.set_title(title, fontsize=10)
        ax.set_axis_off()
    entries = axes[0, 0].get_legend_handles_labels()
    figure.legend(*entries, loc="outside lower center", ncols=3, frameon=False, markerscale=0.6)


def runs(accuracies: Mapping[str, Sequence[float]]) -> None:
    """A bar for each condition's mean accuracy on two classes, and a dot for each run."""
    _, ax = panels(width=5)
    for place, values in enumerate(accuracies.values()):
        ax.bar(place, np.mean(values), color=COLOURS["sky"], width=0.6)
        ax.plot(place + np.linspace(-0.2, 0.2, len(values)), values, "k.", clip_on=False)
    chance_line(ax, 0.5)
    ax.set_xticks(range(len(accuracies)), list(accuracies))
    ax.set(ylabel="Unlabelled members placed correctly", ylim=(0, 1))
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    ax.legend(frameon=False)
