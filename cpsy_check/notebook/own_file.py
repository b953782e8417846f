"""Which saved file is the running notebook? The name that a kernel is given at its start goes stale on a rename."""

import json
import os
import urllib.request
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

from cpsy_check.notebook.live import Namespace
from cpsy_check.notebook.public import PublicChecks
from cpsy_check.reading.cells import Unreadable, read_notebook
from cpsy_check.reading.places import checked_by
from cpsy_check.reading.program import Program

MAX_NOTEBOOKS = 200  # that are looked at


def find_files(public: PublicChecks, folder: Path, namespace: Namespace) -> list[Path]:
    """The notebook's own file alone, if that can be told. Otherwise all that it may be, the last saved first."""
    if (told := _ask_the_server() or namespace.get("__vsc_ipynb_file__")) and (folder / told).is_file():
        return [folder / told]
    paths = [path for pattern in ("*.ipynb", "*/*.ipynb", "*/*/*.ipynb") for path in folder.glob(pattern)]
    visible = (
        path for path in paths if not any(part.startswith(".") for part in path.relative_to(folder).parts)
    )
    programs = {path: _program_in(path, public) for path in islice(visible, MAX_NOTEBOOKS)}
    if not (copies := [path for path, program in programs.items() if program]):
        raise Unreadable(
            f"No saved notebook for {public.assignment} was found in {folder}. Save it and run this cell again, "
            'or name the file: `grader.check_submission("my_notebook.ipynb")`.'
        )
    return sorted(copies, key=lambda path: -path.lstat().st_mtime)


def _program_in(path: Path, public: PublicChecks) -> Program | None:
    with suppress(OSError, Unreadable):
        program = Program(read_notebook(path.read_bytes(), path.name))
        is_checked = any(checked_by(each) in public.checks for each in program.statements)
        is_named = any(
            f'"{public.assignment}"' in each.source for each in program.statements if "grader" in each.binds
        )
        return program if is_checked or is_named or any(map(program.definitions, public.checks)) else None
    return None


def _ask_the_server() -> Path | None:
    """The Jupyter server that started this kernel knows which file it serves now."""
    with suppress(Exception):  # there may be no such server, or it may not answer
        from ipykernel.connect import get_connection_file
        from jupyter_core.paths import jupyter_runtime_dir

        kernel = Path(get_connection_file()).stem.removeprefix("kernel-")
        started_by = int(os.environ["JPY_PARENT_PID"])
        for note in Path(jupyter_runtime_dir()).glob("*server-*.json"):
            server = json.loads(note.read_bytes() or b"{}")
            if server.get("pid") == started_by or os.name == "nt":  # where the variable is no process id
                for session in _sessions(server):
                    if session["kernel"]["id"] == kernel and session["type"] == "notebook":
                        return Path(server.get("root_dir") or server["notebook_dir"], session["path"])
    return None


def _sessions(server: dict[str, Any]) -> list[Any]:
    token = server.get("token") or os.environ.get("JUPYTERHUB_API_TOKEN", "")
    request = urllib.request.Request(
        f"{server['url']}api/sessions", headers={"Authorization": f"token {token}"}
    )
    with (
        suppress(OSError),
        urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request, timeout=3) as reply,
    ):
        return json.load(reply)
    return []
