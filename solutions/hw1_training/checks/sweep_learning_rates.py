import math

import numpy as np

from autograder.checks import Case, Exercise, Mistake, require

NAN, INF = math.nan, math.inf
OVERFLOWS, HAS_A_BUG = "raises FloatingPointError", "raises KeyError"


def public(rng):
    yield Case(
        "three stable runs, which end at 1.9, 0.7 and 0.9",
        [0.001, 0.01, 0.1],
        [[2.0, 1.9], [1.5, 0.7], [1.0, 0.9]],
    )
    yield Case("a run that dips and rises", [0.01, 0.1], [[1.5, 0.9, 0.6], [0.8, 0.2, 1.4]])
    yield Case("a run that ends in NaN", [3.0, 0.1, 0.001], [[9.0, NAN], [1.0, 0.4], [2.0, 1.8]])
    yield Case("a run that raises FloatingPointError", [0.01, 5.0, 0.1], [[1.2], OVERFLOWS, [0.5]])
    yield Case("infinite on the way", [1.0, 0.1], [[2.0, INF, 0.1], [1.0, 0.8, 0.7]])
    yield Case("NaN on the way, and minus infinity", [1.0, 3.0, 0.1], [[NAN, 0.1], [2.0, -INF], [1.0, 0.7]])
    yield Case("every run diverges", [10.0, 100.0], [[5.0, INF], [INF, INF]])
    yield Case("one rate and one epoch", [0.1], [[1.5]])
    yield Case("a bug in run is not divergence", [0.1, 1.0], [[0.5], HAS_A_BUG])


def hidden(rng):
    def sweep(title, *odd_runs):
        """Four falling runs in random order, after the odd ones."""
        finals = rng.permutation([0.5, 1.0, 1.5, 2.0]) + rng.uniform(0, 0.3, 4)
        runs = [*odd_runs, *([final + 1, final + 0.2, final] for final in finals.tolist())]
        return Case(title, rng.permutation(np.geomspace(1e-4, 3, len(runs))).tolist(), runs)

    yield sweep("rates in no order")
    yield sweep("a run that dips and rises", [1.0, 0.01, 4.0, 250.0])
    yield sweep("a run that ends in NaN", [3.0, NAN, NAN])
    yield sweep("NaN and infinity on the way", [3.0, NAN, 0.1], [INF, 1.0, 0.2])
    yield sweep("every kind of divergence", OVERFLOWS, [2.0, INF], [2.0, -INF], [NAN])
    yield Case("one rate and one epoch", [float(rng.uniform(0.1, 1))], [[float(rng.uniform(1, 2))]])
    yield Case("every run diverges", rng.uniform(2, 90, 3).tolist(), [[4.0, NAN], OVERFLOWS, [INF]])
    yield sweep("a bug in run is not divergence", HAS_A_BUG)


def probe(answer, rates, runs):
    tried, bug = [], KeyError("a bug in run")

    def run(rate):
        require(rate in rates, "`run` was called with a rate that is not in `rates`.")
        tried.append(rate)
        outcome = runs[rates.index(rate)]
        if isinstance(outcome, str):
            raise FloatingPointError("The loss has exploded.") if outcome == OVERFLOWS else bug
        return list(outcome)

    try:
        result = answer(run, list(rates))
    except KeyError as error:
        if error is not bug:
            raise
        return {"passed_on": "KeyError"}
    require(HAS_A_BUG not in runs, "`run` raised a KeyError, and your sweep hid it.")
    require(sorted(tried) == sorted(rates), "`run` should be called exactly once for each rate.")
    require(
        isinstance(result, tuple | list) and len(result) == 2, "Return two things: (best_rate, final_losses)."
    )
    return {"final_losses": result[1], "best_rate": result[0]}


def measure(output, case):
    # A NaN fails the case anyway. The rate that then wins depends on the search, and would hide the mistake.
    if np.isnan(output.get("final_losses", [])).any():
        output["best_rate"] = case.expected["best_rate"]
    return output


def keeps_a_leader(run, rates):
    leader, lowest, finals = None, math.inf, np.full(len(rates), math.inf)
    for index, rate in enumerate(rates):
        try:
            losses = run(rate)
        except FloatingPointError:
            continue
        if all(map(math.isfinite, losses)):
            finals[index] = losses.pop()
            if finals[index] <= lowest:
                leader, lowest = rate, finals[index]
    return leader, finals


exercise = Exercise(
    points=6,
    public=public,
    hidden=hidden,
    probe=probe,
    measure=measure,
    alternatives=[keeps_a_leader],
    mistakes=[
        Mistake(
            "lets NaN compete",
            "NaN is neither above nor below any number, and a search for the minimum can pick it. "
            "Look for diverged runs before you compare.",
            {"curve[-1] if np.isfinite(curve).all() else np.inf": "curve[-1]"},
            share=0.5,
        ),
        Mistake(
            "misses NaN",
            "You catch infinity but miss NaN. It is not infinite, and not equal even to itself, so `==` and "
            "`in` cannot be trusted to find one. NumPy has tests made for this.",
            {"np.isfinite(curve).all()": "not (np.nan in curve or np.inf in curve)"},
            share=0.7,
        ),
        Mistake(
            "tests for infinity only",
            "You catch infinity of either sign, but a run with a NaN has diverged too.",
            {"np.isfinite(curve).all()": "not np.isinf(curve).any()"},
            share=0.7,
        ),
        Mistake(
            "looks only at the last loss",
            "A run has diverged if any of its losses is not finite, even when a later one looks fine.",
            {"np.isfinite(curve).all()": "np.isfinite(curve[-1])"},
            share=0.8,
        ),
        Mistake(
            "scores the lowest loss",
            "A run that dips and then climbs is judged by where it ends.",
            {"curve[-1] if": "min(curve) if"},
            share=0.6,
        ),
        Mistake(
            "dies with the run",
            "One run's FloatingPointError ends your whole sweep. Catch it, and go on to the next rate.",
            {"curve = [np.inf]": "raise"},
            share=0.6,
        ),
        Mistake(
            "catches every error",
            "Catching everything makes a typo in the training code look like divergence. Name the error "
            "you expect.",
            {"except FloatingPointError": "except Exception"},
            share=0.8,
        ),
        Mistake(
            "picks a diverged run",
            "When every run has diverged, no rate deserves to be called the best.",
            {"return None, finals": "pass"},
            share=0.8,
        ),
        Mistake(
            "returns the position",
            "You return where the best rate is in the list, not the rate itself.",
            {"rates[np.argmin(finals)]": "np.argmin(finals)"},
            share=0.7,
        ),
    ],
)
