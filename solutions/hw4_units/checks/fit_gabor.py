"""Public cases compare parameters, because `measure` ships to students and so may not draw a Gabor."""

import itertools

import numpy as np
from scipy import optimize

from autograder.checks import Case, Exercise, Mistake, require

KEYS = ("amplitude", "x0", "y0", "sigma_x", "sigma_y", "frequency", "theta", "phase")


def draw(shape, amplitude, x0, y0, sigma_x, sigma_y, frequency, theta, phase):
    z = (np.arange(shape[1]) - x0 + 1j * (np.arange(shape[0])[:, None] - y0)) * np.exp(-1j * theta)
    fading = (z.real / sigma_x) ** 2 + (z.imag / sigma_y) ** 2
    return amplitude * np.exp(-fading / 2) * np.cos(2 * np.pi * frequency * z.real + phase)


def planted(rng, title, shape, parameters, noise=0.0, background=0.0):
    """`noise` and `background` are fractions of the amplitude."""
    field = draw(shape, *parameters) + parameters[0] * rng.normal(background, noise, shape)
    return Case(title, field).knowing(planted=dict(zip(KEYS, map(float, parameters))))


def public(rng):
    # No planted value is near 0, where a relative tolerance would be too strict.
    yield planted(
        rng, "a clean Gabor with short stripes", (15, 15), (1.0, 7.6, 6.2, 2.2, 1.0, 0.18, 0.9, 1.2)
    )
    yield planted(rng, "broad stripes with noise", (15, 15), (0.8, 6.3, 7.8, 2.3, 3.4, 0.11, 2.6, 3.0), 0.1)
    on_grey = (1.5, 5.4, 7.7, 2.6, 2.1, 0.2, 1.2, -1.3)
    yield planted(rng, "noise and a faint background", (15, 12), on_grey, 0.03, 0.04)
    # Many stripes defeat a single fixed start. They are public, so that no seed can make them unfair.
    yield planted(rng, "many fine stripes", (19, 21), (2.5, 10.9, 8.3, 3.0, 4.0, 0.3, 2.35, -2.0))
    yield planted(rng, "many long stripes", (19, 21), (2.5, 10.9, 8.3, 4.0, 5.0, 0.2, 1.6, -2.0))


def hidden(rng):
    def case(title, shape, amplitude, widths, frequency, degrees, phase, **extra):
        off_middle = rng.choice([-1, 1], 2) * rng.uniform(0.05, 0.1, 2) * shape
        y0, x0 = (np.array(shape) - 1) / 2 + off_middle
        size, sigma_x, sigma_y, frequency = rng.uniform(0.94, 1.06, 4) * (amplitude, *widths, frequency)
        theta, phase = np.radians(degrees + rng.uniform(-12, 12)), phase + rng.uniform(-0.4, 0.4)
        return planted(rng, title, shape, (size, x0, y0, sigma_x, sigma_y, frequency, theta, phase), **extra)

    yield case("a small clean field", (11, 11), 0.5, (1.7, 2.4), 0.22, 115, 1.6)
    yield case("fine stripes", (13, 13), 1.0, (1.7, 2.5), 0.31, 60, -0.9, noise=0.03)
    yield case("broad stripes in a large field", (21, 21), 1.0, (2.9, 4.6), 0.09, 150, 0.0, noise=0.1)
    yield case("a short window in a tall field", (17, 13), 4.0, (2.8, 1.9), 0.17, 25, 3.1, noise=0.05)
    yield case("nearly horizontal stripes", (14, 19), 2.0, (2.5, 3.6), 0.2, 90, -2.0, noise=0.1)
    yield case("a faint background", (15, 15), 1.5, (2.4, 3.2), 0.16, 170, 1.0, noise=0.03, background=0.04)
    x0, y0, sigma_x, frequency, theta = rng.uniform([5.2, 4.2, 2.2, 0.16, 0], [5.8, 4.8, 2.5, 0.19, np.pi])
    yield planted(rng, "very short stripes", (11, 11), (1.0, x0, y0, sigma_x, 1.0, frequency, theta, 1.0))


