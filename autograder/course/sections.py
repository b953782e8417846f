"""A master's sections, and the changes that let sections of several masters read and run as one notebook."""

import ast
import copy
import itertools
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from autograder.course import blanks
from autograder.course.master import Master, master_of, statements_in

HEADING = re.compile(r"^(?P<marks>#{2,6}) +(?P<number>(?:Part +)?\d+\. +)?(?P<words>\S.*?) *$", re.M)
FENCED = re.compile(r"^(```|~~~).*?^\1", re.M | re.S)


@dataclass(frozen=True)
class Heading:
    cell: int
    level: int
    words: str  # less the number


def headings(cells: Sequence[Any]) -> list[Heading]:
    """Those with which a cell starts."""
    return [
        Heading(index, len(found["marks"]), found["words"])
        for index, cell in enumerate(cells)
        if cell.cell_type == "markdown" and (found := HEADING.match(cell.source)) and found[0] != blanks.BEGIN
    ]


def span_of(heading: Heading, cells: Sequence[Any]) -> range:
    """With its subsections."""
    ends = (each.cell for each in headings(cells) if each.cell > heading.cell and each.level <= heading.level)
    return range(heading.cell, next(ends, len(cells)))


def split_at_headings(master: Master) -> Master:
    """A copy in which every heading starts a cell, unless it is part of a question."""
    cells, asking = [], set(master.questions)
    asking |= {index - 1 for index in master.questions if master.notebook.cells[index].cell_type == "code"}
    for index, cell in enumerate(master.notebook.cells):
        is_text = cell.cell_type == "markdown" and index not in asking and blanks.BEGIN not in cell.source
        for source in _pieces(cell.source) if is_text else [cell.source]:
            cells.append(copy.deepcopy(cell))
            cells[-1].source = source
    return master_of(master.path, cells, master.stubs)


def _pieces(text: str) -> Iterator[str]:
    without_code = FENCED.sub(lambda found: " " * len(found[0]), text)
    starts = sorted({0, *(found.start() for found in HEADING.finditer(without_code))})
    for start, end in itertools.pairwise([*starts, len(text)]):
        yield text[start:end].strip("\n")


def renumber(cells: Sequence[Any]) -> None:
    """Number the main headings that have a number from 1, in the style of the first."""
    numbered = [
        (cell, found)
        for cell in cells
        if cell.cell_type == "markdown" and (found := HEADING.match(cell.source))
        if found["number"] and found["marks"] == "##"
    ]
    for number, (cell, found) in enumerate(numbered, start=1):
        style = re.sub(r"\d+", str(number), numbered[0][1]["number"])
        cell.source = f"## {style}{cell.source[found.end('number') :]}"


def promote(cells: Sequence[Any], levels: int) -> None:
    for heading in headings(cells):
        cells[heading.cell].source = cells[heading.cell].source[levels:]


def part_aliases(masters: Mapping[str, Master]) -> None:
    """Rename in place where masters import different modules as one name: `waves as plots` to `waves_plots`.

    Else a student who went back to an earlier section would run it with a later section's module.
    """
    meanings: dict[str, dict[str, str]] = defaultdict(dict)
    for source, master in masters.items():
        for node in (each.node for cell in master.notebook.cells for each in statements_in(cell)):
            for name in node.names if isinstance(node, ast.Import | ast.ImportFrom) else []:
                if name.asname:
                    meanings[name.asname][source] = name.name.rpartition(".")[2]
    for alias, modules in meanings.items():
        use = re.compile(rf"(?<![\w.\"'/]){alias}(?=\.\w)|(?<= as ){alias}\b")
        for source, module in modules.items() if len(set(modules.values())) > 1 else []:
            cells = masters[source].notebook.cells
            using = [cell for cell in cells if use.search(cell.source)]
            # An answer keeps its words, since the edits of its mistakes quote them.
            if not any(blanks.has_solution(cell.source) for cell in using) and _only_a_module(alias, cells):
                for cell in using:
                    cell.source = use.sub(f"{module}_{alias}", cell.source)


def _only_a_module(alias: str, cells: Sequence[Any]) -> bool:
    """Whether every use has the form `alias.name`."""
    nodes = [node for cell in cells for each in statements_in(cell) for node in ast.walk(each.node)]
    dotted = {id(node.value) for node in nodes if isinstance(node, ast.Attribute)}
    return all(id(node) in dotted for node in nodes if isinstance(node, ast.Name) and node.id == alias)
