import os
import signal
import subprocess
import sys
import threading
import time
from dataclasses import replace

import psutil
import pytest

from autograder.grade.grader import Grader
from autograder.grade.work import Work
from autograder.report.results_json import results
from autograder.sandbox import meter, worker
from autograder.sandbox.pool import Sandbox
from cpsy_check.reading.cells import cells_of
from tests.toy import TOY, notebook, saved, span_that

linux = pytest.mark.skipif(sys.platform != "linux", reason="Needs the fork server.")


def work(**changes):
    return Work(cells_of(notebook(**changes), "toy.ipynb"))


def scores(result):
    return [exercise.score for exercise in result.exercises]


def running(marker):
    return [p for p in psutil.process_iter(["cmdline"]) if marker in " ".join(p.info["cmdline"] or [])]


def wait_until(condition):
    for _ in range(1200):
        if condition():
            return
        time.sleep(0.05)
    pytest.fail("It did not happen within a minute.")


@pytest.mark.parametrize(
    ("line", "says"),
    [
        ("print('fine')", ""),
        ("while True: pass", "timed out"),
        ("import time; time.sleep(999)", "timed out"),
        ("import os; os._exit(1)", "ended Python"),
        ("hoard = [np.ones(2**22) for _ in range(25)]; import time; time.sleep(9)", "out of memory"),
    ],
)
def test_spawned_workers_grade_alike(toy_key, monkeypatch, line, says):
    monkeypatch.setenv("CPSY_SANDBOX_WITHOUT", "fork")
    with Sandbox(toy_key.limits) as sandbox:
        result = Grader(toy_key, sandbox, timeout=2).grade(work(span=span_that(line)))
    assert scores(result) == [4, 4, 0 if says else 2]
    assert says in result.exercise("span").cases[0].message


@linux
def test_waiting_for_a_core_is_not_charged(toy_grader):
    """The answer needs 0.4 s of CPU and has 1 s, but shares its core with seven busy processes."""
    core = {min(os.sched_getaffinity(0))}
    busy = [subprocess.Popen(["sh", "-c", "while :; do :; done"]) for _ in range(7)]
    try:
        for process in busy:
            os.sched_setaffinity(process.pid, core)
        burn = [
            f"import os, time; os.sched_setaffinity(0, {core})",
            "began, cpu = time.time(), time.process_time()",
        ]
        burn += ["while len(values) == 4 and time.process_time() < cpu + 0.4: pass"]
        result = Grader(toy_grader.key, toy_grader.sandbox, timeout=1).grade(work(span=span_that(*burn)))
    finally:
        for process in busy:
            process.kill()
            process.wait()
    assert scores(result) == [4, 4, 2]


@linux
def test_a_machine_that_never_gives_a_core_is_a_fault_and_not_a_zero(toy_grader, monkeypatch):
    monkeypatch.setattr(worker, "PATIENCE", -59 / toy_grader.seconds["span"])  # gives up after one second
    monkeypatch.setattr(meter, "NOT_IDLE", (psutil.STATUS_SLEEPING, psutil.STATUS_RUNNING))
    result = toy_grader.grade(work(span=span_that("import time; time.sleep(99)")), only=["span"])
    assert "too busy" in result.exercise("span").fault and not result.complete


@pytest.mark.parametrize(
    "line",
    [
        "import os, threading; threading.Timer(0.2, os._exit, [1]).start()",
        "np.hoard = np.ones(30_000_000)",
        "np.seterr(all='raise'); import os, sys; os.chdir('/'); sys.setrecursionlimit(60)",
        "open('notes', 'wb').write(bytes(30 * 2**20))",
    ],
)
def test_what_one_exercise_leaves_does_not_cost_the_next(toy_grader, line):
    centre = f"def centre(t):\n    if not hasattr(np, 'hoard'): {line}\n    return t - t.mean(0)"
    standardise = "def standardise(t):\n    return (t - t.mean(0)) / (t.std(0) + 1e-12)"
    needy = span_that(
        "import time; time.sleep(0.1)",
        "np.ones(20_000_000) / 0",
        "open('mine', 'wb').write(bytes(9 * 2**20))",
    )
    assert scores(toy_grader.grade(work(centre=centre, standardise=standardise, span=needy))) == [4, 4, 2]


