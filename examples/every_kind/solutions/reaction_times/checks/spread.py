from autograder.checks import Mistake, Value

exercise = Value(
    points=2,
    alternatives=[{'trials["ms"].std()': 'np.sqrt(np.var(trials["ms"].to_numpy(), ddof=1))'}],
    mistakes=[
        Mistake(
            "n for n − 1", "NumPy's default is not the sample's.", {".std()": ".std(ddof=0)"}, share=0.75
        ),
        Mistake("milliseconds", "Which unit does the prompt ask for?", {"seconds(": "("}),
    ],
)
