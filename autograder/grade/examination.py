"""The steps by which one submission's exercises are graded.

Every public case runs before any hidden one, and in other workers, so nothing that a student sees at
once can depend on a hidden input. References meet student code last, in workers whose text is dropped.
"""

import functools
import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath

from autograder.errors import StaffError
from autograder.grade import case_results, newer_python
from autograder.grade.key import AnswerKey
from autograder.grade.record import MAX_SHOWN_CODE, ExerciseResult
from autograder.grade.work import Work, files_for, libraries, require_installed, statements_of
from autograder.grade.worker_slot import Job, WorkerSlot
from autograder.sandbox.pool import Sandbox
from autograder.sandbox.worker import Budget
from cpsy_check.cases import Check, FrozenCase, callings
from cpsy_check.judging import scoring
from cpsy_check.judging.diagnosis import Judged, explanation, judge_cases
from cpsy_check.judging.nearness import Nearness, does_no_work, nearness
from cpsy_check.judging.scoring import Evidence
from cpsy_check.reading.cells import PARSE_ERRORS, locate, module_cells
from cpsy_check.reading.in_place import right_values
from cpsy_check.reading.plan import Plan, make_plan
from cpsy_check.reading.program import Program
from cpsy_check.reading.replay import Replays
from cpsy_check.reading.statements import Statement
from cpsy_check.running.attempt import Attempt
from cpsy_check.running.trial import Trial, best_trial
from cpsy_check.slips.edits import size
from cpsy_check.slips.lines import line_diagnosis
from cpsy_check.slips.search import Path, Search, editable, edited, has_a_while
from cpsy_check.verdict import Status

NOTHING_RAN = Attempt([])


@dataclass
class _Exercise:
    check: Check
    plan: Plan  # what the answer needs, going by names
    budget: Budget
    result: ExerciseResult
    trial: Trial  # the best so far
    references: dict[str, str] = field(default_factory=dict)  # that stand in for its wrong helpers
    shown: float = 0.0  # the share of the public cases that it was first seen to pass
    passed: tuple[float, float] = (0.0, 0.0)
    may_have_a_slip: bool = True
    slip: Path = field(default_factory=list)


