"""The worker's side: do what the judge asks, and answer with plain data."""

import linecache
import os
import signal
import sys
import tempfile
import threading
import traceback
from collections.abc import Iterable
from pathlib import Path
from types import FrameType
from typing import IO

import numpy as np

from autograder.sandbox import replies, wire
from autograder.sandbox.limits import MAX_REPLY, MB
from autograder.sandbox.patches import Libraries
from autograder.sandbox.preload import preload, preload_library
from cpsy_check.cases import Outcome
from cpsy_check.running.workspace import Workspace
from cpsy_check.slips.search import run_search

WHERE_ARE_YOU = getattr(signal, "SIGUSR1", None)
TOO_LARGE = replies.encode(Outcome(error="TooLarge"))


def move_into(scratch: str) -> None:
    os.chdir(scratch)
    os.environ.update(dict.fromkeys(["HOME", "TMPDIR", "TEMP", "TMP", "USERPROFILE"], scratch))
    tempfile.tempdir = scratch
    sys.dont_write_bytecode = True


def serve(requests: IO[bytes], pipe: IO[bytes], libraries: Libraries | None = None) -> None:
    scratch, pid, loaded = os.getcwd(), os.getpid(), len(sys.modules)
    workspace = Workspace([], {})

    def say_where(_: int, frame: FrameType | None) -> None:
        # Raising would not do: the student's code may catch everything.
        place, line = workspace.innermost(reversed(list(traceback.walk_stack(frame))))
        wire.send(pipe, replies.encode(Outcome(place=place, line=line)))
        os._exit(1)

    def reply(outcome: Outcome, limit: int = MAX_REPLY) -> None:
        if os.getpid() != pid:  # the student's code forked, and both halves came back
            os._exit(0)
        try:
            data = replies.encode(outcome)
        except (MemoryError, ValueError):
            data = TOO_LARGE
        wire.send(pipe, data if len(data) <= limit else TOO_LARGE)

    def reply_to_each(outcomes: Iterable[Outcome], limit: int = MAX_REPLY) -> None:
        for outcome in outcomes:
            reply(outcome, limit)
        reply(Outcome(_left_traces(scratch, workspace)))

    if WHERE_ARE_YOU:
        signal.signal(WHERE_ARE_YOU, say_where)
    wire.send(pipe, b"%d" % pid)
    while True:
        match wire.receive_request(requests):
            case ["begin", packages, modules, files]:
                workspace.close()
                _reset(scratch)
                workspace = Workspace(packages, modules, files)
                sys.modules["__main__"] = workspace.main  # where pickle and dataclasses look
            case ["provide", name, source]:
                reply(workspace.provide(name, source))
            case ["run_each", statements]:
                reply_to_each(workspace.run_each(statements))
            case ["call_each", how, arguments]:
                reply_to_each(workspace.call_each(how, arguments), how.reply_mb * MB)
            case ["search", search]:
                for step in run_search(search, workspace.namespaces):
                    reply(Outcome(step))
                    if isinstance(step, list):
                        break
                else:
                    reply(Outcome([]))
            case ["is_as_new"]:
                reply(Outcome(libraries is not None and not libraries.are_patched()))
            case ["new_modules"]:
                reply(Outcome(list(sys.modules)[loaded:]))


def _reset(scratch: str) -> None:
    """Undo global settings that one exercise may have left for the next."""
    os.chdir(scratch)
    linecache.clearcache()
    sys.setrecursionlimit(3000)  # as in a notebook
    np.seterr(all="warn", under="ignore")
    if torch := sys.modules.get("torch"):
        torch.set_grad_enabled(True)
        torch.set_default_dtype(torch.float32)


def _left_traces(scratch: str, workspace: Workspace) -> bool:
    if threading.active_count() > 1 or set(Path(scratch).iterdir()) - workspace.files.written:
        return True
    try:
        os.waitpid(-1, os.WNOHANG)
    except (ChildProcessError, AttributeError):
        return False
    return True


def serve_spawned() -> None:
    """Where there is no fork server: a new interpreter, whose pipes are its standard streams."""
    requests, pipe = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nothing = os.open(os.devnull, os.O_RDWR)
    for stream in (0, 1, 2):
        os.dup2(nothing, stream)
    library, likely = wire.receive_request(requests)
    preload_library(library)
    preload(likely, [])
    scratch, trusted, asked = wire.receive_request(requests)
    preload(trusted, asked)
    move_into(scratch)
    serve(requests, pipe, Libraries())
