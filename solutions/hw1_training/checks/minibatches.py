import numpy as np

from autograder.checks import Case, Exercise, Mistake, require


def public(rng):
    yield Case("10 examples in batches of 4, 4 and 2", 10, 4, 0)
    yield Case("40 examples in batches of 8", 40, 8, 1)
    yield Case("a short last batch", 42, 8, 2)
    yield Case("a batch size larger than the data", 30, 64, 3)
    yield Case("online: batches of one", 20, 1, 4)
    yield Case("one example", 1, 4, 5)


def hidden(rng):
    def seed():
        return int(rng.integers(2**31))

    size = int(rng.integers(9, 20))
    yield Case("batches that come out even", 6 * size, size, seed())
    yield Case("one example left over", 5 * size + 1, size, seed())
    yield Case("a last batch that is one short", 7 * size - 1, size, seed())
    yield Case("online: batches of one", 3 * size, 1, seed())
    yield Case("one full batch", 4 * size, 4 * size, seed())
    yield Case("one example", 1, size, seed())


def probe(answer, n, batch_size, seed):
    """Two epochs from one generator, then one from a new generator with the same seed."""
    generator = np.random.default_rng(seed)
    orders, sizes = [], []
    for source in (generator, generator, np.random.default_rng(seed)):
        batches = answer(n, batch_size, source)
        require(np.iterable(batches), "The result should be a list of batches. Is a `return` missing?")
        batches = [np.array(batch) for batch in batches]
        require(all(batch.ndim == 1 for batch in batches), "Each batch should be a 1-D array of indices.")
        require(all(batch.size for batch in batches), "One of the batches is empty.")
        require(all(batch.dtype.kind in "iu" for batch in batches), "Row indices should be integers.")
        require(sum(map(len, batches)) >= n, "The batches hold fewer than n indices in all.")
        require(sum(map(len, batches)) <= n, "The batches hold more than n indices in all.")
        orders.append(np.concatenate(batches))
        sizes.append([len(batch) for batch in batches for _ in batch])
    return {"orders": np.array(orders), "size of each index's batch": np.array(sizes)}


def measure(output, case):
    n, batch_size, _ = case.args
    orders, sizes = output["orders"], "size of each index's batch"
    require(((orders >= 0) & (orders < n)).all(), "The indices should run from 0 to n - 1.")
    require((np.sort(orders) == np.arange(n)).all(), "Each index from 0 to n - 1 should appear exactly once.")
    require(
        np.array_equal(output[sizes], case.expected[sizes]),
        "Every batch should hold batch_size indices, except that the last holds what is left.",
    )
    if n < 20:  # so few examples could repeat an order by chance
        return
    first, second, replayed = orders
    require((first != np.arange(n)).any(), "The indices are not shuffled.")
    require((first != second).any(), "Two calls with the same generator gave the same shuffle.")
    require((first == replayed).all(), "Two generators with the same seed gave different shuffles.")
    if 1 < batch_size < n:
        groups = [{frozenset(o[np.arange(n) // batch_size == b]) for b in range(n)} for o in (first, second)]
        require(groups[0] != groups[1], "The same examples share a batch in every epoch.")


def sorted_by_random_keys(n, batch_size, rng):
    return np.split(np.argsort(rng.random(n)), range(batch_size, n, batch_size))


def dealt_from_a_list(n, batch_size, rng):
    left = list(range(n))
    rng.shuffle(left)
    while left:
        yield [left.pop() for _ in range(min(batch_size, len(left)))]


def shuffles_only_the_batches(n, batch_size, rng):
    batches = np.split(np.arange(n), range(batch_size, n, batch_size))
    return [*(batches[i] for i in rng.permutation(len(batches) - 1)), rng.permutation(batches[-1])]


def equal_parts(n, batch_size, rng):
    return np.array_split(rng.permutation(n), -(-n // batch_size))


exercise = Exercise(
    points=6,
    public=public,
    hidden=hidden,
    probe=probe,
    measure=measure,
    alternatives=[sorted_by_random_keys, dealt_from_a_list],
    mistakes=[
        Mistake(
            "drops the short batch",
            "When n is not a multiple of the batch size, what becomes of the examples that are left over?",
            {"range(0, n, batch_size)": "range(0, n - batch_size + 1, batch_size)"},
            share=0.75,
        ),
        Mistake(
            "an empty batch at the end",
            "When the batches come out even, nothing is left over, so there should be no extra batch.",
            {"range(0, n, batch_size)": "range(0, n + 1, batch_size)"},
            share=0.8,
        ),
        Mistake(
            "no shuffle",
            "The examples come in their stored order. If you do shuffle, check that you cut up the "
            "shuffled array.",
            {"rng.permutation(n)": "np.arange(n)"},
            share=0.35,
        ),
        Mistake(
            "repeats some examples",
            "Some examples come twice and others never, but an epoch is a reordering of all of them. "
            "Do you draw with replacement, shuffle anew for each batch, or let your slices overlap?",
            {"rng.permutation(n)": "rng.integers(n, size=n)"},
            share=0.45,
        ),
        Mistake(
            "seeds its own generator",
            "A generator seeded inside the function starts afresh each epoch. Draw from the one you are "
            "given.",
            {"rng.permutation(n)": "np.random.default_rng(0).permutation(n)"},
            share=0.6,
        ),
        Mistake(
            "ignores rng",
            "Your shuffle comes from somewhere other than `rng`, so the caller's seed cannot repeat a run.",
            {"rng.permutation(n)": "np.random.permutation(n)"},
            share=0.7,
        ),
        Mistake(
            "batches of the wrong size",
            "When examples are left over, your batches have the wrong sizes. Only the last may be short. "
            "Do you split into nearly equal parts?",
            equal_parts,
            share=0.7,
        ),
        Mistake(
            "cuts before shuffling",
            "Neighbouring rows stay together. Shuffle the examples first, and cut them into batches "
            "afterwards.",
            shuffles_only_the_batches,
            share=0.45,
        ),
    ],
)
