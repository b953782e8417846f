"""Every format that the staff's side stores, with the steps from each released version (docs/compatibility.md)."""

import re
from pathlib import Path

from cpsy_check import __version__
from cpsy_check.formats import Fields, Format

OUR_LIBRARY = re.compile(rb"cpsy_core(?!\.(checking|notebook)\b)")


def _name_the_package(settings: Fields, solutions: Path) -> Fields:
    """Starters of version 1 look for a wheel called cpsy_student, and for the engine under cpsy_core."""
    package: Fields = {"name": "cpsy_student", "version": __version__, "library": "cpsy_core"}
    if not any(OUR_LIBRARY.search(path.read_bytes()) for path in solutions.rglob("*.py")):
        package["files"] = ["__init__.py", "_old_paths.py"]
    return {"package": package, **settings}


COURSE = Format([_name_the_package])  # course.toml, and with it the masters and checks files
GRADEBOOK = Format()
ANSWER_KEY = Format()  # never migrated: a cache that is built again, or a bundle with its own engine
