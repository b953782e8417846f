"""The sandbox: starts workers, watches them, and leaves nothing behind."""

from __future__ import annotations

import os
import sys
import tempfile
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Self

from autograder.errors import StaffError
from autograder.sandbox import scratch
from autograder.sandbox.launchers import ForkLauncher
from autograder.sandbox.limits import AS_ON_MACOS, Limits, Protection
from autograder.sandbox.spawning import SpawnLauncher

if TYPE_CHECKING:
    from autograder.sandbox.worker import Worker

LAYERS = ("user", "landlock", "seccomp")
OPTIONAL = (*LAYERS, "seatbelt", "linux", "fork")
WATCH_EVERY = 0.1  # seconds
OUT_OF_TIME = "The run as a whole reached its time limit before this exercise was finished."


class Sandbox:
    """`secrets` are kept from workers even where they lie among the libraries. `library` is the course's.

    After `deadline`, a time.monotonic(), no student code runs. `is_batch` makes the start slower and each fork
    quicker. CPSY_SANDBOX_WITHOUT lists what to do without, to rehearse another machine: any of OPTIONAL.
    Without `linux`, the fork server does as it does on macOS.
    """

    def __init__(
        self,
        limits: Limits,
        secrets: Sequence[Path] = (),
        deadline: float = float("inf"),
        is_batch: bool = False,
        library: Path | None = None,
    ) -> None:
        without = set(os.environ.get("CPSY_SANDBOX_WITHOUT", "").replace(",", " ").split())
        if unknown := without - set(OPTIONAL):
            raise StaffError(
                f"CPSY_SANDBOX_WITHOUT can list {', '.join(OPTIONAL[:-1])} and fork, but not {min(unknown)}."
            )
        self._limits, self._deadline = limits, deadline
        self._folder = os.path.realpath(tempfile.mkdtemp(prefix="cpsy-"))
        home = tempfile.mkdtemp(dir=self._folder)
        for folder in (self._folder, home):
            os.chmod(folder, 0o711)  # a worker with a user of its own has to pass through
        is_linux = sys.platform == "linux" and "linux" not in without
        self._home, self._is_on_trial = home, not is_linux
        self._spawner, self._forker = SpawnLauncher(home, library), None
        if sys.platform in ("linux", "darwin") and "fork" not in without:
            layers = [
                each for each in (LAYERS if is_linux else (AS_ON_MACOS, "seatbelt")) if each not in without
            ]
            resolved = [secret.resolve() for secret in secrets]
            self._forker = ForkLauncher(self._folder, home, layers, limits, resolved, is_batch, library)
        self._launcher: ForkLauncher | SpawnLauncher = self._forker or self._spawner
        self._workers: set[Worker] = set()
        self._closing = threading.Event()
        self._watcher = threading.Thread(target=self._watch, daemon=True)
        self._watcher.start()

    def _tried_launcher(
        self, trusted: Sequence[str] = (), asked: Sequence[str] = ()
    ) -> ForkLauncher | SpawnLauncher:
        """Outside Linux, forking is given up for good as soon as a trial fails."""
        launcher = self._launcher
        is_on_trial = self._is_on_trial and not self._closing.is_set()
        if is_on_trial and isinstance(launcher, ForkLauncher) and not launcher.can_fork(trusted, asked):
            os.makedirs(self._home, exist_ok=True)  # a server that stops removes it
            self._launcher = self._spawner
        return self._launcher

    @property
    def forks(self) -> bool:
        """Whether a new worker costs milliseconds, and not an import."""
        return self._launcher is self._forker

    @property
    def protection(self) -> Protection:
        return self._tried_launcher().protection

    @property
    def confinement(self) -> str:
        return str(self.protection)

    def preload(self, trusted: Sequence[str], probes: Sequence[str] = ()) -> None:
        """Begin to load these modules and probes for all later workers."""
        with suppress(StaffError):  # the next request meets the same error
            self._launcher.preload(trusted, probes=probes)

    def wait_until_ready(self) -> None:
        self._tried_launcher().wait_until_ready()

    def start_worker(self, trusted: Sequence[str] = (), asked: Sequence[str] = ()) -> Worker:
        """A worker that has these modules loaded. `asked` are named by student code."""
        from autograder.sandbox.worker import Worker  # it needs NumPy, which a sandbox should not wait for

        if self._closing.is_set() or time.monotonic() > self._deadline:
            raise StaffError(OUT_OF_TIME)
        launcher = self._tried_launcher(trusted, asked)
        folder = tempfile.mkdtemp(dir=self._folder)
        worker = Worker(launcher.launch(folder, trusted, asked), folder, self._limits)
        self._workers.add(worker)
        return worker

    def end_worker(self, worker: Worker) -> None:
        self._workers.discard(worker)
        worker.close()

    def _watch(self) -> None:
        while not self._closing.wait(WATCH_EVERY):
            for worker in list(self._workers):
                with suppress(StaffError):  # the thread that is grading meets the same error
                    self._look_at(worker)

    def _look_at(self, worker: Worker) -> None:
        if time.monotonic() > self._deadline:
            worker.abandon(OUT_OF_TIME)
        try:
            if not worker.has_just_begun():  # most exercises end in milliseconds, and a look costs as much
                worker.watch()
        except Exception as error:  # unwatched, it could run for ever
            worker.abandon(f"The worker could not be watched: {error!r}.")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._closing.set()
        self._watcher.join()
        for worker in list(self._workers):
            with suppress(StaffError):
                worker.abandon("Grading was interrupted.")
        self._spawner.close()
        if self._forker:
            self._forker.close()
        scratch.remove(self._folder)
