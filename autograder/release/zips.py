"""Zips whose bytes depend on their files alone."""

import stat
import zipfile
from collections.abc import Mapping
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipInfo


def undated_entry(name: str, mode: int = 0o644) -> ZipInfo:
    """A compressed file's entry in a zip, which is the same at any time and on any system."""
    entry = ZipInfo(name)
    entry.compress_type = ZIP_DEFLATED
    entry.create_system, entry.external_attr = 3, (stat.S_IFREG | mode) << 16  # 3 is Unix
    return entry


def write_zip(path: Path, files: Mapping[str, bytes]) -> Path:
    """The same files always give the same bytes."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in files.items():
            archive.writestr(undated_entry(name, 0o755 if data.startswith(b"#!") else 0o644), data)
    return path
