import io
import math

import numpy as np
import torch

from autograder.checks import Case, Exercise, Mistake, require


def public(rng):
    yield Case("a dip to 3 and a rise, with a patience of 2", [5.0, 3.0, 4.0, 4.5, 6.0, 7.0, 8.0], 2)
    yield Case("the epochs run out after the best one", [5.0, 3.0, 2.0, 2.5, 2.8], 4)
    yield Case("improving to the end", [4.0, 3.0, 2.0, 1.0], 2)
    yield Case("a setback, then a new best", [5.0, 6.0, 4.0, 4.5, 3.0, 3.5, 3.7, 3.9, 1.0], 2)
    yield Case("a tie is no improvement", [5.0, 3.0, 4.0, 3.0, 6.0, 7.0, 8.0], 2)
    yield Case("recovering, but not to the best", [2.0, 6.0, 5.0, 4.0, 3.0, 7.0, 8.0, 9.0], 3)
    yield Case("a NaN is no improvement", [5.0, 3.0, math.nan, 4.0, 6.0, 7.0, 8.0], 2)
    yield Case("negative scores, and a patience of 1", [-1.0, -3.0, -2.0, -4.0], 1)
    yield Case("one epoch, with a large score", [20000.0], 2)
    yield Case("a long patience", [1.0] + [2.0] * 260, 257)


def hidden(rng):
    def curve(*levels):
        # Whole numbers and quarters stay apart, and ties stay ties, in float32 too.
        lead_in = np.arange(rng.integers(1, 6), 0, -1) + 10.0
        return (np.concatenate([lead_in, levels]) * int(rng.integers(1, 9)) / 4).tolist()

    yield Case("a better score comes too late", curve(3, 4, 5, 6, 1, 0), 3)
    yield Case("a better score comes just in time", curve(4, 5, 6, 3, 7, 8, 2, 5, 6, 7, 8, 9), 3)
    yield Case("the epochs run out after the best one", curve(4, 2, 3, 5), 10)
    yield Case("a patience of 1", curve(6, 5, 7, 1, 2), 1)
    yield Case("a plateau", curve(4, 4, 4, 4, 4, 4, 4), 4)
    yield Case(
        "the first epoch is the best", np.cumsum(rng.integers(1000, 9000, 8)).astype(float).tolist(), 4
    )
    yield Case("negative scores", [score - 50 for score in curve(2, 8, 7, 6, 5, 4, 3)], 4)
    yield Case("training turns to NaN", curve(3, math.nan, math.nan, math.nan, math.nan), 3)
    yield Case("a long patience", curve(1, *[2] * 305), 300)
    yield Case("one epoch", [float(rng.integers(1, 9))], 2)


def probe(answer, scores, patience):
    """Each parameter of this model holds the number of epochs for which it has been trained."""
    model = torch.nn.Linear(1, 1).requires_grad_(False)
    for parameter in model.parameters():
        parameter.zero_()
    epochs_run, writes = 0, 0

    def run_epoch():
        nonlocal epochs_run, writes
        epochs_run += 1
        require(epochs_run <= len(scores), "`run_epoch` was called more than max_epochs times.")
        model.weight.fill_(epochs_run)
        model.bias.fill_(epochs_run)
        writes = model.weight._version

    def validate():
        require(epochs_run, "`validate` was called before any training.")
        return scores[int(model.weight) - 1]

    result = answer(model, run_epoch, validate, len(scores), patience)
    require(isinstance(result, tuple | list) and len(result) == 2, "Return two things: (best_epoch, scores).")
    require(np.ndim(result[1]) == 1, "`scores` should be a list of numbers.")
    require(len(result[1]) == epochs_run, "`scores` should hold one score for each epoch that was run.")
    return {
        "epochs_run": epochs_run,
        "best_epoch": result[0],
        # Filled up with the unused scores, so that a run of the wrong length is reported as that.
        "scores": np.append(result[1], scores[epochs_run:]),
        "epoch_in_model": np.array([float(model.weight), float(model.bias)]),
        "model_was_written_to": model.weight._version > writes,
    }


