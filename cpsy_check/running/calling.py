"""Call an answer on one case and record what happened, as plain data."""

import io
import re
import sys
import traceback
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import nullcontext, redirect_stderr, redirect_stdout
from dataclasses import replace
from types import FrameType, FunctionType, ModuleType
from typing import Any

from cpsy_check import require
from cpsy_check.cases import Asked, Calling, Check, Outcome, noticed, staff_function
from cpsy_check.running import chance, forbidden, looking
from cpsy_check.running.time_limit import Stopped, time_limit
from cpsy_check.values.plain import is_identical, to_plain

MAX_TEXT = 1000
Namespaces = Sequence[dict[str, Any]]
Arguments = tuple[Sequence[Any], dict[str, Any]]  # one case's args and kwargs


class _FirstLines(io.TextIOBase):
    """Keeps the start of what is printed, so that endless printing costs no memory."""

    text = ""

    def write(self, text: str) -> int:
        if len(self.text) < MAX_TEXT:
            self.text += text[: MAX_TEXT - len(self.text)]
        return len(text)


def observe(action: Callable[[], Any], namespaces: Namespaces, reseeds: bool = True) -> Outcome:
    """Run student code, whose globals are `namespaces`, quietly and repeatably. Use inside `chance.kept`."""
    printed = _FirstLines()
    if reseeds:
        chance.fix()
    with redirect_stdout(printed), redirect_stderr(printed):
        try:
            value = to_plain(action())
        except BaseException as error:
            if (
                isinstance(error, KeyboardInterrupt)
                and not isinstance(error, Stopped)
                and "ipykernel" in sys.modules
            ):
                raise  # the student pressed Stop
            return replace(_raised(error, namespaces), printed=printed.text)
    return Outcome(value, printed=printed.text)


def innermost(frames: Iterable[tuple[FrameType, int]], namespaces: Namespaces) -> tuple[str, int]:
    """The cell and line of the last frame that runs the student's own code."""
    place, line = "", 0
    for frame, number in frames:
        if any(frame.f_globals is namespace for namespace in namespaces):
            place, line = frame.f_code.co_filename, number or 0
    return place, line


def _raised(error: BaseException, namespaces: Namespaces) -> Outcome:
    place, line = innermost(traceback.walk_tb(error.__traceback__), namespaces)
    if isinstance(error, Stopped):
        return Outcome(place=place, line=line, stopped=str(error))
    name = "MemoryError" if isinstance(error, MemoryError) else type(error).__name__
    if "can't allocate memory" in str(error):  # torch's way to say so
        name = "MemoryError"
    bases = [base.__name__ for base in type(error).__mro__[1:-2]]
    return Outcome(
        error=name,
        text=str(error)[:MAX_TEXT],
        place=place,
        line=line,
        lacks=_lacking(error),
        error_bases=bases,
    )


def _lacking(error: BaseException) -> str:
    if isinstance(error, AttributeError) and isinstance(error.obj, ModuleType):
        return f"{error.obj.__name__}.{error.name}"
    if isinstance(error, ImportError) and (found := re.match(r"cannot import name '(\w+)'", str(error))):
        return f"{error.name}.{found[1]}"
    return str(error.name or "an import")[:100] if isinstance(error, NameError | ImportError) else ""


def call_each(calling: Calling, arguments: Iterable[Arguments], namespaces: Namespaces) -> Iterator[Outcome]:
    """Call the answer that the first namespace holds. The caller's arguments are left alone."""
    with chance.kept():
        for args, kwargs in arguments:
            yield (outcome := call(calling, args, kwargs, namespaces))
            if outcome.stopped:
                return


def call_in_notebook(check: Check, namespace: dict[str, Any], seconds: float = 0) -> list[Outcome]:
    """A check's cases, on the answer that a running notebook holds, until one is stopped."""
    namespaces, answer = [namespace], namespace.get(check.name)
    # A function imported from the student's own module has that module's globals.
    if isinstance(answer, FunctionType) and answer.__globals__ is not namespace:
        namespaces.append(answer.__globals__)
    try:
        with warnings.catch_warnings(action="ignore"), time_limit(seconds) if seconds else nullcontext():
            return list(
                call_each(check.calling, [(case.args, case.kwargs) for case in check.cases], namespaces)
            )
    except Stopped as stop:  # between two cases
        return [Outcome(stopped=str(stop))]


def call(calling: Calling, args: Sequence[Any], kwargs: dict[str, Any], namespaces: Namespaces) -> Outcome:
    """One case. Use inside `chance.kept`."""
    given = dict(zip(calling.parameters, args)) | kwargs
    originals, watched = (args, kwargs), forbidden.loaded(calling.forbidden)
    args, kwargs = to_plain(originals)  # a copy
    probe = staff_function(calling.probe, "probe") if calling.probe else None

    def action() -> Any:
        if calling.asked != Asked.FUNCTION:
            run: Any = looking.look if calling.asked == Asked.VALUE else looking.run_test
            return run(calling, namespaces[0], *args, **kwargs)
        name = calling.name
        require(name in namespaces[0], f"`{name}` is not defined. Run the cell that defines it.")
        answer = namespaces[0][name]
        require(
            callable(answer),
            f"`{name}` is no longer a function: the name was given to something else. "
            "Choose another name for that variable, then run the cell that defines it again.",
        )
        return probe(answer, *args, **kwargs) if probe else answer(*args, **kwargs)

    noticed.clear()
    with forbidden.watching(watched, namespaces) as used:
        outcome = observe(action, namespaces, reseeds=calling.asked != Asked.TESTS)
    if not used and len(forbidden.loaded(calling.forbidden)) > len(watched):
        return call(calling, *originals, namespaces)  # the answer imported it only now, unwatched
    after = dict(zip(calling.parameters, args)) | kwargs
    changed = [name for name, value in after.items() if not is_identical(value, given[name])]
    if not (changed or used or noticed):
        return outcome
    changed += noticed.get("changed", [])
    return replace(
        outcome, changed=changed, forbidden=used[0] if used else "", layers=noticed.get("layers", [])
    )
