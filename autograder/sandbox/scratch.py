"""A worker's scratch folder, in which student code may have made anything."""

import os
import shutil
import subprocess
import tempfile
from contextlib import suppress

from autograder.sandbox.limits import MAX_SCRATCH_FILES, MB

ROOM = MB


def is_overfull(folder: str, limit: int) -> bool:
    pending, files, size = [folder], 0, 0
    while pending:
        with suppress(FileNotFoundError), os.scandir(pending.pop()) as entries:
            for entry in entries:
                files += 1
                if entry.is_dir(follow_symlinks=False):
                    pending.append(entry.path)
                else:
                    size += entry.stat(follow_symlinks=False).st_size
                if files > MAX_SCRATCH_FILES or size > limit:
                    return True
    return False


def has_room(folder: str) -> bool:
    try:
        if shutil.disk_usage(folder).free < ROOM:
            return False
        with tempfile.TemporaryFile(dir=os.path.dirname(folder), buffering=0) as file:  # there are quotas too
            return file.write(b"room") == len(b"room")
    except OSError:
        return False


def remove(folder: str) -> None:
    with suppress(OSError):
        return os.rmdir(folder)
    if os.name == "nt":
        return shutil.rmtree(folder, ignore_errors=True)
    # shutil.rmtree fails on folders that are very deep or have no permissions.
    for command in (["chmod", "-R", "u+rwx"], ["rm", "-rf"]):
        subprocess.run([*command, "--", folder], capture_output=True, check=False)
