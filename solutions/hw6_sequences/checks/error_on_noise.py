from autograder.checks import Mistake, Value

exercise = Value(
    points=1,
    rtol=0.01,
    mistakes=[
        Mistake(
            "no square root",
            "That is the mean squared error. The R in RMSE is still to come.",
            {"root_mean_squared_error(": "(lambda a, b: np.mean((a - b) ** 2))("},
        ),
        Mistake(
            "compared with the day before",
            "The first forecast is for the day `split` itself. Do your two arrays line up?",
            {"pure_noise[750:]": "pure_noise[749:-1]"},
        ),
    ],
)
