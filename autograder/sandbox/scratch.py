"""A worker's scratch folder, in which student code may have made anything."""

import os
import shutil
import subprocess
from contextlib import suppress

from autograder.sandbox.limits import MAX_SCRATCH_FILES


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


def remove(folder: str) -> None:
    with suppress(OSError):
        return os.rmdir(folder)
    if os.name == "nt":
        return shutil.rmtree(folder, ignore_errors=True)
    # shutil.rmtree fails on folders that are very deep or have no permissions.
    for command in (["chmod", "-R", "u+rwx"], ["rm", "-rf"]):
        subprocess.run([*command, "--", folder], capture_output=True, check=False)
