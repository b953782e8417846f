from autograder.checks import Case, Exercise, Mistake


def public(rng):
    yield Case("32 pixels and a kernel of 5, with the default stride and padding", 32, 5)
    yield Case("padding", 16, 3, stride=1, padding=1)
    yield Case("a last window that would stick out", 12, 3, stride=2, padding=0)
    yield Case("stride and padding", 224, 11, stride=4, padding=2)
    yield Case("a last window that almost fits", 14, 3, stride=4, padding=0)
    yield Case("windows that fit exactly", 11, 4, stride=3, padding=1)
    yield Case("a kernel as large as the input", 5, 5, stride=2, padding=0)


def hidden(rng):
    n, kernel, stride, padding = rng.integers([20, 3, 3, 2], [90, 8, 6, 5]).tolist()
    exact = n * stride + kernel - 2 * padding
    yield Case("the default stride and padding", n + 20, kernel)
    yield Case("padding", n, kernel, stride=1, padding=padding)
    yield Case("windows that fit exactly", exact, kernel, stride=stride, padding=padding)
    yield Case("a last window that would stick out", exact - 1, kernel, stride=stride, padding=padding)
    yield Case("a kernel as large as the input", n, n, stride=stride, padding=0)


def count_starts(n, kernel, stride=1, padding=0):
    return len(range(-padding, n + padding - kernel + 1, stride))


exercise = Exercise(
    points=4,
    public=public,
    hidden=hidden,
    alternatives=[count_starts],
    mistakes=[
        Mistake(
            "padding on one side",
            "How many sides of the axis get padding?",
            {"2 * padding": "padding"},
            share=0.65,
        ),
        Mistake(
            "counts steps, not windows",
            "You are one short. A kernel that takes no step at all still covers one window.",
            {"stride + 1": "stride"},
            share=0.75,
        ),
        Mistake(
            "keeps a fraction of a window",
            "A window that would stick out is dropped, so the division must round down.",
            {"//": "/"},
            share=0.65,
        ),
        Mistake(
            "rounds up",
            "You count a last window that would stick out. Which way should the division round?",
            {"- kernel)": "- kernel + stride - 1)"},
            share=0.7,
        ),
        Mistake(
            "rounds to the nearest",
            "You round to the nearest whole number. A window that almost fits is still dropped.",
            {"(n + 2 * padding - kernel) // stride": "round((n + 2 * padding - kernel) / stride)"},
            share=0.7,
        ),
    ],
)
