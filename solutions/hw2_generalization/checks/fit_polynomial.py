import numpy as np
from scipy import linalg

from autograder.checks import Case, Exercise, Mistake


def points(rng, n):
    """Jittered, so that no two x nearly coincide, and in no order."""
    x = np.linspace(-1, 1.2, n) + rng.uniform(-0.3, 0.3, n) / n
    return rng.permutation(x), rng.normal(1, 1, n)


def public(rng):
    x = np.array([0.0, 1.0, 2.0, 3.0, 4.0])
    yield Case("points on the line y = 1 + 2x", x, 1 + 2 * x, 1)
    yield Case("a cubic through noisy points", *points(rng, 12), 3)
    yield Case("degree 0", *points(rng, 5), 0)
    yield Case("a parabola through three points", x[:3], np.array([1.0, 0.0, 3.0]), 2)


def hidden(rng):
    yield Case("degree 0", *points(rng, 9), 0)
    yield Case("a line", *points(rng, 15), 1)
    yield Case("degree 4", *points(rng, 40), 4)
    yield Case("as many coefficients as points", *points(rng, 6), 5)


def by_qr(x, y, degree):
    q, r = linalg.qr(np.vander(x, degree + 1, increasing=True), mode="economic")
    return list(linalg.solve_triangular(r, q.T @ y))


def by_normal_equations(x, y, degree):
    design = np.column_stack([x**power for power in range(degree + 1)])
    return np.linalg.solve(design.T @ design, design.T @ y)


exercise = Exercise(
    points=5,
    public=public,
    hidden=hidden,
    atol=1e-4,
    forbidden=["numpy.polyfit", "numpy.polynomial.polynomial.polyfit", "numpy.polynomial.Polynomial.fit"],
    alternatives=[by_qr, by_normal_equations],
    mistakes=[
        Mistake(
            "highest power first",
            "The coefficients are right, but in reverse order. Which power of x is in your first column?",
            {"np.arange(degree + 1)": "np.arange(degree, -1, -1)"},
            share=0.75,
        ),
        Mistake(
            "one coefficient too few",
            "Count the terms: a line has degree 1 and two coefficients. "
            "You need both the constant and the top power.",
            {"np.arange(degree + 1)": "np.arange(degree)"},
            share=0.7,
        ),
        Mistake(
            "all of lstsq's result returned",
            "`lstsq` returns four things, and only one of them is the solution.",
            {"y)[0]": "y)"},
            share=0.7,
        ),
        Mistake(
            "solving exactly",
            "With more points than coefficients, no curve passes through them all. Ask for the closest one.",
            {"np.linalg.lstsq(powers, y)[0]": "np.linalg.solve(powers, y)"},
            share=0.45,
        ),
    ],
)
