"""Start each worker as a new interpreter. That works anywhere, and costs an import of its libraries."""

import os
import signal
import subprocess
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import psutil

from autograder.sandbox import wire
from autograder.sandbox.interpreter import Launched, start_python
from autograder.sandbox.limits import Protection


class SpawnLauncher:
    """One spare is always starting. It has seen no student's code, and loads what every worker so far has needed."""

    protection = Protection(
        "spawned workers with a clean environment and watched limits",
        "student code can read and write what you can, and use the network",
    )

    def __init__(self, home: str, library: Path | None = None) -> None:
        self._home, self._library = home, library
        self._lock = threading.Lock()
        self._spare: subprocess.Popen[bytes] | None = None
        self._common: set[str] | None = None

    def preload(self, trusted: Sequence[str], asked: Sequence[str] = (), probes: Sequence[str] = ()) -> None:
        """Each worker has to import for itself."""

    def wait_until_ready(self) -> None:
        """There is no server to wait for."""

    def launch(self, scratch: str, trusted: Sequence[str], asked: Sequence[str]) -> Launched:
        packages = {name for name in (*trusted, *asked) if "." not in name}
        with self._lock:
            self._common = packages if self._common is None else self._common & packages
            child, self._spare = self._spare or self._start([]), None
            self._spare = self._start(sorted(self._common))
        assert child.stdin and child.stdout
        with suppress(OSError):  # it has died, as the first reply will show
            wire.send_request(child.stdin, scratch, list(trusted), list(asked))
        return Launched(child.pid, child.stdin, child.stdout, lambda: _end(child))

    def _start(self, packages: list[str]) -> subprocess.Popen[bytes]:
        streams = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        child = start_python("autograder.sandbox.serving", "serve_spawned", self._home, {}, **streams)
        assert child.stdin
        wire.send_request(child.stdin, self._library, packages)
        return child

    def close(self) -> None:
        with self._lock:
            spare, self._spare = self._spare, None
        if spare:
            with spare:  # closes its pipes
                _end(spare)


def _end(child: subprocess.Popen[bytes]) -> int:
    with suppress(psutil.Error):
        for process in psutil.Process(child.pid).children(recursive=True):
            with suppress(psutil.Error):
                process.kill()
    if sys.platform != "win32":
        with suppress(OSError):
            os.killpg(child.pid, signal.SIGKILL)
    child.kill()
    return child.wait()
