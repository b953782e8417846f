"""Keep a released import path working after its module has moved."""

import importlib
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any


@dataclass(frozen=True)
class Split:
    """A module whose names now lie in several, or are called something else."""

    homes: list[str]
    renamed: dict[str, str] = field(default_factory=dict)


class _Forwarder(MetaPathFinder, Loader):
    def __init__(self, moved: Mapping[str, str | Split]) -> None:
        self._moved = moved

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        return ModuleSpec(name, self, is_package=True) if name in self._moved else None

    def exec_module(self, module: ModuleType) -> None:
        home = self._moved[module.__name__]
        if isinstance(home, str):  # the very same module, so that both paths share its state
            sys.modules[module.__name__] = importlib.import_module(home)
            return
        for each in map(importlib.import_module, home.homes):
            vars(module).update({name: item for name, item in vars(each).items() if not name.startswith("_")})
        vars(module).update({old: getattr(module, new) for old, new in home.renamed.items()})


def forward(moved: Mapping[str, str | Split]) -> None:
    sys.meta_path.insert(0, _Forwarder(moved))
