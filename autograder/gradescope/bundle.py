"""The content of an assignment's Gradescope zip."""

import importlib.metadata
import json
from pathlib import Path

from autograder.course.keys import answer_key
from autograder.course.model import ENGINE, Assignment
from autograder.gradescope.run import KEY, SETTINGS
from autograder.release.wheel import shipped_code

TEMPLATES = Path(__file__).parent / "templates"
ENGINE_PACKAGES = [
    "python=3.13.15",
    "pip",
    "ipython=9.17.1",
    "libseccomp=2.6.0",
    "psutil=7.2.2",
    "ruff=0.16.9",
]  # Colab's Python
NUMPY = "numpy=2.5.4"


def gradescope_files(assignment: Assignment) -> dict[str, bytes]:
    settings, key = assignment.settings, answer_key(assignment)
    run_settings = {
        "seconds": settings.gradescope.minutes * 60,
        "due": settings.due.isoformat() if settings.due else None,
        "late": settings.late_policy,
        "submissions_per_day": settings.gradescope.submissions_per_day,
        # Also in the key, but the fork server starts before that is read.
        "limits": vars(key.limits),
        "preload": key.preload,
        "probes": key.probes,
        "library": key.library,
    }
    # read_text, because git on Windows may have changed the line ends.
    files = {name: (TEMPLATES / name).read_text("utf-8").encode() for name in ("setup.sh", "run_autograder")}
    pinned = settings.gradescope.conda_packages
    added = [name for name in settings.packages if name not in assignment.course.settings.packages]
    packages = [*pinned, *_unpinned(added)] if pinned else [NUMPY, *_unpinned(settings.packages)]
    files["environment.yml"] = _environment(packages).encode()
    files[KEY] = key.to_bytes()
    files[SETTINGS] = json.dumps(run_settings).encode()
    staff = {
        path.relative_to(ENGINE.parent).as_posix(): path.read_bytes() for path in sorted(ENGINE.rglob("*.py"))
    }
    files |= {f"engine/{name}": data for name, data in (staff | shipped_code(assignment.course)).items()}
    return files


def _unpinned(packages: list[str]) -> list[str]:
    """For a course that names no versions. setup.sh fails if conda-forge calls a package something else."""
    known = importlib.metadata.packages_distributions()  # sklearn is installed as scikit-learn
    return [known.get(name, [name])[0].lower() for name in packages if name != "numpy"]


def _environment(packages: list[str]) -> str:
    listed = "".join(f"  - {json.dumps(package)}\n" for package in [*ENGINE_PACKAGES, *packages])
    return f"channels:\n  - conda-forge\n  - nodefaults\ndependencies:\n{listed}"
