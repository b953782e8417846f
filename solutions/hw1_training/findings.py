"""hw1_training's results beside the lecture's."""

import numpy as np
from sklearn.linear_model import LogisticRegression

from autograder.findings import Finding
from cpsy_core.helpers import training

OTHER_EXAMPLES = "Other simulated examples, and another start."
OTHER_RECORDINGS = "Other recordings, with eight categories in place of six."


def findings(ns):
    yield from step_sizes(ns)
    yield from narrow_valley(ns)
    yield from readouts(ns)
    yield from sweep_and_stopping(ns)
    yield from open_task(ns)


def listed(values, spec=".2f"):
    return ", ".join(format(value, spec) for value in values)


def step_sizes(ns):
    online, minibatch, full = (ns["neuron"].excess_loss(path[-1]) for path in ns["batch_paths"].values())
    yield Finding(
        "Excess loss after 10 epochs: online, minibatch, full batch",
        "pattern",
        "minibatches need fewer epochs",
        listed([online, minibatch, full], ".2g"),
        minibatch < full / 10,
        "minibatch < full batch / 10",
    )
    constant, inverse = ns["distances"]["constant"], ns["distances"]["inverse"]
    yield Finding(
        "Late distance from the optimum: constant, shrinking rate",
        "pattern",
        "0.12, 0.01",
        listed([constant, inverse], ".3f"),
        inverse < constant / 5,
        "shrinking < constant / 5",
        "Other simulated examples, in shuffled epochs.",
    )

    # From step 10,000 to 100,000, a sum that diverges like log t grows by a third.
    def grows(terms):
        return np.sum(terms) > 1.01 * np.sum(terms[:10_000])

    both = [
        name for name, rates in ns["long_schedules"].items() if grows(rates) and not grows(np.square(rates))
    ]
    yield Finding(
        "Schedules that meet both Robbins-Monro conditions",
        "exact",
        "inverse",
        ", ".join(both),
        both == ["inverse"],
        "only its sum still grows (by over 1% after step 10,000) while its sum of squares does not",
    )
    corrected, uncorrected = ns["step_lengths"].values()
    yield Finding(
        "Adam's step under a constant gradient, in units of the rate",
        "exact",
        "about 1",
        f"{corrected.max():.2f} (up to {uncorrected.max():.1f} uncorrected)",
        np.allclose(corrected, 1, rtol=0, atol=1e-6),
        "every corrected step is 1, within 1e-6",
    )
    single, double = (np.abs(w - ns["penalised_minima"]).max() for w in ns["decayed_weights"].values())
    yield Finding(
        "The weight_decay that minimises L + λ‖w‖²",
        "exact",
        "2λ",
        "2λ" if double < single else "λ",
        double < 1e-4 and single > 0.1,
        "2λ lands within 1e-4 of the minimum; λ misses by over 0.1",
    )


def narrow_valley(ns):
    paths = [ns["valley_path"](ns["valley"], method, ns["valley_rate"]) for method in ns["METHODS"]]
    plain, *others = travel = [np.abs(np.diff(path[:, 1])).sum() for path in paths]
    yield Finding(
        "Travel across the valley: plain, momentum, Adam",
        "pattern",
        "4.4, 0.8, 0.6",
        listed(travel),
        max(others) < plain / 3,
        "momentum and Adam < plain / 3",
        f"{OTHER_EXAMPLES} Our Adam has the others' rate, and travels a little more than momentum.",
    )
    plain, *others = fewest = [min(counts) for counts in ns["race_steps"].values()]
    yield Finding(
        "Steps until the loss stays below 1%, at the best rate: plain, momentum, Adam",
        "pattern",
        "over 40, 8, 6",
        listed(fewest, ".0f"),
        plain > 40 and max(others) < plain / 1.5,
        "plain > 40; momentum and Adam < plain / 1.5",
        f"{OTHER_EXAMPLES} We count the loss above the lowest possible, and a swing past the bottom does not count.",
    )


def logistic_regression_accuracy(train, test):
    fitted = LogisticRegression(C=0.1, max_iter=1000).fit(train.inputs, train.labels)
    return fitted.score(test.inputs, test.labels)


