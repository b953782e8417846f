"""This notebook's results beside the lecture's."""

import numpy as np

from autograder.findings import Finding

OTHER_DATA = "Other recordings and images than the lecture's."


def numbers(values):
    return ", ".join(f"{value:.2f}" for value in values)


def findings(ns):
    yield from polynomial(ns)
    yield from readout(ns)
    yield from encoding(ns)
    yield from limits(ns)
    yield from moons(ns)
    yield from augmentation(ns)
    yield from open_task(ns)


def polynomial(ns):
    features = ns["powers"](ns["x_train"])
    test = [ns["summary"](*ns["ridge_fit"](features, ns["y_train"], lam))[1] for lam in (0, 1e-7, 1e-3, 1)]
    yield Finding(
        "Degree 9: test RMSE at λ = 0, 1e-7, 1e-3, 1",
        "pattern",
        "0.86, 0.34, 0.34, 0.61",
        numbers(test),
        bool(test[2] < min(test[0], test[3])),
        "λ = 1e-3 beats both 0 and 1",
        "Other noise, and a free intercept. Our sample is the median of 101; the claim holds on 99 of them.",
    )
    path = ns["by_steps"][:, 1]
    yield Finding(
        "Early stopping: lowest and final test RMSE",
        "pattern",
        "0.33, 0.86",
        numbers([path.min(), path[-1]]),
        bool(path.min() < path[-1] - 0.1),
        "the lowest is over 0.1 below the final",
        "Other noise.",
    )


def readout(ns):
    free, decayed = ns["readouts"].values()
    tenth = np.searchsorted(free.steps, free.steps[-1] / 10)
    growth = [run.norm[-1] / run.norm[tenth] for run in (free, decayed)]
    yield Finding(
        "Separable IT data: weight norm without and with decay",
        "pattern",
        "10.7 and rising, 3.5",
        f"{free.norm[-1]:.1f}, {decayed.norm[-1]:.1f}",
        bool(free.train_accuracy[-1] == 1 and growth[0] > 1.2 and growth[1] < 1.02),
        "in the last nine tenths of training it grows by over 20% without decay, under 2% with it",
        OTHER_DATA,
    )
    yield Finding(
        "The same readouts' held-out accuracy",
        "pattern",
        "0.85, 0.86",
        numbers([free.test_accuracy[-1], decayed.test_accuracy[-1]]),
        None,
        why="Eight categories in other recordings, against the lecture's six.",
    )


def encoding(ns):
    real = not ns["pictured_it"].simulated
    for area, scores, best, lecture in (
        ("V4", ns["v4_scores"], 0.57, "not reported"),
        ("IT", ns["it_scores"], 0.50, "0.69 at one site"),
    ):
        ours = np.median(scores), scores.max()
        yield Finding(
            f"{area} from ResNet-18: median and best held-out R²",
            "near",
            lecture,
            numbers(ours),
            bool(np.allclose(ours, (0.19, best), rtol=0, atol=0.02)) if real else None,
            f"within 0.02 of 0.19 and {best:.2f}, the values known for these data",
            f"{OTHER_DATA} Their pairing is inferred." if area == "IT" else "",
        )
    yield Finding(
        "Nested cross-validation of the best V4 site",
        "exact",
        "RidgeCV",
        f"R² {ns['nested_r2']:.3f} at site {ns['site']}",
        bool(ns["site"] == 4 and abs(ns["nested_r2"] - ns["v4_scores"].max()) < 1e-6) if real else None,
        "site 4, and within 1e-6 of scikit-learn's pipeline",
    )
    weak, chosen = ns["site_curve"][0], ns["site_r2"]
    yield Finding(
        "That site's training and held-out R²: weakest λ; chosen λ",
        "pattern",
        "0.85, 0.28; 0.71, 0.69",
        f"{numbers(weak)}; {numbers(chosen)}",
        bool(weak[0] > chosen[0] and weak[1] < chosen[1] - 0.2),
        "the chosen λ is worse in training, and over 0.2 better held out",
        "512 training images for 512 weights is the interpolation peak. The lecture has 980, and an IT site.",
    )
    used, score = ns["units_used"][ns["example"]], ns["l1_scores"][ns["example"]]
    yield Finding(
        "L1 fit of that site",
        "pattern",
        "many weights exactly 0",
        f"{used} of 512 units, held-out R² {score:.2f}",
        bool(0 < used < 128),
        "uses under a quarter of the units",
    )


