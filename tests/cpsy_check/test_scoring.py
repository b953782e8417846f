from hypothesis import given, settings
from hypothesis import strategies as st

from cpsy_check.judging.scoring import Credit, Evidence, Rules, award, shown_score

SHARES = st.sampled_from([0, 1 / 7, 1 / 3, 0.5, 0.95, 1])


@settings(derandomize=True, max_examples=400, deadline=None)
@given(
    points=st.sampled_from([0.5, 1, 2, 5, 7, 12]),
    step=st.sampled_from([0.25, 0.5, 1]),
    passed=st.tuples(SHARES, SHARES).filter(lambda each: each != (1, 1)),
    found=st.fixed_dictionaries(
        {
            "mistakes": st.lists(st.sampled_from("ab"), unique=True),
            "mistakes_explain_all": st.booleans(),
            "edits": st.integers(0, 2),
            "has_pattern": st.booleans(),
            "parts": SHARES,
        }
    ),
)
def test_a_wrong_answer_gets_a_round_score_below_full_marks(points, step, passed, found):
    rules, evidence = (
        Rules(points / 4, points * 3 / 4, Credit(step=step), {"a": 0.99}),
        Evidence(passed, passed[0], **found),
    )
    score, why = award(evidence, rules)
    assert shown_score(evidence, rules) <= score < points and why.startswith(
        f"{score:g} of {points:g} points"
    )
    assert score % step == 0 or score == rules.public_points
    assert score >= rules.of_cases(passed) - step
    assert award(evidence, Rules(points / 4, points * 3 / 4)) == (rules.of_cases(passed), "")
