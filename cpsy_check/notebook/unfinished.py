"""Stop a cell with a short note when it needs an unfinished exercise, and let Run All go on."""

import sys
import traceback
from collections.abc import Callable, Collection
from types import TracebackType
from typing import Any

from cpsy_check.notebook.panel import Item, Panel, show
from cpsy_check.reading.cells import Cell
from cpsy_check.reading.statements import parse_cell

FILL_IN = "Fill that in, then run the cells from there to here again."


class Waiting(NotImplementedError):
    """For the exercise that it names."""


class Unfinished:
    def __init__(
        self, shell: Any, exercises: Collection[str], is_unfinished: Callable[[str], bool] = lambda _: True
    ) -> None:
        self._shell, self._exercises, self._is_unfinished = shell, exercises, is_unfinished
        # The variables that a stopped cell owes, each with the exercise that stopped it.
        self._waiting: dict[str, str] = {}
        self._source = ""
        self._excused: BaseException | None = None

    def install(self) -> None:
        events = self._shell.events
        for event, callback in {"pre_run_cell": self._before, "post_run_cell": self._after}.items():
            # The set-up cell may have run before, even with another version of this module.
            for earlier in [c for c in events.callbacks[event] if getattr(c, "__module__", "") == __name__]:
                events.unregister(event, earlier)
            events.register(event, callback)
        self._shell.set_custom_exc((Exception,), lambda _shell, _type, error, tb, **_: self._show(error, tb))

    def _before(self, info: Any) -> None:
        self._source, self._excused = info.raw_cell, None

    def _after(self, result: Any) -> None:
        if result is None:
            return
        if self._excused is not None and result.error_in_exec is self._excused:
            result.error_in_exec = None  # the front end cancels the remaining cells after an error
        elif self._waiting:
            for statement in parse_cell(Cell("cell ", self._source)).statements:
                for name in statement.binds | statement.fills:
                    self._waiting.pop(name, None)

    def _show(self, error: BaseException, tb: TracebackType) -> None:
        frames = list(traceback.walk_tb(tb))
        own_lines = [line for frame, line in frames if frame.f_globals is self._shell.user_global_ns]
        statements = parse_cell(Cell("cell ", self._source)).statements if own_lines else []
        owed = [s for s in statements if (s.node.end_lineno or 0) >= own_lines[0]]
        made_here = {name for s in statements if s not in owed for name in s.binds}
        needed = sorted(owed[0].reads_now - made_here) if owed else []
        if isinstance(error, NameError):
            needed = [error.name or ""]
        variable = next((name for name in needed if name in self._waiting), "")
        innermost = frames[-1][0].f_code.co_qualname.partition(".")[0]

        # With a message, it is a library's: torch raises it for a type of number that it cannot handle.
        at_stub = isinstance(error, NotImplementedError) and not error.args and innermost in self._exercises
        is_blank = (
            isinstance(error, NotImplementedError)
            and not error.args
            and frames[-1][0].f_globals is self._shell.user_global_ns
        )
        dots = [name for name in needed if self._shell.user_global_ns.get(name) is ... and name != "Ellipsis"]
        if at_stub or isinstance(error, Waiting):
            exercise = innermost if at_stub else str(error)
            title = f"This cell is waiting for `{exercise}`"
            advice = f"Finish `{exercise}` and run its cell, then run this one again."
        elif (is_blank and innermost == "<module>") or (dots and not variable):
            exercise = (
                dots[0]
                if dots
                else next((n for s in statements for n in sorted(s.binds) if n in self._exercises), "")
            )
            title = f"This cell is waiting for `{exercise}`" if dots else "This cell has a blank to fill in"
            advice = "Put your code in the place of `raise NotImplementedError`, and run the cell again."
            advice = f"`{exercise}` is still `...`. {FILL_IN}" if dots else advice
        elif variable and self._waiting[variable] not in self._exercises:
            exercise, title = "", "This cell is waiting for an earlier one"
            advice = f"It needs `{variable}`, from a cell with a blank. {FILL_IN}"
        elif variable:
            exercise, needs = (
                self._waiting[variable],
                f"It needs `{variable}`, from an earlier cell that stopped.",
            )
            title = f"This cell is waiting for `{exercise}`"
            advice = f"{needs} When `{exercise}` is finished, run the cells from there to here again."
            if not self._is_unfinished(exercise):
                title = "Run an earlier cell again"
                advice = f"{needs} That was before you wrote `{exercise}`, so run the cells from there to here again."
            if not isinstance(error, NameError):
                advice += f"\nWithout that it gives {type(error).__name__}: {str(error)[:200]}"
        else:
            self._shell.showtraceback(running_compiled_code=bool(own_lines))
            return
        self._excused = error
        self._waiting |= {name: exercise for s in owed for name in s.binds | s.fills}
        _close_empty_figures()
        show(Panel("waiting", title, [Item("plain", advice)]))


def _close_empty_figures() -> None:
    if plt := sys.modules.get("matplotlib.pyplot"):
        for figure in map(plt.figure, plt.get_fignums()):
            if not any(axes.has_data() for axes in figure.axes):
                plt.close(figure)
