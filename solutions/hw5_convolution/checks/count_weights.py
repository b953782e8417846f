from autograder.checks import Case, Exercise, Mistake


def public(rng):
    yield Case("eight 3 x 3 filters on a grey image", 3, 1, 8)
    yield Case("a colour image", 5, 3, 6)
    yield Case("1 x 1 filters, and more inputs than outputs", 1, 7, 2)
    yield Case("one filter of an even size", 4, 2, 1)


def hidden(rng):
    kernel, few, many = rng.integers([4, 4, 20], [12, 16, 200]).tolist()
    yield Case("more outputs than inputs", kernel, few, many)
    yield Case("more inputs than outputs", 3, many, few)
    yield Case("1 x 1 filters", 1, few, many)
    yield Case("one filter", kernel, many, 1)


def weights_then_biases(kernel, in_channels, out_channels):
    return kernel**2 * in_channels * out_channels + out_channels


exercise = Exercise(
    points=4,
    public=public,
    hidden=hidden,
    alternatives=[weights_then_biases],
    mistakes=[
        Mistake(
            "no biases", "Each filter learns one more number beside its window.", {" + 1": ""}, share=0.6
        ),
        Mistake(
            "one bias for the layer",
            "The filters do not share a bias: each has its own.",
            {" + 1": "", "per_filter * out_channels": "per_filter * out_channels + 1"},
            share=0.65,
        ),
        Mistake(
            "filters one channel deep",
            "A filter reaches through every channel of its input.",
            {" * in_channels": ""},
            share=0.5,
        ),
        Mistake(
            "a bias for each input channel",
            "A filter has a single bias, however many channels it reads.",
            {"in_channels + 1": "in_channels + in_channels"},
            share=0.6,
        ),
        Mistake(
            "one row of the kernel",
            "The window has rows and columns.",
            {"kernel * kernel": "kernel"},
            share=0.55,
        ),
    ],
)
