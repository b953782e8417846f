from autograder.checks import Choice, Mistake

exercise = Choice(
    points=1,
    options=[1, 2, 3, 4],
    mistakes=[
        Mistake("dropping runs", "Which images does that step look at? Follow the index.", {"= 4": "= 1"}),
        Mistake("early stopping", "Read the order in which the curves are stacked.", {"= 4": "= 3"}),
    ],
)
