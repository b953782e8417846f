"""Find the saved notebook, and run the public cases on it the way the grader will."""

import os
import pickle
import re
import subprocess
import sys
import tempfile
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from urllib.parse import unquote

from cpsy_check.notebook.own_file import find_files as find_files
from cpsy_check.notebook.public import PublicChecks
from cpsy_check.notebook.report import Report
from cpsy_check.reading.cells import (
    Cell,
    Unreadable,
    cells_of,
    decode_script,
    read_document,
    read_script,
)
from cpsy_check.reading.extras import PICTURE, Extras, address_of, extras_of
from cpsy_check.reading.program import Program


@dataclass(frozen=True)
class Saved:
    cells: list[Cell]
    path: Path | None = None  # Colab has no file
    modules: dict[str, str] = field(default_factory=dict)  # .py files beside it that it imports
    files: dict[str, bytes] = field(default_factory=dict)  # other files that it needs
    extras: dict[str, Extras] = field(default_factory=dict)

    @property
    def companions(self) -> list[str]:
        """What has to be handed in with it."""
        return [*(f"{name}.py" for name in self.modules), *self.files]

    def less(self, given: Collection[str]) -> "Saved":
        """Without the assignment's own files, which the grader has."""
        modules = {name: source for name, source in self.modules.items() if f"{name}.py" not in given}
        return replace(
            self,
            modules=modules,
            files={name: data for name, data in self.files.items() if name not in given},
        )


def on_colab() -> bool:
    return "google.colab" in sys.modules


def read_from_colab() -> Saved:
    from google.colab import _message

    try:
        document = _message.blocking_request("get_ipynb", timeout_sec=60)["ipynb"]
    except Exception:  # this interface is private, so it may fail in any way
        raise Unreadable("Colab did not hand over the notebook. Keep its tab open, and try again.") from None
    return Saved(cells_of(document, "This notebook"), extras=extras_of(document))


def read_file(path: Path) -> Saved:
    try:
        document = read_document(path.read_bytes(), path.name)
    except OSError as error:
        raise Unreadable(f"{path} cannot be opened: {error.strerror}.") from None
    cells = cells_of(document, path.name)
    modules, files = _files_used(cells, path)
    return Saved(cells, path, modules, files, extras_of(document))


def _files_used(cells: list[Cell], notebook: Path) -> tuple[dict[str, str], dict[str, bytes]]:
    """The scripts that the notebook imports or runs, and the other files that it names."""
    folder, own = notebook.parent, Program(cells)
    scripts = _below(folder, "*.py")
    modules: dict[str, str] = {}
    pending = [own]
    while pending:
        program = pending.pop()
        words = {part for each in program.statements for name in each.imports for part in name.split(".")}
        words |= {
            word for each in program.statements if "get_ipython" in each.reads_now for word in each.mentions
        }
        words |= {
            alias.name
            for each in program.statements
            if each.imports_relatively
            for alias in getattr(each.node, "names", [])
        }
        for script in scripts:
            name = script.relative_to(folder).with_suffix("").as_posix()
            if name.removesuffix("/__init__").rpartition("/")[2] in words and name not in {
                *modules,
                *own.modules,
            }:
                modules[name] = decode_script(script.read_bytes(), script.name)
                pending.append(Program(read_script(script.read_bytes(), script.name)))
    run = [each.source for each in own.statements if "get_ipython" in each.reads_now]
    others = [
        path
        for path in _below(folder, "*.ipynb")
        if path != notebook and any(path.name in line for line in run)
    ]
    others += [folder / name for name in linked_pictures(cells) if (folder / name).is_file()]
    return modules, {Path(os.path.relpath(path, folder)).as_posix(): path.read_bytes() for path in others}


def linked_pictures(cells: Sequence[Cell]) -> list[str]:
    """The files that text cells show, and do not hold."""
    addresses = [
        address_of(found) for cell in cells if not cell.is_code for found in PICTURE.finditer(cell.source)
    ]
    return [
        unquote(each) for each in addresses if each and not re.match("data:|attachment:|(https?:)?//", each)
    ]


def _below(folder: Path, pattern: str) -> list[Path]:
    paths = [path for depth in range(4) for path in folder.glob("*/" * depth + pattern) if path.is_file()]
    return [path for path in paths if not re.search(r"(^|/)(\.|venv/)", path.relative_to(folder).as_posix())]


def check_saved(public: PublicChecks, saved: Saved) -> dict[str, Report]:
    """In a new Python and an empty folder, as the grader starts, and where it can change nothing of the student's."""
    with tempfile.TemporaryDirectory() as folder:
        exchange, work = Path(folder, "exchange"), Path(folder, "work")
        home = saved.path.parent if saved.path else Path()
        given = {name: (home / name).read_bytes() for name in public.files if (home / name).is_file()}
        exchange.write_bytes(pickle.dumps((public, replace(saved, files=saved.files | given))))
        work.mkdir()
        path = [
            entry
            for entry in sys.path
            if entry and (Path(entry) != Path.cwd() or Path(entry, "cpsy_check").is_dir())
        ]
        script = f"import sys; sys.path[:] = {path!r}; from cpsy_check.notebook.afresh import main; main()"
        environment = os.environ | {"MPLBACKEND": "Agg", "CPSY_DOWNLOAD": "0"}
        try:
            command, patience = (
                [sys.executable, "-c", script, str(exchange)],
                120 + 4 * sum(public.seconds.values()),
            )
            subprocess.run(
                command,
                cwd=work,
                env=environment,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=patience,
                check=True,
            )
            return pickle.loads(exchange.with_name("reports").read_bytes())
        except (subprocess.SubprocessError, FileNotFoundError):
            raise Unreadable(
                "Your saved code crashed Python, or could not be stopped. "
                "Restart, and run each exercise's check to find where."
            ) from None
