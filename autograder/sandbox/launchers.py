"""Two ways to start a worker: fork a warm server (Linux), or start a new interpreter (anywhere)."""

import json
import multiprocessing.connection
import os
import signal
import socket
import subprocess
import sys
import threading
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import psutil

from autograder.errors import StaffError
from autograder.sandbox import wire
from autograder.sandbox.limits import Limits, Protection

ONE_THREAD = ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"]
INHERITED = ["SYSTEMROOT", "LD_LIBRARY_PATH"]  # without which some interpreters do not start
HUGE_HEAP = {"GLIBC_TUNABLES": "glibc.malloc.hugetlb=1"}  # leaves less for huge_pages.collapse to do


@dataclass(frozen=True)
class Launched:
    pid: int
    requests: IO[bytes]
    replies: IO[bytes]
    end: Callable[[], int]  # kills it and all that it started, and gives its exit code


def _start(
    module: str, function: str, home: str, extra: dict[str, str], **streams: Any
) -> subprocess.Popen[bytes]:
    """A new interpreter with our libraries and none of the TA's environment."""
    environment = {
        **{name: os.environ[name] for name in INHERITED if name in os.environ},
        **dict.fromkeys(ONE_THREAD, "1"),
        **dict.fromkeys(["HOME", "TMPDIR", "TEMP", "TMP", "USERPROFILE"], home),
        **{"PATH": os.defpath, "USER": "student", "PYTHONHASHSEED": "0", "PYTHONUTF8": "1"},
        **{"MPLBACKEND": "Agg", "CUDA_VISIBLE_DEVICES": "", "CPSY_DOWNLOAD": "0", "PYTHONBREAKPOINT": "0"},
        **extra,
    }
    # Not the current folder, where a submission called numpy.py may lie, unless this very code is there.
    ours, entries = Path(__file__).resolve().parents[2], [Path(entry).resolve() for entry in sys.path]
    path = [str(entry) for entry in entries if entry == ours or entry != Path.cwd()]
    code = f"import sys; sys.path[:] = {path!r}; from {module} import {function}; {function}()"
    command = [sys.executable, "-c", code]
    return subprocess.Popen(command, env=environment, cwd=home, start_new_session=True, **streams)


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
            self._server = _start(
                "autograder.sandbox.server", "main", home, HUGE_HEAP if is_batch else {}, **streams
            )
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


class SpawnLauncher:
    protection = Protection(
        "spawned workers with a clean environment and watched limits",
        "student code can read and write what you can, and use the network",
    )

    def __init__(self, home: str, library: Path | None = None) -> None:
        self._home, self._library = home, library

    def preload(self, trusted: Sequence[str], asked: Sequence[str] = (), probes: Sequence[str] = ()) -> None:
        """Each worker has to import for itself."""

    def wait_until_ready(self) -> None:
        """There is no server to wait for."""

    def launch(self, scratch: str, trusted: Sequence[str], asked: Sequence[str]) -> Launched:
        streams = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        child = _start("autograder.sandbox.serving", "serve_spawned", self._home, {}, **streams)
        assert child.stdin and child.stdout
        wire.send_request(child.stdin, scratch, self._library, list(trusted), list(asked))

        def end() -> int:
            with suppress(psutil.Error):
                for process in psutil.Process(child.pid).children(recursive=True):
                    with suppress(psutil.Error):
                        process.kill()
            if sys.platform != "win32":
                with suppress(OSError):
                    os.killpg(child.pid, signal.SIGKILL)
            child.kill()
            return child.wait()

        return Launched(child.pid, child.stdin, child.stdout, end)

    def close(self) -> None:
        """Nothing outlives the workers."""
