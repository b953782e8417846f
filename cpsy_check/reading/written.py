"""Find the written answers in a notebook by its text alone, wherever near its question each was typed."""

import difflib
import functools
import re
from collections.abc import Sequence

from cpsy_check.reading.cells import Cell
from cpsy_check.reading.statements import parse_cell

PLACEHOLDER = "*Write your answer here.*"
UNTOUCHED = re.compile(r"\*Write your answer here\.\*|Write your answer here\.?")
QUESTION = re.compile(r"\*\*Question (\d{1,3})\*\* \([\d.]+ points?\)")
ANSWER = re.compile(
    r"[#> ]{0,8}(?:\*\*Answer (\d{1,3})[.:]?\*\*[.:]?|(?:\*\*)?Answer (\d{1,3})(?:[.:](?!\d)|$))"
)
SENTENCE = 40  # characters: a shorter line may equal one of the starter's by chance


def question_label(number: int, points: float) -> str:
    return f"**Question {number}** ({points:g} point{'' if points == 1 else 's'})"


def answer_label(number: int) -> str:
    return f"**Answer {number}.**"


def find_answers(cells: Sequence[Cell], starter_text: Sequence[str]) -> dict[int, str]:
    """Each question's answer by its number; empty when it is blank.

    `starter_text` holds the source of each cell of the starter. An answer is whatever the student added
    between the question, or its answer label, and the next of the starter's other cells.
    """
    prompts: dict[int, list[str]] = {}
    others: list[list[str]] = []
    for lines in filter(None, map(_lines, starter_text)):
        if label := QUESTION.match(lines[0]):
            prompts[int(label[1])] = lines[1:]
        elif not ANSWER.match(lines[0]):
            others.append(lines)
    openings = {lines[0] for lines in others if re.search(r"\w", lines[0])}
    by_opening = {lines[0]: number for number, lines in prompts.items() if lines}

    found: dict[int, list[str]] = {number: [] for number in prompts}
    current = 0
    unseen: list[str] = []  # the lines of the current prompt that have yet to appear
    for cell in cells:
        is_labelled = any(ANSWER.match(line) or QUESTION.match(line) for line in _lines(cell.source))
        if current and not is_labelled and any(_holds_most(cell, lines) for lines in others):
            current = 0
        if cell.is_code and not is_labelled and not (current and _is_prose(cell)):
            current = 0 if openings.intersection(_lines(cell.source)) else current
            continue
        for line in ["", *cell.source.split("\n")]:
            text = line.strip()
            if label := QUESTION.match(text):
                current, line = int(label[1]), text[label.end() :]
                unseen = list(prompts.get(current, []))
            elif label := ANSWER.match(text):
                current, line, unseen = int(label[1] or label[2]), text[label.end() :].lstrip(), []
            elif text in by_opening and text not in prompts.get(current, []):
                current = by_opening[text]
                unseen = list(prompts[current])
            elif text in openings and text not in unseen:
                current = 0
            if current in found:
                found[current] += _own_words(line, prompts[current], unseen)
    return {number: _tidy(lines) for number, lines in found.items()}


def _lines(source: str) -> list[str]:
    return [line.strip() for line in source.split("\n") if line.strip()]


def _holds_most(cell: Cell, given: Sequence[str]) -> bool:
    """Whether this is one of the starter's cells, perhaps edited."""
    present = set(_lines(cell.source))
    kept = sum(len(line) for line in given if line in present)
    return 2 * kept > sum(map(len, given)) or _is_near(cell.source.strip(), "\n".join(given))


@functools.lru_cache(maxsize=4096)  # slow, and most cells are the same in every submission
def _is_near(text: str, given: str) -> bool:
    """Whether they differ by no more than a typo, such as staff correct between two releases."""
    comparable = SENTENCE <= len(given) <= 1000 and abs(len(text) - len(given)) <= 5
    return comparable and difflib.SequenceMatcher(None, text, given, autojunk=False).ratio() >= 0.95


def _is_prose(cell: Cell) -> bool:
    """A new cell starts as a code cell, so answers also arrive as comments, strings or bare text."""
    parsed = parse_cell(cell)
    if parsed.syntax_error:
        return not re.search(r"^\s*(def |class |import |[\w., \[\]]{1,80}=[^=].*[(\[])", cell.source, re.M)
    is_magic = re.match(r"\s*[%!]", cell.source)
    return not is_magic and not any(s.binds or s.reads_now for s in parsed.statements)


def _own_words(line: str, prompt: Sequence[str], unseen: list[str]) -> list[str]:
    """The line without the placeholder and the prompt's words; no line if it held nothing else."""
    text = line.strip()
    candidates = [*unseen, *(given for given in prompt if len(given) >= SENTENCE)]
    starts = [given for given in candidates if text.startswith(given)]
    near = (given for given in unseen if _is_near(text, given))
    if given := max(starts, key=len, default="") or next(near, ""):
        if given in unseen:
            unseen.remove(given)
        line = text[len(given) :].lstrip() if starts else ""
    line = UNTOUCHED.sub("", line).rstrip()
    return [line] if line or not text else []


def _tidy(lines: Sequence[str]) -> str:
    text = re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip()
    return text if re.search(r"[^\W_]", text) else ""
