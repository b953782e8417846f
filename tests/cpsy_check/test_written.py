import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cpsy_check.reading.cells import Cell
from cpsy_check.reading.labels import PLACEHOLDER
from cpsy_check.reading.written import find_answers

INTRO = "## Tuning\nA tuning curve gives the mean response to each orientation."
PROMPT = "Look at the figure above. Which unit is the most selective,\nand why?\n$$\na = b\n$$"
Q1, A1 = f"**Question 1** (2 points)\n\n{PROMPT}", f"**Answer 1.**\n{PLACEHOLDER}"
NEXT = "## Ablation\nNow remove the most selective units, and see how far the accuracy falls.\nThen compare."
CODE = "drops = ablate(units)\nplot(drops)"
Q2, A2 = "**Question 2** (1 point)\n\nIs the drop larger than chance?", f"**Answer 2.**\n{PLACEHOLDER}"
END = "Save the notebook, then run the cell below. It says what to upload."
STARTER = [INTRO, Q1, A1, NEXT, CODE, Q2, A2, END]
MINE = "Unit D, since its curve is narrow."


class Code(str):
    pass


def answers(*sources):
    cells = [Cell("cell", source, isinstance(source, Code) or source == CODE) for source in sources]
    return find_answers(cells, STARTER)


def first_answer(*sources):
    found = answers(INTRO, *sources, NEXT, CODE, Q2, A2, END)
    assert found[2] == ""
    return found[1]


@pytest.mark.parametrize(
    "sources",
    [
        [Q1, f"**Answer 1.**\n{MINE}"],
        [Q1, f"**Answer 1.** {MINE}"],
        [Q1, f"Answer 1: {MINE}"],
        [Q1, f"### Answer 1\n\n{MINE}"],
        [Q1, f"{A1}\n\n{MINE}"],
        [Q1, f"{A1} {MINE}"],
        [Q1, A1, MINE],
        [Q1, MINE, A1],
        [Q1, MINE],
        [f"{Q1}\n\n{MINE}", A1],
        [f"{Q1}\n\n{MINE}"],
        [Q1.replace("and why?", f"and why? {MINE}"), A1],
        [f"{Q1}\n\n**Answer 1.**\n{MINE}"],
        [f"**Answer 1.**\n{MINE}"],
        [PROMPT, MINE],
        [Q1, A1, Code(MINE)],
        [Q1, Code(f"**Answer 1.**\n{MINE}")],
        [Q1, A1, Code("print(curves.max())"), MINE],
        [Q1, A1, Q1, f"**Answer 1.**\n{MINE}"],
    ],
)
def test_an_answer_is_found_wherever_it_was_typed(sources):
    assert first_answer(*sources) == MINE


@pytest.mark.parametrize(
    "text",
    [
        "D",
        "**Unit D** is.\n\n- narrow\n    - and tall",
        "By\n$$\na = b\n$$\nit is D.",
        "Answer 2 will show why. Question 2 asks the same.",
        "وحدة D 🧠",
    ],
)
def test_an_answer_is_kept_as_written(text):
    assert first_answer(Q1, f"**Answer 1.**\n{text}") == text
    assert first_answer(Q1, text) == text


def test_comments_in_a_new_code_cell_are_an_answer_and_code_is_not():
    assert first_answer(Q1, A1, Code(f"# {MINE}")) == f"# {MINE}"
    for code in ("x = curves.max()", "x = curves.max(", "%matplotlib inline", "!ls", "import numpy"):
        assert first_answer(Q1, A1, Code(code)) == ""


@pytest.mark.parametrize(
    "sources",
    [
        STARTER,
        [source for source in STARTER if source not in (A1, A2)],
        [source for source in STARTER if source not in (Q1, Q2)],
        ["\n\n".join(STARTER)],
        [line for source in STARTER for line in source.split("\n")],
        [Q1, "**Answer 1.**", NEXT, Q2, "**Answer 2.** ...", END],
        [Q1, A1, NEXT.replace("## Ablation\n", "")],
        [Q1, A1, NEXT.replace("## Ablation", "## My own heading")],
        [Q1, A1, Code(CODE.replace("(drops)", "(drops")), "A note of mine on the plot."],
        [Q1.replace("selective", "selectve"), A1, Q2, A2, END.replace("below", "belwo")],
        [Q1, "**Answer 7.** Not one of the questions."],
        [],
    ],
)
def test_the_starters_own_text_is_never_an_answer(sources):
    assert answers(*sources) == {1: "", 2: ""}


def test_an_answer_ends_where_a_merged_starter_cell_begins():
    assert answers(Q1, f"**Answer 1.** {MINE}\n\n{NEXT}", Q2, "Yes.", END) == {1: MINE, 2: "Yes."}


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(st.sampled_from(STARTER), max_size=12))
def test_no_order_or_repeat_of_the_starters_cells_makes_an_answer(sources):
    assert answers(*sources) == {1: "", 2: ""}


@settings(derandomize=True, deadline=None)
@given(st.lists(st.one_of(st.sampled_from(STARTER), st.text(), st.text().map(Code)), max_size=6))
def test_any_text_gives_one_string_for_each_question(sources):
    assert [type(text) for text in answers(*sources).values()] == [str, str]
