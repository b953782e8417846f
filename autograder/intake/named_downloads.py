"""Downloads whose names say whose work each file or folder is, and perhaps when it came."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from os.path import commonprefix

from autograder.intake import dates, scripts
from autograder.intake.layout import NO_TIME, Folder, Layout, Reading
from autograder.intake.people import Student, Submission
from autograder.intake.tree import Node, text_of

MOODLE_NAME = re.compile(
    r"(?P<who>(?P<name>.+?)(?:_(?P<id>\d+))?)_assignsubmission_(?P<kind>[a-z]+)_?(?P<file>.*)"
)
BLACKBOARD_NAME = re.compile(
    r"(?P<who>.+?_.+?)_attempt_(?P<day>\d{4}-\d\d-\d\d)-(?P<clock>\d\d-\d\d-\d\d)(?:_(?P<file>.+)|\.txt)"
)
RECEIPT = re.compile(r"\w+: *(?P<name>.*?) *\((?P<login>[^()\s]+)\)\s*$", re.M)  # Name: Ada Roe (aroe)
BRIGHTSPACE_NAME = re.compile(
    r"(?P<id>\d+)-\d+ - (?:(?P<group>.+?) - )??(?P<name>(?:(?! - ).)+?) ?- "
    r"(?P<day>[^-]*?\b\d{4}),?\s(?P<hour>\d\d?)[:_]?(?P<minute>\d\d)(?P<half>\s?[AaPp]\.?[Mm]\.?)?"
    r"(?: - (?P<file>.+))?"
)
EARLIER_ATTEMPT = (
    "The latest attempt, which counts, has no answers, but an earlier one has. "
    "To grade that instead, give its file to `cpsy grade --add`."
)


@dataclass
class Named:
    """One file or folder of a download."""

    node: Node
    student: Student
    file: str = ""  # as the student called it
    time: str = ""
    is_aside: bool = False  # a receipt, or text typed into the LMS


@dataclass
class Names:
    named: list[Named] = field(default_factory=list)
    title: str = ""
    own: Collection[str] = ()  # the names of files that the LMS adds


def by_names(names_in: Callable[[Folder], Names]) -> Layout:
    def fits(folder: Folder) -> bool:
        return 2 * len(names_in(folder).named) >= max(len(folder.nodes), 1)

    return Layout(fits, lambda folder: _read(folder, names_in(folder)))


def moodle(folder: Folder) -> Names:
    """The time is the worksheet's. A group's folder has the group's name and number."""
    names = Names()
    for node, match in _matches(MOODLE_NAME, folder):
        student = Student(match["who"], match["name"], lms_id=match["id"] or "")
        student.group = "" if match["id"] else student.name  # those in no group hand in together
        time = folder.times.get(student.name) or folder.times.get(student.lms_id, "")
        names.named.append(Named(node, student, match["file"], time, is_aside=match["kind"] != "file"))
    return names


def blackboard(folder: Folder) -> Names:
    matches = _matches(BLACKBOARD_NAME, folder)
    receipts = (RECEIPT.match(text_of(node)) for node, match in matches if not match["file"])
    full_names = {each["login"]: each["name"] for each in receipts if each}
    logins = [*full_names, *(person.login for person in folder.people), *_groups(folder)]
    start = _shared_start([match["who"] for _, match in matches], "_", logins)
    names = Names(title=start[:-1])
    for node, match in matches:
        login, time = match["who"].removeprefix(start), f"{match['day']} {match['clock'].replace('-', ':')}"
        student = Student(login, full_names.get(login, ""), login=login)
        names.named.append(Named(node, student, match["file"] or "", time, is_aside=not match["file"]))
    return names


def brightspace(folder: Folder) -> Names:
    names = Names(own=["index.html"])
    for node, match in _matches(BRIGHTSPACE_NAME, folder):
        name, group = match["name"], match["group"] or ""
        student = Student(f"{name}_{match['id']}", name, lms_id=match["id"], group=group)
        time = f"{match['day']} {match['hour']}:{match['minute']}{match['half'] or ''}"
        names.named.append(Named(node, student, match["file"] or "", time))
    return names


def is_github(folder: Folder) -> bool:
    """Any folders can share a start, so the roster or the name of the whole must agree."""
    names, users = github(folder), {person.github.casefold() for person in folder.people}
    known = sum(each.student.id.casefold() in users for each in names.named)
    return bool(names.title) and (folder.name == f"{names.title}-submissions" or 2 * known > len(names.named))


def from_github(folder: Folder) -> Reading:
    return Reading(_read(folder, github(folder)).submissions, [n for n in folder.nodes if not n.is_folder])


def github(folder: Folder) -> Names:
    """A commit's time is whatever its author says, so none is taken."""
    repositories = [node for node in folder.nodes if node.is_folder]
    start = folder.name.removesuffix("submissions")
    if not (start.endswith("-") and repositories and all(n.name.startswith(start) for n in repositories)):
        users = [*(person.github for person in folder.people), *_groups(folder)]
        start = _shared_start([node.name for node in repositories], "-", users)
    owners = [(node, node.name.removeprefix(start)) for node in repositories]
    return Names([Named(node, Student(user, github=user)) for node, user in owners], start[:-1])


def _matches(pattern: re.Pattern[str], folder: Folder) -> list[tuple[Node, re.Match[str]]]:
    return [(node, match) for node in folder.nodes if (match := pattern.fullmatch(node.name))]


def _groups(folder: Folder) -> set[str]:
    return {person.group for person in folder.people}


def _shared_start(names: Sequence[str], separator: str, users: Collection[str]) -> str:
    """The title in front of user names. Either may hold the separator, so known users settle where it ends."""
    shared, known = commonprefix(names), {user.casefold() for user in users}
    starts = [shared[: at + 1] for at in reversed(range(len(shared))) if shared[at] == separator]
    return max(starts, key=lambda start: sum(n[len(start) :].casefold() in known for n in names), default="")


def _read(folder: Folder, names: Names) -> Reading:
    by_student: dict[str, list[Named]] = defaultdict(list)
    for each in names.named:
        by_student[each.student.lms_id or each.student.id].append(each)
    taken = {*names.own, *(each.node.name for each in names.named)}
    others = [node for node in folder.nodes if node.name not in taken]
    return Reading([_latest(folder, own) for own in by_student.values()], others, title=names.title)


def _latest(folder: Folder, own: Sequence[Named]) -> Submission:
    times = {each.time: _time(each.time, folder) for each in own}
    known = sorted({time for time in times.values() if time})
    if None in times.values():  # so nothing says which attempt is the latest
        submission = _attempt(own, None)
        submission.flags += [NO_TIME] if any(times) else []
        return submission
    *earlier, latest = (_attempt([each for each in own if times[each.time] == time], time) for time in known)
    if earlier and not scripts.defines(latest, folder.exercises):
        latest.flags += [EARLIER_ATTEMPT] * any(scripts.defines(each, folder.exercises) for each in earlier)
    return latest


def _attempt(named: Sequence[Named], time: datetime | None) -> Submission:
    work = [each for each in named if not each.is_aside] or named
    return Submission([work[0].student], [(each.node, each.file or each.node.name) for each in work], time)


def _time(text: str, folder: Folder) -> datetime | None:
    with suppress(ValueError):
        [time] = set(dates.readings(text).values())
        if isinstance(time, datetime):
            return time.replace(tzinfo=time.tzinfo or folder.zone)
    return None
