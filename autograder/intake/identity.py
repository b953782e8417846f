"""A student is one person, with one row, however they hand in and whatever they are called there."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

from autograder.intake.people import Student, plain_identifier, spellings

Key = tuple[str, str]


def recognise(found: Sequence[Student], known: list[Student]) -> dict[str, str]:
    """Give each of `found` the id under which they are known, and bring `known` up to date.

    Two known ids can turn out to be one person's. Gives each id that has gone, with the one that stays.
    """
    index: dict[Key, list[Student]] = defaultdict(list)
    for person in known:
        for key in _offered(person):
            index[key].append(person)
    fits = {
        student.id: list(
            {p.id: p for key in _sought(student) for p in index[key] if _may_be(student, p)}.values()
        )
        for student in found
    }
    # One that two of these would fit is neither's, unless it has the very id.
    wanted = Counter(person.id for people in fits.values() for person in people)
    merged: dict[str, str] = {}
    for student in found:
        same = [p for p in fits[student.id] if p.id == student.id or wanted[p.id] == 1]
        if not _keys(student) and len(same) > 1:  # a bare name that several have
            same = [person for person in same if person.id == student.id]
        if not same:
            known.append(replace(student))
            continue
        kept = min(same, key=lambda person: (person.id != student.id, known.index(person)))
        student.id = kept.id
        for person in [kept, *same]:
            student.fill_in(replace(person, group="", section=""))
        vars(kept).update(vars(student))
        merged |= {person.id: kept.id for person in same if person is not kept}
    known[:] = [person for person in known if person.id not in merged]
    return merged


def _keys(student: Student) -> list[Key]:
    pairs = [
        ("canvas", student.canvas_id),
        ("sid", student.sid),
        ("login", student.email),
        ("login", student.login),
        ("lms", student.lms_id),
        ("github", student.github),
    ]
    return [(kind, plain_identifier(value)) for kind, value in pairs if value]


def _names(student: Student) -> set[str]:
    """What a file of theirs might be called."""
    return student.aliases() | spellings(student.name)


def _file_names(student: Student) -> set[str]:
    return {plain_identifier(student.id)} | spellings(student.id.replace("_", " "))


def _offered(person: Student) -> list[Key]:
    others = (
        [("name", name) for name in _names(person)]
        if _keys(person)
        else [("file", name) for name in _file_names(person)]
    )
    return [("id", person.id), *_keys(person), *others]


def _sought(student: Student) -> list[Key]:
    """A bare file name may be any of a known student's identifiers or their name, and the other way round."""
    others = (
        [("file", name) for name in _names(student)]
        if _keys(student)
        else [("name", name) for name in _file_names(student)]
    )
    return [("id", student.id), *_keys(student), *others]


def _may_be(student: Student, person: Student) -> bool:
    pairs = [(student.canvas_id, person.canvas_id), (student.sid, person.sid)]
    return student.id == person.id or all(
        plain_identifier(a) == plain_identifier(b) for a, b in pairs if a and b
    )
