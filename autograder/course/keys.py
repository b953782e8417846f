"""Make an assignment's answer key, by running the reference and each known mistake in workers."""

import ast
import hashlib
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from autograder.checks import Case
from autograder.course import key_cache, variants
from autograder.course.handout import starter_text
from autograder.course.key_cache import cache_folder
from autograder.course.model import Assignment, ChecksFile, blame, builtin_root
from autograder.course.sources import noting_reads
from autograder.errors import StaffError
from autograder.grade.key import AnswerKey
from autograder.grade.work import libraries, require_installed, statements_of
from autograder.grade.worker_slot import Job, WorkerSlot
from autograder.sandbox.limits import MB
from autograder.sandbox.pool import Sandbox
from autograder.sandbox.worker import Budget
from cpsy_check.cases import Calling, Check, FrozenCase, Outcome
from cpsy_check.judging.ladder import Verdict, judge
from cpsy_check.judging.scoring import Credit
from cpsy_check.reading.plan import Plan, make_plan
from cpsy_check.reading.program import Program
from cpsy_check.values import plain

MAX_CASE = MB
PUBLIC_SEED = 0
STAFF_SECONDS = 60  # at least: a reference pays for imports that students find loaded


def sandbox_for(assignment: Assignment, secrets: Sequence[Path] = (), is_batch: bool = False) -> Sandbox:
    """A sandbox with the assignment's limits, which hides the course and `secrets`."""
    course = [assignment.course.solutions, cache_folder(), builtin_root() / "solutions"]
    library = assignment.course.library.folder if assignment.course.library else None
    return Sandbox(
        assignment.settings.limits.beside_time(), [*course, *secrets], is_batch=is_batch, library=library
    )


def answer_key(assignment: Assignment, sandbox: Sandbox | None = None) -> AnswerKey:
    """From the cache, or built and cached. Pass a sandbox only if it is still unused."""
    if key := key_cache.load(assignment):
        return key
    with nullcontext(sandbox) if sandbox else sandbox_for(assignment) as sandbox:
        key = build_key(assignment, sandbox)
    key_cache.save(assignment, key)
    return key


def build_key(
    assignment: Assignment, sandbox: Sandbox, seed: int | None = None, only: Sequence[str] | None = None
) -> AnswerKey:
    """`seed` replaces the course's. With `only`, the other exercises are left out."""
    settings = assignment.settings
    names = [name for name in assignment.exercises if only is None or name in only]
    references = {name: variants.reference_script(assignment, name) for name in names}
    seconds = {name: assignment.checks(name).exercise.seconds or settings.limits.seconds for name in names}
    checks, preload = {}, dict[str, None]()
    for name in names:
        with noting_reads(assignment.files_read):
            check = _unfrozen(assignment, name, settings.seed if seed is None else seed)
        code = statements_of(references[name]) + statements_of(check.calling.probe)
        preload |= dict.fromkeys(libraries(code, {}, settings.importable))
        require_installed(libraries(code, {}, settings.packages))
        budget = max(seconds[name], STAFF_SECONDS)
        imported: list[str] = []
        with WorkerSlot(sandbox, settings.importable, list(preload)) as slot:
            check = _with_expected(assignment, check, slot, budget, imported)
        preload |= dict.fromkeys(imported)
        with WorkerSlot(sandbox, settings.importable, list(preload)) as slot:
            checks[name] = _with_mistakes(assignment, check, slot, budget)
    others = [other for other in assignment.course.assignments.values() if other is not assignment]
    return AnswerKey(
        assignment=assignment.name,
        title=assignment.master.title,
        checks=checks,
        references=references,
        seconds=seconds,
        preload=list(preload),
        packages=settings.importable,
        limits=settings.limits.beside_time(),
        hidden_visibility=settings.hidden_visibility,
        questions=list(assignment.master.questions.values()),
        starter_text=starter_text(assignment),
        elsewhere={name: other.name for other in others for name in other.check_paths},
        library=settings.package.library,
        credit=Credit(**settings.credit.model_dump()) if settings.credit else None,
        shares={
            name: {
                each.title: each.share
                for each in assignment.checks(name).exercise.mistakes
                if each.share is not None
            }
            for name in names
        },
    )


def plan_of(assignment: Assignment, name: str, source: str) -> Plan:
    """How the grader would run the solved notebook with `source` in one exercise's cell."""
    cells, library = variants.with_answer(assignment, name, source), assignment.settings.package.library
    return make_plan(Program(cells, assignment.exercises, library=library), name)


