"""An assignment on its way in from another tool: the cells of its new master, its tests and its files."""

import difflib
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from nbformat.v4 import new_code_cell, new_markdown_cell

from autograder.checks import Test
from autograder.course import blanks
from autograder.course.blanks import BEGIN, END, STARTER
from autograder.course.master import PRACTICE
from autograder.errors import StaffError
from cpsy_check.reading.cells import identifier


@dataclass
class Draft:
    tool: str
    shares_names: bool  # as in `Tests`
    cells: list[Any] = field(default_factory=list)
    tests: dict[str, list[Test]] = field(default_factory=dict)
    by_hand: dict[str, float] = field(default_factory=dict)
    files: dict[str, Path] = field(default_factory=dict)
    held_out: dict[str, Path] = field(default_factory=dict)
    before_each_cell: str = ""
    remarks: dict[str, str] = field(default_factory=dict)  # by question
    left_out: dict[str, str] = field(default_factory=dict)  # questions, and why

    def add_given(self, cell: Any) -> None:
        if cell.source.strip():
            new = new_code_cell if cell.cell_type == "code" else new_markdown_cell
            self.cells.append(new(harmless(cell.source)))

    def add_blank(self, solved: str, starter: str, is_graded: bool) -> None:
        source = with_markers(solved, starter)
        is_practice = blanks.has_solution(source) and not is_graded
        self.cells.append(new_code_cell(source, metadata={"tags": [PRACTICE]} if is_practice else {}))

    def add_tests(self, name: str, tests: list[Test]) -> None:
        if (name := identifier(name)) in self.tests:
            raise StaffError(f"Two questions would both be called {name}. Rename one of them.")
        self.tests[name] = tests
        self.cells.append(new_code_cell(f'grader.check("{name}")'))

    def take_prompt(self) -> str:
        """The text just above, which becomes part of the question."""
        is_free = (
            len(self.cells) > 1
            and self.cells[-1].cell_type == "markdown"
            and BEGIN not in self.cells[-1].source
        )
        return self.cells.pop().source if is_free else ""

    def add_written(self, name: str, points: float, prompt: str, answer: str) -> None:
        self.by_hand[name := identifier(name)] = points
        text = f"{harmless(prompt).strip()}\n\n{BEGIN}\n{harmless(answer).strip()}\n{END}"
        self.cells.append(new_markdown_cell(f'<!-- written="{name}" points={points:g} -->\n{text.lstrip()}'))

    def add_code_to_mark(self, name: str, points: float, solved: str, starter: str) -> None:
        self.by_hand[name := identifier(name)] = points
        source = with_markers(solved, starter)
        source = source if blanks.has_solution(source) else f"{source}\n{BEGIN}\n{STARTER}\n{END}".lstrip()
        self.cells.append(new_code_cell(f'# written="{name}" points={points:g}\n{source}'))


def harmless(text: str) -> str:
    """With no line that a master would take for a marker."""

    def line(source: str) -> str:
        if not blanks.LOOKS_LIKE_MARKER.search(source.strip()) and not blanks.ONE_LINE.fullmatch(source):
            return source
        words = re.sub(
            r"\b(BEGIN|END|SOLUTIONS?|SOLN|HIDDEN|SEED)\b", lambda word: word[0].capitalize(), source
        )
        is_still = blanks.LOOKS_LIKE_MARKER.search(words.strip()) or blanks.ONE_LINE.fullmatch(words)
        return f"{words} here" if is_still else words

    return "\n".join(map(line, text.split("\n")))


def with_markers(solved: str, starter: str) -> str:
    """The master's cell from which both of these follow."""
    ours, theirs = (harmless(text).rstrip().split("\n") for text in (solved, starter))
    stub, lines = [each.strip() for each in blanks.CODE_STUB.split("\n")], []
    for change, start, end, first, last in difflib.SequenceMatcher(
        None, ours, theirs, autojunk=False
    ).get_opcodes():
        secret, shown = ours[start:end], theirs[first:last]
        marked = [f"{line}  # SOLUTION" for line in secret]
        if change == "equal":
            lines += secret
        elif [blanks.one_line_blank(line).replace("return ...", "...") for line in marked] == shown and all(
            shown
        ):
            lines += marked
        else:
            indent = re.findall(r"^[ \t]*", next((line for line in [*shown, *secret] if line.strip()), ""))[0]
            is_usual = [line.strip().removesuffix("()") for line in shown] == stub
            comments = [re.sub(r"^(\s*)(?=\S)", r"\1# ", line) for line in shown]
            lines += [
                indent + BEGIN,
                *secret,
                *([] if is_usual else [indent + STARTER, *comments]),
                indent + END,
            ]
    return "\n".join(lines)
