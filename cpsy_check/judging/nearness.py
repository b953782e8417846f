"""What the values of a failing answer show: which parts are right, a pattern in the rest, or a layer."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from cpsy_check.cases import Asked, Check, FrozenCase
from cpsy_check.judging.conditions import condition
from cpsy_check.judging.diagnosis import Judged
from cpsy_check.judging.patterns import Pair, pattern
from cpsy_check.values.compare import same
from cpsy_check.values.tables import is_table
from cpsy_check.verdict import Diagnosis, Kind

WHOLE = "the result"
SINGLE = 1e-6  # an input that comes back may have passed through single precision
LAYER_NAMES = {"linear": "linear", "layer_norm": "normalisation"}


@dataclass(frozen=True)
class Nearness:
    diagnoses: list[Diagnosis] = field(default_factory=list)
    parts: float = 0.0  # the share of the returned parts that is right
    has_pattern: bool = False  # in all that is wrong


def nearness(check: Check, judged: Sequence[Judged], has_line: bool = False) -> Nearness:
    """What the failing cases have in common may be chance, so it is only said when no line can be named."""
    if check.calling.asked != Asked.FUNCTION:  # its public cases see only its form
        judged = [entry for entry in judged if entry.case.hidden and check.calling.asked == Asked.VALUE]
    with np.errstate(all="ignore"):
        found = _in_the_values(check, judged)
        if (
            not has_line
            and not does_no_work(check, judged)
            and not any(e.outcome.stopped for e in judged)
            and (when := condition(check, judged))
        ):
            found.diagnoses.append(
                Diagnosis(Kind.PATTERN, "When it fails", f"Of these cases, it fails just when {when}.")
            )
    return found


def _in_the_values(check: Check, judged: Sequence[Judged]) -> Nearness:
    failed = [entry for entry in judged if not (entry.verdict.otherwise or entry.verdict).passed]
    answered = [entry for entry in failed if _has_returned(entry)]
    if not answered or does_no_work(check, judged) or (len(answered) > 1 and does_no_work(check, answered)):
        return Nearness()
    parts = [_parts(check, entry) for entry in answered]
    names = [name for name in parts[0] if all(name in each for each in parts)]
    wrong = [name for name in names if not all(same(*each[name], check.rtol, check.atol) for each in parts)]
    free = _free_parts(check, judged)
    right = [name for name in names if name not in wrong and name not in free and wrong]
    is_all = len(answered) == len(failed)
    patterns = {name: _pattern(check, name, answered, parts) for name in wrong[:6] if is_all}
    if is_all and _are_swapped(check, wrong, parts):
        patterns, said = dict.fromkeys(wrong, "swapped"), [f"{_listed(wrong)} have changed places."]
    else:
        said = [f"{name[0].upper()}{name[1:]} {text}." for name, text in patterns.items() if text][:2]
    found = [Diagnosis(Kind.PATTERN, "A pattern in the numbers", " ".join(said))] if said else []
    if layer := next(filter(None, map(_departing_layer, answered)), ""):
        found = [Diagnosis(Kind.PATTERN, "Where the network departs", layer)]
    elif right:
        text = f"{_listed(right)} {'is' if len(right) == 1 else 'are'} right, so look at {_listed(wrong)}."
        found.insert(0, Diagnosis(Kind.PATTERN, "Part of it is right", text))
    returned = 1 - (len(failed) - len(answered)) / len(judged)
    share = returned * len(right) / max(len(right) + len(wrong), 1)
    return Nearness(found, share, bool(patterns) and all(patterns.values()))


def does_no_work(check: Check, judged: Sequence[Judged]) -> bool:
    """Whether it returns the same for every input, only zeros, or only what it was given."""
    entries = [entry for entry in judged if _has_returned(entry)]
    values = [entry.outcome.value for entry in entries]
    if check.calling.probe:  # which reports the answer's result first, and then what follows from that
        firsts = [next(iter(value.values()), None) if isinstance(value, dict) else value for value in values]
        if entries and all(
            any(same(first, given, SINGLE) for given in _inputs(e.case)) for first, e in zip(firsts, entries)
        ):
            return True
    if not entries:
        return False
    is_constant = len(values) > 1 and all(
        same(value, values[0]) and same(values[0], value) for value in values[1:]
    )
    return is_constant or all(_is_given_back(entry.outcome.value, _inputs(entry.case)) for entry in entries)


def _is_given_back(value: Any, inputs: list[Any]) -> bool:
    if any(same(value, given, SINGLE) for given in inputs):
        return True
    if isinstance(value, dict | tuple | list):
        return all(
            _is_given_back(part, inputs) for part in (value.values() if isinstance(value, dict) else value)
        )
    return value is None or ((numbers := _numbers(value)) is not None and not numbers.any())


def _inputs(case: FrozenCase) -> list[Any]:
    return [*case.args, *case.kwargs.values()]


def _has_returned(entry: Judged) -> bool:
    return (
        not (entry.outcome.error or entry.outcome.stopped or entry.outcome.forbidden)
        and entry.outcome.value is not None
    )


def _parts(check: Check, entry: Judged) -> dict[str, tuple[Any, Any]]:
    """What was returned and what is right, by the name of each part."""
    verdict = entry.verdict.otherwise or entry.verdict
    if verdict.compared:
        return _named(*verdict.compared)
    # Where many outputs are right, the reference's own is no yardstick.
    return (
        {}
        if check.measure or check.hidden_measure
        else _named(entry.outcome.value, entry.case.expected, check.returns)
    )


def _named(got: Any, right: Any, names: Sequence[str]) -> dict[str, tuple[Any, Any]]:
    if isinstance(right, dict) and isinstance(got, dict):
        return {f"`{key}`": (got.get(key), item) for key, item in right.items()}
    if (names or isinstance(right, tuple)) and isinstance(got, list | tuple) and len(got) == len(right):
        labels = [*names, *(f"result[{index}]" for index in range(len(names), len(right)))]
        return {f"`{label}`": pair for label, pair in zip(labels, zip(got, right))}
    return {WHOLE: (got, right)}


def _free_parts(check: Check, judged: Sequence[Judged]) -> set[str]:
    """Those that take no work: always alike, or an input."""
    right = [(_named(e.case.expected, e.case.expected, check.returns), _inputs(e.case)) for e in judged]
    return {
        name
        for name, (first, _) in right[0][0].items()
        if all(
            name in parts and (same(parts[name][0], first) or _is_given_back(parts[name][0], inputs))
            for parts, inputs in right
        )
        and (len(right) > 1 or isinstance(first, dict) or _is_given_back(first, right[0][1]))
    }


def _are_swapped(check: Check, wrong: list[str], parts: list[dict[str, tuple[Any, Any]]]) -> bool:
    crossed = list(itertools.permutations(wrong)) if len(wrong) == 2 else []
    return bool(crossed) and all(
        same(each[a][0], each[b][1], check.rtol, check.atol) for each in parts for a, b in crossed
    )


def _pattern(
    check: Check, name: str, entries: Sequence[Judged], parts: list[dict[str, tuple[Any, Any]]]
) -> str:
    pairs = []
    for entry, each in zip(entries, parts):
        got, right = map(_numbers, each[name])
        if (
            got is not None
            and right is not None
            and is_table(each[name][1])
            and np.array_equal(np.sort(got, None), np.sort(right, None))
            and not same(*each[name])
        ):
            return ""  # under the wrong labels, which is no small slip
        if got is None or right is None or not got.any():
            if same(*each[name], check.rtol, check.atol):
                continue
            return ""
        if not same(*each[name], check.rtol, check.atol):
            pairs.append(Pair(got, right, dict(_sizes(check, entry.case))))
    return pattern(pairs, check.rtol) if pairs else ""


def _numbers(value: Any) -> np.ndarray | None:
    try:
        array = np.asarray(value)
    except ValueError:  # its rows differ in length
        return None
    return array.astype(float) if array.dtype.kind in "iuf" else None


def _sizes(check: Check, case: FrozenCase) -> Iterator[tuple[str, int]]:
    for name, value in (dict(zip(check.calling.parameters, case.args)) | case.kwargs).items():
        if type(value) is int:
            yield f"`{name}`", value
        elif isinstance(value, list | tuple) or (isinstance(value, np.ndarray) and value.ndim):
            yield f"`len({name})`", len(value)
        for axis in range(1, getattr(value, "ndim", 0)):
            yield f"`{name}.shape[{axis}]`", value.shape[axis]


def _departing_layer(entry: Judged) -> str:
    try:
        return _first_difference(entry.outcome.layers, entry.case.layers)
    except (TypeError, ValueError, LookupError):  # a worker can send anything
        return ""


def _first_difference(layers: list[Any], right: list[Any]) -> str:
    def agree(got: Any, wanted: Any) -> bool:
        tolerance = 1e-3 * wanted["sums"][1] + 1e-4
        return np.prod(got["shape"]) == np.prod(wanted["shape"]) and np.allclose(
            got["sums"], wanted["sums"], 1e-3, tolerance
        )

    def how(got: Any, wanted: Any) -> str:
        if np.prod(got["shape"]) == np.prod(wanted["shape"]):
            return "has the right size, but other values"
        return f"has shape {tuple(map(int, got['shape'][:6]))}, where the prompt leads to {tuple(wanted['shape'])}"

    if not right or [kind for kind, *_ in layers] != [kind for kind, *_ in right]:
        return ""
    for number, ((kind, into, out), (_, right_into, right_out)) in enumerate(zip(layers, right), start=1):
        layer = f"layer {number} of the {len(right)} with weights ({LAYER_NAMES.get(kind, 'convolution')})"
        so_far = f"All is right up to layer {number - 1}. " if number > 1 else ""
        if not agree(out, right_out):
            if agree(into, right_into):
                return f"What goes into {layer} is right, but what comes out {how(out, right_out)}."
            return (
                f"{so_far}What goes into {layer} {how(into, right_into)}: look at the steps just before it."
            )
    return "Each layer with weights gives the right output. Look at what follows the last one."


def _listed(names: Sequence[str]) -> str:
    shown = [*names[:4], *([f"{len(names) - 4} more"] if len(names) > 4 else [])]
    return " and ".join(filter(None, [", ".join(shown[:-1]), shown[-1]]))
