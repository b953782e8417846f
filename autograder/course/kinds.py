"""From a checks file of any kind to its cases, before the reference has been run on them."""

import ast
import functools
import hashlib
import textwrap
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import numpy as np

from autograder.checks import Case, Choice, Exercise, Figure, Test, Tests, Threshold, Value
from autograder.course import splitting, variants
from autograder.course.model import Assignment, ChecksFile, blame
from autograder.errors import StaffError
from autograder.grade.work import statements_of
from autograder.sandbox.limits import MB
from cpsy_check.cases import Asked, Calling, Check, FrozenCase
from cpsy_check.probes import looks
from cpsy_check.values import plain, tables

MAX_CASE, MAX_TABLES = MB, 32 * MB
PUBLIC_SEED = 0
OF_A_FIGURE = {
    "data": (
        "the data that it shows",
        "{{'panels': [{{'data': each}} for each in _looks.points({0}, '{0}')]}}",
    ),
    "labels": ("its axes have labels", "_looks.has_labels({0}, '{0}')"),
    "wording": ("the words of its labels", "{{'panels': _looks.labels({0}, '{0}')}}"),
    "limits": ("the limits of its axes", "{{'panels': _looks.limits({0}, '{0}')}}"),
}


@functools.lru_cache(maxsize=8)
def callings(assignment: Assignment) -> dict[str, Calling]:
    return {name: calling_of(assignment, name) for name in assignment.exercises}


def calling_of(assignment: Assignment, name: str) -> Calling:
    file = assignment.checks(name)
    match file.exercise:
        case Exercise() as exercise:
            probe = variants.standing_alone(file, exercise.probe, "probe")
            reference = variants.reference_source(assignment, name)
            parameters = _parameters(probe, "probe")[1:] if probe else _parameters(reference, name)
            return Calling(name, parameters, probe, exercise.forbidden)
        case Tests() as exercise:
            copies = [_code(test) for test in exercise.tests if exercise.shares_names and not test.hidden]
            return Calling(name, [], "", [], Asked.TESTS, [], copies, assignment.settings.before_each_cell)
    return Calling(name, [], "", [], Asked.VALUE, getattr(file.exercise, "names", []) or [name])


def unfrozen(assignment: Assignment, name: str, seed: int, unsplit: Collection[str] = ()) -> Check:
    """`unsplit` is for `splitting.split`."""
    file, points = assignment.checks(name), assignment.points(name)
    exercise = file.exercise
    hints = {mistake.title: mistake.hint for mistake in exercise.mistakes}
    if len(hints) < len(exercise.mistakes):
        raise StaffError(f"{file.path}: two mistakes have the same title.")
    calling = calling_of(assignment, name)
    check = Check(
        calling, 0, points, (), exercise.rtol, exercise.atol, True, "", "", hints, [], exercise.ordered
    )
    match exercise:
        case Exercise():
            return replace(
                _with_share(check, assignment.settings.public_share),
                returns=exercise.returns,
                may_change_inputs=exercise.may_change_inputs,
                measure=variants.standing_alone(file, exercise.measure, "measure"),
                hidden_measure=variants.standing_alone(file, exercise.hidden_measure, "measure"),
                cases=[*_cases(file, False, PUBLIC_SEED), *hidden_cases(assignment, name, seed)],
            )
        case Tests():
            share = sum(test.points for test in exercise.tests if not test.hidden) / (exercise.points or 1)
            with _blaming(file):
                return replace(_with_share(check, share), cases=list(_tests(exercise, unsplit)))
        case Choice():
            measure = "from cpsy_check.judging.measures import accepted as measure"
            return replace(check, cases=list(_choices(name, exercise)), hidden_measure=measure)
        case Figure():
            measure = "from cpsy_check.judging.measures import drawn as measure"
            return replace(check, cases=list(_figure(name, exercise)), hidden_measure=measure)
        case Threshold():
            score = variants.standing_alone(file, exercise.score, "score")
            measure = f"{score}\nfrom cpsy_check.judging.measures import reaching\nmeasure = reaching(score)"
            with _blaming(file):
                cases = list(_levels(name, exercise, _own_seed(assignment, name, seed)))
            return replace(check, cases=cases, hidden_measure=measure)
    cases = [_look(f"the value of {each}", True, f"{{{each!r}: {each}}}") for each in calling.variables]
    return replace(check, cases=cases)


def with_forms(assignment: Assignment, check: Check, starter_text: Sequence[str]) -> Check:
    """A `Value`'s public cases, once its right value is known. They name no column that the prompt does not."""
    if not isinstance(assignment.checks(check.name).exercise, Value):
        return check
    cases, text = [], "\n".join(starter_text)
    for case in check.cases:
        [(name, right)] = case.expected.items()
        columns = [str(each) for each in right.columns] if tables.is_table(right) and right.ndim == 2 else []
        named = [
            each for each in columns if each in right.columns and any(f"{q}{each}{q}" in text for q in "`\"'")
        ]
        form = looks.form(right)
        code = f"_looks.has_form({name}, {name!r}, {form!r}, {named if named == columns else []!r})"
        cases.append(_look(f"{name} is {form}", False, code))
    return replace(check, cases=[*cases, *check.cases])


def _with_share(check: Check, share: float) -> Check:
    public = round(check.points * share, 4)
    return replace(check, public_points=public, hidden_points=round(check.points - public, 4))


