import numpy as np

from autograder.checks import Case, Exercise, Mistake


def evenly(n, turn):
    return np.arange(n) * turn / n


def public(rng):
    row = np.array([[-1.0, 3.0, -1.0]])
    yield Case(
        "three pixels, at 0° and 90°, with opposite phases", row, 0.25, evenly(2, np.pi), evenly(2, 2 * np.pi)
    )
    bar = np.tile([0.0, -1.0, 2.0, -1.0, 0.0], (5, 1))
    yield Case("a vertical bar, four phases", bar, 0.25, evenly(6, np.pi), evenly(4, 2 * np.pi) + np.pi / 4)
    thetas, phases = np.array([2.0, 0.3, 4.5, 1.0, 2.8]), np.array([0, 1, 2.5])
    yield Case(
        "a wide field, uneven phases, orientations in any order", rng.normal(size=(4, 7)), 0.2, thetas, phases
    )
    yield Case("one phase", rng.normal(size=(6, 6)), 0.3, evenly(8, np.pi), np.array([0.5]))
    yield Case("one orientation", rng.normal(size=(4, 3)), 0.2, np.array([0.7]), evenly(3, 2 * np.pi))


def hidden(rng):
    for title, shape, thetas, phases in [
        ("eight even phases", (11, 11), evenly(12, np.pi), evenly(8, 2 * np.pi)),
        ("as many phases as orientations", (9, 9), evenly(6, np.pi), evenly(6, 2 * np.pi) + 0.3),
        ("orientations in any order", (10, 7), rng.uniform(0, 6, 9), rng.uniform(0, 6, 5)),
        ("one orientation", (6, 8), rng.uniform(0, 3, 1), evenly(3, 2 * np.pi)),
        ("one phase", (7, 7), evenly(24, np.pi), rng.uniform(0, 6, 1)),
    ]:
        yield Case(title, rng.normal(0.2, 1, shape), rng.uniform(0.1, 0.4), thetas, phases)


def from_fourier_coefficients(field, frequency, thetas, phases):
    rows, columns = (np.arange(n) - (n - 1) / 2 for n in field.shape)
    down = np.exp(2j * np.pi * frequency * np.outer(np.sin(thetas), rows))
    right = np.exp(2j * np.pi * frequency * np.outer(np.cos(thetas), columns))
    coefficients = np.einsum("ty,yx,tx->t", down, field, right)
    return np.outer(coefficients, np.exp(1j * phases)).real.clip(min=0).mean(axis=1)


RESPONSE = "np.mean(np.maximum(sums, 0))"

exercise = Exercise(
    points=10,
    public=public,
    hidden=hidden,
    atol=1e-4,  # for answers that add up the pixels in float32
    alternatives=[from_fourier_coefficients],
    mistakes=[
        Mistake(
            "averaged over phase before rectifying",
            "Half a cycle flips the sign of the weighted sum, so opposite phases cancel in your average. "
            "A cell's rate is never negative at any single phase: which step has to come first?",
            {RESPONSE: "np.maximum(np.mean(sums), 0)"},
            share=0.5,
        ),
        Mistake(
            "never rectified",
            "Negative sums cancel positive ones in your average over phase. "
            "What does a cell do with a negative sum?",
            {RESPONSE: "np.mean(sums)"},
            share=0.4,
        ),
        Mistake(
            "absolute value",
            "Your unit responds to the negative of its best grating too. A rectified unit is silent there.",
            {RESPONSE: "np.mean(np.abs(sums))"},
            share=0.55,
        ),
        Mistake(
            "half the absolute value",
            "Halving the absolute value equals rectifying only when each phase comes with its opposite. "
            "What should the unit do at a single phase whose sum is negative?",
            {RESPONSE: "np.mean(np.abs(sums)) / 2"},
            share=0.65,
        ),
        Mistake(
            "best phase only",
            "Your curve shows the best phase alone. Every phase should count equally, the silent ones too.",
            {RESPONSE: "np.max(np.maximum(sums, 0))"},
            share=0.55,
        ),
        Mistake(
            "summed over phase",
            "Your curve grows with the number of phases. "
            "Showing more phases should not make a unit respond more.",
            {RESPONSE: "np.sum(np.maximum(sums, 0))"},
            share=0.7,
        ),
        Mistake(
            "each pixel rectified",
            "Pixels must be able to cancel each other, "
            "which is what makes a unit tuned. Rectify the whole sum.",
            {"np.sum(field": "np.sum((field", "theta, phase))": "theta, phase)).clip(0))"},
            share=0.5,
        ),
    ],
)
