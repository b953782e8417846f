import sys
from pathlib import Path

DISTRIBUTIONS = {"cosmic_ray": "cosmic-ray", "otter": "otter-grader", "sklearn": "scikit-learn"}


class StaffError(Exception):
    """Something for staff to fix: an argument, a setting, a master or a checks file. Shown without a traceback."""


def not_installed(module: str) -> str:
    """Names the one command that installs it."""
    package, home = module.partition(".")[0], Path(sys.prefix)
    if (home / "installed-for-demo").exists() and not (home / "installed").exists():  # see the Makefile
        return f"This needs {package}, which `make demo` leaves out. Run `make install` in {home.parent}."
    command = f"{sys.executable} -m pip install {DISTRIBUTIONS.get(package, package)}"
    return f"This needs {package}, which is not installed. Run `{command}`."
