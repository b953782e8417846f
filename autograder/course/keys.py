"""Make an assignment's answer key, by running the reference and each known mistake in workers."""

import ast
import hashlib
import os
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import platformdirs

from autograder.checks import Case
from autograder.course import variants
from autograder.course.model import Assignment, ChecksFile, blame, builtin_root
from autograder.errors import StaffError
from autograder.grade.key import AnswerKey
from autograder.grade.seat import Job, Seat
from autograder.grade.work import libraries, statements_of
from autograder.sandbox.limits import MB
from autograder.sandbox.pool import Sandbox
from autograder.sandbox.worker import Budget
from cpsy_core.checking import plain
from cpsy_core.checking.frozen import Calling, Check, FrozenCase, Outcome
from cpsy_core.checking.ladder import Verdict, judge
from cpsy_core.checking.plan import Plan, make_plan
from cpsy_core.checking.program import Program

MAX_CASE = MB
PUBLIC_SEED = 0
STAFF_SECONDS = 60  # at least: a reference pays for imports that students find loaded


def cache_folder() -> Path:
    return Path(os.environ.get("CPSY_CACHE") or platformdirs.user_cache_dir("cpsy")).expanduser() / "keys"


def sandbox_for(assignment: Assignment, secrets: Sequence[Path] = (), is_batch: bool = False) -> Sandbox:
    """A sandbox with the assignment's limits, which hides the course and `secrets`."""
    course = [assignment.course.solutions, cache_folder(), builtin_root() / "solutions"]
    return Sandbox(assignment.settings.limits.beside_time(), [*course, *secrets], is_batch=is_batch)


def answer_key(assignment: Assignment, sandbox: Sandbox | None = None) -> AnswerKey:
    """From the cache, or built and cached. Pass a sandbox only if it is still unused."""
    course = hashlib.sha256(os.fsencode(assignment.course.root)).hexdigest()[:12]
    path = cache_folder() / f"{course}-{assignment.name}-{assignment.digest()}.json"
    with suppress(OSError, plain.NotPlain):
        return AnswerKey.from_bytes(path.read_bytes())
    if sandbox:
        key = build_key(assignment, sandbox)
    else:
        with sandbox_for(assignment) as sandbox:
            key = build_key(assignment, sandbox)
    with suppress(OSError):  # without a cache it is only slower
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        for outdated in path.parent.glob(f"{course}-{assignment.name}-*.json"):
            outdated.unlink()
        with tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as file:
            file.write(key.to_bytes())
        os.replace(file.name, path)
    return key


def build_key(
    assignment: Assignment, sandbox: Sandbox, seed: int | None = None, only: Sequence[str] | None = None
) -> AnswerKey:
    """`seed` replaces the course's. With `only`, the other exercises are left out."""
    from autograder.release.starter import starter_text  # slow to import, and a cached key has no need of it

    settings = assignment.settings
    names = [name for name in assignment.exercises if only is None or name in only]
    references = {name: variants.reference_script(assignment, name) for name in names}
    seconds = {name: assignment.checks(name).exercise.seconds or settings.limits.seconds for name in names}
    checks, preload = {}, dict[str, None]()
    for name in names:
        check = _unfrozen(assignment, name, settings.seed if seed is None else seed)
        code = statements_of(references[name]) + statements_of(check.calling.probe)
        preload |= dict.fromkeys(libraries(code, {}, settings.packages))
        budget = max(seconds[name], STAFF_SECONDS)
        imported: list[str] = []
        with Seat(sandbox, settings.packages, list(preload)) as seat:
            check = _with_expected(assignment, check, seat, budget, imported)
        preload |= dict.fromkeys(imported)
        with Seat(sandbox, settings.packages, list(preload)) as seat:
            checks[name] = _with_mistakes(assignment, check, seat, budget)
    others = [other for other in assignment.course.assignments.values() if other is not assignment]
    return AnswerKey(
        assignment=assignment.name,
        title=assignment.master.title,
        checks=checks,
        references=references,
        seconds=seconds,
        preload=list(preload),
        packages=settings.packages,
        limits=settings.limits.beside_time(),
        hidden_visibility=settings.hidden_visibility,
        questions=list(assignment.master.questions.values()),
        starter_text=starter_text(assignment),
        elsewhere={name: other.name for other in others for name in other.check_paths},
    )


def plan_of(assignment: Assignment, name: str, source: str) -> Plan:
    """How the grader would run the solved notebook with `source` in one exercise's cell."""
    return make_plan(Program(variants.with_answer(assignment, name, source), assignment.exercises), name)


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


def _outcomes(job: Job, seat: Seat, seconds: float, who: str) -> list[Outcome]:
    outcomes = seat.attempt(job, Budget(seconds)).outcomes
    if outcomes[-1].stopped:
        raise StaffError(f"{who} {outcomes[-1].stopped}.")
    return outcomes


def _with_expected(
    assignment: Assignment, check: Check, seat: Seat, seconds: float, imported: list[str]
) -> Check:
    who = f"{assignment.check_paths[check.name]}: the reference"
    job = _job(assignment, check, variants.reference_source(assignment, check.name), who)
    cases = []
    for case, outcome in zip(check.cases, _outcomes(replace(job, imported=imported), seat, seconds, who)):
        case = replace(case, expected=outcome.value)
        problem = f"{outcome.error}: {outcome.text}" if outcome.error else ""
        if _holds_opaque(outcome.value):
            problem = "It returns an object that is not plain data, which cannot be compared; see `probe`."
        if problem := problem or _judged(check, case, outcome, who).message:
            raise StaffError(f'{who} fails the case "{case.title}". {problem}')
        cases.append(case)
    return replace(check, cases=cases)


def _with_mistakes(assignment: Assignment, check: Check, seat: Seat, seconds: float) -> Check:
    file = assignment.checks(check.name)
    for mistake in file.exercise.mistakes:
        who = f'{file.path}: the mistake "{mistake.title}"'
        job = _job(assignment, check, variants.mistake_source(assignment, check.name, mistake), who)
        for case, outcome in zip(check.cases, _outcomes(job, seat, seconds, who)):
            if not _judged(check, case, outcome, who).passed:
                case.mistakes[mistake.title] = replace(outcome, place="", line=0, printed="")
    return check


def _judged(check: Check, case: FrozenCase, outcome: Outcome, who: str) -> Verdict:
    try:
        return judge(check, case, outcome)
    except Exception as error:
        raise StaffError(f'{who} makes `measure` raise {error!r}, on the case "{case.title}".') from None
