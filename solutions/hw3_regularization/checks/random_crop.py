import numpy as np

from autograder.checks import Case, Exercise, Mistake, require
from cpsy_check.probes.randomness import three_calls


def case(title, rng, shape, size):
    """Every value is different, so a value tells where it came from."""
    count = np.prod(shape)
    return Case(title, rng.permutation(count).reshape(shape) / count, size, int(rng.integers(2**31)))


def public(rng):
    yield Case(
        "3 x 3 out of one 4 x 5 image that counts up by 0.05", np.arange(20).reshape(1, 4, 5, 1) / 20, 3, 1
    )
    yield case("2 x 2 out of 3 x 3", rng, (80, 3, 3, 1), 2)
    yield case("2 x 2 out of 3 x 4", rng, (120, 3, 4, 1), 2)
    yield case("one pixel out of 3 x 3", rng, (170, 3, 3, 1), 1)
    yield case("one colour image", rng, (1, 4, 4, 3), 2)


def hidden(rng):
    yield case("square colour images", rng, (300, 4, 4, 3), 2)
    yield case("tall images", rng, (300, 7, 4, 1), 3)
    yield case("wide colour images", rng, (300, 3, 6, 3), 2)


def corners(crops):
    try:
        return np.asarray(crops)[:, 0, 0, 0]
    except (IndexError, ValueError):  # a result of the wrong form is reported from the first call
        return crops


def probe(answer, images, size, seed):
    calls = three_calls(answer, images, size, seed=seed)
    # One value tells where a later call's crop lies, which keeps the public checks small.
    return calls | {later: corners(calls[later]) for later in ("second call", "same seed")}


def measure(output, case):
    images, size, _ = case.args
    result, (n, height, width, _) = output["result"], images.shape
    source = np.argsort(images, axis=None)[np.rint(result * images.size).clip(0, images.size - 1).astype(int)]
    origin = np.array(np.unravel_index(source, images.shape))
    shift = origin - np.indices(result.shape)
    image, top, left, channel = corner = shift[:, :, 0, 0, 0]
    require(
        np.allclose(result, images.flat[source], atol=1e-6)
        and (shift == corner[..., None, None, None]).all()
        and not (image.any() or channel.any()),
        "Each crop should be one unaltered square of its own image.",
    )
    if n == 1:  # one crop says nothing about the chances
        return
    require(np.ptp(top) or np.ptp(left), "Every image was cropped at the same place.")
    require((top != left).any(), "Every crop is as far from the top as from the left.")
    counts = np.zeros((height - size + 1, width - size + 1))
    np.add.at(counts, (top, left), 1)
    require(counts[-1].any() or counts[:, -1].any(), "No crop reaches the bottom edge or the right edge.")
    require(
        height >= width or left.max() != height - size,
        "In wide images, the crops go only as far to the right as they can go down.",
    )
    require(counts.all(), "Some of the positions at which the square fits were never drawn.")
    even = n / counts.size
    require(counts.max() < even + 6.5 * np.sqrt(even), "Some positions are drawn far more often than others.")
    require(
        not np.allclose(corners(result), output["second call"]), "Two calls in a row gave the same crops."
    )
    require(
        np.allclose(corners(result), output["same seed"]),
        "Two generators with the same seed gave different crops.",
    )


def among_all_windows(images, size, rng):
    windows = np.lib.stride_tricks.sliding_window_view(images, (size, size), axis=(1, 2))
    n, rows, columns = windows.shape[:3]
    top, left = np.divmod(rng.choice(rows * columns, n), columns)
    return np.moveaxis(windows[np.arange(n), top, left], 1, -1).astype(np.float32)


exercise = Exercise(
    points=6,
    public=public,
    hidden=hidden,
    probe=probe,
    measure=measure,
    alternatives=[among_all_windows],
    mistakes=[
        Mistake(
            "last position never drawn",
            "A square of 2 fits into a side of 3 in two ways. Does your draw include its upper limit?",
            {" - size + 1": " - size"},
            share=0.8,
        ),
        Mistake(
            "one position for the whole batch",
            "Every image is cropped at the same place. Each needs a position of its own, drawn from `rng`.",
            {"zip(images, tops, lefts)": "zip(images, tops[[0] * n], lefts[[0] * n])"},
            share=0.5,
        ),
        Mistake(
            "one draw for both directions",
            "Your crops only slide along the diagonal. The row and the column need separate draws.",
            {"zip(images, tops, lefts)": "zip(images, *[np.minimum(tops, width - size)] * 2)"},
            share=0.6,
        ),
        Mistake(
            "the height for both directions",
            "Images need not be square. Which side limits how far a crop can move to the right?",
            {"width - size + 1": "height - size + 1"},
            share=0.7,
        ),
        Mistake(
            "ignores rng",
            "Your draws do not come from the generator that you are given, so a run cannot be repeated.",
            {"rng.integers": "np.random.randint"},
            share=0.75,
        ),
    ],
)
