"""course.toml and assignment.toml (docs/authoring.md)."""

import difflib
import tomllib
from pathlib import Path
from typing import Any, Literal, TypeVar

from pydantic import AwareDatetime, BaseModel, ConfigDict, Field, ValidationError

from autograder.errors import StaffError
from autograder.sandbox.limits import Limits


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


class GradescopeSettings(Table):
    minutes: float = Field(default=10, gt=0, le=40)
    conda_packages: list[str] = []


class Reuse(Table):
    exercise: str
    place: str
    reason: str = Field(min_length=1)


class AssignmentSettings(Table):
    # Under half, or a table of the public cases would pass.
    public_share: float = Field(default=0.25, ge=0, lt=0.5)
    hidden_visibility: Literal["after_published", "after_due_date", "hidden", "visible"] = "after_published"
    # `Assignment.digest` reads the repr, and a new date or late policy is no cause to grade again.
    due: AwareDatetime | None = Field(default=None, repr=False)
    late: LateSettings = Field(LateSettings(), repr=False)
    limits: LimitSettings = LimitSettings()
    reuse: list[Reuse] = []


class Settings(AssignmentSettings):
    title: str
    seed: int
    packages: list[str] = ["numpy"]
    requirements: list[str] = []
    package_url: str | None = Field(default=None, pattern=r"^(https?|file)://\S+\.whl$")
    environment: dict[str, str] = {}
    gradescope: GradescopeSettings = GradescopeSettings()
    demo: str | None = Field(default=None, repr=False)


Model = TypeVar("Model", bound=BaseModel)


def course_settings(path: Path) -> Settings:
    return _read(path, Settings)


def overridden(course: Settings, path: Path) -> Settings:
    """The course's settings with those of an assignment.toml on top. Tables merge and lists add up."""
    if not path.exists():
        return course
    merged = course.model_dump(exclude_unset=True)
    for key, value in _read(path, AssignmentSettings).model_dump(exclude_unset=True).items():
        if isinstance(value, dict):
            value = merged.get(key, {}) | value
        elif isinstance(value, list):
            value = merged.get(key, []) + value
        merged[key] = value
    return Settings(**merged)


def _read(path: Path, model: type[Model]) -> Model:
    try:
        return model.model_validate(tomllib.loads(path.read_text("utf-8-sig")))
    except UnicodeDecodeError:
        raise StaffError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise StaffError(f"{path} is not valid TOML: {error}") from None
    except ValidationError as error:
        raise StaffError(describe(error, path, model)) from None


def describe(error: ValidationError, path: Path, model: type[BaseModel]) -> str:
    """One line for each bad key."""
    schema_keys = [key for table in (model, *Table.__subclasses__()) for key in table.model_fields]

    def line(problem: Any) -> str:
        key = ".".join(map(str, problem["loc"]))
        if problem["type"] != "extra_forbidden":
            return f"{path}: {key}: {problem['msg']}."
        near = difflib.get_close_matches(str(problem["loc"][-1]), schema_keys, n=1)
        if near == [problem["loc"][-1]]:
            return f"{path}: {key}: this key belongs in another table or file."
        return f"{path}: {key}: unknown key." + (f" Did you mean {near[0]}?" if near else "")

    return "\n".join(map(line, error.errors()))
