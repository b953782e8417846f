"""The notebook's results beside the lecture's."""

import numpy as np

from autograder.findings import Finding


def findings(ns):
    yield from tuning(ns)
    yield from shapes(ns)
    yield from selectivity(ns)
    yield from ablation(ns)
    yield from open_task(ns)


def tuning(ns):
    sums, rectified = ns["phase_bars"].values()
    yield Finding(
        "Mean response over four phases, raw and rectified",
        "exact",
        "0 and 0.5",
        f"{abs(sums.mean()):.2f} and {rectified.mean():.2f}",
        bool(np.allclose(sums, [1, 1, -1, -1]) and np.allclose(rectified, [1, 1, 0, 0])),
        "sums are +1, +1, −1, −1; rectified 1, 1, 0, 0",
    )
    simple, pooled = (curve.min() / curve.max() for curve in ns["model_cells"].values())
    yield Finding(
        "Weakest response over phase, simple and complex cell",
        "pattern",
        "silent at some phases; responds at all",
        f"{simple:.2f} and {pooled:.2f} of the peak",
        bool(simple == 0 and pooled > 0.5),
        "simple = 0, complex > 0.5",
    )
    yield Finding(
        "OSI of three Gabors and a centre-surround unit",
        "near",
        "1.00, 1.00, 0.90, 0.00",
        ", ".join(f"{index:.2f}" for index in ns["toy_osi"]),
        bool(np.allclose(ns["toy_osi"], [1, 1, 0.9, 0], atol=0.03)),
        "each within 0.03",
        "The lecture gives no window sizes; ours were chosen to make such units.",
    )
    long, medium, short = ns["toy_widths"][:3]
    yield Finding(
        "Bandwidth with a long, medium and short window",
        "pattern",
        "narrow to broad",
        f"{long:.0f}°, {medium:.0f}°, {short:.0f}°",
        bool(long < medium < short),
        "long < medium < short",
    )


def shapes(ns):
    v1, good = ns["v1"], ns["good"]
    medians = f"{np.median(v1.nx):.2f} and {np.median(v1.ny):.2f}"
    cells = f"{medians}; {np.sum((v1.nx < 0.6) & (v1.ny < 0.6))} of {len(v1.nx)}"
    lecture = "0.32 and 0.41; 71 of 93"
    yield Finding(
        "V1 cells: median nx and ny; cells below 0.6 on both",
        "exact",
        lecture,
        cells,
        cells == lecture,
        "equal",
    )
    yield Finding(
        "AlexNet's filters with R² above 0.75: median nx and ny",
        "pattern",
        "0.48 and 0.72 (32 filters)",
        f"{np.median(ns['filter_nx'][good]):.2f} and {np.median(ns['filter_ny'][good]):.2f} "
        f"({good.sum()} of {len(good)})",
        None,
        "larger than V1's",
        "The lecture fits torchvision's 64 filters, as students do. "
        + ("Our fitter may differ." if len(good) == 64 else "This run had another copy of AlexNet."),
    )


def selectivity(ns):
    index = ns["it_index"]
    summary = [index.min(), index.max(), np.median(index)]
    yield Finding(
        "Object selectivity of IT sites",
        "pattern",
        "0.22 and 0.60 (two sites)",
        "{:.2f} to {:.2f}, median {:.3f}".format(*summary),
        bool(np.allclose(summary, [0.03, 0.52, 0.20], atol=0.01)),
        "within 0.01 of 0.03, 0.52 and 0.20, as measured earlier on these recordings",
        "Majaj 2015 in place of Bao 2020.",
    )
    by_table, by_shuffling = ns["it_p"][ns["weakest"]], ns["shuffle_p"]
    yield Finding(
        "p of the least selective site, F distribution and shuffle test",
        "pattern",
        "either serves",
        f"{by_table:.3f} and {by_shuffling:.3f}",
        bool(abs(by_table - by_shuffling) < 0.05),
        "within 0.05 of each other",
    )


def ablation(ns):
    def accuracies(name):
        intact, (selective, random) = ns["intact_accuracy"][name], ns["ablations"][name]["refitted"]
        return intact, intact - selective, intact - np.mean(random)

    what = "{}, refitted: all 100 units, without the 25 most selective, without 25 random"
    intact, selective, random = accuracies("IT")
    yield Finding(
        what.format("IT"),
        "pattern",
        "no numbers",
        f"{intact:.2f}, {selective:.2f}, {random:.2f}",
        bool(selective < random - 0.02 and np.allclose([selective, random], [0.67, 0.77], atol=0.03)),
        "selective < random − 0.02; within 0.03 of 0.67 and 0.77, as measured earlier on these recordings",
    )
    yield Finding(
        what.format("ResNet-18"),
        "pattern",
        "no numbers",
        "{:.2f}, {:.2f}, {:.2f}".format(*accuracies("ResNet-18")),
        None,
        why="With 128 test images, the gap depends on the split and on the units sampled.",
    )
    fixed, refitted = ns["copy_drops"].values()
    yield Finding(
        "Ten identical units: drop without nine (refitted, fixed), and without all",
        "pattern",
        "refitted loses nothing; fixed may",
        f"{refitted[9]:.2f}, {fixed[9]:.2f} and {refitted[10]:.2f}",
        bool(refitted[9] < 0.03 and fixed[9] > 0.05 and refitted[10] > 0.3),
        "< 0.03, > 0.05 and > 0.3",
    )


def open_task(ns):
    selective, matched = ns["it_drops"]
    yield Finding(
        "IT, refitted: drop without the 25 most selective sites, and without 25 matched on their weights",
        "pattern",
        "no numbers",
        f"{selective:.2f} and {matched:.2f}",
        bool(selective > matched + 0.02),
        "selective > matched + 0.02",
        "The match is poor, since the largest weights are mostly the selective sites' own.",
    )
