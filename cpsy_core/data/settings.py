"""The environment variables that choose the data. They are read at each call, so a notebook can set them."""

import os
from pathlib import Path

import pooch


def switch(name: str, default: bool = False) -> bool:
    value = os.environ.get(name, "").strip().lower()
    if not value:
        return default
    if value in ("1", "true", "yes", "on"):
        return True
    if value in ("0", "false", "no", "off"):
        return False
    raise ValueError(f"{name} must be 1 or 0, but it is {os.environ[name]!r}.")


def path(name: str) -> Path | None:
    value = os.environ.get(name)
    return Path(value).expanduser() if value else None


def cache_folder() -> Path:
    return path("CPSY_CACHE") or Path(pooch.os_cache("cpsy"))


def is_simulated() -> bool:
    """Whether loaders that would download give simulated stand-ins instead."""
    return switch("CPSY_SIMULATED")


def use_simulated(on: bool = True) -> None:
    """Work without a network: from now on, loaders that would download give simulated stand-ins.

    Once one has been loaded, every figure is stamped SIMULATED DATA until Python restarts.
    """
    os.environ["CPSY_SIMULATED"] = "1" if on else "0"
