"""What the students of one assignment may see of the rest of the course (docs/term.md)."""

import re
from collections.abc import Iterable

from autograder.course.library import Library
from autograder.course.model import Assignment
from autograder.gradebook.lateness import due_order


def earlier(assignment: Assignment) -> list[Assignment]:
    ordered = sorted(
        assignment.course.assignments.values(), key=lambda each: due_order(each.settings.due, each.name)
    )
    before = ordered[: [each.name for each in ordered].index(assignment.name)]
    # One that is made of others' sections takes their place, so its name says nothing of when it comes.
    return [
        each
        for each in before
        if each.settings.due or not (each.settings.section or assignment.settings.section)
    ]


def withheld_code(assignment: Assignment) -> set[str]:
    """The modules of the course's library that only later assignments use, by their paths in a wheel."""
    if not (library := assignment.course.library):
        return set()
    shown = {each.name: each for each in [*earlier(assignment), assignment]}
    later = [each for name, each in assignment.course.assignments.items() if name not in shown]
    modules = {name: path for name, path in library.files().items() if path.suffix == ".py"}
    # A later master may be half written, so only its text is read.
    for_later = library.needed_by(_named(library, (text for each in later for text in _files(each))))
    cells = [cell.source for each in shown.values() for cell in each.master.cells]
    wanted = _named(library, [*cells, *(text for each in shown.values() for text in _files(each))])
    # By its last name alone, since an old import path may forward to a module in another folder.
    last_names = {part for name in wanted for part in name.split(".")}
    in_use = [
        name.removesuffix(".py").replace("/", ".")
        for name, path in modules.items()
        if path not in for_later or (path.parent.name if path.stem == "__init__" else path.stem) in last_names
    ]
    kept = library.needed_by(
        [library.folder.name, *in_use]
    )  # every notebook finds its checks in that package
    return {name for name, path in modules.items() if path not in kept}


def _files(assignment: Assignment) -> list[str]:
    paths = {*assignment.own_files(), *assignment.check_paths.values()}
    return [path.read_text("utf-8-sig", "replace") for path in paths if path.suffix == ".py"]


def _named(library: Library, texts: Iterable[str]) -> set[str]:
    """What these import from the library, or mention by its dotted name. They need not parse."""
    names, dotted = set[str](), rf"\b{library.folder.name}\b(?:\.\w+)*"
    for text in texts:
        names |= set(re.findall(dotted, text))
        code = re.sub(r"\\\n|(?<=\S) +#.*", " ", text)
        for module, listed in re.findall(rf"from +({dotted}) +import *(\([^)]*|.*)", code):
            names |= {f"{module}.{name}" for name in re.findall(r"\w+", listed)}
    return names
