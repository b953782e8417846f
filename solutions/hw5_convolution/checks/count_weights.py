from autograder.checks import Case, Exercise, Mistake


def public(rng):
    yield Case("a grey image", 3, 1, 8)
    yield Case("a colour image", 5, 3, 6)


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
        Mistake("no biases", "Each filter learns one more number beside its window.", {" + 1": ""}),
        Mistake(
            "one bias for the layer",
            "The filters do not share a bias: each has its own.",
            {" + 1": "", "per_filter * out_channels": "per_filter * out_channels + 1"},
        ),
        Mistake(
            "filters one channel deep",
            "A filter reaches through every channel of its input.",
            {" * in_channels": ""},
        ),
        Mistake(
            "a bias for each input channel",
            "A filter has a single bias, however many channels it reads.",
            {"in_channels + 1": "in_channels + in_channels"},
        ),
        Mistake("one row of the kernel", "The window has rows and columns.", {"kernel * kernel": "kernel"}),
    ],
)
