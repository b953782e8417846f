import io
import shutil
import subprocess
import sys
import zipfile
from dataclasses import replace
from email import message_from_bytes

import numpy as np
import pytest
from wheel.wheelfile import WheelFile

from autograder.course.keys import answer_key
from autograder.course.model import ENGINE
from autograder.release import student
from autograder.release.public import differences, public_checks
from autograder.release.student import release, stale, student_files
from autograder.release.wheel import student_wheel
from cpsy_check.cases import Outcome
from cpsy_check.values import plain
from cpsy_core.resources import PACKAGE, shipped_folder

CHECKS_IN_WHEEL = "cpsy_core/_assignments/toy/public_checks.json"
CHANGED = ["the public checks of `centre` have changed"]


def with_centre(public, check_changes=None, **case_changes):
    check = public.checks["centre"]
    check = replace(check, cases=[replace(check.cases[0], **case_changes)], **(check_changes or {}))
    return replace(public, checks=public.checks | {"centre": check})


def test_release_follows_the_master_and_ignores_hidden_cases_and_the_seed(toy):
    assert stale(toy.assignment) == [
        "assignments/toy/toy.ipynb: it is missing.",
        "assignments/toy/public_checks.json: it is missing.",
    ]
    release(toy.assignment)
    toy.edit("course.toml", "seed = 7", "seed = 8")
    toy.edit("toy/checks/span.py", "many values", "lots of values")
    assert stale(toy.assignment) == []

    toy.edit("toy/toy.py", "Subtract each", "Take away each")
    toy.edit("toy/checks/centre.py", "90.0", "91.0")
    assert stale(toy.assignment) == [
        "assignments/toy/toy.ipynb: it is not the starter that the master gives.",
        "assignments/toy/public_checks.json: the public checks of `centre` have changed.",
        "assignments/toy/public_checks.json: the notebook's text or the settings have changed.",
    ]
    # The zip is made from the course, whatever has been released.
    assert b"Take away each" in student_files(toy.assignment)["toy.ipynb"]
    release(toy.assignment)
    assert stale(toy.assignment) == []


def test_files_from_another_machine_are_left_alone(released):
    public = public_checks(released)
    nudged = with_centre(public, expected=public.checks["centre"].cases[0].expected * (1 + 1e-12))
    assert nudged.to_bytes() != public.to_bytes()
    notebook, checks = released.released / "toy.ipynb", released.released / "public_checks.json"
    contents = {checks: nudged.to_bytes(), notebook: notebook.read_bytes().replace(b"\n", b"\r\n")}
    for path, content in contents.items():
        path.write_bytes(content)
    release(released)
    assert stale(released) == []
    assert {path: path.read_bytes() for path in contents} == contents


def test_real_changes_to_a_check_are_stale(released):
    public = public_checks(released)
    case = public.checks["centre"].cases[0]
    other_value = {"one grand mean": Outcome(value=case.mistakes["one grand mean"].value + 1)}
    for changed in (
        with_centre(public, expected=case.expected * 1.01),
        with_centre(public, args=(case.args[0] + 1,)),
        with_centre(public, kwargs={"axis": 0}),
        with_centre(public, title="another"),
        with_centre(public, mistakes={}),
        with_centre(public, mistakes=case.mistakes | other_value),
        with_centre(public, {"rtol": 0.1}),
        with_centre(public, {"hints": {}}),
    ):
        assert differences(changed.to_bytes(), public) == CHANGED


def test_outputs_that_the_measure_calls_equal_are_not_stale(released):
    public = public_checks(released)
    expected = public.checks["centre"].cases[0].expected
    either_sign = {"measure": "def measure(output, case):\n    return abs(output)"}
    fresh = with_centre(public, either_sign)
    assert differences(with_centre(public, either_sign, expected=-expected).to_bytes(), fresh) == []
    assert differences(with_centre(public, either_sign, expected=2 * expected).to_bytes(), fresh) == CHANGED


