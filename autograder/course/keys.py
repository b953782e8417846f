"""Make an assignment's answer key, by running the reference and each known mistake in workers."""

import ast
import base64
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path

from autograder.checks import Choice, Tests, Threshold
from autograder.course import key_cache, kinds, variants
from autograder.course.files import named_in
from autograder.course.handout import starter_text
from autograder.course.key_cache import cache_folder
from autograder.course.kinds import hidden_cases as hidden_cases
from autograder.course.model import Assignment, builtin_root
from autograder.course.sources import noting_reads
from autograder.course.tests_key import STAFF_SECONDS, not_given, with_tests
from autograder.errors import StaffError
from autograder.grade.key import AnswerKey
from autograder.grade.work import files_for, libraries, require_installed, statements_of
from autograder.grade.worker_slot import Job, WorkerSlot
from autograder.sandbox.limits import MB
from autograder.sandbox.pool import Sandbox
from autograder.sandbox.worker import Budget
from cpsy_check.cases import Asked, Check, FrozenCase, Outcome
from cpsy_check.judging.ladder import Verdict, judge
from cpsy_check.judging.scoring import Credit
from cpsy_check.reading.in_place import right_values
from cpsy_check.reading.plan import Plan, make_plan
from cpsy_check.reading.program import Program
from cpsy_check.running.attempt import Attempt
from cpsy_check.values import plain

STAFF_REPLY_MB = 64


def sandbox_for(assignment: Assignment, secrets: Sequence[Path] = (), is_batch: bool = False) -> Sandbox:
    """A sandbox with the assignment's limits, which hides the course and `secrets`."""
    course = [assignment.course.solutions, cache_folder(), builtin_root() / "solutions"]
    library = assignment.course.library.folder if assignment.course.library else None
    return Sandbox(assignment.limits, [*course, *secrets], is_batch=is_batch, library=library)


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
    seed = assignment.settings.seed if seed is None else seed
    key, failures = with_tests(assignment, _before_running(assignment, seed, only), sandbox)
    for name, failure in failures.items():
        raise StaffError(f"{assignment.checks(name).path}: the reference {failure}")
    checks, preload = dict(key.checks), dict.fromkeys(key.preload)
    for name, check in key.checks.items():
        if check.calling.asked == Asked.TESTS:
            continue
        code = statements_of(key.references[name]) + statements_of(check.calling.probe)
        preload |= dict.fromkeys(libraries(code, {}, key.packages))
        require_installed(libraries(code, {}, key.installed))
        imported: list[str] = []
        with WorkerSlot(sandbox, key.packages, list(preload)) as slot:
            check = _with_expected(assignment, key, check, slot, imported)
        preload |= dict.fromkeys(not_given(imported, key))
        with WorkerSlot(sandbox, key.packages, list(preload)) as slot:
            checks[name] = _with_mistakes(
                assignment, key, kinds.with_forms(assignment, check, key.starter_text), slot
            )
    return replace(key, checks=checks, preload=list(preload))


def failing_tests(assignment: Assignment) -> dict[str, str]:
    """The `Tests` that the master's own answers fail, each with how."""
    with sandbox_for(assignment) as sandbox:
        return with_tests(assignment, _before_running(assignment, assignment.settings.seed, None), sandbox)[1]


def _before_running(assignment: Assignment, seed: int, only: Sequence[str] | None) -> AnswerKey:
    settings = assignment.settings
    exercises = {
        name: assignment.checks(name).exercise
        for name in assignment.exercises
        if only is None or name in only
    }
    with noting_reads(assignment.files_read):
        checks = {name: kinds.unfrozen(assignment, name, seed) for name in exercises}
    others = [other for other in assignment.course.assignments.values() if other is not assignment]
    tests = [test.code for each in exercises.values() if isinstance(each, Tests) for test in each.tests]
    return AnswerKey(
        assignment=assignment.name,
        title=assignment.master.title,
        checks=checks,
        references={name: _script(assignment, check) for name, check in checks.items()},
        seconds={name: each.seconds or settings.limits.seconds for name, each in exercises.items()},
        preload=[],
        packages=settings.importable,
        limits=assignment.limits,
        hidden_visibility=settings.hidden_visibility,
        questions=list(assignment.master.questions.values()),
        starter_text=starter_text(assignment),
        elsewhere={name: other.name for other in others for name in other.check_paths},
        library=settings.package.library,
        credit=Credit(**settings.credit.model_dump()) if settings.credit else None,
        shares={
            name: {
                mistake.title: mistake.share or 0
                for mistake in each.mistakes
                # A wrong option or a weak model is not nearly right for having a name.
                if mistake.share is not None or isinstance(each, Choice | Threshold)
            }
            for name, each in exercises.items()
        },
        extra_credit=settings.extra_credit,
        files=_encoded(assignment.files),
        files_of_tests=_encoded(named_in("\n".join(tests), assignment.held_out)),
    )


