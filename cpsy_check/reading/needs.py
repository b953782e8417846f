"""The statements that an answer needs, found by following names."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from cpsy_check.reading.cells import Unreadable, locate
from cpsy_check.reading.program import Program
from cpsy_check.reading.statements import ParsedCell, Statement
from cpsy_check.verdict import Status

MAX_LOOKUPS = 100_000
AT_END = -1
LOOK_UP_ANY_NAME = {"eval", "exec", "globals"}


@dataclass(frozen=True)
class Plan:
    statements: list[Statement] = field(default_factory=list)  # in the notebook's order
    answer: Statement | None = None
    status: Status | None = None  # when there is nothing to run
    problem: str = ""
    helpers: list[str] = field(default_factory=list)  # other exercises that the answer uses
    notes: list[str] = field(default_factory=list)
    suspicions: list[str] = field(default_factory=list)  # worth saying only if the answer fails
    is_untouched: bool = False
    text_cell: str = ""  # the one that holds its code
    is_replay: bool = False  # see replay.py
    ends_cells: bool = False  # at an error, as IPython does
    is_in_place: bool = False  # see places.py
    code: str = ""  # what the student wrote, when that is no one statement


def dependencies(
    program: Program,
    answer: Statement,
    name: str,
    provided: Collection[str],
    starts: Sequence[tuple[Statement, int]],
) -> tuple[set[Statement], set[str]]:
    """Follow names from `starts`. A function's globals are looked up at the moment when it is used."""
    needed: set[Statement] = set()
    names: set[str] = set()
    seen: set[tuple[Statement, int]] = set()
    pending = list(starts)
    lookups = 0

    def sources(read: str, moment: int) -> list[Statement]:
        nonlocal lookups
        lookups += 1 + len(program.touching[read])
        if lookups > MAX_LOOKUPS:
            raise Unreadable(
                f"`{name}` depends on too many top-level statements. Delete what it does not need."
            )
        names.add(read)
        if read in provided:
            return []
        if read in LOOK_UP_ANY_NAME and not program.touching[read]:
            return [source for other in program.plain_names() for source in sources(other, moment)]
        earlier = program.value_before(read, moment) if moment != AT_END else []
        # With cells out of order, a name can be defined below its use.
        return earlier or program.value_at_end(read, answer)

    while pending:
        statement, moment = item = pending.pop()
        if item in seen:
            continue
        seen.add(item)
        position = program.position[statement]
        if statement not in needed or moment == AT_END:
            for source in (source for read in statement.reads_now for source in sources(read, position)):
                pending.append((source, position))
                if moment == AT_END:
                    pending.append((source, AT_END))
        needed.add(statement)
        pending += [(source, moment) for read in statement.reads_later for source in sources(read, moment)]
    return needed, names


def does_not_parse(parsed: ParsedCell, name: str = "") -> str:
    cell = parsed.cell
    where = locate([cell], cell.label, parsed.error_line) or cell.label
    code = f"The code that defines `{name}`" if name else "Some code"
    return f"{code} does not parse, at {where}\nSyntaxError: {parsed.syntax_error}"
