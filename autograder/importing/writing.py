"""From a draft to the files of an assignment's folder."""

import importlib.metadata
import importlib.util
import json
import sys
from pathlib import Path

import nbformat
from nbformat.v4 import new_markdown_cell, new_notebook

from autograder.checks import Test
from autograder.course.files import FOR_STUDENTS, HELD_OUT
from autograder.grade.work import statements_of
from autograder.importing.draft import Draft
from autograder.release.starter import KERNEL

NOSE = Path(__file__).with_name("nose_tools.py.txt")
NOT_PACKAGES = {"IPython", "otter", "nbgrader", "nose", "google", *sys.stdlib_module_names}
USUAL = ["numpy", "scipy", "pandas", "matplotlib"]  # which a student may use where the master does not
CHECKS = (
    "from autograder.checks import Test, Tests\n\nexercise = Tests(\n{options}    tests=[\n{tests}    ],\n)\n"
)
SETTINGS = """\
# Imported from {tool}.
packages = {packages}  # what answers may import
requirements = {requirements}  # what the students' package installs
{seeding}
[limits]
seconds = 30  # for each cell, and each test
memory_mb = 1024
"""


def imported_packages(draft: Draft) -> list[str]:
    own = {name.partition("/")[0].removesuffix(".py") for name in [*draft.files, *draft.held_out]}
    return sorted(_imports(draft) - own - NOT_PACKAGES)


def _imports(draft: Draft) -> set[str]:
    scripts = [path for path in [*draft.files.values(), *draft.held_out.values()] if path.suffix == ".py"]
    sources = [
        *(cell.source for cell in draft.cells if cell.cell_type == "code"),
        *(test.code for tests in draft.tests.values() for test in tests),
        *(path.read_text("utf-8-sig", "replace") for path in scripts),
    ]
    return {
        name.partition(".")[0]
        for source in sources
        for each in statements_of(source)
        for name in each.imports
    }


def files_of(draft: Draft, name: str) -> dict[str, bytes]:
    """By their paths in the assignment's folder."""
    files = {f"{name}.ipynb": _master(draft, name), "assignment.toml": _settings(draft)}
    files |= {f"checks/{each}.py": _checks(tests, draft.shares_names) for each, tests in draft.tests.items()}
    if "nose" in _imports(draft):
        files |= {
            f"{FOR_STUDENTS}/nose/__init__.py": "",
            f"{FOR_STUDENTS}/nose/tools.py": NOSE.read_text("utf-8"),
        }
    copies = {FOR_STUDENTS: draft.files, HELD_OUT: draft.held_out}
    return {path: text.encode() for path, text in files.items()} | {
        f"{folder}/{path}": source.read_bytes()
        for folder, each in copies.items()
        for path, source in each.items()
    }


def _master(draft: Draft, name: str) -> str:
    first = draft.cells[0] if draft.cells else None
    if not (first and first.cell_type == "markdown" and first.source.startswith("# ")):
        draft.cells.insert(0, new_markdown_cell(f"# {name}"))
    for number, cell in enumerate(draft.cells):
        cell.id = f"cell-{number}"
    return nbformat.writes(new_notebook(cells=draft.cells, metadata={"kernelspec": KERNEL})) + "\n"


def _settings(draft: Draft) -> str:
    wanted = imported_packages(draft)
    packages = [
        each for each in dict.fromkeys([*wanted, *USUAL * bool(wanted)]) if importlib.util.find_spec(each)
    ]
    known = importlib.metadata.packages_distributions()
    return SETTINGS.format(
        tool=draft.tool,
        packages=json.dumps(packages),
        requirements=json.dumps([known.get(each, [each])[0] for each in packages]),
        seeding=f"before_each_cell = {json.dumps(draft.before_each_cell)}\n"
        if draft.before_each_cell
        else "",
    )


def _checks(tests: list[Test], shares_names: bool) -> str:
    def literal(code: str) -> str:
        text = code.strip("\n")
        quotes = next((each for each in ('"""', "'''") if each not in text), "")
        return f"r{quotes}\n{text}\n{quotes}" if quotes and "\n" in text else repr(text)

    def written(test: Test) -> str:
        options = {
            "points": f"{test.points:.6g}",
            "hidden": test.hidden,
            "title": test.title,
            "prints": test.prints,
        }
        shown = [
            f"{key}={value if key == 'points' else repr(value)}" for key, value in options.items() if value
        ]
        return f"        Test({', '.join([literal(test.code), *shown])}),\n"

    return CHECKS.format(
        options="    shares_names=True,\n" * shares_names, tests="".join(map(written, tests))
    )
