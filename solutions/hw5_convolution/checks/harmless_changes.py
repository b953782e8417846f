from autograder.checks import Choice, Mistake

exercise = Choice(
    points=1,
    options=["shift", "quarter turn", "mirror image", "change of size"],
    several=True,
    mistakes=[
        Mistake(
            "a change that makes another letter",
            "Compare the twelve letters with each other. Does one of your changes turn one into another?",
            {'"quarter turn"]': '"quarter turn", "mirror image"]'},
        ),
        Mistake(
            "only where the letter lies",
            "Lay an image over its example in your mind. Is moving it always enough?",
            {', "quarter turn"]': "]"},
        ),
    ],
)
