"""Small edits of one expression."""

import ast
import builtins
import difflib
import itertools
from collections.abc import Iterator
from typing import Any

from cpsy_check.slips import vocabulary
from cpsy_check.slips.sites import (
    Edit,
    Site,
    called,
    filled,
    operand_of,
    with_operand,
)


def one_token(site: Site) -> Iterator[Edit]:
    match node := site.node:
        case ast.BinOp(op=op) | ast.BoolOp(op=op):
            yield from (site.with_field("op", other()) for other in vocabulary.OPERATORS.get(type(op), []))
        case ast.Compare(ops=ops):
            for index, compared in enumerate(ops):
                for other in vocabulary.OPERATORS[type(compared)]:
                    yield site.with_field("ops", [*ops[:index], other(), *ops[index + 1 :]])
        case ast.Constant(bool(value)):
            yield site.with_field("value", not value)
        case ast.Constant(int(value) | float(value)):
            near = [value + 1, value - 1, -value, 0, 1, value * 2] + (
                [value / 2, 1e-9] if value % 1 or not value else []
            )
            yield from (site.with_field("value", each) for each in dict.fromkeys(near) if each != value)
        case ast.Constant(str(value)) if value in ("True", "False"):
            yield site.with_field("value", value == "True")
        case ast.UnaryOp(operand=operand):
            yield site.becomes(operand)
        case ast.Attribute(attr=name):
            yield from (site.with_field("attr", other) for other in vocabulary.SIBLINGS.get(name, []))
            if isinstance(site.parent, ast.Expr) or (name in vocabulary.SIBLINGS and site.field != "func"):
                yield site.becomes(ast.Call(node, [], []))
        case ast.Name(name, ast.Load()) if name not in site.names:
            spellings = difflib.get_close_matches(name, [*site.names, *vars(builtins)], cutoff=0.7)
            others = [*vocabulary.SIBLINGS.get(name, []), *(spellings if name not in vars(builtins) else [])]
            yield from (site.with_field("id", other) for other in others)
        case ast.Call(keywords=keywords):
            for option in vocabulary.OPTIONS.get(called(node), []):
                [added] = filled(f"f({option})", None).keywords
                if added.arg not in [each.arg for each in keywords]:
                    yield site.with_field("keywords", [*keywords, added])
            yield from (
                site.with_field("keywords", [k for k in keywords if k is not gone]) for gone in keywords
            )
            if called(node) in ("squeeze", "flatten") and not node.args:
                yield from (site.with_field("args", [ast.Constant(axis)]) for axis in (1, -1, 0))


def rearranged(site: Site) -> Iterator[Edit]:
    """Parts that are in the wrong order, inside the wrong brackets, or too many."""
    match node := site.node:
        case ast.BinOp(left, op, right):
            if not isinstance(op, ast.Add | ast.Mult):
                yield site.becomes(ast.BinOp(right, op, left))
            if isinstance(left, ast.BinOp):
                yield site.becomes(ast.BinOp(left.left, left.op, ast.BinOp(left.right, op, right)))
                yield site.becomes(ast.BinOp(ast.BinOp(left.left, op, right), left.op, left.right))
            if isinstance(right, ast.BinOp):
                yield site.becomes(ast.BinOp(ast.BinOp(left, op, right.left), right.op, right.right))
            if inner := operand_of(left):
                yield site.becomes(with_operand(left, ast.BinOp(inner, op, right)))
            yield from map(site.becomes, (left, right))
        case ast.Call(args=args):
            for first, second in itertools.combinations(range(len(args)), 2):
                yield site.with_field("args", _swapped(args, first, second))
            yield from (site.with_field("args", [each for each in args if each is not gone]) for gone in args)
            if inner := operand_of(node):
                yield site.becomes(inner)
                if isinstance(inner, ast.BinOp):
                    yield site.becomes(ast.BinOp(with_operand(node, inner.left), inner.op, inner.right))
                elif innermost := operand_of(inner):
                    yield site.becomes(with_operand(inner, with_operand(node, innermost)))
            if isinstance(node.func, ast.Attribute) and called(node).endswith("_"):
                yield site.with_field("func", ast.Attribute(node.func.value, called(node)[:-1], ast.Load()))
            if called(node) == "round" and args:
                yield site.becomes(filled("int(e // 1)", args[0]))
        case ast.Tuple(parts) | ast.List(parts):
            for first, second in itertools.combinations(range(len(parts)), 2):
                yield site.with_field("elts", _swapped(parts, first, second))
        case ast.Slice(lower, upper, step):
            yield site.becomes(ast.Slice(upper, lower, step))
            yield from (
                site.with_field(end, None) for end in ("lower", "upper", "step") if getattr(node, end)
            )
            yield from (
                site.with_field(end, ast.Constant(n))
                for end, n in (("lower", 1), ("upper", -1))
                if not getattr(node, end)
            )
        case ast.Subscript(value, _, ast.Load()) | ast.Attribute(value, "T" | "mT", ast.Load()):
            yield site.becomes(value)
        case ast.IfExp(test, body, orelse):
            yield site.becomes(ast.IfExp(test, orelse, body))
        case ast.BoolOp(values=values):
            yield from map(site.becomes, values)
        case ast.Compare(left, [ast.Eq()], [ast.List([]) | ast.Tuple([])]):
            yield site.becomes(filled("len(e) == 0", left))


def _swapped(items: list[Any], first: int, second: int) -> list[Any]:
    swapped = list(items)
    swapped[first], swapped[second] = items[second], items[first]
    return swapped


def another_name(site: Site) -> Iterator[Edit]:
    node = site.node
    if isinstance(node, ast.Name | ast.Constant):
        others = [name for name in site.names if name != getattr(node, "id", "")]
        yield from (site.becomes(ast.Name(name, ast.Load())) for name in others)
    if isinstance(site.parent, ast.Return):
        yield from (site.becomes(filled("len(n)", node, name)) for name in site.names)
        yield from (site.becomes(ast.Constant(value)) for value in (0, True, False))
