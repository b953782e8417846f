"""Run the public cases on an answer as it is now, in the notebook's memory."""

import functools
import linecache
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from types import CodeType, FunctionType
from typing import Any

from cpsy_check.cases import Asked, staff_function
from cpsy_check.judging.diagnosis import Judged, diagnose, judge_all
from cpsy_check.judging.scoring import forfeit
from cpsy_check.notebook.live_search import find_slip
from cpsy_check.notebook.public import PublicChecks
from cpsy_check.notebook.report import Report
from cpsy_check.reading.cells import Cell
from cpsy_check.reading.program import Program
from cpsy_check.running.calling import call_in_notebook
from cpsy_check.verdict import Status

Namespace = dict[str, Any]


def check_live(public: PublicChecks, name: str, namespace: Namespace, with_search: bool = True) -> Report:
    check = public.checks[name]
    if check.calling.asked != Asked.FUNCTION:
        values = [namespace.get(each, ...) for each in check.calling.variables]
        if values and all(each is ... for each in values):
            return Report(check, is_untouched=True)
        return Report(check, _run(public, name, namespace))
    if name not in namespace:
        return Report(check, problem=f"`{name}` is not defined. Run the cell that defines it, then this one.")
    judged = _run(public, name, namespace)
    if _all_pass(judged) or any(entry.outcome.stopped for entry in judged):
        return Report(check, judged)
    order, used = list(public.checks), _names_used(name, namespace)
    helpers = [
        other
        for other in order[: order.index(name)]
        if other in used and public.checks[other].calling.asked == Asked.FUNCTION
    ]
    failing = [other for other in helpers if not _all_pass(_run(public, other, namespace))]
    is_untouched = not failing and all(_is_at_stub(entry, public) for entry in judged)
    is_open = with_search and not (
        failing or is_untouched or diagnose(check, judged) or forfeit(judged, hidden=False)
    )
    slip = find_slip(public, name, judged, namespace) if is_open else None
    return Report(check, judged, is_untouched=is_untouched, fix_first=failing, slip=slip)


def is_unfinished(public: PublicChecks, name: str, namespace: Namespace) -> bool:
    """Whether the exercise is not there yet, or still reaches its stub's `raise`."""
    if (calling := public.checks[name].calling).asked != Asked.FUNCTION:
        return any(namespace.get(each, ...) is ... for each in calling.variables)
    if name not in namespace:
        return True
    check = replace(public.checks[name], cases=public.checks[name].cases[:1])
    [outcome] = call_in_notebook(check, namespace, public.seconds[name])
    return outcome.error == "NotImplementedError" and not outcome.text


def _run(public: PublicChecks, name: str, namespace: Namespace) -> list[Judged]:
    check = public.checks[name]
    with suppress(Exception):  # its imports are not the student's time
        staff_function(check.calling.probe, "probe")
    return judge_all(check, call_in_notebook(check, namespace, public.seconds[name]), locate_in_kernel)


def _all_pass(judged: list[Judged]) -> bool:
    return all(entry.verdict.passed for entry in judged)


def _is_at_stub(entry: Judged, public: PublicChecks) -> bool:
    """Whether it stopped at the starter's own `raise`, in a stub that holds no typed code."""
    place, line = entry.outcome.place, entry.outcome.line
    if entry.verdict.status != Status.NOT_STARTED:
        return False
    program = Program([Cell("cell ", "".join(linecache.getlines(place)))], starter_text=public.starter_text)
    return any(
        program.is_untouched(s)
        for s in program.statements
        if s.first_line <= line <= (s.node.end_lineno or 0)
    )


def locate_in_kernel(place: str, line: int) -> str:
    code = linecache.getline(place, line).strip()
    return f"line {line} of its cell:\n    {code[:200]}" if code else ""


def _names_used(name: str, namespace: Namespace) -> set[str]:
    """The global names that an answer's code mentions, also through the notebook's other functions."""
    found: set[str] = set()
    pending = [name]
    while pending:
        if (current := pending.pop()) not in found:
            found.add(current)
            pending += _mentions(namespace.get(current), namespace)
    return found


def _mentions(value: Any, namespace: Namespace) -> Iterator[str]:
    if isinstance(value, CodeType):
        yield from value.co_names
        parts = list(value.co_consts)
    elif isinstance(value, FunctionType) and value.__globals__ is namespace:
        parts = [value.__code__]
    elif isinstance(value, type) and value.__module__ == namespace.get("__name__"):
        yield from (base.__name__ for base in value.__bases__)
        parts = [item for item in vars(value).values() if not isinstance(item, type)]
    elif isinstance(value, staticmethod | classmethod):
        parts = [value.__func__]
    else:
        parts = [value.func] if isinstance(value, functools.partial) else []
    for part in parts:
        yield from _mentions(part, namespace)
