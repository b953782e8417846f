"""The first cell, in a virtual environment that has the libraries but neither of our packages."""

import os
import shutil
import subprocess
import venv
import zipfile
from pathlib import Path

import nbclient
import nbformat
import pytest

from autograder.course.model import Course
from autograder.release.starter import solved, starter, to_bytes
from autograder.release.student import release, student_files
from autograder.release.wheel import student_wheel
from tests.autograder.release.test_stages import staged_course
from tests.toy import write_files

RELEASED = Path(__file__).parents[2] / "released/7270922"
INSTALLING = "Installing the course's package"


class Laptop:
    def __init__(self, root):
        self.folder = root / "work"
        self.folder.mkdir()
        venv.create(root / "venv", symlinks=True)
        self.python = root / "venv" / "bin" / "python"
        (self.packages,) = root.glob("venv/lib/*/site-packages")
        libraries = root / "libraries"
        libraries.mkdir()
        for path in Path(nbformat.__file__).parents[1].iterdir():
            if not path.name.startswith(("cpsy", "autograder", "nbgrader", "otter")):
                (libraries / path.name).symlink_to(path)
        (self.packages / "libraries.pth").write_text(str(libraries))

    def run(self, assignment, before="", after="", **variables):
        return self.script("\n".join([before, starter(assignment).cells[1].source, after]), **variables)

    def script(self, script, **variables):
        environment = os.environ | {"PIP_NO_INDEX": "1", "PYTHONPATH": ""} | variables
        command = [self.python, "-c", script]
        done = subprocess.run(command, cwd=self.folder, env=environment, capture_output=True, text=True)
        return done.stdout + "".join(done.stderr.partition("SetUpStopped: ")[1:]) or done.stderr


@pytest.fixture
def laptop(tmp_path):
    if os.name == "nt":
        pytest.skip("It borrows the libraries through symbolic links.")
    return Laptop(tmp_path)


def wheel_of(assignment):
    return next((name, data) for name, data in student_files(assignment).items() if name.endswith(".whl"))


def test_with_no_package_it_says_what_to_put_where(laptop, released):
    name, data = student_wheel(released.course)
    (laptop.folder / name).write_bytes(data[:1000])  # a download that was cut short
    assert f"Put it in the folder {laptop.folder}, then run" in laptop.run(released)
    on_colab = "import sys; sys.modules['google.colab'] = sys"
    assert "Click the folder icon on the left, upload" in laptop.run(released, before=on_colab)

    (laptop.folder / name).write_bytes(data)
    assert "needs the course's package for other" in laptop.run(released.course.assignment("other"))


def test_a_bad_address_is_named(laptop, toy, mock_host):
    toy.edit("course.toml", "seed = 7", f'seed = 7\npackage_url = "{mock_host.address}/a.whl"')
    assert f"downloaded from {mock_host.address}/a.whl (HTTP Error 404" in laptop.run(toy.assignment)
    mock_host.replies["/a.whl"] = (200, b"<html>Please log in</html>")
    assert "is not a package for this notebook" in laptop.run(toy.assignment)


@pytest.mark.notebook
def test_the_notebook_alone_installs_from_the_address_and_then_works_offline(laptop, toy, mock_host):
    settings = f'seed = 7\npackage_url = "{mock_host.address}/a.whl"\nenvironment = {{ GREETING = "héllo" }}'
    toy.edit("course.toml", "seed = 7", settings)
    mock_host.replies["/a.whl"] = (200, wheel_of(toy.assignment)[1])
    after = "import os, importlib.util as u; print(os.environ['GREETING'], u.find_spec('autograder'))"
    output = laptop.run(toy.assignment, after=after)
    assert INSTALLING in output and output.endswith("Ready for toy.\nhéllo None\n")
    assert laptop.run(toy.assignment) == "Ready for toy.\n"
    mock_host.replies.clear()
    assert laptop.run(toy.assignment) == "Ready for toy.\n"


@pytest.mark.notebook
def test_an_outdated_package_is_replaced_without_a_restart(laptop, released):
    name, data = student_wheel(released.course)
    (laptop.folder / name).write_bytes(data)
    assert INSTALLING in laptop.run(released)

    other = released.course.assignment("other")
    (laptop.folder / name.replace(".whl", " (1).whl")).write_bytes(wheel_of(other)[1])
    before = "import cpsy_check.cases as old"
    after = "import cpsy_check.cases as new; print(new is old)"
    output = laptop.run(other, before, after)
    assert INSTALLING in output and output.endswith("Ready for other.\nFalse\n")
    assert (laptop.packages / "cpsy_core/_assignments/other/public_checks.json").is_file()
    assert laptop.run(released) == "Ready for toy.\n"


@pytest.mark.notebook
def test_of_two_packages_with_one_date_the_later_version_is_taken(laptop, toy):
    wheels = {"0.2.0": wheel_of(toy.assignment)[1]}
    toy.edit("course.toml", '"numpy>=2"', '"numpy>=999"')
    wheels |= dict.fromkeys(["0.0.9", "0.1.0", "0.1.1"], wheel_of(toy.assignment)[1])
    for version, data in wheels.items():
        path = laptop.folder / f"cpsy_student-{version}-py3-none-any.whl"
        path.write_bytes(data)
        os.utime(path, (0, 0))
    assert laptop.run(toy.assignment).endswith("Ready for toy.\n")


