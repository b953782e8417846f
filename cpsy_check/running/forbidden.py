"""Notice calls that an exercise forbids, under whatever name the student reaches them."""

import inspect
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any


class ForbiddenCall(Exception):
    pass


def loaded(names: Sequence[str]) -> list[str]:
    """What has not been imported cannot be called, and importing it to watch it could take seconds."""
    return [name for name in names if _owner(name) is not None]


def _owner(name: str) -> Any:
    """The module or class that holds a dotted name, if that is loaded."""
    path = name.rpartition(".")[0]
    parent, _, last = path.rpartition(".")
    return sys.modules.get(path) or getattr(sys.modules.get(parent), "__dict__", {}).get(last)


@contextmanager
def watching(names: Sequence[str], namespaces: Sequence[dict[str, Any]]) -> Iterator[list[str]]:
    """Make each named function or class raise when used. Yields the names used, even if that was caught."""
    used: list[str] = []
    with ExitStack() as undo:
        for name in names:
            owner = _owner(name)
            if hasattr(owner, attribute := name.rpartition(".")[2]):
                _trap(owner, attribute, _tripwire(name, used), namespaces, undo)
        yield used


def _tripwire(name: str, used: list[str]) -> Any:
    def trip(*args: Any, **kwargs: Any) -> None:
        used.append(name)
        raise ForbiddenCall(name)

    return trip


def _trap(
    owner: Any, attribute: str, trip: Any, namespaces: Sequence[dict[str, Any]], undo: ExitStack
) -> None:
    def swap(holder: Any, name: str) -> None:
        if name in vars(holder):
            undo.callback(setattr, holder, name, vars(holder)[name])
        else:
            undo.callback(delattr, holder, name)
        setattr(holder, name, trip)

    original = getattr(owner, attribute)
    if inspect.isclass(original):
        # Trapping the methods covers aliases, subclasses and instances made earlier.
        methods = [name for name, item in vars(original).items() if inspect.isfunction(item)]
        for name in {"__init__", *(name for name in methods if not name.startswith("_"))}:
            swap(original, name)
        return
    swap(owner, attribute)
    home = sys.modules.get(getattr(original, "__module__", None) or "")
    for namespace in [*namespaces, vars(home) if home and home is not owner else {}]:
        for alias in [name for name, item in namespace.items() if item is original]:
            undo.callback(namespace.__setitem__, alias, original)
            namespace[alias] = trip
