"""Who is who in the files, folders and zips that a TA names."""

import os
import re
import zipfile
from collections import defaultdict
from collections.abc import Collection, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from autograder.errors import StaffError
from autograder.intake import canvas, scripts, timed_downloads
from autograder.intake.files import ZIP_ERRORS
from autograder.intake.people import Student, Submission
from autograder.intake.tree import InZip, Node, OnDisk, child, shown, stem, zip_tree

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

    def find(self, paths: Sequence[Path], layout: str = "") -> list[Submission]:
        """`layout` is "student", "class" or "canvas", or empty to tell by content."""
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
        for nodes in loose.values():
            submissions += self._flat(nodes, layout)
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
            while len(nodes := tree.children()) == 1 and nodes[0].is_folder and not self._is_export(tree):
                tree = nodes[0]
            if layout or self._is_export(tree) or canvas.is_canvas(nodes) or self._are_several(nodes):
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

    def _is_export(self, folder: Node) -> bool:
        trees = filter(None, [folder, child(folder, "submitted")])
        is_gradescope = bool(child(folder, timed_downloads.METADATA))
        return is_gradescope or any(timed_downloads.is_nbgrader(tree, self.assignment) for tree in trees)

    def _class(self, folder: Node, layout: str) -> list[Submission]:
        nodes = [node for node in folder.children() if not self._is_ignored(node)]
        for node in nodes:
            is_export = len(nodes) == 1 and child(node, timed_downloads.METADATA)
            if is_export or (node.name == "submitted" and timed_downloads.is_nbgrader(node, self.assignment)):
                return self._class(node, layout)
        if metadata := child(folder, timed_downloads.METADATA):
            self.notes.append(f"Read {folder.name} as Gradescope's export.")
            return timed_downloads.from_gradescope(nodes, metadata)
        if timed_downloads.is_nbgrader(folder, self.assignment):
            submissions, others = timed_downloads.from_nbgrader(nodes, self.assignment)
            names = ", ".join(node.name for node in others)
            without = f" Without this assignment: {names}." if others else ""
            self.notes.append(f"Read {folder.name} as nbgrader's tree.{without}")
            return submissions
        if isinstance(folder, InZip) and not layout and not canvas.is_canvas(nodes):
            self.notes.append(f"Read {folder.name} as a class. If it is one student's, give --as student.")
        return self._flat(nodes, layout)

    def _is_ignored(self, node: Node) -> bool:
        if not isinstance(node, OnDisk):
            return False
        if node.path in self.ignored:
            return True
        if node.is_folder and os.path.exists(node.path / "gradebook/run.json"):
            self.notes.append(f"Passed over {node.name}, which holds the grades of another run.")
            return True
        return False

    def _flat(self, nodes: Sequence[Node], layout: str) -> list[Submission]:
        named: list[Submission] = []
        if layout == "canvas" or (not layout and canvas.is_canvas(nodes)):
            named, nodes = canvas.from_canvas(nodes, self.canvas_ids)
            self.notes.append("The files' names were read as Canvas's. If they are not, give --as class.")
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
