"""Start each worker as a fork of a warm server, on Linux and macOS."""

import json
import multiprocessing.connection
import os
import signal
import socket
import subprocess
import threading
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from autograder.errors import StaffError
from autograder.sandbox.interpreter import ONE_THREAD as ONE_THREAD
from autograder.sandbox.interpreter import Launched, start_python
from autograder.sandbox.limits import Limits, Protection
from autograder.sandbox.spawning import SpawnLauncher as SpawnLauncher

HUGE_HEAP = {"GLIBC_TUNABLES": "glibc.malloc.hugetlb=1"}  # leaves less for huge_pages.collapse to do
MAY_FORK = {
    "OBJC_DISABLE_INITIALIZE_FORK_SAFETY": "YES"
}  # or macOS ends a fork that first uses a system class


def _wait_for_exit(pid: int) -> None:
    """Freeing a worker's memory takes longer than a fork, and the server should not be the one to wait."""
    if hasattr(os, "pidfd_open"):
        with open(os.pidfd_open(pid), "rb", buffering=0) as process:
            multiprocessing.connection.wait([process.fileno()], timeout=1)


class ForkLauncher:
    def __init__(
        self,
        folder: str,
        home: str,
        layers: Collection[str],
        limits: Limits,
        secrets: Sequence[Path],
        is_batch: bool,
        library: Path | None = None,
    ) -> None:
        self._lock = threading.Lock()
        self._channel, theirs = socket.socketpair()
        self._log = Path(home, "server.log")
        with theirs, self._log.open("wb") as log:
            streams = {"stdin": theirs, "stdout": subprocess.DEVNULL, "stderr": log}
            extra = MAY_FORK | (HUGE_HEAP if is_batch else {})
            self._server = start_python("autograder.sandbox.server", "main", home, extra, **streams)
        self._link = multiprocessing.connection.Connection(os.dup(self._channel.fileno()))
        self._protection: Protection | None = None
        self._loaded: set[str] = set()
        self._tell(folder, list(layers), limits, list(secrets), is_batch, library)

    @contextmanager
    def _talking(self) -> Iterator[None]:
        with self._lock:
            try:
                yield
            except (EOFError, OSError):
                log = self._log.read_text(errors="replace")[-500:] if self._log.exists() else ""
                raise StaffError(f"The fork server has stopped. {log}") from None

    def _tell(self, *request: Any) -> None:
        with self._talking():
            self._link.send(request)

    def _ask(self, *request: Any, pipes: Sequence[int] = ()) -> str:
        with self._talking():
            self._link.send(request)
            if pipes:
                socket.send_fds(self._channel, [b"."], pipes)
            return self._link.recv_bytes().decode()

    @property
    def protection(self) -> Protection:
        return self._protection or self.wait_until_ready()

    def preload(self, trusted: Sequence[str], asked: Sequence[str] = (), probes: Sequence[str] = ()) -> None:
        """Returns at once. The server answers no later request until it has done this."""
        if probes or not self._loaded.issuperset([*trusted, *asked]):
            self._tell("preload", list(trusted), list(asked), list(probes))
            self._loaded |= {*trusted, *asked}

    def wait_until_ready(self) -> Protection:
        self._protection = Protection(**json.loads(self._ask("describe")))
        return self._protection

    def can_fork(self, trusted: Sequence[str], asked: Sequence[str]) -> bool:
        """Whether a confined fork can use all that is loaded, once these modules are too."""
        try:
            self.preload(trusted, asked)
            return self._ask("try_a_fork") == "True"
        except StaffError:
            return False

    def launch(self, scratch: str, trusted: Sequence[str], asked: Sequence[str]) -> Launched:
        self.preload(trusted, asked)
        (their_requests, requests), (replies, their_replies) = os.pipe(), os.pipe()
        ours = os.fdopen(requests, "wb"), os.fdopen(replies, "rb")
        try:
            pid = int(self._ask("fork", scratch, pipes=[their_requests, their_replies]))
        finally:
            os.close(their_requests)
            os.close(their_replies)

        def end() -> int:
            with suppress(OSError):
                if self._server.poll() is None:  # it still holds the id, so this can only be our worker
                    os.killpg(pid, signal.SIGKILL)  # at once, even if the server is busy importing
                    _wait_for_exit(pid)
            return int(self._ask("reap", pid))

        return Launched(pid, *ours, end)

    def close(self) -> None:
        with suppress(OSError):
            self._channel.shutdown(socket.SHUT_RDWR)
        self._server.wait()
        for stream in (self._link, self._channel):
            with suppress(OSError):
                stream.close()
