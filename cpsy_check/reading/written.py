"""Find the written answers in a notebook by its text alone, wherever near its question each was typed."""

import ast
import difflib
import functools
import inspect
import itertools
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from urllib.parse import unquote

from cpsy_check.reading.cells import Cell
from cpsy_check.reading.extras import PICTURE, Extras, address_of
from cpsy_check.reading.program import Program
from cpsy_check.reading.statements import parse_cell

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
MIN_WORDS = 5  # in the strings of a cell that also computes, before it counts as an answer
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
    (prompts, others), cells, start = _prompts(starter_text), list(cells), 0
    for number, lines in prompts.items():
        names = NAME.findall("\n".join(lines))
        answers = [index for index, cell in enumerate(cells) if cell.grade_id in names]
        if not answers and (asked := _asking(cells, lines, start)) is not None:
            # What is around the prompt's words in its cell is the starter's, unless they are there word for word.
            kept = _lines(cells[asked].source) if set(lines[:-1]) <= set(_lines(cells[asked].source)) else []
            first = next((place for place, line in enumerate(kept) if line in lines), 0)
            cells[asked] = replace(cells[asked], source="\n".join([question_label(number, 0), *kept[first:]]))
            start = asked + 1
            end = next((n for n in range(start, len(cells)) if "QUESTION -->" in cells[n].source), start)
            answers = [
                n
                for n in range(start, end)
                if not any(_holds_most(cells[n], given) for given in [lines, *others])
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


def find_answers(
    cells: Sequence[Cell], starter_text: Sequence[str], extras: Mapping[str, Extras] | None = None
) -> dict[int, str]:
    """Each question's answer by the number that it has now; empty when it is blank.

    `starter_text` holds the source of each cell of the starter. An answer is whatever the student added
    between the question, or its answer label, and the next of the starter's other cells.
    """
    prompts, others = _prompts(starter_text)
    cells = with_labels(cells, starter_text)
    in_cells = {
        int(label[1]) for text in starter_text if (label := CODE_LABEL.search(text))
    }  # answered with code
    program = Program([], starter_text=starter_text)
    openings = {lines[0] for lines in others if re.search(r"\w", lines[0])}
    by_opening = {
        line: number
        for number, lines in prompts.items()
        for line in [each for each in lines if re.search(r"\w", each)][:1]
    }
    extras = extras or {}
    numbers = renumbering(cells, starter_text, extras)

    found: dict[int, list[str]] = {number: [] for number in prompts}
    in_code: dict[int, list[str]] = defaultdict(list)
    current = 0
    unseen: list[str] = []  # the lines of the current prompt that have yet to appear
    for cell in cells:
        own = extras.get(cell.label, Extras())
        is_labelled = any(ANSWER.match(line) or QUESTION.match(line) for line in _lines(cell.source))
        if current and not is_labelled and any(_holds_most(cell, lines) for lines in others):
            current = 0
        if cell.is_code and (label := CODE_LABEL.search(cell.source)):
            current = numbers.get(int(label[1]), int(label[1]))
        if cell.is_code and current in in_cells:
            code = CODE_LABEL.sub("", cell.source).strip("\n")
            if code.startswith("grader."):
                current = 0
            elif program.is_typed(code):
                in_code[current] += ["````python", code, "````"]
            continue
        if cell.is_code and not is_labelled and not (current and _is_prose(cell)):
            current = 0 if openings.intersection(_lines(cell.source)) else current
            in_code[current] += _said_in_code(cell, own) if current else []
            continue
        for line in ["", *_with_pictures(cell.source, own).split("\n")]:
            text = line.strip()
            if label := QUESTION.match(text):
                current, line = numbers.get(int(label[1]), int(label[1])), text[label.end() :]
                unseen = list(prompts.get(current, []))
            elif label := ANSWER.match(text):
                theirs = int(label[1] or label[2])
                current, line, unseen = numbers.get(theirs, theirs), text[label.end() :].lstrip(), []
            elif text in by_opening and text not in prompts.get(current, []):
                current = by_opening[text]
                unseen = list(prompts[current])
            elif text in openings and text not in unseen or text == "<!-- END QUESTION -->":
                current = 0
            if current in found:
                found[current] += _own_words(NAME.sub("", line), prompts[current], unseen)
    return {number: _tidy([*lines, "", *in_code[number]]) for number, lines in found.items()}


def renumbering(
    cells: Sequence[Cell], starter_text: Sequence[str], extras: Mapping[str, Extras]
) -> dict[int, int]:
    """From the numbers in a notebook to today's: by each question's name, or else by its prompt."""
    prompts, _ = _prompts(starter_text)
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


def _prompts(starter_text: Sequence[str]) -> tuple[dict[int, list[str]], list[list[str]]]:
    """The lines of each question, and those of the starter's other cells."""
    prompts, others = {}, []
    for lines in filter(None, map(_lines, starter_text)):
        if label := QUESTION.match(lines[0]):
            prompts[int(label[1])] = lines[1:]
        elif not any(map(CODE_LABEL.match, lines[:2])) and not ANSWER.match(lines[0]):
            others.append(lines)
    return prompts, others


def _phrases(text: str) -> set[str]:
    words = re.findall(r"\w+", NAME.sub("", text[:5000]).lower())
    return {" ".join(pair) for pair in itertools.pairwise(["", *words])}


def _with_pictures(text: str, extras: Extras) -> str:
    """With each picture's address in its place, and an attached one's bytes as its address."""

    def whole(picture: re.Match[str]) -> str:
        address = address_of(picture)
        attached = extras.attachments.get(unquote(address.removeprefix("attachment:")), {})
        for kind, data in attached.items() if address.startswith("attachment:") else []:
            address = f"data:{kind};base64,{data}"
        if address.startswith("data:"):
            address = "".join(address.split())
        return (
            f"![{picture['alt'] or ''}](<{address}>)"
            if address and not re.search("[<>\n]", address)
            else picture[0]
        )

    return re.sub(r"(?m)^ {0,3}\[[^\]\n]+\]:\s*<?data:image/\S+$", "", PICTURE.sub(whole, text))


def _said_in_code(cell: Cell, extras: Extras) -> list[str]:
    """A sentence that the cell prints or assigns, with what it showed."""
    nodes = [node for statement in parse_cell(cell).statements for node in ast.walk(statement.node)]
    if any(isinstance(node, ast.FunctionDef | ast.ClassDef) for node in nodes):
        return []
    texts = [node.value for node in nodes if isinstance(node, ast.Constant) and isinstance(node.value, str)]
    says_only_that = not any(
        s.reads_now - {"print", "display", "Markdown"} for s in parse_cell(cell).statements
    )
    is_named_so = any(
        isinstance(node, ast.Name) and re.match(r"ans|q\d|response", node.id, re.I) for node in nodes
    )
    if (
        texts
        and says_only_that
        and not any(isinstance(n, ast.Constant) and not isinstance(n.value, str) for n in nodes)
    ):
        return [inspect.cleandoc(text) for text in texts]
    if len(" ".join(texts).split()) >= MIN_WORDS or (says_only_that and is_named_so):
        shown = [output.get("text/markdown") or output.get("text/plain", "") for output in extras.outputs]
        return ["````python", cell.source, "````", *(text for text in shown if not text.startswith("<"))]
    return []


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
