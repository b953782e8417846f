from autograder.checks import Case, Exercise, require
from cpsy_core.checking.randomness import three_calls


def public(rng):
    yield Case("three values", rng.normal(size=3), seed=1)


def hidden(rng):
    yield Case("many values", rng.normal(size=30), seed=2)


def probe(answer, values, seed):
    results = three_calls(answer, values, seed=seed)
    require(results["result"] is not None, "Nothing was returned.")
    return results


exercise = Exercise(points=2, public=public, hidden=hidden, probe=probe)
