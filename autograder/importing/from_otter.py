"""An Otter Assign master, by its own transformer."""

import ast
import doctest
import itertools
import re
from contextlib import chdir, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from nbformat.v4 import new_code_cell, new_markdown_cell
from otter.assign import blocks, solutions
from otter.assign.assignment import Assignment
from otter.assign.notebook_transformer import NotebookTransformer
from otter.assign.tests_manager import AssignmentTestsManager
from otter.test_files import TestFile

from autograder.checks import Test
from autograder.course.files import below
from autograder.errors import StaffError
from autograder.importing.draft import Draft
from cpsy_check.reading.cells import identifier

PROMPT = re.compile(r"^[ \t]*[\"'][^\n]*# BEGIN PROMPT.*?# END PROMPT[ \t]*$\n?", re.M | re.S)
MARKER = re.compile(
    r"^[ \t]*# (BEGIN|END) (SOLUTION|PROMPT).*\n?|[ \t]*# ?(SOLUTION( NO PROMPT)?|SEED)[ \t]*$", re.M
)
EXPORT_TAG = re.compile(r"<!-- (BEGIN|END) QUESTION -->\s*")
IS_A_VERDICT = re.compile(r"(.*\.)?(isclose|allclose|array_equal|all|any|isinstance|callable|equals|hasattr)")


def is_ours(notebook: Any) -> bool:
    return any(blocks.is_block_boundary_cell(cell, blocks.BlockType.QUESTION) for cell in _unfenced(notebook))


def _unfenced(notebook: Any) -> list[Any]:
    return blocks.extract_all_fenced_otter_cells(notebook.cells)


def read(notebook: Any, path: Path) -> Draft:
    settings = Assignment()
    settings.master, settings.lang = path, "python"
    manager = AssignmentTestsManager(settings)
    try:
        with chdir(path.parent):
            notebook.cells = _tagged(_unfenced(notebook))
            transformed = NotebookTransformer(settings, manager).transform_notebook(notebook)
        return _draft(transformed.transformed_nb.cells, manager, settings, path.parent)
    except StaffError:
        raise
    except Exception as error:  # it has no one type for a bad master
        raise StaffError(f"Otter cannot read {path}: {error}") from None


def _tagged(cells: list[Any]) -> list[Any]:
    """Each with its question's name, which the transformer would lose. An empty cell holds the place of each."""
    name, tagged = "", []
    for cell in cells:
        tagged.append(cell)
        if blocks.is_block_boundary_cell(cell, blocks.BlockType.QUESTION):
            name = str(blocks.get_cell_config(cell).get("name"))
            tagged.append(new_markdown_cell(metadata={"question": name}))
        elif blocks.is_block_boundary_cell(cell, blocks.BlockType.QUESTION, end=True):
            name = ""
        cell.metadata["question"] = name
    return tagged


def _draft(cells: list[Any], manager: Any, settings: Any, folder: Path) -> Draft:
    draft = Draft("Otter", shares_names=False, before_each_cell=_seeding(settings))
    own = [cell for cell in cells if "question" in cell.metadata]  # and not those that Otter adds
    for cell in own:
        cell.source = EXPORT_TAG.sub("", cell.source)
    for name, group in itertools.groupby(own, lambda cell: cell.metadata["question"]):
        parts, question = [cell for cell in group if cell.source.strip()], manager._questions.get(name)
        tests = _tests(manager, name) if question and manager.has_tests(question) else []
        if question and question.manual:
            _add_by_hand(draft, question, parts, settings)
        else:
            for cell in parts:
                _add(draft, cell, settings, is_graded=bool(tests))
        if tests:
            draft.add_tests(name, tests)
        elif question and not question.manual:
            draft.remarks[identifier(name)] = "it has no tests and is not marked by hand, as in Otter"
    draft.files = _files(folder, [*settings.files, *settings.student_files])
    draft.held_out = _files(folder, settings.autograder_files)
    return draft


def _both(cell: Any, settings: Any) -> tuple[str, str]:
    """A code cell as solved, and as students get it."""
    starter = {
        "cells": [new_code_cell("\n".join(solutions.replace_solutions(cell.source.split("\n"), "python")))]
    }
    if settings.seed.variable:
        starter = solutions.overwrite_seed_vars(starter, settings.seed.variable, settings.seed.student_value)
    return MARKER.sub("", PROMPT.sub("", cell.source)), starter["cells"][0].source


def _is(cell: Any, tag: str) -> bool:
    return tag in cell.metadata.get("tags", ())


def _is_model_answer(cell: Any) -> bool:
    is_shown = _is(cell, solutions.OTTER_INCLUDE_TAG)
    return cell.cell_type == "markdown" and _is(cell, solutions.SOLUTION_CELL_TAG) and not is_shown


