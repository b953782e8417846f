"""This notebook's results beside the lecture's."""

import numpy as np
from sklearn.model_selection import train_test_split

from autograder.findings import Finding

OTHER_DATA = "Other recordings: Majaj 2015 (8 categories), not Bao 2020 (6)."


def findings(ns):
    for section in (
        curve,
        bias_and_variance,
        dimensions,
        readout,
        leaks,
        shuffles,
        intervals,
        few_shot,
        open_task,
        shape,
    ):
        yield from section(ns)


def listed(values, digits=2):
    return ", ".join(f"{value:.{digits}f}" for value in values)


def curve(ns):
    test = {degree: fit.test_rmse for degree, fit in ns["fits_by_degree"].items()}
    yield Finding(
        "Test RMSE at degrees 0, 1, 3, 9",
        "pattern",
        "0.76, 0.56, 0.33, 0.86",
        listed(test.values()),
        bool(test[3] < min(test[0], test[1], test[9])),
        "Degree 3 is the best of the four",
        "Another draw of the noise: of 101, the one with the median error at degree 9.",
    )
    by_size = {n: fit.test_rmse for n, fit in ns["fits_by_size"].items()}
    yield Finding(
        "Test RMSE of degree 9 from 10, 15, 30, 100 points",
        "pattern",
        "0.86, 0.34, 0.35, 0.31",
        listed(by_size.values()),
        bool(by_size[100] < min(by_size[10], 0.36)),
        "100 points beat 10, and score under 0.36",
        "Another draw of the noise.",
    )


def bias_and_variance(ns):
    for degree, lecture in {1: (0.222, 0.017), 3: (0.007, 0.030)}.items():
        ours = ns["error_parts"][degree]
        yield Finding(
            f"Bias² and variance at degree {degree}",
            "near",
            listed(lecture, 3),
            listed(ours, 3),
            bool(np.allclose(ours, lecture, rtol=0, atol=0.005)),
            "Each within 0.005",
        )
    variance = ns["error_parts"][9][1]
    yield Finding(
        "Variance at degree 9",
        "near",
        "0.55",
        f"{variance:.2f}",
        bool(0.55 - 0.04 < variance < 0.6 + 0.04),
        "Within 0.04 of the range 0.55 to 0.6",
        "The closed form gives 0.59; an estimate from 2,000 sets has a standard error of about 0.02.",
    )


def dimensions(ns):
    ours = [ns["by_dimension"][n][1] for n in (1, 1024)]
    yield Finding(
        "Test accuracy from 100 points in 1 and 1,024 dimensions",
        "near",
        "0.996, 0.58",
        listed(ours, 3),
        bool(abs(ours[0] - 0.996) < 0.005 and abs(ours[1] - 0.58) < 0.02),
        "Within 0.005 and 0.02",
    )


def readout(ns):
    it = ns["it"]
    conditions = [
        ("80% of the images", 0.8, "accuracy_most", 0.81, "not given"),
        ("300 images", 300, "accuracy_few", 0.73, "0.86"),
    ]
    for name, train_size, variable, measured, lecture in conditions:
        rows = np.arange(len(it.categories))
        train, test = train_test_split(rows, train_size=train_size, stratify=it.categories, random_state=0)
        z = ns["z_score"](it.responses, train)
        ours = ns["fit_readout"](z[train], it.categories[train]).score(z[test], it.categories[test])
        yield Finding(
            f"Category from 100 IT sites, trained on {name}",
            "near",
            f"{lecture}; {measured} (a separate analysis of our data)",
            f"{ours:.2f}",
            bool(abs(ours - measured) < 0.01),
            f"Within 0.01 of {measured}, on scikit-learn's stratified split with seed 0",
            f"{OTHER_DATA} The notebook's ten random splits average {np.mean(ns[variable]):.2f}.",
        )


