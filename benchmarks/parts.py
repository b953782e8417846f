"""The parts of the benchmark. Each adds to one report: a table of its own, and its targets."""

import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from autograder.grade.record import ExerciseResult, Result
from benchmarks.bench import CHECKOUT, CPSY, Bench, Scores
from benchmarks.process_tree import Usage, median
from cpsy_check.judging.scoring import Rules

PEERS = ("Otter", "nbgrader")
FITTING_DOMINATES = {"hw4_units"}  # these are held to the floor, and the others to the peers
SCIENTIFIC = {"numpy", "scipy", "sklearn", "pandas", "matplotlib", "torch", "networkx"}
FLAT = 1.25  # how much peak memory may grow and still be called flat
TABLES = {
    "targets": ["Target", "Assignment", "Measured", "Met"],
    "class": [
        "Assignment",
        "Grader",
        "Submissions",
        "Wall s each",
        "CPU s each",
        "Peak MB",
        "cpsy's speed, relative",
    ],
    "key": ["Assignment", "Building the answer key adds, once: wall s", "CPU s"],
    "cold": ["Assignment", "Bundle, cold: wall s", "CPU s", "Bare import s", "Floor s", "Ratio", "Peak MB"],
    "sizes": ["Assignment", "Run", "Wall s", "CPU s", "Peak MB"],
}


@dataclass
class Report:
    rows: dict[str, list[Sequence[object]]] = field(default_factory=lambda: {name: [] for name in TABLES})
    disagreements: list[str] = field(default_factory=list)
    confinement: str = ""

    def target(self, target: str, assignment: str, measured: str, is_met: bool) -> None:
        self.rows["targets"].append([target, assignment, measured, "yes" if is_met else "**no**"])

    def markdown(self) -> str:
        tables = [
            [TABLES[name], ["---"] * len(TABLES[name]), *rows] for name, rows in self.rows.items() if rows
        ]
        return "\n\n".join(
            "\n".join(f"| {' | '.join(map(_shown, row))} |" for row in table) for table in tables
        )


def _shown(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.0f}" if abs(value) >= 100 else f"{value:.3g}"
    return str(value)


def from_cases(exercise: ExerciseResult) -> float:
    """The score with no `[credit]`, which the other graders do not give."""
    return exercise.scored(Rules(exercise.public_points, exercise.hidden_points)).score


def compare_scores(ours: Mapping[str, Result], theirs: Scores) -> tuple[int, int, list[str]]:
    """How many scores are equal, how many are lower only for want of follow-through, and any others."""
    equal, lower, others = 0, 0, []
    for student, scores in theirs.items():
        for exercise in ours[student].exercises:
            score, own = scores.get(exercise.name), from_cases(exercise)
            if score is not None and abs(score - own) < 1e-3:
                equal += 1
            elif score is not None and exercise.put_right and score < own:
                lower += 1
            else:
                others.append(f"{student}, {exercise.name}: {score}, where the cases give {own}")
    return equal, lower, others


def build_key(report: Report, bench: Bench) -> None:
    """Grade one submission without a key, and again with it."""
    first, second = (bench.grade(1, 1).usage for _ in range(2))
    report.rows["key"].append([bench.name, first.wall - second.wall, first.cpu - second.cpu])
    report.confinement = next(iter(bench.results(1).values())).confinement


def throughput(report: Report, bench: Bench, size: int, sample: int, jobs: int, repeats: int) -> None:
    bench.prepare(peers=[sample, jobs])
    # In turns, since the machine's speed drifts.
    rounds = [[bench.grade(size, jobs), *map(bench.peer, PEERS)] for _ in range(repeats)]
    ours, *theirs = map(median, zip(*rounds))
    name, others = bench.name, dict(zip(PEERS, theirs))
    others["Floor"] = floor = bench.floor(bench.folder / "key.json", bench.folder / f"class-{size}")
    for grader, run in {"cpsy": ours, **others}.items():
        report.rows["class"].append(
            [name, grader, len(run.scores), run.wall, run.cpu, round(run.usage.peak_mb), run.wall / ours.wall]
        )

    faster = min(PEERS, key=lambda peer: others[peer].wall)
    speed, cost = others[faster].wall / ours.wall, ours.cpu / floor.cpu
    each = ", ".join(f"{min(run.wall for run in peers) / own.wall:.1f}" for own, *peers in rounds)
    measured = f"{speed:.1f} × {faster} (by round: {each}); "
    measured += f"{cost:.2f} × the floor's CPU, {ours.wall / floor.wall:.2f} × its wall time"
    if name in FITTING_DOMINATES:
        report.target(f"Class of {size}: at most 2 × the floor's CPU", name, measured, cost <= 2)
    else:
        report.target(f"Class of {size}: at least 20 × the faster peer", name, measured, speed >= 20)

    results, summaries, problems = bench.results(size), [], []
    for grader, run in others.items():
        equal, lower, wrong = compare_scores(results, run.scores)
        summaries.append(f"{grader}: {equal} equal, {lower} without follow-through, {len(wrong)} differ")
        problems += [f"{name}, {grader}, {line}" for line in wrong]
    report.target("Scores agree", name, "; ".join(summaries), not problems)
    report.disagreements += problems


