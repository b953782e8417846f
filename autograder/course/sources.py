"""What an answer key was built from, so that it is built again when one of those changes, and only then."""

import hashlib
import importlib.metadata
import os
import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

ENGINE = Path(__file__).resolve().parents[2]
# The parts of the engine that can change a key or a result. Pages and commands cannot.
DECIDING = [
    *(f"autograder/{part}" for part in ("checks.py", "course", "grade", "sandbox", "intake/choose.py")),
    *(
        f"cpsy_check/{part}"
        for part in ("cases.py", "values", "reading", "running", "slips", "judging", "probes")
    ),
]
NOT_DATA = tuple(map(os.path.realpath, (sys.prefix, sys.base_prefix, "/proc", "/sys", "/dev")))
_listening = threading.local()


def files_in(folder: Path) -> list[Path]:
    """Without hidden files, and without folders such as __pycache__."""
    paths = (path.relative_to(folder) for path in sorted(folder.rglob("*")) if path.is_file())
    return [
        folder / path
        for path in paths
        if not path.name.startswith(".") and not any(part.startswith(("_", ".")) for part in path.parts[:-1])
    ]


@cache
def engine_files() -> list[Path]:
    parts = [ENGINE / part for part in DECIDING]
    return [path for part in parts for path in (files_in(part) if part.is_dir() else [part])]


def digest(paths: Iterable[Path], text: str = "") -> str:
    found = hashlib.sha256(text.encode(errors="replace"))
    for path in paths:
        found.update(os.fsencode(path.name) + (path.read_bytes() if path.is_file() else b"gone"))
    return found.hexdigest()[:24]


def stamps(files: Iterable[str], distributions: Iterable[str]) -> dict[str, dict[str, str]]:
    """The state of what only building the key shows it to need."""
    return {
        "files": {name: digest([Path(name)]) for name in sorted(files)},
        "distributions": {name: _version(name) for name in sorted(distributions)},
    }


def distributions_of(modules: Iterable[str]) -> set[str]:
    known = importlib.metadata.packages_distributions()
    return {name for module in modules for name in known.get(module.partition(".")[0], [])}


def _version(distribution: str) -> str:
    try:
        return importlib.metadata.version(distribution)
    except importlib.metadata.PackageNotFoundError:
        return ""


@contextmanager
def noting_reads(found: set[Path]) -> Iterator[None]:
    """Adds the data files that this thread opens meanwhile, wherever they lie."""
    _start_listening()
    outer, _listening.found = getattr(_listening, "found", None), found
    try:
        yield
    finally:
        _listening.found = outer


@cache
def _start_listening() -> None:
    def note(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and (found := getattr(_listening, "found", None)) is not None:
            name, _, flags = arguments
            if not isinstance(name, int) and not flags & (os.O_WRONLY | os.O_RDWR):
                path = os.path.realpath(os.fsdecode(name))
                if (
                    not path.startswith(NOT_DATA)
                    and not path.endswith((".py", ".pyc"))
                    and os.path.isfile(path)
                ):
                    found.add(Path(path))

    sys.addaudithook(note)
