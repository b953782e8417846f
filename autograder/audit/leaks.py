"""Search all that students get for fragments of references and for hidden inputs."""

import builtins
import io
import json
import keyword
import re
import zipfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from autograder.course import variants
from autograder.course.handout import starter_text
from autograder.course.keys import answer_key, hidden_cases
from autograder.course.model import Assignment
from autograder.errors import StaffError
from autograder.release.student import student_files
from autograder.release.wheel import shipped_code
from cpsy_check.cases import Asked, Check, FrozenCase
from cpsy_check.notebook.public import FILE_NAME
from cpsy_check.values import plain, tables

WINDOW, SHORTEST = 16, 8  # tokens; a reference shorter than a window is searched for whole
MIN_WEIGHT = 3  # a lighter window is an idiom, such as a loop over a zip
RUN = 4  # hidden numbers in a row
TOKEN = re.compile(r"\.?[A-Za-z_]\w*|\d[\d.]*(?:e-?\d+)?|[^\s\w#`'\"\\]")
DECIMAL = re.compile(r"-?\d+\.\d{3,}(?:e[-+]?\d+)?")
COMMENT = re.compile(r"#.*")
FIXED_NAMES = {*keyword.kwlist, *vars(builtins)}
CODE = (".py", ".ipynb", ".md", ".txt")
REUSE = '\n[[reuse]]\nexercise = "{name}"\nplace = {place}\nreason = "It was so before the import."\n'
Window = tuple[str, ...]


class Handout:
    """One assignment's student zip as it would be built now, and every released file of the course."""

    def __init__(self, assignment: Assignment) -> None:
        self.assignment = assignment
        released = assignment.released.parent
        paths = filter(Path.is_file, released.rglob("*"))
        files = [(path.relative_to(released).as_posix(), path.read_bytes()) for path in paths]
        files += [*student_files(assignment).items(), *shipped_code(assignment.course).items()]
        self.files = list(dict.fromkeys(entry for name, data in files for entry in _unpacked(name, data)))
        given = [path.read_bytes() for path in assignment.files.values()]
        self.runs: dict[tuple[float, ...], str] = {}
        self.tokens: list[tuple[str, list[str]]] = []
        for place, data in self.files:
            if data in given and not place.endswith(CODE):  # a table of data can be long
                continue
            leaves = list(_leaves(_decoded(data)))
            text = "\n".join(leaf for leaf in leaves if isinstance(leaf, str))
            self.tokens += [(place, TOKEN.findall(version)) for version in {text, COMMENT.sub("", text)}]
            for array in [np.array(DECIMAL.findall(text), float), *_arrays(leaves)]:
                self.runs |= dict.fromkeys(_runs(array), place)

    def leaks(self, check: Check) -> Iterator[str]:
        for place, code in self.fragments(check.name).items():
            yield f"{place} holds a fragment of the reference: {code}"
        if check.calling.asked == Asked.FUNCTION:
            yield from self._hidden_inputs(check)
            public = [plain.dumps(case.expected) for case in check.tier(hidden=False)]
            hidden = {plain.dumps(case.expected) for case in check.tier(hidden=True)}
            if (
                len(hidden) == 1
                and hidden == set(public)
                and not (check.calling.probe or check.measure or check.hidden_measure)
            ):
                yield "the public checks hold the one right answer. Ask it as a `Choice` or a `Value`."
        elif check.calling.asked == Asked.VALUE:
            yield from self._right_numbers(check)

    def held_out(self) -> Iterator[str]:
        for name, path in self.assignment.held_out.items():
            secret = path.read_bytes()
            yield from (
                f"{place} is a copy of held_out/{name}."
                for place, data in self.files
                if secret and data == secret
            )

    def _right_numbers(self, check: Check) -> Iterator[str]:
        """Those that the starter prints to within the tolerance, and to four digits or more."""
        text = "\n".join(starter_text(self.assignment))
        shown = [each for each in re.findall(r"\d+\.\d+", text) if len(each.replace(".", "").strip("0")) >= 4]
        for case in check.tier(hidden=True):
            for name, right in case.expected.items() if isinstance(case.expected, dict) else []:
                if (
                    isinstance(right, float)
                    and np.isclose(np.array(shown, float), abs(right), check.rtol, 0).any()
                ):
                    yield f"the starter holds the value of `{name}`."

    def fragments(self, name: str) -> dict[str, str]:
        """By the file that holds each."""
        solution = "\n".join(variants.solution_lines(self.assignment, name).values())
        secret = TOKEN.findall(COMMENT.sub("", solution))
        size = min(WINDOW, len(secret))
        wanted = defaultdict(set)
        for window in _windows(secret, size) if size >= SHORTEST else []:
            if sum(map(_weight, window)) >= MIN_WEIGHT:
                wanted[tuple(map(_blanked, window))].add(_renamed(window))
        assignments = self.assignment.course.assignments.values()
        reuses = [reuse for each in assignments for reuse in each.settings.reuse]
        declared = {reuse.place for reuse in reuses if reuse.exercise == name}
        for each in assignments:  # to give an exercise is to declare it, in that notebook
            if _gives(each, self.assignment.checks(name).path):
                declared.add(f"{each.name}.ipynb")
                declared.add(f"{each.name}/{FILE_NAME}")
        found = {}
        for place, tokens in self.tokens:
            if not any(_same_place(place, allowed) for allowed in declared):
                for start, shape in enumerate(_windows(list(map(_blanked, tokens)), size)):
                    if shape in wanted and _renamed(tokens[start : start + size]) in wanted[shape]:
                        found[place] = " ".join(tokens[start : start + size]).replace(" .", ".")
                        break
        return found

    def _hidden_inputs(self, check: Check) -> Iterator[str]:
        public = {plain.dumps(_inputs(case)) for case in check.tier(hidden=False)}
        # What another seed gives as well, such as a grid of angles, is no secret.
        unseeded = hidden_cases(self.assignment, check.name, self.assignment.settings.seed - 1)
        common = {run for case in unseeded for array in _arrays(_inputs(case)) for run in _runs(array)}
        for case in check.tier(hidden=True):
            places = (
                {"a public case"}
                if (case.args or case.kwargs or not check.calling.probe)
                and plain.dumps(_inputs(case)) in public
                else set()
            )
            for array in _arrays(_inputs(case)):
                if runs := set(_runs(array)) - common:
                    places |= {self.runs[run] for run in runs if run in self.runs}
                    start = array.ravel()[:RUN]
                    if tuple(start.round(3)) in runs:  # in a binary file, only these bytes would show
                        places |= {place for place, data in self.files if start.tobytes() in data}
            for place in sorted(places):
                yield f'{place} holds the input of the hidden case "{case.title}".'


