"""Each relation is planted in random numbers, and has to be named. Unrelated numbers get no name."""

import numpy as np
import pytest

from cpsy_check.judging.patterns import Pair, pattern


def described(change, seed=0):
    rng = np.random.default_rng(seed)
    rights = [rng.uniform(1, 9, shape) for shape in [(4, 5), (6, 7), (5, 8)]]
    return pattern(
        [Pair(change(each.copy()), each, {"the number of rows": len(each)}) for each in rights], 1e-4
    )


def spoilt(index):
    def change(values):
        values[index] += np.arange(1, values[index].size + 1).reshape(values[index].shape)
        return values

    return change


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (lambda x: 2 * x, "too large by a factor of 2"),
        (lambda x: x / len(x), "too small by a factor of n, where n is the number of rows"),
        (lambda x: x * (len(x) - 1), "too large by a factor of n − 1"),
        (np.radians, "too small by a factor of 180/π"),
        (lambda x: 1.7 * x, "always 1.7 times"),
        (lambda x: x - 3, "always 3 too low"),
        (np.negative, "wrong sign"),
        (np.transpose, "transposed"),
        (np.fliplr, "reverse order"),
        (lambda x: np.roll(x, 1, axis=1), "shifted by one"),
        (np.square, "the square of"),
        (np.sqrt, "the square root of"),
        (spoilt(-1), "only in its last row"),
        (spoilt(2), "in one row only"),
        (lambda x: np.pad(x[1:-1, 1:-1], 1), "only at its edges"),
    ],
)
def test_a_planted_relation_is_named(change, said):
    assert said in described(change)


def test_chance_is_not_a_pattern():
    rng = np.random.default_rng(1)
    for seed in range(100):
        assert not described(lambda x: rng.uniform(1, 9, x.shape), seed)
        assert not pattern([Pair(rng.uniform(1, 9, ()), rng.uniform(1, 9, ()), {})], 1e-4)
    assert not described(lambda x: 2 * x if len(x) == 4 else x + 1)
