"""How one answer did on the public cases, and how to tell the student."""

import textwrap
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from cpsy_check.cases import Asked, Check
from cpsy_check.judging.diagnosis import Judged, diagnose
from cpsy_check.judging.nearness import nearness
from cpsy_check.notebook.panel import Item, Panel, Tone, counted
from cpsy_check.verdict import Diagnosis

SHOWN_VALUES, SHOWN_CHARACTERS = 36, 600
HOW_TO_START = "Replace `raise NotImplementedError` with your code, run that cell, then run this one again."
HOW_TO_FILL = "Fill in the blanks of the cell above, run it, then run this one again."
HIDDEN = {
    Asked.FUNCTION: "Hidden cases decide {}: they try the prompt's rules on other inputs.",
    Asked.VALUE: "This check sees only your answer's form. Whether it is right is judged after you submit, for {}.",
    Asked.TESTS: "Hidden tests decide {}.",
}


@dataclass(frozen=True)
class Report:
    check: Check
    judged: list[Judged] = field(default_factory=list)
    problem: str = ""  # why nothing could be run
    is_untouched: bool = False
    notes: list[str] = field(default_factory=list)
    fix_first: list[str] = field(default_factory=list)  # earlier exercises that it uses, and that fail
    slip: Diagnosis | None = None

    @property
    def passes(self) -> list[bool]:
        return [entry.verdict.passed for entry in self.judged] or [False] * len(self.check.cases)

    @property
    def passed(self) -> bool:
        return all(self.passes) and not (self.problem or self.is_untouched)

    @property
    def first_failure(self) -> Judged | None:
        return next((entry for entry in self.judged if not entry.verdict.passed), None)

    @property
    def tone(self) -> Tone:
        return "good" if self.passed else "waiting" if self.is_untouched else "bad"

    @property
    def headline(self) -> str:
        if self.is_untouched:
            return f"`{self.check.name}`: not started"
        if not self.check.cases:
            return f"`{self.check.name}` has only hidden tests"
        return f"`{self.check.name}`: passes {sum(self.passes)} of {counted(len(self.passes), 'public case')}"

    def panel(self) -> Panel:
        check, points = self.check, counted(self.check.points, "point")
        if self.is_untouched:
            return Panel(
                self.tone,
                f"{self.headline} ({points})",
                [Item("plain", HOW_TO_START if check.calling.asked == Asked.FUNCTION else HOW_TO_FILL)],
            )
        items = [*self.advice(), *self._cases()]
        if check.hidden_points:
            share = f"{round(check.hidden_points, 2):g} of its {points}"
            items.append(Item("plain", HIDDEN[check.calling.asked].format(share)))
        return Panel(self.tone, self.headline, items)

    def advice(self) -> list[Item]:
        items = [Item("advice", self.problem)] if self.problem else []
        for helper in self.fix_first:
            text = f"`{self.check.name}` uses `{helper}`, which does not pass its own check yet."
            items.append(Item("advice", f"Fix `{helper}` first", text))
        # With a wrong helper, what looks like a known mistake here may not be in this answer at all.
        for title in [] if self.fix_first else diagnose(self.check, self.judged):
            items.append(Item("advice", f"This looks like a known mistake: {title}", self.check.hints[title]))
        if not items:
            found = [
                *nearness(self.check, self.judged, bool(self.slip)).diagnoses,
                *filter(None, [self.slip]),
            ]
            items += [Item("advice", each.title, each.text) for each in found]
        return items + [Item("advice", note) for note in self.notes]

    def _cases(self) -> list[Item]:
        items, said = [], set()
        for entry in self.judged:
            title, message = entry.case.title, entry.verdict.message
            if entry.verdict.passed:
                items.append(Item("good", title))
            else:
                items.append(Item("bad", title, "The same as above." if message in said else message))
                said = {message}
            if entry is self.first_failure:
                items += self._evidence(entry)
        return items

    def _evidence(self, entry: Judged) -> list[Item]:
        """What a student needs in order to work the case through by hand."""
        inputs = dict(zip(self.check.calling.parameters, entry.case.args)) | entry.case.kwargs
        texts = {
            "The case's inputs": "\n".join(_shown(name.lstrip("_"), value) for name, value in inputs.items()),
            "Your code printed": entry.outcome.printed.rstrip(),
        }
        return [
            Item("plain", title, textwrap.indent(text, "    "), is_detail=True)
            for title, text in texts.items()
            if text
        ]


def _shown(name: str, value: Any) -> str:
    with np.printoptions(precision=4, suppress=True, linewidth=80, threshold=SHOWN_VALUES):
        text = repr(value)
    if isinstance(value, np.ndarray) and value.size > SHOWN_VALUES:
        return f"{name}: an array of shape {value.shape}"
    if len(text) > SHOWN_CHARACTERS:
        return f"{name}: a {type(value).__name__} that is too long to show"
    return f"{name} = " + text.replace("\n", "\n" + " " * len(f"{name} = "))
