"""The files of one submission. Zips are read in memory and links are not followed, so nothing leads outside."""

import hashlib
import io
import os
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from cpsy_check.reading.cells import Unreadable, printable

MB = 2**20
MAX_FILE = 100 * MB  # also Gradescope's limit
MAX_TOTAL = 200 * MB
MAX_FILES = 2000
MAX_ZIP_DEPTH = 3
MAX_FOLDER_DEPTH = 16
LITTER = {
    "__MACOSX",
    "__pycache__",
    "site-packages",
    "node_modules",
    "cpsy_check",
    "cpsy_core",
    "Thumbs.db",
    "desktop.ini",
}
NEVER_CODE = {
    *(".whl", ".npy", ".npz", ".mat", ".pt", ".pth", ".safetensors", ".pkl", ".csv"),
    *(".png", ".jpg", ".jpeg", ".gif", ".svg", ".mp4", ".docx", ".xlsx", ".pptx"),
}
ASSETS = {
    ".png",
    ".jpg",
    ".jpeg",
    ".gif",
    ".svg",
    ".npy",
    ".npz",
    ".csv",
}  # that an answer may link to or read
MAX_ASSET, MAX_ASSETS = 8 * MB, 32 * MB
ZIP_ERRORS = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    NotImplementedError,
    ValueError,
    OSError,
    OverflowError,
)
BOUNDED_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)  # others unpack without a limit
SMALLER = "Submit the notebook alone; if it is that large itself, clear its outputs first."


@dataclass(frozen=True)
class File:
    name: str  # its path inside the submission
    data: bytes


def is_litter(name: str) -> bool:
    """What operating systems and editors leave beside the work."""
    parts = PurePosixPath(name).parts
    return any(part in LITTER or (part.startswith(".") and part != "..") for part in parts)


@dataclass
class Upload:
    files: list[File] = field(default_factory=list)
    passed_over: list[str] = field(default_factory=list)  # why, for each file that was not read
    assets: list[File] = field(default_factory=list)  # not in the digest, which released gradebooks hold
    _count: int = 0
    _bytes: int = 0

    def digest(self) -> str:
        parts = [(file.name, hashlib.sha256(file.data).hexdigest()) for file in self.files]
        return hashlib.sha256(ascii([parts, self.passed_over]).encode()).hexdigest()[:24]

    def assets_digest(self) -> str:
        return hashlib.sha256(
            b"".join(os.fsencode(file.name) + file.data for file in self.assets)
        ).hexdigest()[:24]

    def add_path(self, path: Path) -> None:
        entries = _walk(path, "") if path.is_dir() and not path.is_symlink() else [(path, path.name)]
        for file, name in entries:
            name = printable(name)
            try:
                if file.is_symlink():
                    self._admit(name, 0)
                    why = f"{name} is a symbolic link, which is never followed. Submit the file."
                    self.passed_over.append(why)
                elif file.is_file() and self._admit(name, file.stat().st_size):
                    self.add_bytes(name, file.read_bytes())
            except OSError as error:
                self.passed_over.append(f"{name} could not be opened: {error.strerror}.")

    def add_bytes(self, name: str, data: bytes, depth: int = 0) -> None:
        if PurePosixPath(name).suffix.lower() in ASSETS:
            self.assets.append(File(name, data))
            return
        if not data.startswith((b"PK\x03\x04", b"PK\x05\x06")):
            self.files.append(File(name, data))
            return
        if depth == MAX_ZIP_DEPTH:
            raise Unreadable(
                f"{name} is past the limit of {MAX_ZIP_DEPTH} zips inside one another. {SMALLER}"
            )
        try:
            if data.count(b"PK\x01\x02") > 10 * MAX_FILES:  # before zipfile lists them all
                raise _too_many()
            with zipfile.ZipFile(io.BytesIO(data)) as archive:
                for entry in archive.infolist():
                    self.add_entry(archive, entry, name, depth)
        except ZIP_ERRORS:
            self.passed_over.append(f"{name} is a damaged or cut-short zip. Submit the notebook itself.")

    def add_entry(self, archive: zipfile.ZipFile, entry: zipfile.ZipInfo, outer: str, depth: int) -> None:
        inner = printable(entry.filename.replace("\\", "/")).lstrip("/")
        name = f"{outer}/{inner}"
        if inner.endswith("/") or is_litter(inner) or not self._admit(name, entry.file_size):
            return
        if entry.flag_bits & 1:
            self.passed_over.append(f"{name} is protected by a password. Submit the notebook itself.")
        elif entry.compress_type not in BOUNDED_METHODS:
            self.passed_over.append(f"{name} is packed in an unusual way. Submit the notebook itself.")
        else:
            with archive.open(entry) as file:
                self.add_bytes(name, file.read(entry.file_size), depth + 1)

    def _admit(self, name: str, size: int) -> bool:
        self._count += 1
        if self._count > MAX_FILES:
            raise _too_many()
        if PurePosixPath(name).suffix.lower() in NEVER_CODE:
            self.passed_over.append(f"{name} is not a notebook.")
            room = min(MAX_ASSET, MAX_ASSETS - sum(len(file.data) for file in self.assets))
            return PurePosixPath(name).suffix.lower() in ASSETS and size <= room
        if size > MAX_FILE:
            why = f"{name} is past the limit of {MAX_FILE // MB} MB for one file. {SMALLER}"
            self.passed_over.insert(0, why)
            return False
        self._bytes += size
        if self._bytes > MAX_TOTAL:
            raise Unreadable(f"Unpacked, the submission is past the limit of {MAX_TOTAL // MB} MB. {SMALLER}")
        return True


def read_upload(paths: Sequence[Path]) -> Upload:
    """Raises Unreadable past a limit."""
    upload = Upload()
    for path in paths:
        upload.add_path(path)
    return upload


def _too_many() -> Unreadable:
    return Unreadable(f"The submission is past the limit of {MAX_FILES:,} files. Submit the notebook alone.")


def _walk(folder: Path, prefix: str) -> Iterator[tuple[Path, str]]:
    if prefix.count("/") > MAX_FOLDER_DEPTH:
        raise Unreadable(
            f"The submission is past the limit of {MAX_FOLDER_DEPTH} folders inside one another."
        )
    try:
        names = sorted(os.listdir(folder))
    except OSError as error:
        why = f"The folder {printable(folder.name)} could not be opened: {error.strerror}."
        raise Unreadable(why) from None
    for name in names:
        path = folder / name
        if is_litter(name):
            continue
        if path.is_dir() and not path.is_symlink():
            yield from _walk(path, f"{prefix}{name}/")
        else:
            yield path, prefix + name
