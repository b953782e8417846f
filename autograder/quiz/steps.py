"""Rewrite a listing so that it reports each operation and each assignment to `probes/tracing.py`."""

import ast
from functools import lru_cache
from typing import Any

from autograder.quiz.listing import Listing
from cpsy_check.slips.sites import called, operand_of, with_operand

# What a call costs for each number that it returns. Any other call costs 1.
WEIGHTS = {
    name: weight
    for weight, names in {
        0: "len size dim float item array asarray tensor as_tensor copy clone detach astype list tuple tolist",
        0.3: "range arange zeros ones zeros_like ones_like full eye indices reshape view flatten ravel squeeze "
        "unsqueeze stack cat concatenate chunk pad",
        1.5: "mean average ptp median",
        4: "dot matmul mm bmm linear einsum tensordot conv1d conv2d convolve correlate norm interp",
        6: "std var quantile percentile",
    }.items()
    for name in names.split()
}
KINDS = {
    name: kind
    for kind, names in {
        # Nobody can work these out: linear algebra, chance, and unset memory.
        "beyond": "solve lstsq inv pinv svd eig eigh qr cholesky det polyfit fit empty empty_like argpartition "
        "shuffle choice choices sample uniform gauss dropout id hash time",
        # A rounding error can change their result by a lot.
        "abrupt": "int long round floor ceil trunc sign bool astype unique arange index argmax argmin argsort "
        "any all nonzero count_nonzero searchsorted",
        # Known by heart only where they give such values as 0, 1/2 and 1. The cosine of 3 is -0.99 by accident.
        "curved": "sin cos tan exp log log1p tanh sigmoid logsigmoid softmax softplus gelu erf arctan arctan2 atan2",
    }.items()
    for name in names.split()
}
REDUCTIONS = {"sum", "prod", "mean", "average", "median", "std", "var", "norm", "min", "max", "ptp"}
BEYOND_IN = ("rand", "fft", "optimize", "stats")  # the start of any part of a called name


@lru_cache(maxsize=4096)
def counted(listing: Listing) -> str:
    function = listing.parsed()
    if not any(called(node) == listing.name for node in ast.walk(function)):  # or "the last time" is unclear
        _note_assignments(function)
    module = _Steps().visit(ast.Module([*ast.parse(listing.above).body, function], []))
    return ast.unparse(ast.fix_missing_locations(module))


def _note_assignments(block: Any, is_in_loop: bool = False) -> None:
    for field in ("body", "orelse"):
        lines = []
        for line in getattr(block, field, []):
            lines.append(line)
            if isinstance(line, ast.For | ast.While | ast.If | ast.With):
                _note_assignments(line, is_in_loop or isinstance(line, ast.For | ast.While))
            elif isinstance(line, ast.Assign | ast.AugAssign) and any(map(_is_work, ast.walk(line))):
                target = line.targets[0] if isinstance(line, ast.Assign) else line.target
                for name in (getattr(each, "id", "_") for each in getattr(target, "elts", [target])):
                    if name != "_":
                        lines += ast.parse(
                            f"__assigned__({line.lineno}, {name!r}, {name}, {is_in_loop})"
                        ).body
        if lines:
            setattr(block, field, lines)


def _is_work(node: ast.AST) -> bool:
    """A line with no such node, as `n = len(x)`, is not worth a question."""
    is_costly_call = isinstance(node, ast.Call) and WEIGHTS.get(called(node)) != 0
    is_slice = isinstance(node, ast.Subscript) and getattr(node.value, "attr", "") != "shape"
    return is_costly_call or is_slice or isinstance(node, ast.BinOp | ast.Compare | ast.AugAssign)


def _step(node: ast.expr, weight: float, kind: str = "") -> ast.expr:
    return ast.Call(ast.Name("__step__", ast.Load()), [node, ast.Constant(weight), ast.Constant(kind)], [])


def _operation(node: ast.expr, operator: ast.operator) -> ast.expr:
    weight = WEIGHTS["matmul"] if isinstance(operator, ast.MatMult) else 1
    return _step(node, weight, "abrupt" if isinstance(operator, ast.FloorDiv | ast.Mod) else "")


def _call(node: ast.Call, dotted_name: str) -> ast.expr:
    name, operand = called(node), operand_of(node)
    operand = None if isinstance(operand, ast.Starred) else operand
    is_beyond = any(part.startswith(BEYOND_IN) for part in dotted_name.split("."))
    kind = "beyond" if is_beyond else KINDS.get(name, "")
    if operand and name in REDUCTIONS:  # the work is in what goes in
        node = with_operand(node, _step(operand, 0.5))
    elif operand and (kind == "curved" or name in ("argsort", "topk")):
        node = with_operand(node, _step(operand, 0, "gentle" if kind == "curved" else "ranked"))
    return _step(node, WEIGHTS.get(name, 1), kind)


class _Steps(ast.NodeTransformer):
    def visit(self, node: ast.AST) -> Any:
        if isinstance(node, ast.JoinedStr | ast.pattern) or called(node) == "__assigned__":
            return node
        name = ast.unparse(node.func) if isinstance(node, ast.Call) else ""
        self.generic_visit(node)
        match node:
            case ast.BinOp(op=operator):
                return _operation(node, operator)
            case ast.AugAssign(target, operator):
                return (
                    [node, ast.Expr(_operation(target, operator))] if isinstance(target, ast.Name) else node
                )
            case ast.Compare():
                return _step(node, 1, "abrupt")
            case ast.Call():
                return _call(node, name)
            case ast.GeneratorExp() | ast.ListComp():
                node.elt = _step(node.elt, 0.5)
            case ast.Subscript(ctx=ast.Load()):
                return _step(node, 0.3)
            case ast.Set() | ast.SetComp():
                return _step(node, 0)
            case ast.For() | ast.While():
                node.body.insert(0, ast.Expr(_step(ast.Constant(None), 0)))
        return node
