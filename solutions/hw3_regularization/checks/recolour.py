import numpy as np

from autograder.checks import Case, Exercise, Mistake


def public(rng):
    pair = np.array([[[[0.8, 0.4, 0.0], [0.1, 0.2, 0.3]]]])
    yield Case("two pixels faded to grey", pair, np.array([0.0]), np.array([1.0]))
    yield Case("vivid and dim", pair, np.array([2.0]), np.array([0.5]))
    yield Case("twice as bright", pair, np.array([1.0]), np.array([2.0]))
    images = rng.uniform(0, 1, (3, 2, 2, 3))
    yield Case(
        "three images, each with its own factors", images, np.array([0.3, 1, 2]), np.array([1, 1.6, 0.7])
    )


def hidden(rng):
    for title, shape, saturation, brightness in [
        ("faded and dim", (3, 4, 5, 3), (0.1, 0.4), (0.4, 0.9)),
        ("vivid and bright", (3, 5, 4, 3), (1.5, 3), (1.2, 1.8)),
        ("vivid and dim", (3, 3, 3, 3), (2, 3), (0.4, 0.7)),
        ("one image", (1, 6, 4, 3), (0.6, 0.9), (1.4, 1.8)),
        ("many images", (8, 4, 6, 3), (0, 2), (0.5, 1.5)),
    ]:
        factors = rng.uniform(*saturation, shape[0]), rng.uniform(*brightness, shape[0])
        yield Case(title, rng.uniform(0, 1, shape), *factors)


def with_a_colour_matrix(images, saturation, brightness):
    mixers = [b * (s * np.eye(3) + (1 - s) / 3) for s, b in zip(saturation, brightness)]
    return [np.clip(image @ mixer, 0, 1) for image, mixer in zip(images, mixers)]


exercise = Exercise(
    points=5,
    public=public,
    hidden=hidden,
    atol=1e-5,
    alternatives=[with_a_colour_matrix],
    mistakes=[
        Mistake(
            "not clipped",
            "Some of your values are no longer colours: they lie below 0 or above 1.",
            {"np.clip(gain * coloured, 0, 1)": "gain * coloured"},
            share=0.7,
        ),
        Mistake(
            "clipped only at the top",
            "Some of your values lie below 0. A vivid colour can leave the range at that end too.",
            {"np.clip(gain * coloured, 0, 1)": "np.minimum(gain * coloured, 1)"},
            share=0.8,
        ),
        Mistake(
            "clipped only at the bottom",
            "Some of your values lie above 1. A bright colour can leave the range at that end too.",
            {"np.clip(gain * coloured, 0, 1)": "np.maximum(gain * coloured, 0)"},
            share=0.8,
        ),
        Mistake(
            "clipped too early",
            "You clip before the brightness is applied. Clipping is the last step, and is done once.",
            {"gain * coloured": "gain * np.clip(coloured, 0, 1)"},
            share=0.75,
        ),
        Mistake(
            "one grey for the whole image",
            "You fade toward the image's mean, which lowers the contrast. Each pixel has a grey of its own.",
            {"axis=-1": "axis=(1, 2, 3)"},
            share=0.6,
        ),
        Mistake(
            "factors applied to the channels",
            "Broadcasting lines up the last axes, so your factors meet the colour channels. "
            "Which axis should they run along?",
            {"[:, None, None, None]": ""},
            share=0.6,
        ),
    ],
)