def rewritten(fit, like):
    """The parameters that draw the same field as `fit`, with the signs and turns of `like`."""
    half_turns = np.round((fit["theta"] - like["theta"]) / np.pi)
    phase = -fit["phase"] if half_turns % 2 else fit["phase"]
    if fit["amplitude"] < 0:
        phase += np.pi
    phase -= 2 * np.pi * np.round((phase - like["phase"]) / (2 * np.pi))
    return {
        **fit,
        "amplitude": abs(fit["amplitude"]),
        "theta": fit["theta"] - np.pi * half_turns,
        "phase": phase,
    }


def name_other_conventions(fit, shape, is_right):
    """Fail with the convention, if there is one, under which the fit would be right."""
    theta, phase = fit["theta"], fit["phase"]
    repairs = [
        ("x and y changed places", {"x0": fit["y0"], "y0": fit["x0"], "theta": np.pi / 2 - theta}),
        ("theta turned the other way", {"theta": -theta}),
        ("angles were in degrees", {"theta": np.radians(theta)}),
        ("angles were in degrees", {"theta": np.radians(theta), "phase": np.radians(phase)}),
        ("the stripes were a sine", {"phase": phase - np.pi / 2}),
        ("frequency were in radians per pixel", {"frequency": fit["frequency"] / (2 * np.pi)}),
        ("the widths were smaller by √2", {key: fit[key] / np.sqrt(2) for key in ("sigma_x", "sigma_y")}),
        ("the widths changed places", {"sigma_x": fit["sigma_y"], "sigma_y": fit["sigma_x"]}),
        (
            "x0 and y0 were counted from the middle",
            {"x0": fit["x0"] + (shape[1] - 1) / 2, "y0": fit["y0"] + (shape[0] - 1) / 2},
        ),
    ]
    for convention, repair in repairs:
        require(
            not is_right(fit | repair), f"Your parameters would describe this field only if {convention}."
        )


def require_ranges(fit):
    require(min(fit["sigma_x"], fit["sigma_y"]) > 0, "`sigma_x` and `sigma_y` must be positive.")
    require(0 < fit["frequency"] <= 0.5, "`frequency` must be above 0 and at most 0.5 cycles per pixel.")


STOPPED_SHORT = (
    "A Gabor can fit this field better than yours does. Your search may be stuck in a local minimum: "
    "does it try, or estimate, the orientation and the frequency? Or it may end early, or at a bound."
)


def measure(fit, case):
    like = case.facts["planted"]
    best = rewritten(case.expected, like)

    def differing(candidate):
        candidate = rewritten(candidate, like)
        return [key for key in KEYS if not np.isclose(candidate[key], best[key], rtol=0.03)]

    wrong = differing(fit)
    if wrong:
        name_other_conventions(fit, case.args[0].shape, lambda repaired: not differing(repaired))
    require_ranges(fit)
    require(not wrong or fit["r2"] > best["r2"] - 0.01, STOPPED_SHORT)
    require(not wrong, f"These differ from those of the least-squares Gabor: {', '.join(wrong)}.")
    return {"1 - r2": 1 - fit["r2"], "nx": fit["nx"], "ny": fit["ny"]}


def hidden_measure(fit, case):
    (field,) = case.args

    def unexplained(candidate):
        return np.mean((field - draw(field.shape, *(candidate[key] for key in KEYS))) ** 2) / field.var()

    def is_right(candidate):
        return unexplained(candidate) <= 1.02 * unexplained(case.expected) + 0.001

    if not is_right(fit):
        name_other_conventions(fit, field.shape, is_right)
    require_ranges(fit)
    require(is_right(fit) or fit["r2"] > case.expected["r2"] - 0.001, STOPPED_SHORT)
    require(is_right(fit), "The Gabor that your parameters draw does not fit the field as well as `r2` says.")
    return {
        "r2 minus the R² of your parameters": fit["r2"] - (1 - unexplained(fit)),
        "nx minus sigma_x * frequency": fit["nx"] - fit["sigma_x"] * fit["frequency"],
        "ny minus sigma_y * frequency": fit["ny"] - fit["sigma_y"] * fit["frequency"],
    }