def readouts(ns):
    solved = ns["xor_solved"]
    yield Finding(
        "XOR solved from 20 starts, with 1, 2 and 16 hidden units",
        "pattern",
        "needs a hidden layer",
        listed(solved.values(), "d"),
        solved[1] == 0 and solved[16] >= 18,
        "1 unit never; 16 units at least 18 times",
    )
    splits = [training.category_splits(ns["recordings"], seed) for seed in range(10)]
    for what, reference, shown, choose in (
        ("80% of the images", 0.81, ns["linear_many"], lambda train, validation: train + validation),
        ("300 images", 0.73, ns["linear_few"], lambda train, _: train[:300]),
    ):
        pairs = [(choose(*parts), test) for *parts, test in splits]
        ours = [ns["linear_readout"](*pair)[1] for pair in pairs]
        mean, spread = np.mean(ours), np.std(ours, ddof=1)
        library = np.mean([logistic_regression_accuracy(*pair) for pair in pairs])
        yield Finding(
            f"Linear IT readout trained with adam_step on {what}",
            "near",
            f"{reference} (scikit-learn, one split of our data)",
            f"{shown[1]:.2f}; {mean:.2f} ± {spread:.2f} over 10 splits",
            abs(mean - library) < 0.01 and abs(mean - reference) < 2 * spread,
            "the mean is within 0.01 of scikit-learn's on the same splits, and 2 SD of the single split",
            f"Splits differ: scikit-learn averages {library:.2f} on these ten.",
        )
    gain = ns["hidden_many"][1] - ns["linear_many"][1]
    yield Finding(
        "Test accuracy that 64 hidden units add to the IT readout",
        "pattern",
        "not reported",
        f"{gain:+.2f}",
        None,
    )


def sweep_and_stopping(ns):
    stuck, slow, best, diverged = ns["sweep_losses"]
    accuracies = [ns["evaluate"](ns["sweep_models"][r], ns["test_set"])[1] for r in ns["SWEEP_RATES"][:3]]
    yield Finding(
        "Test accuracy at learning rates 1e-5, 1e-3, 0.1 and 3",
        "pattern",
        "0.18, 0.62, 0.91, diverges",
        f"{listed(accuracies)}, {'diverges' if np.isinf(diverged) else 'stays finite'}",
        best < slow < stuck < diverged == np.inf,
        "validation loss: 0.1 < 1e-3 < 1e-5, and 3 diverges",
        OTHER_RECORDINGS,
    )
    loss, accuracy = ns["full_history"][:, 1].T
    memorised = ns["full_history"][-1, 0, 1]
    yield Finding(
        "Validation loss with a fifth of the labels redrawn: lowest, at epoch 400",
        "pattern",
        "0.56, 0.97",
        listed([loss.min(), loss[-1]]),
        loss[-1] > 1.3 * loss.min() and memorised > 0.99,
        "last > 1.3 × lowest, with training accuracy > 0.99",
        OTHER_RECORDINGS,
    )
    yield Finding(
        "Validation accuracy in that run: highest, at epoch 400",
        "pattern",
        "0.82, 0.78",
        listed([accuracy.max(), accuracy[-1]]),
        None,
        why=OTHER_RECORDINGS,
    )
    yield Finding(
        "Best epoch: by loss, by accuracy",
        "pattern",
        "20, 8",
        listed([run[0] for run in ns["stopped"].values()], "d"),
        None,
        why="Which of the two comes first depends on the seed.",
    )


def open_task(ns):
    leaky, fair = (each.mean(axis=1) for each in ns["leak_excess"].values())
    yield Finding(
        f"Reported minus fresh accuracy with {ns['test_sizes'][0]} test images: run chosen by test, by validation",
        "pattern",
        "choosing on the test set flatters",
        listed([leaky[0], fair[0]], "+.3f"),
        bool(leaky[0] > 0.02 > abs(fair[0]) and leaky[0] > leaky[-1]),
        "by test > 0.02 > |by validation|, and smaller with more test images",
    )
