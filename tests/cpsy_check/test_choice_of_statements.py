"""Running only what an answer needs, against running the whole notebook."""

import ast

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cpsy_check.cases import Calling, FrozenCase
from cpsy_check.reading.cells import Cell, Unreadable, read_notebook, read_script
from cpsy_check.reading.plan import make_plan
from cpsy_check.reading.program import Program
from cpsy_check.reading.statements import parse_cell
from cpsy_check.running.attempt import attempt
from cpsy_check.running.workspace import Workspace
from tests.toy import saved

NUMBERS, TABLES, HELPERS = "abc", "tu", "fg"
FIRST = "a = 1; b = 2; c = 3\nt = [4]\nu = [5]\ndef f(x): return x + a\ng = lambda x: 2 * x"
TEMPLATES = [
    "{n} = {k}",
    "{n} = {m} + {k}",
    "{n} += {k}",
    "{n}, {m} = {m} + 1, {k}",
    "{n} = {h}({k})",
    "{n} = sum({t})",
    "if {m} > 3:\n    {n} = {k}",
    "try:\n    {n} = 12 // ({m} % 2)\nexcept ZeroDivisionError:\n    pass",
    "for i in range({k}):\n    {t}.append(i + {m})",
    "{t} = [{m} + i for i in range(1 + {k})]",
    "{t}[0] = {m}",
    "{t}.extend([{k}])",
    "def {h}(x):\n    return x * {k} + {m} + len({t})",
    "def {h}(x, y={m}):\n    return x + y",
    "def fill():\n    {t}.append({k})\nfill()",
    "def bump():\n    global {n}\n    {n} += 1\nbump()",
    "class Box:\n    size = {m}\n{n} = Box.size + {k}",
    "from math import factorial as {h}2\n{n} = {h}2({k})",
    "print({n}, {t})",
]
STATEMENTS = st.builds(
    str.format,
    st.sampled_from(TEMPLATES),
    n=st.sampled_from(NUMBERS),
    m=st.sampled_from(NUMBERS),
    t=st.sampled_from(TABLES),
    h=st.sampled_from(HELPERS),
    k=st.integers(0, 4),
)


def graded(*sources):
    plan = make_plan(
        Program([Cell(f"cell {n}", source) for n, source in enumerate(sources)], ["answer"]), "answer"
    )
    case = FrozenCase("seven", False, (7,), {}, {})
    return plan, attempt(Workspace(["numpy"], {}), plan, Calling("answer", [], "", []), [case]).outcomes[0]


def run_whole(*sources):
    namespace = {}
    for source in sources:
        exec(source, namespace)
    return namespace["answer"](7)


@given(
    st.lists(STATEMENTS, max_size=10),
    st.sampled_from(["a", "b + t[0]", "f(x)", "g(x) + sum(u)"]),
    st.integers(0, 10),
)
def test_the_chosen_statements_give_what_run_all_gives(statements, result, place):
    answer = f"def answer(x):\n    return {result}"
    # Below the answer, a top-level loop counts as an experiment, which is tested apart.
    later = [statement for statement in statements[place:] if not statement.startswith("for")]
    has_loop = any(statement.startswith("for") for statement in statements[:place])
    sources = [FIRST, *statements[:place], *(later if has_loop else []), answer, *([] if has_loop else later)]
    assert graded(*sources)[1].value == run_whole(*sources), "\n".join(sources)


@pytest.mark.parametrize(
    "sources",
    [
        ["import numpy as np\nT = np.zeros((2, 2))\nnp.fill_diagonal(T, 3)", "def answer(x): return T.sum()"],
        [
            "R = {}\ndef register(f):\n    R[f.__name__] = f\n    return f",
            "@register\ndef one(): return 1",
            "def answer(x): return R['one']()",
        ],
        ["def mine(x): return x + 1", "answer = mine"],
        ["import functools\ndef add(x, y): return x + y", "answer = functools.partial(add, 2)"],
        ["from math import *", "def answer(x): return floor(x / 2)"],
        ["def answer(x): return helper(x)", "def helper(x): return 0", "def helper(x): return 5"],
        ["def answer(x): return x", "old = answer\ndef answer(x): return old(x) + 1"],
        ["T = {}\nalias = T\nalias['k'] = 4", "def answer(x): return len(T)"],
        ["class Adder:\n    def __call__(self, x): return x + 1", "answer = Adder()"],
        [
            "try:\n    import not_installed as m\nexcept ImportError:\n    import math as m",
            "def answer(x): return m.e",
        ],
        [
            "from dataclasses import dataclass\n@dataclass\nclass P:\n    n: int = 2",
            "def answer(x): return P().n",
        ],
        ["K = 3\ndef rule_7(): return K", "def answer(x): return globals()[f'rule_{x}']()"],
        ["if True:\n    def answer(x): return 3"],
    ],
)
def test_ways_of_writing_an_answer(sources):
    assert graded(*sources)[1].value == run_whole(*sources)


def test_experiments_are_not_run():
    plan, outcome = graded(
        "import numpy as np\nEPS = 1\ndata = np.load('recordings.npy')",
        "def answer(x): return x + EPS",
        "for EPS in (5, 6):\n    losses = answer(data)\nanswer = answer(data)",
    )
    assert outcome.value == 8
    assert [ast.unparse(statement.node).split()[0] for statement in plan.statements] == ["EPS", "def"]


def planned_or_refused(read, data):
    try:
        plan = make_plan(Program(read(data, "work"), ["span"]), "span")
    except Unreadable as refusal:
        assert str(refusal).endswith(".")
    else:
        assert bool(plan.problem) != bool(plan.statements)


@given(st.binary(), st.sampled_from([read_notebook, read_script]))
def test_any_bytes_give_a_plan_or_a_refusal(data, read):
    planned_or_refused(read, data)


@given(st.integers(0, 6000), st.integers(0, 30), st.binary(max_size=4))
def test_a_damaged_notebook_gives_a_plan_or_a_refusal(start, length, patch):
    data = saved()
    planned_or_refused(read_notebook, data[: len(data) - start] + patch + data[len(data) - start + length :])


PIECES = [
    "def span(x):",
    "span = ",
    "\n",
    "    ",
    "return x",
    "%%time",
    "%time ",
    "!ls",
    "?",
    "(",
    ")",
    "'''",
    "\\",
    "\0",
    "\x0c",
]
PIECES += [
    "lambda: ",
    "import a, b",
    "from . import *",
    "await x",
    "@",
    "class span:",
    "%%writefile a.py",
    "pass",
    ";",
    "é",
]


@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_any_code_gives_a_plan_or_a_refusal(source):
    planned_or_refused(read_script, source.encode())
    planned_or_refused(read_notebook, saved(span=source))


@pytest.mark.parametrize(
    "source",
    ["(" * 5000, "x = " + "1+" * 100_000 + "1", "x = " + "a." * 900 + "b", "x = 1\n" * 6000, "#" * 600_000],
)
def test_absurd_code_gives_a_plan_or_a_refusal(source):
    planned_or_refused(read_notebook, saved(span=f"{source}\ndef span(v): return x"))


@pytest.mark.parametrize(("terms", "parses"), [(700, True), (930, False), (5000, False)])
def test_the_limit_on_nesting_does_not_depend_on_the_callers_depth(terms, parses):
    def parse_from(depth):
        if depth:
            return parse_from(depth - 1)
        return parse_cell(Cell("cell 1", "z = " + "+".join("1" * terms)))

    for depth in (0, 100):
        parse_cell.cache_clear()
        assert bool(parse_from(depth).statements) == parses
