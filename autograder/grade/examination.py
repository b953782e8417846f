"""The steps by which one submission's exercises are graded.

Every public case runs before any hidden one, and in other workers, so nothing that a student sees at
once can depend on a hidden input. References meet student code last, in workers whose text is dropped.
"""

import functools
import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

from autograder.errors import StaffError
from autograder.grade import case_results, newer_python
from autograder.grade.key import AnswerKey
from autograder.grade.record import ExerciseResult
from autograder.grade.work import Work, libraries, require_installed
from autograder.grade.worker_slot import Job, WorkerSlot
from autograder.sandbox.pool import Sandbox
from autograder.sandbox.worker import Budget
from cpsy_check.cases import Check, FrozenCase
from cpsy_check.judging import scoring
from cpsy_check.judging.diagnosis import Judged, judge_cases
from cpsy_check.reading.cells import locate, module_cells
from cpsy_check.reading.plan import Plan, make_plan
from cpsy_check.reading.program import Program
from cpsy_check.reading.replay import Replays
from cpsy_check.running.attempt import Attempt
from cpsy_check.running.trial import Trial, best_trial
from cpsy_check.verdict import Status

MAX_SHOWN_CODE = 10_000  # characters
NOTHING_RAN = Attempt([])


@dataclass
class _Exercise:
    check: Check
    plan: Plan  # what the answer needs, going by names
    budget: Budget
    result: ExerciseResult
    trial: Trial  # the best so far