@pytest.mark.notebook
def test_a_failed_install_shows_why(laptop, toy):
    toy.edit("course.toml", '"numpy>=2"', '"numpy>=999"')
    name, data = wheel_of(toy.assignment)
    (laptop.folder / name).write_bytes(data)
    output = laptop.run(toy.assignment, PIP_FIND_LINKS="")
    assert "could not be installed" in output and "numpy>=999" in output


@pytest.mark.parametrize(
    ("make", "verdict"), [(starter, "look at these before"), (solved, "ready to submit")]
)
def test_run_all_on_the_unpacked_zip_reaches_the_end_and_staff_install_nothing(
    released, tmp_path, make, verdict
):
    notebook = make(released)
    for name, data in (student_files(released) | {"toy.ipynb": to_bytes(notebook)}).items():
        (tmp_path / name).write_bytes(data)
    nbclient.execute(notebook, cwd=str(tmp_path))  # raises at the first error
    assert [output.text for output in notebook.cells[1].outputs] == ["Ready for toy.\n"]
    assert verdict in notebook.cells[-1].outputs[0].data["text/plain"]
    assert len(list(tmp_path.iterdir())) == 3


@pytest.mark.parametrize(("system", "machine"), [("darwin", "x86_64"), ("win32", "ARM64")])
def test_a_computer_that_cannot_have_torch_is_sent_to_colab(laptop, toy, system, machine):
    toy.edit("course.toml", '"numpy>=2"', '"torch>=999"')
    name, data = wheel_of(toy.assignment)
    (laptop.folder / name).write_bytes(data)
    imports = "import importlib.metadata, platform, subprocess, sys, tempfile, urllib.request"
    pretend = f"{imports}; sys.platform, platform.machine = {system!r}, lambda: {machine!r}"
    output = laptop.run(toy.assignment, pretend, PIP_FIND_LINKS="")
    assert "Work in Google Colab instead" in output and "connection" not in output


@pytest.mark.notebook
def test_without_otter_the_checks_and_the_export_work(laptop, released):
    write_files(laptop.folder, student_files(released) | {"toy.ipynb": to_bytes(solved(released))})
    code = [cell.source for cell in solved(released).cells[2:] if cell.cell_type == "code"]
    last = "print(grader.check_all().total, grader.check_submission().title); grader.export()"
    output = laptop.run(released, after="\n".join([*code, last]))
    assert "2.5 `toy.ipynb`, saved just now: ready to submit" in output
    (path,) = laptop.folder.glob("toy_*.zip")
    assert zipfile.ZipFile(path).read("toy.ipynb") == to_bytes(solved(released))


@pytest.mark.notebook
def test_a_released_starter_installs_todays_package(laptop, tmp_path):
    course = Course(shutil.copytree(RELEASED / "course", tmp_path / "course"))
    name, data = wheel_of(course.assignment("toy"))
    (laptop.folder / name).write_bytes(data)
    cells = nbformat.read(RELEASED / "begun.ipynb", 4).cells
    code = [cell.source for cell in cells if cell.cell_type == "code"]
    assert "passes 1 of 1" in laptop.script("\n".join([*code[:3], "print(grader.check('centre'))"]))


@pytest.mark.notebook
@pytest.mark.parametrize("order", [("hw2", "hw10"), ("hw10", "hw2")])
def test_two_stages_work_side_by_side_in_either_order(laptop, tmp_path, order):
    """The library is changed between the two zips, so each notebook's own wheel has to be installed."""
    root, wheels = staged_course(tmp_path / "course"), {}
    for name in ("hw2", "hw10"):
        (root / "tools/shared.py").write_text(f"MADE_FOR = {name!r}")
        release(Course(root).assignment(name))
        wheels[name] = wheel_of(Course(root).assignment(name))

    def run(name):
        after = f"from tools import shared, for_{name}; print(shared.MADE_FOR)"
        return laptop.run(Course(root).assignment(name), after=after)

    for name in order:
        path = write_files(laptop.folder, dict([wheels[name]])) / wheels[name][0]
        os.utime(path, (0, 0))  # as from a zip
        assert run(name).endswith(f"Ready for {name}.\n{name}\n")
    assert run(order[0]).endswith(f"Ready for {order[0]}.\n{order[0]}\n")
    for path in laptop.folder.glob("*.whl"):
        path.unlink()
    for name in order:
        assert run(name) == f"Ready for {name}.\n{order[0]}\n"


@pytest.mark.notebook
def test_a_released_starter_works_with_a_later_package_alone(laptop, tmp_path):
    root = shutil.copytree(RELEASED / "course", tmp_path / "course")
    (root / "solutions/toy/assignment.toml").write_text("due = 2020-01-01T12:00:00Z")
    (later,) = [each for each in Course(root).assignments.values() if each.name != "toy"]
    write_files(laptop.folder, dict([wheel_of(later)]))
    code = [c.source for c in nbformat.read(RELEASED / "begun.ipynb", 4).cells if c.cell_type == "code"]
    assert "passes 1 of 1" in laptop.script("\n".join([*code[:3], "print(grader.check('centre'))"]))
