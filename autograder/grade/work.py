"""One student's code, ready to be graded."""

import ast
import importlib.util
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from autograder.errors import StaffError, not_installed
from cpsy_check.reading.cells import Cell
from cpsy_check.reading.extras import Extras
from cpsy_check.reading.plan import Plan
from cpsy_check.reading.statements import Statement, parse_cell


@dataclass(frozen=True)
class Work:
    cells: list[Cell]
    modules: dict[str, str] = field(default_factory=dict)  # the source of .py files beside the notebook
    file: str = ""
    notes: list[str] = field(default_factory=list)  # for the student
    flags: list[str] = field(default_factory=list)  # for staff
    files: dict[str, bytes] = field(default_factory=dict)  # what else came with it: pictures, data, notebooks
    extras: dict[str, Extras] = field(default_factory=dict)


def statements_of(source: str, label: str = "script") -> list[Statement]:
    return parse_cell(Cell(label, source)).statements


def libraries(statements: Iterable[Statement], modules: dict[str, str], packages: Sequence[str]) -> list[str]:
    """The allowed modules that this code imports, also through its own modules or as `scipy.stats`."""
    pending, names = list(statements), set[str]()
    while pending:
        statement = pending.pop()
        for name in statement.imports - names:
            names.add(name)
            for path in (name.replace(".", "/"), f"{name.replace('.', '/')}/__init__"):
                pending += statements_of(modules[path], f"{path}.py") if path in modules else []
        if statement.reads_later.intersection(packages):
            for node in ast.walk(statement.node):
                if isinstance(node, ast.Attribute) and getattr(node.value, "id", "") in packages:
                    names.add(ast.unparse(node))
    return sorted(name for name in names if name.partition(".")[0] in packages)


def require_installed(modules: Iterable[str]) -> None:
    """A library that the course allows and this machine lacks is the staff's fault."""
    for package in sorted({name.partition(".")[0] for name in modules}):
        if not importlib.util.find_spec(package):
            raise StaffError(not_installed(package))


def files_for(plan: Plan, given: Mapping[str, bytes]) -> Mapping[str, bytes]:
    """The assignment's files, unless the code names none. It may name one through another, so all go together."""
    stems = {re.split("[/.]", name)[0] for name in given}
    is_named = plan.is_in_place or any(stem in each.source for stem in stems for each in plan.statements)
    return given if is_named else {}


def own_part(work: Work, given: Collection[str]) -> Work:
    """Less the student's copies of the assignment's files, since the staff's own count."""
    modules = {name: source for name, source in work.modules.items() if f"{name}.py" not in given}
    return replace(
        work, modules=modules, files={name: data for name, data in work.files.items() if name not in given}
    )