class Examination:
    def __init__(
        self, key: AnswerKey, sandbox: Sandbox, seconds: Mapping[str, float], work: Work, names: list[str]
    ) -> None:
        self.key, self.sandbox = key, sandbox
        cells = list(newer_python.salvaged(work.cells))
        self.program = Program(cells, list(key.checks), work.modules, key.library, key.starter_text)
        self.replays = Replays(self.program, key.packages)
        self.locate = functools.partial(locate, [*work.cells, *module_cells(self.program.modules)])
        code = "\n".join([*(cell.source for cell in cells if cell.is_code), *self.program.modules.values()])
        self.files = {path: data for path, data in work.files.items() if PurePosixPath(path).name in code}
        self.exercises = {name: self._prepare(key.checks[name], seconds[name]) for name in names}
        statements = {each for exercise in self.exercises.values() for each in exercise.plan.statements}
        self.asked = libraries(statements, self.program.modules, key.packages)

    def _prepare(self, check: Check, seconds: float) -> _Exercise:
        plan, order = make_plan(self.program, check.name), list(self.key.checks)
        helpers = [name for name in plan.helpers if order.index(name) < order.index(check.name)]
        result = ExerciseResult(check.name, check.public_points, check.hidden_points, helpers=helpers)
        return _Exercise(check, plan, Budget(seconds), result, Trial(plan, NOTHING_RAN, []))

    def run(self) -> list[ExerciseResult]:
        for step in (self._public, self._hidden):
            with WorkerSlot(self.sandbox, self.key.packages, self.key.preload, self.asked) as self.slot:
                self._each(step)
        self._each(self._follow_through)
        return [exercise.result for exercise in self.exercises.values()]

    def _each(self, step: Callable[[_Exercise], None]) -> None:
        for exercise in self.exercises.values():
            result = exercise.result
            if not result.problem and not result.fault:
                try:
                    step(exercise)
                except Exception as error:  # student code cannot raise here, so this is our own doing
                    cause = str(error) if isinstance(error, StaffError) else f"The checks raised {error!r}."
                    result.fault, result.status, result.score = cause, Status.FAULT, 0.0

    def _try(
        self,
        exercise: _Exercise,
        cases: Sequence[FrozenCase],
        plan: Plan,
        references: Mapping[str, str] | None = None,
    ) -> Trial:
        """A replay can change anything, and a reference is secret, so each gets a worker and time of its own."""
        if plan.problem:
            return Trial(plan, NOTHING_RAN, [])
        check, program = exercise.check, self.program
        # A replay writes the files of %%writefile itself, in their order.
        modules = program.handed_in if plan.is_replay else program.modules
        job = Job(plan, check.calling, cases, modules, references or {}, files=self.files)
        with ExitStack() as own:
            slot, budget = self.slot, exercise.budget
            if plan.is_replay or references:
                asked = libraries(plan.statements, program.modules, self.key.packages)
                slot = own.enter_context(WorkerSlot(self.sandbox, self.key.packages, self.key.preload, asked))
                budget = Budget(budget.limit)
            attempt = slot.attempt(job, budget)
        return Trial(plan, attempt, judge_cases(check, cases, attempt.outcomes, self.locate))

    def _public(self, exercise: _Exercise) -> None:
        check, result = exercise.check, exercise.result
        run = functools.partial(self._try, exercise, check.tier(hidden=False))
        trial = exercise.trial = best_trial(check.name, run(exercise.plan), self.replays, run)
        shown = trial.plan.answer or self.program.answer(check.name)
        result.code, result.notes = shown.source[:MAX_SHOWN_CODE] if shown else "", list(trial.plan.notes)
        if trial.plan.status:
            self._note_nothing_ran(trial.plan, result)
            return
        result.cases = case_results.case_results(trial.judged)
        result.public_score = scoring.score(check, trial.judged)
        result.public_hints = case_results.hints(check, trial.judged)
        if not trial.passed:
            self._explain(trial, result)

    def _note_nothing_ran(self, plan: Plan, result: ExerciseResult) -> None:
        result.status, result.problem, result.is_untouched = (
            plan.status or Status.NOT_RUN,
            plan.problem,
            plan.is_untouched,
        )
        broken = [each.cell for each in self.program.broken if each.seems_to_bind(result.name)]
        if plan.status == Status.SYNTAX_ERROR and newer_python.is_newer_syntax(broken[-1].source):
            result.problem += f"\n{newer_python.SYNTAX}"
            result.not_loaded = f"is written for a newer Python than the grader's {newer_python.OURS}"
        elif plan.status == Status.SYNTAX_ERROR:
            result.not_loaded = "does not parse"
        elif plan.text_cell:
            result.not_loaded = "is in a text cell"
        elif plan.status == Status.MISSING:
            result.not_loaded = "is not defined"

    def _explain(self, trial: Trial, result: ExerciseResult) -> None:
        needed = [
            entry
            for entry in trial.attempt.failed_statements
            if entry[0] in self.exercises[result.name].plan.statements
        ]
        result.notes += [
            *replace(trial.attempt, failed_statements=needed).explanations(self.locate),
            *trial.plan.suspicions,
        ]
        lacking = [each.lacks for each in [*dict(needed).values(), *trial.attempt.outcomes] if each.lacks]
        if lacking:
            result.not_loaded = f"lacks `{lacking[0]}`"
        if any(
            name.partition(".")[0] in (*sys.stdlib_module_names, *self.key.installed) and "." in name
            for name in lacking
        ):
            result.not_loaded += f", which the grader's libraries, on {newer_python.OURS}, do not have"
            result.notes.append(newer_python.LIBRARY)
        elif any(
            newer_python.is_newer_syntax(each.cell.source)
            for each in self.program.broken
            if any(map(each.seems_to_bind, lacking))
        ):
            result.not_loaded += (
                f", whose code is written for a newer Python than the grader's {newer_python.OURS}"
            )
            result.notes.append(newer_python.SYNTAX)
        result.waits_for = [name for name in result.helpers if self._fails_in_public(name)]
        result.notes += [
            f"This answer uses `{name}`, which fails its own checks. Fix that first: it may be the cause."
            for name in result.waits_for
        ]

    def _fails_in_public(self, name: str) -> bool:
        helper = self.exercises.get(name)
        return bool(
            helper and (helper.result.problem or not all(case.passed for case in helper.result.cases))
        )

    def _hidden(self, exercise: _Exercise) -> None:
        check, result, public = exercise.check, exercise.result, exercise.trial
        cases, call = check.tier(hidden=True), scoring.forfeit(public.judged, hidden=True)
        if (
            call
            or any(entry.outcome.stopped for entry in public.judged)
            and (public.plan.is_replay or exercise.budget.is_spent)
        ):
            judged = judge_cases(check, cases, [])
            judged = [replace(entry, verdict=call.verdict) for entry in judged] if call else judged
        else:
            judged = self._try(exercise, cases, public.plan).judged
        trial = replace(public, judged=[*public.judged, *judged])
        if public.passed and not trial.passed:
            trial = self._replay_hidden(exercise, trial)
            result.hidden_notes = [note for note in trial.plan.notes if note not in result.notes]
            result.hidden_notes += [] if trial.passed else trial.plan.suspicions
        exercise.trial, judged = trial, trial.judged
        result.cases += case_results.case_results(judged[len(public.judged) :])
        result.status, result.score = case_results.status(judged), scoring.score(check, judged)
        result.hints, result.fingerprint = case_results.hints(check, judged), case_results.fingerprint(judged)
        result.stopped = next(filter(None, (entry.outcome.stopped for entry in judged)), "")
        if not trial.passed:
            require_installed(libraries(exercise.plan.statements, self.program.modules, self.key.installed))

    def _replay_hidden(self, exercise: _Exercise, so_far: Trial) -> Trial:
        """Of the replays that pass the public cases too, since the student has been shown that score."""

        def run(plan: Plan) -> Trial:
            trial = self._try(exercise, exercise.check.cases, plan)
            return trial if all(_passes(trial.judged, hidden=False)) else replace(trial, judged=[])

        best = best_trial(exercise.check.name, replace(so_far, plan=exercise.plan), self.replays, run)
        return best if best.rank > so_far.rank else so_far

    def _follow_through(self, exercise: _Exercise) -> None:
        """A wrong helper is charged once: judge the answer again with the reference in the helper's place."""
        check, result = exercise.check, exercise.result
        wrong = [name for name in result.helpers if self._failed_as_written(name)]
        if result.status == Status.PASSED or not wrong:
            return
        plan = make_plan(self.program, check.name, provided=wrong)
        references = {name: self.key.references[name] for name in wrong}
        run = functools.partial(self._try, exercise, check.cases, references=references)
        judged = best_trial(check.name, run(plan), self.replays, run, wrong).judged
        replaced = [name for name in wrong if name in plan.helpers]
        result.hints = case_results.hints(check, judged)  # which the helper's mistake no longer masks
        if (score := scoring.score(check, judged)) <= result.score:
            result.hidden_notes.append(
                f"This answer was also judged with `{'` and `'.join(replaced)}` put right, and did no better. "
                "So it has a mistake of its own."
            )
            return
        retried = case_results.case_results(judged, with_text=False)
        result.cases = [*result.tier(hidden=False), *(case for case in retried if case.hidden)]
        result.status = next((case.status for case in retried if not case.passed), Status.PASSED)
        result.score, result.put_right, result.fingerprint, result.hidden_notes = score, replaced, "", []

    def _failed_as_written(self, name: str) -> bool:
        helper = self.exercises.get(name)
        return bool(helper and (helper.result.status != Status.PASSED or helper.result.put_right))


def _passes(judged: Sequence[Judged], hidden: bool) -> list[bool]:
    return [entry.verdict.passed for entry in judged if entry.case.hidden == hidden]
