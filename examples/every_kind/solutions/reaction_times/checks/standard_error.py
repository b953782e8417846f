from autograder.checks import Mistake, Value

exercise = Value(
    points=2, mistakes=[Mistake("no root", "How fast does the error shrink with n?", {"np.sqrt": ""})]
)
