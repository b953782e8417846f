"""What `cpsy new` writes."""

import builtins
import json
import keyword
import re
import secrets
from pathlib import Path
from string import Template

from autograder.course.model import Assignment, Course
from autograder.course.settings import package_name
from autograder.errors import StaffError

TEMPLATES = Path(__file__).parent / "templates"
TAKEN_NAMES = {*keyword.kwlist, *vars(builtins), "np", "grader", "student", "total"}


def new_course(folder: Path) -> list[Path]:
    return [new_settings(folder), *new_assignment(Course(folder), "hw1")]


def new_settings(folder: Path) -> Path:
    settings = folder / "solutions" / "course.toml"
    title = json.dumps(folder.resolve().name, ensure_ascii=False)
    _create(
        settings,
        _filled(
            "course.toml",
            title=title,
            package=package_name(folder.resolve().name),
            seed=secrets.randbelow(10**9),
        ),
    )
    return settings


def new_assignment(course: Course, name: str) -> list[Path]:
    check_name(name)
    master = course.solutions / name / f"{name}.py"
    _create(master, _filled("master.py", name=name))
    return new_exercise(Assignment(course, master.parent), "root_mean_square")


def new_exercise(assignment: Assignment, name: str) -> list[Path]:
    check_name(name)
    master = assignment.as_written.path
    if master.suffix != ".py":
        raise StaffError(
            f"{master} is a notebook. Add the cell in Jupyter, and write checks/{name}.py beside it."
        )
    text = master.read_text("utf-8")
    if name not in assignment.check_paths and re.search(rf"^(def |class )?{name}\b", text, re.M):
        raise StaffError(f"{master} already uses the name {name}.")
    checks = assignment.folder / "checks" / f"{name}.py"
    _create(checks, _filled("checks.py"))
    imports = "" if "import numpy as np" in text else "\n# %%\nimport numpy as np\n"
    master.write_text(text.rstrip() + "\n" + imports + _filled("section.py", name=name), "utf-8")
    return [master, checks]


def check_name(name: str) -> None:
    if not re.fullmatch(r"[A-Za-z]\w*", name, re.ASCII) or name in TAKEN_NAMES:
        raise StaffError(
            f"{name!r} cannot be the name. Use letters, digits and _, and no name that Python has taken."
        )


def _filled(template: str, **values: object) -> str:
    return Template((TEMPLATES / f"{template}.txt").read_text("utf-8")).substitute(values)


def _create(path: Path, text: str) -> None:
    if path.exists():
        raise StaffError(f"{path} exists already.")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, "utf-8")
