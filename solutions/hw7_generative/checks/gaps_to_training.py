from autograder.checks import Mistake, Value

exercise = Value(
    points=1,
    rtol=0.02,
    mistakes=[
        Mistake(
            "gaps to the held-out images",
            "Section 7 looks for the closest image among those that the generator was trained on.",
            {"world.train": "world.held_out"},
        ),
        Mistake(
            "distances, not squared differences",
            "The gap is the mean squared difference per pixel, as `generative.nearest` returns it.",
            {"each_gap.mean()": "(16 * each_gap).sqrt().mean()"},
        ),
    ],
)
