"""Find the written answers in a notebook by its text alone, wherever near its question each was typed."""

import ast
import inspect
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from urllib.parse import unquote

from cpsy_check.reading.cells import Cell
from cpsy_check.reading.extras import PICTURE, Extras, address_of
from cpsy_check.reading.labels import (
    ANSWER,
    CODE_LABEL,
    NAME,
    QUESTION,
    SENTENCE,
    UNTOUCHED,
    holds_most,
    is_near,
    lines_of,
    prompts_of,
    renumbering,
    with_labels,
)
from cpsy_check.reading.program import Program
from cpsy_check.reading.statements import parse_cell

MIN_WORDS = 5  # in the strings of a cell that also computes, before it counts as an answer


def find_answers(
    cells: Sequence[Cell], starter_text: Sequence[str], extras: Mapping[str, Extras] | None = None
) -> dict[int, str]:
    """Each question's answer by the number that it has now; empty when it is blank.

    `starter_text` holds the source of each cell of the starter. An answer is whatever the student added
    between the question, or its answer label, and the next of the starter's other cells.
    """
    prompts, others = prompts_of(starter_text)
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
        is_labelled = any(ANSWER.match(line) or QUESTION.match(line) for line in lines_of(cell.source))
        if current and not is_labelled and any(holds_most(cell, lines) for lines in others):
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
            current = 0 if openings.intersection(lines_of(cell.source)) else current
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
    near = (given for given in unseen if is_near(text, given))
    if given := max(starts, key=len, default="") or next(near, ""):
        if given in unseen:
            unseen.remove(given)
        line = text[len(given) :].lstrip() if starts else ""
    line = UNTOUCHED.sub("", line).rstrip()
    return [line] if line or not text else []


def _tidy(lines: Sequence[str]) -> str:
    text = re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip()
    return text if re.search(r"[^\W_]", text) else ""
