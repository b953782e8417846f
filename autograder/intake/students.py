"""Who is who in the files, folders and zips that a TA names."""

import re
import zipfile
from collections import defaultdict
from collections.abc import Collection, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

from autograder.errors import StaffError
from autograder.intake import canvas, exports
from autograder.intake.files import ZIP_ERRORS
from autograder.intake.people import Student, Submission
from autograder.intake.tree import InZip, Node, OnDisk, child, shown, stem, zip_tree
from cpsy_core.checking.notebook import Unreadable

WORK = re.compile(r"\.(ipynb|zip)\b", re.I)
MAX_OWN_NOTEBOOKS = 3  # a zip with more is a class's, whatever they are called


class Finder(ExitStack):
    """Keeps the class's zips open until it is closed. `notes` say how each path was read."""

    def __init__(
        self, assignment: str, exercises: Collection[str], out: Path, canvas_ids: Collection[str] = ()
    ) -> None:
        super().__init__()
        self.assignment, self.exercises, self.out, self.canvas_ids = assignment, exercises, out, canvas_ids
        self.notes: list[str] = []

    def find(self, paths: Sequence[Path], layout: str = "") -> list[Submission]:
        """`layout` is "student", "class" or "canvas", or empty to tell by content."""
        submissions: list[Submission] = []
        loose: dict[Path, list[Node]] = defaultdict(list)
        for path in dict.fromkeys(paths):
            if not path.exists():
                raise StaffError(f"There is no file or folder {shown(str(path))}.")
            # A link that the TA names alone is theirs. One among many may have come from the shell's *.
            node = OnDisk(path.resolve() if path.is_dir() or len(paths) == 1 else path)
            if layout == "student":
                submissions.append(Submission([Student(stem(node))], [(node, node.name)]))
            elif node.is_folder:
                submissions += self._class(node, layout)
            elif tree := self._class_zip(node.path, layout):
                submissions += self._class(tree, layout)
            else:
                loose[path.parent].append(node)
        for nodes in loose.values():
            submissions += self._flat(nodes, layout)
        _refuse_repeats(submissions)
        if not submissions:
            raise StaffError(f"There are no submissions in {', '.join(shown(str(path)) for path in paths)}.")
        return submissions

    def _class_zip(self, path: Path, layout: str) -> Node | None:
        if path.suffix.lower() != ".zip" or path.is_symlink() or (not layout and canvas.readings(path.name)):
            return None
        try:
            tree: Node = zip_tree(self.enter_context(zipfile.ZipFile(path)), shown(path.name))
        except ZIP_ERRORS:
            if layout:
                raise StaffError(
                    f"{shown(str(path))} is a damaged or cut-short zip. Download it again."
                ) from None
            return None
        while (
            len(nodes := tree.children()) == 1
            and nodes[0].is_folder
            and not _is_export(tree, self.assignment)
        ):
            tree = nodes[0]
        owners = {stem(node).lower() for node in nodes if _holds_work(node)}
        # One student's notebooks are called after the assignment, and a class's after its students.
        people = [
            name
            for name in owners
            if not re.search(rf"{re.escape(self.assignment.lower())}|^untitled|^starter", name)
        ]
        if layout or len(people) > 1 or len(owners) > MAX_OWN_NOTEBOOKS:
            return tree
        if canvas.is_canvas(nodes) or _is_export(tree, self.assignment):
            return tree
        if len(nodes) > 1:
            self.notes.append(
                f"Read {shown(path.name)} as one student's upload. If it is a class's, give --as class."
            )
        return None

    def _class(self, folder: Node, layout: str) -> list[Submission]:
        nodes = [node for node in folder.children() if not self._is_output(node)]
        for node in nodes:
            is_export = len(nodes) == 1 and child(node, exports.METADATA)
            if is_export or (node.name == "submitted" and exports.is_nbgrader(node, self.assignment)):
                return self._class(node, layout)
        if metadata := child(folder, exports.METADATA):
            self.notes.append(f"Read {folder.name} as Gradescope's export.")
            return [each for each in exports.from_gradescope(folder, metadata) if not self._only_output(each)]
        if exports.is_nbgrader(folder, self.assignment):
            submissions, others = exports.from_nbgrader(nodes, self.assignment)
            without = (
                f" Without this assignment: {', '.join(node.name for node in others)}." if others else ""
            )
            self.notes.append(f"Read {folder.name} as nbgrader's tree.{without}")
            return submissions
        if isinstance(folder, InZip) and not layout and not canvas.is_canvas(nodes):
            self.notes.append(f"Read {folder.name} as a class. If it is one student's, give --as student.")
        return self._flat(nodes, layout)

    def _is_output(self, node: Node) -> bool:
        return isinstance(node, OnDisk) and node.path == self.out

    def _only_output(self, submission: Submission) -> bool:
        return any(self._is_output(node) for node, _ in submission.files)

    def _flat(self, nodes: Sequence[Node], layout: str) -> list[Submission]:
        named: list[Submission] = []
        if layout == "canvas" or (not layout and canvas.is_canvas(nodes)):
            named, nodes = canvas.from_canvas(nodes, self.canvas_ids)
            self.notes.append("Read the files' names as Canvas's. If they are not, give --as class.")
        plain: dict[str, Submission] = {}
        for node in nodes:
            plain.setdefault(stem(node), Submission([Student(stem(node))], [])).files.append(
                (node, node.name)
            )
        return [*named, *self._with_helpers(plain)]

    def _with_helpers(self, plain: dict[str, Submission]) -> list[Submission]:
        """A script that defines no exercise, and that a sibling imports, belongs to that sibling."""
        defines = re.compile(rf"^(def |class )?({'|'.join(self.exercises)})\b *[(:=]".encode(), re.M)
        scripts = {
            name: each.files[0]
            for name, each in plain.items()
            if [file for _, file in each.files] == [f"{name}.py"] and not defines.search(_bytes(each))
        }
        if not scripts:
            return list(plain.values())
        flat = {
            name: each for name, each in plain.items() if not all(node.is_folder for node, _ in each.files)
        }
        imports = {name: _imported(_bytes(each), scripts) for name, each in flat.items()}
        helpers = {helper for name, found in imports.items() for helper in found if helper != name}
        for name in flat.keys() - helpers:
            needed = list(imports[name])
            for helper in needed:  # grows with the helpers' own helpers
                needed += [each for each in imports.get(helper, []) if each not in needed]
            plain[name].files += [scripts[helper] for helper in needed if helper != name]
        if helpers:
            self.notes.append(
                f"Read as helper modules, not students: {', '.join(f'{n}.py' for n in sorted(helpers))}."
            )
        return [each for name, each in plain.items() if name not in helpers]


