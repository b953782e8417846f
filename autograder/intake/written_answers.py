"""A submission's written answers, each with its pictures and with the figures above its question."""

import base64
import binascii
import hashlib
import html
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import PurePosixPath
from urllib.parse import unquote

from autograder.grade.key import AnswerKey, Question
from autograder.grade.record import WrittenAnswer
from autograder.grade.work import Work
from autograder.intake.people import Submission
from cpsy_check.cases import Asked
from cpsy_check.reading.cells import Unreadable, cells_of, read_document
from cpsy_check.reading.extras import PICTURE, Bundle, address_of, extras_of
from cpsy_check.reading.labels import ANSWER, QUESTION, question_label, renumbering, with_labels
from cpsy_check.reading.magics import inside
from cpsy_check.reading.written import find_answers

MAX_ANSWER = 80_000  # characters, less the pictures. Gradescope cuts at 100,000
MAX_PICTURES = 24 * 2**20  # bytes, of one submission
MAX_OUTPUTS, MAX_OUTPUT = 12, 1500  # the last ones above each question, and characters of each
KINDS = {b"\x89PNG": "png", b"\xff\xd8\xff": "jpeg", b"GIF8": "gif", b"RIFF": "webp"}
Pictures = dict[str, str]  # each as a data: address, by its digest


def written_answers(work: Work, key: AnswerKey) -> tuple[dict[str, WrittenAnswer], Pictures]:
    """By the question's name."""
    reader, texts = _Reader(work), find_answers(work.cells, key.starter_text, work.extras)
    # The answers' own pictures come first, in case there is no room for all.
    own = {question.name: reader.answer(texts.get(question.number, "")) for question in key.questions}
    outputs, answers = _outputs_above(work, key.starter_text), {}
    lost = _not_found(work, key)
    for question in key.questions:
        (text, notices), shown = own[question.name], outputs[question.number][-MAX_OUTPUTS:]
        if question.number in lost and not (text or question.is_extra):
            notices.append(
                "This question was not found in the notebook. If it is answered there, a marker has to look."
            )
        answers[question.name] = WrittenAnswer(
            text, [part for each in shown for part in reader.output(each)], notices
        )
    return answers, reader.pictures


def _not_found(work: Work, key: AnswerKey) -> set[int]:
    """In a notebook that has none of our labels, such as one begun from another tool's starter."""
    if any(QUESTION.search(cell.source) for cell in work.cells) or not any(
        check.calling.asked == Asked.TESTS for check in key.checks.values()
    ):
        return set()
    labels = [
        QUESTION.match(cell.source) or ANSWER.match(cell.source)
        for cell in with_labels(work.cells, key.starter_text)
    ]
    return {each.number for each in key.questions} - {
        int(next(filter(None, label.groups()))) for label in labels if label
    }


def with_figures(
    answers: Mapping[str, WrittenAnswer], submission: Submission, file: str, questions: Sequence[Question]
) -> tuple[dict[str, WrittenAnswer], Pictures]:
    """Stored answers, with the figures of the file that they came from."""
    work = Work([])
    with suppress(Unreadable, StopIteration):
        document = read_document(
            next(each.data for each in submission.read().files if each.name == file), file
        )
        work = Work(cells_of(document, file), extras=extras_of(document))
    prompts = [f"{question_label(each.number, each.points)}\n{each.prompt}" for each in questions]
    reader, outputs, found = _Reader(work), _outputs_above(work, prompts), dict(answers)
    for question in (each for each in questions if each.name in answers):
        figures = [part for each in outputs[question.number][-MAX_OUTPUTS:] for part in reader.output(each)]
        found[question.name] = replace(answers[question.name], figures=figures)
    return found, reader.pictures


def _outputs_above(work: Work, starter_text: Sequence[str]) -> dict[int, list[Bundle]]:
    cells = with_labels(work.cells, starter_text)
    numbers = renumbering(cells, starter_text, work.extras)
    found: dict[int, list[Bundle]] = defaultdict(list)
    waiting: list[Bundle] = []
    just_asked = 0
    for cell in cells:
        if label := QUESTION.search(cell.source) or ANSWER.match(cell.source):
            theirs = int(next(filter(None, label.groups())))
            just_asked = numbers.get(theirs, theirs)
            found[just_asked] += waiting
            waiting = []
        elif cell.source.strip() in starter_text:
            just_asked = 0
        if cell.label in work.extras and not re.search(r"^grader\b(?!\.needs)", cell.source, re.M):
            outputs = work.extras[cell.label].outputs
            waiting += outputs
            if label or not any(
                cell.source.strip().startswith(given[:60]) for given in starter_text if given
            ):
                found[just_asked] += outputs  # a figure that the student made for their answer
            else:
                just_asked = 0
    return found


