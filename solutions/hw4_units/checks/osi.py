import numpy as np

from autograder.checks import Case, Exercise, Mistake


def public(rng):
    yield Case("a tuned unit and a flat one", np.array([[6.0, 2.0, 3.0, 4.0], [3.0, 3.0, 3.0, 3.0]]))
    yield Case("a silent unit among others", np.array([[0.0, 5.0, 1.0], [0.0, 0.0, 0.0], [1.0, 4.0, 2.0]]))
    yield Case("one weak unit", np.array([[0.002, 0.004, 0.003, 0.001, 0.002, 0.003]]))


def hidden(rng):
    yield Case("many units", rng.uniform(1, 40, (20, 12)))
    yield Case("as many units as orientations", rng.uniform(0.1, 2, (8, 8)))
    yield Case("one unit", rng.uniform(1, 9, (1, 7)))
    yield Case("weak and strong units", rng.uniform(1, 9, (7, 6)) * np.logspace(-3, 3, 7)[:, None])
    special = rng.uniform(1, 9, (9, 16))
    special[:2], special[2], special[3, ::3], special[4, 1:] = 0, rng.uniform(1, 9), 0, 0
    yield Case("silent, flat and sharply tuned units", rng.permutation(special))
    yield Case("barely tuned units", rng.uniform(50, 51, (5, 24)))


def unit_by_unit(responses):
    return [(max(row) - min(row)) / (max(row) + min(row)) if any(row) else 0.0 for row in responses]


def from_the_ratio(responses):
    ordered = np.sort(responses.astype(np.float32))
    ratio = np.nan_to_num(ordered[:, 0] / ordered[:, -1], nan=1)
    return (1 - ratio) / (1 + ratio)


def with_a_tiny_guard(responses):
    """A common idiom, and right to five digits for the weakest responses that the prompt allows."""
    return np.ptp(responses, axis=-1) / (np.amax(responses, -1) + np.amin(responses, -1) + 1e-8)


exercise = Exercise(
    points=6,
    public=public,
    hidden=hidden,
    alternatives=[unit_by_unit, from_the_ratio, with_a_tiny_guard],
    mistakes=[
        Mistake(
            "wrong axis",
            "Each row is one unit: which way do you look for its peak?",
            {"axis=1": "axis=0"},
            share=0.65,
        ),
        Mistake(
            "silent unit divides by zero",
            "For a unit that never responds, the formula is 0 / 0. What should such a unit get?",
            {"np.where(total > 0, total, 1)": "total"},
            share=0.8,
        ),
        Mistake(
            "divided by the peak alone",
            "Your index is the fraction by which the response falls from its peak. "
            "Look at the denominator again.",
            {"total = peak + trough": "total = peak"},
            share=0.55,
        ),
        Mistake(
            "orthogonal response for the minimum",
            "Some papers use the response at right angles to the peak. "
            "Here it is the weakest one, wherever it lies.",
            {
                "responses.min(axis=1)": "np.array([np.roll(r, len(r) // 2)[r.argmax()] for r in responses])",
            },
            share=0.55,
        ),
        Mistake(
            "guard distorts weak units",
            "What you add to the denominator is not small beside a weak unit's responses. "
            "Treat silent units apart.",
            {"np.where(total > 0, total, 1)": "(total + 1e-6)"},
            share=0.85,
        ),
    ],
    equivalent={
        "The total is never negative.": ["return (peak - trough) / np.where(total != 0, total, 1)"],
        "A silent unit's numerator is 0.": ["return (peak - trough) / np.where(total > 0, total, 2)"],
    },
)
