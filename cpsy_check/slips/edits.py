"""Every small edit of some code, the plainest first. The order depends on the code alone."""

import ast
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from cpsy_check.slips import vocabulary
from cpsy_check.slips.expression_edits import another_name, one_token, rearranged
from cpsy_check.slips.sites import (
    Edit,
    Site,
    body_of,
    filled,
    functions_in,
    names_in,
    sites_in,
)
from cpsy_check.slips.statement_edits import added_statements, changed_statements

OPERATIONS = (
    ast.BinOp,
    ast.Call,
    ast.Compare,
    ast.Subscript,
    ast.AugAssign,
    ast.For,
    ast.While,
    ast.If,
    ast.comprehension,
)


def size(definition: ast.AST) -> int:
    """How many operations its functions hold."""
    lines = [line for function in functions_in(definition) for line in body_of(function)]
    return len({id(node) for line in lines for node in ast.walk(line) if isinstance(node, OPERATIONS)})


def edits(roots: Sequence[ast.AST]) -> Iterator[Edit]:
    sites = [site for index, root in enumerate(roots) for site in sites_in(index, root)]
    words = {getattr(node, "id", getattr(node, "attr", "")) for root in roots for node in ast.walk(root)}
    wrappers = list(vocabulary.WRAPPERS)
    if words & {"np", "numpy", "torch", "shape", "mean", "sum", "T", "nn", "F"} or any(
        map(_is_annotated, roots)
    ):
        wrappers = [*wrappers[:8], *vocabulary.ARRAY_WRAPPERS, *wrappers[8:]]
        wrappers += vocabulary.TENSOR_WRAPPERS if not words & {"np", "numpy"} or "torch" in words else []
    statements = [
        (index, f, names)
        for index, root in enumerate(roots)
        for f in functions_in(root)
        for names in [names_in(f)]
    ]
    values = [site for site in sites if _is_a_value(site)]
    yield from (edit for site in sites for edit in one_token(site))
    yield from (edit for place in statements for edit in changed_statements(*place))
    yield from (edit for site in sites for edit in rearranged(site))
    yield from (edit for site in values for edit in another_name(site))
    yield from _repeated(edit for site in sites for edit in one_token(site))
    yield from (site.becomes(filled(wrapper, site.node)) for wrapper in wrappers for site in values)
    yield from (edit for place in statements for edit in added_statements(*place))
    for template in ("e * n", "e / n", "e + n", "e - n", "e / len(n)", "e[n]"):
        yield from (site.becomes(filled(template, site.node, name)) for site in values for name in site.names)


def _repeated(singles: Iterable[Edit]) -> Iterator[Edit]:
    """One slip that was made several times: in all its places, or in all on one line."""
    groups: dict[Any, list[Edit]] = defaultdict(list)
    for edit in singles:
        [(node, field, new)] = edit.changes
        olds, news = (each if isinstance(each, list) else [each] for each in (getattr(node, field), new))
        gone, come = (
            [_shape(x) for x in these if not any(x is y for y in those)]
            for these, those in ((olds, news), (news, olds))
        )
        if not isinstance(new, ast.expr) and (
            field == "keywords" or not any(isinstance(x, ast.expr) for x in news)
        ):
            for place in (0, edit.lines[0]):
                groups[edit.root, place, field, *gone, "becomes", *come].append(edit)
    seen = set()
    for group in groups.values():
        changes = [edit.changes[0] for edit in group]
        identity = tuple(map(id, group))
        if 1 < len(group) == len({id(node) for node, _, _ in changes}) and identity not in seen:
            seen.add(identity)
            yield Edit(group[0].root, sorted({edit.lines[0] for edit in group})[:3], changes)


def _shape(value: Any) -> str:
    return ast.dump(value) if isinstance(value, ast.AST) else repr(value)


def _is_annotated(root: ast.AST) -> bool:
    return any(argument.annotation for function in functions_in(root) for argument in function.args.args)


def _is_a_value(site: Site) -> bool:
    node = site.node
    is_module = isinstance(node, ast.Name) and site.field == "value" and node.id not in site.names
    is_read = isinstance(getattr(node, "ctx", ast.Load()), ast.Load) and not isinstance(site.parent, ast.Expr)
    is_text = isinstance(node, ast.Constant) and not isinstance(node.value, int | float)
    return (
        is_read
        and site.field != "func"
        and not (is_module or is_text or isinstance(node, ast.Slice | ast.Starred | ast.Tuple))
    )
