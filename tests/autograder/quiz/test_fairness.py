"""What is kept off a page: sums that nobody can do by hand, and slips with two places to blame."""

import re

import pytest

from autograder.quiz.answers import is_telling, is_workable
from autograder.quiz.bench import Bench, Fact
from autograder.quiz.changes import changes_of
from autograder.quiz.inputs import Argument, Input
from autograder.quiz.listing import Unsuited, listing_of
from cpsy_check.reading.cells import Cell
from cpsy_check.reading.program import Program


def listing(body):
    source = "import numpy as np\ndef span(x):\n    " + body.replace("; ", "\n    ")
    return listing_of(Program([Cell("script", source)]), "span", ["numpy"])


def given(code, by_shape=False):
    return Input((Argument("", code, (("", code),)),), by_shape, 0)


@pytest.fixture
def is_asked(toy_grader):
    def is_asked(body, argument):
        with Bench(toy_grader.key, toy_grader.sandbox, listing(body)) as bench:
            [[trace]] = bench.traces([listing(body)], [argument])
        return bool(trace) and is_workable(trace[-1], argument)

    return is_asked


@pytest.mark.parametrize(
    ("body", "fair", "unfair"),
    [
        ("return np.sqrt(x) ** 2", "4.0", "2.0"),  # round in the end, but not on the way
        ("return np.cos(x)", "0.0", "3.0"),  # -0.99, by accident
        ("return np.tanh(x)", "0.0", "20.0"),
        ("return x / 5 // 0.1 if x > 1 else x // 0.25", "0.75", "1.5"),  # Python's 2 is a person's 3
        ("return sum(n * n for n in range(x))", "3", "12"),
        ("return np.argsort(x)", "np.array([2, 1, 3])", "np.array([2, 1, 2])"),
        ("return np.random.randint(2) if x else 2", "0", "1"),
        ("return list(set(x)) if len(x) > 1 else x", "['a']", "['a', 'b']"),
        ("while x != 1: x = x - 2; return x", "1", "4"),
    ],
)
def test_only_what_can_be_done_by_hand_is_asked(is_asked, body, fair, unfair):
    assert is_asked(body, given(fair))
    assert not is_asked(body, given(unfair))


def test_a_shape_that_depends_on_the_values_is_not_asked(is_asked):
    assert is_asked("return x.T", given("any_array(2, 6)", by_shape=True))
    assert not is_asked("return x[x > 0]", given("any_array(2, 6)", by_shape=True))
    assert not is_asked("return np.unique(x)", given("any_array(2, 6)", by_shape=True))
    # Which is (3,) for each of the first five seeds.
    by_chance = "t = x.integers(7, size=1)[0]; return np.zeros(8)[t : t * 2]"
    assert not is_asked(by_chance, given("np.random.default_rng(seed)", by_shape=True))


@pytest.mark.parametrize(
    "answer", ["span = 3.5", "width = 3\nspan = width", "span = lambda x: x", "assert 1 < 2"]
)
def test_only_a_def_is_asked_about(answer):
    with pytest.raises(Unsuited, match="is not a function written with `def`"):
        listing_of(Program([Cell("script", answer)]), "span", [])


def test_a_slip_is_one_token_that_a_person_could_have_typed():
    new = {each.new for each in changes_of(listing("return x[-1] * 2 + (x[0] - 1)"))}
    assert {"return x[-2] * 2 + (x[0] - 1)", "return x[-1] / 2 + (x[0] - 1)"} <= new
    assert all(each.count("(") == 1 and not re.search(r"-0|\* [01]|- 0", each) for each in new)


def test_an_answer_that_could_be_copied_from_the_input_is_not_asked():
    image = given("np.array([[2.0, 3.0], [5.0, 8.0]])")
    assert is_telling(Fact("", 0, False, [2, 5, 3, 8], 10), image)
    assert not is_telling(Fact("", 0, False, [2, 3, 5, 8], 10), image)


@pytest.mark.parametrize(
    ("slip", "is_only_line"),
    [
        ("return high + low", False),  # as well put right by negating `low` where it is made
        ("low = x.mean()", True),
    ],
)
def test_a_slip_that_another_line_could_undo_is_not_planted(toy_grader, slip, is_only_line):
    right = listing("low = x.min(); high = x.max(); return high - low")
    [change] = [each for each in changes_of(right) if each.new == slip]
    inputs = [given("np.array([1.0, 5.0, 6.0])"), given("np.array([-3.0, 2.0, 4.0, 9.0])")]
    with Bench(toy_grader.key, toy_grader.sandbox, right) as bench:
        assert bench.is_only_line(change.listing, change.line, inputs) == is_only_line
