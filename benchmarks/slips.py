"""Unforeseen slips: small changes to a reference that fail a case and match none of the known mistakes."""

import ast
import copy
import random
from collections.abc import Collection, Iterator
from itertools import islice

from autograder.course import variants
from autograder.course.keys import answer_key, plan_of, sandbox_for
from autograder.course.model import Assignment
from autograder.grade.key import AnswerKey
from autograder.grade.work import files_for
from autograder.grade.worker_slot import Job, WorkerSlot
from autograder.sandbox.worker import Budget
from cpsy_check.judging.diagnosis import diagnose, judge_cases

PER_EXERCISE = 6
SECONDS = 3  # a slower slip would measure the graders' time limits
SWAPS = {ast.Add: ast.Sub, ast.Sub: ast.Add, ast.Mult: ast.Div, ast.Div: ast.Mult, ast.MatMult: ast.Mult}


def changes(source: str, lines: Collection[int]) -> list[str]:
    """Each has one change on these lines. They come in a shuffled order that is always the same."""
    tree, found = ast.parse(source), []
    for index, node in enumerate(ast.walk(tree)):
        if getattr(node, "lineno", 0) in lines:
            changed = copy.deepcopy(tree)
            if _slip_at(list(ast.walk(changed))[index]):
                found.append(ast.unparse(changed))
    random.Random(source).shuffle(found)
    return found


def _slip_at(node: ast.AST) -> bool:
    """Another operator, a number off by one, a keyword left out, or a statement without its effect."""
    if isinstance(node, ast.BinOp | ast.AugAssign) and type(node.op) in SWAPS:
        node.op = SWAPS[type(node.op)]()
    elif isinstance(node, ast.Constant) and isinstance(node.value, int | float):
        node.value = not node.value if isinstance(node.value, bool) else node.value + 1
    elif isinstance(node, ast.Call) and node.keywords:
        node.keywords.pop()
    elif isinstance(node, ast.Call) and len(node.args) > 1:
        node.args.reverse()
    elif isinstance(node, ast.Expr | ast.Return) and isinstance(node.value, ast.Call):
        node.value = ast.Constant(None)
    else:
        return False
    return True


def unforeseen(assignment: Assignment) -> dict[str, list[str]]:
    """A few for each exercise, as the source of its cell."""
    key = answer_key(assignment)
    with sandbox_for(assignment) as sandbox, WorkerSlot(sandbox, key.packages, key.preload) as slot:
        return {
            name: list(islice(_failing(assignment, key, name, slot), PER_EXERCISE)) for name in key.checks
        }


def _failing(assignment: Assignment, key: AnswerKey, name: str, slot: WorkerSlot) -> Iterator[str]:
    check, lines = key.checks[name], variants.solution_lines(assignment, name)
    for source in changes(variants.reference_source(assignment, name), lines):
        plan = plan_of(assignment, name, source)
        job = Job(plan, check.calling, check.cases, files=files_for(plan, key.given_files))
        outcomes = slot.attempt(job, Budget(SECONDS)).outcomes
        judged = judge_cases(check, check.cases, outcomes)
        fails = not all(entry.verdict.passed for entry in judged)
        if fails and not outcomes[-1].stopped and not diagnose(check, judged):
            yield source
