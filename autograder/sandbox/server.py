"""The fork server: a warm, single-threaded process that has never seen a case, a reference or a submission.

multiprocessing's own fork server would copy the judge's environment, fix its modules at the start,
and leave a worker's orphans running.
"""

import json
import os
import signal
import socket
import sys
from collections.abc import Sequence
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path
from typing import NoReturn

import psutil

from autograder.sandbox import huge_pages, scratch, serving
from autograder.sandbox.confinement import Confinement
from autograder.sandbox.layers import PR_SET_CHILD_SUBREAPER, PR_SET_PDEATHSIG, PR_SET_THP_DISABLE, prctl
from autograder.sandbox.limits import AS_ON_MACOS
from autograder.sandbox.preload import preload, preload_library


def main() -> None:
    """Requests come on standard input, a socket that also carries each new worker's pipes."""
    channel = socket.socket(fileno=os.dup(0))
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    judge = Connection(os.dup(channel.fileno()))
    folder, wanted, limits, secrets, is_batch, library = judge.recv()
    workers: set[int] = set()
    if AS_ON_MACOS not in wanted:
        prctl(PR_SET_CHILD_SUBREAPER, 1)
    try:
        confinement = Confinement(wanted, limits, secrets, folder, library)
        preload_library(library)
        while True:
            match judge.recv():
                case ["describe"]:
                    judge.send_bytes(json.dumps(vars(confinement.protection)).encode())
                case ["try_a_fork"]:
                    judge.send_bytes(str(confinement.forks_work()).encode())
                case ["preload", trusted, asked, probes]:
                    loaded = len(sys.modules)
                    preload(trusted, asked, probes)
                    if is_batch and confinement.is_linux and len(sys.modules) > loaded:
                        huge_pages.collapse()
                case ["fork", own_folder]:
                    _, pipes, _, _ = socket.recv_fds(channel, 1, 2)
                    if (pid := os.fork()) == 0:
                        _become_worker(pipes, own_folder, confinement)
                    for pipe in pipes:
                        os.close(pipe)
                    workers.add(pid)
                    judge.send_bytes(b"%d" % pid)
                case ["reap", pid]:
                    workers.remove(pid)
                    judge.send_bytes(b"%d" % _end(pid))
                    _end_orphans(workers)
    except (EOFError, ConnectionError):  # the judge has finished, or was killed
        pass
    finally:
        _end_orphans(set())
        scratch.remove(folder)
    os._exit(0)  # unloading torch takes most of a second


def _become_worker(pipes: Sequence[int], folder: str, confinement: Confinement) -> NoReturn:
    try:
        os.setsid()
        if confinement.is_linux:
            with suppress(OSError):
                prctl(PR_SET_THP_DISABLE, 1)  # or a few bytes could count as 2 MB against its limit
        requests, replies = pipes
        low, high = sorted(pipes)
        for start, stop in ((3, low), (low + 1, high), (high + 1, 2**16)):
            os.closerange(start, stop)
        os.dup2(1, 2)
        serving.move_into(folder)
        confinement.apply(folder)
        if confinement.is_linux:
            prctl(PR_SET_CHILD_SUBREAPER, 1)  # so that whatever it starts stays below it, and is counted
            prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
        serving.serve(os.fdopen(requests, "rb"), os.fdopen(replies, "wb"))
    finally:
        os._exit(1)


def _end(pid: int) -> int:
    """Kill a child and its group. The ids cannot have been reused, since the child is not reaped yet."""
    for kill in (os.killpg, os.kill):
        with suppress(ProcessLookupError, PermissionError):  # macOS refuses a group that has only zombies
            kill(pid, signal.SIGKILL)
    return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])


def _end_orphans(workers: set[int]) -> None:
    """What a dead worker started has become this process's child."""
    while orphans := _children() - workers:
        for pid in orphans:
            _end(pid)


def _children() -> set[int]:
    try:
        return set(map(int, Path(f"/proc/self/task/{os.getpid()}/children").read_text().split()))
    except FileNotFoundError:  # macOS, or a kernel built without that file; this way reads every process
        return {child.pid for child in psutil.Process().children()}
