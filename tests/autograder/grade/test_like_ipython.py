"""Generated notebooks, of idioms that no choice of statements by name can follow. Real IPython is the authority."""

import contextlib
import io
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from autograder.grade.work import Work
from cpsy_check.reading.cells import Cell

FIRST = "import numpy as np\na = 1; b = 2; t = [3, 4]\ndef f(x): return x + a"
IDIOMS = [
    ["{n} = {k}"],
    ["exec('{n} = {m} + {k}')"],
    ["globals().update({n}={k})"],
    ["def setup():\n    global {n}\n    {n} = {k}\n    return True\nok = setup()"],
    ["import heapq\nheapq.heappush(t, -{k})"],
    ["import operator\noperator.setitem(t, 0, {k})"],
    ["[t.append({k}) for _ in range(2)];"],
    ["for {n} in range({k} + 1):\n    pass"],
    ["len = lambda _: {k}\n{n} = len(t)\ndel len"],
    ["def f(x): return x * {k} + {m}"],
    ["from math import factorial as f\nf(3)", "def f(x): return x - {k}"],
    ["class Box:\n    def __init__(self): t.insert(0, {k})\nBox();"],
    ["import contextlib\nwith contextlib.nullcontext({k}) as {n}:\n    pass"],
    ["%%time\n{n} += {k}"],
    ["%%writefile mine_{k}.py\n{n} = {k} + 5", "%run mine_{k}.py"],
    ["%%writefile ./part_{n}_{k}.py\nv = {k}", "import part_{n}_{k}\n{n} = part_{n}_{k}.v"],
    [
        "import dataclasses, typing\n@dataclasses.dataclass\n"
        "class P:\n    c: typing.ClassVar[int] = 1\n    v: int\n{n} = P({k}).v"
    ],
    ["print(no_such_name)"],
    ["{n} = {k}\nno_such_name\n{n} = 99"],
    ["{m} + {k}", "{n} = _"],
    ["%env MINE={k}\nimport os\n{n} = int(os.environ['MINE'])"],
    ["import asyncio\n{n} = await asyncio.sleep(0, {k})"],
    ["In [3]: {n} = {k}"],
]
CELLS = st.builds(
    lambda cells, **values: [cell.format(**values) for cell in cells],
    st.sampled_from(IDIOMS),
    n=st.sampled_from("ab"),
    m=st.sampled_from("ab"),
    k=st.integers(0, 4),
)
NOTEBOOKS = st.lists(CELLS, max_size=5).map(lambda groups: [cell for group in groups for cell in group])


@pytest.fixture(scope="module")
def ipython(tmp_path_factory):
    folder, main = tmp_path_factory.mktemp("ipython"), sys.modules["__main__"]
    shell = InteractiveShell.instance(
        config=Config(HistoryManager={"enabled": False}), ipython_dir=str(folder)
    )

    def value_after(cells, expression):
        shell.reset()
        with contextlib.chdir(folder), contextlib.redirect_stdout(io.StringIO()):
            sys.path.insert(0, str(folder))
            for cell in cells:
                sys.path_importer_cache.pop(str(folder), None)
                shell.run_cell(cell)
            sys.path.remove(str(folder))
        return shell.ev(expression)

    yield value_after
    InteractiveShell.clear_instance()
    sys.modules["__main__"] = main


@settings(max_examples=80)
@given(
    NOTEBOOKS, NOTEBOOKS, st.sampled_from(["a", "b + t[0]", "f(2) + len(t)", "sum(t) - a * b"]), st.booleans()
)
def test_an_answer_that_is_right_in_ipython_gets_full_marks(
    toy_grader, ipython, above, below, value, at_the_end
):
    """The answer is right just when `value` is what IPython has at its check, or else at the end."""
    seen = ipython([FIRST, *above, *(below if at_the_end else [])], value)
    answer = f"def span(v):\n    return v.min() + ({value}) - ({seen}), np.ptp(v)"

    def score(answer):
        sources = [FIRST, *above, answer, 'grader.check("span")', *below]
        cells = [Cell(f"cell {number}", source) for number, source in enumerate(sources, start=1)]
        return toy_grader.grade(Work(cells), ["span"]).exercise("span").score

    assert score(answer) == 2, "\n# %%\n".join([*above, answer, *below])
    assert np.isfinite(seen) and score(answer.replace("np.ptp(v)", "np.ptp(v) + 0.5")) < 2
