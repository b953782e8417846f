"""The labels of written questions, and how a notebook's own are matched with the starter's."""

import difflib
import functools
import itertools
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from cpsy_check.reading.cells import Cell
from cpsy_check.reading.extras import Extras

PLACEHOLDER = "*Write your answer here.*"
# The placeholders of our starters, of Otter's and of nbgrader's.
UNTOUCHED = re.compile(
    r"\*Write your answer here\.\*|Write your answer here\.?"
    r"|_?Type your answer here, replacing this text\._?|YOUR ANSWER HERE|<!-- (BEGIN|END) QUESTION -->"
)
CODE_LABEL = re.compile(r"^# Answer (\d{1,3})\. *$\n?", re.M)
QUESTION = re.compile(r"\*\*Question (\d{1,3})\*\* \([\d.]+ points?\)")
ANSWER = re.compile(
    r"[#> ]{0,8}(?:\*\*Answer (\d{1,3})[.:]?\*\*[.:]?|(?:\*\*)?Answer (\d{1,3})(?:[.:](?!\d)|$))"
)
NAME = re.compile(r"<!-- question: (\w+) -->")
GONE = -1  # the number of a question that the assignment no longer has
MIN_PHRASES = 12  # of a cell that is taken for a part of a prompt
SENTENCE = 40  # characters: a shorter line may equal one of the starter's by chance


def question_label(number: int, points: float) -> str:
    return f"**Question {number}** ({points:g} point{'' if points == 1 else 's'})"


def name_label(name: str) -> str:
    """Unseen on the page. It tells which question this is after the numbers have changed."""
    return f"<!-- question: {name} -->"


def answer_label(number: int) -> str:
    return f"**Answer {number}.**"


def code_label(number: int) -> str:
    return f"# Answer {number}."


def with_labels(cells: Sequence[Cell], starter_text: Sequence[str]) -> Sequence[Cell]:
    """A notebook begun from Otter's or nbgrader's starter has none, so they are put on by prompt and by cell id."""
    if any(QUESTION.search(cell.source) for cell in cells):
        return cells
    (prompts, others), cells, start = prompts_of(starter_text), list(cells), 0
    for number, lines in prompts.items():
        names = NAME.findall("\n".join(lines))
        answers = [index for index, cell in enumerate(cells) if cell.grade_id in names]
        if not answers and (asked := _asking(cells, lines, start)) is not None:
            # What is around the prompt's words in its cell is the starter's, unless they are there word for word.
            kept = (
                lines_of(cells[asked].source) if set(lines[:-1]) <= set(lines_of(cells[asked].source)) else []
            )
            first = next((place for place, line in enumerate(kept) if line in lines), 0)
            cells[asked] = replace(cells[asked], source="\n".join([question_label(number, 0), *kept[first:]]))
            start = asked + 1
            end = next((n for n in range(start, len(cells)) if "QUESTION -->" in cells[n].source), start)
            answers = [
                n
                for n in range(start, end)
                if not any(holds_most(cells[n], given) for given in [lines, *others])
            ]
            answers = answers if "<!-- END QUESTION" in cells[min(end, len(cells) - 1)].source else []
        for index in answers:
            cell, is_code = cells[index], any(code_label(number) in text for text in starter_text)
            if is_code or not cell.is_code:
                label = code_label(number) if cell.is_code else answer_label(number)
                cells[index], start = replace(cell, source=f"{label}\n{cell.source}"), index + 1
    return cells


def _asking(cells: Sequence[Cell], lines: Sequence[str], start: int) -> int | None:
    """The text cell, from `start` on, that holds the prompt or a part of it."""
    prompt = _phrases(" ".join(lines))

    def share(index: int) -> float:
        phrases = set() if cells[index].is_code else _phrases(UNTOUCHED.sub("", cells[index].source))
        return len(phrases & prompt) / max(min(len(prompt), max(len(phrases), MIN_PHRASES)), 1)

    best = max(range(start, len(cells)), key=share, default=None)
    return best if best is not None and share(best) >= 0.6 else None


def renumbering(
    cells: Sequence[Cell], starter_text: Sequence[str], extras: Mapping[str, Extras]
) -> dict[int, int]:
    """From the numbers in a notebook to today's: by each question's name, or else by its prompt."""
    prompts, _ = prompts_of(starter_text)
    names = {name: number for number, lines in prompts.items() for name in NAME.findall("\n".join(lines))}
    numbers: dict[int, int] = {}
    unnamed: dict[int, set[str]] = {}
    for cell in cells:
        parts = QUESTION.split(cell.source)
        for theirs, text in zip(map(int, parts[1::2]), parts[2::2]):
            if (name := NAME.search(text)) and name[1] in names:
                numbers[theirs] = names[name[1]]
            unnamed[theirs] = _phrases(text.partition("**Answer")[0])
        label = ANSWER.match(cell.source)
        if label and (question := extras.get(cell.label, Extras()).question) in names:
            numbers.setdefault(int(label[1] or label[2]), names[question])
    likeness = [
        (
            len(phrases & (prompt := _phrases(" ".join(lines)))) / max(len(prompt), 1),
            theirs == ours,
            theirs,
            ours,
        )
        for theirs, phrases in unnamed.items()
        if theirs not in numbers
        for ours, lines in prompts.items()
    ]
    for share, _, theirs, ours in sorted(likeness, reverse=True):
        if share >= 0.4 and theirs not in numbers and ours not in numbers.values():
            numbers[theirs] = ours
    # One that fits no prompt has been reworded, if it lies where a question is left over, or else taken out.
    for theirs in sorted(unnamed.keys() - numbers.keys()):
        after = numbers.get(theirs - 1, 0) + 1
        guesses = [each for each in (after, theirs) if each in prompts and each not in numbers.values()]
        numbers[theirs] = next(iter(guesses), GONE)
    return numbers


def prompts_of(starter_text: Sequence[str]) -> tuple[dict[int, list[str]], list[list[str]]]:
    """The lines of each question, and those of the starter's other cells."""
    prompts, others = {}, []
    for lines in filter(None, map(lines_of, starter_text)):
        if label := QUESTION.match(lines[0]):
            prompts[int(label[1])] = lines[1:]
        elif not any(map(CODE_LABEL.match, lines[:2])) and not ANSWER.match(lines[0]):
            others.append(lines)
    return prompts, others


def _phrases(text: str) -> set[str]:
    words = re.findall(r"\w+", NAME.sub("", text[:5000]).lower())
    return {" ".join(pair) for pair in itertools.pairwise(["", *words])}


def lines_of(source: str) -> list[str]:
    return [line.strip() for line in source.split("\n") if line.strip()]


def holds_most(cell: Cell, given: Sequence[str]) -> bool:
    """Whether this is one of the starter's cells, perhaps edited."""
    present = set(lines_of(cell.source))
    kept = sum(len(line) for line in given if line in present)
    return 2 * kept > sum(map(len, given)) or is_near(cell.source.strip(), "\n".join(given))


@functools.lru_cache(maxsize=4096)  # slow, and most cells are the same in every submission
def is_near(text: str, given: str) -> bool:
    """Whether they differ by no more than a typo, such as staff correct between two releases."""
    comparable = SENTENCE <= len(given) <= 1000 and abs(len(text) - len(given)) <= 5
    return comparable and difflib.SequenceMatcher(None, text, given, autojunk=False).ratio() >= 0.95
