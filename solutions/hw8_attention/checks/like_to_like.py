from autograder.checks import Mistake, Value

exercise = Value(
    points=1,
    rtol=0.02,
    mistakes=[
        Mistake(
            "a share of pairs",
            "You have the share of same-type pairs that are linked. Which total does the prompt ask you to divide by?",
            {"/ len(receivers)": "/ (5 * 60 * 60)"},
        ),
        Mistake(
            "unknown taken for a type",
            "Two cells marked -1 need not be of one type. Use the true types.",
            {"true_types[": 'circuit["types"]['},
        ),
    ],
)
