"""Every format that the staff's side stores, with the steps from each released version (docs/compatibility.md)."""

import re
from pathlib import Path

from cpsy_check import __version__
from cpsy_check.formats import Fields, Format

OUR_LIBRARY = re.compile(rb"cpsy_core(?!\.(checking|notebook)\b)")


def _name_the_package(settings: Fields, solutions: Path) -> Fields:
    """Starters of version 1 look for a wheel called cpsy_student, and for the engine under cpsy_core."""
    package: Fields = {"name": "cpsy_student", "version": __version__, "library": "cpsy_core"}
    if not any(OUR_LIBRARY.search(path.read_bytes()) for path in solutions.rglob("*.py")):
        package["files"] = ["__init__.py", "_old_paths.py"]
    return {"package": package, **settings}


def _into_a_database(book: Fields) -> Fields:
    """Marks become decisions, answers are kept by their question's name, and two facts leave their sentences."""
    run, marks = book["run"], {"marks": {}, "dates": {}, "in_formgrader": {}} | book["marks"]
    names = {str(question["number"]): question["name"] for question in run["outline"]["questions"]}
    for graded in book["results"].values():
        graded["answers"] = {names[n]: {"text": text} for n, text in graded["answers"].items() if n in names}
        graded["lacks_figures"], result = True, graded["result"]
        result["confinement"], _, result["exposure"] = result["confinement"].partition(". NOT protected: ")
        for exercise in result["exercises"]:
            message = next((case["message"] for case in exercise["cases"] if case["status"] == "stopped"), "")
            exercise["stopped"] = message.partition("` ")[2].partition(", at ")[0].rstrip(".")
    people = {name: {"id": name} for name in [*marks["marks"], *marks["dates"]]}
    people |= {student["id"]: student for entry in run["entries"] for student in entry["students"]}
    decisions = [
        (("mark", who, item), {**mark, "items": None})
        for who, own in marks["marks"].items()
        for item, mark in own.items()
    ]
    decisions += [(("dates", who, ""), dates) for who, dates in marks["dates"].items()]
    return {
        "run": run | {"people": list(people.values())},
        "results": book["results"],
        "decisions": decisions,
        "in_formgrader": marks["in_formgrader"],
    }


COURSE = Format([_name_the_package])  # course.toml, and with it the masters and checks files
GRADEBOOK = Format([_into_a_database])
ANSWER_KEY = Format()  # never migrated: a cache that is built again, or a bundle with its own engine
