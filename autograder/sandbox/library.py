"""A course's library lies beside solutions/, so its parent cannot go on a worker's path."""

import importlib.util
import sys
from pathlib import Path


def import_library(folder: Path) -> None:
    if folder.name not in sys.modules:
        spec = importlib.util.spec_from_file_location(folder.name, folder / "__init__.py")
        assert spec and spec.loader
        module = sys.modules[folder.name] = importlib.util.module_from_spec(spec)
        try:
            spec.loader.exec_module(module)
        except BaseException:
            del sys.modules[folder.name]
            raise


def data_folder(library: Path) -> Path:
    """The data files that ship with a library: inside it once it is installed, else beside it."""
    return library / "_datasets" if (library / "_datasets").is_dir() else library.parent / "datasets"
