"""Time `grader.check` in IPython, as a student would meet it: once on each right answer, and once on a wrong one."""

import json
import sys
import time
from pathlib import Path

from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from cpsy_check.notebook.grader import Grader
from cpsy_check.notebook.public import PublicChecks


def main(folder: Path) -> None:
    """Imports that the notebook's cells make are not timed. Those that a check sets off are."""
    work = json.loads((folder / "answers.json").read_bytes())
    grader = Grader(PublicChecks.from_bytes((folder / "public_checks.json").read_bytes()))
    shell = InteractiveShell.instance(config=Config(HistoryManager={"enabled": False}))
    seconds: dict[str, dict[str, float]] = {"right": {}, "wrong": {}}

    def timed(name: str, source: str) -> tuple[bool, float]:
        shell.run_cell(source, store_history=True)
        start = time.monotonic()
        result = grader.check(name, shell.user_ns)
        result._repr_html_()
        return result.passed_all, time.monotonic() - start

    for cell in work["cells"]:
        shell.run_cell(cell, store_history=True).raise_error()
    for name, right in work["right"].items():
        passed, seconds["right"][name] = timed(name, right)
        if not passed:
            sys.exit(f"The reference fails the check of {name}.")
        for wrong in work["wrong"][name]:  # some fail only hidden cases
            passed, taken = timed(name, wrong)
            if not passed:
                seconds["wrong"][name] = taken
                break
        shell.run_cell(right, store_history=True)
    (folder / "check.json").write_text(json.dumps(seconds))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
