"""Whatever bytes a worker sends, the judge gets an outcome or a refusal, and then a verdict."""

import io
import json
import pickle
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from autograder.grade import case_results
from autograder.sandbox import replies, wire
from autograder.sandbox.limits import MAX_REPLY
from cpsy_check.cases import Outcome
from cpsy_check.judging import scoring
from cpsy_check.judging.diagnosis import judge_cases
from cpsy_check.values import plain

ARRAYS = arrays.arrays(
    st.sampled_from(["?", "i1", "u8", "f2", "f8", "U3"]),
    arrays.array_shapes(min_dims=0, min_side=0, max_side=3),
)
SCALARS = st.none() | st.booleans() | st.integers() | st.just(10**400) | st.floats() | st.text(max_size=5)
VALUES = st.recursive(
    SCALARS | ARRAYS,
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.tuples(inner, inner)
        | st.dictionaries(st.text("$ab") | st.integers(), inner, max_size=3)
    ),
    max_leaves=8,
)
TAGS = st.sampled_from(["tuple", "dict", "opaque", "strings", "float64", "bool", "object"])
FORGED = st.recursive(
    SCALARS | st.just("AAAAAAAAAAA="),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.fixed_dictionaries({"$": TAGS | inner, "items": inner, "shape": inner})
    ),
    max_leaves=8,
)


def framed(data):
    return len(data).to_bytes(4) + data


def judge_reply(key, data):
    with suppress(EOFError, wire.TooLarge, plain.NotPlain):
        outcome = replies.decode(wire.receive(io.BytesIO(data), MAX_REPLY))
        for check in key.checks.values():
            judged = judge_cases(check, check.cases, [outcome] * len(check.cases))
            assert scoring.score(check, judged) == 0
            assert case_results.fingerprint(judged) and isinstance(case_results.hints(check, judged), dict)


@given(st.binary() | st.binary().map(framed))
def test_any_bytes(toy_key, data):
    judge_reply(toy_key, data)


@given(st.sampled_from(list(vars(Outcome()))), FORGED)
def test_a_forged_field(toy_key, field, value):
    judge_reply(toy_key, framed(json.dumps({"value": None, field: value}).encode()))


@given(VALUES)
def test_any_plain_value_crosses_unchanged_and_gets_a_verdict(toy_key, value):
    np.testing.assert_equal(plain.loads(plain.dumps(value)), value)
    judge_reply(toy_key, framed(replies.encode(Outcome(value))))


@pytest.mark.parametrize(
    "data",
    [
        pickle.dumps([1]),
        b"[" * 100_000,
        b'{"$": "float64", "shape": [0, 1000000000000], "items": ""}',
        json.dumps({"$": "strings", "shape": [20_000], "items": ["x" * 10_000] + [""] * 19_999}).encode(),
    ],
    ids=["pickle", "nested", "vast and empty", "padded strings"],
)
def test_small_replies_that_would_grow_are_refused(data):
    with pytest.raises(plain.NotPlain):
        plain.loads(data)


def test_a_worker_cannot_claim_to_have_been_stopped():
    with pytest.raises(plain.NotPlain):
        replies.decode(plain.dumps({"value": None, "stopped": "hidden inputs"}))
