"""Spawned workers: a student gets few, and each guarantee of the forked path holds."""

from dataclasses import replace

import psutil
import pytest

from autograder.grade.grader import Grader
from autograder.grade.work import Work
from autograder.sandbox.pool import Sandbox
from autograder.sandbox.worker import Worker
from cpsy_check.reading.cells import cells_of
from tests.toy import notebook, span_that

SLIP = "def span(values):\n    lowest = values.min()\n    return lowest, values.max() + lowest"
WRONG_HELPER = "def centre(table):\n    return table + table.sum(axis=0, keepdims=True) / table.shape[0]"
KINDS = {
    "right": {},
    "slip": {"span": SLIP},
    "two slips, one in a helper": {"centre": WRONG_HELPER, "span": SLIP},
    "replayed": {"span": SLIP, "last": ["print('so far so good')"]},
    "patches what an earlier answer uses": {"span": span_that("np.sqrt = np.abs")},
}


def work(**changes):
    return Work(cells_of(notebook(**changes), "toy.ipynb"))


@pytest.fixture
def spawning(toy_key, monkeypatch):
    """A grader, and what each of its workers was told, in order."""
    told, tell = [], Worker._tell

    def note(worker, *request):
        told.append((worker, *request))
        tell(worker, *request)

    with monkeypatch.context() as patch:
        patch.setenv("CPSY_SANDBOX_WITHOUT", "fork")
        sandbox = Sandbox(toy_key.limits)
    monkeypatch.setattr(Worker, "_tell", note)
    with sandbox:
        yield Grader(toy_key, sandbox), told


@pytest.mark.parametrize(("kind", "count"), list(zip(KINDS, [1, 2, 2, 3, 2])))
def test_the_result_is_that_of_forks_from_few_workers(toy_grader, spawning, kind, count):
    grader, told = spawning
    result = grader.grade(work(**KINDS[kind]))
    assert len({worker for worker, *_ in told}) == count
    assert result.exercises == toy_grader.grade(work(**KINDS[kind])).exercises


@pytest.mark.parametrize("forks", [True, False])
def test_no_verdict_follows_a_search_and_no_public_search_follows_a_hidden_case(toy_grader, spawning, forks):
    grader, told = spawning
    result = (toy_grader if forks else grader).grade(work(**KINDS["two slips, one in a helper"]))
    assert [exercise.evidence.edits for exercise in result.exercises] == [1, 0, 1]
    hidden = [case.args for check in grader.key.checks.values() for case in check.tier(hidden=True)]
    searched, has_sent_hidden, public_searches = set(), False, 0
    for worker, verb, *rest in told:
        if verb == "search":
            searched.add(worker)
            if not any(case.hidden for case in rest[0].check.cases):
                public_searches += 1
                assert not has_sent_hidden
        elif verb == "call_each" and rest[1]:
            assert worker not in searched
            has_sent_hidden |= any(args is each for args, _ in rest[1] for each in hidden)
    assert has_sent_hidden and public_searches == 2


def test_students_share_no_worker_and_one_who_started_nothing_gets_none(spawning):
    grader, told = spawning
    grader.grade(work(blank=True))
    assert not told
    leaves_a_mark = work(span=span_that("np.seen = getattr(np, 'seen', 0) + 1", "assert np.seen <= 3"))
    assert [grader.grade(leaves_a_mark).exercise("span").score for _ in range(2)] == [2, 2]


def test_only_what_the_started_answers_need_is_loaded(spawning):
    grader, _ = spawning
    key = grader.key
    references = key.references | {"centre": f"import networkx\n{key.references['centre']}"}
    key = replace(key, preload=["networkx"], packages=["numpy", "networkx"], references=references)
    looks = span_that("import sys", "assert 'networkx' not in sys.modules")
    for only, score in [(["span"], 2), (["centre", "span"], 0)]:
        assert Grader(key, grader.sandbox).grade(work(span=looks), only).exercise("span").score == score


def test_the_next_worker_has_started_before_it_is_asked_for_and_ends_with_the_sandbox(toy_key, monkeypatch):
    monkeypatch.setenv("CPSY_SANDBOX_WITHOUT", "fork")
    before = set(psutil.Process().children())
    with Sandbox(toy_key.limits) as sandbox:
        sandbox.end_worker(sandbox.start_worker())
        [spare] = set(psutil.Process().children()) - before
        assert sandbox.start_worker()._launched.pid == spare.pid
    assert set(psutil.Process().children()) == before