def described(field, parameters):
    fit = dict(zip(KEYS, parameters))
    r2 = 1 - np.mean((draw(field.shape, *parameters) - field) ** 2) / field.var()
    return {**fit, "r2": r2, "nx": parameters[3] * parameters[5], "ny": parameters[4] * parameters[5]}


def from_many_starts(field):
    """Unbounded searches from the middle of the field, with signs put right afterwards."""
    rows, columns = field.shape
    results = []
    for theta, frequency, phase in itertools.product(np.arange(6) * np.pi / 6, (0.12, 0.25), (0, np.pi / 2)):
        start = [np.abs(field).max(), (columns - 1) / 2, (rows - 1) / 2, 2.5, 2.5, frequency, theta, phase]
        found = optimize.leastsq(
            lambda p: (draw(field.shape, *p) - field).ravel(), start, maxfev=250, full_output=True
        )[0]
        found[7] *= np.sign(found[5])
        found[3:6] = np.abs(found[3:6])
        results.append(described(field, found))
    return max((fit for fit in results if fit["frequency"] <= 0.5), key=lambda fit: fit["r2"])


def returning(changes):
    """An edit that applies `changes`, the text of some dict items, to the reference's result."""
    return {"return fit": f"return fit | {{{changes}}}"}


exercise = Exercise(
    points=16,
    public=public,
    hidden=hidden,
    measure=measure,
    hidden_measure=hidden_measure,
    rtol=0.03,
    atol=0.002,
    seconds=60,
    alternatives=[from_many_starts],
    mistakes=[
        Mistake(
            "no fit reaches the best one",
            "None of your fits reaches the best one. Is the optimiser given the right residuals, enough "
            "steps and all eight parameters, and do you return its result?",
            {"max_nfev=60": "max_nfev=2"},
            share=0.35,
        ),
        Mistake(
            "x and y exchanged",
            "You have fitted the field's mirror image in its diagonal. Which of an array's two indices is x?",
            {"    row, column =": "    field = field.T\n    row, column ="},
            share=0.7,
        ),
        Mistake(
            "turned the wrong way",
            "Check the signs in your turned coordinates: y grows downward, with the row index.",
            returning('"theta": -fit["theta"]'),
            share=0.7,
        ),
        Mistake(
            "theta in degrees",
            "Degrees are for the labels of figures. Which unit does `gabor` expect?",
            returning('"theta": np.degrees(fit["theta"])'),
            share=0.75,
        ),
        Mistake(
            "sine for cosine",
            "Your phase is a quarter of a cycle off. At phase 0, a Gabor has a stripe's crest at its centre.",
            returning('"phase": fit["phase"] + np.pi / 2'),
            share=0.7,
        ),
        Mistake(
            "window without its 2",
            "The widths are standard deviations. Compare your model's exponent with the formula for G.",
            returning('key: fit[key] * np.sqrt(2) for key in ("sigma_x", "sigma_y", "nx", "ny")'),
            share=0.7,
        ),
        Mistake(
            "total not about the mean",
            "Your fit is right, but R² is too kind. The total sum of squares measures distances from what?",
            {"(field - field.mean())": "field"},
            share=0.8,
        ),
        Mistake(
            "unexplained share for R²",
            "Your fit is right, but your R² is 0 for a perfect one. "
            "It should be the share that is explained.",
            {"1 - np.sum": "np.sum"},
            share=0.75,
        ),
        Mistake(
            "width divided by frequency",
            "Your fit is right, but `nx` and `ny` count cycles. "
            "How do pixels and cycles per pixel give cycles?",
            {'* fit["frequency"]': '/ fit["frequency"]'},
            share=0.75,
        ),
    ],
    equivalent={
        "Another starting point is as good: the prompt leaves the search open.": [
            "padded = 65",
            "padded = 63",
            "width = 3",
            "width = 1",
            '"phase": ( 1, free),',
            '"phase": ( -1, free),',
        ],
        "The limit on steps is the answer's own choice.": [
            f"best = optimize.least_squares(residuals, start, bounds=np.transpose(bounds), max_nfev= {n})"
            for n in (59, 61)
        ],
    },
)
