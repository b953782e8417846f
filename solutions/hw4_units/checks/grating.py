import numpy as np

from autograder.checks import Case, Exercise, Mistake


def public(rng):
    yield Case("vertical stripes, four pixels to a cycle", (5, 5), 0.25, 0.0, 0.0)
    yield Case("oblique stripes with a phase", (7, 7), 0.15, 0.5, 1.0)
    yield Case("a wide image with even sides", (4, 6), 0.2, 2.0, -0.7)
    yield Case("one row", (1, 5), 0.1, 4.0, 0.5)


def hidden(rng):
    shapes = {"square": (11, 11), "tall": (12, 7), "wide": (5, 16), "even sides": (8, 8), "one row": (1, 9)}
    for title, shape in shapes.items():
        yield Case(title, shape, rng.uniform(0.05, 0.45), rng.uniform(-3, 6), rng.uniform(0.3, 6))


def as_complex_wave(shape, frequency, theta, phase):
    rows, columns = (np.linspace(-(n - 1) / 2, (n - 1) / 2, n) for n in shape)
    wave = 2j * np.pi * frequency
    down, right = np.exp(wave * np.sin(theta) * rows), np.exp(wave * np.cos(theta) * columns + 1j * phase)
    return np.outer(down, right).real


exercise = Exercise(
    points=6,
    public=public,
    hidden=hidden,
    atol=2e-5,  # for answers that work in float32, near a zero of the cosine
    alternatives=[as_complex_wave],
    mistakes=[
        Mistake(
            "x and y exchanged",
            "At θ = 0 the stripes are vertical. Which of an array's two indices is x?",
            {"middle_x) * np.cos": "middle_x) * np.sin", "middle_y) * np.sin": "middle_y) * np.cos"},
            share=0.65,
        ),
        Mistake(
            "origin in the corner",
            "Your stripes are anchored at the first pixel. "
            "Where should the cosine's argument equal the phase?",
            {"(np.array(shape) - 1) / 2": "0, 0"},
            share=0.55,
        ),
        Mistake(
            "middle off by half a pixel",
            "Indices start at 0: five pixels have their middle at index 2. Where have you put it?",
            {"(np.array(shape) - 1) / 2": "np.array(shape) / 2"},
            share=0.75,
        ),
        Mistake(
            "middle rounded to a pixel",
            "When a side is even, its middle lies between two pixels. Does your division keep the half?",
            {"(np.array(shape) - 1) / 2": "np.array(shape) // 2"},
            share=0.8,
        ),
        Mistake(
            "middle rounded down to a pixel",
            "Four pixels have their middle at 1.5, and you put it at 1. What does `//` do with the half?",
            {"(np.array(shape) - 1) / 2": "(np.array(shape) - 1) // 2"},
            share=0.8,
        ),
        Mistake(
            "middle row rounded to a pixel",
            "With an even number of rows, the middle lies between two of them. Does your y0 keep the half?",
            {"(np.array(shape) - 1) / 2": "shape[0] // 2, (shape[1] - 1) / 2"},
            share=0.8,
        ),
        Mistake(
            "middle column rounded to a pixel",
            "With an even number of columns, the middle lies between two of them. Does your x0 keep the half?",
            {"(np.array(shape) - 1) / 2": "(shape[0] - 1) / 2, shape[1] // 2"},
            share=0.8,
        ),
        Mistake(
            "frequency in radians",
            "Your stripes are too wide. The frequency counts cycles, and the cosine wants radians.",
            {"2 * np.pi * ": ""},
            share=0.55,
        ),
        Mistake(
            "turned the wrong way",
            "Your stripes are the mirror image of the right ones. Here y grows downward, with the row index.",
            {"np.sin(theta)": "np.sin(-theta)"},
            share=0.7,
        ),
    ],
)
