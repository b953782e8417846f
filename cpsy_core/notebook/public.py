"""public_checks.json: all that the notebook's checks know of an assignment."""

import zipfile
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

from cpsy_core.checking import plain
from cpsy_core.checking.frozen import Check
from cpsy_core.resources import shipped_folder

FILE_NAME = "public_checks.json"


@dataclass(frozen=True)
class PublicChecks:
    assignment: str
    checks: dict[str, Check]  # public parts only, in the notebook's order
    seconds: dict[str, float]
    packages: list[str]
    starter_text: list[str]  # to tell written answers from what was given

    def to_bytes(self) -> bytes:
        return plain.dumps(asdict(self), indent=0) + b"\n"

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        fields = plain.loads(data)
        fields["checks"] = {name: Check.from_dict(check) for name, check in fields["checks"].items()}
        return cls(**fields)


def path_in_wheel(assignment: str) -> str:
    return f"cpsy_core/_assignments/{assignment}/{FILE_NAME}"


def find_public_checks(assignment: str) -> PublicChecks | None:
    """Students have them in their package. Staff who try another course have them beside the notebook."""
    wheels = filter(zipfile.is_zipfile, sorted(Path().glob("cpsy_student-*.whl")))
    places: list[Path | zipfile.Path] = [
        Path(FILE_NAME),
        shipped_folder("assignments") / assignment / FILE_NAME,
    ]
    places += [zipfile.Path(wheel, path_in_wheel(assignment)) for wheel in wheels]
    found = (PublicChecks.from_bytes(place.read_bytes()) for place in places if place.is_file())
    return next((public for public in found if public.assignment == assignment), None)