def cold(report: Report, benches: Sequence[Bench], python: str, repeats: int) -> None:
    ratios, peaks = {}, {}
    for bench in benches:
        bench.prepare(bundle=[])
        bundle, bare, floor = bench.cold(python, repeats)
        ratio = ratios[bench.name] = bundle.wall / (bare.wall + floor.wall)
        peak = peaks[bench.name] = round(bundle.peak_mb)
        report.rows["cold"].append([bench.name, bundle.wall, bundle.cpu, bare.wall, floor.wall, ratio, peak])
    name, ratio = max(ratios.items(), key=lambda item: item[1])
    report.target(
        "One cold submission: at most 1.3 × (import + floor)",
        f"worst: {name}",
        f"{ratio:.2f} ×",
        ratio <= 1.3,
    )
    name, peak = max(peaks.items(), key=lambda item: item[1])
    report.target("One cold submission: under 600 MB", f"worst: {name}", f"{peak} MB", peak < 600)


def _sized(report: Report, bench: Bench, size: int, jobs: int, fresh: bool = True) -> Usage:
    usage = bench.grade(size, jobs, fresh).usage
    label = f"{size} submissions, `--jobs {jobs}`{'' if fresh else ', again and unchanged'}"
    _add_row(report, bench, label, usage)
    return usage


def _add_row(report: Report, bench: Bench, label: str, usage: Usage) -> None:
    report.rows["sizes"].append([bench.name, label, usage.wall, usage.cpu, round(usage.peak_mb)])


def scale(report: Report, bench: Bench, size: int, large: int, jobs: int) -> None:
    few, many = _sized(report, bench, size, jobs), _sized(report, bench, large, jobs)
    wall, cpu, limit = many.wall / few.wall, many.cpu / few.cpu, 1.1 * large / size
    measured = f"{wall:.1f} × wall, {cpu:.1f} × CPU"
    report.target(
        f"{large} cost at most {limit:.3g} × what {size} do", bench.name, measured, max(wall, cpu) <= limit
    )
    measured = f"{few.peak_mb:.0f} MB, then {many.peak_mb:.0f} MB"
    report.target(
        f"Memory stays flat (within {FLAT} ×)", bench.name, measured, many.peak_mb <= FLAT * few.peak_mb
    )


def two_jobs(report: Report, bench: Bench, size: int, repeats: int) -> None:
    rounds = [[bench.grade(size, jobs).usage for jobs in (1, 2)] for _ in range(repeats)]
    one, two = map(median, zip(*rounds))
    for jobs, usage in ((1, one), (2, two)):
        _add_row(report, bench, f"{size} submissions, `--jobs {jobs}`", usage)
    gain = one.wall / two.wall
    report.target(
        f"Class of {size}: two jobs at least 1.7 × as fast as one", bench.name, f"{gain:.2f} ×", gain >= 1.7
    )


def regrade(report: Report, bench: Bench, size: int, jobs: int) -> None:
    first, again = _sized(report, bench, size, jobs), _sized(report, bench, size, jobs, fresh=False)
    share = again.wall / first.wall
    report.target(
        f"Regrading an unchanged {size}: under 5% of the first run", bench.name, f"{share:.1%}", share < 0.05
    )


def help_imports(report: Report) -> None:
    command = [CPSY[0], "-X", "importtime", *CPSY[1:], "--help"]
    log = subprocess.run(command, cwd=CHECKOUT, capture_output=True, text=True, check=True).stderr
    found = SCIENTIFIC & {line.rpartition("|")[2].strip() for line in log.splitlines()}
    report.target(
        "`cpsy --help` imports no scientific library", "", ", ".join(sorted(found)) or "none", not found
    )
