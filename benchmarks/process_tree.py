"""Run a command, and measure it together with everything that it starts."""

import os
import select
import subprocess
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, TypeVar

import psutil

Timed = TypeVar("Timed", bound=Any)  # has a `wall`


@dataclass(frozen=True)
class Usage:
    wall: float
    cpu: float
    peak_mb: float  # proportional set size, so that memory which forks share counts once


def measure(command: Sequence[Any], every: float = 0.2, **options: Any) -> Usage:
    """Memory is sampled `every` so many seconds, which takes some CPU itself. Raises if the command fails."""
    before, start, peak = os.times(), time.monotonic(), 0
    # Not child.wait(every), which polls and can return 50 ms late.
    with (
        subprocess.Popen(list(map(str, command)), **options) as child,
        open(os.pidfd_open(child.pid)) as exited,
    ):
        while not select.select([exited], [], [], every)[0]:
            peak = max(peak, _tree_memory(child.pid))
    wall, after = time.monotonic() - start, os.times()
    if child.returncode:
        raise subprocess.CalledProcessError(child.returncode, child.args)
    cpu = after.children_user + after.children_system - before.children_user - before.children_system
    return Usage(wall, cpu, peak / 2**20)


def median(runs: Sequence[Timed]) -> Timed:
    """The middle run by wall time; of two, the slower."""
    return sorted(runs, key=lambda run: run.wall)[len(runs) // 2]


def _tree_memory(pid: int) -> int:
    total = 0
    with suppress(psutil.Error):
        root = psutil.Process(pid)
        for process in [root, *root.children(recursive=True)]:
            with suppress(psutil.Error):
                total += process.memory_full_info().pss
    return total
