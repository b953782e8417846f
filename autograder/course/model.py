"""A course folder and its assignments. Files are read when first needed."""

import difflib
import sys
import traceback
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from autograder import checks
from autograder.checks import AnyExercise
from autograder.course import files, sources
from autograder.course.library import Library, find_library
from autograder.course.master import Master, only_a_title, read_master
from autograder.course.settings import Settings, course_settings, describe, overridden
from autograder.course.shaping import shaped
from autograder.errors import StaffError, not_installed
from autograder.sandbox.library import import_library
from autograder.sandbox.limits import MB, Limits

ENGINE = Path(__file__).resolve().parents[1]
INSTALLED_COURSE = "cpsy_course"
IN_THE_KEY = {"seed", "packages", "package", "public_share", "hidden_visibility", "limits", "credit"}
IN_THE_KEY |= {"given", "optional", "extra_credit", "points", "section", "title", "before_each_cell"}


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
        folders = sorted(filter(_is_assignment, self.solutions.glob("[!._]*")))
        self.assignments = {folder.name: Assignment(self, folder) for folder in folders}
        for key, names in {"demo": [self.settings.demo], "term.weights": self.settings.term.weights}.items():
            for name in (each for each in names if each and each not in self.assignments):
                raise StaffError(f"{self.solutions / 'course.toml'}: {key}: there is no assignment {name}.")

    def assignment(self, name: str) -> "Assignment":
        if name not in self.assignments:
            near = difflib.get_close_matches(name, self.assignments, n=1, cutoff=0.4)
            advice = f" Did you mean {near[0]}?" if near else ""
            known = ", ".join(self.assignments)
            raise StaffError(f"There is no assignment {name}.{advice} The course has: {known}.")
        self.assignments[name].origins  # noqa: B018 (so that every command refuses bad settings)
        return self.assignments[name]

    def select(self, names: Sequence[str] | None) -> list["Assignment"]:
        """The named assignments, or all of them."""
        return [self.assignment(name) for name in dict.fromkeys(names or self.assignments)]


def _is_assignment(folder: Path) -> bool:
    signs = ("checks", "assignment.toml", f"{folder.name}.py", f"{folder.name}.ipynb")
    return folder.is_dir() and any((folder / sign).exists() for sign in signs)


@dataclass(frozen=True)
class ChecksFile:
    path: Path
    source: str
    namespace: dict[str, Any]
    exercise: AnyExercise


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
    def origins(self) -> list["Assignment"]:
        """Those from which it takes sections, and last itself."""
        names = dict.fromkeys(each.of for each in self.settings.section if each.of not in ("", self.name))
        for name in (each for each in names if each not in self.course.assignments):
            raise StaffError(f"{self.folder / 'assignment.toml'}: section: there is no assignment {name}.")
        return [*(self.course.assignments[name] for name in names), self]

    @cached_property
    def as_written(self) -> Master:
        script, notebook = (self.folder / f"{self.name}{suffix}" for suffix in (".py", ".ipynb"))
        if not script.is_file() and not notebook.is_file():
            if self.settings.section:
                return only_a_title(script, self.settings.title)
            raise StaffError(f"The master notebook {script} is missing. It can also be {notebook.name}.")
        return read_master(script if script.is_file() else notebook, self.check_paths)

    @cached_property
    def master(self) -> Master:
        """As the settings shape it."""
        others = {each.name: each.as_written for each in self.origins}
        return shaped(self.as_written, self.settings, others, self.folder / "assignment.toml")

    @property
    def exercises(self) -> list[str]:
        """In the notebook's order."""
        return list(self.master.stubs)

    def checks(self, name: str) -> ChecksFile:
        if name not in self._checks:
            with sources.noting_reads(self.files_read):
                self._checks[name] = _load_checks(
                    self._origin_of(name).check_paths[name], self.course.library
                )
        return self._checks[name]

    def _origin_of(self, name: str) -> "Assignment":
        having = [each for each in self.origins if name in each.check_paths]
        if len(having) == 1:
            return having[0]
        where = self.master.notebook.cells[self.master.stubs[name]].metadata["where"]
        return next(each for each in having if where.startswith(str(each.as_written.path)))

    def points(self, name: str) -> float:
        return self.settings.points_of(name, self.checks(name).exercise.points)

    @cached_property
    def files(self) -> dict[str, Path]:
        """That students get beside the notebook, by their paths from it."""
        return {
            name: path
            for each in self.origins
            for name, path in files.for_students(each.folder, self.master).items()
        }

    @cached_property
    def held_out(self) -> dict[str, Path]:
        return {
            name: path
            for each in self.origins
            for name, path in files.below(each.folder / files.HELD_OUT).items()
        }

    @property
    def limits(self) -> Limits:
        """With room for the assignment's own files, which are written into each worker's folder."""
        limits = self.settings.limits.beside_time()
        return replace(
            limits, written_mb=limits.written_mb + sum(each.stat().st_size for each in self.own_files()) // MB
        )

    def digest(self) -> str:
        """Of the settings and files from which the answer key is built. See also `sources.stamps`."""
        used = self.settings.model_dump(include=IN_THE_KEY)
        others = [list(other.check_paths) for other in self.course.assignments.values()]
        return sources.digest([*self.own_files(), *sources.engine_files()], f"{sys.version} {used} {others}")

    def own_files(self) -> list[Path]:
        """All in its folder but what only the audit and `cpsy results` read, and the settings."""
        unused = {
            each.folder / name
            for each in self.origins
            for name in ("alternatives", "findings.py", "assignment.toml")
        }
        paths = [path for each in self.origins for path in sources.files_in(each.folder)]
        return [path for path in paths if not unused & {path, path.parent}]


def _load_checks(path: Path, library: Library | None) -> ChecksFile:
    namespace: dict[str, Any] = {"__name__": __name__, "__file__": str(path)}
    try:
        source = path.read_text("utf-8-sig")
        if library:
            import_library(library.folder)
        exec(compile(source, path, "exec", dont_inherit=True), namespace)
    except ValidationError as error:
        raise StaffError(describe(error, path, getattr(checks, error.title, checks.Exercise))) from None
    except Exception as error:
        raise StaffError(blame(error, path)) from None
    if not isinstance(namespace.get("exercise"), AnyExercise):
        raise StaffError(
            f"{path} must end with `exercise = Exercise(...)`, or another kind, such as `Value`."
        )
    return ChecksFile(path, source, namespace, namespace["exercise"])


def blame(error: Exception, path: Path) -> str:
    """An error in a staff file, at that file's last line in the traceback."""
    if isinstance(error, ModuleNotFoundError) and error.name and "." not in error.name:
        return f"{path}: {not_installed(error.name)}"
    frames = traceback.extract_tb(error.__traceback__)
    lines = [frame.lineno for frame in frames if frame.filename == str(path)]
    line = lines[-1] if lines else getattr(error, "lineno", 1)
    return f"{path}:{line}: {type(error).__name__}: {error}"
