"""How wrong answers are scored and diagnosed, on answers that this project did not write.

    python -m benchmarks.diagnosis --slips DIR --students DIR [--show]

`--slips` holds <assignment>/<exercise>.py, in blocks that start with `# %% right NAME` or `# %% wrong NAME`, and
fair_shares.csv. `--students` holds a JSON file per problem, with `given`, `reference`, `calls`, `correct` and `wrong`.
"""

import argparse
import ast
import csv
import json
import re
import statistics
import tempfile
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from autograder.course.keys import answer_key, sandbox_for
from autograder.course.model import Assignment, Course
from autograder.grade.grader import Grader
from autograder.grade.record import ExerciseResult, Result
from autograder.grade.work import Work
from cpsy_check.reading.cells import Cell
from cpsy_check.verdict import Kind

BLOCK = re.compile(r"^# %% (right|wrong) (\S+).*\n", re.M)
CHECKS = """
from autograder.checks import Case, Exercise
calls = [Case(f"call {{number}}", *arguments) for number, arguments in enumerate({calls!r})]
exercise = Exercise(points=4, public=lambda rng: calls[::3], hidden=lambda rng: calls, may_change_inputs=True)
"""


def graded(assignment: Assignment, answers: Sequence[tuple[list[str], list[str] | None]]) -> list[Result]:
    """Each answer is its cells, and the exercises to grade."""
    with sandbox_for(assignment, is_batch=True) as sandbox, ThreadPoolExecutor(2) as pool:
        grader = Grader(key := answer_key(assignment, sandbox), sandbox)
        sandbox.preload(key.preload, key.probes)
        works = [
            Work([Cell(f"cell {n}", source) for n, source in enumerate(cells, 1)]) for cells, _ in answers
        ]
        return list(pool.map(grader.grade, works, [only for _, only in answers]))


def slips(folder: Path, show: bool) -> Iterator[tuple[str, str]]:
    with (folder / "fair_shares.csv").open(newline="") as file:
        fair = {(row["exercise"], row["block"]): float(row["fair_share"]) for row in csv.DictReader(file)}
    right: list[ExerciseResult] = []
    wrong: list[tuple[ExerciseResult, float]] = []
    for assignment in Course().select([path.name for path in sorted(folder.iterdir()) if path.is_dir()]):
        parts = {
            path.stem: BLOCK.split(path.read_text())[1:] for path in (folder / assignment.name).glob("*.py")
        }
        blocks = [
            (name, *part[n : n + 3]) for name, part in sorted(parts.items()) for n in range(0, len(part), 3)
        ]
        first_right = {name: source for name, kind, _, source in reversed(blocks) if kind == "right"}
        answers = [
            ([*(v for k, v in first_right.items() if k != name), source], [name])
            for name, _, _, source in blocks
        ]
        for (name, kind, title, _), result in zip(blocks, graded(assignment, answers)):
            exercise = result.exercise(name)
            if kind == "right":
                right.append(exercise)
                continue
            wrong.append((exercise, fair[name, title]))
            if show:
                print(f"{name}/{title}: {exercise.score / exercise.points:.2f}, fair {fair[name, title]}")
                print(
                    *(f"    {each.kind}: {each.title}. {each.text}" for each in exercise.all_diagnoses(True)),
                    sep="\n",
                )
    distance = statistics.mean(abs(each.score / each.points - share) for each, share in wrong)
    yield "Mean distance from the fair share", f"{distance:.2f}"
    yield "Slips that score zero", _share([not each.score for each, _ in wrong])
    yield "Slips with a diagnosis", _share([bool(each.all_diagnoses(True)) for each, _ in wrong])
    yield "Right answers that lose a point", _share([each.score < each.points for each in right])


def course_of(problem: dict[str, Any], root: Path) -> Assignment:
    """With no known mistakes. Every third call is public."""
    given: dict[str, Any] = {}
    exec(problem["given"], given)
    master, folder = f"# %% [markdown]\n# # Problem\n\n# %%\n{problem['given']}\n", root / "solutions/problem"
    (folder / "checks").mkdir(parents=True)
    (root / "solutions/course.toml").write_text(
        'format = 2\ntitle = "Real"\nseed = 1\n[limits]\nseconds = 2\n[credit]\n'
    )
    for function in ast.parse(problem["reference"]).body:
        head, *body = ast.unparse(function).split("\n")
        master += "\n".join(["\n# %%", head, "    ### BEGIN SOLUTION", *body, "    ### END SOLUTION\n"])
        name = head.removeprefix("def ").partition("(")[0]
        calls = [
            eval(call, given | {name: lambda *a: a})
            for call in problem["calls"]
            if call.startswith(f"{name}(")
        ]
        (folder / "checks" / f"{name}.py").write_text(CHECKS.format(calls=calls))
    (folder / "problem.py").write_text(master)
    return Course(root).assignment("problem")


def students(folder: Path, show: bool, every: int) -> Iterator[tuple[str, str]]:
    lost, named = [], []
    for path in sorted(folder.glob("*.json")):
        problem = json.loads(path.read_bytes())
        with tempfile.TemporaryDirectory() as root:
            assignment = course_of(problem, Path(root))
            right, wrong = (list(problem[kind].values())[::every] for kind in ("correct", "wrong"))
            results = graded(assignment, [([problem["given"], source], None) for source in [*right, *wrong]])
        lost += [result.score < result.points for result in results[: len(right)]]
        for source, result in zip(wrong, results[len(right) :]):
            lines = [
                each for exercise in result.exercises for each in exercise.diagnoses if each.kind == Kind.LINE
            ]
            named.append(bool(lines))
            if show:
                print(source.strip(), *(f"  => {each.text}" for each in lines), "", sep="\n")
    yield "Real students' right programs that lose a point", _share(lost)
    yield "Real students' wrong programs for which a line is named", _share(named)


def _share(facts: Sequence[bool]) -> str:
    return f"{sum(facts)} of {len(facts)} ({sum(facts) / len(facts):.0%})"


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--slips", type=Path)
    parser.add_argument("--students", type=Path)
    parser.add_argument("--every", type=int, default=1, help="Take only every nth of the students' programs.")
    parser.add_argument(
        "--show", action="store_true", help="Print each diagnosis, to read whether it is true."
    )
    options, start = parser.parse_args(), time.monotonic()
    if not (options.slips or options.students):
        parser.error("give --slips or --students, or both. The answers are not in the project.")
    for folder, needed in ((options.slips, "fair_shares.csv"), (options.students, "*.json")):
        if folder and not any(folder.glob(needed)):
            parser.error(f"{folder} holds no {needed}")
    if options.every < 1:
        parser.error("--every must be at least 1")
    rows = list(slips(options.slips, options.show)) if options.slips else []
    rows += students(options.students, options.show, options.every) if options.students else []
    print(
        *(f"| {what} | {figure} |" for what, figure in rows),
        f"In {time.monotonic() - start:.0f} s.",
        sep="\n",
    )


if __name__ == "__main__":
    main()
