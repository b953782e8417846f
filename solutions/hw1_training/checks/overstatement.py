from autograder.checks import Mistake, Value

exercise = Value(
    points=2,
    atol=0.001,
    mistakes=[
        Mistake(
            "against the best checkpoint",
            "Compare the report with the truth about the very checkpoint that was picked.",
            {"study_truth[picked]": "study_truth.max()"},
        ),
        Mistake(
            "validation accuracy",
            "Which of the six curves does your colleague report?",
            {'"test_accuracy"': '"validation_accuracy"'},
        ),
        Mistake("percentage points", "One percentage point is 0.01 here.", {"np.mean(": "100 * np.mean("}),
    ],
)
