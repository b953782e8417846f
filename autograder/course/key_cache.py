"""Answer keys that have been built, each with the state of what it was built from."""

import hashlib
import json
import os
import tempfile
from contextlib import suppress
from pathlib import Path

import platformdirs

from autograder.course import sources
from autograder.course.model import Assignment
from autograder.grade.key import AnswerKey
from autograder.grade.work import statements_of


def cache_folder() -> Path:
    return Path(os.environ.get("CPSY_CACHE") or platformdirs.user_cache_dir("cpsy")).expanduser() / "keys"


def load(assignment: Assignment) -> AnswerKey | None:
    with suppress(OSError, ValueError, TypeError):
        head, _, body = _path(assignment, assignment.digest()).read_bytes().partition(b"\n")
        if (stamps := json.loads(head)) == sources.stamps(**stamps):
            assignment.files_read |= set(map(Path, stamps["files"]))
            return AnswerKey.from_bytes(body)
    return None


def save(assignment: Assignment, key: AnswerKey) -> None:
    scripts = [*key.references.values(), *(assignment.checks(name).source for name in key.checks)]
    modules = {
        name for script in scripts for statement in statements_of(script) for name in statement.imports
    }
    library = assignment.course.library
    files = assignment.files_read | (library.needed_by(modules) if library else set())
    distributions = sources.distributions_of(["numpy", *modules, *key.preload]) - {
        "cpsy"
    }  # whose files count
    head = json.dumps(sources.stamps(map(str, files), distributions)).encode()
    path = _path(assignment, assignment.digest())
    with suppress(OSError):  # without a cache it is only slower
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        for outdated in path.parent.glob(_path(assignment, "*").name):
            outdated.unlink()
        with tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as file:
            file.write(head + b"\n" + key.to_bytes())
        os.replace(file.name, path)


def _path(assignment: Assignment, digest: str) -> Path:
    course = hashlib.sha256(os.fsencode(assignment.course.root)).hexdigest()[:12]
    return cache_folder() / f"{course}-{assignment.name}-{digest}.json"
