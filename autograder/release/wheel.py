"""The students' package: cpsy_core, the data registry and the public checks, and nothing of the engine."""

import stat
import tempfile
from collections.abc import Mapping
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipInfo

from wheel.wheelfile import WheelFile

from autograder.course.model import Course
from cpsy_core import __version__
from cpsy_core.notebook.public import FILE_NAME, path_in_wheel
from cpsy_core.resources import PACKAGE, shipped_folder

NAME = f"cpsy_student-{__version__}"
CHECK_REQUIREMENTS = ["numpy>=2", "otter-grader>=7,<8"]
WHEEL = "Wheel-Version: 1.0\nGenerator: cpsy\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


def undated_entry(name: str, mode: int = 0o644) -> ZipInfo:
    """A compressed file's entry in a zip, which is the same at any time and on any system."""
    entry = ZipInfo(name)
    entry.compress_type = ZIP_DEFLATED
    entry.create_system, entry.external_attr = 3, (stat.S_IFREG | mode) << 16  # 3 is Unix
    return entry


class _ReproducibleWheel(WheelFile):
    def writestr(self, name: str, data: bytes | str) -> None:  # type: ignore[override]
        """WheelFile would date each entry, its own RECORD too, with the present time."""
        super().writestr(undated_entry(name), data)


def student_wheel(course: Course, fresh: Mapping[str, bytes] | None = None) -> tuple[str, bytes]:
    """The file's name and content. `fresh` holds public checks, by assignment, to replace released ones."""
    released = {name: assignment.released / FILE_NAME for name, assignment in course.assignments.items()}
    checks = {name: path.read_bytes() for name, path in released.items() if path.is_file()}
    checks.update(fresh or {})
    files = _files_in(PACKAGE, "cpsy_core") | _files_in(shipped_folder("datasets"), "cpsy_core/_datasets")
    files |= {path_in_wheel(name): data for name, data in checks.items()}
    about = {
        f"{NAME}.dist-info/METADATA": _metadata(course).encode(),
        f"{NAME}.dist-info/WHEEL": WHEEL.encode(),
    }
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, f"{NAME}-py3-none-any.whl")
        with _ReproducibleWheel(path, "w") as wheel:
            for name, data in [*sorted(files.items()), *about.items()]:
                wheel.writestr(name, data)
        return path.name, path.read_bytes()


def _files_in(folder: Path, prefix: str) -> dict[str, bytes]:
    """Leaves out hidden files, and folders such as __pycache__ and a staff install's own _assignments."""
    paths = [path.relative_to(folder) for path in folder.rglob("*") if path.is_file()]
    return {
        f"{prefix}/{path.as_posix()}": (folder / path).read_bytes()
        for path in paths
        if not path.name.startswith(".") and not any(part.startswith(("_", ".")) for part in path.parts[:-1])
    }


def _metadata(course: Course) -> str:
    requirements = dict.fromkeys([*course.settings.requirements, *CHECK_REQUIREMENTS])
    fields = [
        "Metadata-Version: 2.1",
        "Name: cpsy-student",
        f"Version: {__version__}",
        f"Summary: The students' package for {' '.join(course.settings.title.split())}",
        "Requires-Python: >=3.11",
        *(f"Requires-Dist: {requirement}" for requirement in requirements),
    ]
    return "\n".join(fields) + "\n"
