"""public_checks.json: all that the notebook's checks know of an assignment."""

import importlib.util
import zipfile
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Self

from cpsy_check.cases import Check
from cpsy_check.formats import PUBLIC_CHECKS
from cpsy_check.values import plain

FILE_NAME = "public_checks.json"
RELEASED_HOME = "cpsy_core"  # where starters that name no package have their checks


@dataclass(frozen=True)
class PublicChecks:
    assignment: str
    checks: dict[str, Check]  # public parts only, in the notebook's order
    seconds: dict[str, float]
    packages: list[str]
    starter_text: list[str]  # to tell written answers from what was given
    library: str = ""  # the course's
    files: list[str] = field(default_factory=list)  # that came with the notebook

    def to_bytes(self) -> bytes:
        return plain.dumps(PUBLIC_CHECKS.stamped(asdict(self)), indent=0) + b"\n"

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        fields = PUBLIC_CHECKS.upgraded(plain.loads(data))
        fields["checks"] = {name: Check.from_dict(check) for name, check in fields["checks"].items()}
        return cls(**fields)


def path_in_wheel(assignment: str, home: str = RELEASED_HOME) -> str:
    return f"{home}/_assignments/{assignment}/{FILE_NAME}"


def find_public_checks(assignment: str, home: str = RELEASED_HOME) -> PublicChecks | None:
    """Students have them in the package `home`. Staff have them beside the notebook, or in their checkout."""
    places: list[Path | zipfile.Path] = [Path(FILE_NAME)]
    spec = importlib.util.find_spec(home)
    for folder in map(Path, spec and spec.submodule_search_locations or []):
        places += [folder.parent / path_in_wheel(assignment, home)]
        places += [folder.parent / "assignments" / assignment / FILE_NAME]
    wheels = filter(zipfile.is_zipfile, sorted(Path().glob("*.whl")))
    places += [zipfile.Path(wheel, path_in_wheel(assignment, home)) for wheel in wheels]
    found = (PublicChecks.from_bytes(place.read_bytes()) for place in places if place.is_file())
    return next((public for public in found if public.assignment == assignment), None)
