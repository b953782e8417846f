"""Tell a student's file from a helper module, by a search that reads scripts and notebooks' JSON alike."""

import re
import sys
from collections.abc import Collection, Mapping
from contextlib import suppress

from autograder.intake.people import Submission

LINE_START = r'(?:^|"|\\n)'
IMPORT = re.compile(
    rf"(?:{LINE_START}|;)[ \t]*(?:from +([\w.]+) +import|import +([\w., ]+)|%run +(?:-\w +)*[./]*(\w+))".encode(),
    re.M,
)


def defines(submission: Submission, exercises: Collection[str]) -> bool:
    names = "|".join(exercises)
    definition = rf"{LINE_START}(?:(?:def|class) +(?:{names})\b|(?:{names}) *=)"
    return bool(re.search(definition.encode(), _bytes(submission), re.M))


def hand_out_helpers(
    by_stem: Mapping[str, Submission], exercises: Collection[str], packages: Collection[str]
) -> list[str]:
    """Give each file the sibling scripts that it imports, if they define no exercise. Returns their stems."""
    # One student's numpy.py must not become everyone's.
    libraries = {*packages, *sys.stdlib_module_names, "cpsy_check", "otter"}
    scripts = {
        name: each.files[0]
        for name, each in by_stem.items()
        if [file for _, file in each.files] in ([f"{name}.py"], [name])  # a module, or a package
        and name not in libraries
        and not defines(each, exercises)
    }
    if not scripts:
        return []
    imports = {
        name: sorted(_imported(each).intersection(scripts) - {name})
        for name, each in by_stem.items()
        if not all(node.is_folder for node, _ in each.files)
    }
    helpers = {helper for found in imports.values() for helper in found}
    for name in imports.keys() - helpers:
        needed = list(imports[name])
        for helper in needed:  # grows with the helpers' own helpers
            needed += [each for each in imports.get(helper, []) if each not in needed]
        by_stem[name].files += [scripts[helper] for helper in needed]
        by_stem[name].packages += [helper for helper in needed if scripts[helper][0].is_folder]
    return sorted(helpers)


def _imported(submission: Submission) -> set[str]:
    parts = (part for line in IMPORT.findall(_bytes(submission)) for part in b"".join(line).split(b","))
    return {part.split()[0].decode().partition(".")[0] for part in parts if part.strip()}


def _bytes(submission: Submission) -> bytes:
    with suppress(Exception):  # said when it is graded
        return b"\n".join(file.data.removeprefix(b"\xef\xbb\xbf") for file in submission.read().files)
    return b""
