import numpy as np

from autograder.checks import Case, Exercise, Mistake


def public(rng):
    yield Case(
        "3 x 3 pixels, widths of 1, two pixels to a cycle", (3, 3), 1.0, 1.0, 1.0, 1.0, 1.0, 0.5, 0.0, 0.0
    )
    yield Case("a long window, turned", (7, 7), 2.0, 3.0, 3.0, 1.2, 2.5, 0.15, 0.6, 1.0)
    yield Case("off the middle of a wide image", (6, 9), -0.5, 5.5, 1.8, 2.2, 1.3, 0.25, 2.1, -0.8)


def hidden(rng):
    for title, shape, sign in [
        ("square", (11, 11), 1),
        ("tall", (14, 9), 1),
        ("wide", (8, 15), 1),
        ("negative amplitude", (12, 12), -1),
        ("large", (21, 24), 1),
    ]:
        y0, x0 = (rng.uniform(0.2, 0.8, 2) * shape).tolist()
        widths = rng.permutation([rng.uniform(1, 2), rng.uniform(2.5, 4)]).tolist()
        stripes = rng.uniform(0.05, 0.4), rng.uniform(-3, 6), rng.uniform(0.3, 6)
        yield Case(title, shape, sign * rng.uniform(0.4, 3), x0, y0, *widths, *stripes)


def pixel_by_pixel(shape, amplitude, x0, y0, sigma_x, sigma_y, frequency, theta, phase):
    def weight(row, column):
        z = complex(column - x0, row - y0) * np.exp(-1j * theta)
        distance = np.hypot(z.real / sigma_x, z.imag / sigma_y)
        return amplitude * np.exp(-0.5 * distance**2 + 1j * (2 * np.pi * frequency * z.real + phase)).real

    return [[weight(row, column) for column in range(shape[1])] for row in range(shape[0])]


exercise = Exercise(
    points=8,
    public=public,
    hidden=hidden,
    atol=2e-5,  # for answers that work in float32, near a zero of the cosine
    alternatives=[pixel_by_pixel],
    mistakes=[
        Mistake(
            "window not turned",
            "Your stripes turn with θ, but your window stays upright. Which coordinates does it use?",
            {"(across**2)": "((x - x0) ** 2)", "along**2": "(y - y0) ** 2"},
            share=0.55,
        ),
        Mistake(
            "widths exchanged",
            "Your window is long where it should be narrow. Which width is measured across the stripes?",
            {"    window =": "    sigma_x, sigma_y = sigma_y, sigma_x\n    window ="},
            share=0.7,
        ),
        Mistake(
            "window too narrow",
            "One standard deviation from its centre, "
            "a Gaussian has fallen to 0.61. Yours has fallen to 0.37.",
            {"(2 * sigma_x**2)": "sigma_x**2", "(2 * sigma_y**2)": "sigma_y**2"},
            share=0.65,
        ),
        Mistake(
            "stripes anchored in the middle",
            "`grating` measures its phase from the middle of the image. From where does a Gabor measure it?",
            {"np.cos(2 * np.pi * frequency * across + phase)": "grating(shape, frequency, theta, phase)"},
            share=0.55,
        ),
        Mistake(
            "a shear in place of a turn",
            "Your two turned axes are not at right angles. "
            "Check the signs in the coordinate along the stripes.",
            {"np.cos(theta) - (x - x0)": "np.cos(theta) + (x - x0)"},
            share=0.7,
        ),
        Mistake(
            "x and y exchanged",
            "Your field is mirrored in its diagonal. Which of an array's two indices is x?",
            {"y, x = np.indices": "x, y = np.indices"},
            share=0.65,
        ),
    ],
)