def _parameters(source: str, name: str) -> list[str]:
    """Of the function with that name, or else of the script's last."""
    functions = [s.node for s in statements_of(source) if isinstance(s.node, ast.FunctionDef)]
    named = [function for function in functions if function.name == name] or functions
    return [argument.arg for argument in named[-1].args.args] if named else []


def _own_seed(assignment: Assignment, name: str, seed: int) -> int:
    return int.from_bytes(hashlib.sha256(f"{seed} {assignment.name} {name}".encode()).digest())


def hidden_cases(assignment: Assignment, name: str, seed: int) -> list[FrozenCase]:
    """Of a function."""
    return _cases(assignment.checks(name), True, _own_seed(assignment, name, seed))


@contextmanager
def _blaming(file: ChecksFile) -> Iterator[None]:
    try:
        yield
    except StaffError as error:
        raise StaffError(f"{file.path}: {error}") from None
    except Exception as error:
        raise StaffError(blame(error, file.path)) from None


def _cases(file: ChecksFile, hidden: bool, seed: int) -> list[FrozenCase]:
    tier = "hidden" if hidden else "public"
    cases = []
    with _blaming(file):
        for case in getattr(file.exercise, tier)(np.random.default_rng(seed)):
            if not isinstance(case, Case):
                raise TypeError(f"`{tier}` must yield Case objects, not {type(case).__name__}")
            args, kwargs, facts = plain.to_plain((case.args, case.kwargs, case.facts))
            limit = MAX_TABLES if any(map(tables.is_table, plain.leaves([args, kwargs]))) else MAX_CASE
            if plain.holds_opaque([args, kwargs, facts]) or len(plain.dumps([args, kwargs])) > limit * 4 / 3:
                raise ValueError(
                    f'the case "{case.title}" must be plain data of at most {limit // MB} MB; see `probe`'
                )
            cases.append(FrozenCase(case.title, hidden, args, kwargs, facts, raises=case.error))
    if not cases:
        raise StaffError(f"{file.path}: `{tier}` yields no case.")
    return cases


def _look(
    title: str, hidden: bool, code: str, given: dict[str, Any] | None = None, **facts: Any
) -> FrozenCase:
    return FrozenCase(title, hidden, (code,), plain.to_plain(given or {}), plain.to_plain(facts))


def _choices(name: str, choice: Choice) -> Iterator[FrozenCase]:
    if choice.options:
        title = f"{name} is {'a list of the' if choice.several else 'one of the'} options"
        yield _look(title, False, f"_looks.is_among({name}, {name!r}, {choice.options!r}, {choice.several})")
    else:
        form = looks.MANY if choice.several else "a text"
        yield _look(f"{name} is {form}", False, f"_looks.has_form({name}, {name!r}, {form!r})")
    others = [looks.chosen(each, choice.several) for each in choice.also_right]
    yield _look(
        "the answer", True, f"{{{name!r}: _looks.chosen({name}, {choice.several})}}", also_right=others
    )


def _figure(name: str, figure: Figure) -> Iterator[FrozenCase]:
    yield _look(
        f"{name} is a figure with something in it", False, f"_looks.panels({name}, {name!r}) and None"
    )
    for title, code in map(OF_A_FIGURE.__getitem__, figure.checks):
        if "has_labels" in code:  # which gives nothing away
            yield _look(title, False, code.format(name))
        yield _look(title, True, code.format(name), rtol=figure.rtol, atol=figure.atol)


def _levels(name: str, threshold: Threshold, seed: int) -> Iterator[FrozenCase]:
    predicted = f"_looks.predictions({name}, {name!r}, _inputs)"
    yield _look(f"{name} can predict", False, f"_looks.can_predict({name}, {name!r}) and None")
    if threshold.example:
        inputs = threshold.example(np.random.default_rng(PUBLIC_SEED))
        code = f"{{'the number of predictions': _looks.np.shape({predicted})}}"
        yield _look("it gives one prediction for each example", False, code, {"_inputs": inputs})
    inputs, labels = threshold.held_out(np.random.default_rng(seed))
    is_floor = threshold.at_least != []
    for level in np.ravel(threshold.at_least if is_floor else threshold.at_most).tolist():
        title = f"a score of {'at least' if is_floor else 'at most'} {level:g} on held-out data"
        yield _look(
            title,
            True,
            predicted,
            {"_inputs": inputs},
            labels=np.asarray(labels),
            level=level,
            is_floor=is_floor,
        )


def _code(test: Test) -> str:
    return textwrap.dedent(test.code).strip()


def _tests(tests: Tests, unsplit: Collection[str]) -> Iterator[FrozenCase]:
    for hidden in (False, True):
        tier = [test for test in tests.tests if test.hidden == hidden]
        for number, test in enumerate(tier, start=1):
            parts = splitting.split(_code(test), bool(test.prints), unsplit)
            yield FrozenCase(
                test.title or f"{'hidden ' * hidden}test {number}",
                hidden,
                (parts.code, tests.shares_names, bool(test.prints)),
                {},
                {
                    "conditions": parts.conditions,
                    "prints": test.prints,
                    "is_self_judged": parts.is_self_judged,
                },
                weight=test.points if any(each.points for each in tier) else 1.0,
            )
