"""The commands that the benchmark measures, for one assignment."""

import json
import os
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from autograder.grade.record import Result
from autograder.gradebook.book import Book
from autograder.gradescope import rehearsal
from autograder.sandbox.interpreter import ONE_THREAD
from autograder.workflows.bundle import has_all_scores
from benchmarks.process_tree import Usage, measure

CHECKOUT = Path(__file__).resolve().parents[1]
CPSY = [sys.executable, "-m", "autograder.cli"]
# Seconds between samples of memory. Sampling takes CPU from what is timed.
OFTEN, SELDOM, NEVER = 0.02, 1.0, 1e6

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

    def run(self, module: str, *arguments: object) -> None:
        self._measure(module, [sys.executable, "-m", f"benchmarks.{module}", *arguments], NEVER)

    def prepare(self, **steps: Sequence[int]) -> None:
        self.run("preparation", self.course, self.name, self.folder, json.dumps(steps))

    def grade(self, size: int, jobs: int, fresh: bool = True, **variables: str) -> Run:
        command = [*CPSY, "--course", self.course, "grade", self.name, self.folder / f"class-{size}"]
        command += ["--out", self.folder / f"graded-{size}", "--jobs", jobs, *["--fresh"] * fresh]
        key = self._keys()
        usage = self._measure(
            f"cpsy grade, class of {size}, --jobs {jobs}{' --fresh' * fresh}", command, SELDOM, **variables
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

    def peer(self, peer: str, prefix: str = "test-") -> Run:
        """`prefix` is what nbgrader's test cells have before an exercise's name."""
        command = [sys.executable, "-m", "benchmarks.peers", peer, self.name, self.folder]
        try:
            usage = self._measure(peer, command, SELDOM)
        except SystemExit:  # two kernels that start at once sometimes pick the same port
            usage = self._measure(f"{peer} again, since it failed", command, SELDOM)
        run = self._timed_inside(self.folder / f"{peer}.json", usage)
        scores = {
            who: {name.removeprefix(prefix): score for name, score in row.items()}
            for who, row in run.scores.items()
        }
        return replace(run, scores=scores)

    def floor(self, key: Path, submissions: Path) -> Run:
        out = self.folder / "floor.json"
        command = [sys.executable, "-m", "benchmarks.floor", key, submissions, out]
        return self._timed_inside(out, self._measure("the floor", command, SELDOM, PYTHONHASHSEED="0"))

    @staticmethod
    def _timed_inside(path: Path, usage: Usage) -> Run:
        report = json.loads(path.read_bytes())
        return Run(Usage(report["wall"], report["cpu"], usage.peak_mb), report["scores"])

    def cold(self, python: str) -> Usage:
        """A submission with every answer wrong, through run_autograder, on one core."""
        root = self.folder / "gradescope"
        command = ["taskset", "--cpu-list", min(os.sched_getaffinity(0)), root / "run_autograder"]
        # The first run also compiles the engine, as setup.sh would have.
        watched = self._measure("the bundle, for memory", command, OFTEN, CPSY_PYTHON=python)
        timed = self._measure("the bundle, for time", command, NEVER, CPSY_PYTHON=python)
        if not has_all_scores(results := rehearsal.results(root)):
            sys.exit(f"The bundle of {self.name} did not finish grading: {results['output']}")
        return replace(timed, peak_mb=watched.peak_mb)

    def live_check(self) -> Scores:
        """Seconds, for right and wrong answers, by exercise."""
        self.run("live_check", self.folder)
        return json.loads((self.folder / "check.json").read_bytes())
