"""Read a CSV file as an LMS or a spreadsheet program saves it."""

import csv
import io
import re
import unicodedata
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from autograder.errors import StaffError

RESAVE = 'Save it as "CSV UTF-8".'
BLACKBOARD = 'If it is from Blackboard, you can download it with the delimiter "Comma" instead.'
MOVE = "Delete it, or move it below them if it is a student's."


@dataclass(frozen=True)
class Row:
    place: str  # the file and line, for messages
    cells: dict[str, str]  # by heading

    def get(self, *headings: str) -> str:
        """The first cell under any of these headings, whatever their case and spacing."""
        cells = {_plain(heading): cell for heading, cell in self.cells.items()}
        return next(filter(None, (cells.get(_plain(heading)) for heading in headings)), "")

    def has(self, pattern: str) -> bool:
        return any(re.fullmatch(pattern, heading, re.I) for heading in self.cells)

    def identifier(self, *headings: str) -> str:
        text = self.get(*headings).removeprefix("#")  # as Brightspace writes them
        if re.fullmatch(r"\d([.,]\d+)?E\+\d+", text):
            raise StaffError(
                f"{self.place}: a spreadsheet program has shortened an ID to {text}. "
                "Download the file again, or format that column as text before you save."
            )
        return re.sub(r'^="(.*)"$|^\'(\d+)$|^(\d+)\.0+$', r"\1\2\3", text)


def read_rows(path: Path, expected: Collection[str]) -> list[Row]:
    """The line of headings is the first with the most of `expected`. A title above it is passed over."""
    lines = io.StringIO(_text(path), newline="").readlines()
    known = set(map(_plain, expected))
    counts = [len(known & set(map(_plain, re.split('[,;\t"]', line)))) for line in lines]
    if not any(counts):
        raise StaffError(f"{path} needs a line of headings. It has none of these: {', '.join(expected)}.")
    top = counts.index(max(counts))
    delimiter = max(",;\t", key=re.sub(r'"[^"]*"', "", lines[top]).count)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        table = [(reader.line_num, list(map(str.strip, line))) for line in reader if "".join(line).strip()]
    except csv.Error as error:
        raise StaffError(f"{path}:{reader.line_num}: this is not valid CSV: {error}.") from None
    headings, rows = list[str](), []
    for number, cells in table:
        if number <= top:
            # Anything but a title may be a student, whom sorting has moved above the headings.
            if sum(map(bool, cells)) > 1 or delimiter not in lines[top]:
                raise StaffError(f"{path}:{number}: this is above the headings, on line {top + 1}. {MOVE}")
        elif not headings:
            headings = cells
        elif any(cells[len(headings) :]):
            raise StaffError(f"{path}:{number}: there are more cells than headings. Put commas in quotes.")
        else:
            rows.append(Row(f"{path}:{number}", dict(zip(headings, cells))))
    if not rows:
        raise StaffError(f"{path} lists nobody below its headings.")
    return rows


def _text(path: Path) -> str:
    data = path.read_bytes()
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise StaffError(f"{path} is a workbook, not a CSV file. {RESAVE}")
    try:
        return re.sub(r"\Asep=.", "", data.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise StaffError(f"{path} is not UTF-8 text. {RESAVE} {BLACKBOARD}") from None


def _plain(heading: str) -> str:
    return re.sub(r"[\s_-]", "", unicodedata.normalize("NFKC", heading)).casefold()
