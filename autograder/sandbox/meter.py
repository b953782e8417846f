"""What one exercise has used of its limits, as seen from outside the worker."""

import sys
import time
from contextlib import suppress

import psutil

from autograder.sandbox import scratch
from autograder.sandbox.limits import MB, Limits

# Waiting for a core or a disk is the machine's doing. Only Linux tells that apart reliably.
NOT_IDLE = (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP) if sys.platform == "linux" else ()
MEMORY_SLACK = 64 * MB  # library code counts as resident once it has been used
LONGEST_NAP = 0.25  # seconds; a longer gap between two looks means that the judge itself was held up


class Meter:
    """Time is CPU time plus time asleep, so a busy machine cannot make a right answer time out."""

    def __init__(self, pid: int, folder: str, limits: Limits) -> None:
        self._process, self._folder, self._limits = psutil.Process(pid), folder, limits
        self._memory_at_start = self._private_memory()
        self.restart()

    def restart(self) -> None:
        self.seconds = 0.0
        self._cpu, self._clock = _cpu_time(self._process), time.monotonic()

    def _private_memory(self) -> int:
        memory = self._process.memory_info()
        return memory.rss if sys.platform != "win32" else memory.private

    def has_grown(self) -> bool:
        """Whether it holds so much memory that the next exercise would be short of it."""
        return self._private_memory() - self._memory_at_start > self._limits.memory_mb * MB / 3

    def count_cpu(self) -> None:
        self.seconds += max(0.0, _cpu_time(self._process) - self._cpu)

    def has_died(self) -> bool:
        return self._process.status() == psutil.STATUS_ZOMBIE

    def excess(self, waiting: bool) -> str:
        """Update the time used, and name any other limit that is passed."""
        children = self._process.children(recursive=True)
        if len(children) > self._limits.processes:
            return f"started more than {self._limits.processes} processes"
        cpu, memory = _cpu_time(self._process), self._private_memory() - self._memory_at_start
        idle = waiting and self._process.status() not in NOT_IDLE
        for child in children:
            with suppress(psutil.Error):
                cpu += _cpu_time(child)
                idle = idle and child.status() not in NOT_IDLE
                memory += child.memory_full_info().uss
        now, spent = time.monotonic(), max(0.0, cpu - self._cpu)
        asleep = min(now - self._clock, LONGEST_NAP) if idle and (NOT_IDLE or not spent) else 0.0
        self.seconds += max(spent, asleep)
        self._cpu, self._clock = cpu, now

        if memory > self._limits.memory_mb * MB + MEMORY_SLACK:
            return f"ran out of memory (the limit is {self._limits.memory_mb} MB)"
        try:
            overfull = scratch.is_overfull(self._folder, self._limits.written_mb * MB)
        except OSError:  # it has hidden its files
            overfull = True
        return f"wrote too many files, or more than {self._limits.written_mb} MB" if overfull else ""


def _cpu_time(process: psutil.Process) -> float:
    return sum(process.cpu_times()[:4])  # user and system, its own and its finished children's
