"""This notebook's results beside the lecture's. Those of its borrowed experiments are under hw1, hw3 and hw4."""

import numpy as np

from autograder.findings import Finding

OTHER_RECORDINGS = "Other recordings than the lecture's."


def findings(ns):
    yield from readout(ns)
    yield from encoding(ns)
    yield from units(ns)


def readout(ns):
    free, light, heavy, many = ns["by_decay"].values()
    yield Finding(
        "Training / test accuracy from 300 images at decay 0, 0.03 and 10, and from 80% of the images",
        "pattern",
        "training above test; a penalty narrows the gap",
        ", ".join(f"{train:.2f} / {test:.2f}" for train, test in (free, light, heavy, many)),
        bool(free[0] - free[1] > heavy[0] - heavy[1] and heavy[1] < light[1] < many[1] and free[0] > 0.99),
        "no penalty fits over 0.99, with a wider gap than decay 10; test: decay 10 < decay 0.03 < more images",
        OTHER_RECORDINGS,
    )


def encoding(ns):
    nested, library = ns["nested_r2"], ns["v4_scores"][ns["site"]]
    yield Finding(
        "Best V4 site under nested cross-validation, and with its responses shuffled",
        "pattern",
        "0.69 at one IT site",
        f"{nested:.2f} and {ns['control_r2']:.2f}",
        bool(abs(nested - library) < 0.005 and ns["control_r2"] < 0.02),
        "within 0.005 of scikit-learn's; shuffled < 0.02",
        OTHER_RECORDINGS,
    )


def units(ns):
    yield Finding(
        "OSI of three Gabors and a centre-surround unit",
        "near",
        "1.00, 1.00, 0.90, 0.00",
        ", ".join(f"{index:.2f}" for index in ns["toy_osi"]),
        bool(np.allclose(ns["toy_osi"], [1, 1, 0.9, 0], atol=0.03)),
        "each within 0.03",
    )
    good = ns["good"]
    yield Finding(
        "AlexNet's filters with R² above 0.75: median nx and ny",
        "pattern",
        "0.48 and 0.72 (32 filters)",
        f"{np.median(ns['filter_nx'][good]):.2f} and {np.median(ns['filter_ny'][good]):.2f} "
        f"({good.sum()} of {len(good)})",
        None,
        why="The lecture fits torchvision's 64 filters, as students do.",
    )
    selective, random = ns["ablations"]["IT"]["refitted"]
    matched = ns["it_drops"][1]
    yield Finding(
        "IT, refitted: drop without the 25 most selective sites, 25 matched on their weights, and 25 random",
        "pattern",
        "no numbers",
        f"{selective:.2f}, {matched:.2f}, {np.mean(random):.2f}",
        bool(selective > max(matched, np.mean(random)) + 0.02),
        "selective > each control + 0.02",
    )