class Examination:
    def __init__(
        self, key: AnswerKey, sandbox: Sandbox, seconds: Mapping[str, float], work: Work, names: list[str]
    ) -> None:
        self.key, self.sandbox = key, sandbox
        cells = list(newer_python.salvaged(work.cells))
        self.program = Program(cells, callings(key.checks), work.modules, key.library, key.starter_text)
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

    def run(self, looks_for_slips: bool = True) -> list[ExerciseResult]:
        self._looks_for_slips = looks_for_slips
        # A search comes last in its worker, which an edit may spoil, and which is told the right values.
        for steps in [
            (self._public, self._search_public),
            (self._hidden, self._follow_through, self._search),
            (self._weigh,),
        ]:
            with WorkerSlot(self.sandbox, self.key.packages, self.key.preload, self.asked) as self.slot:
                for step in steps:
                    self._each(step)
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

    def _try(self, exercise: _Exercise, cases: Sequence[FrozenCase], plan: Plan) -> Trial:
        if plan.problem:
            return Trial(plan, NOTHING_RAN, [])
        with self._slot_for(exercise, plan) as slot:
            budget = exercise.budget if slot is self.slot else Budget(exercise.budget.limit)
            attempt = slot.attempt(self._job(exercise, cases, plan), budget)
        return Trial(plan, attempt, judge_cases(exercise.check, cases, attempt.outcomes, self.locate))

    def _job(self, exercise: _Exercise, cases: Sequence[FrozenCase], plan: Plan) -> Job:
        # A replay writes the files of %%writefile itself, in their order.
        modules = self.program.handed_in if plan.is_replay else self.program.modules
        files = {**self.files, **files_for(plan, self.key.given_files)}
        if exercise.references:
            files |= self.key.given_files
        return Job(plan, exercise.check.calling, cases, modules, exercise.references, files=files)

    def _slot_for(self, exercise: _Exercise, plan: Plan) -> AbstractContextManager[WorkerSlot]:
        """A replay can change anything, and a reference is secret, so each gets a worker and time of its own."""
        if not plan.is_replay and not exercise.references:
            return nullcontext(self.slot)
        asked = libraries(plan.statements, self.program.modules, self.key.packages)
        return WorkerSlot(self.sandbox, self.key.packages, self.key.preload, asked)

    def _public(self, exercise: _Exercise) -> None:
        check, result = exercise.check, exercise.result
        run = functools.partial(self._try, exercise, check.tier(hidden=False))
        trial = exercise.trial = best_trial(check.name, run(exercise.plan), self.replays, run)
        shown = trial.plan.answer or self.program.answer(check.name)
        code = trial.plan.code or (shown.source if shown else "")
        result.code, result.notes = code[:MAX_SHOWN_CODE], list(trial.plan.notes)
        if trial.plan.status:
            self._note_nothing_ran(trial.plan, result)
            return
        result.cases = case_results.case_results(trial.judged)
        result.public_score, exercise.shown = (
            scoring.score(check, trial.judged),
            scoring.passed(check, trial.judged)[0],
        )
        result.public_hints = case_results.hints(check, trial.judged)
        if not trial.passed:
            self._explain(trial, result)

    def _note_nothing_ran(self, plan: Plan, result: ExerciseResult) -> None:
        result.status, result.problem, result.is_untouched = (
            plan.status or Status.NOT_RUN,
            plan.problem,
            plan.is_untouched,
        )
        names = self.key.checks[result.name].calling.variables or [result.name]
        broken = [each.cell for each in self.program.broken if any(map(each.seems_to_bind, names))]
        unread = broken or [cell for cell in self.program.cells if cell.label == plan.text_cell]
        result.code = unread[-1].source[:MAX_SHOWN_CODE] if unread and not result.code else result.code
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
            failed = public.attempt.explanations(self.locate) if public.plan.is_in_place else []
            result.hidden_notes += [] if trial.passed else [*failed, *trial.plan.suspicions]
        exercise.trial, judged = trial, trial.judged
        result.cases += case_results.case_results(judged[len(public.judged) :])
        result.status, exercise.passed = case_results.status(judged), scoring.passed(check, judged)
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
        exercise.references = {
            right_values(name) if name in self.program.in_place else name: self.key.references[name]
            for name in wrong
        }
        run = functools.partial(self._try, exercise, check.cases)
        exercise.trial, exercise.may_have_a_slip = (
            best_trial(check.name, run(plan), self.replays, run, wrong),
            True,
        )
        judged, exercise.slip = exercise.trial.judged, []
        replaced = [name for name in wrong if name in plan.helpers]
        result.hints = case_results.hints(check, judged)  # which the helper's mistake no longer masks
        passed, rules = scoring.passed(check, judged), self.key.rules[check.name]
        if rules.of_cases(passed) <= rules.of_cases(exercise.passed):
            result.hidden_notes.append(
                f"This answer was also judged with `{'` and `'.join(replaced)}` put right, and did no better. "
                "So it has a mistake of its own."
            )
            return
        retried = case_results.case_results(judged, with_text=False)
        result.cases = [*result.tier(hidden=False), *(case for case in retried if case.hidden)]
        result.status = next((case.status for case in retried if not case.passed), Status.PASSED)
        exercise.passed, result.put_right, result.fingerprint, result.hidden_notes = passed, replaced, "", []

    def _search_public(self, exercise: _Exercise) -> None:
        check, result, trial = exercise.check, exercise.result, exercise.trial
        if not trial.passed and not result.public_hints and not result.waits_for:
            exercise.slip = self._find_slip(exercise, check.public_part())
            exercise.may_have_a_slip = bool(exercise.slip)
            result.public_diagnoses = nearness(check, trial.judged, bool(exercise.slip)).diagnoses
            if exercise.slip:
                result.public_diagnoses += [
                    line_diagnosis(self._editable(exercise), exercise.slip, "every public case")
                ]

    def _search(self, exercise: _Exercise) -> None:
        is_open = exercise.may_have_a_slip and not exercise.trial.passed and not exercise.result.hints
        # No edit before the one that passed the public cases can pass them all.
        start = exercise.slip[0] if len(exercise.slip) == 1 else 0
        exercise.slip = self._find_slip(exercise, exercise.check, start) if is_open else []

    def _find_slip(self, exercise: _Exercise, check: Check, start: int = 0) -> Path:
        trial = exercise.trial
        if not (statements := self._editable(exercise)) or scoring.forfeit(trial.judged, hidden=True):
            return []
        if any(entry.outcome.stopped for entry in trial.judged) and not any(map(has_a_while, statements)):
            return []
        search = replace(
            Search.of(check, [entry.verdict.passed for entry in trial.judged], statements), start=start
        )
        with self._slot_for(exercise, trial.plan) as slot:
            return slot.search(self._job(exercise, [], trial.plan), search, exercise.budget.limit)

    def _editable(self, exercise: _Exercise) -> list[Statement]:
        statements = exercise.trial.plan.statements if self._looks_for_slips else []
        return editable(self.program, exercise.check.name, statements)

    def _weigh(self, exercise: _Exercise) -> None:
        check, result, judged = exercise.check, exercise.result, exercise.trial.judged
        result.evidence = Evidence(exercise.passed, exercise.shown, exercise.passed)
        if result.status == Status.PASSED or not judged or scoring.forfeit(judged, hidden=True):
            return
        is_mended = self._is_mended(exercise)
        near = Nearness() if result.hints else nearness(check, judged, is_mended)
        result.diagnoses = list(near.diagnoses)
        if is_mended:
            result.diagnoses += [line_diagnosis(self._editable(exercise), exercise.slip, "every case")]
        result.evidence = replace(result.evidence, edits=len(exercise.slip) if is_mended else 0)
        if self._is_an_attempt(exercise):
            result.evidence = replace(
                result.evidence,
                passed_but_for_overwriting=max(
                    exercise.passed, scoring.passed(check, judged, but_for_overwriting=True), key=sum
                ),
                mistakes=list(result.hints),
                mistakes_explain_all=explanation(check, judged)[1],
                has_pattern=near.has_pattern,
                parts=near.parts,
            )

    def _is_mended(self, exercise: _Exercise) -> bool:
        """The search's worker knew the right values, so its word is not taken."""
        statements, plan = self._editable(exercise), exercise.trial.plan
        try:
            nodes = edited([each.node for each in statements], exercise.slip)[0] if exercise.slip else []
            changed = {old: old.with_node(node) for old, node in zip(statements, nodes)}
        except (IndexError, *PARSE_ERRORS):
            return False
        plan = replace(plan, statements=[changed.get(each, each) for each in plan.statements], answer=None)
        exercise.budget = Budget(exercise.budget.limit)
        return bool(changed) and self._try(exercise, exercise.check.cases, plan).passed

    def _is_an_attempt(self, exercise: _Exercise) -> bool:
        """Credit is for work: not for a constant, an input, or a line or two where the reference needs a page."""
        name, trial = exercise.check.name, exercise.trial
        if name in self.program.in_place:
            return bool(exercise.result.hints) or not does_no_work(
                exercise.check, [e for e in trial.judged if e.case.hidden]
            )
        own = [
            each.node
            for each in trial.plan.statements
            if name in each.binds or not each.binds.intersection(self.key.checks)
        ]
        needed = size(statements_of(self.key.references[name])[-1].node)
        has_code = sum(map(size, own)) >= max(min(needed, 2), needed // 4) or bool(self.program.modules)
        return has_code and not does_no_work(exercise.check, trial.judged)

    def _failed_as_written(self, name: str) -> bool:
        helper = self.exercises.get(name)
        return bool(helper and (helper.result.status != Status.PASSED or helper.result.put_right))


def _passes(judged: Sequence[Judged], hidden: bool) -> list[bool]:
    return [entry.verdict.passed for entry in judged if entry.case.hidden == hidden]
