"""Wrong answers to an exercise that behave alike."""

import ast
import json
from dataclasses import dataclass, field

from autograder.grade.record import ExerciseResult
from autograder.gradebook.records import Mark, Marks
from autograder.report.overview import likeness
from autograder.review.roll import Handin, Roll
from cpsy_check.reading.cells import PARSE_ERRORS
from cpsy_check.verdict import Kind


@dataclass(frozen=True)
class Member:
    handin: Handin
    result: ExerciseResult
    mark: Mark | None


@dataclass
class Group:
    exercise: str
    id: str
    members: list[Member] = field(default_factory=list)

    @property
    def example(self) -> ExerciseResult:
        return min((each.result for each in self.members), key=lambda result: len(result.code))

    @property
    def title(self) -> str:
        found = [
            *self.example.hints,
            *(each.text for each in self.example.diagnoses if each.kind != Kind.LINE),
        ]
        return "; ".join(found) or next((case.message for case in self.example.cases if not case.passed), "")

    @property
    def is_marked(self) -> bool:
        return all(each.mark for each in self.members)

    def by_code(self) -> dict[str, list[Member]]:
        found: dict[str, list[Member]] = {}
        for member in self.members:
            found.setdefault(member.result.code, []).append(member)
        return found

    def as_mistake(self) -> str:
        """Lines for the checks file, or none if the answer is not a plain function or class."""
        try:
            (node,) = ast.parse(self.example.code).body
        except PARSE_ERRORS:
            return ""
        if not isinstance(node, ast.FunctionDef | ast.ClassDef):
            return ""
        name, node.body = (
            f"{self.exercise}_{self.id[:6]}",
            node.body[bool(ast.get_docstring(node)) :] or node.body,
        )
        for part in ast.walk(node):
            if isinstance(part, ast.Name) and part.id == node.name:
                part.id = name
        node.name = name
        mark = next((each.mark for each in self.members if each.mark), Mark(None))
        hint = mark.reason or "Say here what the student should look at."
        share = (
            min(mark.points / self.example.points, 0.95)
            if mark.points is not None and self.example.points
            else None
        )
        arguments = [f'"a mistake seen in class ({self.id[:6]})"', json.dumps(hint, ensure_ascii=False), name]
        arguments += [] if share is None else [f"share={share:.2g}"]
        return f"{ast.unparse(node)}\n\n\nexercise.mistakes.append(Mistake({', '.join(arguments)}))\n"


def groups(roll: Roll, marks: Marks) -> list[Group]:
    """The largest first."""
    found: dict[tuple[str, str], Group] = {}
    for handin in roll.handins.values():
        own = marks.marks.get(handin.students[0].id, {})
        for result in handin.graded.result.exercises:
            if id_ := likeness(result):
                group = found.setdefault((result.name, id_), Group(result.name, id_))
                group.members.append(Member(handin, result, own.get(result.name)))
    return sorted(found.values(), key=lambda group: (-len(group.members), group.exercise, group.id))
