from autograder.checks import Choice, Mistake

exercise = Choice(
    points=1,
    options=["the same folds", "the same images in new folds", "new images"],
    mistakes=[
        Mistake(
            "same folds", "Those scores picked the winner, luck and all.", {"new images": "the same folds"}
        ),
        Mistake(
            "new folds",
            "The noise in each recorded response stays the same, however the images are dealt.",
            {"new images": "the same images in new folds"},
        ),
    ],
)
