"""The closing check's own process: the public cases on the saved notebook, by the grader's steps."""

import importlib
import pickle
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from cpsy_check.cases import Asked, Check, Outcome, callings
from cpsy_check.judging.diagnosis import judge_all
from cpsy_check.notebook.public import PublicChecks
from cpsy_check.notebook.report import Report
from cpsy_check.notebook.saved import Saved
from cpsy_check.reading.cells import locate, module_cells
from cpsy_check.reading.plan import Plan, make_plan
from cpsy_check.reading.program import Program
from cpsy_check.reading.replay import Replays
from cpsy_check.running.attempt import Attempt, attempt
from cpsy_check.running.time_limit import Stopped, time_limit
from cpsy_check.running.trial import Trial, best_trial
from cpsy_check.running.walk import Walk
from cpsy_check.running.workspace import Workspace


def reports(public: PublicChecks, saved: Saved) -> dict[str, Report]:
    program = Program(
        saved.cells, callings(public.checks), saved.modules, public.library, public.starter_text
    )
    where = partial(locate, [*saved.cells, *module_cells(program.modules)])

    def run(check: Check, plan: Plan) -> Trial:
        if plan.problem:
            return Trial(plan, Attempt([]), [])
        _import_first(plan, public.packages)
        modules = program.handed_in if plan.is_replay else program.modules
        with closing(Workspace(public.packages, modules, saved.files)) as workspace:
            sys.modules["__main__"] = workspace.main
            try:
                with time_limit(public.seconds[check.name]):
                    tried = attempt(workspace, plan, check.calling, check.cases)
            except Stopped as stop:  # between two of the student's lines
                tried = Attempt([Outcome(stopped=str(stop))])
        return Trial(plan, tried, judge_all(check, tried.outcomes, where))

    found = _of_tests(public, saved, program)
    replays = Replays(program, public.packages)
    for name, check in public.checks.items():
        if name in found:
            continue
        first = run(check, make_plan(program, name))
        trial = best_trial(name, first, replays, partial(run, check))
        plan, notes, failing = trial.plan, list(trial.plan.notes), []
        if not trial.passed:
            notes += [*first.attempt.explanations(where), *plan.suspicions]
            failing = [other for other in plan.helpers if other in found and not found[other].passed]
        found[name] = Report(check, trial.judged, plan.problem, plan.is_untouched, notes, failing)
    return {name: found[name] for name in public.checks}


def _of_tests(public: PublicChecks, saved: Saved, program: Program) -> dict[str, Report]:
    plans = {
        name: make_plan(program, name) for name, each in program.in_place.items() if each.asked == Asked.TESTS
    }
    found, where = {}, partial(locate, saved.cells)
    with closing(_Here(public, saved)) as kernel:
        walk = Walk(kernel)
        for name, plan in sorted(plans.items(), key=lambda pair: len(pair[1].statements)):
            check = public.checks[name]
            found[name] = Report(check, [], plan.problem, plan.is_untouched)
            if not plan.problem:
                _import_first(plan, public.packages)
                tried = walk.attempt(plan.statements, check.calling, check.cases, public.seconds[name])
                report = Report(check, judge_all(check, tried.outcomes[: len(check.cases)], where))
                found[name] = (
                    report
                    if report.passed
                    else replace(report, notes=[*tried.explanations(where), *plan.suspicions])
                )
    return found


class _Here:
    def __init__(self, public: PublicChecks, saved: Saved) -> None:
        self._open = partial(Workspace, public.packages, saved.modules, saved.files)
        self._workspace = self._open()

    @contextmanager
    def timed(self, seconds: float) -> Iterator[Workspace]:
        sys.modules["__main__"] = self._workspace.main
        with time_limit(seconds):
            yield self._workspace

    def restart(self) -> None:
        self.close()
        self._workspace = self._open()

    def close(self) -> None:
        self._workspace.close()


def _import_first(plan: Plan, packages: list[str]) -> None:
    """As for the grader, the time that libraries take to load is not the student's."""
    for module in {module for statement in plan.statements for module in statement.imports}:
        if module.partition(".")[0] in packages:
            with suppress(Exception):
                importlib.import_module(module)


def main() -> None:
    exchange = Path(sys.argv[1])
    exchange.with_name("reports").write_bytes(pickle.dumps(reports(*pickle.loads(exchange.read_bytes()))))