def _encoded(files: Mapping[str, Path]) -> dict[str, str]:
    return {name: base64.b64encode(path.read_bytes()).decode() for name, path in files.items()}


def _script(assignment: Assignment, check: Check) -> str:
    """The reference with all that it needs."""
    if check.calling.asked != Asked.VALUE:
        return (
            variants.reference_script(assignment, check.name) if check.calling.asked == Asked.FUNCTION else ""
        )
    plan = plan_of(assignment, check.name, variants.reference_source(assignment, check.name))
    lines = [ast.unparse(each.node) for each in plan.statements if "get_ipython" not in each.reads_now]
    values = ", ".join(f"{name}={name}" for name in check.calling.variables)
    return "\n".join([*lines, f"{right_values(check.name)} = dict({values})"])


def plan_of(assignment: Assignment, name: str, source: str) -> Plan:
    """How the grader would run the solved notebook with `source` in one exercise's cell."""
    cells, library = variants.with_answer(assignment, name, source), assignment.settings.package.library
    return make_plan(Program(cells, kinds.callings(assignment), library=library), name)


def _attempt(
    assignment: Assignment,
    key: AnswerKey,
    check: Check,
    source: str,
    slot: WorkerSlot,
    who: str,
    imported: list[str] | None = None,
) -> Attempt:
    plan = plan_of(assignment, check.name, source)
    if plan.problem:
        raise StaffError(f"{who} cannot run. {plan.problem}")
    job = Job(plan, check.calling, check.cases, imported=imported, files=files_for(plan, key.given_files))
    attempt = slot.attempt(job, Budget(max(key.seconds[check.name], STAFF_SECONDS)))
    if attempt.outcomes[-1].stopped:
        raise StaffError(f"{who} {attempt.outcomes[-1].stopped}.")
    return attempt


def _with_expected(
    assignment: Assignment, key: AnswerKey, check: Check, slot: WorkerSlot, imported: list[str]
) -> Check:
    who = f"{assignment.checks(check.name).path}: the reference"
    roomy = replace(check, calling=replace(check.calling, reply_mb=STAFF_REPLY_MB))
    attempt = _attempt(
        assignment, key, roomy, variants.reference_source(assignment, check.name), slot, who, imported
    )
    for statement, outcome in attempt.failed_statements if check.calling.asked == Asked.VALUE else []:
        raise StaffError(
            f"{who} needs `{statement.source[:200]}`, which raises {outcome.error}: {outcome.text}"
        )
    cases = []
    for case, outcome in zip(check.cases, attempt.outcomes):
        case = replace(case, expected=outcome.value, layers=outcome.layers)
        problem = f"{outcome.error}: {outcome.text}" if outcome.error and not case.raises else ""
        if plain.holds_opaque(outcome.value):
            problem = "It returns an object that is not plain data, which cannot be compared; see `probe`."
        if problem := problem or _judged(check, case, outcome, who).message:
            raise StaffError(f'{who} fails the case "{case.title}". {problem}')
        cases.append(case)
    largest = max(len(plain.dumps(case.expected)) for case in cases)
    return replace(
        check,
        cases=cases,
        calling=replace(check.calling, reply_mb=max(check.calling.reply_mb, 3 * largest // MB)),
    )


def _with_mistakes(assignment: Assignment, key: AnswerKey, check: Check, slot: WorkerSlot) -> Check:
    file = assignment.checks(check.name)
    for mistake in file.exercise.mistakes:
        who = f'{file.path}: the mistake "{mistake.title}"'
        source = variants.mistake_source(assignment, check.name, mistake)
        for case, outcome in zip(check.cases, _attempt(assignment, key, check, source, slot, who).outcomes):
            if not _judged(check, case, outcome, who).passed:
                case.mistakes[mistake.title] = replace(outcome, place="", line=0, printed="", layers=[])
    return check


def _judged(check: Check, case: FrozenCase, outcome: Outcome, who: str) -> Verdict:
    try:
        return judge(check, case, outcome)
    except Exception as error:
        raise StaffError(f'{who} makes `measure` raise {error!r}, on the case "{case.title}".') from None
