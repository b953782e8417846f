"""The parts of the benchmark. Each adds to one report: a table of its own, and its targets."""

import math
import shutil
import statistics
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path

from autograder.grade.record import ExerciseResult, Result
from benchmarks.bench import CHECKOUT, CPSY, Bench, Run, Scores
from benchmarks.process_tree import Usage, median
from benchmarks.report import Report
from cpsy_check.judging.scoring import Rules
from cpsy_check.reading.cells import identifier

PEERS = ("Otter", "nbgrader")
SCIENTIFIC = {"numpy", "scipy", "sklearn", "pandas", "matplotlib", "torch", "networkx"}
FLAT = 1.25  # how much peak memory may grow and still be called flat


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
    shutil.rmtree(bench.folder / "cache", ignore_errors=True)
    first, second = (bench.grade(1, 1).usage for _ in range(2))
    report.rows["key"].append([bench.name, first.wall - second.wall, first.cpu - second.cpu])
    report.confinement = next(iter(bench.results(1).values())).confinement


def throughput(
    report: Report, bench: Bench, size: int, sample: int, jobs: int, repeats: int
) -> dict[str, Run]:
    """Gives the peers' runs."""
    bench.prepare(peers=[sample, jobs])
    # In turns, since the machine's speed drifts.
    rounds = [[bench.grade(size, jobs), *map(bench.peer, PEERS)] for _ in range(repeats)]
    ours, *theirs = map(median, zip(*rounds))
    name, peers = bench.name, dict(zip(PEERS, theirs))
    floor = bench.floor(bench.folder / "key.json", bench.folder / f"class-{size}")
    _add_class(report, name, {"cpsy": ours, **peers, "Floor": floor})

    faster = min(PEERS, key=lambda peer: peers[peer].wall)
    speed, cost = peers[faster].wall / ours.wall, ours.cpu / floor.cpu
    each = ", ".join(f"{min(run.wall for run in runs) / own.wall:.1f}" for own, *runs in rounds)
    measured = f"{speed:.1f} × {faster} (by round: {each})"
    report.target(f"Class of {size}: at least 25 × the faster peer", name, measured, speed >= 25)
    report.target(
        "The same: at most 2.5 × the floor's CPU, with its searches", name, f"{cost:.2f} ×", cost <= 2.5
    )

    results, summaries, problems = bench.results(size), [], []
    for grader, run in {**peers, "Floor": floor}.items():
        equal, lower, wrong = compare_scores(results, run.scores)
        summaries.append(f"{grader}: {equal} equal, {lower} without follow-through, {len(wrong)} differ")
        problems += [f"{name}, {grader}, {line}" for line in wrong]
    report.target("Scores agree", name, "; ".join(summaries), not problems)
    report.disagreements += problems
    return peers


def _add_class(report: Report, name: str, runs: Mapping[str, Run]) -> None:
    ours = next(iter(runs.values()))
    for grader, run in runs.items():
        report.rows["class"].append(
            [name, grader, len(run.scores), run.wall, run.cpu, round(run.usage.peak_mb), run.wall / ours.wall]
        )


def spawned(report: Report, bench: Bench, size: int, jobs: int, peers: Mapping[str, Run]) -> None:
    forked, ours = bench.grade(size, jobs), bench.grade(size, jobs, CPSY_SANDBOX_WITHOUT="fork")
    _add_class(report, bench.name, {"cpsy, spawned": ours, "cpsy, forked": forked})
    ratio, leads = ours.wall / forked.wall, {peer: run.wall / ours.wall for peer, run in peers.items()}
    report.target(
        f"Spawned workers, class of {size}: at most 10 × the time of forked",
        bench.name,
        f"{ratio:.1f} ×",
        ratio <= 10,
    )
    measured = ", ".join(f"{lead:.2f} × {peer}" for peer, lead in leads.items())
    report.target("Spawned workers: ahead of both peers", bench.name, measured, min(leads.values()) > 1)
    problems = [
        f"{bench.name}, spawned, {who}" for who in forked.scores if forked.scores[who] != ours.scores[who]
    ]
    report.target(
        "Spawned workers: the same scores",
        bench.name,
        f"{len(problems)} of {size} students differ",
        not problems,
    )
    report.disagreements += problems


def imported(report: Report, bench: Bench, master: Path | None, size: int, sample: int, jobs: int) -> None:
    """Both graders get the whole notebooks, and run the master's own tests."""
    bench.run("imported_class", bench.folder, size, sample, jobs, *[master] * bool(master))
    ours, theirs = bench.grade(size, jobs), bench.peer("nbgrader", prefix="")
    name = master.name if master else "a small master"
    _add_class(report, name, {"cpsy": ours, "nbgrader": theirs})
    pairs = [
        (f"{name}, {who}, {test}", score, ours.scores[who].get(identifier(test)))
        for who, scores in theirs.scores.items()
        for test, score in scores.items()
    ]
    problems = [
        f"{what}: {score}, where cpsy gives {own}"
        for what, score, own in pairs
        if own is None or abs(score - own) > 1e-3
    ]
    measured = f"{len(pairs) - len(problems)} equal, {len(problems)} differ; "
    measured += f"{theirs.wall / ours.wall:.1f} × nbgrader's speed"
    report.target("Imported from nbgrader: scores agree", name, measured, not problems)
    report.disagreements += problems


def cold(report: Report, benches: Sequence[Bench], python: str) -> None:
    """Half a core is taken to need twice the time of one, which also doubles any waiting."""
    runs = {bench.name: bench.cold(python) for bench in benches}
    report.rows["cold"] += [[name, run.wall, run.cpu, round(run.peak_mb)] for name, run in runs.items()]
    target = "One cold submission, all wrong, on half a core: under"
    name = max(runs, key=lambda name: runs[name].wall)
    report.target(
        f"{target} 60 s", f"worst: {name}", f"{2 * runs[name].wall:.1f} s", 2 * runs[name].wall < 60
    )
    name = max(runs, key=lambda name: runs[name].peak_mb)
    report.target(
        f"{target} 700 MB", f"worst: {name}", f"{runs[name].peak_mb:.0f} MB", runs[name].peak_mb < 700
    )


def live_check(report: Report, benches: Sequence[Bench]) -> None:
    found, limits = {bench.name: bench.live_check() for bench in benches}, {"right": 0.3, "wrong": 2}
    for name, times in found.items():
        row: list[object] = [name]
        for each in (times[kind] for kind in limits):
            slowest = max(each, key=each.__getitem__, default="")
            row += (
                [statistics.median(each.values()), f"{each[slowest]:.2f} s, `{slowest}`"]
                if each
                else ["", ""]
            )
        report.rows["check"].append(row)
    for kind, limit in limits.items():
        seconds = [each for times in found.values() for each in times[kind].values()]
        report.target(
            f"`grader.check` on a {kind} answer: at most {limit} s at the 95th percentile",
            f"{len(seconds)} exercises",
            f"{percentile(seconds, 95):.2f} s",
            percentile(seconds, 95) <= limit,
        )


def percentile(values: Sequence[float], percent: int) -> float:
    """The least value that so many percent do not exceed."""
    return sorted(values)[math.ceil(len(values) * percent / 100) - 1]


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
