"""course.toml and assignment.toml (docs/authoring.md)."""

import difflib
import itertools
import re
import tomllib
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeVar
from zoneinfo import ZoneInfo

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    field_validator,
    model_validator,
)

from autograder.errors import StaffError
from autograder.formats import COURSE
from autograder.sandbox.limits import Limits
from cpsy_check.formats import UnknownFormat
from cpsy_check.judging.scoring import Credit


class Table(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class LimitSettings(Table):
    seconds: float = Field(default=20, gt=0)
    memory_mb: int = Field(default=Limits.memory_mb, ge=32)
    processes: int = Field(default=Limits.processes, ge=1)
    written_mb: int = Field(default=Limits.written_mb, ge=1)

    def beside_time(self) -> Limits:
        return Limits(self.memory_mb, self.processes, self.written_mb)


class LateSettings(Table):
    grace_minutes: float = Field(default=0, ge=0, le=1e6)
    per_day: float = Field(default=0, ge=0, le=1)
    cap: float = Field(default=1, ge=0, le=1)


class CreditSettings(Table):
    mistake: float = Field(default=Credit.mistake, ge=0, lt=1)
    slip: float = Field(default=Credit.slip, ge=0, lt=1)
    pattern: float = Field(default=Credit.pattern, ge=0, lt=1)
    parts: float = Field(default=Credit.parts, ge=0, le=1)
    overwriting: float = Field(default=Credit.overwriting, gt=0, le=1)
    step: float = Field(default=Credit.step, ge=0.01)


class GradescopeSettings(Table):
    minutes: float = Field(default=10, gt=0, le=40)
    conda_packages: list[str] = []
    submissions_per_day: int | None = Field(default=None, ge=1)


class TermSettings(Table):
    slip_days: int = Field(default=0, ge=0)
    drop_lowest: int = Field(default=0, ge=0)
    weights: dict[str, Annotated[float, Field(ge=0)]] = {}  # by assignment


class Package(Table):
    """The students' wheel."""

    name: str = Field(default="", pattern=r"^[A-Za-z][A-Za-z0-9_]*$")
    version: str = Field(default="1.0", pattern=r"^\d+(\.\d+)*$")
    library: str = Field(default="", pattern=r"^[A-Za-z][A-Za-z0-9_]*$")
    files: list[str] = []  # of the library; all of them, and its data, when none is named

    @property
    def home(self) -> str:
        """The folder in the wheel that holds the public checks."""
        return self.library or self.name


class Reuse(Table):
    exercise: str
    place: str
    reason: str = Field(min_length=1)


class Section(Table):
    """Of the master of the assignment `of`, or of this one's."""

    of: str = ""
    heading: str
    until: str = ""  # a later heading, before which it ends. Else it runs to the next of its own level
    intro: str = ""  # goes below the heading


def _with_time_of_day(due: Any) -> Any:
    if len(str(due)) <= len("2026-10-18"):
        raise ValueError("give the time of day too, as in 2026-10-18T23:59:00")
    return due


class AssignmentSettings(Table):
    # Under half, or a table of the public cases would pass.
    public_share: float = Field(default=0.25, ge=0, lt=0.5)
    hidden_visibility: Literal["after_published", "after_due_date", "hidden", "visible"] = "after_published"
    due: Annotated[datetime, BeforeValidator(_with_time_of_day)] | None = None
    late: LateSettings = LateSettings()
    limits: LimitSettings = LimitSettings()
    credit: CreditSettings | None = None
    reuse: list[Reuse] = []
    packages: list[str] = ["numpy"]
    requirements: list[str] = []
    before_each_cell: str = ""  # for `Tests`: code such as a seed


class OwnSettings(AssignmentSettings):
    """With those that only an assignment.toml can have."""

    given: list[str] = []
    optional: list[str] = []
    extra_credit: list[str] = []
    points: dict[str, Annotated[float, Field(gt=0, strict=True)]] = {}
    section: list[Section] = []
    title: str = ""  # for one that is made of sections, and has no master of its own

    @model_validator(mode="after")
    def _agree(self) -> Self:
        for first, second in itertools.combinations(("given", "optional", "extra_credit", "points"), 2):
            if first != "extra_credit" and (
                both := set(getattr(self, first)).intersection(getattr(self, second))
            ):
                raise ValueError(f"{min(both)} is under both `{first}` and `{second}`")
        return self

    def points_of(self, name: str, written: float) -> float:
        return 0.0 if name in self.optional else self.points.get(name, written)


class Settings(OwnSettings):
    title: str = Field()
    seed: int
    package_url: str | None = Field(default=None, pattern=r"^(https?|file)://\S+\.whl$")
    environment: dict[str, str] = {}
    gradescope: GradescopeSettings = GradescopeSettings()
    term: TermSettings = TermSettings()
    demo: str | None = None
    package: Package = Package()
    time_zone: str = ""
    strict_audit: bool = False

    @field_validator("time_zone")
    @classmethod
    def _is_known(cls, name: str) -> str:
        try:
            return ZoneInfo(name).key
        except (KeyError, ValueError, OSError):
            raise ValueError(f'"{name}" is not the name of a time zone, such as "America/New_York"') from None

    @model_validator(mode="after")
    def _place_the_due_date(self) -> Self:
        if self.due and not self.due.tzinfo:
            if not self.time_zone:
                raise ValueError(
                    "due: it needs a timezone. Set `time_zone` in course.toml, or add an offset such as -04:00"
                )
            object.__setattr__(self, "due", self.due.replace(tzinfo=ZoneInfo(self.time_zone)))
        return self

    @property
    def late_policy(self) -> dict[str, Any]:
        return self.late.model_dump() | {"time_zone": self.time_zone}

    @property
    def importable(self) -> list[str]:
        """What answers may import, beside the standard library."""
        return [*self.packages, *filter(None, [self.package.library])]


Model = TypeVar("Model", bound=BaseModel)


def course_settings(path: Path) -> Settings:
    try:
        settings = _validated(COURSE.upgraded(_read(path), path.parent), path, Settings)
    except UnknownFormat as error:
        raise StaffError(f"{path} {error}") from None
    if misplaced := settings.model_fields_set & (
        OwnSettings.model_fields.keys() - {*AssignmentSettings.model_fields, "title"}
    ):
        raise StaffError(f"{path}: {min(misplaced)}: this key belongs in an assignment.toml.")
    package = settings.package.model_copy(
        update={"name": settings.package.name or package_name(settings.title)}
    )
    return settings.model_copy(update={"package": package})


def package_name(title: str) -> str:
    """With an ending, so that a course called "pandas" replaces nobody's library."""
    return "_".join([*(re.findall(r"[a-z][a-z0-9]*", title.lower())[:4] or ["course"]), "student"])


def overridden(course: Settings, path: Path) -> Settings:
    """The course's settings with those of an assignment.toml on top. Tables merge and lists add up."""
    if not path.exists():
        return course
    merged = course.model_dump(exclude_unset=True)
    for key, value in _validated(_read(path), path, OwnSettings).model_dump(exclude_unset=True).items():
        if isinstance(value, dict):
            value = (merged.get(key) or {}) | value
        elif isinstance(value, list):
            earlier = course.model_dump()[key]
            value = earlier + [each for each in value if each not in earlier]
        merged[key] = value
    return _validated(merged, path, Settings)


def _read(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text("utf-8-sig"))
    except UnicodeDecodeError:
        raise StaffError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise StaffError(f"{path} is not valid TOML: {error}") from None


def _validated(fields: dict[str, Any], path: Path, model: type[Model]) -> Model:
    try:
        return model.model_validate(fields)
    except ValidationError as error:
        raise StaffError(describe(error, path, model)) from None


def describe(error: ValidationError, path: Path, model: type[BaseModel]) -> str:
    """One line for each bad key."""
    tables: list[type[BaseModel]] = [Settings, *Table.__subclasses__()] if issubclass(model, Table) else []
    schema_keys = [key for table in (model, *tables) for key in table.model_fields]

    def line(problem: Any) -> str:
        key = ".".join(map(str, problem["loc"]))
        if problem["type"] != "extra_forbidden":
            return ": ".join(
                filter(None, [str(path), key, f"{problem.get('ctx', {}).get('error', problem['msg'])}."])
            )
        near = difflib.get_close_matches(str(problem["loc"][-1]), schema_keys, n=1)
        if near == [problem["loc"][-1]]:
            return f"{path}: {key}: this key belongs in another table or file."
        return f"{path}: {key}: unknown key." + (f" Did you mean {near[0]}?" if near else "")

    return "\n".join(map(line, error.errors()))