def _add(draft: Draft, cell: Any, settings: Any, is_graded: bool) -> None:
    if cell.cell_type == "code":
        draft.add_blank(*_both(cell, settings), is_graded)
    elif not _is_model_answer(cell):
        draft.add_given(cell)


def _add_by_hand(draft: Draft, question: Any, cells: list[Any], settings: Any) -> None:
    """One with both code and words becomes two."""
    answers = [cell.source for cell in cells if _is_model_answer(cell)]
    has_code = any(cell.cell_type == "code" and _is(cell, solutions.SOLUTION_CELL_TAG) for cell in cells)
    code = [_both(cell, settings) for cell in cells if cell.cell_type == "code"]
    prompt = "\n\n".join(
        cell.source for cell in cells if cell.cell_type != "code" and not _is_model_answer(cell)
    )
    points = question.points if isinstance(question.points, int | float) else 1
    if question.points is None:
        draft.remarks[identifier(question.name)] = "it had no points, and now has 1"
    if has_code:
        draft.add_given(new_markdown_cell(prompt))
        draft.add_code_to_mark(question.name, points / (1 + bool(answers)), *map("\n\n".join, zip(*code)))
        if answers:
            draft.add_written(
                f"{question.name}_in_words", points / 2, "Answer in words here.", "\n\n".join(answers)
            )
        return
    for solved, starter in code:
        draft.add_blank(solved, starter, is_graded=False)
    draft.add_written(question.name, points, prompt, "\n\n".join(answers))


def _tests(manager: Any, name: str) -> list[Test]:
    about = manager._create_test_file_info(name)
    read_one = _of_doctest if manager.assignment.tests.ok_format else _of_function
    tests = [
        replace(read_one(case.body), points=round(case.points, 6), hidden=case.hidden)
        for case in TestFile.resolve_test_file_points(about["points"], about["test_cases"])
    ]
    if about["all_or_nothing"] and len(tests) > 1:
        code, prints = "\n".join(test.code for test in tests), "".join(test.prints for test in tests)
        whole = Test(code, sum(test.points for test in tests), True, "every test at once", prints)
        return [*(replace(test, points=0) for test in tests if not test.hidden), whole]
    return tests


def _of_doctest(body: str) -> Test:
    """What its last line should show becomes an assertion, where that can be one."""
    examples = doctest.DocTestParser().get_examples(body)
    *start, last = ast.parse("".join(each.source for each in examples) or "pass").body
    shown = examples[-1].want if examples else ""
    if isinstance(last, ast.Expr) and not ast.unparse(last).startswith("print("):
        value, plain = last.value, re.sub(r"^np\.(True|False)_$|^np\.\w+\((.*)\)$", r"\1\2", shown.strip())
        is_verdict = isinstance(value, ast.Compare | ast.BoolOp | ast.UnaryOp) or (
            isinstance(value, ast.Call) and IS_A_VERDICT.fullmatch(ast.unparse(value.func))
        )
        if is_verdict and plain in ("", "True", "False"):
            last, shown = ast.Assert(ast.UnaryOp(ast.Not(), value) if plain == "False" else value), ""
        else:
            with suppress(ValueError, SyntaxError):
                ast.literal_eval(plain)
                last, shown = (
                    ast.Assert(ast.Compare(value, [ast.Eq()], [ast.parse(plain, mode="eval").body])),
                    "",
                )
    return Test("\n".join(map(ast.unparse, [*start, last])), prints=shown)


def _of_function(body: str) -> Test:
    """Otter passes it the notebook's variables by name, and all of them as `env`."""
    function: Any = ast.parse(body).body[0]
    names = [each.arg for each in function.args.args]
    if "env" in names or any(isinstance(node, ast.Return) for node in ast.walk(function)):
        return Test(
            f"{body}\n{function.name}({', '.join('globals()' if each == 'env' else each for each in names)})"
        )
    return Test("\n".join(map(ast.unparse, function.body)))


def _seeding(settings: Any) -> str:
    if settings.seed.variable:
        return f"{settings.seed.variable} = {settings.seed.autograder_value}"
    if (seed := getattr(settings.generate, "seed", None)) is not None:
        return f"__import__('numpy').random.seed({seed}); __import__('random').seed({seed})"
    return ""


def _files(folder: Path, names: list[str]) -> dict[str, Path]:
    found: dict[str, Path] = {}
    for name in names:
        path = (folder / name).resolve()
        if not path.exists() or not path.is_relative_to(folder.resolve()):
            raise StaffError(f"The master lists the file {name}, which is not in {folder}.")
        start = path.relative_to(folder.resolve()).as_posix()
        found |= (
            {f"{start}/{inner}": each for inner, each in below(path).items()}
            if path.is_dir()
            else {start: path}
        )
    return found
