"""A course's own library, which its students get: data loaders, plots and given helpers."""

import importlib.util
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from autograder.course.settings import Package
from autograder.course.sources import files_in
from autograder.errors import StaffError
from autograder.grade.work import statements_of
from autograder.sandbox.library import data_folder


@dataclass(frozen=True)
class Library:
    folder: Path
    only: list[str]

    def files(self) -> dict[str, Path]:
        """By their paths in a wheel or a bundle."""
        name, data = self.folder.name, data_folder(self.folder)
        if self.only:
            return {f"{name}/{file}": self.folder / file for file in self.only}
        return {
            f"{prefix}/{path.relative_to(folder).as_posix()}": path
            for prefix, folder in {name: self.folder, f"{name}/_datasets": data}.items()
            for path in files_in(folder)
        }

    def needed_by(self, modules: Iterable[str]) -> set[Path]:
        """The files that importing these modules could run, and with them the library's data."""
        files, pending, needed = self.files(), list(modules), set[Path]()
        while pending:
            parts = pending.pop().split(".")
            stems = ["/".join(parts[:length]) for length in range(1, len(parts) + 1)]
            for name in [f"{stem}{ending}" for stem in stems for ending in (".py", "/__init__.py")]:
                if name in files and (path := files[name]) not in needed:
                    needed.add(path)
                    statements = statements_of(path.read_text("utf-8-sig"))
                    pending += [module for statement in statements for module in statement.imports]
                    if any(statement.imports_relatively for statement in statements):
                        pending += [each.removesuffix(".py").replace("/", ".") for each in files]
        return needed | {path for path in files.values() if needed and path.suffix != ".py"}


def find_library(root: Path, package: Package) -> Library | None:
    """Beside solutions/, or else installed."""
    if not package.library:
        return None
    if (root / package.library / "__init__.py").is_file():
        return Library(root / package.library, package.files)
    if (
        (spec := importlib.util.find_spec(package.library))
        and spec.origin
        and spec.submodule_search_locations
    ):
        return Library(Path(spec.origin).resolve().parent, package.files)
    raise StaffError(
        f"course.toml names the library {package.library}, but there is no {root / package.library}/__init__.py."
    )
