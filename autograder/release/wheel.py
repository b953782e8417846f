"""The students' package: their half of the engine, the course's library and the public checks."""

import tempfile
from collections.abc import Mapping
from pathlib import Path

from wheel.wheelfile import WheelFile

import cpsy_check
from autograder.course.model import Course
from autograder.course.sources import files_in
from autograder.release.zips import undated_entry
from cpsy_check.notebook.public import FILE_NAME, path_in_wheel

CHECK_REQUIREMENTS = ["numpy>=2"]
WHEEL = "Wheel-Version: 1.0\nGenerator: cpsy\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


class _ReproducibleWheel(WheelFile):
    def writestr(self, name: str, data: bytes | str) -> None:  # type: ignore[override]
        """WheelFile would date each entry, its own RECORD too, with the present time."""
        super().writestr(undated_entry(name), data)


def student_wheel(course: Course, fresh: Mapping[str, bytes] | None = None) -> tuple[str, bytes]:
    """The file's name and content. `fresh` holds public checks, by assignment, to replace released ones."""
    package = course.settings.package
    released = {name: assignment.released / FILE_NAME for name, assignment in course.assignments.items()}
    checks = {name: path.read_bytes() for name, path in released.items() if path.is_file()}
    checks.update(fresh or {})
    files = {f"{package.home}/__init__.py": b""} | shipped_code(course)
    files |= {path_in_wheel(name, package.home): data for name, data in checks.items()}
    stem = f"{package.name}-{package.version}"
    about = {
        f"{stem}.dist-info/METADATA": _metadata(course).encode(),
        f"{stem}.dist-info/WHEEL": WHEEL.encode(),
    }
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, f"{stem}-py3-none-any.whl")
        with _ReproducibleWheel(path, "w") as wheel:
            for name, data in [*sorted(files.items()), *about.items()]:
                wheel.writestr(name, data)
        return path.name, path.read_bytes()


def shipped_code(course: Course) -> dict[str, bytes]:
    """The students' half of the engine, and the course's library."""
    engine = Path(cpsy_check.__file__).parent
    paths = {path.relative_to(engine.parent).as_posix(): path for path in files_in(engine)}
    paths |= course.library.files() if course.library else {}
    return {name: path.read_bytes() for name, path in paths.items()}


def _metadata(course: Course) -> str:
    settings = course.settings
    fields = [
        "Metadata-Version: 2.1",
        f"Name: {settings.package.name.replace('_', '-')}",
        f"Version: {settings.package.version}",
        f"Summary: The students' package for {' '.join(settings.title.split())}",
        "Requires-Python: >=3.11",
        *(f"Requires-Dist: {each}" for each in dict.fromkeys([*settings.requirements, *CHECK_REQUIREMENTS])),
    ]
    return "\n".join(fields) + "\n"
