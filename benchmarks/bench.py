"""The commands that the benchmark measures, for one assignment."""

import json
import os
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from autograder.grade.key import AnswerKey
from autograder.grade.record import Result
from autograder.gradebook.book import Book
from autograder.gradescope import rehearsal
from autograder.gradescope.run import KEY
from autograder.sandbox.launchers import ONE_THREAD
from benchmarks.process_tree import Usage, measure, median

CHECKOUT = Path(__file__).resolve().parents[1]
CPSY = [sys.executable, "-m", "autograder.cli"]
# Seconds between samples of memory. Sampling takes CPU from what is timed.
OFTEN, SELDOM, NEVER = 0.02, 1.0, 1e6
# os._exit, because unloading is no part of importing.
BARE_IMPORT = """\
import contextlib, importlib, os, sys
for name in sys.argv[1:]:
    with contextlib.suppress(ImportError):
        importlib.import_module(name)
os._exit(0)"""

Scores = dict[str, dict[str, float]]  # by student and exercise


@dataclass(frozen=True)
class Run:
    usage: Usage
    scores: Scores

    @property
    def wall(self) -> float:
        """Per submission."""
        return self.usage.wall / len(self.scores)

    @property
    def cpu(self) -> float:
        return self.usage.cpu / len(self.scores)


class Bench:
    def __init__(self, course: Path, name: str, folder: Path) -> None:
        self.course, self.name, self.folder = course, name, folder
        folder.mkdir(parents=True)
        self._environment = os.environ | dict.fromkeys(ONE_THREAD, "1") | {"MPLBACKEND": "Agg"}
        self._environment["CPSY_CACHE"] = str(folder / "cache")
        # nbgrader calls `alembic`, which lies beside the interpreter.
        self._environment["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        # pip has compiled the peers, and a checkout is compiled at its first run.
        for variable in ("CPSY_SANDBOX_WITHOUT", "PYTHONDONTWRITEBYTECODE"):
            self._environment.pop(variable, None)

    def _measure(self, what: str, command: Sequence[Any], every: float, **variables: str) -> Usage:
        print(f"{self.name}: {what}", file=sys.stderr, flush=True)
        log, environment = self.folder / "log.txt", self._environment | variables
        try:
            with log.open("wb") as file:
                return measure(command, every, cwd=CHECKOUT, env=environment, stdout=file, stderr=file)
        except subprocess.CalledProcessError:
            sys.exit(f"That failed:\n{log.read_text(errors='replace')[-3000:]}")

    def prepare(self, **steps: Sequence[int]) -> None:
        arguments = [self.course, self.name, self.folder, json.dumps(steps)]
        self._measure(
            f"preparing {', '.join(steps)}",
            [sys.executable, "-m", "benchmarks.preparation", *arguments],
            NEVER,
        )

    def grade(self, size: int, jobs: int, fresh: bool = True) -> Run:
        command = [*CPSY, "--course", self.course, "grade", self.name, self.folder / f"class-{size}"]
        command += ["--out", self.folder / f"graded-{size}", "--jobs", jobs, *["--fresh"] * fresh]
        key = self._keys()
        usage = self._measure(
            f"cpsy grade, class of {size}, --jobs {jobs}{' --fresh' * fresh}", command, SELDOM
        )
        if key and key != self._keys():
            sys.exit(
                "The engine or the course was edited during the benchmark, so a timed run built the key."
            )
        results = self.results(size)
        return Run(
            usage, {who: {e.name: e.score for e in result.exercises} for who, result in results.items()}
        )

    def _keys(self) -> set[Path]:
        return set(self.folder.glob("cache/keys/*.json"))

    def results(self, size: int) -> dict[str, Result]:
        book = Book(self.folder / f"graded-{size}")
        return {
            path.stem: book.stored(path.stem).result for path in (self.folder / f"class-{size}").iterdir()
        }

    def peer(self, peer: str) -> Run:
        usage = self._measure(
            peer, [sys.executable, "-m", "benchmarks.peers", peer, self.name, self.folder], SELDOM
        )
        return self._timed_inside(self.folder / f"{peer}.json", usage)

    def floor(self, key: Path, submissions: Path, python: str = sys.executable) -> Run:
        out = self.folder / "floor.json"
        command = [python, "-m", "benchmarks.floor", key, submissions, out]
        return self._timed_inside(out, self._measure("the floor", command, SELDOM, PYTHONHASHSEED="0"))

    @staticmethod
    def _timed_inside(path: Path, usage: Usage) -> Run:
        report = json.loads(path.read_bytes())
        return Run(Usage(report["wall"], report["cpu"], usage.peak_mb), report["scores"])

    def cold(self, python: str, repeats: int) -> tuple[Usage, Usage, Usage]:
        """The reference through run_autograder, the bare import, and the floor. The first two take turns."""
        root = self.folder / "gradescope"
        key = AnswerKey.from_bytes((root / "source" / KEY).read_bytes())
        bundle, bare = [root / "run_autograder"], [python, "-c", BARE_IMPORT, "numpy", *key.preload]
        # The first run also compiles the engine, as setup.sh would have.
        watched = self._measure("the bundle, for memory", bundle, OFTEN, CPSY_PYTHON=python)
        bundles, imports = [], []
        for _ in range(repeats):
            bundles.append(self._measure("the bundle, for time", bundle, NEVER, CPSY_PYTHON=python))
            imports.append(self._measure("the bare import", bare, NEVER))
        score, points = rehearsal.results(root)["score"], sum(check.points for check in key.checks.values())
        if abs(score - points) > 1e-3:
            sys.exit(f"The bundle of {self.name} gave the reference {score:g} of {points:g} points.")
        floor = self.floor(root / "source" / KEY, root / "submission", python)
        return replace(median(bundles), peak_mb=watched.peak_mb), median(imports), floor.usage
