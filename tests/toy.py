"""The toy course, and ways to make submissions for its assignment `toy`."""

import copy
import functools
import io
import json
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

from autograder.course.model import Course
from autograder.release.starter import solved, starter, to_bytes

TOY = Path(__file__).parent / "toy_course"
FULL_MARKS = (4, 4, 2)  # centre, standardise (which calls centre) and span


class ToyCopy:
    """A copy of the toy course that a test may edit."""

    def __init__(self, root):
        self.root = root
        shutil.copytree(TOY / "solutions", root / "solutions")

    @property
    def assignment(self):
        return Course(self.root).assignment("toy")

    def edit(self, name, old, new):
        path = self.root / "solutions" / name
        assert old in path.read_text()
        path.write_text(path.read_text().replace(old, new))


def cpsy(*arguments, course=TOY, **options):
    """The real command, in a process of its own."""
    command = [sys.executable, "-m", "autograder.cli", *(["--course", course] if course else []), *arguments]
    return subprocess.run(list(map(str, command)), capture_output=True, text=True, check=False, **options)


@functools.cache
def _document(make, name):
    return json.loads(to_bytes(make(Course(TOY).assignment(name))))


def code(source):
    return {"cell_type": "code", "source": source, "metadata": {}, "outputs": [], "execution_count": None}


def index_of(document, name):
    return next(
        i for i, cell in enumerate(document["cells"]) if "".join(cell["source"]).startswith(f"def {name}(")
    )


def notebook(*, blank=False, assignment="toy", first=(), last=(), **answers):
    """The solved or blank notebook as JSON, with some answers replaced and cells added at either end."""
    document = copy.deepcopy(_document(starter if blank else solved, assignment))
    for name, source in answers.items():
        document["cells"][index_of(document, name)]["source"] = source
    document["cells"] = [*map(code, first), *document["cells"], *map(code, last)]
    return document


def saved(document=None, **changes):
    return json.dumps(document or notebook(**changes), indent=1, ensure_ascii=False).encode()


def span_that(*lines):
    """A right `span` that first does something else."""
    body = [*lines, "return values.min(), values.max() - values.min()"]
    return "def span(values):\n" + "\n".join(f"    {line}" for line in body)


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return buffer.getvalue()


def write_files(folder, files):
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
    return folder
