"""An nbgrader master, by its own preprocessors."""

import copy
import re
from pathlib import Path
from typing import Any

from nbformat.v4 import new_markdown_cell
from nbgrader import utils
from nbgrader.preprocessors import ClearHiddenTests, ClearMarkScheme, ClearSolutions

from autograder.checks import Test
from autograder.course.blanks import BEGIN, END
from autograder.course.files import below, named_in
from autograder.course.master import PRACTICE
from autograder.errors import StaffError
from autograder.grade.work import statements_of
from autograder.importing.draft import Draft, harmless
from cpsy_check.reading.cells import identifier

MARKER = re.compile(r"^.*(BEGIN|END) (SOLUTION|HIDDEN TESTS|MARK SCHEME).*\n?", re.M)
SCHEME = re.compile(r"BEGIN MARK SCHEME.*?\n(.*?)^[^\n]*END MARK SCHEME", re.M | re.S)
TEXT_STUB = "YOUR ANSWER HERE"


def is_ours(notebook: Any) -> bool:
    return any(
        utils.is_grade(cell) or utils.is_solution(cell) or utils.is_task(cell) for cell in notebook.cells
    )


def read(notebook: Any, path: Path) -> Draft:
    released = copy.deepcopy(notebook)
    released.metadata.pop("kernelspec", None)
    try:
        for step in (ClearSolutions, ClearHiddenTests, ClearMarkScheme):
            released, _ = step(enforce_metadata=False).preprocess(released, {})
    except (RuntimeError, ValueError) as error:
        raise StaffError(f"nbgrader cannot release {path}: {error}") from None
    draft = Draft("nbgrader", shares_names=True)
    for index, (cell, shown) in enumerate(zip(notebook.cells, released.cells)):
        about, whole = cell.metadata.get("nbgrader", {}), MARKER.sub("", cell.source)
        name, points, is_code = (
            about.get("grade_id", f"cell_{index}"),
            float(about.get("points") or 0),
            cell.cell_type == "code",
        )
        if utils.is_task(cell):
            draft.cells.append(new_markdown_cell(harmless(shown.source)))
            scheme = "".join(
                f"# {line}\n" for text in SCHEME.findall(cell.source) for line in text.splitlines()
            )
            draft.add_code_to_mark(
                name, points, f"# Rubric:\n{scheme}" if scheme else "# Any answer.", "# YOUR CODE HERE"
            )
            draft.remarks[identifier(name)] = "a task: its marker sees the cells just below it"
        elif utils.is_grade(cell) and utils.is_solution(cell) and is_code:
            draft.add_code_to_mark(name, points, whole, shown.source)
        elif utils.is_grade(cell) and not is_code:
            draft.add_written(
                name, points, f"{draft.take_prompt()}\n\n{shown.source.replace(TEXT_STUB, '')}", whole
            )
        elif utils.is_grade(cell):
            _add_tests(draft, name, points, whole, shown.source)
        elif shown.source == cell.source:
            draft.add_given(cell)
        elif is_code:
            later = [
                each
                for each in notebook.cells[index + 1 :]
                if utils.is_grade(each) or utils.is_solution(each)
            ]
            draft.add_blank(whole, shown.source, is_graded=bool(later) and not utils.is_solution(later[0]))
        else:
            text = f"{harmless(shown.source.replace(TEXT_STUB, ''))}\n{BEGIN}\n{harmless(whole)}\n{END}"
            draft.cells.append(new_markdown_cell(text.lstrip(), metadata={"tags": [PRACTICE]}))
    # nbgrader hands out the whole folder. This may be any folder, so only what the notebook names.
    others = {name: file for name, file in below(path.parent).items() if file.suffix != ".ipynb"}
    draft.files = named_in("\n".join(cell.source for cell in notebook.cells), others)
    return draft


def _add_tests(draft: Draft, name: str, points: float, whole: str, shown: str) -> None:
    # What nbgrader would hash is hidden here, since a public test holds its values.
    whole, shown = _with_autotests(whole), _with_autotests(re.sub(r"(?m)^#+ *HASHED AUTOTEST.*", "", shown))
    has_hidden = shown.strip() != whole.strip()
    tests = [Test(whole, points, hidden=has_hidden)]
    draft.add_tests(name, [Test(shown, 0), *tests] if has_hidden and statements_of(shown) else tests)
    if any(re.fullmatch(r"[\w.]+", each.source) for each in statements_of(whole)[-1:]):
        draft.remarks[identifier(name)] = (
            "it ends in a value, which nbgrader may take for partial credit. Here it is all or nothing"
        )


def _with_autotests(code: str) -> str:
    def expanded(line: re.Match[str]) -> str:
        return "\n".join(f"same_as_master({each.strip()})" for each in line[1].split(";") if each.strip())

    return re.sub(r"(?m)^#+ *(?:HASHED )?AUTOTEST +(.*)", expanded, code)
