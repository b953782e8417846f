"""A student's own files, in a folder that stands for theirs, and imports from it."""

import builtins
import io
import linecache
import os
import sys
from collections.abc import Callable, Mapping
from contextlib import suppress
from importlib.abc import MetaPathFinder
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path, PureWindowsPath
from types import ModuleType
from typing import Any

from cpsy_check.reading.magics import inside

Adopt = Callable[[dict[str, Any]], None]  # makes a namespace one of the student's


class OwnFiles(MetaPathFinder):
    def __init__(
        self, folder: Path, files: Mapping[str, bytes], reserved: Callable[[str], bool], adopt: Adopt
    ) -> None:
        self.folder, self._reserved, self._adopt = folder, reserved, adopt
        self.written: set[Path] = set()
        self._imported: set[str] = set()
        for path, data in files.items():
            self.write(path, data)
        sys.meta_path.insert(0, self)
        self._open = builtins.open
        if any(not path.endswith(".py") for path in files):
            vars(builtins)["open"] = vars(io)["open"] = self._open_anywhere

    def _open_anywhere(self, file: Any, mode: str = "r", *args: Any, **kwargs: Any) -> Any:
        """So that "/content/drive/MyDrive/trials.csv" is the trials.csv that is here."""
        try:
            return self._open(file, mode, *args, **kwargs)
        except FileNotFoundError:
            if "r" not in mode or not (path := self.find(PureWindowsPath(os.fsdecode(file)).name)):
                raise
            return self._open(path, mode, *args, **kwargs)

    def write(self, name: str, data: bytes, appends: bool = False) -> None:
        path = self.folder / inside(name)
        with suppress(FileExistsError, IsADirectoryError, NotADirectoryError):  # two of their paths collide
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes((path.read_bytes() if appends and path.exists() else b"") + data)
            self.written |= {path, *(parent for parent in path.parents if self.folder in parent.parents)}

    def find(self, name: str, is_wanted: Callable[[Path], bool] = Path.is_file) -> Path | None:
        """At its path, or else by its name in any folder, since the student's path is of their own computer."""
        path = self.folder / inside(name)
        alike = sorted(each for each in self.written if each.name == path.name)
        return next((each for each in [path, *alike] if is_wanted(each)), None)

    def run(self, path: Path, namespace: dict[str, Any]) -> None:
        """Under its own short name, by which a message can quote its lines."""
        label, source = path.relative_to(self.folder).as_posix(), path.read_text("utf-8-sig")
        linecache.cache[label] = (len(source), None, source.splitlines(keepends=True), label)
        self._adopt(namespace)
        exec(compile(source, label, "exec", dont_inherit=True), namespace)

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        package = name.partition(".")[0]
        if self._reserved(package) or (path is not None and package not in self._imported):
            return None
        folders = [self.folder, *sorted(each for each in self.written if each.is_dir())]
        for folder in (places := list(path or map(str, folders))):
            sys.path_importer_cache.pop(folder, None)  # it may have been written to within the second
        if spec := PathFinder.find_spec(name, places):
            self._imported.add(name)
            if spec.origin:
                spec.loader = _Loader(self, name, spec.origin)
        return spec

    def close(self) -> None:
        vars(builtins)["open"] = vars(io)["open"] = self._open
        if self in sys.meta_path:
            sys.meta_path.remove(self)
        for name in self._imported:
            sys.modules.pop(name, None)
        for path in sorted(self.written, reverse=True):
            with suppress(OSError):
                (os.rmdir if path.is_dir() else os.unlink)(path)


class _Loader(SourceFileLoader):
    def __init__(self, files: OwnFiles, name: str, path: str) -> None:
        super().__init__(name, path)
        self._files = files

    def exec_module(self, module: ModuleType) -> None:
        self._files.run(Path(self.path), vars(module))