@pytest.mark.parametrize(
    "content", [b"", b"<<<<<<< HEAD", b"[]", b'{"checks": {"centre": 1}}', b'{"checks": 1}']
)
def test_a_damaged_file_is_stale(released, content):
    assert differences(content, public_checks(released)) == ["it cannot be read"]


def test_large_public_checks_get_a_warning(released, monkeypatch, caplog):
    stale(released)
    assert not caplog.text
    monkeypatch.setattr(student, "BUDGET", 1000)
    stale(released)
    assert "smaller public cases" in caplog.text


def test_the_wheel_is_valid_and_holds_only_what_students_may_have(released, tmp_path):
    name, data = student_wheel(released.course)
    (tmp_path / name).write_bytes(data)
    with WheelFile(tmp_path / name) as wheel:  # which checks each file against RECORD
        files = {path: wheel.read(path) for path in wheel.namelist()}
    about = name.removesuffix("-py3-none-any.whl") + ".dist-info"
    assert about.startswith("cpsy_student-")
    assert {path.split("/")[0] for path in files} == {"cpsy_check", "cpsy_core", about}
    assert [path for path in files if "_assignments" in path or "pycache" in path] == [CHECKS_IN_WHEEL]
    # The toy course is of format 1, so it gets the old import paths, and nothing else of our library.
    ours = {path for path in files if path.startswith("cpsy_core/")}
    assert ours == {"cpsy_core/__init__.py", "cpsy_core/_old_paths.py", CHECKS_IN_WHEEL}
    requirements = message_from_bytes(files[f"{about}/METADATA"]).get_all("Requires-Dist")
    assert requirements == ["numpy>=2"]

    shipped = files[CHECKS_IN_WHEEL]
    assert b"column_means" not in shipped and b"It is one" not in shipped
    for check in answer_key(released).checks.values():
        for case in check.cases:
            encoded = plain.dumps(np.asarray(case.args[0])).split(b'"')[-2]
            assert (encoded in shipped) == (not case.hidden)


def test_a_staff_install_ships_the_checks_of_the_chosen_course_alone(released, tmp_path):
    for package in (ENGINE, ENGINE.parent / "cpsy_check", PACKAGE):
        shutil.copytree(package, tmp_path / package.name)
    shutil.copytree(released.course.solutions, tmp_path / "cpsy_course" / "solutions")
    shutil.copytree(released.released, tmp_path / "cpsy_core" / "_assignments" / "toy")
    shutil.copytree(shipped_folder("datasets"), tmp_path / "cpsy_core" / "_datasets")
    shutil.copytree(released.course.solutions, tmp_path / "unreleased" / "solutions")
    for course in ("cpsy_course", "unreleased"):  # of format 1, and with a use for our library
        (tmp_path / course / "solutions/toy/findings.py").write_text("from cpsy_core import data")
    script = """
from pathlib import Path
from autograder.course.model import Course
from autograder.release.wheel import student_wheel
Path("builtin.zip").write_bytes(student_wheel(Course())[1])
Path("another.zip").write_bytes(student_wheel(Course(Path("unreleased")))[1])
"""
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
    builtin = set(zipfile.ZipFile(tmp_path / "builtin.zip").namelist())
    another = set(zipfile.ZipFile(tmp_path / "another.zip").namelist())
    assert builtin - another == {CHECKS_IN_WHEEL}
    assert "cpsy_core/_datasets/registry.txt" in another


def test_the_zip_of_an_unreleased_assignment_is_complete_and_reproducible(released, monkeypatch):
    other = released.course.assignment("other")
    files = student_files(other)
    wheel_name = student_wheel(released.course)[0]
    assert set(files) == {"other.ipynb", wheel_name, "README.txt"}
    names = zipfile.ZipFile(io.BytesIO(files[wheel_name])).namelist()
    assert [name for name in names if "_assignments" in name] == [CHECKS_IN_WHEEL.replace("toy", "other")]
    assert not other.released.exists()
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "1000000000")  # the clock that the wheel library reads
    assert student_files(other) == files
