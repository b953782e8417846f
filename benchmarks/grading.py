"""Measure grading against Otter, nbgrader and the floor, on generated classes, and print Markdown tables.

Linux only, on a quiet machine:  python -m benchmarks.grading [--help]
"""

import argparse
import os
import platform
import re
import shlex
import subprocess
import sys
import tempfile
from importlib.metadata import version
from pathlib import Path

import psutil

from autograder.commands.common import cores
from autograder.course.model import Course
from autograder.errors import StaffError
from benchmarks import parts
from benchmarks.bench import Bench
from benchmarks.report import Report

USUAL = ("throughput", "spawned", "cold", "check", "scale", "imported")
PARTS = (*USUAL, "jobs", "regrade", "help")
ASSIGNMENTS = ["hw1_training", "hw8_attention"]
METHOD = "The classes are generated, and are not real students. docs/speed.md gives the method."
TORCH = (
    "import importlib.metadata as m; print(*('torch ' + d.version for d in m.distributions(name='torch')))"
)


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.grading", description=__doc__)
    add = parser.add_argument
    add("--parts", nargs="+", choices=PARTS, default=USUAL, help=f"default: {' '.join(USUAL)}")
    add("--course", type=Path, metavar="DIR", help="default: the built-in course")
    add(
        "--assignments",
        nargs="+",
        metavar="NAME",
        help=f"default: {', '.join(ASSIGNMENTS)}, and all for cold and check; scale, jobs and regrade take the first",
    )
    for option, default, text in (
        ("--size", 100, "submissions in a class"),
        ("--sample", 6, "how many of them Otter and nbgrader grade"),
        ("--spawned", 24, "the class that spawned workers grade"),
        ("--large", 1000, "the larger class, for scale"),
        ("--regrade", 300, "the class that is graded twice"),
        ("--repeats", 3, "rounds of throughput and jobs, whose median counts"),
        ("--jobs", 2, "processes at once, for every grader"),
    ):
        add(option, type=int, default=default, metavar="N", help=f"{text} (default: {default})")
    add(
        "--python",
        default=sys.executable,
        metavar="PATH",
        help="the interpreter for cold, whose memory target is for a CPU build of torch (default: this one)",
    )
    add(
        "--master",
        type=Path,
        metavar="FILE",
        help="an nbgrader master to import (default: the tests' small one)",
    )
    add("--keep", type=Path, metavar="DIR", help="a new folder in which to keep the classes and the results")
    options = parser.parse_args()
    if (
        min(
            options.size,
            options.sample,
            options.spawned,
            options.large,
            options.regrade,
            options.repeats,
            options.jobs,
        )
        < 1
    ):
        parser.error("every number must be at least 1")
    if "spawned" in options.parts and "throughput" not in options.parts:
        parser.error("--parts: spawned needs throughput, which times the peers")
    if options.master and not options.master.is_file():
        parser.error(f"--master: {options.master} is not a file")
    if {"throughput", "imported"}.intersection(options.parts) and (
        options.sample > options.size or options.sample % options.jobs
    ):
        parser.error(
            "--sample must be at most --size, and a multiple of --jobs so that the peers use every core"
        )
    if not os.access(options.python, os.X_OK):
        parser.error(f"--python: {options.python} is not a program")
    if options.keep and options.keep.exists():
        parser.error(f"--keep: {options.keep} exists already")
    return options


def run(options: argparse.Namespace, folder: Path) -> Report:
    course, report, wanted = Course(options.course), Report(), options.parts
    every = [assignment.name for assignment in course.select(options.assignments)]
    chosen = [name for name in options.assignments or ASSIGNMENTS if name in every] or every
    benches = {name: Bench(course.root, name, folder / name) for name in every}
    first = benches[chosen[0]]

    classes = {name: {options.size} for name in chosen if "throughput" in wanted}
    for name in classes if "spawned" in wanted else []:
        classes[name].add(options.spawned)
    sizes = {"scale": {options.size, options.large}, "jobs": {options.size}, "regrade": {options.regrade}}
    for part in sizes.keys() & wanted:
        classes.setdefault(first.name, set()).update(sizes[part])
    for name, needed in classes.items():
        benches[name].prepare(classes=sorted({1, *needed}))
        parts.build_key(report, benches[name])
        if "throughput" in wanted:
            peers = parts.throughput(
                report, benches[name], options.size, options.sample, options.jobs, options.repeats
            )
            if "spawned" in wanted:
                parts.spawned(report, benches[name], options.spawned, options.jobs, peers)

    steps = {step: () for part, step in {"cold": "bundle", "check": "answers"}.items() if part in wanted}
    for bench in benches.values() if steps else []:
        bench.prepare(**steps)
    if "cold" in wanted:
        parts.cold(report, list(benches.values()), os.path.abspath(options.python))
    if "check" in wanted:
        parts.live_check(report, list(benches.values()))
    if "scale" in wanted:
        parts.scale(report, first, options.size, options.large, options.jobs)
    if "imported" in wanted:
        bench, master = Bench(folder / "imported/course", "imported", folder / "imported"), options.master
        parts.imported(report, bench, master and master.resolve(), options.size, options.sample, options.jobs)
    if "jobs" in wanted:
        parts.two_jobs(report, first, options.size, options.repeats)
    if "regrade" in wanted:
        parts.regrade(report, first, options.regrade, options.jobs)
    if "help" in wanted:
        parts.help_imports(report)
    return report


def machine(options: argparse.Namespace) -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    libraries = ", ".join(f"{name} {version(name)}" for name in ("torch", "otter-grader", "nbgrader"))
    text = (
        f"{model[1] if model else platform.machine()}, {cores()} cores, "
        f"{psutil.virtual_memory().total / 2**30:.0f} GB, Linux {platform.release()}, "
        f"load {os.getloadavg()[0]:.1f} at the start. Python {platform.python_version()}, {libraries}."
    )
    if options.python != sys.executable:
        about = [
            subprocess.check_output([options.python, *flags], text=True).strip()
            for flags in (["--version"], ["-c", TORCH])
        ]
        text += f" For the cold submissions: {', '.join(filter(None, about))}."
    return text


def main() -> None:
    """Fails if scores disagree. A missed target is a result, and no failure."""
    options = arguments()
    hardware = machine(options)
    with tempfile.TemporaryDirectory(prefix="cpsy-benchmark-") as folder:
        os.chmod(folder, 0o711)  # as root, the bundle's workers have a user of their own
        try:
            report = run(options, (options.keep or Path(folder)).resolve())
        except StaffError as error:
            sys.exit(f"Error: {error}")
    confinement = f" Confinement: {report.confinement}." if report.confinement else ""
    command = shlex.join(["python", "-m", "benchmarks.grading", *sys.argv[1:]])
    print(f"`{command}`", hardware + confinement, report.markdown(), METHOD, sep="\n\n")
    if report.disagreements:
        sys.exit("\n".join(["Scores disagree:", *report.disagreements]))


if __name__ == "__main__":
    main()
