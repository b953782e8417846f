"""The floor: every submission's definitions run and its cases called, in one warm, unconfined process.

Reading notebooks, choosing statements and comparing values are not timed. Only for generated submissions.
"""

import json
import sys
import time
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from autograder.grade.key import AnswerKey
from autograder.sandbox.preload import preload
from cpsy_check.judging import scoring
from cpsy_check.judging.diagnosis import judge_cases
from cpsy_check.reading.cells import Cell, read_notebook
from cpsy_check.reading.plan import make_plan
from cpsy_check.reading.program import Program
from cpsy_check.running.attempt import attempt
from cpsy_check.running.workspace import Workspace


class Floor:
    def __init__(self, key: AnswerKey) -> None:
        self.key, self.wall, self.cpu = key, 0.0, 0.0

    def score(self, cells: Sequence[Cell], names: Sequence[str]) -> dict[str, float]:
        program, scores = Program(cells, list(self.key.checks)), dict.fromkeys(names, 0.0)
        for name in names:
            check, plan = self.key.checks[name], make_plan(program, name)
            if not plan.problem:
                wall, cpu = time.monotonic(), time.process_time()
                with closing(Workspace(self.key.packages, {})) as workspace:
                    outcomes = attempt(workspace, plan, check.calling, check.cases).outcomes
                self.wall += time.monotonic() - wall
                self.cpu += time.process_time() - cpu
                scores[name] = scoring.score(check, judge_cases(check, check.cases, outcomes))
        return scores


def main(key_path: Path, submissions: Path, out: Path) -> None:
    key = AnswerKey.from_bytes(key_path.read_bytes())
    preload(key.preload, [], key.probes)
    for name, reference in key.references.items():  # to warm up
        Floor(key).score([Cell("script", reference)], [name])
    floor = Floor(key)
    scores = {
        path.stem: floor.score(read_notebook(path.read_bytes(), path.name), list(key.checks))
        for path in sorted(submissions.glob("*.ipynb"))
    }
    out.write_text(json.dumps({"wall": floor.wall, "cpu": floor.cpu, "scores": scores}))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
