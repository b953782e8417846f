import numpy as np

from autograder.checks import Case, Exercise, Mistake, require

MEAN = "the mean of the validation inputs"
CONSTANT = "a column that is constant in the last fold's training rows"


def probe(answer, X, y, folds, score_is):
    def score(train_inputs, train_labels, validation_inputs, validation_labels):
        known, taught = np.asarray(train_inputs), np.asarray(train_labels)
        new, wanted = np.asarray(validation_inputs), np.asarray(validation_labels)
        for inputs, labels in ((known, taught), (new, wanted)):
            require(
                inputs.shape[1:] == X.shape[1:] and labels.shape == inputs.shape[:1],
                "`score` takes training inputs, their labels, validation inputs and "
                "their labels, in that order. "
                "It was given inputs and labels whose shapes do not go together.",
            )
        if score_is == MEAN:
            return float(new.mean())
        hebbian_weights = taught @ known / len(taught)
        return float(np.abs(new @ hebbian_weights - wanted).mean())

    return answer(score, X, y, folds)


def folded(title, rng, sizes, n_unused=0, score_is="the error of a linear readout", constant=False):
    """With `constant`, column 0 is constant in the last fold's training rows, and in no other's."""
    n = sum(sizes) + n_unused
    X = rng.normal(rng.uniform(2, 5, 3), rng.uniform(0.5, 3, 3), (n, 3))
    fold_of = rng.permutation(np.repeat([*range(len(sizes)), -1], [*sizes, n_unused]))
    if constant:
        X[:, 0] = np.where(fold_of == len(sizes) - 1, 20 + X[:, 0], 2.0)
    folds = [
        (np.flatnonzero((fold_of != fold) & (fold_of >= 0)), np.flatnonzero(fold_of == fold))
        for fold in range(len(sizes))
    ]
    return Case(title, X=X, y=rng.permutation(n) % 4 + 1, folds=folds, score_is=score_is)


def public(rng):
    X, first, last = np.array([[1.0], [3.0], [5.0], [9.0]]), np.array([0, 1]), np.array([2, 3])
    folds, y = [(first, last), (last, first)], np.array([1, 2, 1, 2])
    yield Case(f"1, 3, 5 and 9 in two folds, scored by {MEAN}", X=X, y=y, folds=folds, score_is=MEAN)
    yield folded("a `score` that returns the error of a readout", rng, [5, 5, 4, 4])
    yield folded("rows that are in no fold", rng, [4, 4, 4], n_unused=5)
    yield folded("leave one out", rng, [1] * 5)
    yield folded(CONSTANT, rng, [3, 3, 3], score_is=MEAN, constant=True)


def hidden(rng):
    yield folded("five folds", rng, [6, 6, 6, 6, 6])
    yield folded("unequal folds", rng, [8, 7, 7])
    yield folded("leave one out", rng, [1] * 9)
    yield folded("rows that are in no fold", rng, [5, 5, 5], n_unused=8)
    yield folded(CONSTANT, rng, [5, 4, 4, 4], score_is=MEAN, constant=True)


def part_by_part(score, X, y, folds):
    def one_fold(fit_rows, check_rows):
        mu, sigma = X[fit_rows].mean(0), X[fit_rows].std(0)
        sigma[sigma < 1e-8] = 1
        return score((X[fit_rows] - mu) / sigma, y[fit_rows], (X[check_rows] - mu) / sigma, y[check_rows])

    return [one_fold(*fold) for fold in folds]


SCALE = "z_score(X, train)"

exercise = Exercise(
    points=7,
    public=public,
    hidden=hidden,
    probe=probe,
    atol=1e-5,
    alternatives=[part_by_part],
    mistakes=[
        Mistake(
            "scaling before the split",
            "The inputs were scaled by all the rows, so each fold's validation rows leak "
            "into its training inputs. "
            "The scale is learned, so each fold must learn its own.",
            {SCALE: "(X - X.mean(axis=0)) / X.std(axis=0)"},
            share=0.35,
        ),
        Mistake(
            "one fold's scale for all",
            "Only the first fold is right. "
            "Its training rows are the other folds' validation rows, so its scale leaks.",
            {SCALE: "z_score(X, folds[0][0])"},
            share=0.45,
        ),
        Mistake(
            "no scaling", "`score` gets the raw inputs. It should get z-scores.", {SCALE: "X"}, share=0.3
        ),
        Mistake(
            "validation rows scaled by their own statistics",
            "The model learned on the training rows' scale. "
            "Its validation inputs must be on that same scale.",
            {"scaled[validation]": "z_score(X, validation)[validation]"},
            share=0.5,
        ),
        Mistake(
            "scoring on the training rows",
            "This is each fold's training score. "
            "The last two arguments should be rows that the model never saw.",
            {"scaled[validation], y[validation]": "scaled[train], y[train]"},
            share=0.35,
        ),
        Mistake(
            "training on everything that is not validated",
            "Rows that are in no fold, such as a test set, got into training. "
            "Each fold names its training rows.",
            {f"scaled = {SCALE}": f"train = np.delete(np.arange(len(X)), validation); scaled = {SCALE}"},
            share=0.75,
        ),
        Mistake(
            "one fold's z-scores scaled again",
            "A later fold starts from an earlier fold's z-scores, which shows in a column that is only "
            "centred. Does `X` still hold the raw inputs on the second time round your loop?",
            {f"scaled = {SCALE}": f"scaled = X = {SCALE}"},
            share=0.8,
        ),
        Mistake(
            "a constant column divided by zero",
            "A column can be constant in one fold's training rows. What does `z_score` do with such a column?",
            {SCALE: "(X - X[train].mean(axis=0)) / X[train].std(axis=0)"},
            share=0.8,
        ),
        Mistake(
            "one number for all the folds",
            "Keep one score for each fold. The caller may want their spread as well as their mean.",
            {"np.array(results)": "np.mean(results)"},
            share=0.6,
        ),
    ],
)
