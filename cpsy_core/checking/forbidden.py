"""Notice calls that an exercise forbids, under whatever name the student reaches them."""

import inspect
import pkgutil
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any


class ForbiddenCall(Exception):
    pass


@contextmanager
def watching(names: Sequence[str], namespaces: Sequence[dict[str, Any]]) -> Iterator[list[str]]:
    """Make each named function or class raise when used. Yields the names used, even if that was caught."""
    used: list[str] = []
    with ExitStack() as undo:
        for name in names:
            # What has not been imported cannot have been called, and importing it could take seconds.
            owner_name, _, attribute = name.rpartition(".")
            parent, _, last = owner_name.rpartition(".")
            if owner_name in sys.modules or (parent in sys.modules and last in vars(sys.modules[parent])):
                owner = pkgutil.resolve_name(owner_name)
                if hasattr(owner, attribute):
                    _trap(owner, attribute, _tripwire(name, used), namespaces, undo)
        yield used


def _tripwire(name: str, used: list[str]) -> Any:
    def trip(*args: Any, **kwargs: Any) -> None:
        used.append(name)
        raise ForbiddenCall(name)

    return trip


def _trap(owner: Any, attribute: str, trip: Any, namespaces: Sequence[dict[str, Any]], undo: ExitStack) -> None:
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
    for namespace in [*namespaces, vars(home) if home else {}]:
        for alias in [name for name, item in namespace.items() if item is original]:
            undo.callback(namespace.__setitem__, alias, original)
            namespace[alias] = trip
