"""Submissions to the toy course by invented students, and readers for what `cpsy grade` writes."""

import csv
import json
import zipfile
from pathlib import Path

TOY_COURSE = Path(__file__).parents[2] / "toy_course"
CENTRE = "def centre(table):\n    return table - table.mean(axis=0)"
STANDARDISE = "def standardise(table):\n    return centre(table) / (centre(table).std(axis=0) + 1e-12)"
SPAN = "def span(values):\n    return values.min(), np.ptp(values)"

# centre and standardise are worth 4 each. span has one public case worth 0.5 and two hidden ones worth 0.75.
GRAND_MEAN = {"centre": "def centre(table):\n    return table - table.mean()"}  # 6 points: charged once
NEGATIVE_WIDTH = {"span": "def span(values):\n    return values.min(), -np.ptp(values)"}  # 8
ONLY_POSITIVE = {"span": "def span(values):\n    return abs(values).min(), np.ptp(values)"}  # 8.75
HANGS = {"span": "def span(values):\n    while True: pass"}  # 8


def notebook(
    centre=CENTRE, span=SPAN, answers=("It is one.", "Outliers."), extra=(), standardise=STANDARDISE
):
    code = ["import numpy as np", centre, standardise, span]
    cells = [{"cell_type": "code", "source": source} for source in code] + list(extra)
    for number, answer in enumerate(answers, start=1):
        cells.append({"cell_type": "markdown", "source": f"**Answer {number}.**\n{answer}"})
    return json.dumps({"cells": cells, "nbformat": 4, "nbformat_minor": 4, "metadata": {}}).encode()


def folder_of(folder, files):
    folder.mkdir(parents=True, exist_ok=True)
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data.encode() if isinstance(data, str) else data)
    return folder


def zip_of(path, files):
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return path


def rows(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def grades(out):
    return {row["student"]: row for row in rows(out / "grades.csv")}


def totals(out):
    return {student: float(row["total"]) if row["total"] else None for student, row in grades(out).items()}


def results(out, student):
    return json.loads((out / "students" / student / "results.json").read_text())


def feedback(out, student):
    return (out / "students" / student / "feedback.html").read_text("utf-8")


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))
