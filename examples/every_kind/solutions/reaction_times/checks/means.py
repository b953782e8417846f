from autograder.checks import Mistake, Value

exercise = Value(
    points=2, mistakes=[Mistake("medians", "The prompt asks for means.", {'"mean"': '"median"'})]
)
