"""Any rule passes that picks well, and picks the same whatever the test curves are."""

import numpy as np

from autograder.checks import Case, Exercise, Mistake, require
from cpsy_core.helpers.simulated_studies import training_runs


def studies(title, rng, count, runs=12, epochs=40):
    """The curves are in thousandths, to keep the cases small."""
    drawn = [training_runs(seed) for seed in rng.integers(10**9, size=count)]
    curves = [
        {key: (1000 * each[:runs, :epochs]).round().astype(np.int16) for key, each in one.items()}
        for one, _ in drawn
    ]
    return Case(title, curves).knowing(truths=np.array([truth[:runs, :epochs] for _, truth in drawn]))


def public(rng):
    yield studies("eight simulated studies", rng, 8)


def hidden(rng):
    yield studies("30 simulated studies", rng, 30)
    yield studies("40 studies with fewer runs and epochs", rng, 40, runs=9, epochs=32)


def probe(answer, studies):
    """Each study's choice, and its choice with the test curves of the study before it."""
    choices = []
    for study, other in zip(studies, [studies[-1], *studies]):
        swapped = study | {key: each for key, each in other.items() if key.startswith("test")}
        pair = [answer({key: each / 1000 for key, each in one.items()}) for one in (study, swapped)]
        require(all(np.shape(each) == (2,) for each in pair), "Return a pair of numbers: (run, epoch).")
        choices.append([[float(number) for number in each] for each in pair])
    return np.array(choices)


def measure(choices, case):
    truths = case.facts["truths"]
    is_index = (choices == choices.round()) & (choices >= 0) & (choices < truths.shape[1:])
    require(is_index.all(), "Return (run, epoch), in that order, as whole numbers that count from 0.")
    require(
        np.array_equal(choices[:, 0], choices[:, 1]),
        "With other test curves and all else the same, your rule picks another checkpoint.",
    )
    runs, epochs = choices[:, 0].astype(int).T
    shortfall = truths.max(axis=(1, 2)) - truths[np.arange(len(truths)), runs, epochs]
    require(
        shortfall.mean() <= 0.06, "Your rule is fair, but its checkpoints are more than 0.06 below the best."
    )


def by_smoothed_accuracy(curves):
    accuracy = curves["validation_accuracy"]
    smooth = accuracy[:, :-2] + accuracy[:, 1:-1] + accuracy[:, 2:]
    run, epoch = np.unravel_index(smooth.argmax(), smooth.shape)
    return run, epoch + 1


def run_by_training_then_epoch_by_validation(curves):
    run = curves["training_loss"][:, -1].argmin()
    return [run, curves["validation_accuracy"][run].argmax()]


exercise = Exercise(
    points=3,
    public=public,
    hidden=hidden,
    probe=probe,
    measure=measure,
    alternatives=[by_smoothed_accuracy, run_by_training_then_epoch_by_validation],
    mistakes=[
        Mistake(
            "the test curves still choose",
            "A score that has any say in the choice is no longer a fair report of it.",
            {'"validation_loss"': '"test_loss"'},
            share=0,
        ),
        Mistake(
            "no guard against overfitting",
            "Which curves show when a run starts to get worse on images that it was not trained on?",
            {'"validation_loss"': '"training_loss"'},
            share=0,
        ),
        Mistake(
            "not an index",
            "The first number picks a row of the curves, and the second a column.",
            {"guide.shape[1])": "guide.shape[1])[::-1]"},
            share=0,
        ),
    ],
)
