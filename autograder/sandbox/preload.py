"""Import libraries before any student code runs, so that no student pays for that in time or memory."""

import gc
import importlib
import sys
from collections.abc import Iterable
from contextlib import suppress

# Submodules that their package neither imports nor lists.
UNLISTED = {"matplotlib.pyplot", "tqdm.auto"}


def preload(trusted: Iterable[str], asked: Iterable[str]) -> None:
    """`asked` names come from students' files, and only a package's advertised parts are imported for them."""
    for name in trusted:
        _import(name)
    for name in asked:
        package, *parts = name.split(".")
        _import(package)
        if parts and package in sys.modules and not parts[0].startswith("_"):
            module = f"{package}.{parts[0]}"
            if package == "cpsy_core" or module in UNLISTED or parts[0] in dir(sys.modules[package]):
                _import(module)
    gc.freeze()  # or the collector would touch, and so copy, every page in each fork


def _import(name: str) -> None:
    with suppress(Exception):  # the worker will meet the same error, and there it is reported
        importlib.import_module(name)
