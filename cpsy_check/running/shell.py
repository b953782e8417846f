"""Stands in for IPython. The magics for files, folders and variables work; the rest, and `!pip`, do nothing."""

import contextlib
import os
import re
from pathlib import Path
from types import CodeType
from typing import Any

from cpsy_check.reading.cells import read_notebook
from cpsy_check.reading.magics import words, written_by
from cpsy_check.reading.statements import parse_cell
from cpsy_check.running.own_files import OwnFiles


def run_code(code: CodeType, namespace: dict[str, Any]) -> None:
    """A cell may `await`."""
    if (waiting := eval(code, namespace)) is not None:
        import asyncio

        class Loop(asyncio.SelectorEventLoop):
            def _make_self_pipe(self) -> None:
                """That needs a socket, which a worker may not have."""
                self._csock = None

            _close_self_pipe = _make_self_pipe

        with contextlib.closing(Loop()) as loop:
            loop.run_until_complete(waiting)


class Ignored:
    __all__ = ()

    def __getattr__(self, name: str) -> "Ignored":
        if name.startswith("__"):
            raise AttributeError(name)
        return self

    def __call__(self, *args: Any, **kwargs: Any) -> "Ignored":
        return self


class Shell(Ignored):
    def __init__(self, namespace: dict[str, Any], files: OwnFiles) -> None:
        self.user_ns, self._files = namespace, files

    def get_ipython(self) -> "Shell":
        """This also stands in for the package."""
        return self

    def show(self, value: Any) -> None:
        if value is not None:
            names = self.user_ns
            names["_"], names["__"], names["___"] = value, names.get("_", ""), names.get("__", "")

    def run_cell_magic(self, magic: str, line: str, text: str) -> None:
        if write := written_by(magic, line, text):
            self._files.write(write.path, write.text.encode(), write.appends)

    def run_line_magic(self, magic: str, line: str) -> Any:
        options = words(line)
        names = [word for word in options if not word.startswith("-")]
        if magic == "run" and names:
            name = names[0].replace(".", "/") if "-m" in options else names[0]
            if not (path := self._files.find(name) or self._files.find(f"{name}.py")):
                raise ImportError(
                    f"`%run` needs {name}, which was not handed in. Submit one zip that holds it too.",
                    name=name,
                )
            self._run(path, shares_names="-i" in options)
        elif magic in ("env", "set_env") and (setting := re.fullmatch(r"(\w+)[= ](.*)", line.strip())):
            os.environ[setting[1]] = setting[2].strip()
        elif magic == "cd" and (folder := self._files.find(" ".join(names), Path.is_dir)):
            os.chdir(folder)
        elif magic == "xdel" and names:
            self.user_ns.pop(names[0], None)
        return Ignored()

    def _run(self, path: Path, shares_names: bool) -> None:
        if path.suffix == ".ipynb":
            cells = [cell for cell in read_notebook(path.read_bytes(), path.name) if cell.is_code]
            for statement in (each for cell in cells for each in parse_cell(cell).statements):
                run_code(statement.code, self.user_ns)
            return
        namespace = self.user_ns if shares_names else {"__name__": "__main__", "__file__": str(path)}
        try:
            self._files.run(path, namespace)
        finally:  # as in IPython, what it defined before an error stays
            self.user_ns.update(
                {name: value for name, value in namespace.items() if not name.startswith("__")}
            )
