"""Who is who in the files, folders and zips that a TA names."""

import os
import re
import zipfile
from collections import defaultdict
from collections.abc import Collection, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from datetime import tzinfo
from itertools import islice
from pathlib import Path

from autograder.errors import StaffError
from autograder.intake import scripts
from autograder.intake.files import ZIP_ERRORS
from autograder.intake.layout import Folder, Reading
from autograder.intake.lms import TABLE, Lms
from autograder.intake.people import Student, Submission
from autograder.intake.roster import Roster
from autograder.intake.tree import InZip, Node, OnDisk, shown, stem, zip_tree

COPY = re.compile(r"^copy of |( ?\(\d+\)|[-_ ](copy ?\d*|checkpoint|starter|old|final|backup))+$")
MAX_OWN_NOTEBOOKS = 3  # a zip with more is a class's, whatever they are called


@dataclass
class Finder:
    assignment: str
    exercises: Collection[str]
    zips: ExitStack  # keeps a class's zip open while it is graded
    packages: Collection[str] = ()
    canvas_ids: Collection[str] = ()
    ignored: Collection[Path] = ()  # the TA's own files among the submissions
    notes: list[str] = field(default_factory=list)  # how each path was read
    roster: Roster = field(default_factory=Roster)
    zone: tzinfo | None = None  # the course's
    readings: list[tuple[Lms, Reading]] = field(default_factory=list)  # of the LMSs' downloads

    def find(self, paths: Sequence[Path], layout: str = "") -> list[Submission]:
        """`layout` is "student", "class" or a name in the table of LMSs, or empty to tell by content."""
        submissions: list[Submission] = []
        loose: dict[Path, list[Node]] = defaultdict(list)
        for path in dict.fromkeys(paths):
            if not path.exists() and not path.is_symlink():
                raise StaffError(f"There is no file or folder {shown(str(path))}.")
            node = OnDisk(path.resolve() if is_followed(path, paths) else path)
            node.name = shown(path.name)
            if self._is_ignored(node):
                continue
            if layout == "student":
                submissions.append(_own(node))
            elif node.is_folder:
                submissions += self._class(node, layout)
            elif tree := self._class_zip(node, layout):
                submissions += self._class(tree, layout)
            else:
                loose[path.parent].append(node)
        for parent, nodes in loose.items():
            submissions += self._flat(self._folder(shown(parent.resolve().name), nodes), layout)
        _refuse_repeats(submissions)
        if not submissions:
            raise StaffError(f"There are no submissions in {', '.join(shown(str(path)) for path in paths)}.")
        return submissions

    def _class_zip(self, file: OnDisk, layout: str) -> Node | None:
        """None if this is not a zip, or is one student's."""
        if not file.name.lower().endswith(".zip") or file.path.is_symlink() or not file.path.is_file():
            return None
        with ExitStack() as opened:
            try:
                tree: Node = zip_tree(opened.enter_context(zipfile.ZipFile(file.path)), file.name)
            except ZIP_ERRORS:
                if layout:
                    raise StaffError(f"{file.name} is damaged or cut short. Download it again.") from None
                return None
            while len(nodes := tree.children()) == 1 and nodes[0].is_folder and not self._lms(tree):
                tree = nodes[0]
            if layout or self._lms(tree) or self._are_several(nodes):
                self.zips.push(opened.pop_all())
                return tree
        if len(nodes) > 1:
            self.notes.append(
                f"Read {file.name} as one student's upload. If it is a class's, give --as class."
            )
        return None

    def _are_several(self, nodes: Sequence[Node]) -> bool:
        """One student's notebooks are copies, or are called after the assignment, and a class's are not."""
        with_work = (stem(node).lower() for node in nodes if scripts.defines(_own(node), self.exercises))
        names = {COPY.sub("", name) for name in islice(with_work, 10 * MAX_OWN_NOTEBOOKS)}
        generic = re.compile(rf"{re.escape(self.assignment.lower())}|^(untitled\d*|starter)$")
        return len(names) > MAX_OWN_NOTEBOOKS or sum(not generic.search(name) for name in names) > 1

    def _folder(self, name: str, nodes: Sequence[Node]) -> Folder:
        known = (self.canvas_ids, self.roster.people, self.roster.times, self.zone)
        return Folder(name, nodes, self.assignment, self.exercises, *known)

    def _lms(self, node: Node, layout: str = "") -> Lms | None:
        return _whose(self._folder(node.name, node.children()), layout)

    def _class(self, node: Node, layout: str) -> list[Submission]:
        nodes = [each for each in node.children() if not self._is_ignored(each)]
        folder = self._folder(node.name, nodes)
        if not _whose(folder, "" if layout in TABLE else layout):
            if len(nodes) == 1 and self._holds_a_download(nodes[0], layout):
                return self._class(nodes[0], layout)
            if isinstance(node, InZip) and not layout:
                self.notes.append(f"Read {node.name} as a class. If it is one student's, give --as student.")
        return self._flat(folder, layout)

    def _holds_a_download(self, node: Node, layout: str) -> bool:
        """As unpacking leaves it. By a guess alone, it could also be the folder of a class's only student."""
        if not node.is_folder or not (lms := self._lms(node, layout)):
            return False
        folder = self._folder(node.name, node.children())
        return not lms.layout.is_guess or len(lms.layout.read(folder).submissions) > 1

    def _is_ignored(self, node: Node) -> bool:
        if not isinstance(node, OnDisk):
            return False
        if node.path in self.ignored:
            return True
        if node.is_folder and os.path.exists(node.path / "gradebook/run.json"):
            self.notes.append(f"Passed over {node.name}, which holds the grades of another run.")
            return True
        return False

    def _flat(self, folder: Folder, layout: str) -> list[Submission]:
        named, nodes = list[Submission](), folder.nodes
        if lms := _whose(folder, layout):
            reading = lms.layout.read(folder)
            if not reading.submissions and not reading.pulled and layout in TABLE and layout != "canvas":
                raise StaffError(f"Nothing in {folder.name} is named as in {lms.download}. Leave out --as.")
            named, nodes = reading.submissions, reading.others
            self.readings.append((lms, reading))
            doubt = "If it is not, give --as class." if lms.layout.is_guess and not layout else ""
            self.notes.append(
                " ".join(filter(None, [f"Read {folder.name} as {lms.download}.", doubt, reading.note]))
            )
        plain: dict[str, Submission] = {}
        for node in nodes:
            submission = plain.setdefault(stem(node), Submission([Student(stem(node))], []))
            submission.files.append((node, node.name))
        if helpers := scripts.hand_out_helpers(plain, self.exercises, self.packages):
            files = ", ".join(plain[name].files[0][1] for name in helpers)
            self.notes.append(f"Read as helper modules, not students: {files}.")
        return [*named, *(each for name, each in plain.items() if name not in helpers)]


def is_followed(path: Path, paths: Sequence[Path]) -> bool:
    """A link that the TA names alone is theirs. One among several may have come from the shell's *."""
    return len(paths) == 1 or not path.is_symlink()


def _whose(folder: Folder, layout: str) -> Lms | None:
    """`--as` overrules only what is a guess."""
    fitting = (
        lms for lms in TABLE.values() if not (layout and lms.layout.is_guess) and lms.layout.fits(folder)
    )
    return next(fitting, TABLE.get(layout))


def _own(node: Node) -> Submission:
    return Submission([Student(stem(node))], [(node, node.name)])


def _refuse_repeats(submissions: Sequence[Submission]) -> None:
    seen = set()
    for student in (student for submission in submissions for student in submission.students):
        if student.id in seen:
            raise StaffError(
                f"Two submissions would both be the student {student.id}. If each path is one student's, give "
                "--as student. If one replaces the other, grade the older first and then the newer with --add."
            )
        seen.add(student.id)
