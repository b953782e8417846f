"""A course of somebody else's: its package, its library, and when its answer key is built again."""

import io
import os
import subprocess
import sys
import zipfile

import nbclient
import nbformat
import pytest

from autograder.course import key_cache, sources
from autograder.course.keys import answer_key
from autograder.course.model import Course
from autograder.course.scaffold import new_course
from autograder.release.starter import solved, to_bytes
from autograder.release.student import student_files
from tests.autograder.gradebook.sample import edit, feedback, grades
from tests.toy import cpsy, write_files

LIBRARY = {
    "tools/__init__.py": b"",
    "tools/units.py": b"POWER = 2\n",
    "tools/plots.py": b"COLOUR = 'red'\n",
}


def hw1(root):
    return Course(root).assignment("hw1")


def wheel_in(files):
    ((name, data),) = [(name, data) for name, data in files.items() if name.endswith(".whl")]
    return name, zipfile.ZipFile(io.BytesIO(data)).namelist()


@pytest.fixture
def physics(tmp_path):
    new_course(tmp_path / "Physics 101")
    return tmp_path / "Physics 101"


@pytest.fixture
def with_library(physics):
    write_files(physics, LIBRARY)
    edit(physics / "solutions/course.toml", '# library = "course_tools"', 'library = "tools"')
    edit(
        physics / "solutions/hw1/hw1.py", "import numpy as np", "import numpy as np\nfrom tools import plots"
    )
    edit(
        physics / "solutions/hw1/hw1.py",
        "    squares = values**2",
        "    from tools.units import POWER\n    squares = values**POWER",
    )
    yield physics
    for name in [name for name in sys.modules if name.partition(".")[0] == "tools"]:
        del sys.modules[name]


def test_a_new_courses_zip_holds_nothing_of_ours(physics):
    files = student_files(hw1(physics))
    name, inside = wheel_in(files)
    assert name == "physics_student-1.0-py3-none-any.whl"
    assert {path.split("/")[0] for path in inside} == {
        "cpsy_check",
        "physics_student",
        "physics_student-1.0.dist-info",
    }
    assert b"cpsy_core" not in files["hw1.ipynb"] and b"cpsy_student" not in files["hw1.ipynb"]


def test_a_courses_library_reaches_students_workers_and_gradescope(with_library, tmp_path):
    files = student_files(hw1(with_library)) | {"hw1.ipynb": to_bytes(solved(hw1(with_library)))}
    assert set(LIBRARY) < set(wheel_in(files)[1])
    folder = write_files(tmp_path / "unzipped", files)
    notebook = nbclient.execute(nbformat.read(folder / "hw1.ipynb", 4), cwd=str(folder))
    assert "ready to submit" in notebook.cells[-1].outputs[0].data["text/plain"]
    said = cpsy("bundle", "--verify", "--out", tmp_path / "dist", course=with_library)
    assert "the reference 4 of 4 points" in said.stdout, said.stderr


def test_the_key_follows_its_data_files_and_the_library_code_that_it_uses(with_library):
    write_files(with_library, {"measured/rows.csv": b"1,2\n3,4\n", "solutions/hw1/notes.txt": b"A note"})
    path = with_library / "measured/rows.csv"
    case = f'    yield Case("measured", np.loadtxt({str(path)!r}, delimiter=","))\n    yield Case("many rows"'
    edit(with_library / "solutions/hw1/checks/root_mean_square.py", '    yield Case("many rows"', case)

    def is_kept(file, old, new):
        answer_key(hw1(with_library))
        edit(with_library / file, old, new)
        return key_cache.load(hw1(with_library)) is not None

    assert is_kept("tools/plots.py", "red", "blue")
    assert is_kept("solutions/course.toml", "[package]", "[late]\nper_day = 0.5\n[package]")
    assert not is_kept("tools/units.py", "2", "2.0")
    assert not is_kept("solutions/hw1/notes.txt", "A", "Another")
    assert not is_kept("measured/rows.csv", "3,4", "3,5")
    assert answer_key(hw1(with_library)).checks["root_mean_square"].cases[1].args[0][1, 1] == 5


def test_the_key_follows_the_versions_of_the_libraries_that_it_uses(physics, monkeypatch):
    answer_key(hw1(physics))
    version = sources._version
    monkeypatch.setattr(sources, "_version", lambda name: version(name) if name == "numpy" else "99")
    assert key_cache.load(hw1(physics))
    monkeypatch.setattr(sources, "_version", lambda name: "99")
    assert not key_cache.load(hw1(physics))


def test_an_edited_figure_or_prompt_grades_nobody_again(physics, tmp_path):
    write_files(tmp_path / "class", {"ada.ipynb": to_bytes(solved(hw1(physics)))})
    command = ["grade", "hw1", tmp_path / "class", "--out", tmp_path / "out"]
    assert "Graded 1 submission." in cpsy(*command, course=physics).stdout
    edit(physics / "solutions/hw1/hw1.py", "print(", "print('A figure', ")
    edit(physics / "solutions/hw1/hw1.py", "# # hw1", "# # Waves")
    assert "Graded 0 submissions, and kept 1" in cpsy(*command, course=physics).stdout
    assert "<h1>Waves" in feedback(tmp_path / "out", "ada")


def test_a_library_that_the_grader_lacks_is_named_and_costs_no_student(physics, tmp_path):
    edit(physics / "solutions/course.toml", '["numpy"] ', '["numpy", "not_here"]')
    notebook = to_bytes(solved(hw1(physics))).replace(b"    squares = ", b"    import not_here; squares = ")
    write_files(tmp_path, {"ada.ipynb": notebook})
    said = cpsy("grade", "hw1", tmp_path / "ada.ipynb", "--out", tmp_path / "out", course=physics)
    assert said.returncode == 1 and "-m pip install not_here" in said.stdout
    assert grades(tmp_path / "out")["ada"]["total"] == ""


@pytest.mark.parametrize(
    ("missing", "arguments"),
    [("torch", ["bundle", "hw5_convolution"]), ("otter", ["bundle", "hw2_generalization", "--otter"])],
)
def test_after_the_demos_install_a_command_says_how_to_get_the_rest(tmp_path, missing, arguments):
    (tmp_path / "installed-for-demo").touch()
    script = f"import sys; from autograder import cli; sys.prefix = {str(tmp_path)!r}; "
    script += f"sys.modules[{missing!r}] = None; cli.main()"
    command = [sys.executable, "-c", script, *arguments, "--out", tmp_path]
    said = subprocess.run(command, capture_output=True, text=True, env=os.environ).stderr
    assert f"needs {missing}" in said and "Run `make install`" in said and "Traceback" not in said