def limits(ns):
    weak, chosen = ns["peak_scores"].values()
    worst, n_images = ns["unit_counts"][weak.argmin()], len(ns["half_units"])
    yield Finding(
        f"From {n_images} images under the weakest λ: lowest held-out R², and that with all 512 units",
        "pattern",
        "not run",
        f"{weak.min():.2f} with {worst} units; {weak[-1]:.2f}",
        bool(worst == n_images and weak.min() < -1 and min(weak[-1], chosen.min()) > 0),
        "lowest, and under −1, with as many units as images; above 0 with all, and always under the chosen λ",
    )
    ceilings, explained = ns["ceilings"], ns["explained"]
    yield Finding(
        "V4's noise ceiling, and the share of it that the model reaches: median site; best site",
        "pattern",
        "not reported",
        f"{np.median(ceilings):.2f}, {np.median(explained):.0%}; "
        f"{ceilings[ns['site']]:.2f}, {explained[ns['site']]:.0%}",
        bool(np.all((ns["v4_scores"] < ceilings) & (ceilings < 1))),
        "every ceiling lies between the site's R² and 1",
    )


def moons(ns):
    plain, decay, dropout, more, left_on = (losses.mean() for losses, _ in ns["moon_results"].values())
    lowest = ns["moon_runs"]["no regularization"].held_out_loss.mean(axis=1).min()
    yield Finding(
        "Two moons: lowest and final held-out loss",
        "pattern",
        "0.43, 1.0",
        numbers([lowest, plain]),
        bool(plain > 1.5 * lowest),
        "the final is over 1.5 times the lowest",
        "Means of eight samples. The lecture names no optimiser: we use momentum 0.9, since plain "
        "full-batch descent barely starts to overfit in 5,000 epochs.",
    )
    yield Finding(
        "Two moons: final loss with decay, and with 200 points",
        "pattern",
        "0.44, 0.18",
        numbers([decay, more]),
        bool(max(decay, more) < 0.7 * plain),
        "both are under 0.7 times the unregularized loss",
        "Ours are too close to rank.",
    )
    yield Finding(
        "Two moons: final loss with dropout",
        "pattern",
        "0.27",
        f"{dropout:.2f} ({left_on:.2f} if left on at test)",
        bool(dropout > decay),
        "higher than with decay",
        "Dropout only delays overfitting, and the ranking depends on the size of the inputs (next two rows). "
        "The lecture's demo trains one network and does not give that size. Our value varies widely with the draws.",
    )
    full, quarter = (list(pair.values()) for pair in ns["by_scale"].values())
    row = ns["midway"]
    epoch = full[0].epochs[row]
    growth = [run.weight_norm[-1].mean() / run.weight_norm[row].mean() for run in full]
    yield Finding(
        f"Two moons: final weight norm over that at epoch {epoch:,}, with decay and with dropout",
        "pattern",
        "not reported",
        numbers(growth),
        bool(growth[0] < 1.1 and growth[1] > 1.3),
        "under 1.1, and over 1.3",
    )
    early, final = np.transpose([run.held_out_loss[[row, -1]].mean(axis=1) for run in quarter])
    yield Finding(
        f"Two moons with inputs divided by 4: loss with decay and with dropout, at epoch {epoch:,}; at the end",
        "pattern",
        "0.44, 0.27 at the end",
        f"{numbers(early)}; {numbers(final)}",
        bool(early[1] < early[0]),
        f"dropout is ahead at epoch {epoch:,}",
        "The lecture's order, but not its gap.",
    )


def augmentation(ns):
    shape, colour = ns["shape_results"], ns["colour_results"]
    for what, without, helped in (
        ("Moved digits: accuracy without and with crops", shape["none"][1], shape["crop"][1]),
        ("Digits in random inks: accuracy without and with fading", colour["none"][1], colour["fade"][1]),
    ):
        yield Finding(
            what,
            "pattern",
            "augmentation helps",
            numbers([without, helped]),
            bool(helped > without + 0.1),
            "a gain of over 0.1",
        )


def open_task(ns):
    before, after = ns["before"], ns["after"]
    yield Finding(
        "Median R² in V4: ResNet-18's units, and their roots with local brightness and contrast",
        "pattern",
        "not reported",
        f"{np.median(before):.2f} and {np.median(after):.2f}; better at {np.sum(after > before)} of {len(after)}",
        bool(np.mean(after > before) > 0.5),
        "better at most sites",
        "The features were the best of five sets on these folds, which flatters them.",
    )
