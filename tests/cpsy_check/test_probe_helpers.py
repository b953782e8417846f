"""What the helpers that probes and measures share tell a student."""

import numpy as np
import pytest
import torch

from cpsy_check import Wrong
from cpsy_check.cases import Calling, Check, FrozenCase, noticed
from cpsy_check.judging.ladder import judge
from cpsy_check.probes.gradient_probes import call_on_copies, gradients_of_sum, tracked
from cpsy_check.probes.randomness import require_seeded
from cpsy_check.running.calling import call_in_notebook


def test_work_in_place_is_named_and_spares_the_original():
    (x,) = tracked(x=np.ones(3)).values()
    noticed.clear()
    call_on_copies(lambda copy: copy.mul_(2), x)
    assert noticed["changed"]
    assert x.tolist() == [1, 1, 1]


def test_gradients_pass_through_the_copies_and_are_zero_where_unused():
    given = tracked(x=np.array([1.0, -3.0]), unused=np.ones(1))
    found = gradients_of_sum(call_on_copies(lambda x, _: x**2, *given.values()), given)
    assert found["gradient of x"].tolist() == [2, -6]
    assert found["gradient of unused"].tolist() == [0]


@pytest.mark.parametrize("output", [None, 1.5, torch.ones(2)])
def test_a_result_without_a_gradient_is_named(output):
    with pytest.raises(Wrong, match="gradients can flow"):
        gradients_of_sum(output, tracked(x=np.ones(2)))


@pytest.mark.parametrize(
    ("results", "message"),
    [([1, 2, 3], "The same seed gave different draws"), ([1, 1, 1], "Different seeds gave the same draws")],
)
def test_results_must_follow_their_seeds(results, message):
    require_seeded([1, 1, 2], [7, 7, 8], "draws")
    with pytest.raises(Wrong, match=message):
        require_seeded(results, [7, 7, 8], "draws")


PROBE = """
import torch
from cpsy_check.probes.torch_probes import load_weights

def probe(answer, weight):
    load_weights(answer(), [weight], torch.ones(1))
"""


@pytest.mark.parametrize(
    ("answer", "hidden", "shown"),
    [
        (object, True, "should be a torch.nn.Module"),
        (torch.nn.Identity, False, "The prompt describes [(7,)]"),
        (torch.nn.Identity, True, "does not have the form"),
    ],
)
def test_a_hidden_case_shows_only_a_helpers_fixed_messages(answer, hidden, shown):
    calling = Calling("Net", ["weight"], PROBE, [])
    case = FrozenCase("seven weights", hidden, (np.ones(7),), {}, {})
    check = Check(calling, 1, 1, (), 0, 0, False, "", "", {}, [case])
    [outcome] = call_in_notebook(check, {"Net": answer})
    assert shown in judge(check, case, outcome).message
