import numpy as np

from autograder.checks import Case, Exercise, Mistake

NAMES = np.array(["bear", "boat", "car", "cat", "clock", "elephant", "knife"])


def trials(rng, by_shape, by_texture, neither=0, no_conflict=0):
    rows = []
    for kind in np.repeat(range(4), [by_shape, by_texture, neither, no_conflict]):
        shape, texture, other = rng.choice(NAMES, 3, replace=False)
        miss = rng.choice([other, "na"])
        rows.append((shape, shape if kind == 3 else texture, (shape, texture, miss, shape)[kind]))
    return tuple(rng.permutation(rows).T)


def public(rng):
    yield Case("three answers by shape, one by texture", *trials(rng, 3, 1))
    yield Case("answers that name neither", *trials(rng, 2, 5, neither=3))
    yield Case("images with no conflict", *trials(rng, 4, 1, no_conflict=3))
    yield Case("never the shape", *trials(rng, 0, 3, neither=1))
    yield Case("always the shape", *trials(rng, 3, 0))
    yield Case("no trial remains", *trials(rng, 0, 0, neither=2, no_conflict=2))


def hidden(rng):
    many, few, some = rng.integers(40, 60), rng.integers(5, 15), rng.integers(16, 30)
    yield Case("every answer names a cue", *trials(rng, many, some))
    yield Case("answers that name neither", *trials(rng, few, many, neither=some))
    yield Case("images with no conflict", *trials(rng, some, few, no_conflict=many))
    yield Case("every kind of trial", *trials(rng, many, few, neither=some, no_conflict=few))
    yield Case("never the shape", *trials(rng, 0, few, neither=some, no_conflict=3))
    yield Case("no trial remains", *trials(rng, 0, 0, neither=few, no_conflict=some))
    yield Case("always the shape", *trials(rng, some, 0, neither=few, no_conflict=3))


def trial_by_trial(shapes, textures, responses):
    votes = [said == s for s, t, said in zip(shapes, textures, responses) if s != t and said in (s, t)]
    return sum(votes) / len(votes) if votes else float("nan")


def conflict_not_checked(shapes, textures, responses):
    named = (responses == shapes) | (responses == textures)
    return np.mean(responses[named] == shapes[named])


exercise = Exercise(
    points=5,
    public=public,
    hidden=hidden,
    alternatives=[trial_by_trial],
    equivalent={
        "On booleans, * and // both give `and`: NumPy makes a whole number over zero 0.": [
            "by_shape = np.sum(conflict * (responses == shapes))",
            "by_shape = np.sum(conflict // (responses == shapes))",
            "by_texture = np.sum(conflict * (responses == textures))",
            "by_texture = np.sum(conflict // (responses == textures))",
        ]
    },
    mistakes=[
        Mistake(
            "trials with no conflict counted as shape",
            "A cat with a cat's fur, called a cat, does not show which cue was used. Leave such trials out.",
            conflict_not_checked,
            share=0.6,
        ),
        Mistake(
            "trials with no conflict counted for both cues",
            "When shape and texture agree, one answer lands in both of your counts. It belongs in neither.",
            {"conflict & ": ""},
            share=0.6,
        ),
        Mistake(
            "other answers counted against shape",
            "An answer that names neither cue is no vote for texture. What should the denominator count?",
            {"by_shape + by_texture": "conflict.sum()"},
            share=0.55,
        ),
        Mistake(
            "texture bias",
            "This is the share of the other cue. Always naming the shape should give 1.",
            {"float(by_shape": "float(by_texture"},
            share=0.65,
        ),
        Mistake(
            "zero when no trial remains",
            "A bias of 0 means that texture always won. With no trial to go by, the bias is undefined.",
            {"else np.nan": "else 0.0"},
            share=0.85,
        ),
    ],
)
