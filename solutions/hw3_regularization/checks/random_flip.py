import numpy as np

from autograder.checks import Case, Exercise, Mistake, require
from cpsy_check.probes.randomness import three_calls


def case(title, rng, *shape, image=None):
    images = rng.uniform(0, 1, shape) if image is None else np.full(shape, image)
    return Case(title, images, int(rng.integers(2**31))).knowing(
        mirrored=np.flip(images, 2), upside_down=np.flip(images, 1), recoloured=np.flip(images, 3)
    )


def public(rng):
    image = np.array([[0.1, 0.2], [0.3, 0.4]])[..., None]
    yield case("24 copies of the grey image [[0.1, 0.2], [0.3, 0.4]]", rng, 24, 2, 2, 1, image=image)
    yield case("small colour images", rng, 24, 2, 2, 3)
    yield case("wide images with two channels", rng, 24, 2, 3, 2)


def hidden(rng):
    yield case("square images with two channels", rng, 300, 3, 3, 2)
    yield case("tall colour images", rng, 300, 3, 2, 3)
    yield case("wide images with four channels", rng, 200, 2, 3, 4)


def changed(result, images):
    try:
        return ~np.isclose(result, images, atol=1e-5).all(axis=(1, 2, 3))
    except (TypeError, ValueError):  # a result of the wrong form is reported from the first call
        return np.zeros(len(images), dtype=bool)


def probe(answer, images, seed):
    calls, rng = three_calls(answer, images, seed=seed), np.random.default_rng(seed + 1)
    # Of the later calls it is enough to know which images changed, which keeps the public checks small.
    calls |= {later: changed(calls[later], images) for later in ("second call", "same seed")}
    shares = [changed(answer(images.copy(), rng), images).mean() for _ in range(20)]
    return calls | {"share changed in further calls": np.array(shares)}


def measure(output, case):
    result, shares = output["result"], output["share changed in further calls"]

    def matches(images):
        return np.isclose(result, images, atol=1e-5).all(axis=(1, 2, 3))

    require(not matches(case.facts["upside_down"]).any(), "Some images came back upside down.")
    require(
        result.shape[-1] == 1 or not matches(case.facts["recoloured"]).any(),
        "Some images came back with their channels reversed.",
    )
    flipped = matches(case.facts["mirrored"])
    strays = result[~(flipped | matches(case.args[0]))]
    if len(strays):
        # Against every image, since reversing all axes of a batch also changes its order.
        require(
            not np.isclose(strays[0], np.flip(case.args[0]), atol=1e-5).all(axis=(1, 2, 3)).any(),
            "Some images came back with their rows, columns and channels all reversed.",
        )
    require(
        not len(strays),
        "Each image should come back in its own place, either as it was or mirrored left to right.",
    )
    require(flipped.any() or shares.any(), "No image is ever mirrored.")
    require(not flipped.all() or shares.min() < 1, "Every image is mirrored on every call.")
    require(flipped.any() and not flipped.all(), "Either all of the images were mirrored, or none.")
    require((flipped != output["second call"]).any(), "Two calls in a row mirrored the same images.")
    require(
        abs(flipped.mean() - 0.5) < 3 / np.sqrt(len(result))
        and abs(shares.mean() - 0.5) < 3 / np.sqrt(len(result) * len(shares)),
        "About half of the images should be mirrored.",
    )
    require(
        np.ptp(shares) > 0,
        "Every call mirrors the same number of images. Each image needs a coin of its own.",
    )
    require(
        (flipped == output["same seed"]).all(), "Two generators with the same seed gave different results."
    )


def one_by_one(images, rng):
    return [np.fliplr(image) if rng.integers(2) else image for image in images]


def in_place(images, rng):
    chosen = rng.random(len(images)) < 0.5
    images[chosen] = np.flip(images[chosen], 2)
    return images


exercise = Exercise(
    points=5,
    public=public,
    hidden=hidden,
    probe=probe,
    measure=measure,
    alternatives=[one_by_one],
    mistakes=[
        Mistake(
            "upside down",
            "You reverse the order of the rows. In a batch the first axis counts images: which one runs "
            "from left to right?",
            {"images[:, :, ::-1]": "images[:, ::-1]"},
            share=0.65,
        ),
        Mistake(
            "channels reversed",
            "You reverse the last axis, which turns red into blue. Which axis runs from left to right?",
            {"images[:, :, ::-1]": "images[..., ::-1]"},
            share=0.65,
        ),
        Mistake(
            "every axis reversed",
            "Unless it is told which axis to reverse, `np.flip` reverses all of them. Only the one that "
            "runs from left to right should change.",
            {"images[:, :, ::-1]": "np.flip(images)"},
            share=0.55,
        ),
        Mistake(
            "one choice for the whole batch",
            "All images share one fate. Each needs a coin toss of its own.",
            {"len(images)": "1"},
            share=0.5,
        ),
        Mistake(
            "an unfair coin",
            "Too many or too few of the images are mirrored. How likely is your test to come out true?",
            {"< 0.5": "< 0.25"},
            share=0.7,
        ),
        Mistake(
            "overwrites the training set",
            "You mirror the caller's own images, so the originals are lost. Work on a copy.",
            in_place,
            share=0.8,
        ),
    ],
    equivalent={
        "Each of these is a fair coin.": [
            "chosen = rng.random(len(images)) <= 0.5",
            "chosen = rng.random(len(images)) > 0.5",
            "chosen = rng.random(len(images)) >= 0.5",
        ]
    },
)
