"""An assignment's master as its settings shape it: sections of other masters, given answers, and points."""

import copy
import difflib
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from autograder.course import blanks
from autograder.course.master import RUBRIC, Master, check_in, master_of
from autograder.course.settings import Section, Settings
from autograder.errors import StaffError
from autograder.grade.key import Question
from cpsy_check.reading.program import Program

HEADING = re.compile(r"^## +(?:\d+\. +)?(.+?) *$", re.M)
Origin = tuple[str, int]  # an assignment, and a cell of its master


def shaped(own: Master, settings: Settings, others: Mapping[str, Master], file: Path) -> Master:
    """`file` holds the settings. `others` are the masters that it takes sections from."""
    master = _Composer(own, others, file).composed(settings.section) if settings.section else own
    known = [*master.stubs, *(each.name for each in master.questions.values())]
    lists: dict[str, Collection[str]] = {
        "given": settings.given,
        "optional": settings.optional,
        "extra_credit": settings.extra_credit,
        "points": settings.points,
    }
    for key, names in lists.items():
        for name in (each for each in names if each not in known):
            raise StaffError(
                f"{file}: {key}: there is no exercise or question {name}.{_did_you_mean(name, known)}"
            )
    if settings.given:
        cells = list(_handing_out(master, range(len(master.notebook.cells)), settings.given))
        master = master_of(master.path, cells, [name for name in master.stubs if name not in settings.given])
    return replace(
        master, questions={index: _weighed(each, settings) for index, each in master.questions.items()}
    )


def _weighed(question: Question, settings: Settings) -> Question:
    points = settings.points_of(question.name, question.points)
    scale = points / question.points if question.points else 1.0
    return replace(
        question, points=points, is_extra=question.name in settings.extra_credit, rubric_scale=scale
    )


def _did_you_mean(name: str, known: Collection[str]) -> str:
    return "".join(
        f" Did you mean {near}?" for near in difflib.get_close_matches(name, known, n=1, cutoff=0.4)
    )


def _handing_out(master: Master, indices: Sequence[int], given: Collection[str]) -> Iterator[Any]:
    """Copies of these cells, with the `given` answers filled in and their checks gone."""
    from nbformat.v4 import new_markdown_cell

    cells, owners = master.notebook.cells, _owners(master)
    for index in indices:
        cell, names = copy.deepcopy(cells[index]), owners.get(index, [])
        if check_in(cell) in given:
            continue
        if needs := cell.metadata.get("needs"):
            cell.metadata["needs"] = " ".join(name for name in needs.split() if name not in given)
        if set(names).intersection(given):
            if kept := set(names).difference(given):
                raise StaffError(
                    f"{cell.metadata['where']}: {min(kept)} shares this cell with an answer that is given. Give both."
                )
            cell.metadata.pop("written", None)
            cell.metadata["given"] = names
            if cell.cell_type == "code":
                cell.source = blanks.solved(RUBRIC.sub("", cell.source))
                note = f"*Given: `{'`, `'.join(names)}`. Read the cell below, and run it.*"
                yield new_markdown_cell(note, metadata={"where": cell.metadata["where"]})
            else:
                question = master.questions[index]
                cell.source = f"{question.prompt}\n\n**A model answer, given.** {question.without_rubric}"
        yield cell


def _owners(master: Master) -> dict[int, list[str]]:
    """For each cell with a blank, the exercises and the question that it answers."""
    owners: dict[int, list[str]] = {index: [each.name] for index, each in master.questions.items()}
    for name, index in master.stubs.items():
        owners.setdefault(index, []).append(name)
    cells, below = master.notebook.cells, ""
    for index, cell in reversed(list(enumerate(cells))):
        below = check_in(cell) or below
        if (
            below
            and blanks.has_solution(cell.source)
            and cell.cell_type == "code"
            and not cell.metadata.get("tags")
        ):
            owners.setdefault(index, [below])
    return owners


