import numpy as np

from autograder.checks import Case, Exercise, Mistake


def public(rng):
    yield Case(
        "a peak of 10 in the middle of eight samples", np.array([0.0, 0.0, 1.0, 6.0, 10.0, 8.0, 3.0, 0.0])
    )
    yield Case("a peak that wraps around, on a baseline", np.array([9.0, 8.0, 5.0, 3.0, 4.0, 7.0]))
    yield Case("a second, lower peak", np.array([1.0, 10.0, 4.0, 0.0, 7.0, 8.0, 2.0, 0.0, 0.0]))
    yield Case("a dip that just touches the half level", np.array([0.0, 2.0, 10.0, 5.0, 8.0, 1.0]))
    yield Case("a weak, broad peak at the last sample", np.array([9, 8, 8, 7, 6, 1, 4, 10]) / 1000)
    yield Case("a flat curve", np.full(6, 2.0))
    yield Case("a silent unit", np.zeros(4))


def bump(rng, n, at):
    """A lopsided peak of height 1, at sample `at`."""
    offsets = (np.arange(n) - at + n // 2) % n - n // 2
    widths = np.where(offsets < 0, rng.uniform(0.04, 0.07), rng.uniform(0.09, 0.13))
    return np.exp(-0.5 * (offsets / n / widths) ** 2)


def hidden(rng):
    yield Case("a lopsided peak on a baseline", rng.uniform(2, 9) + 5 * bump(rng, 24, 11))
    yield Case("a peak at the first sample", rng.uniform(2, 9) * bump(rng, 18, 0))
    yield Case("a weak peak at the last sample", 0.01 * (1 + bump(rng, 15, 14)))
    yield Case("two peaks", np.maximum(bump(rng, 36, 22), 0.8 * bump(rng, 36, 5)))
    yield Case("a narrow dip in a high curve", 2 - bump(rng, 20, 3) + 0.05 * bump(rng, 20, 7))
    touching = np.array([8.0, 4.0, 6.0, 2.0, 0.0, 1.0, rng.integers(5, 8)]) + rng.integers(1, 50)
    yield Case("a sample exactly at the half level", np.roll(touching, rng.integers(7)))
    yield Case("one response only", np.eye(12)[rng.integers(12)])
    yield Case("a silent unit", np.zeros(12))


def by_interpolation(curve):
    if len(set(curve)) == 1:
        return 90
    heights = (curve - min(curve)) / (max(curve) - min(curve))
    rightward = np.roll(heights, -np.argmax(heights)).tolist()
    steps = 0.0
    for side in (rightward, rightward[:1] + rightward[:0:-1]):
        inside = 0
        while side[inside + 1] > 0.5:
            inside += 1
        steps += np.interp(0.5, [side[inside + 1], side[inside]], [inside + 1, inside])
    return 90 * steps / len(curve)


exercise = Exercise(
    points=10,
    public=public,
    hidden=hidden,
    alternatives=[by_interpolation],
    mistakes=[
        Mistake(
            "full width",
            "You measure from one side of the peak to the other. The bandwidth is a half-width.",
            {"np.mean(distances)": "np.sum(distances)"},
            share=0.7,
        ),
        Mistake(
            "baseline ignored",
            "Adding a constant to a curve should leave its width alone. Above what is the height measured?",
            {"level = (curve.max() + curve.min()) / 2": "level = curve.max() / 2"},
            share=0.6,
        ),
        Mistake(
            "no interpolation",
            "Your distances are whole steps. The curve crosses the half level somewhere between two samples.",
            {"end - (level - walk[end]) / (walk[end - 1] - walk[end])": "end"},
            share=0.5,
        ),
        Mistake(
            "walked past a sample at the half level",
            "Your walk goes on when a sample lies exactly at the half level. Where should it stop?",
            {"walk <= level": "walk < level"},
            share=0.85,
        ),
        Mistake(
            "one side only",
            "A peak can be lopsided, and you measure only one of its sides.",
            {"in (1, -1)": "in (1,)"},
            share=0.55,
        ),
        Mistake(
            "samples for degrees",
            "Your width is a number of samples. How many degrees lie between two neighbours?",
            {" * 180 / len(curve))": ")"},
            share=0.7,
        ),
        Mistake(
            "last sample taken for 180 degrees",
            "Your steps are a little too large. "
            "The last sample is one step short of 180°, which is 0° again.",
            {"180 / len(curve)": "180 / (len(curve) - 1)"},
            share=0.8,
        ),
    ],
    equivalent={
        "A range is never negative.": ["if np.ptp(curve) <= 0:"],
        "Both directions are walked.": [
            "walk = curve[(curve.argmax() - direction * np.arange(len(curve))) % len(curve)]"
        ],
    },
)
