import math

import numpy as np

from autograder.checks import Case, Exercise, Mistake, require

KINDS = ("constant", "step", "inverse", "cosine")


def public(rng):
    yield Case("step: six steps from 0.8, with a tau of 2", "step", 6, 0.8, 2)
    yield Case("inverse", "inverse", 14, 0.8, 4)
    yield Case("cosine, and beyond its end", "cosine", 14, 0.8, 8)
    yield Case("constant after a warm-up", "constant", 14, 0.8, 1, warmup=4)
    yield Case("inverse after a warm-up", "inverse", 14, 0.8, 5, warmup=3)
    yield Case("cosine after a warm-up", "cosine", 14, 0.8, 8, warmup=3)
    yield Case("constant", "constant", 4, 0.8, 2)
    yield Case("step after one step of warm-up", "step", 12, 0.8, 3, warmup=1)


def hidden(rng):
    for kind in KINDS:
        tau, warmup = int(rng.integers(7, 15)), int(rng.integers(3, 7))
        yield Case(kind, kind, 60, float(rng.uniform(0.1, 2)), tau)
        yield Case(f"{kind} after a warm-up", kind, 60, float(rng.uniform(0.1, 2)), tau, warmup=warmup)
    yield Case("one step of warm-up, and tau of 1", "step", 8, float(rng.uniform(0.1, 2)), 1, warmup=1)


def probe(answer, kind, n_steps, lr0, tau, **warmup):
    rates = [answer(kind, t, lr0, tau, **warmup) for t in range(n_steps)]
    require(
        all(rate is not None for rate in rates), "Some steps give None. Does every branch have a `return`?"
    )
    return {"rate_at_step": np.array(rates)}


def step_by_step(kind, t, lr0, tau, warmup=0):
    rate = lr0
    for s in range(1, t - warmup + 1):
        if kind == "step" and s % tau == 0:
            rate /= 2
        elif kind == "inverse":
            rate = 1 / (1 / rate + 1 / (lr0 * tau))
        elif kind == "cosine":
            rate = lr0 * math.cos(math.pi * s / (2 * tau)) ** 2 if s < tau else 0
    return rate * min(1, (t + 1) / warmup) if warmup else rate


exercise = Exercise(
    points=8,
    public=public,
    hidden=hidden,
    probe=probe,
    forbidden=["torch.optim.lr_scheduler.LRScheduler"],
    alternatives=[step_by_step],
    mistakes=[
        Mistake(
            "halves smoothly",
            "The step schedule is a staircase: it holds still until a whole period has passed.",
            {"int(elapsed)": "elapsed"},
            share=0.7,
        ),
        Mistake(
            "halves only once",
            "The step schedule halves again after every further period.",
            {"int(elapsed)": "min(int(elapsed), 1)"},
            share=0.65,
        ),
        Mistake(
            "the cosine climbs back",
            "A cosine is periodic. What should the rate be once the schedule has reached its end?",
            {"min(elapsed, 1)": "elapsed"},
            share=0.8,
        ),
        Mistake(
            "the cosine ends too soon",
            "After a warm-up, your cosine drops to 0 before it has run its course. Which clock decides "
            "when it ends: the run's, or the schedule's own?",
            {"min(elapsed, 1)": "(elapsed if t < tau else 1)"},
            share=0.75,
        ),
        Mistake(
            "the cosine is not halved",
            "One plus a cosine starts at 2, but the schedule should start at lr0.",
            {"min(elapsed, 1))) / 2": "min(elapsed, 1)))"},
            share=0.7,
        ),
        Mistake(
            "warm-up starts at zero",
            "Your first step has a rate of 0, and so learns nothing. Check the warm-up's first and last "
            "steps.",
            {"(t + 1) / warmup": "t / warmup"},
            share=0.8,
        ),
        Mistake(
            "the schedule runs during warm-up",
            "The schedule's own clock should read zero at the moment when the warm-up ends.",
            {"(t - warmup) / tau": "t / tau"},
            share=0.65,
        ),
    ],
)
