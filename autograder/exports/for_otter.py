"""An autograder zip made by Otter's own generator."""

import io
import json
import tempfile
import zipfile
from contextlib import chdir
from pathlib import Path

from otter.generate import main as generate

from autograder.course.keys import answer_key
from autograder.course.model import Assignment
from autograder.exports.in_kernel import MODULE, case_points
from autograder.exports.support import beside_notebook, case_files, case_path, write_files
from autograder.grade.key import AnswerKey
from autograder.release.zips import write_zip

TEST_FILE = """\
from otter.test_files import test_case

from {module} import Marks

OK_FORMAT = False
name = {name!r}
marks = Marks({path!r})
"""
TEST_CASE = """

@test_case(name={title!a}, points={points!r}, hidden={hidden})
def case_{index}(env):
    marks.require({index}, env)
"""


def write_otter_zip(assignment: Assignment, out: Path) -> Path:
    key = answer_key(assignment)
    support = beside_notebook(assignment)
    support |= _unpacked_library(support) | case_files(key)
    inputs = {f"tests/{name}.py": _test_file(key, name).encode() for name in key.checks} | {
        "otter_config.json": json.dumps({"show_hidden": key.hidden_visibility != "hidden"}).encode(),
        "requirements.txt": "\n".join(assignment.settings.requirements or key.packages).encode(),
    }
    with tempfile.TemporaryDirectory() as folder, chdir(folder):  # Otter takes files only from there
        write_files(Path(), support | inputs)
        generate(output_path="autograder.zip", files=list(support))
        with zipfile.ZipFile("autograder.zip") as archive:
            files = {name: archive.read(name) for name in sorted(archive.namelist())}
    return write_zip(out / f"{assignment.name}-otter.zip", files)


def _unpacked_library(support: dict[str, bytes]) -> dict[str, bytes]:
    """With this beside the notebook, the set-up cell has nothing to install."""
    [wheel] = [data for name, data in support.items() if name.endswith(".whl")]
    with zipfile.ZipFile(io.BytesIO(wheel)) as archive:
        return {name: archive.read(name) for name in archive.namelist() if ".dist-info/" not in name}


def _test_file(key: AnswerKey, name: str) -> str:
    check = key.checks[name]
    text = TEST_FILE.format(module=MODULE, name=name, path=case_path(key, name))
    for index, case in enumerate(check.cases):
        points = case_points(check, case.hidden) * case.weight
        text += TEST_CASE.format(title=case.title, points=points, hidden=case.hidden, index=index)
    return text
