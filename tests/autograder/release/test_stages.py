"""A student zip holds nothing of later assignments, and all that its own and earlier notebooks need."""

import io
import json
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from autograder.course.model import Course
from autograder.grade.work import statements_of
from autograder.release.stages import earlier
from autograder.release.wheel import student_wheel
from tests.references import course
from tests.toy import TOY, cpsy, write_files

NAMES = ("hw2", "hw10", "project")
SETTINGS = b'format = 2\ntitle = "Stages"\nseed = 1\n[package]\nlibrary = "tools"\n'


@pytest.fixture(autouse=True)
def _forget_the_library():
    yield
    for name in [name for name in sys.modules if name.partition(".")[0] == "tools"]:
        del sys.modules[name]


def staged_course(root):
    """Each assignment has a module of the library to itself."""
    files = {"solutions/course.toml": SETTINGS}
    files |= {f"tools/{name}.py": b"" for name in ("__init__", "shared", "by_nobody", "behind_the_project")}
    for name in NAMES:
        imports = f"import numpy as np\nfrom tools import for_{name}, shared"
        master = (TOY / "solutions/other/other.py").read_text().replace("import numpy as np", imports)
        files[f"solutions/{name}/{name}.py"] = master.replace("each value", f"secret_of_{name}").encode()
        files[f"solutions/{name}/checks/cube.py"] = (TOY / "solutions/other/checks/cube.py").read_bytes()
        files[f"tools/for_{name}.py"] = f"# secret_of_{name}\n".encode()
    files["tools/for_project.py"] += b"from tools import behind_the_project"
    return write_files(root, files)


def unpacked(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    return files | next((unpacked(files[name]) for name in files if name.endswith(".whl")), {})


def test_each_zip_of_a_released_course_holds_only_its_own_and_earlier_assignments(tmp_path):
    root = staged_course(tmp_path / "course")
    assert cpsy("release", course=root).returncode == 0
    assert cpsy("bundle", "--out", tmp_path, course=root).returncode == 0
    wheels = set()
    for place, name in enumerate(NAMES):
        files = unpacked((tmp_path / f"{name}-student.zip").read_bytes())
        everything, shown = b"".join(files.values()), list(NAMES[: place + 1])
        assert [each for each in NAMES if f"secret_of_{each}".encode() in everything] == shown
        assert [each for each in NAMES if f"tools/_assignments/{each}/public_checks.json" in files] == shown
        assert [each for each in NAMES if f"tools/for_{each}.py" in files] == shown
        assert ("tools/behind_the_project.py" in files) == (name == "project")
        assert {"tools/shared.py", "tools/by_nobody.py"} < set(files)
        wheels |= {each for each in files if each.endswith(".whl")}
    assert len(wheels) == 3


def test_due_dates_decide_before_names_and_no_date_comes_last(tmp_path):
    root = staged_course(tmp_path)

    def before(name):
        return [each.name for each in earlier(Course(root).assignment(name))]

    (root / "solutions/project/assignment.toml").write_text("due = 2026-10-01T23:00:00-04:00")
    assert before("hw10") == ["project", "hw2"]
    (root / "solutions/hw10/assignment.toml").write_text("due = 2026-10-02T01:00:00Z")  # two hours sooner
    assert (before("hw10"), before("hw2")) == ([], ["hw10", "project"])


def test_a_half_written_later_assignment_stops_nothing(tmp_path):
    root = staged_course(tmp_path)
    (root / "solutions/project/project.py").write_text("from tools import for_project\ndef oops(:\n")
    first = Course(root).assignment("hw2")
    assert "tools/for_project.py" not in unpacked(student_wheel(first.course, up_to=first)[1])


def test_this_courses_starters_find_all_their_imports_in_their_own_wheel(tmp_path):
    """Today's, and those that were released with other import paths."""
    old = zipfile.ZipFile(Path(__file__).parents[2] / "released/7270922/starters.zip")
    imports = {}
    for name, assignment in course().assignments.items():
        write_files(tmp_path / name, unpacked(student_wheel(course(), up_to=assignment)[1]))
        sources = [cell.source for cell in assignment.master.cells]
        if f"{name}.ipynb" in old.namelist():
            sources += ["".join(cell["source"]) for cell in json.loads(old.read(f"{name}.ipynb"))["cells"]]
        statements = [each for source in sources for each in statements_of(source)]
        imports[name] = [each.source for each in statements if each.source.startswith("from cpsy_core")]
        assert imports[name]
    assert not (tmp_path / "hw1_training/cpsy_core/plots/attention.py").exists()
    script = f"""
import os, sys
for name, lines in {imports!r}.items():
    sys.path[0] = os.path.abspath(name)
    exec("\\n".join(lines), {{}})
    for module in [sys.modules.pop(each) for each in list(sys.modules) if each.startswith("cpsy_core")]:
        assert "cpsy_check" in (path := getattr(module, "__file__", "cpsy_check")) or name in path, path
"""
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