class _Reader:
    def __init__(self, work: Work) -> None:
        self._files = work.files
        self.pictures: Pictures = {}
        self._room = MAX_PICTURES

    def answer(self, text: str) -> tuple[str, list[str]]:
        notices: list[str] = []

        def kept(picture: re.Match[str]) -> str:
            try:
                return f"![{picture['alt'] or ''}]({self._keep(address_of(picture))})"
            except ValueError as problem:
                notices.append(str(problem))
                return "*(A picture is missing here.)*"

        text = PICTURE.sub(lambda picture: kept(picture) if address_of(picture) else picture[0], text)
        if len(text) > MAX_ANSWER:
            notices.append(
                f"This answer was cut after {MAX_ANSWER:,} characters. The rest is only in the notebook."
            )
        return text[:MAX_ANSWER], list(dict.fromkeys(notices))[:20]

    def output(self, bundle: Bundle) -> Iterator[str]:
        drawn = [_as_address(kind, data) for kind, data in bundle.items() if kind.startswith("image/")][:1]
        page = bundle.get("text/html", "")
        drawn = (
            drawn
            or [a for a in map(address_of, PICTURE.finditer(page)) if a.startswith("data:")][:MAX_OUTPUTS]
        )
        drawn = drawn or [
            _as_address("image/svg+xml", found[0])
            for found in [re.search(r"<svg\b.*</svg>", page, re.S)]
            if found
        ]
        for address in drawn:
            try:
                yield f"![A figure]({self._keep(html.unescape(address))})"
            except ValueError as problem:
                yield f"*{problem}*"
        if not drawn and (text := bundle.get("text/plain", "").strip("\n")):
            text = text if len(text) <= MAX_OUTPUT else f"[The start was cut.]\n{text[-MAX_OUTPUT:]}"
            yield "\n".join(f"    {line}" for line in text.splitlines())

    def _keep(self, address: str) -> str:
        """Raises ValueError, with a text for the student and the marker."""
        data = self._bytes(address)
        kind = next(
            (kind for start, kind in KINDS.items() if data.startswith(start)),
            "svg+xml" * (b"<svg" in data[:2000]),
        )
        if not kind:
            raise ValueError("A picture is damaged, or is not a PNG, JPEG, GIF, WebP or SVG file.")
        digest = hashlib.sha256(data).hexdigest()[:24]
        if digest not in self.pictures:
            if len(data) > self._room:
                raise ValueError(
                    f"A picture was left out: they are past the limit of {MAX_PICTURES >> 20} MB in all."
                )
            self._room -= len(data)
            self.pictures[digest] = f"data:image/{kind};base64,{base64.b64encode(data).decode()}"
        return f"picture:{digest}"

    def _bytes(self, address: str) -> bytes:
        if address.startswith("data:"):
            head, _, data = address.partition(",")
            try:
                return (
                    base64.b64decode(unquote(data) + "==")
                    if head.endswith("base64")
                    else unquote(data).encode()
                )
            except (binascii.Error, ValueError):
                return b""
        shown = address[:200].replace("`", "")
        if re.match(r"(https?:)?//", address):
            raise ValueError(
                f"The picture at `{shown}` is on the web, and is not loaded. Paste it into the cell."
            )
        path = inside(unquote(address))
        alike = [
            name
            for name in self._files
            if PurePosixPath(name).name.casefold() == PurePosixPath(path).name.casefold()
        ]
        if path not in self._files and not alike:
            raise ValueError(
                f"The picture `{shown}` was not handed in, or is too large. "
                "Paste it into the cell, or submit one zip that holds it and the notebook."
            )
        return self._files[path if path in self._files else alike[0]]


def _as_address(kind: str, data: str) -> str:
    """A notebook holds an SVG as it is, and other pictures in base64."""
    return (
        f"data:{kind};base64,{base64.b64encode(data.encode()).decode() if kind == 'image/svg+xml' else data}"
    )
