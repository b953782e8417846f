"""Find a student's work among their files, by content."""

import ast
import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from autograder.grade.key import AnswerKey
from autograder.grade.work import Work
from autograder.intake.files import File, Upload, read_upload
from cpsy_check.cases import callings
from cpsy_check.reading.cells import (
    REMEDY,
    Cell,
    Unreadable,
    cells_of,
    decode_script,
    read_document,
    read_script,
)
from cpsy_check.reading.extras import Extras, extras_of
from cpsy_check.reading.plan import make_plan
from cpsy_check.reading.program import Program
from cpsy_check.verdict import Status

MAX_CANDIDATES = 100
SCRIPT_NAME = re.compile(r"\.py(\.txt)?$", re.I)
NOTEBOOK_NAME = re.compile(r"\.ipynb\b", re.I)
NOTEBOOK_START = re.compile(rb'[\xef\xbb\xbf\s]*\{\s*"(cells|nbformat\w*|metadata)"')


@dataclass(frozen=True, eq=False)
class Candidate:
    file: File
    is_notebook: bool
    cells: list[Cell]
    program: Program
    extras: dict[str, Extras]

    def answers(self, names: Sequence[str]) -> dict[str, str]:
        """For each exercise that has been started, the code that it would run."""
        plans = {name: make_plan(self.program, name) for name in names}
        return {
            name: "\n".join(ast.dump(statement.node) for statement in plan.statements)
            for name, plan in plans.items()
            if plan.status not in (Status.MISSING, Status.NOT_STARTED)
        }

    def uses(self, other: "Candidate") -> bool:
        if other is self:
            return False
        statements, name = self.program.statements, PurePosixPath(other.file.name).name
        imported = {part for each in statements for module in each.imports for part in module.split(".")}
        runs = [
            each.source for each in statements if "get_ipython" in each.reads_now and "%run" in each.source
        ]
        is_run = any(
            re.search(rf"\b{re.escape(name if other.is_notebook else _stem(other.file))}\b", line)
            for line in runs
        )
        return is_run or (not other.is_notebook and _stem(other.file) in imported)

    @property
    def likeness(self) -> int:
        return sum(len(cell.source) for cell in self.cells if self.program.is_given(cell))

    def mentions(self, names: Sequence[str]) -> bool:
        if not names:  # an assignment of written questions alone
            return any(self.program.is_given(cell) for cell in self.cells if cell.source.strip())
        return any(make_plan(self.program, name).status != Status.MISSING for name in names)


def read_work(paths: Sequence[Path], key: AnswerKey) -> Work:
    """One student's files or folders. Raises Unreadable, with the cause and the remedy."""
    return choose_work(read_upload(paths), key)


def choose_work(upload: Upload, key: AnswerKey) -> Work:
    names = list(key.checks)
    candidates, problems = _candidates(upload, key)
    # A helper is part of the file that imports or runs it.
    helpers = [each for each in candidates if any(other.uses(each) for other in candidates)]
    mains = [each for each in candidates if each not in helpers]
    ours = [each for each in mains if any(one.mentions(names) for one in [each, *filter(each.uses, helpers)])]
    ours = ours or [each for each in candidates if each.mentions(names)]
    if len(ours) > 1:  # another notebook of the same problem set has some of the same cells
        ours = [
            each
            for each in ours
            if 2 * each.likeness >= max(other.likeness for other in ours)
            or not each.is_notebook
            or not each.program.in_place
        ]
    if not ours:
        raise Unreadable(_why_nothing(candidates, [*problems, *_why_passed_over(upload)], key))
    chosen, doubts = _best(ours, names) if len(ours) > 1 else (ours[0], [])
    if problems:
        if not chosen.answers(names):  # the blank starter, beside the real work that cannot be read
            raise Unreadable(problems[0])
        doubts += [f"{chosen.file.name} was graded. Another file could not be read: {problems[0]}"]
    others = [file for file in [*upload.files, *upload.assets] if not SCRIPT_NAME.search(file.name)]
    files = {_path(file, chosen.file): file.data for file in others if file is not chosen.file}
    return Work(
        chosen.cells, chosen.program.handed_in, chosen.file.name, doubts, doubts, files, chosen.extras
    )


