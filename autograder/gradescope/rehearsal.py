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
    environment = {"CPSY_PYTHON": sys.executable} | os.environ
    subprocess.run(
        [root / "run_autograder"], cwd=root, env=environment, stdout=subprocess.DEVNULL, check=False
    )
    return results(root)


def results(root: Path) -> dict[str, Any]:
    return json.loads((root / "results" / "results.json").read_bytes())
