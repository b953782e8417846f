import numpy as np
from scipy import fft

from autograder.checks import Case, Exercise, Mistake, require
from cpsy_check.probes.randomness import require_seeded

N_RESAMPLES = 10_000


def allowed_ends(steps, step, tail):
    """Where each end can fall, [[low from, to], [high from, to]], for the values `step * steps`.

    Convolution gives the exact distribution of a resample's sum. An honest end then lies within six standard
    errors of its tail probability, whichever draws it came from.
    """
    n, lowest = len(steps), steps.min()
    size = fft.next_fast_len(n * int(np.ptp(steps)) + 1, real=True)
    cumulative = fft.irfft(fft.rfft(np.bincount(steps - lowest) / n, size) ** n, size).cumsum()
    slack = 6 * np.sqrt(tail * (1 - tail) / N_RESAMPLES) * np.array([-1, 1])
    sums = np.searchsorted(cumulative, [tail + slack, 1 - tail + slack])
    return step * (lowest + sums / n) + [-1e-5, 1e-5]


def interval_case(title, steps, seeds, **options):
    """Booleans are passed as they are; whole numbers count thousandths."""
    values, step = (steps, 1) if steps.dtype == bool else (steps / 1000, 0.001)
    tail = (1 - options.get("level", 0.95)) / 2
    tails = {"right": tail, "doubled": 2 * tail, "usual": 0.025}
    ends = {name: allowed_ends(steps.astype(int), step, share) for name, share in tails.items()}
    return Case(title, values=values, n_resamples=N_RESAMPLES, seeds=seeds, **options).knowing(**ends)


def probe(answer, values, n_resamples, seeds, **options):
    intervals = [answer(values, n_resamples, np.random.default_rng(seed), **options) for seed in seeds]
    require(all(np.shape(ends) == (2,) for ends in intervals), "Return two numbers: (low, high).")
    return {"low": intervals[0][0], "high": intervals[0][1], "later_calls": intervals[1:]}


def measure(output, case):
    low, high = output["low"], output["high"]
    due_low, due_high = case.expected["low"], case.expected["high"]

    def matches(name):
        return all(start <= end <= stop for end, (start, stop) in zip((low, high), case.facts[name]))

    if not matches("right"):
        width = (high - low) / (due_high - due_low)
        require(max(low, high) > due_low + 0.1 * (due_high - due_low), "Both ends lie far below the mean.")
        require(abs(width) > 1e-4, "The interval has no width.")
        require(width > 0, "The low end must come first.")
        require(width > 0.2, "The interval is far too narrow.")
        require(width < 2, "The interval is far too wide.")
        require(not matches("doubled"), "The interval leaves out twice as much as it should.")
        require(not matches("usual"), "This is the 95% interval, but `level` asks for another.")
        require(False, f"The interval is {low:.3f} to {high:.3f}, not about {due_low:.3f} to {due_high:.3f}.")
    require_seeded([(low, high), *output["later_calls"]], case.kwargs["seeds"], "intervals")


def skewed(rng, n):
    return (200 + 1000 * rng.permutation(np.linspace(0, 1.3, n) ** 3) + rng.uniform(0, 200, n)).astype(int)


def public(rng):
    yield interval_case("2 of 3 images right", np.array([True, True, False]), [5])
    yield interval_case("19 of 20 images right", np.arange(20) != 7, [0])
    yield interval_case("reaction times", skewed(rng, 16), [1])
    yield interval_case("an 80% interval", skewed(rng, 14), [2], level=0.8)
    yield interval_case("a 40% interval of negative values", -skewed(rng, 12), [6], level=0.4)
    yield interval_case("the same seed twice, then another", skewed(rng, 10), [3, 3, 4])


def hidden(rng):
    seed = int(rng.integers(10, 10**6))
    yield interval_case("one image wrong", rng.permutation(rng.integers(21, 27)) > 0, [seed])
    yield interval_case("skewed values", skewed(rng, 20), [seed])
    yield interval_case("negative values", -skewed(rng, 12), [seed], level=0.9)
    yield interval_case("a 50% interval", skewed(rng, 15), [seed], level=0.5)
    yield interval_case("the same seed twice, then another", skewed(rng, 11), [seed, seed, seed + 1])


def by_counts(values, n_resamples, rng, level=0.95):
    n = len(values)
    means = np.sort(rng.multinomial(n, np.full(n, 1 / n), n_resamples) @ values.astype(float) / n)
    cut = int(n_resamples * (1 - level) / 2)
    return [means[cut], means[-1 - cut]]


def one_at_a_time(values, n_resamples, rng, level=0.95):
    means = [values[rng.integers(0, len(values), len(values))].mean() for _ in range(n_resamples)]
    return np.percentile(means, [50 - 50 * level, 50 + 50 * level], method="nearest")


DRAW = "rng.choice(values, size=(n_resamples, len(values)))"

exercise = Exercise(
    points=7,
    public=public,
    hidden=hidden,
    probe=probe,
    measure=measure,
    forbidden=["scipy.stats.bootstrap"],
    alternatives=[by_counts, one_at_a_time],
    mistakes=[
        Mistake(
            "an interval with no width",
            "Your two ends are equal. Do your resamples differ in their means? Without replacement, a "
            "resample is only a reordering. Values must be able to repeat, and each resample needs draws "
            "of its own.",
            {DRAW: "rng.permuted(np.tile(values, (n_resamples, 1)), axis=1)"},
            share=0.35,
        ),
        Mistake(
            "the whole remainder in each tail",
            "A 95% interval leaves out 5% in all, and it has two tails to share that between.",
            {"(1 - level) / 2": "1 - level"},
            share=0.6,
        ),
        Mistake(
            "fractions given to percentile",
            "Both ends are in the lower tail. "
            "`np.percentile` counts from 0 to 100, and `np.quantile` from 0 to 1.",
            {"np.quantile": "np.percentile"},
            share=0.7,
        ),
        Mistake(
            "quantiles of the values",
            "This is how much single values vary. The interval is about how much their mean varies.",
            {".mean(axis=1)": ".astype(float)"},
            share=0.35,
        ),
        Mistake(
            "an interval that is far too narrow",
            "Is each mean that of one resample, with as many values as the data? "
            "Check your sizes and your axis.",
            {"axis=1": "axis=0"},
            share=0.6,
        ),
        Mistake(
            "level ignored",
            "Your tails are fixed at 2.5%. Work them out from `level`.",
            {"(1 - level) / 2": "0.025"},
            share=0.75,
        ),
        Mistake(
            "randomness from elsewhere",
            "Nobody could repeat your interval. "
            "Draw from the `rng` that you are given, not from `np.random`.",
            {"rng.choice": "np.random.choice"},
            share=0.7,
        ),
        Mistake(
            "draws that ignore the seed",
            "Your interval does not depend on `rng`. Leave the seed to the caller, and resample with it.",
            {"rng.choice": "np.random.default_rng(0).choice"},
            share=0.65,
        ),
    ],
)
