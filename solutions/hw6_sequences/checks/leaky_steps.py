from autograder.checks import Choice, Mistake

exercise = Choice(
    points=1,
    options=["scale", "smooth", "window", "fit", "select"],
    several=True,
    mistakes=[
        Mistake(
            "only the large leak",
            "That step does leak. Could every other step have been carried out on the eve of the first test day?",
            {', "select"]': "]"},
            share=0.5,
        ),
        Mistake(
            "the past taken for a leak",
            "A test window may hold earlier test days: by then a forecaster has seen them.",
            {'"select"]': '"select", "window"]'},
        ),
    ],
)