def measure(output, case):
    # Loading an uncopied checkpoint leaves the same weights as loading none. Only the write differs.
    written_to = output.pop("model_was_written_to")
    holds_last = (output["epoch_in_model"] == output["epochs_run"]).all()
    if holds_last and output["best_epoch"] == case.expected["best_epoch"] < output["epochs_run"]:
        require(written_to, "The model still holds the last epoch's parameters: nothing was loaded into it.")
        require(False, "A checkpoint was loaded, but the model still holds the last epoch's parameters.")
    return output


def through_a_file(model, run_epoch, validate, max_epochs, patience):
    scores, waited = [], 0
    while len(scores) < max_epochs and waited < patience:
        run_epoch()
        score = validate()
        waited += 1
        if not scores or score < np.nanmin(scores):
            file, waited = io.BytesIO(), 0
            torch.save(model.state_dict(), file)
        scores.append(score)
    file.seek(0)
    model.load_state_dict(torch.load(file))
    return len(scores) - waited, scores


def keeps_every_epoch(model, run_epoch, validate, max_epochs, patience):
    saved, scores = [], []
    for index in range(max_epochs):
        run_epoch()
        saved.append([parameter.detach().clone() for parameter in model.parameters()])
        scores.append(validate())
        best = np.nanargmin(scores)
        if index == best + patience:
            break
    if best != index:
        for parameter, value in zip(model.parameters(), saved[best]):
            parameter.data = value
    return best + 1, np.array(scores)


RESTORE = "model.load_state_dict(checkpoint)"

exercise = Exercise(
    points=7,
    public=public,
    hidden=hidden,
    probe=probe,
    measure=measure,
    alternatives=[through_a_file, keeps_every_epoch],
    equivalent={"The wait grows by one at a time.": ["if epoch - best_epoch == patience:"]},
    mistakes=[
        Mistake(
            "keeps the last checkpoint",
            "You find the best epoch, but the model ends with the last one's parameters. Put the saved "
            "ones back into it. (Assigning to the name `model` does not change the caller's model.)",
            {RESTORE: "pass"},
            share=0.45,
        ),
        Mistake(
            "the checkpoint is not a copy",
            "Your checkpoint holds the last epoch's parameters. Save it only on an improvement, and as a "
            "full copy: a state dict, even in a new dict, shares its tensors with the model and keeps "
            "changing with it.",
            {"copy.deepcopy(model.state_dict())": "model.state_dict()"},
            share=0.6,
        ),
        Mistake(
            "restores only after stopping early",
            "A run can also end because the epochs run out. The best checkpoint is wanted then too.",
            {f"break\n    {RESTORE}": f"{RESTORE}\n            break"},
            share=0.75,
        ),
        Mistake(
            "waits one epoch too long",
            "Count the epochs since the best one at the moment when you stop, and compare with the "
            "prompt's example.",
            {">= patience": "> patience"},
            share=0.8,
        ),
        Mistake(
            "patience is never renewed",
            "Only failures in a row count. What should happen to the count after a new best?",
            {
                "scores, lowest = [], np.inf": "scores, lowest, failures = [], np.inf, 0",
                "if epoch - best_epoch >=": "failures += epoch > best_epoch\n        if failures >=",
            },
            share=0.6,
        ),
        Mistake(
            "a tie counts as better",
            "An equal score is no improvement. Accuracies tie often, and the run would linger on a plateau.",
            {"< lowest": "<= lowest"},
            share=0.8,
        ),
        Mistake(
            "a NaN counts as better",
            "A NaN is no improvement, but your best epoch is one that scored NaN. NumPy's ordinary "
            "search for a minimum picks a NaN over any number.",
            {"scores[-1] < lowest": "np.argmin(scores) == epoch - 1"},
            share=0.8,
        ),
        Mistake(
            "compares with the previous epoch",
            "Beating the epoch before is not enough: an improvement beats every epoch so far.",
            {"< lowest": "< ([np.inf] + scores)[-2]"},
            share=0.45,
        ),
        Mistake(
            "counts epochs from 0",
            "The checkpoint is right, but its number is not. Epochs count from 1.",
            {"return best_epoch,": "return best_epoch - 1,"},
            share=0.8,
        ),
    ],
)
