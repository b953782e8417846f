"""Whatever a released version offered is still there."""

import importlib
import inspect
import json
import pkgutil
from pathlib import Path

import pytest

from tests.released import surface

ROOT = Path(__file__).parents[2]
PINNED = json.loads((Path(__file__).parent / "7270922/surface.json").read_bytes())

# What differs on purpose, as docs/compatibility.md lists it. The first three still work by position.
DIFFERENT = {
    "autograder.gradebook.marking_notebook": ["marking_notebook"],
    "autograder.report.overview": ["Overview.add"],
    "autograder.report.pages": ["feedback"],
    "autograder.sandbox.launchers": ["ForkLauncher.description"],
    "cpsy_core.notebook.grader": ["CheckResult.__init__"],
}


def takes(function, old):
    """Whether every call that fitted the old parameters still fits."""
    positional, _, named = (part.split() for part in " ".join(old).partition("*"))
    now = {n: p for n, p in inspect.signature(function).parameters.items() if n not in ("self", "cls")}
    added = [
        p for name, p in now.items() if name not in old and p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)
    ]
    return (
        list(now)[: len(positional)] == positional
        and set(named) <= set(now)
        and all(each.default is not each.empty for each in added)
    )


def broken(owner, definitions):
    for name, old in definitions.items():
        if not hasattr(owner, name) and name not in getattr(owner, "__dataclass_fields__", {}):
            yield f"{name} is gone"
        elif isinstance(old, dict):
            yield from (f"{name}.{problem}" for problem in broken(getattr(owner, name), old))
        elif old is not None and not takes(getattr(owner, name), old):
            yield f"{name} no longer takes {old}"


@pytest.mark.parametrize("module", PINNED["modules"])
def test_functions_and_classes(module):
    problems = list(broken(importlib.import_module(module), PINNED["modules"][module]))
    assert [problem.split()[0] for problem in problems] == DIFFERENT.get(module, []), problems


def test_a_missing_name_or_a_changed_parameter_is_noticed():
    old = {"dumps": ["value"], "gone": [], "JSONDecoder": {"decode": ["s"], "raw_decode": ["idx"]}}
    assert [problem.split()[0] for problem in broken(json, old)] == [
        "dumps",
        "gone",
        "JSONDecoder.raw_decode",
    ]


def test_names_that_masters_checks_files_and_starters_import():
    for name in PINNED["imported"]:
        module, _, inside = name.partition(":")
        __import__(module, fromlist=[inside.partition(".")[0]])
        assert pkgutil.resolve_name(name) is not None


def test_commands_and_flags():
    now = surface.commands()
    for command, words in PINNED["commands"].items():
        assert set(words) <= set(now[command])
        old, new = ([word for word in each if not word.startswith("-")] for each in (words, now[command]))
        assert new[: len(old)] == old


def test_settings_and_variables():
    now = surface.settings_keys()
    for place, keys in PINNED["settings"].items():
        assert set(keys) <= set(now[place])
    assert set(PINNED["variables"]) <= set(surface.variables(ROOT))