def leaks(ns):
    yield Finding(
        "IT accuracy, scaled after and before the split",
        "pattern",
        "not given",
        listed([np.mean(ns["accuracy_few"]), np.mean(ns["accuracy_scaled_first"])], 3),
        None,
        why="This leak sees no labels, and makes no difference that matters here.",
    )
    inside, before = np.mean(ns["selected_inside"]), np.mean(ns["selected_before"])
    yield Finding(
        "Meaningless labels, sites chosen inside the folds and before the split",
        "pattern",
        "not given",
        listed([inside, before]),
        bool(before > max(inside, 0.5) + 0.1),
        "The leak scores over 0.1 above both chance and the clean analysis",
    )
    choosing, fresh = ns["winner_accuracy"][64]
    yield Finding(
        "Best of 64 readouts, on the images that chose it and on fresh ones",
        "pattern",
        "too optimistic",
        listed([choosing, fresh]),
        bool(choosing > fresh + 0.03),
        "The first is over 0.03 higher",
    )


def shuffles(ns):
    result = ns["animacy"]
    train, test, majority = np.mean(result["null_train"]), np.mean(result["null_test"]), result["majority"]
    yield Finding(
        "Animacy with shuffled labels: training, test, majority baseline",
        "pattern",
        "1.00, 0.56, 0.63",
        listed([train, test, majority]),
        bool(train > 0.99 and test < majority),
        "Training above 0.99, and test below the baseline",
        "Other recordings: 168 sites, not 480, and a quarter of our images are animate.",
    )
    yield Finding(
        "Animacy with true labels: training, test",
        "pattern",
        "1.00, 0.96",
        listed(result["true"]),
        bool(result["p"] < 0.05),
        "p < 0.05 against the shuffles",
        "Other recordings, with fewer sites and objects on cluttered backgrounds.",
    )


def intervals(ns):
    widths = [np.diff(ns["test_intervals"][n]).mean() for n in (25, 100, 800)]
    yield Finding(
        "Width of the 95% interval from 25, 100, 800 test images",
        "pattern",
        "0.24, 0.15, 0.05",
        listed(widths),
        bool(abs(widths[0] / widths[2] / np.sqrt(32) - 1) < 0.25),
        "From 25 to 800 it shrinks by √32, within 25%",
        "Our accuracy is nearer 0.5, where intervals are wider.",
    )
    low, high = ns["lead_interval"]
    separate = min(np.ptp(ends) for ends in ns["separate_intervals"].values())
    yield Finding(
        "Width of a paired interval, and of the narrower separate one",
        "pattern",
        "not given",
        listed([high - low, separate], 3),
        bool(high - low < separate),
        "The paired one is narrower",
    )


def few_shot(ns):
    names = "IT", "trained ResNet-18", "untrained ResNet-18", "pixels"
    it, trained, untrained, pixels = (ns["few_shot"][name][5] for name in names)
    yield Finding(
        "Five-shot accuracy from IT, a trained and an untrained network, and pixels",
        "pattern",
        "0.84, 0.986, 0.56, 0.66",
        listed([it, trained, untrained, pixels]),
        bool(min(it, trained) > max(untrained, pixels) + 0.1),
        "The first two are over 0.1 above the last two",
        "Ours: ResNet-18 and 8 objects on cluttered backgrounds. The lecture: ResNet-50 on photographs, "
        "and IT on 64 objects. Our pixels are no clear step above the untrained network.",
    )


def shape(ns):
    for name, expected in {"People": "95.9%", "ResNet-50": "22.1%", "AlexNet": "42.9%"}.items():
        ours = f"{ns['shape_biases'][name]:.1%}"
        lecture = f"not given; {expected} (a separate analysis)" if name == "AlexNet" else expected
        yield Finding(
            f"Shape choices: {name}", "exact", lecture, ours, ours == expected, "Equal to one decimal"
        )


def open_task(ns):
    rote, _, recorded = (each.mean(axis=0) for each in ns["category_results"].values())
    yield Finding(
        "Category of new objects from IT, and chance",
        "pattern",
        "not reported",
        f"{recorded[0]:.2f} and {recorded[1]:.3f}",
        bool(recorded[0] > recorded[1] + 0.2 and rote[0] < rote[1] + 0.15),
        "over 0.2 above chance; a simulated code for objects alone is under 0.15 above it",
    )