def _unfrozen(assignment: Assignment, name: str, seed: int) -> Check:
    file = assignment.checks(name)
    exercise = file.exercise
    hints = {mistake.title: mistake.hint for mistake in exercise.mistakes}
    if len(hints) < len(exercise.mistakes):
        raise StaffError(f"{file.path}: two mistakes have the same title.")
    probe = variants.standing_alone(file, exercise.probe, "probe")
    reference = variants.reference_source(assignment, name)
    parameters = _parameters(probe)[1:] if probe else _parameters(reference)
    public_points = round(exercise.points * assignment.settings.public_share, 4)
    return Check(
        calling=Calling(name, parameters, probe, exercise.forbidden),
        public_points=public_points,
        hidden_points=round(exercise.points - public_points, 4),
        returns=exercise.returns,
        rtol=exercise.rtol,
        atol=exercise.atol,
        may_change_inputs=exercise.may_change_inputs,
        measure=variants.standing_alone(file, exercise.measure, "measure"),
        hidden_measure=variants.standing_alone(file, exercise.hidden_measure, "measure"),
        hints=hints,
        cases=[*_cases(file, False, PUBLIC_SEED), *hidden_cases(assignment, name, seed)],
    )


def _parameters(source: str) -> list[str]:
    """Of the script's last function."""
    functions = [s.node for s in statements_of(source) if isinstance(s.node, ast.FunctionDef)]
    named = [function for function in functions if function.name == "probe"] or functions
    return [argument.arg for argument in named[-1].args.args] if named else []


def hidden_cases(assignment: Assignment, name: str, seed: int) -> list[FrozenCase]:
    own_seed = int.from_bytes(hashlib.sha256(f"{seed} {assignment.name} {name}".encode()).digest())
    return _cases(assignment.checks(name), True, own_seed)


def _cases(file: ChecksFile, hidden: bool, seed: int) -> list[FrozenCase]:
    tier = "hidden" if hidden else "public"
    cases = []
    try:
        for case in getattr(file.exercise, tier)(np.random.default_rng(seed)):
            if not isinstance(case, Case):
                raise TypeError(f"`{tier}` must yield Case objects, not {type(case).__name__}")
            args, kwargs, facts = plain.to_plain((case.args, case.kwargs, case.facts))
            if _holds_opaque([args, kwargs, facts]) or len(plain.dumps([args, kwargs])) > MAX_CASE * 4 / 3:
                raise ValueError(f'the case "{case.title}" must be plain data of at most 1 MB; see `probe`')
            cases.append(FrozenCase(case.title, hidden, args, kwargs, facts))
    except Exception as error:
        raise StaffError(blame(error, file.path)) from None
    if not cases:
        raise StaffError(f"{file.path}: `{tier}` yields no case.")
    return cases


def _holds_opaque(value: Any) -> bool:
    if isinstance(value, dict | list | tuple):
        return any(map(_holds_opaque, value.values() if isinstance(value, dict) else value))
    return isinstance(value, plain.Opaque)


def _job(assignment: Assignment, check: Check, source: str, who: str) -> Job:
    plan = plan_of(assignment, check.name, source)
    if plan.problem:
        raise StaffError(f"{who} cannot run. {plan.problem}")
    return Job(plan, check.calling, check.cases)


def _outcomes(job: Job, slot: WorkerSlot, seconds: float, who: str) -> list[Outcome]:
    outcomes = slot.attempt(job, Budget(seconds)).outcomes
    if outcomes[-1].stopped:
        raise StaffError(f"{who} {outcomes[-1].stopped}.")
    return outcomes


def _with_expected(
    assignment: Assignment, check: Check, slot: WorkerSlot, seconds: float, imported: list[str]
) -> Check:
    who = f"{assignment.check_paths[check.name]}: the reference"
    job = _job(assignment, check, variants.reference_source(assignment, check.name), who)
    cases = []
    for case, outcome in zip(check.cases, _outcomes(replace(job, imported=imported), slot, seconds, who)):
        case = replace(case, expected=outcome.value, layers=outcome.layers)
        problem = f"{outcome.error}: {outcome.text}" if outcome.error else ""
        if _holds_opaque(outcome.value):
            problem = "It returns an object that is not plain data, which cannot be compared; see `probe`."
        if problem := problem or _judged(check, case, outcome, who).message:
            raise StaffError(f'{who} fails the case "{case.title}". {problem}')
        cases.append(case)
    return replace(check, cases=cases)


def _with_mistakes(assignment: Assignment, check: Check, slot: WorkerSlot, seconds: float) -> Check:
    file = assignment.checks(check.name)
    for mistake in file.exercise.mistakes:
        who = f'{file.path}: the mistake "{mistake.title}"'
        job = _job(assignment, check, variants.mistake_source(assignment, check.name, mistake), who)
        for case, outcome in zip(check.cases, _outcomes(job, slot, seconds, who)):
            if not _judged(check, case, outcome, who).passed:
                case.mistakes[mistake.title] = replace(outcome, place="", line=0, printed="", layers=[])
    return check


def _judged(check: Check, case: FrozenCase, outcome: Outcome, who: str) -> Verdict:
    try:
        return judge(check, case, outcome)
    except Exception as error:
        raise StaffError(f'{who} makes `measure` raise {error!r}, on the case "{case.title}".') from None
