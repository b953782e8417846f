"""An assignment's master as its settings shape it: sections of other masters, given answers, and points."""

import copy
import difflib
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import Any

from autograder.course import blanks, sections
from autograder.course.master import RUBRIC, Master, check_in, master_of
from autograder.course.settings import Section, Settings
from autograder.errors import StaffError
from autograder.grade.key import Question
from cpsy_check.reading.program import IMPORTS, Program
from cpsy_check.reading.statements import Statement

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
                note = f"*Given, so you need not write it: `{'`, `'.join(names)}`. Read the cell below, and run it.*"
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
    """The assignment's own opening, each section with what it needs from its master, and then its own rest."""

    def __init__(self, own: Master, others: Mapping[str, Master], file: Path) -> None:
        theirs = {name: master for name, master in others.items() if master is not own}
        self._masters = {name: sections.split_at_headings(each) for name, each in {**theirs, "": own}.items()}
        sections.part_aliases(self._masters)
        self._programs = {name: Program(master.cells) for name, master in self._masters.items()}
        self._file = file
        self._cells: list[Any] = []
        self._exercises: list[str] = []
        self._set_by: dict[str, Origin | str] = {}  # each name, by what has last given it a value
        self._taken: set[Origin] = set()
        self._given: set[Origin] = set()  # the answers that were pulled in

    def composed(self, wanted: Sequence[Section]) -> Master:
        own = self._masters[""].notebook.cells
        self._take("", range(next((each.cell for each in sections.headings(own)), len(own))))
        for section in wanted:
            source = section.of if section.of in self._masters else ""
            self._take(source, self._span(source, section), section.intro)
        left = groupby(range(len(own)), lambda index: ("", index) not in self._taken)
        for run in [list(indices) for is_left, indices in left if is_left]:
            self._take("", range(run[0], run[-1] + 1))
        sections.renumber(self._cells)
        return master_of(self._masters[""].path, self._cells, self._exercises)

    def _span(self, source: str, section: Section) -> range:
        cells, whose = self._masters[source].notebook.cells, source or "this assignment"

        def find(words: str, start: int, where: str) -> sections.Heading:
            among = [each for each in sections.headings(cells) if each.cell >= start]
            if found := [each for each in among if each.words == words]:
                return min(found, key=lambda each: each.level)
            raise StaffError(
                f'{self._file}: {whose} has no section "{words}"{where}. '
                f"It has: {'; '.join(each.words for each in among) or 'none'}."
            )

        heading = find(section.heading, 0, "")
        span = sections.span_of(heading, cells)
        if section.until:
            span = range(span.start, find(section.until, span.start + 1, f' below "{section.heading}"').cell)
        if any((source, index) in self._taken for index in span):
            raise StaffError(f'{self._file}: "{section.heading}" of {whose} overlaps an earlier section.')
        return span

    def _take(self, source: str, span: range, intro: str = "") -> None:
        master = self._masters[source]
        needed = self._needs(source, span)
        inside = [name for name, index in master.stubs.items() if index in span]
        if twice := set(inside).intersection(self._exercises):
            raise StaffError(f"{self._file}: two of these sections have an exercise called {min(twice)}.")
        for name in (each for each in inside if (source, master.stubs[each]) in self._given):
            raise StaffError(
                f"{self._file}: an earlier section needs `{name}`, and would give its answer away. "
                f"Move the section with `{name}` up."
            )
        self._exercises += inside
        given = {*master.stubs, *(each.name for i, each in master.questions.items() if i not in span)}
        given -= set(self._exercises)
        cells, pulled = list(_handing_out(master, span, given)), list(_handing_out(master, needed, given))
        self._cells += self._introduced(cells, intro, pulled)
        self._taken |= {(source, index) for index in span}
        self._given |= {(source, index) for index in needed}
        for index, statement in self._statements(source, [*needed, *span]):
            self._set_by |= dict.fromkeys(
                statement.binds | statement.fills, _setter(source, index, statement)
            )

    def _introduced(self, cells: list[Any], intro: str, pulled: list[Any]) -> list[Any]:
        """The heading and the intro, what was pulled in, and only then the text, which may be a stub's prompt."""
        from nbformat.v4 import new_markdown_cell

        found = sections.headings(cells[:1])
        if found and not sections.headings(self._cells):
            sections.promote(cells, min(each.level for each in sections.headings(cells)) - 2)
        if not found or not (intro or pulled):
            return [*pulled, *cells]
        heading, _, rest = cells[0].source.partition("\n")
        cells[0].source = rest.strip("\n")
        text = f"{heading}\n\n{intro.strip()}".strip()
        opening = new_markdown_cell(text, metadata={"where": cells[0].metadata["where"]})
        return [opening, *pulled, *(cells if cells[0].source else cells[1:])]

    def _statements(self, source: str, indices: Collection[int]) -> list[tuple[int, Statement]]:
        program = self._programs[source]
        index_of = {cell: index for index, cell in enumerate(program.cells)}
        return [(index_of[each.cell], each) for each in program.statements if index_of[each.cell] in indices]

    def _needs(self, source: str, span: range) -> list[int]:
        """The cells above the span that give its names their values, unless those values still stand."""
        program = self._programs[source]
        above = {statement: index for index, statement in self._statements(source, range(span.start))}
        needed: set[int] = set()
        while True:  # a cell that is pulled in has needs too, and may overwrite a value that stood
            pulled = self._statements(source, needed)
            overwritten = {
                name
                for index, each in pulled
                for name in each.binds
                if self._set_by.get(name) != _setter(source, index, each)
            }
            found = set(needed)
            for _, statement in [*pulled, *self._statements(source, span)]:
                for name in statement.reads_now | statement.reads_later:
                    makers = [
                        each
                        for each in program.value_before(name, program.position[statement])
                        if each in above
                    ]
                    last = makers and _setter(source, above[makers[-1]], makers[-1])
                    if name in overwritten or self._set_by.get(name) != last:
                        found |= {above[each] for each in makers}
            if found == needed:
                break
            needed = found
        master = self._masters[source]
        if again := [name for name in self._exercises if master.stubs.get(name) in needed]:
            raise StaffError(
                f"{self._file}: a section of {source} needs `{again[0]}`, "
                "and another has given that name to something else."
            )
        return sorted(needed)


def _setter(source: str, index: int, statement: Statement) -> Origin | str:
    """An import gives the same value in whichever master it stands."""
    return statement.source if isinstance(statement.node, IMPORTS) else (source, index)
