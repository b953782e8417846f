"""A course folder and its assignments. Files are read when first needed."""

import difflib
import sys
import traceback
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from autograder.checks import Exercise
from autograder.course import sources
from autograder.course.library import Library, find_library
from autograder.course.master import Master, read_master
from autograder.course.settings import Settings, course_settings, describe, overridden
from autograder.errors import StaffError, not_installed
from autograder.sandbox.library import import_library

ENGINE = Path(__file__).resolve().parents[1]
INSTALLED_COURSE = "cpsy_course"
IN_THE_KEY = {"seed", "packages", "package", "public_share", "hidden_visibility", "limits", "credit"}


def builtin_root() -> Path:
    """The course that ships with the staff package, or the checkout's own."""
    packaged = ENGINE.parent / INSTALLED_COURSE
    return packaged if packaged.is_dir() else ENGINE.parent


class Course:
    def __init__(self, root: Path | None = None) -> None:
        self.root = (root or builtin_root()).resolve()
        self.solutions = self.root / "solutions"
        if not (self.solutions / "course.toml").is_file():
            raise StaffError(f"{self.root} is not a course: it has no solutions/course.toml.")
        self.settings = course_settings(self.solutions / "course.toml")
        self.library: Library | None = find_library(self.root, self.settings.package)
        self.released = self.root / "assignments"
        if self.library and self.root == ENGINE.parent / INSTALLED_COURSE:
            self.released = self.library.folder / "_assignments"
        folders = sorted(path.parent for path in self.solutions.glob("*/checks"))
        self.assignments = {folder.name: Assignment(self, folder) for folder in folders}

    def assignment(self, name: str) -> "Assignment":
        if name not in self.assignments:
            near = difflib.get_close_matches(name, self.assignments, n=1, cutoff=0.4)
            advice = f" Did you mean {near[0]}?" if near else ""
            known = ", ".join(self.assignments)
            raise StaffError(f"There is no assignment {name}.{advice} The course has: {known}.")
        return self.assignments[name]

    def select(self, names: Sequence[str] | None) -> list["Assignment"]:
        """The named assignments, or all of them."""
        return [self.assignment(name) for name in dict.fromkeys(names or self.assignments)]


@dataclass(frozen=True)
class ChecksFile:
    path: Path
    source: str
    namespace: dict[str, Any]
    exercise: Exercise


class Assignment:
    def __init__(self, course: Course, folder: Path) -> None:
        self.course, self.folder, self.name = course, folder, folder.name
        self.released = course.released / self.name
        self.check_paths = {path.stem: path for path in sorted(folder.glob("checks/[!._]*.py"))}
        self._checks: dict[str, ChecksFile] = {}
        self.files_read: set[Path] = set()  # by its checks files, so far

    @cached_property
    def settings(self) -> Settings:
        return overridden(self.course.settings, self.folder / "assignment.toml")

    @cached_property
    def master(self) -> Master:
        path = self.folder / f"{self.name}.py"
        if not path.is_file():
            raise StaffError(f"The master notebook {path} is missing.")
        return read_master(path, self.check_paths)

    @property
    def exercises(self) -> list[str]:
        """In the notebook's order."""
        return list(self.master.stubs)

    def checks(self, name: str) -> ChecksFile:
        if name not in self._checks:
            with sources.noting_reads(self.files_read):
                self._checks[name] = _load_checks(self.check_paths[name], self.course.library)
        return self._checks[name]

    def digest(self) -> str:
        """Of the settings and files from which the answer key is built. See also `sources.stamps`."""
        used = self.settings.model_dump(include=IN_THE_KEY)
        others = [list(other.check_paths) for other in self.course.assignments.values()]
        return sources.digest([*self.own_files(), *sources.engine_files()], f"{sys.version} {used} {others}")

    def own_files(self) -> list[Path]:
        """All in its folder but what only the audit and `cpsy results` read, and the settings."""
        unused = {self.folder / name for name in ("alternatives", "findings.py", "assignment.toml")}
        return [path for path in sources.files_in(self.folder) if not unused & {path, path.parent}]


def _load_checks(path: Path, library: Library | None) -> ChecksFile:
    namespace: dict[str, Any] = {"__name__": __name__, "__file__": str(path)}
    try:
        source = path.read_text("utf-8-sig")
        if library:
            import_library(library.folder)
        exec(compile(source, path, "exec", dont_inherit=True), namespace)
    except ValidationError as error:
        raise StaffError(describe(error, path, Exercise)) from None
    except Exception as error:
        raise StaffError(blame(error, path)) from None
    if not isinstance(namespace.get("exercise"), Exercise):
        raise StaffError(f"{path} must end with `exercise = Exercise(...)`.")
    return ChecksFile(path, source, namespace, namespace["exercise"])


def blame(error: Exception, path: Path) -> str:
    """An error in a staff file, at that file's last line in the traceback."""
    if isinstance(error, ModuleNotFoundError) and error.name and "." not in error.name:
        return f"{path}: {not_installed(error.name)}"
    frames = traceback.extract_tb(error.__traceback__)
    lines = [frame.lineno for frame in frames if frame.filename == str(path)]
    line = lines[-1] if lines else getattr(error, "lineno", 1)
    return f"{path}:{line}: {type(error).__name__}: {error}"
