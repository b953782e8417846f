"""The benchmark's tables."""

from collections.abc import Sequence
from dataclasses import dataclass, field

TABLES = {
    "targets": ["Target", "Assignment", "Measured", "Met"],
    "class": [
        "Assignment",
        "Grader",
        "Submissions",
        "Wall s each",
        "CPU s each",
        "Peak MB",
        "cpsy's speed, relative",
    ],
    "key": ["Assignment", "Building the answer key adds, once: wall s", "CPU s"],
    "cold": ["Assignment", "All wrong, cold, on one core: wall s", "CPU s", "Peak MB"],
    "check": ["Assignment", "`grader.check`, right: median s", "Slowest", "Wrong: median s", "Slowest"],
    "sizes": ["Assignment", "Run", "Wall s", "CPU s", "Peak MB"],
}


@dataclass
class Report:
    rows: dict[str, list[Sequence[object]]] = field(default_factory=lambda: {name: [] for name in TABLES})
    disagreements: list[str] = field(default_factory=list)
    confinement: str = ""

    def target(self, target: str, assignment: str, measured: str, is_met: bool) -> None:
        self.rows["targets"].append([target, assignment, measured, "yes" if is_met else "**no**"])

    def markdown(self) -> str:
        tables = [
            [TABLES[name], ["---"] * len(TABLES[name]), *rows] for name, rows in self.rows.items() if rows
        ]
        return "\n\n".join(
            "\n".join(f"| {' | '.join(map(_shown, row))} |" for row in table) for table in tables
        )


def _shown(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.0f}" if abs(value) >= 100 else f"{value:.3g}"
    return str(value)
