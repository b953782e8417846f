"""Read a CSV file as Canvas, Gradescope or a spreadsheet program saves it."""

import csv
import io
import re
from dataclasses import dataclass
from pathlib import Path

from autograder.errors import StaffError

RESAVE = 'Save it as "CSV UTF-8".'


@dataclass(frozen=True)
class Row:
    place: str  # the file and line, for messages
    cells: dict[str, str]  # by heading

    def get(self, *headings: str) -> str:
        """The first cell under any of these headings, whatever their case and spacing."""
        cells = {_plain(heading): cell for heading, cell in self.cells.items()}
        return next(filter(None, (cells.get(_plain(heading)) for heading in headings)), "")

    def identifier(self, *headings: str) -> str:
        text = self.get(*headings)
        if re.fullmatch(r"\d([.,]\d+)?E\+\d+", text):
            raise StaffError(
                f"{self.place}: a spreadsheet program has shortened an ID to {text}. "
                "Download the file again, or format that column as text before you save."
            )
        return re.sub(r'^="(.*)"$|^\'(\d+)$|^(\d+)\.0+$', r"\1\2\3", text)


def read_rows(path: Path) -> list[Row]:
    data = path.read_bytes()
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise StaffError(f"{path} is a workbook, not a CSV file. {RESAVE}")
    try:
        text = re.sub(r"\Asep=.", "", data.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise StaffError(f"{path} is not UTF-8 text. {RESAVE}") from None
    first_line = next(iter(text.strip().splitlines()), "")
    delimiter = max(",;\t", key=re.sub(r'"[^"]*"', "", first_line).count)
    reader = csv.reader(
        io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True, strict=True
    )
    try:
        lines = [
            (reader.line_num, [cell.strip() for cell in line]) for line in reader if "".join(line).strip()
        ]
    except csv.Error as error:
        raise StaffError(f"{path}:{reader.line_num}: this is not valid CSV: {error}.") from None
    if len(lines) < 2:
        raise StaffError(f"{path} needs a line of headings, and a line for each student.")
    headings = lines[0][1]
    for number, cells in lines:
        if any(cells[len(headings) :]):
            raise StaffError(
                f"{path}:{number}: there are more cells than headings. Put quotes around a comma."
            )
    return [Row(f"{path}:{number}", dict(zip(headings, cells))) for number, cells in lines[1:]]


def _plain(heading: str) -> str:
    return re.sub(r"[\s_-]", "", heading).casefold()