class _Composer:
    """The assignment's own opening, then each section, after whatever that needs from the rest of its master."""

    def __init__(self, own: Master, others: Mapping[str, Master], file: Path) -> None:
        self._own, self._masters, self._file = own, {**others, "": own}, file
        self._programs = {name: Program(master.cells) for name, master in self._masters.items()}
        self._cells: list[Any] = []
        self._exercises: list[str] = []
        self._set_by: dict[str, Origin] = {}  # each name, by the cell that has last given it a value
        self._taken: set[Origin] = set()

    def composed(self, sections: Sequence[Section]) -> Master:
        spans = _sections(self._own)
        self._take("", range(min((span.start for span in spans.values()), default=len(self._own.cells))))
        for section in sections:
            theirs = _sections(self._masters[section.of])
            if section.heading not in theirs:
                raise StaffError(
                    f'{self._file}: {section.of or "this assignment"} has no section "{section.heading}". '
                    f"It has: {'; '.join(theirs) or 'none'}."
                )
            self._take(section.of, theirs[section.heading], section.intro)
        for span in spans.values():
            if ("", span.start) not in self._taken:
                self._take("", span)
        number = 0
        for cell in (each for each in self._cells if each.cell_type == "markdown"):
            if re.search(r"^## +\d+\. ", cell.source, re.M):
                number += 1
                cell.source = re.sub(r"^## +\d+\. ", f"## {number}. ", cell.source, count=1, flags=re.M)
        return master_of(self._own.path, self._cells, self._exercises)

    def _take(self, source: str, span: range, intro: str = "") -> None:
        master = self._masters[source]
        needed = self._needs(source, span)
        inside = [name for name, index in master.stubs.items() if index in span]
        if twice := set(inside).intersection(self._exercises):
            raise StaffError(f"{self._file}: two of these sections have an exercise called {min(twice)}.")
        self._exercises += inside
        given = {*master.stubs, *(each.name for i, each in master.questions.items() if i not in span)}
        given -= set(self._exercises)
        cells = list(_handing_out(master, span, given))
        if intro:
            heading, _, rest = cells[0].source.partition("\n")
            cells[0].source = f"{heading}\n\n{intro.strip()}\n\n{rest.lstrip()}"
        # Below the heading, unless that cell asks a question.
        at = int(not master.questions.keys() & {span.start, span.start + 1})
        self._cells += [*cells[:at], *_handing_out(master, needed, given), *cells[at:]]
        self._taken |= {(source, index) for index in [*needed, *span]}
        for index, cell in enumerate(master.cells):
            for statement in self._programs[source].statements if index in span or index in needed else []:
                if statement.cell == cell:
                    self._set_by |= dict.fromkeys(statement.binds | statement.fills, (source, index))

    def _needs(self, source: str, span: range) -> list[int]:
        """The cells above the span that give its names their values, unless those values still stand."""
        program = self._programs[source]
        index_of = {cell: index for index, cell in enumerate(program.cells)}
        needed: set[int] = set()
        pending = list(span)
        while pending:
            index = pending.pop()
            for statement in (each for each in program.statements if index_of[each.cell] == index):
                for name in statement.reads_now | statement.reads_later:
                    cells = [
                        index_of[each.cell]
                        for each in program.value_before(name, program.position[statement])
                    ]
                    above = [each for each in cells if each < span.start and each != index]
                    if above and self._set_by.get(name) != (source, above[-1]):
                        pending += set(above) - needed
                        needed |= set(above)
        master = self._masters[source]
        if again := [name for name in self._exercises if master.stubs.get(name) in needed]:
            raise StaffError(
                f"{self._file}: a section of {source} needs `{again[0]}`, "
                "and another has given that name to something else."
            )
        return sorted(needed)


def _sections(master: Master) -> dict[str, range]:
    """By heading, less its number. A section starts with a cell that starts with `## `."""
    cells = master.notebook.cells
    starts = {
        index: found[1]
        for index, cell in enumerate(cells)
        if cell.cell_type == "markdown" and (found := HEADING.match(cell.source))
    }
    return {
        heading: range(start, end)
        for (start, heading), end in zip(starts.items(), [*list(starts)[1:], len(cells)])
    }