def _is_export(folder: Node, assignment: str) -> bool:
    trees = [folder, *filter(None, [child(folder, "submitted")])]
    return bool(child(folder, exports.METADATA)) or any(
        exports.is_nbgrader(tree, assignment) for tree in trees
    )


def _holds_work(node: Node) -> bool:
    return any(map(_holds_work, node.children())) if node.is_folder else bool(WORK.search(node.name))


def _bytes(submission: Submission) -> bytes:
    with suppress(Unreadable):  # said when it is graded
        return b"\n".join(file.data for file in submission.read().files)
    return b""


def _imported(data: bytes, modules: Collection[str]) -> list[str]:
    """Reads a script or a notebook's JSON alike, where a line may start after a quote or a written \\n."""
    lines = re.findall(rb'(?:^|"|\\n|;)[ \t]*(?:from +([\w.]+) +import|import +([\w., ]+))', data, re.M)
    names = {
        part.split()[0].decode() for line in lines for part in b"".join(line).split(b",") if part.strip()
    }
    return sorted(names.intersection(modules))


def _refuse_repeats(submissions: Sequence[Submission]) -> None:
    seen = set()
    for student in (student for submission in submissions for student in submission.students):
        if student.id in seen:
            raise StaffError(
                f"Two submissions would both be the student {student.id}. If each path is one student's, give "
                "--as student. If one replaces the other, grade the older first and then the newer with --add."
            )
        seen.add(student.id)
