"""Find out, by trying them in a child, which layers work on this machine and what they leave open."""

import os
import sys
import tempfile
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

import cpsy_check
from autograder.sandbox import fork_trial, layers
from autograder.sandbox.layers import Layer
from autograder.sandbox.limits import AS_ON_MACOS, Limits, Protection
from autograder.sandbox.seatbelt import seatbelt


class Confinement:
    def __init__(
        self,
        wanted: Collection[str],
        limits: Limits,
        secrets: Sequence[Path],
        folder: str,
        library: Path | None = None,
    ) -> None:
        self._folder = folder
        self._layers: dict[str, Layer] = {}
        self._forks_work: dict[int, bool] = {}  # by the number of modules loaded
        self.is_linux = AS_ON_MACOS not in wanted
        if "seatbelt" in wanted:
            with suppress(Exception):
                self._try("the macOS sandbox", seatbelt(secrets, library))
        if "landlock" in wanted:
            with suppress(Exception):  # no such kernel feature, or no binding
                self._try("Landlock", layers.landlock(secrets, library))
        if "user" in wanted and os.geteuid() == 0:
            own_user = self._try("an unprivileged user", layers.unprivileged_user, first=True)
            own_user = own_user or self._try("root without capabilities", layers.powerless_root, first=True)
        else:
            own_user = False
        if "seccomp" in wanted:
            with suppress(Exception):
                self._try("seccomp", layers.seccomp())
        self._limit = layers.resource_limits(limits, own_user, self.is_linux)
        is_open = any(self._succeeds(self._layers, sample.read_bytes) for sample in _samples(secrets))
        self.protection = Protection(
            f"forked workers, confined by {', '.join([*self._layers, 'resource limits'])}",
            "student code can read the course's files or the submissions" if is_open else "",
        )

    def apply(self, scratch: str) -> None:
        self._limit(scratch)
        for layer in self._layers.values():
            layer(scratch)

    def forks_work(self) -> bool:
        """Tried again after each new import."""
        if (loaded := len(sys.modules)) not in self._forks_work:
            self._forks_work[loaded] = self._succeeds({"all": self.apply}, fork_trial.use_the_libraries)
        return self._forks_work[loaded]

    def _try(self, name: str, layer: Layer, first: bool = False) -> bool:
        candidate = {name: layer, **self._layers} if first else {**self._layers, name: layer}
        if works := self._succeeds(candidate, _can_still_work):
            self._layers = candidate
        return works

    def _succeeds(self, candidate: dict[str, Layer], action: Callable[[], object]) -> bool:
        with tempfile.TemporaryDirectory(dir=self._folder) as scratch:
            if (pid := os.fork()) == 0:
                try:
                    os.chdir(scratch)
                    for layer in candidate.values():
                        layer(scratch)
                    action()
                    os._exit(0)
                finally:
                    os._exit(1)
            return os.waitpid(pid, 0)[1] == 0


def _can_still_work() -> None:
    for module in (os, np, cpsy_check):
        Path(str(module.__file__)).read_bytes()
    (Path.cwd() / "trial").touch()


def _samples(secrets: Sequence[Path]) -> list[Path]:
    """One small file of each of the first few secrets."""
    found = []
    for secret in secrets[:8]:
        files = (Path(folder, name) for folder, _, names in os.walk(secret) for name in names)
        candidates = [secret] if secret.is_file() else files
        small = (file for file in candidates if file.is_file() and file.stat().st_size < 2**20)
        found += [file for file in [next(small, None)] if file]
    return found
