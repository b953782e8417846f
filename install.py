"""Make .venv and install cpsy in it. `--demo` leaves out torch, Otter and nbgrader, and takes about a minute."""

import os
import re
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
HOME = ROOT / ".venv"
PYTHON = HOME / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
CPU_BUILDS = os.environ.get("TORCH_INDEX", "https://download.pytorch.org/whl/cpu")


def pip(*arguments: str, check: bool = True) -> bool:
    command = [str(PYTHON), "-m", "pip", "install", "--quiet", "--disable-pip-version-check", *arguments]
    failed = subprocess.run(command, cwd=ROOT, capture_output=not check, check=False).returncode
    if failed and check:
        sys.exit("pip failed, as it says above.")
    return not failed


def for_the_demo() -> None:
    listed = (ROOT / "pyproject.toml").read_text("utf-8").partition("\ndependencies = [")[2]
    pip("--no-compile", *re.findall(r'^  "(.+)",$', listed.partition("`make demo` stops here")[0], re.M))
    pip("--no-deps", "--editable", ".")


def everything() -> None:
    # On Linux the usual build of torch brings 5 GB for graphics cards, which nothing here needs.
    if sys.platform == "linux" and CPU_BUILDS:
        quickly = ["--retries", "1", "--timeout", "20"]
        if not pip("--index-url", CPU_BUILDS, *quickly, "torch", "torchvision", check=False):
            print("The CPU build of torch could not be had, so pip takes the usual one, which is larger.")
    pip("--editable", ".[dev]")


if __name__ == "__main__":
    if sys.argv[1:] not in ([], ["--demo"]):
        sys.exit(__doc__)
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit(f"Python 3.11 or newer is needed, and this is {sys.version.split()[0]}.")
    if not PYTHON.exists():
        venv.create(HOME, with_pip=True, symlinks=os.name != "nt")
    print(f"Installing into {HOME}.", flush=True)
    if sys.argv[1:]:
        for_the_demo()
    else:
        everything()
        (HOME / "installed").touch()
    (HOME / "installed-for-demo").touch()
    print(f"Installed. Try it: {PYTHON.with_name('cpsy').relative_to(ROOT)} demo")
