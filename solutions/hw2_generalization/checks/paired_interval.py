import numpy as np
from scipy import fft

from autograder.checks import Case, Exercise, Mistake, require
from cpsy_check.probes.randomness import require_seeded

N_RESAMPLES = 5000


def allowed_ends(steps, step, tail):
    """Where each end can fall, from the exact bootstrap distribution, as in bootstrap_interval.py."""
    n, lowest = len(steps), steps.min()
    size = fft.next_fast_len(n * int(np.ptp(steps)) + 1, real=True)
    cumulative = fft.irfft(fft.rfft(np.bincount(steps - lowest) / n, size) ** n, size).cumsum()
    slack = 6.5 * np.sqrt(tail * (1 - tail) / N_RESAMPLES) * np.array([-1, 1])
    sums = np.searchsorted(cumulative, [tail + slack, 1 - tail + slack])
    return step * (lowest + sums / n) + [-1e-5, 1e-5]


def pair_case(title, pair, seeds, **options):
    """Booleans are passed as they are; whole numbers count ten-thousandths."""
    (a, b), step = (pair, 1) if pair.dtype == bool else (pair / 10_000, 0.0001)
    lead, tail = pair[0].astype(int) - pair[1], (1 - options.get("level", 0.95)) / 2
    return Case(title, a=a, b=b, n_resamples=N_RESAMPLES, seeds=seeds, **options).knowing(
        right=allowed_ends(lead, step, tail),
        backwards=allowed_ends(-lead, step, tail),
        unsigned=allowed_ends(np.abs(lead), step, tail),
        usual=allowed_ends(lead, step, 0.025),
        unpaired_widening=float(np.sqrt(pair.var(axis=1).sum() / lead.var())),
    )


def probe(answer, a, b, n_resamples, seeds, **options):
    intervals = [answer(a, b, n_resamples, np.random.default_rng(seed), **options) for seed in seeds]
    require(all(np.shape(ends) == (2,) for ends in intervals), "Return two numbers: (low, high).")
    return {"low": intervals[0][0], "high": intervals[0][1], "later_calls": intervals[1:]}


def measure(output, case):
    low, high = output["low"], output["high"]
    due_low, due_high = case.expected["low"], case.expected["high"]

    def matches(name):
        return all(start <= end <= stop for end, (start, stop) in zip((low, high), case.facts[name]))

    if not matches("right"):
        require(not matches("backwards"), "This is the interval of mean(b) - mean(a).")
        require(not matches("unsigned"), "This interval counts every difference as positive.")
        require(not matches("usual"), "This is the 95% interval, but `level` asks for another.")
        width = (high - low) / (due_high - due_low)
        unpaired = low < due_low and high > due_high and 0.65 < width / case.facts["unpaired_widening"] < 1.4
        require(not unpaired, "The interval is as wide as if `a` and `b` came from different images.")
        require(width < 1.4, "The interval is far too wide.")
        require(False, f"The interval is {low:.3f} to {high:.3f}, not about {due_low:.3f} to {due_high:.3f}.")
    require_seeded([(low, high), *output["later_calls"]], case.kwargs["seeds"], "intervals")


def right_or_wrong(rng, only_a, only_b):
    outcomes = np.array([[True, True], [False, False], [True, False], [False, True]])
    return rng.permutation(outcomes.repeat([24, 20, only_a, only_b], axis=0)).T


def losses(rng, n, lead):
    """Images differ in difficulty far more than the two models differ on any one of them."""
    b = rng.permutation(np.linspace(5_000, 60_000, n)) + rng.uniform(0, 1000, n)
    a = b + lead + rng.permutation(np.linspace(-3000, 3000, n)) + rng.uniform(-200, 200, n)
    return np.array([a, b]).astype(int)


def public(rng):
    yield pair_case("two images: 1 and 5 against 2 and 3", 10_000 * np.array([[1, 5], [2, 3]]), [5])
    yield pair_case("right or wrong, as booleans", right_or_wrong(rng, 5, 2), [0])
    yield pair_case("two models' losses", losses(rng, 15, 1000), [1])
    yield pair_case("b is larger, at 80%", losses(rng, 12, -1000), [2], level=0.8)
    yield pair_case("the same seed twice, then another", losses(rng, 10, 1000), [3, 3, 4])


def hidden(rng):
    seed = int(rng.integers(10, 10**6))
    yield pair_case("right or wrong, as booleans", right_or_wrong(rng, 2, rng.integers(4, 7)), [seed])
    yield pair_case("a is larger", losses(rng, 20, 800), [seed])
    yield pair_case("b is larger, at 70%", losses(rng, 14, -1500), [seed], level=0.7)
    yield pair_case("the same seed twice, then another", losses(rng, 13, 1000), [seed, seed, seed + 1])


def by_positions(a, b, n_resamples, rng, level=0.95):
    differences = []
    for _ in range(n_resamples):
        images = rng.integers(len(a), size=len(a))
        differences.append(np.mean(a[images]) - np.mean(b[images]))
    return np.percentile(differences, [50 * (1 - level), 50 * (1 + level)])


def by_weights(a, b, n_resamples, rng, level=0.95):
    weights = rng.multinomial(len(a), np.ones(len(a)) / len(a), n_resamples) / len(a)
    ranked = sorted(weights @ a - weights @ b)
    cut = round(n_resamples * (1 - level) / 2)
    return ranked[cut], ranked[-cut]


def resampled_separately(a, b, n_resamples, rng, level=0.95):
    mean_a, mean_b = (rng.choice(values, (n_resamples, len(a))).mean(axis=1) for values in (a, b))
    return tuple(np.quantile(mean_a - mean_b, [(1 - level) / 2, (1 + level) / 2]))


LEAD = "a.astype(float) - b"

exercise = Exercise(
    points=5,
    public=public,
    hidden=hidden,
    probe=probe,
    measure=measure,
    forbidden=["scipy.stats.bootstrap"],
    alternatives=[by_positions, by_weights],
    mistakes=[
        Mistake(
            "the pairs broken up",
            "Hard images are hard for both, and that cancels only if a[i] stays with b[i]. "
            "One draw of positions must serve both arrays.",
            resampled_separately,
            share=0.35,
        ),
        Mistake(
            "b minus a",
            "The interval should be positive when `a` is the larger.",
            {LEAD: "b.astype(float) - a"},
            share=0.7,
        ),
        Mistake(
            "subtracting booleans",
            "NumPy will not subtract booleans. Ignore its advice to use `^`, which loses the sign: "
            "make them numbers.",
            {LEAD: "a - b"},
            share=0.75,
        ),
        Mistake(
            "exclusive or",
            "`^` says that the two differ, but not which was right. A difference can be -1, 0 or 1.",
            {LEAD: "a ^ b"},
            share=0.4,
        ),
        Mistake(
            "the sign dropped",
            "An image on which `b` does better must count against `a`. Keep the sign of each difference.",
            {LEAD: f"np.abs({LEAD})"},
            share=0.5,
        ),
        Mistake(
            "level ignored",
            "You get a 95% interval whatever `level` is. Follow that argument through your code.",
            {"rng, level)": "rng)"},
            share=0.75,
        ),
    ],
)
