"""The markers of a solution in a master's cell, and the cell with and without its solutions."""

import ast
import re
import textwrap
from collections.abc import Iterator
from contextlib import suppress

from autograder.errors import StaffError
from cpsy_check.reading.cells import parse

BEGIN, STARTER, END = "### BEGIN SOLUTION", "### STARTER", "### END SOLUTION"
CODE_STUB = "# YOUR CODE HERE\nraise NotImplementedError"
ONE_LINE = re.compile(r"(?P<indent>\s*)(?P<code>[^#\s].*?)\s*#\s*SOLUTION\s*", re.I)
LOOKS_LIKE_MARKER = re.compile(
    r"(BEGIN|END) (SOLUTION|PROMPT|HIDDEN TESTS|MARK SCHEME|TEST CONFIG)"
    r"|^#+\s*((?i:(begin|end|start)[\W_]*sol\w*)|[A-Z]+[ _]SOLUTIONS?|(BEGIN|END)[ _][A-Z]+)\W*$"
    r"|(^|\S\s*)#+\s*(SOLUTIONS?\b|SOLN\b|HIDDEN$|SEED$)|^\W*(<strong>|<b>|\*\*)SOLUTION\b|^#+ *@?solution *$"
)


def has_solution(source: str) -> bool:
    return BEGIN in source or any(map(ONE_LINE.fullmatch, source.split("\n")))


def check_markers(source: str, is_code: bool, where: str, first_line: int) -> None:
    """nbgrader and Otter leave the answer in, without a word, when a marker is misspelt."""
    opened, is_starter = 0, False
    for number, line in enumerate(source.split("\n"), start=first_line):
        marker, at = line.strip(), f"{where}:{number}"
        if marker == BEGIN:
            if opened:
                raise StaffError(f"{at}: the {BEGIN} of line {opened} has not ended yet.")
            opened = number
        elif marker in (END, STARTER):
            if not opened:
                raise StaffError(f"{at}: this {marker} has no {BEGIN} before it.")
            opened, is_starter = (opened, True) if marker == STARTER else (0, False)
        elif is_starter:
            if marker and not marker.startswith("#"):
                raise StaffError(f"{at}: the lines below {STARTER} are comments, which students get as code.")
        elif is_code and ONE_LINE.fullmatch(line):
            if not opened and not one_line_blank(line):
                raise StaffError(
                    f"{at}: `# SOLUTION` blanks a statement of one line. For more, use `{BEGIN}` and `{END}`."
                )
        elif LOOKS_LIKE_MARKER.search(marker) and not (opened and not re.search("BEGIN|END", marker, re.I)):
            raise StaffError(
                f"{at}: write exactly `{BEGIN}` or `{END}`, on a line of its own. "
                "`cpsy import` reads the markers of Otter and nbgrader."
            )
    if opened:
        raise StaffError(f"{where}:{opened}: this {BEGIN} has no {END} in its cell.")


def one_line_blank(line: str) -> str:
    """What students get for a line that ends in `# SOLUTION`. Empty if it is no whole statement."""
    found = ONE_LINE.fullmatch(line)
    with suppress(SyntaxError):
        match parse(found["code"]).body if found else []:
            case [
                ast.Assign(value=value)
                | ast.AnnAssign(value=ast.expr() as value)
                | ast.AugAssign(value=value)
            ] if found:
                start = found["code"].encode()[: value.col_offset].decode().rstrip("( ")
                return f"{found['indent']}{start} ..."
            case [ast.Return()] if found:
                return f"{found['indent']}return ..."
            case [_] if found:
                return f"{found['indent']}..."
    return ""


def _parts(source: str) -> Iterator[tuple[int, str, str]]:
    """Each line's number and text, and whether it is "given", a "marker", "secret" or for the "starter"."""
    state = "given"
    for number, line in enumerate(source.split("\n"), start=1):
        if line.strip() in (BEGIN, STARTER, END):
            state = {BEGIN: "secret", STARTER: "starter", END: "given"}[line.strip()]
            yield number, line, "marker"
        else:
            yield number, line, state


def blank(source: str, stub: str = CODE_STUB) -> str:
    lines, indent, needs_stub = [], "", False
    for _, line, part in _parts(source):
        if part == "given":
            lines.append(one_line_blank(line) or line)
        elif part == "starter":
            lines.append(re.sub(r"^(\s*)# ?", r"\1", line).rstrip())
        elif line.strip() == BEGIN:
            indent, needs_stub = line[: line.index("#")], True
        elif line.strip() == STARTER:
            needs_stub = False
        elif line.strip() == END and needs_stub:
            lines.append(textwrap.indent(stub, indent))
    return "\n".join(lines)


def solved(source: str) -> str:
    kept = [line for _, line, part in _parts(source) if part in ("given", "secret")]
    return "\n".join(
        found["indent"] + found["code"] if (found := ONE_LINE.fullmatch(line)) else line for line in kept
    )


def secret_lines(source: str) -> dict[int, str]:
    """Those that students do not get, by number."""
    return {
        number: line
        for number, line, part in _parts(source)
        if part == "secret" or (part == "given" and ONE_LINE.fullmatch(line))
    }