@linux
@pytest.mark.parametrize("junk", [b"\0\0\0\2{}", b"\xff\xff\xff\xff", b"\0\0\0\x09abc", b'\0\0\0\x07"ready"'])
def test_junk_on_the_pipe_costs_only_that_exercise(toy_grader, junk):
    lines = [
        "import contextlib, os",
        "for pipe in range(3, 99):",
        f"    with contextlib.suppress(OSError): os.write(pipe, {junk})",
    ]
    centre = span_that(*lines).replace("def span", "def centre")
    result = Grader(toy_grader.key, toy_grader.sandbox, timeout=1).grade(work(centre=centre))
    assert scores(result) == [0, 4, 2] and result.complete


@linux
@pytest.mark.parametrize("without", ["", "seccomp landlock user"])
def test_a_process_that_tries_to_detach_itself_does_not_outlive_its_worker(toy_key, monkeypatch, without):
    monkeypatch.setenv("CPSY_SANDBOX_WITHOUT", without)
    marker = f"876.{os.getpid()}"
    lines = [
        "import contextlib, os",
        "if len(values) == 4 and os.fork() == 0:",
        "    with contextlib.suppress(OSError): os.setsid()",
    ]
    lines += [
        f"    os.fork() and os._exit(0); os.execv('/bin/sleep', ['sleep', '{marker}'])",
        "import time; time.sleep(0.2)",
    ]
    with Sandbox(toy_key.limits) as sandbox:
        assert scores(Grader(toy_key, sandbox).grade(work(span=span_that(*lines)))) == [4, 4, 2]
        assert not running(marker)


@linux
def test_killing_the_judge_leaves_no_worker_and_no_folder(tmp_path):
    marker = f"765.{os.getpid()}"
    hang = span_that("import subprocess", f"subprocess.run(['sleep', '{marker}'])")
    (tmp_path / "hangs.ipynb").write_bytes(saved(span=hang))
    (tmp_path / "tmp").mkdir()
    command = [
        sys.executable,
        "-m",
        "autograder.cli",
        "--course",
        TOY,
        "grade",
        "toy",
        tmp_path / "hangs.ipynb",
    ]
    command += ["--out", tmp_path / "out", "--timeout", "600"]
    with subprocess.Popen(command, env=os.environ | {"TMPDIR": str(tmp_path / "tmp")}) as judge:
        try:
            wait_until(lambda: running(marker))
        finally:
            judge.send_signal(signal.SIGKILL)
    wait_until(lambda: not running(marker) and not list((tmp_path / "tmp").iterdir()))


def test_a_worker_that_cannot_be_watched_is_not_left_running(toy_grader, monkeypatch):
    monkeypatch.setattr(meter.Meter, "excess", lambda *_: 1 / 0)
    result = toy_grader.grade(work(span=span_that("while True: pass")), only=["span"])
    assert "could not be watched" in result.exercise("span").fault


def test_a_fault_in_the_checks_is_the_staffs_and_leaves_no_score(toy_grader):
    key = toy_grader.key
    broken = replace(key.checks["span"], hidden_measure="def measure(output, case):\n    return 1 / 0")
    result = Grader(replace(key, checks=key.checks | {"span": broken}), toy_grader.sandbox).grade(
        work(span="def span(v): return [v.min(), np.ptp(v)]")
    )
    assert scores(result)[:2] == [4, 4] and not result.complete
    assert "ZeroDivisionError" in result.flags[0]
    last = results(result, "after_published")["tests"][-1]
    assert "score" not in last and "the fault is the grader's" in last["output"]


def test_the_deadline_keeps_what_was_graded_and_blames_no_student(toy_key):
    with Sandbox(toy_key.limits) as sandbox:
        grader, found = Grader(toy_key, sandbox, timeout=600), []
        hangs = work(span=span_that("while len(values) > 4: open('here', 'w').close()"))
        grading = threading.Thread(target=lambda: found.append(grader.grade(hangs)))
        grading.start()
        wait_until(lambda: any("here" in names for _, _, names in os.walk(sandbox._folder)))
        sandbox._deadline = 0
        grading.join()
    assert scores(found[0])[:2] == [4, 4] and "time limit" in found[0].exercise("span").fault
