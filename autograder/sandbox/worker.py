"""The judge's handle on one worker. Everything that comes back from it is untrusted."""

import signal
import tempfile
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from typing import Any

import psutil

from autograder.errors import StaffError
from autograder.sandbox import replies, scratch, wire
from autograder.sandbox.launchers import Launched
from autograder.sandbox.limits import MAX_REPLY, MB, Limits
from autograder.sandbox.meter import Meter
from cpsy_check.cases import Calling, Outcome
from cpsy_check.running.calling import Arguments
from cpsy_check.running.time_limit import timed_out
from cpsy_check.slips.search import MAX_TRIES, Path, Search
from cpsy_check.values.plain import NotPlain

GRACE = 0.3  # seconds that a stuck worker gets to say which line it is on
PATIENCE = 20  # times the limit, by the clock, before the machine is blamed
BROKE_THE_LINK = "interfered with the grader's connection"
JUST_BEGUN = 0.03  # seconds
NOTHING = Outcome()


@dataclass
class Budget:
    """One exercise's time, shared by its public and hidden cases, so that it times out once."""

    limit: float
    used: float = 0.0

    @property
    def is_spent(self) -> bool:
        return self.used > self.limit


class Worker:
    def __init__(self, launched: Launched, folder: str, limits: Limits) -> None:
        self._launched, self._folder = launched, folder
        self._lock = threading.RLock()  # between the thread that asks and the one that watches
        self._budget: Budget | None = None
        self._waiting = self._left_traces = False
        self._kill_at = self._begun_at = float("inf")
        self._exit_code: int | None = None
        self._fault, self._max_reply = "", MAX_REPLY
        self.stopped = ""  # why, in words that follow the exercise's name
        self.exceeded = self.spoilt = False
        try:
            # On Windows, the process that was launched may only be a launcher.
            self._meter = Meter(int(wire.receive(launched.replies, MAX_REPLY)), folder, limits)
        except (EOFError, psutil.Error):
            self.close()
            raise StaffError("A worker could not be started or confined.") from None

    def run_each(self, statements: Sequence[bytes]) -> Iterator[Outcome]:
        return self._ask_each(len(statements), "run_each", statements)

    def call_each(self, how: Calling, arguments: Sequence[Arguments]) -> Iterator[Outcome]:
        self._max_reply = how.reply_mb * MB
        return self._ask_each(len(arguments), "call_each", how, arguments)

    def _ask_each(self, count: int, *request: Any) -> Iterator[Outcome]:
        """One request and a reply for each item, so that the worker never waits for the judge.

        A last reply says whether there are now threads, processes or files.
        """
        self._tell(*request)
        for _ in range(count):
            yield (outcome := self._listen())
            if outcome.stopped:
                return
        self._left_traces = self._listen().value is not False

    def search(self, search: Search) -> tuple[Path | None, int]:
        """The edits that pass, none, or None if the worker was stopped; and how many tries it had reported."""
        self._tell("search", search)
        tries, self._left_traces = search.start, False
        for _ in range(3 * MAX_TRIES):
            value = self._listen().value
            if (
                type(value) is list
                and len(value) <= 2
                and all(type(index) is int and 0 <= index < MAX_TRIES for index in value)
            ):
                return value, tries
            if type(value) is not int:
                break
            tries = max(tries, value)
        self.spoilt = True
        return None, tries

    def ask(self, *request: Any) -> Outcome:
        self._tell(*request)
        return self._listen()

    def _tell(self, *request: Any) -> None:
        if not self.stopped:
            self._waiting = True  # also for a worker that has stopped reading
            with suppress(OSError):  # it has died, as `_listen` will find
                wire.send_request(self._launched.requests, *request)

    def _listen(self) -> Outcome:
        outcome = NOTHING
        try:
            if not self.stopped:
                self._waiting = True
                outcome = replies.decode(
                    wire.receive(self._launched.replies, max(self._max_reply, MAX_REPLY))
                )
        except (EOFError, OSError):
            self._note_crash()
        except (NotPlain, wire.TooLarge):
            self.stopped = self.stopped or BROKE_THE_LINK
        finally:
            self._waiting = False
        if self._fault:
            raise StaffError(self._fault)
        if self.stopped:
            return Outcome(place=outcome.place, line=outcome.line, stopped=self.stopped)
        if outcome.error:
            self.spoilt |= outcome.error in ("MemoryError", "RecursionError", "TooLarge")
            return replace(outcome, value=None)
        return outcome

    def _note_crash(self) -> None:
        code = self.kill()
        if not self.stopped:
            self.stopped = "ended Python itself (it called exit or os._exit)"
            if code < 0:
                cause = signal.strsignal(-code) if -code != 9 else "killed, perhaps for lack of memory"
                self.stopped = f"crashed Python ({cause})"

    @contextmanager
    def exercise(
        self,
        budget: Budget,
        packages: Sequence[str],
        modules: dict[str, str],
        files: Mapping[str, bytes] | None = None,
    ) -> Iterator[None]:
        """A fresh namespace, under watch. Afterwards `spoilt` says whether to fork again."""
        with self.watched(budget):
            self.begin(packages, modules, files)
            yield

    def begin(
        self, packages: Sequence[str], modules: dict[str, str], files: Mapping[str, bytes] | None
    ) -> None:
        self._tell("begin", list(packages), modules, files)

    @contextmanager
    def watched(self, budget: Budget) -> Iterator[None]:
        with self._lock, suppress(psutil.Error):
            self._budget, self._begun_at = budget, time.monotonic()
            self._meter.restart()
        try:
            yield
            with self._lock, suppress(psutil.Error):
                if self._left_traces:
                    self.watch()
                else:
                    self._meter.count_cpu()
                self.spoilt |= self._left_traces or self._meter.has_grown()
        finally:
            with self._lock:
                budget.used += self._meter.seconds
                self._budget = None
                self.spoilt |= bool(self.stopped or self._fault)

    def require_room(self) -> None:
        """An answer may have failed only because the grader's disk is full."""
        if not scratch.has_room(self._folder):
            raise StaffError(
                f"The disk that holds {tempfile.gettempdir()} is full. Free some space, or set TMPDIR to another."
            )

    def has_just_begun(self) -> bool:
        return time.monotonic() < self._begun_at + JUST_BEGUN

    def watch(self) -> None:
        """Called several times a second from another thread, while `_listen` may be blocked."""
        with self._lock, suppress(psutil.Error):
            if self._exit_code is not None or not self._budget:
                return
            if time.monotonic() > self._kill_at or self._meter.has_died():
                self.kill()
            elif self.stopped:
                return
            elif time.monotonic() > self._begun_at + PATIENCE * self._budget.limit + 60:
                self.abandon("The machine was too busy to finish this exercise.")
            elif excess := self._meter.excess(self._waiting):
                self.stopped, self.exceeded = excess, True
                self.kill()
            elif self._budget.used + self._meter.seconds > self._budget.limit:
                self.stopped = timed_out(self._budget.limit)
                self._kill_at = time.monotonic() + GRACE
                if hasattr(signal, "SIGUSR1"):
                    psutil.Process(self._launched.pid).send_signal(signal.SIGUSR1)

    def abandon(self, fault: str) -> None:
        """Stop for a reason that is not the student's."""
        self._fault = fault
        self.kill()

    def kill(self) -> int:
        with self._lock:
            if self._exit_code is None:
                self._exit_code = self._launched.end()
            return self._exit_code

    def close(self) -> None:
        try:
            self.kill()
        finally:
            for pipe in (self._launched.requests, self._launched.replies):
                with suppress(OSError):
                    pipe.close()
            scratch.remove(self._folder)
