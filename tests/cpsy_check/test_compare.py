import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from cpsy_check.values.compare import WrongForm, conform, difference, same
from cpsy_check.values.plain import to_plain

EXPECTED = np.array([[0.1, 2.0, 3.0]])


@pytest.mark.parametrize(
    "value",
    [
        [[0.1, 2, 3]],
        ((0.1, 2.0, 3.0),),
        [np.array([0.1, 2, 3])],
        EXPECTED.astype(np.float32),
        EXPECTED.astype(object),
        torch.tensor(EXPECTED, dtype=torch.float32, requires_grad=True),
        [[torch.tensor(0.1), np.int8(2), np.float32(3)]],
    ],
)
def test_any_container_of_the_right_values_is_right(value):
    assert same(to_plain(value), EXPECTED, 1e-4, 1e-6)


@pytest.mark.parametrize(
    ("value", "status", "message"),
    [
        (EXPECTED[0], "wrong_shape", "should be an array of shape (1, 3), but it has shape (3,)"),
        (2.0, "wrong_shape", "it is one number"),
        ([[0.1, [2], 3]], "wrong_shape", "rows differ in length"),
        (None, "wrong_type", "Is a `return` missing?"),
        ([["0.1", "2", "3"]], "wrong_type", "made of numbers"),
        (object(), "wrong_type", "an object of type 'object'"),
        ([[0.1, np.nan, 3]], "not_finite", "`result[0, 1]` is NaN"),
    ],
)
def test_a_wrong_form_is_named(value, status, message):
    with pytest.raises(WrongForm) as wrong:
        conform(to_plain(value), EXPECTED)
    assert wrong.value.status == status and message in str(wrong.value)


def test_a_difference_says_where_and_by_how_much():
    text = difference((1.0, np.array([1.0, 2.5])), (1.0, np.array([1.0, 2.0])), 1e-4, 1e-6, ("theta", "m"))
    assert text == "`m[1]` is 2.5, but should be 2. Values that differ: 1 of 2, by up to 0.5."


def test_whole_numbers_and_infinities_must_match_exactly():
    assert same(456.0, 456) and not same(100_001, 100_000, rtol=1e-3) and not same(456.2, 456, rtol=1e-2)
    assert same(np.inf, np.inf) and not same(1e300, np.inf, rtol=1) and not same(-np.inf, np.inf)


NUMBERS = st.sampled_from([0.0, 1.0, 1.0005, 1.002, -1.0, 1e-7, 1e308, -1e308, np.inf, -np.inf, np.nan])


@given(st.lists(st.tuples(NUMBERS, NUMBERS), min_size=1, max_size=2), st.sampled_from([list, np.array]))
def test_the_verdict_and_the_message_both_agree_with_torch(pairs, container):
    got, expected = (container(values) for values in zip(*pairs))
    tensors = (torch.tensor(values, dtype=torch.float64) for values in (got, expected))
    is_close = torch.allclose(*tensors, rtol=1e-3, atol=1e-6, equal_nan=True)
    assert same(got, expected, 1e-3, 1e-6) == is_close
    assert (difference(got, expected, 1e-3, 1e-6) == "") == is_close


def test_a_dict_may_have_extra_keys_but_none_missing():
    assert same({"a": 1.0, "b": 2}, {"a": 1.0}) and not same({"b": 1.0}, {"a": 1.0})
