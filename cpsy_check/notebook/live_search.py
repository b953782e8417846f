"""The search for a slip, on the answer that the notebook has in memory."""

import multiprocessing
import os
import sys
import warnings
from collections.abc import Sequence
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any

from cpsy_check.judging.diagnosis import Judged
from cpsy_check.notebook.public import PublicChecks
from cpsy_check.reading.cells import Cell
from cpsy_check.reading.program import Program
from cpsy_check.reading.statements import Statement, parse_cell
from cpsy_check.running.time_limit import Stopped, time_limit
from cpsy_check.slips.lines import line_diagnosis
from cpsy_check.slips.search import Path, Search, editable, run_search
from cpsy_check.verdict import Diagnosis

SECONDS = 1.6  # no grade depends on this search, so here the clock may end it


def last_run(namespace: dict[str, Any]) -> dict[str, Statement]:
    """For each name, the statement that last gave it a value."""
    cells = [Cell("its cell", source) for source in namespace.get("In", [])]
    return {name: each for cell in cells for each in parse_cell(cell).statements for name in each.binds}


def find_slip(
    public: PublicChecks, name: str, judged: Sequence[Judged], namespace: dict[str, Any]
) -> Diagnosis | None:
    program = Program([], list(public.checks), starter_text=public.starter_text)
    if not (statements := editable(program, name, list(last_run(namespace).values()))):
        return None
    search = Search.of(public.checks[name], [entry.verdict.passed for entry in judged], statements)
    with warnings.catch_warnings(action="ignore"):
        path = _in_a_fork(search, namespace) if hasattr(os, "fork") else _here(search, dict(namespace))
    return line_diagnosis(statements, path, "every public case") if path else None


def _here(search: Search, namespace: dict[str, Any]) -> Path:
    with suppress(Stopped), time_limit(SECONDS):
        return next((step for step in run_search(search, [namespace]) if isinstance(step, list)), [])
    return []


def _in_a_fork(search: Search, namespace: dict[str, Any]) -> Path:
    """An edit can do anything, even hang where no signal arrives."""

    def look(pipe: Connection) -> None:
        if torch := sys.modules.get("torch"):
            torch.set_num_threads(1)  # its other threads are not in the fork
        pipe.send(_here(search, namespace))

    context = multiprocessing.get_context("fork")
    ours, theirs = context.Pipe(duplex=False)
    child = context.Process(target=look, args=[theirs], daemon=True)
    try:
        child.start()
        theirs.close()
        return ours.recv() if ours.poll(SECONDS + 0.1) else []
    except (EOFError, OSError):
        return []
    finally:
        if child.pid:
            child.kill()
            child.join()
