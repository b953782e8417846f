"""Answers whose grade is known, as the cells of a submission: the reference, mistakes and alternatives."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from autograder.checks import Edit, Mistake
from autograder.course import blanks
from autograder.course.model import Assignment, ChecksFile
from autograder.errors import StaffError
from autograder.grade.work import statements_of
from cpsy_check.reading.cells import Cell
from cpsy_check.reading.plan import source_of


def reference_source(assignment: Assignment, name: str) -> str:
    """The exercise's own cell in the master."""
    return assignment.master.notebook.cells[assignment.master.stubs[name]].source


def solution_lines(assignment: Assignment, name: str) -> dict[int, str]:
    """The lines of that cell which students do not get, by number."""
    return blanks.secret_lines(reference_source(assignment, name))


def reference_script(assignment: Assignment, name: str) -> str:
    """The reference with all that it needs, as a script of its own."""
    return source_of(assignment.master.cells, name)


def with_answer(assignment: Assignment, name: str, source: str) -> list[Cell]:
    """The solved notebook with one exercise's cell replaced."""
    cells, index = assignment.master.cells, assignment.master.stubs[name]
    cells[index] = replace(cells[index], source=source)
    return cells


def mistake_source(assignment: Assignment, name: str, mistake: Mistake) -> str:
    return _changed(assignment, name, mistake.edit, f'the mistake "{mistake.title}"')


def alternative_sources(assignment: Assignment, name: str) -> Sequence[str]:
    alternatives = assignment.checks(name).exercise.alternatives
    return [_changed(assignment, name, each, "an alternative") for each in alternatives]


def _changed(assignment: Assignment, name: str, edit: Edit | Callable[..., Any], who: str) -> str:
    checks, source = assignment.checks(name), reference_source(assignment, name)
    if callable(edit):
        beside = [each.source for each in statements_of(source) if name not in each.binds]
        return "\n".join([*beside, standing_alone(checks, edit, name)])
    for old, new in edit.items():
        if old not in source:
            raise StaffError(f"{checks.path}: {who} edits {old!r}, which `{name}` lacks.")
        source = source.replace(old, new)
    return source


def standing_alone(checks: ChecksFile, function: Callable[..., Any] | None, name: str) -> str:
    """A function of a checks file, with the helpers that it uses, as a script that calls it `name`."""
    if function is None:
        return ""
    own_name = next((key for key, value in checks.namespace.items() if value is function), None)
    if own_name is None:
        raise StaffError(f"{checks.path}: give {function!r} a name at the top level of the file.")
    source = source_of([Cell("script", checks.source)], own_name)
    # Students and workers have no engine, and `require` is all that they could need from it.
    source = re.sub(r"from autograder\.checks import .*", "from cpsy_check import require", source)
    return source if own_name == name else f"{source}\n{name} = {own_name}"
