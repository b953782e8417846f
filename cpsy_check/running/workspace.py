"""A fresh namespace in which the statements of one answer run, with the course's rules on imports.

It writes the student's files into the current folder, so it belongs in a process and a folder of its own.
"""

import builtins
import linecache
import marshal
import sys
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from types import FrameType, ModuleType
from typing import Any

from cpsy_check.cases import Calling, Outcome, staff_function
from cpsy_check.running import calling, chance
from cpsy_check.running.own_files import OwnFiles
from cpsy_check.running.shell import Ignored, Shell, run_code


class Workspace:
    def __init__(
        self, packages: Sequence[str], modules: dict[str, str], files: Mapping[str, bytes] | None = None
    ) -> None:
        self._packages = packages
        self._builtins = vars(builtins) | {
            "__import__": self._import,
            "get_ipython": self._shell,
            "__show__": lambda value: self._shell().show(value),
            "open": lambda *args, **kwargs: builtins.open(*args, **kwargs),  # noqa: SIM115 (see OwnFiles)
            "display": Ignored(),
            "exit": sys.exit,
            "quit": sys.exit,
        }
        self.namespaces: list[dict[str, Any]] = []
        self.main = ModuleType("__main__")
        self._adopt(vars(self.main))
        sources = {f"{name}.py": source.encode() for name, source in modules.items()}
        self.files = OwnFiles(Path.cwd(), {**(files or {}), **sources}, self._is_installed, self._adopt)
        self._warnings = warnings.catch_warnings(action="ignore")  # the student's own filters then hold
        self._warnings.__enter__()
        chance.fix()

    def _adopt(self, namespace: dict[str, Any]) -> None:
        namespace["__builtins__"] = self._builtins
        self.namespaces.append(namespace)

    def _shell(self) -> Shell:
        return Shell(vars(self.main), self.files)

    def _is_installed(self, package: str) -> bool:
        return package in (*self._packages, "cpsy_check") or package in sys.stdlib_module_names

    def _import(
        self, name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
    ) -> Any:
        package = name.partition(".")[0]
        if level or self._is_installed(package) or self.files.find_spec(package):
            return __import__(name, globals, locals, fromlist, level)
        if package == "IPython":
            return self._shell()
        if name.startswith("google.colab"):  # to mount a drive, or to upload a file
            return Ignored()
        raise ImportError(
            f"`{package}` is not available when grading. Answers may use the standard library, "
            f"{', '.join(self._packages)}, and .py files submitted in one zip or folder with the notebook.",
            name=package,
        )

    def close(self) -> None:
        self.files.close()
        self._warnings.__exit__(None, None, None)

    def innermost(self, frames: Iterable[tuple[FrameType, int]]) -> tuple[str, int]:
        return calling.innermost(frames, self.namespaces)

    def provide(self, name: str, source: str) -> Outcome:
        """Bind `name` to what a script of its own defines."""
        vars(self.main)[name] = staff_function(source, name)
        chance.fix()
        return Outcome()

    def run_each(self, statements: Sequence[bytes]) -> Iterator[Outcome]:
        """Statements come as `attempt.packed` gives them."""
        for packed in statements:
            code, first_line, source, reseeds = marshal.loads(packed)
            _remember(code.co_filename, first_line, source)
            yield (
                outcome := calling.observe(partial(run_code, code, vars(self.main)), self.namespaces, reseeds)
            )
            if outcome.stopped:
                return

    def call_each(self, how: Calling, arguments: Sequence[calling.Arguments]) -> Iterator[Outcome]:
        return calling.call_each(how, arguments, self.namespaces)


def _remember(label: str, first_line: int, source: str) -> None:
    """Where `inspect`, and so `torch.jit`, look for a function's text."""
    new, known = [f"{line}\n" for line in source.split("\n")], linecache.cache.get(label, ())
    lines = list(known[2]) if len(known) == 4 else []
    lines += ["\n"] * (first_line - 1 - len(lines))
    lines[first_line - 1 : first_line - 1 + len(new)] = new
    linecache.cache[label] = (0, None, lines, label)
