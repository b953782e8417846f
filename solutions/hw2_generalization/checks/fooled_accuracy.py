from autograder.checks import Mistake, Value

exercise = Value(
    points=2,
    atol=0.06,  # for any folds, with or without z-scoring
    mistakes=[
        Mistake(
            "training accuracy",
            "Score each fold's readout on the rows that it did not learn from.",
            {".score(unseen, unseen_labels)": ".score(seen, seen_labels)"},
        ),
    ],
)
