"""Run a bundle as Gradescope's harness would, in a folder of our own."""

import json
import os
import shutil
import subprocess
import sys
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any


def unpack(bundle: Path, root: Path) -> None:
    with zipfile.ZipFile(bundle) as archive:
        archive.extractall(root / "source")
    shutil.copy(root / "source" / "run_autograder", root)
    (root / "run_autograder").chmod(0o755)


def submit(root: Path, files: Mapping[str, bytes], metadata: Mapping[str, Any] | None = None) -> None:
    for name in ("submission", "results"):
        shutil.rmtree(root / name, ignore_errors=True)
        (root / name).mkdir()
    for name, data in files.items():
        (root / "submission" / name).write_bytes(data)
    (root / "submission_metadata.json").write_text(json.dumps(metadata or {}))


def run(root: Path) -> dict[str, Any]:
    """Grade with this interpreter in place of the one that setup.sh would install."""
    if not has_bash():
        return _run_without_bash(root)
    environment = {"CPSY_PYTHON": sys.executable} | os.environ
    subprocess.run(
        [root / "run_autograder"], cwd=root, env=environment, stdout=subprocess.DEVNULL, check=False
    )
    return results(root)


def has_bash() -> bool:
    """On Windows, `bash` may be WSL's, which has other paths and another Python."""
    return sys.platform != "win32" and bool(shutil.which("bash"))


def _run_without_bash(root: Path) -> dict[str, Any]:
    """The last line of run_autograder: the bundle's own engine, key and settings."""
    source, python = root / "source", os.environ.get("CPSY_PYTHON", sys.executable)
    environment = os.environ | {"PYTHONPATH": str(source / "engine"), "PYTHONUTF8": "1"}
    command = [python, "-P", "-m", "autograder.gradescope.run", str(source), str(root)]
    if subprocess.run(command, cwd=root, env=environment, stdout=subprocess.DEVNULL, check=False).returncode:
        return {"score": 0, "output": "The grader failed before it could finish."}
    return results(root)


def results(root: Path) -> dict[str, Any]:
    return json.loads((root / "results" / "results.json").read_bytes())
