from autograder.checks import Choice, Mistake

exercise = Choice(
    points=1,
    options=["much slower", "about the same", "faster"],
    mistakes=[
        Mistake("the other search", "That is true of conjunctions.", {"about the same": "much slower"})
    ],
)
