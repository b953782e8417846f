"""This notebook's results beside the lecture's."""

from itertools import pairwise

import numpy as np

from autograder.findings import Finding


def findings(ns):
    yield from digits(ns)
    yield from structure(ns)
    yield from open_task(ns)


def digits(ns):
    transformer, conv = (np.array(ns["centred"][name]) for name in ("transformer", "convolutional"))
    moved = {name: curve[-1] for name, curve in ns["moved"].items()}
    gap = 100 * (conv - transformer)
    yield Finding(
        "Transformer on centred digits",
        "pattern",
        "96%",
        f"{transformer[-1]:.1%}",
        bool(transformer[-1] > 0.88),
        "over 88%",
        "We train on 4,000 digits; the lecture on 16,000.",
    )
    yield Finding(
        "Transformer against convolution, moved up to 2 pixels",
        "pattern",
        "50% against 80%",
        f"{moved['transformer']:.0%} against {moved['convolutional']:.0%}",
        bool(moved["convolutional"] > moved["transformer"] + 0.2),
        "convolution is over 20 points ahead",
        "Fewer digits, and another convolutional network: the lecture's is an earlier assignment's answer.",
    )
    yield Finding(
        "Convolution's lead as the training set grows",
        "pattern",
        "built-in structure helps most with little data",
        "; ".join(f"{lead:.0f} points from {size:,}" for lead, size in zip(gap, ns["sizes"])),
        bool(gap[0] > max(gap[-1], 0)),
        "positive on the smallest set, and smaller on the largest",
    )
    told, untold = ns["shuffling"]["with positions"], ns["shuffling"]["without positions"]
    yield Finding(
        "Patches intact and shuffled, with and without positions",
        "pattern",
        "no number",
        f"{told[0]:.0%} and {told[1]:.0%} with; {untold[0]:.0%} and {untold[1]:.0%} without",
        bool(told[0] > untold[0] and told[1] < 0.6 and abs(untold[0] - untold[1]) < 0.003),
        "positions help; shuffling takes that network under 60% and leaves the other unchanged",
    )


def structure(ns):
    ratios = {later / earlier for earlier, later in pairwise(ns["table_sizes"])}
    yield Finding(
        "Attention weights for n tokens",
        "exact",
        "n²",
        f"{ns['table_sizes'][0]:,} for {ns['token_counts'][0]}, up to {ns['table_sizes'][-1]:,} "
        f"for {ns['token_counts'][-1]:,}",
        ns["table_sizes"] == [n**2 for n in ns["token_counts"]] and ratios == {16},
        "equal",
    )
    real, none, rewired = (
        np.mean(ns["placed"][name]) for name in ("real links", "no links", "rewired links")
    )
    yield Finding(
        "Karate club from two labels: real, no and rewired links",
        "pattern",
        "not run",
        f"{real:.0%}, {none:.0%} and {rewired:.0%}",
        bool(real > 0.9 and max(none, rewired) < 0.7),
        "over 90% with real links and under 70% otherwise, as means of ten seeds",
    )
    errors = ns["errors"]
    graph, placeless = errors["graph network"], errors["transformer blocks without positions"]
    placed = errors["transformer blocks with positions"]
    yield Finding(
        "Error on reordering: graph network; transformer without and with positions",
        "exact",
        "another order changes nothing in a graph network",
        f"{graph:.3f}; {placeless:.3f} and {placed:.1f}",
        max(graph, placeless) < 1e-3 and placed > 0.1,
        "under 0.001 for the first two, over 0.1 for the last",
    )


def open_task(ns):
    names = ("infer_types", "partners_vote")
    ours, baseline = (ns["type_scores"][name][:, -1].mean() for name in names)
    in_club = " against ".join(f"{ns['club_scores'][name]:.0%}" for name in names)
    yield Finding(
        "Open task: the model answer against the partners' vote, on circuits and on the karate club",
        "pattern",
        "not run",
        f"{ours:.0%} against {baseline:.0%}; {in_club}",
        ours > 0.9 and baseline < 0.2,
        "over 90% against under chance on the circuits",
        "Eight simulated circuits, with a fifth of the cells known.",
    )
