"""The answer key: all that grading needs to know of an assignment, as plain data."""

import base64
import hashlib
import re
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from typing import Self

from autograder.formats import ANSWER_KEY
from autograder.sandbox.limits import Limits
from cpsy_check.cases import Asked, Check
from cpsy_check.judging.scoring import Credit, Rules
from cpsy_check.values import plain

RUBRIC_HEADING = re.compile(r"^\W{0,4}Rubric\b[^\n]{0,40}$", re.M | re.I)


@dataclass(frozen=True)
class Question:
    """A written question, which a person marks."""

    name: str
    number: int
    points: float
    prompt: str
    model_answer: str  # with the rubric; for staff only
    is_extra: bool = False  # its points add to the score, and not to the maximum
    rubric_scale: float = 1.0  # by which the settings have multiplied the master's points

    @property
    def without_rubric(self) -> str:
        return RUBRIC_HEADING.split(self.model_answer)[0].strip()


@dataclass(frozen=True)
class AnswerKey:
    assignment: str
    title: str
    checks: dict[str, Check]  # in the notebook's order
    references: dict[str, str]  # scripts, for judging a later answer with its helper put right
    seconds: dict[str, float]
    preload: list[str]  # modules that the references load only once they run
    packages: list[str]
    limits: Limits
    hidden_visibility: str
    questions: list[Question]
    starter_text: list[str]  # its Markdown, which is never a student's answer
    elsewhere: dict[str, str]  # the course's other exercises, and their assignments
    library: str = ""  # the course's, which is among `packages`
    credit: Credit | None = None
    shares: dict[str, dict[str, float]] = field(default_factory=dict)  # by exercise, then mistake
    extra_credit: list[str] = field(default_factory=list)
    files: dict[str, str] = field(default_factory=dict)  # that students were given, in base64
    files_of_tests: dict[str, str] = field(default_factory=dict)  # held out, but for hidden `Tests`

    @cached_property
    def given_files(self) -> dict[str, bytes]:
        return decoded(self.files)

    @property
    def probes(self) -> list[str]:
        return [check.calling.probe for check in self.checks.values() if check.calling.probe]

    @property
    def installed(self) -> list[str]:
        """The packages that do not come with the course."""
        return [name for name in self.packages if name != self.library]

    @property
    def rules(self) -> dict[str, Rules]:
        return {
            name: Rules(
                check.public_points,
                check.hidden_points,
                None if check.calling.asked == Asked.TESTS else self.credit,
                self.shares.get(name, {}),
                name in self.extra_credit,
            )
            for name, check in self.checks.items()
        }

    def grading_digest(self) -> str:
        """Of all that can change a result. The notebook's prose cannot, and points and shares only change its score."""
        checks = {
            name: asdict(replace(check, public_points=0, hidden_points=0))
            for name, check in self.checks.items()
        }
        parts = [
            checks,
            self.references,
            self.seconds,
            self.packages,
            vars(self.limits),
            self.files,
            self.files_of_tests,
        ]
        return hashlib.sha256(plain.dumps(parts)).hexdigest()[:24]

    def to_bytes(self) -> bytes:
        return plain.dumps(ANSWER_KEY.stamped(asdict(self)))

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        fields = ANSWER_KEY.upgraded(plain.loads(data))
        fields["checks"] = {name: Check.from_dict(check) for name, check in fields["checks"].items()}
        fields["questions"] = [Question(**question) for question in fields["questions"]]
        fields["credit"] = fields["credit"] and Credit(**fields["credit"])
        fields["limits"] = Limits(**fields["limits"])
        return cls(**fields)


def decoded(files: dict[str, str]) -> dict[str, bytes]:
    return {name: base64.b64decode(text) for name, text in files.items()}