def _gives(assignment: Assignment, checks: Path) -> bool:
    """Whether it hands out the answer to the exercise with this checks file, by `given` or for a section."""
    is_its_own = any(checks in each.check_paths.values() for each in assignment.origins)
    may_give = is_its_own and bool(assignment.settings.given or assignment.settings.section)
    cells = assignment.master.notebook.cells if may_give else []
    return any(checks.stem in cell.metadata.get("given", ()) for cell in cells)


def refuse_leaks(assignment: Assignment) -> None:
    handout, checks = Handout(assignment), answer_key(assignment).checks
    found = [
        *handout.held_out(),
        *(f"`{name}`: {text}" for name, check in checks.items() for text in handout.leaks(check)),
    ]
    if found:
        advice = "If students are meant to see a fragment, declare it under [[reuse]] in assignment.toml."
        raise StaffError(
            "\n  ".join(
                [f"{assignment.name} was not bundled, because it gives answers away. {advice}", *found]
            )
        )


def declare_fragments(assignment: Assignment) -> Iterator[str]:
    """After an import: what the other tool's starter showed already is no new leak."""
    handout = Handout(assignment)
    with (assignment.folder / "assignment.toml").open("a", encoding="utf-8") as settings:
        for name in assignment.exercises:
            for place in (places := handout.fragments(name)):
                settings.write(REUSE.format(name=name, place=json.dumps(place)))
            if places:
                yield f"As before, students can see code like the answer to {name}: see [[reuse]] in assignment.toml."


def _unpacked(name: str, data: bytes) -> Iterator[tuple[str, bytes]]:
    if not data.startswith(b"PK\x03\x04"):
        yield name, data
        return
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        for inner in archive.namelist():
            yield from _unpacked(inner, archive.read(inner))


def _same_place(found: str, declared: str) -> bool:
    return f"/{found}".endswith(f"/{declared}") or f"/{declared}".endswith(f"/{found}")


def _decoded(data: bytes) -> Any:
    """Notebooks and public checks hold their code and outputs inside JSON."""
    with suppress(plain.NotPlain):
        return plain.loads(data)
    return data.decode(errors="replace")


def _leaves(value: Any) -> Iterator[Any]:
    for leaf in plain.leaves(value):
        yield from plain.leaves(tables.to_parts(leaf, plain.to_plain)) if tables.is_table(leaf) else [leaf]


def _inputs(case: FrozenCase) -> list[Any]:
    return [case.args, case.kwargs]


def _arrays(value: Any) -> list[np.ndarray]:
    """Those in it, and one more of its loose floats."""
    leaves = list(_leaves(value))
    scalars = np.array([leaf for leaf in leaves if isinstance(leaf, float)])
    return [scalars, *(leaf for leaf in leaves if isinstance(leaf, np.ndarray))]


def _runs(array: np.ndarray) -> Iterator[tuple[float, ...]]:
    """Neighbouring values that are unlikely to meet by chance, to three decimals."""
    if array.dtype.kind == "f":
        values = array.ravel()[:2000].astype(float).round(3).tolist()
        for run in _windows(values, RUN):
            is_spread = len(set(run)) == RUN and max(run) - min(run) > 0.2
            if is_spread and sum(value != round(value, 2) for value in run) >= RUN - 1:
                yield run


def _windows(items: Sequence[Any], size: int) -> Iterator[tuple[Any, ...]]:
    return zip(*(items[start:] for start in range(size)))


def _is_variable(token: str) -> bool:
    return token.isidentifier() and token not in FIXED_NAMES


def _weight(token: str) -> float:
    """Operators, numbers and attributes say most about a computation."""
    if _is_variable(token) or token in "()[],:=":
        return 0
    return 0.5 if token in FIXED_NAMES else 1


def _blanked(token: str) -> str:
    return "_" if _is_variable(token) else token


def _renamed(window: Sequence[str]) -> Window:
    """With each variable called by its place of first use."""
    return tuple(f"_{window.index(token)}" if _is_variable(token) else token for token in window)