def _candidates(upload: Upload, key: AnswerKey) -> tuple[list[Candidate], list[str]]:
    names = list(key.checks)
    scripts = [file for file in upload.files if SCRIPT_NAME.search(file.name)]
    code = [file for file in upload.files if file in scripts or _may_be_notebook(file)]
    given = {PurePosixPath(name).name for name in key.files}
    code = [file for file in code if PurePosixPath(file.name).name not in given] or code
    if len(code) > MAX_CANDIDATES:
        raise Unreadable(f"The submission is past the limit of {MAX_CANDIDATES} notebooks and scripts.")
    candidates, problems = [], []
    for file in code or upload.files[:MAX_CANDIDATES]:
        defines = re.search(rf"^(def|class) ({'|'.join(names)})\b".encode(), file.data[:1_000_000], re.M)
        is_notebook = bool(NOTEBOOK_START.match(file.data)) or not (file in scripts or defines)
        try:
            document = read_document(file.data, file.name) if is_notebook else None
            cells = cells_of(document, file.name) if is_notebook else read_script(file.data, file.name)
            program = Program(
                cells, callings(key.checks), _modules(file, scripts), starter_text=key.starter_text
            )
            candidates.append(
                Candidate(file, is_notebook, cells, program, extras_of(document) if document else {})
            )
        except Unreadable as problem:
            problems.append(str(problem))
    return candidates, problems


def _may_be_notebook(file: File) -> bool:
    return bool(NOTEBOOK_NAME.search(file.name) or NOTEBOOK_START.match(file.data))


def _stem(file: File) -> str:
    return SCRIPT_NAME.sub("", PurePosixPath(file.name).name)


def _path(file: File, main: File) -> str:
    """As seen from the folder of `main`, if it lies below that."""
    folder, path = PurePosixPath(main.name).parent, PurePosixPath(file.name)
    return (path.relative_to(folder) if path.is_relative_to(folder) else path).as_posix()


def _modules(main: File, scripts: Sequence[File]) -> dict[str, str]:
    modules = {}
    for file in scripts:
        if file is not main:
            with suppress(Unreadable):  # and reported when it was tried as a candidate
                modules[SCRIPT_NAME.sub("", _path(file, main))] = decode_script(file.data, file.name)
    return modules


def _best(candidates: Sequence[Candidate], names: Sequence[str]) -> tuple[Candidate, list[str]]:
    """The file with the most answers; on a tie a notebook, the longest, which has the written answers."""
    answered = [(each, each.answers(names)) for each in candidates]
    answered.sort(
        key=lambda pair: (-len(pair[1]), not pair[0].is_notebook, -_text_length(pair[0]), pair[0].file.name)
    )
    best, answers = answered[0]
    rivals = [(each, theirs) for each, theirs in answered if not theirs.items() <= answers.items()]
    if not rivals:
        return best, []
    listed = ", ".join(each.file.name for each in [best, *(each for each, _ in rivals[:9])])
    if any(len(theirs) == len(answers) and each.is_notebook == best.is_notebook for each, theirs in rivals):
        raise Unreadable(
            f"These files hold different answers, and it is unclear which counts: {listed}. Submit one."
        )
    doubt = f"These files hold different answers: {listed}. The first is the most complete, and was graded."
    return best, [doubt]


def _text_length(candidate: Candidate) -> int:
    return sum(len(cell.source) for cell in candidate.cells if not cell.is_code)


def _why_passed_over(upload: Upload) -> list[str]:
    return [f"{why} {REMEDY}" for why in upload.passed_over]


def _why_nothing(candidates: Sequence[Candidate], problems: Sequence[str], key: AnswerKey) -> str:
    for each in candidates:
        others = Counter(other for name, other in key.elsewhere.items() if each.program.definitions(name))
        if others:
            other = others.most_common(1)[0][0]
            return f"{each.file.name} is the notebook of another assignment, {other}. Submit {key.assignment}.ipynb."
    notebooks = [each for each in candidates if each.is_notebook]
    if problems and not notebooks:
        return problems[0]
    if not any(each.file.data.strip() for each in candidates):
        return f"The submission is empty: it holds no notebook. {REMEDY}"
    return (
        f"{(notebooks or candidates)[0].file.name} defines none of this assignment's exercises "
        f"({', '.join(key.checks)}). Is it another assignment's notebook? Submit {key.assignment}.ipynb."
    )
