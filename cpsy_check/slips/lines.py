"""What the student is told of an edit: its line, and never the edit."""

from collections.abc import Sequence

from cpsy_check.reading.statements import Statement
from cpsy_check.slips.search import Path, edited
from cpsy_check.verdict import Diagnosis, Kind


def line_diagnosis(statements: Sequence[Statement], path: Path, cases: str) -> Diagnosis:
    """`cases` are those that the edits make pass, in words."""
    places = sorted(set(edited([each.node for each in statements], path)[1]))
    quoted = []
    for root, line, place in places:
        cell = statements[root].cell
        code = cell.source.split("\n")[line - cell.first_line].strip()
        quoted.append(f"{place} {cell.label}, line {line}:\n    {code[:200]}")
    changes = "A small change or addition makes" if len(path) == 1 else "Two small changes make"
    text = "\n".join([f"{changes} {cases} pass.", *quoted])
    return Diagnosis(Kind.LINE, "Where to look", text, [line for _, line, _ in places])
