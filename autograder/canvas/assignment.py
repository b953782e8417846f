"""One assignment in Canvas: the few calls that cpsy makes, and their replies as plain data."""

import tempfile
from collections.abc import Mapping
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from canvasapi.course import Course
from canvasapi.exceptions import ResourceDoesNotExist
from canvasapi.file import File
from canvasapi.progress import Progress
from canvasapi.upload import Uploader
from pydantic import BaseModel

from autograder.canvas.connection import Address, connect, explained


class Settings(BaseModel):
    name: str
    points_possible: float | None = None
    due_at: datetime | None = None
    published: bool = True
    post_manually: bool = False
    grading_type: str = "points"
    submission_types: list[str] = []
    group_category_id: int | None = None
    grade_group_students_individually: bool | None = False
    anonymize_students: bool | None = False
    moderated_grading: bool | None = False

    @property
    def shares_grades(self) -> bool:
        """Whether a grade for one member of a group is written to all."""
        return bool(self.group_category_id) and not self.grade_group_students_individually


class Attachment(BaseModel, from_attributes=True):
    id: int
    display_name: str
    size: int | None = None
    url: str | None = None


class User(BaseModel):
    name: str = ""
    sortable_name: str = ""
    sis_user_id: str | None = None
    login_id: str | None = None
    email: str | None = None


class Group(BaseModel):
    id: int | None = None
    name: str | None = None


class Comment(BaseModel):
    id: int
    attachments: list[Attachment] = []


class Record(BaseModel):
    """Canvas's "submission", which every student has, even one who handed in nothing."""

    user_id: int
    user: User = User()
    group: Group = Group()
    attempt: int | None = None
    submitted_at: datetime | None = None
    cached_due_date: datetime | None = None  # their own
    late: bool | None = False
    late_policy_status: str | None = None
    seconds_late: float | None = None
    excused: bool | None = False
    entered_score: float | None = None  # before Canvas's own late penalty
    posted_at: datetime | None = None
    body: str | None = None
    url: str | None = None
    attachments: list[Attachment] = []
    submission_comments: list[Comment] = []

    @property
    def handed_in(self) -> datetime | None:
        """Where staff have typed how late the work is, that counts. Otherwise `seconds_late` misleads."""
        is_typed = self.late and self.late_policy_status == "late" and self.submitted_at
        if is_typed and self.cached_due_date and self.seconds_late:
            return self.cached_due_date + timedelta(seconds=self.seconds_late)
        return self.submitted_at

    @property
    def is_not_late(self) -> bool:
        """Because staff have said so."""
        return self.late_policy_status in ("none", "extended")


class CanvasAssignment:
    def __init__(self, address: Address) -> None:
        self.address, self._requester = address, connect(address)
        self._course = Course(self._requester, {"id": address.course})
        with explained(f"read {address}"):
            # Otherwise the due date may be that of a section or of one student.
            self._assignment = self._course.get_assignment(
                address.assignment, override_assignment_dates=False
            )
            self.settings = Settings.model_validate(vars(self._assignment))

    def records(self) -> list[Record]:
        with explained("list the submissions"):
            listed = self._assignment.get_submissions(include=["user", "group", "submission_comments"])
            records = [Record.model_validate(vars(each)) for each in listed]
        return [each for each in records if each.user.name != "Test Student"]

    def takes_off_for_lateness(self) -> bool:
        with explained("read the course's late policy"):
            try:
                policy = vars(self._course.get_late_policy())
            except ResourceDoesNotExist:
                return False
        return bool(
            policy.get("late_submission_deduction_enabled") and policy.get("late_submission_deduction")
        )

    def download(self, attachment: Attachment) -> bytes:
        with explained(f"fetch {attachment.display_name}"):
            if not attachment.url:
                raise ResourceDoesNotExist(attachment.id)
            return File(self._requester, {"url": attachment.url}).get_contents(binary=True)

    def upload(self, user: int, name: str, page: bytes) -> int:
        """Gives the file's id. Nobody sees the file until a comment names that."""
        course, assignment = self.address.course, self.address.assignment
        endpoint = f"courses/{course}/assignments/{assignment}/submissions/{user}/comments/files"
        with tempfile.TemporaryDirectory() as folder, explained("upload a feedback page"):
            (path := Path(folder, name)).write_bytes(page)
            return Uploader(self._requester, endpoint, path, content_type="text/html").start()[1]["id"]

    def start_writing(self, by_user: Mapping[int, Mapping[str, Any]]) -> int:
        """Gives the number of the job, which Canvas runs later."""
        with explained("write the grades"):
            return vars(self._assignment.submissions_bulk_update(grade_data=dict(by_user)))["id"]

    def has_ended(self, job: int) -> bool:
        """A job that has failed may have done most of its work, so only the grades can say how it went."""
        with explained("see whether the grades are written"):
            state = vars(Progress(self._requester, {"id": job}).query())["workflow_state"]
        return state in ("completed", "failed")
