import numpy as np
from scipy.spatial.distance import cdist

from autograder.checks import Case, Exercise, Mistake, require
from cpsy_core.helpers.forgeries import GENERATORS, SimulatedWorld


def contest(title, rng, n_worlds):
    """Four sets from each generator, shuffled, in each world: too many to be put in order by luck."""
    worlds = [SimulatedWorld(rng.integers(2**62)) for _ in range(n_worlds)]
    makers = rng.permutation(GENERATORS * 4).tolist()
    sets = [[world.samples(maker) for maker in makers] for world in worlds]
    real = [(world.train, world.held_out) for world in worlds]
    return Case(title, np.float32(sets), np.float32(real)).knowing(makers=makers)


def public(rng):
    yield contest("a simulated world", rng, 1)


def hidden(rng):
    yield contest("three other simulated worlds", rng, 3)


def probe(answer, sets, real):
    scores = [
        answer(samples.astype(float), train.astype(float), held_out.astype(float))
        for in_world, (train, held_out) in zip(sets, real)
        for samples in in_world
    ]
    require(all(np.shape(score) == () for score in scores), "Return one number.")
    return np.reshape([float(score) for score in scores], sets.shape[:2])


def measure(scores, case):
    makers = np.array(case.facts["makers"])
    # Copying comes last, so that its message, and the share of its mistake, mean that the rest are caught.
    for flaw in ("blurred", "scrambled", "narrow", "copying"):
        require(
            all(row[makers == flaw].min() > row[makers == "faithful"].max() for row in scores),
            f"A set from the {flaw} generator scores no higher than one from the faithful generator.",
        )


def gap(rows, others):
    return cdist(rows, others).min(axis=1).mean()


def by_who_is_whose_neighbour(samples, train, held_out):
    """If samples and training images are alike, half of all nearest neighbours are of the other sort."""
    pooled, is_sample = np.vstack([samples, train]), np.arange(len(samples) + len(train)) < len(samples)
    neighbours = cdist(pooled, pooled).argsort(axis=1)[:, 1]
    return abs(np.mean(is_sample[neighbours] == is_sample) - 0.5)


def by_moments_and_a_count_of_copies(samples, train, held_out):
    moments = sum(
        np.linalg.norm(describe(samples.T) - describe(train.T)) / np.linalg.norm(np.cov(train.T)) ** power
        for describe, power in [(np.cov, 1), (lambda pixels: pixels.mean(axis=1), 0.5)]
    )
    too_close = np.quantile(cdist(held_out, train).min(axis=1), 0.02)
    return moments + 2 * np.mean(cdist(samples, train).min(axis=1) < too_close)


def by_a_kernel_and_a_veto(samples, train, held_out):
    """The maximum mean discrepancy, unless the samples are much closer to the training images."""
    width = np.quantile(cdist(train, held_out, "sqeuclidean"), 0.1)
    pairs = [(samples, samples, 1), (held_out, held_out, 1), (samples, held_out, -2)]
    discrepancy = sum(sign * np.exp(-cdist(a, b, "sqeuclidean") / width).mean() for a, b, sign in pairs)
    return 10.0 if gap(samples, train) < gap(samples, held_out) / 2 else discrepancy


def closeness_alone(samples, train, held_out):
    return abs(np.log(gap(samples, train) / gap(held_out, train)))


def likeness_alone(samples, train, held_out):
    return gap(samples, held_out) + gap(held_out, samples) + gap(train, samples)


def higher_for_better(samples, train, held_out):
    return -by_who_is_whose_neighbour(samples, train, held_out)


exercise = Exercise(
    points=5,
    public=public,
    hidden=hidden,
    probe=probe,
    measure=measure,
    seconds=60,
    alternatives=[by_who_is_whose_neighbour, by_moments_and_a_count_of_copies, by_a_kernel_and_a_veto],
    mistakes=[
        Mistake(
            "misses what is left out",
            "Every sample can look real while the collection is wrong. Would your score notice what is missing?",
            closeness_alone,
            share=0,
        ),
        Mistake(
            "misses copies",
            "Copies look just like real images. What sets them apart from new real images?",
            likeness_alone,
            share=0.5,
        ),
        Mistake(
            "misses even blur",
            "Print your score for each generator. A flaw must raise it, and by more than it varies between sets.",
            higher_for_better,
            share=0,
        ),
    ],
)
