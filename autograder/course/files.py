"""An assignment's own files: data and helper modules for students, and held-out ones for staff."""

import logging
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from autograder.course import blanks
from autograder.course.master import Master
from autograder.course.sources import files_in

FOR_STUDENTS, HELD_OUT = "files", "held_out"
NOT_DATA = {"checks", "alternatives", "findings.py", "assignment.toml", FOR_STUDENTS, HELD_OUT}


def below(folder: Path) -> dict[str, Path]:
    return {path.relative_to(folder).as_posix(): path for path in files_in(folder)}


def for_students(folder: Path, master: Master) -> dict[str, Path]:
    """All in files/, and those beside the master that its prompts or its code name."""
    return named_in("\n".join(_said(master)), _beside_master(folder)) | below(folder / FOR_STUDENTS)


def named_in(text: str, files: Mapping[str, Path]) -> dict[str, Path]:
    """Also through the modules among them."""
    found: dict[str, Path] = {}
    while new := {name: path for name, path in files.items() if name not in found and _is_named(name, text)}:
        found |= new
        text = "\n".join(
            path.read_text("utf-8-sig", "replace") for path in new.values() if path.suffix == ".py"
        )
    return found


def _is_named(path: str, text: str) -> bool:
    """By its own name, its folder's in quotes, or in an import."""
    top, name = path.partition("/")[0], path.rpartition("/")[2]
    patterns = [rf"(?<![\w.-]){re.escape(name)}(?!\.?\w)"]
    patterns += [rf"[\"'](\./)?{re.escape(top)}[/\"']"] if top != path else []
    patterns += (
        [rf"\b(import|from) +([\w., ]*, *)?{re.escape(top.removesuffix('.py'))}\b"]
        if path.endswith(".py")
        else []
    )
    return any(re.search(pattern, text) for pattern in patterns)


def warn_of_strays(folder: Path, used: Iterable[Path]) -> None:
    known = {path.resolve() for path in used}
    for path in _beside_master(folder).values():
        if path.resolve() not in known:
            logging.getLogger(__name__).warning(
                f"{path} reaches nobody, since the notebook does not name it. "
                f"Move it into {FOR_STUDENTS}/ for students, or into {HELD_OUT}/ for staff."
            )


def _beside_master(folder: Path) -> dict[str, Path]:
    others = {*NOT_DATA, f"{folder.name}.py", f"{folder.name}.ipynb"}
    return {name: path for name, path in below(folder).items() if name.partition("/")[0] not in others}


def _said(master: Master) -> Iterator[str]:
    for cell in master.notebook.cells:
        yield blanks.blank(cell.source, "")
        if cell.cell_type == "code":
            yield from (line.partition("#")[0] for line in blanks.secret_lines(cell.source).values())
