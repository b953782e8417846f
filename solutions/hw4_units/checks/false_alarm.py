from autograder.checks import Mistake, Value

exercise = Value(
    points=2,
    atol=0.003,  # four standard errors of 200 draws
    mistakes=[
        Mistake("no control", "Take away what any 20 units would cost.", {" - np.mean(by_chance)": ""}),
        Mistake(
            "ranked by strength",
            "The experimenter picks the units by their selectivity.",
            {"toy_selectivity": "toy_strength"},
        ),
    ],
)
