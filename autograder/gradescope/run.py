"""What run_autograder starts. The fork server comes first, so that it and the judge import side by side."""

import gc
import importlib
import json
import os
import sys
import threading
import time
from pathlib import Path

from autograder.sandbox.limits import Limits
from autograder.sandbox.pool import Sandbox

KEY, SETTINGS = "private/key.json", "private/settings.json"
# Shares of Gradescope's limit. At that limit it would overwrite the results with a zero.
STOP_STUDENT_CODE, STOP_ALTOGETHER = 0.85, 0.95


def grade(source: Path, root: Path) -> None:
    start = time.monotonic()
    settings = json.loads((source / SETTINGS).read_bytes())
    last_resort = threading.Timer(settings["seconds"] * STOP_ALTOGETHER, os._exit, [1])
    last_resort.daemon = True
    last_resort.start()

    secrets = [source / "private", root / "submission", root / "results"]
    deadline = start + settings["seconds"] * STOP_STUDENT_CODE
    with Sandbox(
        Limits(**settings["limits"]), secrets, deadline, library=_library(source, settings["library"])
    ) as sandbox:
        sandbox.preload(settings["preload"], settings["probes"])
        from autograder.grade.key import AnswerKey
        from autograder.gradescope.submission import results
        from autograder.report.results_json import to_bytes

        document = results(AnswerKey.from_bytes((source / KEY).read_bytes()), sandbox, root, settings)
    # Only now, when no student code is left running.
    unfinished = root / "results" / "results.unfinished"
    unfinished.write_bytes(to_bytes(document | {"execution_time": round(time.monotonic() - start, 1)}))
    unfinished.replace(root / "results" / "results.json")


def check(source: Path) -> None:
    from autograder.grade.key import AnswerKey

    key = AnswerKey.from_bytes((source / KEY).read_bytes())
    for package in ("IPython", "autograder.gradescope.submission", *key.packages):
        importlib.import_module(package)
    with Sandbox(key.limits, [source / "private"], library=_library(source, key.library)) as sandbox:
        print(f"Ready to grade {key.assignment}, with {sandbox.confinement}.")


def _library(source: Path, name: str) -> Path | None:
    return (source / "engine" / name).resolve() if name else None


if __name__ == "__main__":
    gc.set_threshold(50_000)  # imports and parsing make many objects, and little garbage
    if sys.argv[1] == "--check":
        check(Path(sys.argv[2]))
    else:
        grade(Path(sys.argv[1]), Path(sys.argv[2]))
    gc.freeze()  # a last collection would only delay the exit
