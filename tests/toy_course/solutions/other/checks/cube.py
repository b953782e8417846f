from autograder.checks import Case, Exercise, Mistake


def cases(rng):
    yield Case("both signs", rng.uniform(-3, 3, 20))


def by_multiplying(values):
    return values * values * values


exercise = Exercise(
    points=1,
    public=cases,
    hidden=cases,
    alternatives=[by_multiplying],
    mistakes=[
        Mistake("square", "A cube has three sides.", {"**3": "**2"}),
        Mistake("triple", "A power is not a product.", {"**3": "*3"}),
        Mistake("loses the sign", "Odd powers keep the sign.", {"values**3": "abs(values)**3"}),
    ],
)
