"""One student's page: which questions it has, and on whose code."""

import hashlib
import random
import textwrap
from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field

from autograder.grade.key import AnswerKey
from autograder.quiz.bench import Bench
from autograder.quiz.listing import Listing
from autograder.quiz.questions import Asker, Kind, Question
from autograder.quiz.topics import Topic
from autograder.sandbox.pool import Sandbox

FEWEST, MOST = 3, 4
# The slip comes first, since the fewest functions can take one.
KINDS = (Kind.SLIP, Kind.CHANGE, Kind.RESULT, Kind.VARIABLE)
NEEDED = {Kind.SLIP, Kind.CHANGE, Kind.RESULT}
DRAFTS = 2  # at most. The first may have spent on a slip the one function that suits another kind
# What templates/quiz.html fits under its heading on A4 and on US Letter, in rows of code.
ROWS, COLUMNS = 57, 96
KEPT_FREE = 8  # rows, for each question that a page still needs


@dataclass
class Block:
    """One listing and its questions."""

    is_own: bool
    questions: list[Question]

    @property
    def listing(self) -> Listing:
        return self.questions[0].listing

    @property
    def has_slip(self) -> bool:
        return self.questions[0].kind == Kind.SLIP

    @property
    def rows(self) -> float:
        listing = self.listing
        code = ["; ".join(listing.imports), *listing.helpers, *listing.lines]
        return 2.2 + sum(_wrapped(line) for line in code) + sum(map(_rows, self.questions))


def _wrapped(line: str) -> int:
    indent = " " * (len(line) - len(line.lstrip()) + 4)
    return len(textwrap.wrap(line, COLUMNS, subsequent_indent=indent[: COLUMNS // 2], break_on_hyphens=False))


def _rows(question: Question) -> float:
    rows, width = 1, 0
    for name, value in question.given:  # as the browser wraps them: whole, where they can be
        size = len(name) + len(value) + 7
        if width and width + size > COLUMNS - 10:
            rows, width = rows + 1, 0
        rows, width = rows + size // (COLUMNS - 10), width + size
    if question.change:
        words = f"{question.value}{question.unchanged}" if question.kind == Kind.SLIP else question.change.new
        rows += 1 + (len(words) + 45) // COLUMNS
    return rows + 3.6


@dataclass
class Page:
    blocks: list[Block] = field(default_factory=list)

    @property
    def questions(self) -> list[Question]:
        return [question for block in self.blocks for question in block.questions]

    @property
    def code(self) -> str:
        """Printed on the page and in its key, so that a key from another run is noticed."""
        shown = [(q.listing.source, q.given, q.variable, q.value, q.answer) for q in self.questions]
        return hashlib.sha256(repr(shown).encode(errors="replace")).hexdigest()[:5].upper()


@dataclass(frozen=True)
class Composer:
    key: AnswerKey
    sandbox: Sandbox
    topics: Mapping[str, Topic]

    def page(self, own: Mapping[str, Listing], seed: str) -> Page:
        """`own` are the student's working answers. The references only make up the number."""
        best = Page()
        for number in range(DRAFTS):
            best = max(best, self._draft(own, f"{seed} {number}", KINDS), key=_worth)
            if _worth(best) == (FEWEST, FEWEST if own else 0, len(NEEDED)):
                break
        if len(best.questions) < FEWEST:  # a slip takes a whole function, and there may be only one
            best = max(best, self._draft(own, seed, KINDS[1:]), key=_worth)
        return best

    def _draft(self, own: Mapping[str, Listing], seed: str, kinds: tuple[Kind, ...]) -> Page:
        rng, page = random.Random(seed), Page()
        names = rng.sample(list(self.topics), len(self.topics))
        with ExitStack() as benches:

            def asker(listing: Listing) -> Asker:
                bench = benches.enter_context(Bench(self.key, self.sandbox, listing))
                return Asker(listing, bench, self.topics[listing.name].examples, rng)

            _fill(page, [asker(own[name]) for name in names if name in own], True, kinds, MOST)
            if len(page.questions) < FEWEST:
                shown = {block.listing.name for block in page.blocks}
                others = [asker(self.topics[name].reference) for name in names if name not in shown]
                _fill(page, others, False, kinds, FEWEST if page.blocks else MOST)
        rng.shuffle(page.blocks)
        return page


def _worth(page: Page) -> tuple[int, int, int]:
    """Enough questions, then enough on the student's own code, then every kind."""
    own = sum(len(block.questions) for block in page.blocks if block.is_own)
    return min(len(page.questions), FEWEST), min(own, FEWEST), len(NEEDED & {q.kind for q in page.questions})


def _fill(page: Page, askers: list[Asker], is_own: bool, kinds: tuple[Kind, ...], wanted: int) -> None:
    """One question of each kind. Then, if there are too few, any kind again, and at last guessable ones."""
    for is_strict, is_first in [(True, True), (True, False), (True, False), *[(False, False)] * FEWEST]:
        for kind in kinds:
            asked = [each.kind for each in page.questions]
            if len(asked) >= (wanted if is_first else FEWEST):
                return
            if kind not in asked or not (is_first or kind == Kind.SLIP):
                _add(page, askers, is_own, kind, is_strict)


def _add(page: Page, askers: list[Asker], is_own: bool, kind: Kind, is_strict: bool) -> None:
    blocks = {block.listing.name: block for block in page.blocks}
    room = (
        ROWS - KEPT_FREE * max(FEWEST - 1 - len(page.questions), 0) - sum(each.rows for each in page.blocks)
    )
    # A function with a slip is on the page once, or the two copies could be compared.
    with_slip = {block.listing.name for block in page.blocks if block.has_slip}
    shown = {name for block in page.blocks for name in block.listing.defines}
    counts = {name: len(block.questions) for name, block in blocks.items()}
    for asker in sorted(askers, key=lambda each: counts.get(each.listing.name, 0)):
        name, block = asker.listing.name, blocks.get(asker.listing.name)
        if asker.listing.defines & with_slip or (kind == Kind.SLIP and name in shown):
            continue
        if question := asker.ask(kind, is_strict):
            if block and _rows(question) <= room:
                return block.questions.append(question)
            if not block and (new := Block(is_own, [question])).rows <= room:
                return page.blocks.append(new)
