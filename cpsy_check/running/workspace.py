"""A fresh namespace in which the statements of one answer run, with the course's rules on imports."""

import builtins
import marshal
import sys
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from types import FrameType, ModuleType
from typing import Any

from cpsy_check.cases import Calling, Outcome, staff_function
from cpsy_check.running import calling, chance


class _Ignored:
    """Stands in for IPython, so that a magic, a `!pip` line or `display` inside a function does nothing."""

    __all__ = ()

    def __getattr__(self, name: str) -> "_Ignored":
        return self

    def __call__(self, *args: Any, **kwargs: Any) -> "_Ignored":
        return self


class Workspace:
    def __init__(self, packages: Sequence[str], modules: dict[str, str]) -> None:
        self._packages = packages
        self._sources = modules
        self._modules: dict[str, ModuleType] = {}
        self._builtins = vars(builtins) | {
            "__import__": self._import,
            "get_ipython": _Ignored,
            "display": _Ignored(),
            "exit": sys.exit,
            "quit": sys.exit,
        }
        self._namespaces: list[dict[str, Any]] = []
        self.main = self._new_module("__main__")

    def _new_module(self, name: str) -> ModuleType:
        module = ModuleType(name)
        vars(module)["__builtins__"] = self._builtins
        self._namespaces.append(vars(module))
        return module

    def _import(
        self, name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
    ) -> Any:
        package = name.partition(".")[0]
        if package in (*self._packages, "cpsy_check") or package in sys.stdlib_module_names:
            return __import__(name, globals, locals, fromlist, level)
        if package == "IPython":
            return _Ignored()
        if name not in self._sources:
            raise ImportError(
                f"`{package}` is not available when grading. Answers may use the standard library, "
                f"{', '.join(self._packages)}, and .py files submitted in one zip or folder with the notebook."
            )
        if name not in self._modules:
            self._modules[name] = module = self._new_module(name)
            sys.modules.setdefault(name, module)  # dataclasses look their module up there
            exec(compile(self._sources[name], f"{name}.py", "exec"), vars(module))
        return self._modules[name]

    def close(self) -> None:
        for name, module in self._modules.items():
            if sys.modules.get(name) is module:
                del sys.modules[name]

    def innermost(self, frames: Iterable[tuple[FrameType, int]]) -> tuple[str, int]:
        return calling.innermost(frames, self._namespaces)

    def provide(self, name: str, source: str) -> Outcome:
        """Bind `name` to what a script of its own defines."""
        vars(self.main)[name] = staff_function(source, name)
        return Outcome()

    def run_each(self, statements: Sequence[bytes]) -> Iterator[Outcome]:
        """Statements come compiled and marshalled."""
        with chance.kept():
            for code in statements:
                run = partial(exec, marshal.loads(code), vars(self.main))
                yield calling.observe(run, self._namespaces)

    def call_each(self, how: Calling, arguments: Sequence[calling.Arguments]) -> Iterator[Outcome]:
        return calling.call_each(how, arguments, self._namespaces)
