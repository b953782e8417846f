"""A folder or a zip of submissions, seen as one kind of tree. Nothing is unpacked and no link is followed."""

import copy
import os
import zipfile
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from autograder.intake.files import ZIP_ERRORS, File, Upload, is_litter

MAX_DEPTH = 32  # of folders in a zip; the rest of a path stays one name
DOUBLE_SUFFIXES = (".ipynb.txt", ".py.txt", ".ipynb.json", ".ipynb.zip")


def shown(name: str) -> str:
    """Bytes that are not UTF-8 are spelt out, so that different names stay different."""
    return os.fsencode(name).decode(errors="backslashreplace")


class OnDisk:
    def __init__(self, path: Path) -> None:
        self.path, self.name = path, shown(path.name)
        self.is_folder = path.is_dir() and not path.is_symlink()

    def children(self) -> list["Node"]:
        try:
            names = sorted(os.listdir(self.path)) if self.is_folder else []
        except OSError:  # said when its owner is graded
            return []
        return [OnDisk(self.path / name) for name in names if not _is_litter(name)]

    def add_to(self, upload: Upload) -> None:
        upload.add_path(self.path)


@dataclass
class InZip:
    archive: zipfile.ZipFile
    name: str
    entry: zipfile.ZipInfo | None = None
    below: dict[str, "InZip"] = field(default_factory=dict)

    @property
    def is_folder(self) -> bool:
        return self.entry is None

    def children(self) -> list["Node"]:
        return [self.below[name] for name in sorted(self.below) if not _is_litter(name)]

    def add_to(self, upload: Upload, prefix: str = "") -> None:
        if self.entry:
            entry = copy.copy(self.entry)
            entry.filename = prefix + self.name  # its path inside the student's folder
            try:
                upload.add_entry(self.archive, entry, outer=".", depth=0)
            except ZIP_ERRORS:
                upload.passed_over.append(f"{self.name} is damaged in the class's zip. Download that again.")
        for name, child in sorted(self.below.items()):
            if not is_litter(name):
                child.add_to(upload, f"{prefix}{name}/" if child.is_folder else prefix)


Node = OnDisk | InZip


def zip_tree(archive: zipfile.ZipFile, name: str) -> InZip:
    root = InZip(archive, name)
    for entry in archive.infolist():
        path = entry.filename.replace("\\", "/")
        parts = [part for part in path.split("/") if part not in ("", ".", "..")]
        parts[MAX_DEPTH:] = filter(None, ["/".join(parts[MAX_DEPTH:])])
        node = root
        for part in parts:
            node = node.below.setdefault(part, InZip(archive, part))
        if parts and not path.endswith("/"):
            node.entry = entry
    return root


def child(node: Node, name: str) -> Node | None:
    return next((each for each in node.children() if each.name == name), None)


def text_of(node: Node) -> str:
    upload = Upload()
    node.add_to(upload)
    return upload.files[0].data.decode("utf-8-sig", errors="replace") if upload.files else ""


def stem(node: Node) -> str:
    if node.is_folder:
        return node.name
    double = next((suffix for suffix in DOUBLE_SUFFIXES if node.name.lower().endswith(suffix)), "")
    return node.name[: len(node.name) - len(double or PurePosixPath(node.name).suffix)] or node.name


def add_as(upload: Upload, node: Node, name: str, prefix: str = "") -> None:
    """Add a file under the name that its student gave it."""
    before = [(upload.files, len(upload.files)), (upload.assets, len(upload.assets))]
    node.add_to(upload)
    for files, first in before:
        files[first:] = [
            File(prefix + f.name.removeprefix("./").replace(node.name, name, 1), f.data)
            for f in files[first:]
        ]


def _is_litter(name: str) -> bool:
    # A notebook is somebody's work even if its name starts with a dot.
    is_notebook = name.endswith(".ipynb") and not name.startswith(("._", ".~", ".#"))
    return (is_litter(name) and not is_notebook) or name.startswith("~$") or name == "Icon\r"
