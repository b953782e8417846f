"""Who is who, across the gradebooks and rosters of a term."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import combinations

from autograder.errors import StaffError
from autograder.gradebook.extensions import called
from autograder.intake.identity import recognise
from autograder.intake.people import Student, plain_identifier, spellings

Place = tuple[int, str]  # a list's number, and an id in that list


class People:
    """From lists of students, the oldest first. Nobody is in one list twice, unless it is by mistake."""

    def __init__(self, lists: Sequence[Sequence[Student]]) -> None:
        self.notices: list[str] = []
        self._entries = {(n, each.id): each for n, students in enumerate(lists) for each in students}
        self._ids: dict[Place, str] = {}
        known: list[Student] = []
        for n, students in enumerate(lists):
            by_id = {person.id: person for person in known}
            found = [_told_apart(each, by_id.get(each.id)) for each in students]
            merged = recognise(found, known)
            self._ids |= {(n, listed.id): each.id for listed, each in zip(students, found)}
            for gone, kept in merged.items():
                self._join(gone, kept)
        self._join_by_name()

    def id_of(self, place: Place) -> str:
        return self._ids[place]

    def entries(self) -> dict[str, dict[Place, Student]]:
        """By person: what each list knows of them."""
        entries: dict[str, dict[Place, Student]] = defaultdict(dict)
        for place, id_ in self._ids.items():
            entries[id_][place] = self._entries[place]
        return entries

    def called(self, text: str) -> list[str]:
        """Everyone who goes by this, or once did."""
        found = {id(each) for each in called(text, list(self._entries.values()))}
        return sorted({self._ids[place] for place, each in self._entries.items() if id(each) in found})

    def take_as_one(self, first: str, second: str) -> None:
        for text in (first, second):
            if len(found := self.called(text)) != 1:
                problem = f"could be {' or '.join(found)}" if found else "is in none of these gradebooks"
                raise StaffError(f"--same: {text} {problem}. Name each student as in grades.csv.")
        self._join(self.called(first)[0], self.called(second)[0])

    def _join(self, gone: str, kept: str) -> None:
        self._ids |= {place: kept for place, id_ in self._ids.items() if id_ == gone}

    def _join_by_name(self) -> None:
        """For downloads that share no kind of ID. A name that two students of one list have decides nothing."""
        entries, namesakes = self.entries(), defaultdict[str, list[str]](list)
        for id_, own in entries.items():
            for name in sorted({name for each in own.values() for name in spellings(each.name)}):
                namesakes[name].append(id_)
        for ids in namesakes.values():
            pairs = combinations([entries[id_] for id_ in ids], 2)
            now = list(dict.fromkeys(self._ids[next(iter(entries[id_]))] for id_ in ids))
            if len(now) > 1 and all(_may_be_one(first, second) for first, second in pairs):
                self.notices.append(f"Took {' and '.join(now)} to be one student, by their name alone.")
                for gone in now[1:]:
                    self._join(gone, now[0])


def latest(entries: Iterable[Student]) -> Student:
    """All that is known of one person. Where the entries differ, the last counts."""
    person = Student("")
    for each in reversed(list(entries)):
        person.fill_in(each)
    return person


def make_ids_distinct(students: Sequence[Student]) -> None:
    counts = Counter(each.id for each in students)
    for number, each in enumerate(students, 1):
        if counts[each.id] > 1:
            each.id += f" ({each.sid or each.canvas_id or number})"


def _told_apart(student: Student, namesake: Student | None) -> Student:
    """Two students' files may have had the same name in different assignments."""
    agreements = _agreements(student, namesake) if namesake else []
    is_another = agreements and not any(agreements)
    return replace(student, id=f"{student.id} {sorted(student.aliases())}" if is_another else student.id)


def _may_be_one(first: dict[Place, Student], second: dict[Place, Student]) -> bool:
    in_one_list = {n for n, _ in first} & {n for n, _ in second}
    return not in_one_list and all(_agreements(latest(first.values()), latest(second.values())))


def _agreements(first: Student, second: Student) -> list[bool]:
    """For each kind of ID that both have."""
    pairs = [(getattr(first, kind), getattr(second, kind)) for kind in ("canvas_id", "sid", "email", "login")]
    return [plain_identifier(a) == plain_identifier(b) for a, b in pairs if a and b]
