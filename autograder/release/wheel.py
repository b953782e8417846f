"""The students' package: their half of the engine, the course's library and the public checks."""

import re
import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path

from wheel.wheelfile import WheelFile

import cpsy_check
from autograder.course.model import Assignment, Course
from autograder.course.sources import files_in
from autograder.release.stages import earlier, withheld_code
from autograder.release.zips import undated_entry
from cpsy_check.notebook.public import FILE_NAME, path_in_wheel

CHECK_REQUIREMENTS = ["numpy>=2"]
WHEEL = "Wheel-Version: 1.0\nGenerator: cpsy\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


class _ReproducibleWheel(WheelFile):
    def writestr(self, name: str, data: bytes | str) -> None:  # type: ignore[override]
        """WheelFile would date each entry, its own RECORD too, with the present time."""
        super().writestr(undated_entry(name), data)


def student_wheel(
    course: Course, fresh: Mapping[str, bytes] | None = None, up_to: Assignment | None = None
) -> tuple[str, bytes]:
    """The file's name and content. `fresh` holds public checks, by assignment, to replace released ones.

    It holds nothing of the assignments that come after `up_to`.
    """
    package = course.settings.package
    shown = [*earlier(up_to), up_to] if up_to else course.assignments.values()
    released = {assignment.name: assignment.released / FILE_NAME for assignment in shown}
    checks = {name: path.read_bytes() for name, path in released.items() if path.is_file()}
    checks.update(fresh or {})
    withheld = withheld_code(up_to) if up_to else set()
    files = {f"{package.home}/__init__.py": b""}
    files |= {name: data for name, data in shipped_code(course).items() if name not in withheld}
    files |= {path_in_wheel(name, package.home): data for name, data in checks.items()}
    stem = f"{package.name}-{package.version}"
    # A build tag keeps it apart from an earlier zip's wheel in one folder. A published wheel keeps its one name.
    build = _build_tag(up_to.name) if up_to and len(released) > 1 and not course.settings.package_url else ""
    about = {
        f"{stem}.dist-info/METADATA": _metadata(course, shown).encode(),
        f"{stem}.dist-info/WHEEL": (WHEEL + (f"Build: {build}\n" if build else "")).encode(),
    }
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "-".join(filter(None, [stem, build, "py3-none-any.whl"])))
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


def _build_tag(assignment: str) -> str:
    return "0_for_" + re.sub(r"\W", "_", assignment, flags=re.ASCII)  # it must start with a digit


def _metadata(course: Course, shown: Iterable[Assignment]) -> str:
    settings = course.settings
    required = [*settings.requirements, *(name for each in shown for name in each.settings.requirements)]
    fields = [
        "Metadata-Version: 2.1",
        f"Name: {settings.package.name.replace('_', '-')}",
        f"Version: {settings.package.version}",
        f"Summary: The students' package for {' '.join(settings.title.split())}",
        "Requires-Python: >=3.11",
        *(f"Requires-Dist: {each}" for each in dict.fromkeys([*required, *CHECK_REQUIREMENTS])),
    ]
    return "\n".join(fields) + "\n"
