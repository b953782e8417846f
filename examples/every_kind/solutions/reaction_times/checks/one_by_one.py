from autograder.checks import Choice

exercise = Choice(points=1, also_right=["serial search"])
