from autograder.checks import Figure

exercise = Figure(points=3, checks=["data", "labels", "limits"])
