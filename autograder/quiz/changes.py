"""Changes of one operator, name or number on one line: the kind that a person makes by accident."""

import ast
import dataclasses
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from autograder.quiz.listing import Listing, lines_of
from autograder.quiz.steps import KINDS
from cpsy_check.slips.expression_edits import another_name, one_token
from cpsy_check.slips.sites import Edit, Site, sites_in

# What the search for slips also tries, but nobody would type by accident or would know by heart.
OBSCURE = {"norm", "amax", "amin", "log1p", "log2", "log10", "square", "column_stack", "tile", "permutation"}
TOKEN = re.compile(r"(\d[\d.]*(?:e-?\d+)?|\w+|\*\*|//|[-+*/<>=!]=|\S)")


@dataclass(frozen=True)
class Change:
    line: int
    old: str
    parts: tuple[str, str, str]  # of the new line: before the change, the change, and after it
    listing: Listing  # with the change made
    is_a_name: bool  # one variable for another

    @property
    def new(self) -> str:
        return "".join(self.parts)


@lru_cache(maxsize=256)  # many students write the same
def changes_of(listing: Listing) -> tuple[Change, ...]:
    function, found = listing.parsed(), dict[tuple[str, ...], Change]()
    for edit, is_a_name in _edits(function):
        with edit.made():
            lines = lines_of(function)
        differing = [n for n, pair in enumerate(zip(listing.lines, lines)) if pair[0] != pair[1]]
        if len(lines) == len(listing.lines) and len(differing) == 1:
            [n] = differing
            old, changed = listing.lines[n].strip(), dataclasses.replace(listing, lines=lines)
            if parts := _around_the_change(old, lines[n].strip()):
                found[lines] = Change(n + 1, old, parts, changed, is_a_name)
    return tuple(found.values())


def _around_the_change(old: str, new: str) -> tuple[str, str, str] | None:
    """None unless they differ in one token. Brackets that came or went with it would point to the line."""
    before, after = TOKEN.split(old), TOKEN.split(new)
    differing = [n for n, pair in enumerate(zip(before, after)) if pair[0] != pair[1]]
    if len(before) != len(after) or len(differing) != 1:
        return None
    [n] = differing
    return "".join(after[:n]), after[n], "".join(after[n + 1 :])


def _edits(function: ast.FunctionDef) -> Iterator[tuple[Edit, bool]]:
    for site in sites_in(0, function):
        yield from ((edit, False) for edit in one_token(site) if _is_natural(site, edit))
        if (
            isinstance(site.node, ast.Name)
            and isinstance(site.node.ctx, ast.Load)
            and site.node.id in site.names
        ):
            names = (edit for edit in another_name(site) if _is_natural(site, edit))
            yield from ((edit, True) for edit in names)
    for node in ast.walk(function):
        if isinstance(node, ast.AugAssign):
            other = ast.Sub() if isinstance(node.op, ast.Add) else ast.Add()
            yield Edit(0, [node.lineno], [(node, "op", other)]), False


def _as_list(held: object) -> list[object]:
    return held if isinstance(held, list) else [held]


def _is_never_written(site: Site, number: object) -> bool:
    """As `-0`, `x + 0` or `x * 1`, which catch the eye of someone who has not read the code."""
    if isinstance(site.parent, ast.BinOp) and isinstance(site.parent.op, ast.Mult | ast.Pow):
        return number in (0, 1)
    if isinstance(site.parent, ast.BinOp) and isinstance(site.parent.op, ast.Div | ast.FloorDiv):
        return number == 0 or (number == 1 and site.field == "right")
    return isinstance(site.parent, ast.BinOp | ast.UnaryOp | ast.AugAssign) and number == 0


def _is_library_lore(site: Site) -> bool:
    """As the 0 in `lstsq(A, y)[0]`, or `full_matrices=False`: what another value does is looked up, not worked out."""
    match site.parent:
        case ast.Subscript(value=ast.Call()):
            return True
        case ast.keyword(str(name), ast.Constant(bool())):
            return not name.startswith("keepdim")
    return False


def _is_natural(site: Site, edit: Edit) -> bool:
    [(_, field, new)] = edit.changes
    match site.node, field:
        case ast.BinOp(), "op":
            return not isinstance(new, ast.Pow | ast.MatMult | ast.Mod | ast.FloorDiv)
        case ast.Constant(), "value" if _is_library_lore(site) or _is_never_written(site, new):
            return False
        case ast.Constant(old), "value":
            return isinstance(new, bool) or (new >= 0 and new in (old + 1, old - 1, 0, 1))  # type: ignore[operator]
        case (ast.Attribute(), "attr") | (ast.Name(), "id"):
            return new not in OBSCURE and KINDS.get(new) != "beyond"
        case ast.Name(), _:  # but not `x - x`, or `range(n, n)`
            held = {getattr(each, "id", "") for each in ast.iter_child_nodes(site.parent)}
            return any(isinstance(each, ast.Name) and each.id not in held for each in _as_list(new))
        case ast.Compare() | ast.BoolOp(), _:
            return True
    return False
