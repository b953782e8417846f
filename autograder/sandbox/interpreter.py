"""A new Python process that has nothing of the TA's."""

import os
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

ONE_THREAD = ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"]
INHERITED = ["SYSTEMROOT", "LD_LIBRARY_PATH"]  # without which some interpreters do not start
OWN_GROUP = getattr(
    subprocess, "CREATE_NEW_PROCESS_GROUP", 0
)  # on Windows, or Ctrl-C would look like a crash


@dataclass(frozen=True)
class Launched:
    pid: int
    requests: IO[bytes]
    replies: IO[bytes]
    end: Callable[[], int]  # kills it and all that it started, and gives its exit code


def start_python(
    module: str, function: str, home: str, extra: dict[str, str], **streams: Any
) -> subprocess.Popen[bytes]:
    """A new interpreter with our libraries and none of the TA's environment."""
    environment = {
        **{name: os.environ[name] for name in INHERITED if name in os.environ},
        **dict.fromkeys(ONE_THREAD, "1"),
        **dict.fromkeys(["HOME", "TMPDIR", "TEMP", "TMP", "USERPROFILE"], home),
        **{"PATH": os.defpath, "USER": "student", "PYTHONHASHSEED": "0", "PYTHONUTF8": "1"},
        **{"MPLBACKEND": "Agg", "CUDA_VISIBLE_DEVICES": "", "CPSY_DOWNLOAD": "0", "PYTHONBREAKPOINT": "0"},
        **extra,
    }
    # Not the current folder, where a submission called numpy.py may lie, unless this very code is there.
    ours, entries = Path(__file__).resolve().parents[2], [Path(entry).resolve() for entry in sys.path]
    path = [str(entry) for entry in entries if entry == ours or entry != Path.cwd()]
    code = f"import sys; sys.path[:] = {path!r}; from {module} import {function}; {function}()"
    command = [sys.executable, "-c", code]
    return subprocess.Popen(
        command, env=environment, cwd=home, start_new_session=True, creationflags=OWN_GROUP, **streams
    )
