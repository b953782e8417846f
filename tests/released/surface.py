"""What programs, courses and spreadsheets can depend on. To pin a release, run this file in its checkout."""

import ast
import json
import re
import sys
from pathlib import Path

import typer.main
from pydantic import BaseModel

from autograder.checks import Exercise
from autograder.cli import app
from autograder.course import settings

PACKAGES = ("autograder", "cpsy_core", "cpsy_check")


def parameters(function):
    """Those that can be given by position, and then `*` and those that need their name."""
    given = function.args
    names = [each.arg for each in [*given.posonlyargs, *given.args] if each.arg not in ("self", "cls")]
    return names + (["*", *(each.arg for each in given.kwonlyargs)] if given.kwonlyargs else [])


def definitions(body):
    """Public functions with their parameters, and classes with their methods."""
    found = {}
    for node in body:
        is_public = not getattr(node, "name", "_").startswith("_")
        if isinstance(node, ast.FunctionDef) and (is_public or node.name == "__init__"):
            is_property = any("property" in ast.unparse(each) for each in node.decorator_list)
            found[node.name] = None if is_property else parameters(node)
        elif isinstance(node, ast.ClassDef) and is_public:
            found[node.name] = definitions(node.body)
    return found


def modules(root):
    paths = [
        path for name in PACKAGES for path in (root / name).rglob("*.py") if "templates" not in path.parts
    ]
    return {
        ".".join(path.relative_to(root).with_suffix("").parts).removesuffix(".__init__"): definitions(
            ast.parse(path.read_bytes()).body
        )
        for path in sorted(paths)
    }


def imported_by_the_course(root):
    """By masters, checks files and starters, as `module:name`, with what they then take from a module."""
    sources = [path.read_text("utf-8") for path in root.glob("solutions/**/*.py")]
    for path in root.glob("assignments/*/*.ipynb"):
        cells = json.loads(path.read_bytes())["cells"]
        sources.append("\n".join("".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"))
    names = set()
    for tree in map(ast.parse, sources):
        ours = {
            alias.asname or alias.name: f"{node.module}:{alias.name}"
            for node in ast.walk(tree)
            if isinstance(node, ast.ImportFrom) and node.module.startswith(PACKAGES)
            for alias in node.names
        }
        used = [node for node in ast.walk(tree) if isinstance(node, ast.Attribute)]
        names |= {f"{ours[n.value.id]}.{n.attr}" for n in used if getattr(n.value, "id", "") in ours}
        names |= set(ours.values())
    return sorted(names)


def commands(command=None, name="cpsy"):
    """Each command's arguments in their order, and its flags."""
    command = command or typer.main.get_command(app)
    found = {name: [word for each in command.params for word in [*each.opts, *each.secondary_opts]]}
    for child, inner in getattr(command, "commands", {}).items():
        found |= commands(inner, f"{name} {child}")
    return found


def keys(table):
    for name, field in table.model_fields.items():
        yield name
        for kind in (field.annotation, *getattr(field.annotation, "__args__", ())):
            if isinstance(kind, type) and issubclass(kind, BaseModel):
                yield from (f"{name}.{key}" for key in keys(kind))


def settings_keys():
    return {
        "course.toml": list(keys(settings.Settings)),
        "assignment.toml": list(keys(settings.AssignmentSettings)),
        "Exercise": list(keys(Exercise)),
    }


def variables(root):
    files = [
        path for name in PACKAGES for path in (root / name).rglob("*") if path.suffix in (".py", ".sh", "")
    ]
    texts = [path.read_text("utf-8") for path in [*files, root / "tests/conftest.py"] if path.is_file()]
    return sorted({name for text in texts for name in re.findall(r"\bCPSY_[A-Z_]+", text)})


if __name__ == "__main__":
    here = Path.cwd()
    surface = {
        "modules": modules(here),
        "imported": imported_by_the_course(here),
        "commands": commands(),
        "settings": settings_keys(),
        "variables": variables(here),
    }
    sys.stdout.write(re.sub(r"\n {3,}|\n {2}(?=[]}])", " ", json.dumps(surface, indent=1)) + "\n")
