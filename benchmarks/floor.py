"""The floor: every submission's definitions run and its cases called, in one warm, unconfined process.

An answer that fails, with right helpers and no known mistake, also gets one search for an edit.
Reading notebooks, choosing statements and comparing values are not timed. Only for generated submissions.
"""

import json
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from autograder.grade.key import AnswerKey
from autograder.sandbox.preload import preload
from cpsy_check.cases import callings
from cpsy_check.judging import scoring
from cpsy_check.judging.diagnosis import diagnose, judge_cases
from cpsy_check.reading.cells import Cell, read_notebook
from cpsy_check.reading.plan import make_plan
from cpsy_check.reading.program import Program
from cpsy_check.running.attempt import attempt
from cpsy_check.running.time_limit import Stopped, time_limit
from cpsy_check.running.workspace import Workspace
from cpsy_check.slips.search import Search, editable, run_search


class Floor:
    def __init__(self, key: AnswerKey) -> None:
        self.key, self.wall, self.cpu = key, 0.0, 0.0

    @contextmanager
    def _timed(self) -> Iterator[None]:
        wall, cpu = time.monotonic(), time.process_time()
        yield
        self.wall += time.monotonic() - wall
        self.cpu += time.process_time() - cpu

    def score(self, cells: Sequence[Cell], names: Sequence[str]) -> dict[str, float]:
        key, scores, right = self.key, dict.fromkeys(names, 0.0), set()
        program = Program(cells, callings(key.checks), {}, key.library, key.starter_text)
        for name in names:
            check, plan = key.checks[name], make_plan(program, name)
            if plan.problem:
                continue
            with closing(Workspace(key.packages, {})) as workspace:
                with self._timed():
                    outcomes = attempt(workspace, plan, check.calling, check.cases).outcomes
                judged = judge_cases(check, check.cases, outcomes)
                scores[name], passes = scoring.score(check, judged), [each.verdict.passed for each in judged]
                statements = editable(program, name, plan.statements)
                if all(passes):
                    right.add(name)
                elif statements and right.issuperset(plan.helpers) and not diagnose(check, judged):
                    self._search(Search.of(check, passes, statements), workspace)
        return scores

    def _search(self, search: Search, workspace: Workspace) -> None:
        with self._timed(), suppress(Stopped), time_limit(self.key.seconds[search.check.name]):
            next((step for step in run_search(search, workspace.namespaces) if isinstance(step, list)), None)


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
