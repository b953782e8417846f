"""Notice that code has replaced part of a library, as `torch.manual_seed = 0` does.

A spawned worker serves several steps of one student's grading, but only while it is as good as a new one.
"""

import sys
from collections.abc import Iterator, Mapping
from types import ModuleType
from typing import Any

OURS = "randbits"  # which `chance.fix` replaces in NumPy


class Libraries:
    """The functions and classes of the public modules that are loaded now, and the methods of those classes."""

    def __init__(self) -> None:
        owners = {id(owner): owner for owner in _owners()}
        self._before = [(vars(owner), _callables(vars(owner))) for owner in owners.values()]

    def are_patched(self) -> bool:
        return any(
            now.get(name) is not old and not _wraps(now.get(name), old)
            for now, before in self._before
            for name, old in before.items()
        )


def _owners() -> Iterator[Any]:
    for name, module in list(sys.modules.items()):
        if isinstance(module, ModuleType) and "._" not in f".{name}" and name != "sys":
            yield module
            # Not isinstance, at which some deprecated objects warn.
            yield from (each for each in list(vars(module).values()) if issubclass(type(each), type))


def _callables(members: Mapping[str, Any]) -> dict[str, Any]:
    return {
        name: each for name, each in members.items() if callable(each) and name[:1] != "_" and name != OURS
    }


def _wraps(new: Any, old: Any) -> bool:
    """torch wraps an optimiser's `step` at its first use."""
    is_torchs = getattr(new, "__globals__", {}).get("__name__", "").startswith("torch.")
    return is_torchs and getattr(new, "__wrapped__", None) is old
