"""All that people have decided, with who, when, and what each decision replaced. Nothing here is ever deleted."""

import getpass
import hashlib
import secrets
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import NamedTuple

from autograder.errors import StaffError
from autograder.gradebook.database import Database

COLUMNS = "number, id, kind, owner, item, value, marker, time, replaces, action, counts"
ABOUT = "kind = ? AND owner = ? AND item = ?"


class Subject(NamedTuple):
    kind: str  # mark, dates, excusal, rubric or flag
    owner: str  # a student, or else a question
    item: str = ""


@dataclass(frozen=True)
class Decision:
    number: int  # its place in this copy of the gradebook
    id: str
    subject: Subject
    value: str | None  # in JSON; None takes it away
    marker: str
    time: str
    replaces: list[str]
    action: str  # shared by those that were made, and are undone, together
    counts: bool = False


@dataclass(frozen=True)
class Seen:
    """What a marker knew of: all decisions up to a number, and those of some later actions."""

    number: int
    actions: Collection[str] = ()


class Clash(StaffError):
    """Somebody else has decided the same thing meanwhile."""

    def __init__(self, theirs: Decision) -> None:
        super().__init__(f"{theirs.marker} has changed this meanwhile.")
        self.theirs = theirs


def this_user() -> str:
    try:
        return getpass.getuser()
    except (OSError, KeyError):  # an account with no name
        return "staff"


class History:
    def __init__(self, database: Database) -> None:
        self._database = database

    def current(self, item: str | None = None) -> list[Decision]:
        """Those that count: all, or the rubrics and those about one item."""
        return self._select("counts AND (? IS NULL OR item = ? OR kind = 'rubric')", item, item)

    def newest(self) -> int:
        return self._database.rows("SELECT coalesce(max(number), 0) FROM decisions")[0][0]

    def since(self, number: int) -> list[Decision]:
        """Those that came later, and count."""
        return self._select("number > ? AND counts", number)

    def of_students(self, students: Sequence[str]) -> list[Decision]:
        return self._select(f"kind != 'rubric' AND owner IN ({', '.join('?' * len(students))})", *students)

    def with_id(self, id_: str) -> Decision | None:
        return next(iter(self._select("id = ?", id_)), None)

    def of(self, subject: Subject) -> list[Decision]:
        return self._select(ABOUT, *subject)

    def latest(self, subject: Subject) -> Decision | None:
        return next(iter(self._select(f"{ABOUT} AND counts", *subject)), None)

    def record(
        self,
        values: Mapping[Subject, str | None],
        marker: str,
        seen: Seen | None = None,
        action: str = "",
    ) -> None:
        """All or none. Only a decision that the marker has `seen` may be replaced.

        An `action` that is here already is not made again, so a save can be retried.
        """
        action, time = action or secrets.token_hex(8), datetime.now(UTC).isoformat(timespec="seconds")
        with self._database.transaction():
            made = {each.subject for each in self._select("action = ?", action)}
            for subject, value in values.items():
                if subject in made:
                    continue
                latest = self.latest(subject)
                if seen and latest and latest.number > seen.number and latest.action not in seen.actions:
                    raise Clash(latest)
                # Two copies of a folder that are migrated apart then agree on what they had in common.
                id_ = hashlib.sha256(ascii((action, *subject, value)).encode()).hexdigest()[:16]
                replaces = [each.id for each in _ends(self.of(subject))]
                self._insert(decision := Decision(0, id_, subject, value, marker, time, replaces, action))
                self._make_count(subject, decision)

    def undo(self, undone: str, marker: str, action: str = "") -> None:
        """Put back what an action replaced, by a new decision. Refused if somebody has changed that since."""
        with self._database.transaction():
            values: dict[Subject, str | None] = {}
            for made in self._select("action = ?", undone):
                latest = self.latest(made.subject)
                if latest and latest.value != made.value and latest.action != action:
                    raise Clash(latest)
                earlier = [each for each in self.of(made.subject) if each.id in made.replaces]
                values[made.subject] = earlier[0].value if earlier else None
            self.record(values, marker, action=action)

    def merge(self, other: "History") -> int:
        """Take in another copy's decisions. Where both have decided, ours stay. Gives how many of theirs now count."""
        taken = 0
        with self._database.transaction():
            known = {each.id for each in self._select("1")}
            for decision in other._select("1"):
                if decision.id not in known:
                    self._insert(decision)
            for theirs in other.current():
                ours = self.latest(theirs.subject)
                if not ours or (
                    ours.id != theirs.id and ours.id in _ancestors(theirs, self.of(theirs.subject))
                ):
                    self._make_count(theirs.subject, theirs)
                    taken += 1
        return taken

    def disagreements(self) -> list[tuple[Decision, Decision]]:
        """Each decision that counts, with one that was made without knowing of it. Deciding again settles them."""
        replaced = """SELECT 1 FROM decisions AS later WHERE instr(later.replaces, decisions.id)
            AND (later.kind, later.owner, later.item) = (decisions.kind, decisions.owner, decisions.item)"""
        return [
            (ours, theirs)
            for theirs in self._select(f"NOT counts AND NOT EXISTS ({replaced})")
            if (ours := self.latest(theirs.subject)) and theirs.value != ours.value
        ]

    def _select(self, condition: str, *values: object) -> list[Decision]:
        rows = self._database.rows(
            f"SELECT {COLUMNS} FROM decisions WHERE {condition} ORDER BY number", *values
        )
        return [
            Decision(
                number,
                id_,
                Subject(kind, owner, item),
                value,
                marker,
                time,
                replaces.split(),
                action,
                bool(counts),
            )
            for number, id_, kind, owner, item, value, marker, time, replaces, action, counts in rows
        ]

    def _insert(self, d: Decision) -> None:
        values = (d.id, *d.subject, d.value, d.marker, d.time, " ".join(d.replaces), d.action)
        self._database.rows("INSERT INTO decisions VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, 0)", *values)

    def _make_count(self, subject: Subject, decision: Decision) -> None:
        self._database.rows(f"UPDATE decisions SET counts = (id = ?) WHERE {ABOUT}", decision.id, *subject)


def _ends(decisions: Sequence[Decision]) -> list[Decision]:
    """Those that nothing has replaced. There are several only after a merge."""
    replaced = {id_ for each in decisions for id_ in each.replaces}
    return [each for each in decisions if each.id not in replaced]


def _ancestors(decision: Decision, decisions: Sequence[Decision]) -> set[str]:
    found = set(decision.replaces)
    for each in reversed(decisions):  # a decision always comes after those that it replaces
        if each.id in found:
            found |= set(each.replaces)
    return found
