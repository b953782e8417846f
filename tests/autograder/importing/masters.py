"""A small master for each tool, written for these tests."""

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output, new_raw_cell

KERNEL = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}


def saved(cells, path):
    path.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(new_notebook(cells=cells, metadata=KERNEL), path)
    return path


def _test(source, shows=""):
    outputs = [new_output("execute_result", data={"text/plain": shows})] if shows else []
    return new_code_cell(source, outputs=outputs)


def _question(settings, prompt, solution=None, tests=()):
    def block(kind, cells):
        return [new_raw_cell(f"# BEGIN {kind}"), *cells, new_raw_cell(f"# END {kind}")] if cells else []

    inside = [
        new_markdown_cell(prompt),
        *block("SOLUTION", [solution] if solution else []),
        *block("TESTS", tests),
    ]
    return [new_raw_cell(f"# BEGIN QUESTION\n{settings}"), *inside, new_raw_cell("# END QUESTION")]


def otter_master(folder):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "heights.txt").write_text("150 160 185")
    settings = "# ASSIGNMENT CONFIG\nrun_tests: false\nfiles: [heights.txt]\nexport_cell: false\ngenerate:\n  seed: 5"
    loaded = 'heights = [int(each) for each in open("heights.txt").read().split()]'
    cells = [
        new_raw_cell(settings),
        new_markdown_cell("# Heights"),
        new_code_cell(f"import random\n{loaded}"),
        *_question(
            "name: q1\npoints: 4",
            "Write `double`, which doubles a number.",
            new_code_cell("def double(x):\n    return 2 * x # SOLUTION"),
            [
                _test("double(2) == 4", "True"),
                _test("double(0.5)", "1.0"),
                _test(
                    '""" # BEGIN TEST CONFIG\npoints: 2\nhidden: true\n""" # END TEST CONFIG\ndouble(-3) == -6',
                    "True",
                ),
            ],
        ),
        *_question(
            "name: q2\npoints: 3\nall_or_nothing: true",
            "Set `ends` to the least and the greatest height.",
            new_code_cell(
                "# BEGIN SOLUTION NO PROMPT\nends = [min(heights), max(heights)]\n# END SOLUTION\n"
                '""" # BEGIN PROMPT\nends = [..., ...]\n""" # END PROMPT'
            ),
            [_test("assert len(ends) == 2"), _test("# HIDDEN\nassert ends == [150, 185]")],
        ),
        *_question(
            "name: least",
            "The same answer is tried again.",
            None,
            [_test("# HIDDEN\nends[0] == 150", "True")],
        ),
        *_question(
            "name: q3",
            "Set `ends` to one random number between 0 and 1.",
            new_code_cell("random.seed(5) # SEED\nends = random.random() # SOLUTION"),
            [
                _test("assert isinstance(ends, float)"),
                _test("# HIDDEN\nassert abs(ends - 0.6229016948897019) < 1e-9"),
            ],
        ),
        *_question(
            "name: q4\nmanual: true\npoints: 2",
            "Why is the range of three heights a poor guide to the range of a class?",
            new_markdown_cell("**SOLUTION:** A range grows with the sample."),
        ),
    ]
    return saved(cells, folder / "heights.ipynb")


def _graded(new, source, name, points=None, solution=False):
    about = {
        "schema_version": 3,
        "grade_id": name,
        "solution": solution,
        "grade": points is not None,
        "task": False,
    }
    scored = {} if points is None else {"points": points}
    return new(source, metadata={"nbgrader": about | scored | {"locked": not solution}})


def nbgrader_master(folder):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "steps.py").write_text("START = 1\n")
    (folder / "private_notes.txt").write_text("Not named by the notebook.")
    count = (
        "def count_to(n):\n    ### BEGIN SOLUTION\n    if n < 0:\n        raise ValueError(n)\n"
        "    return list(range(START, n + 1))\n    ### END SOLUTION"
    )
    hidden = "assert count_to(1) == [1]\n### BEGIN HIDDEN TESTS\n"
    hidden += "assert count_to(4) == [1, 2, 3, 4]\n### END HIDDEN TESTS"
    refuses = "try:\n    count_to(-1)\nexcept ValueError:\n    pass\nelse:\n    raise AssertionError"
    cells = [
        new_markdown_cell("Counting"),
        new_code_cell("from steps import START"),
        new_markdown_cell("---\nWrite `count_to`, and use it."),
        _graded(new_code_cell, count, "count", solution=True),
        _graded(new_code_cell, hidden, "count-values", 2),
        _graded(new_code_cell, refuses, "count-refuses", 1),
        _graded(new_code_cell, "result = sum(count_to(10))", "sum", solution=True),
        _graded(new_code_cell, "kept = result\nassert result == 55", "sum-value", 1.5),
        _graded(
            new_code_cell, "### BEGIN SOLUTION\nresult = result * 2\n### END SOLUTION", "twice", solution=True
        ),
        _graded(
            new_code_cell,
            "### BEGIN HIDDEN TESTS\nassert result == 2 * kept\n### END HIDDEN TESTS",
            "twice-value",
            1,
        ),
        new_markdown_cell("---\nWhy does the list begin at one?"),
        _graded(new_markdown_cell, "People count so.", "why", 2, solution=True),
    ]
    return saved(cells, folder / "counting.ipynb")
