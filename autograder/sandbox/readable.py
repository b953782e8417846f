"""What a confined worker may read: its interpreter and libraries, less any secret that lies among them."""

import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

import cpsy_check
from autograder.sandbox.library import data_folder

SYSTEM = [
    *("/usr/lib", "/usr/lib64", "/usr/bin", "/usr/local/lib", "/lib", "/lib64", "/bin"),
    *("/usr/share/fonts", "/usr/share/zoneinfo", "/etc/ld.so.cache", "/etc/localtime"),
    *("/proc/cpuinfo", "/proc/meminfo", "/proc/stat", "/sys/devices/system/cpu", "/sys/fs/cgroup"),
    *("/dev/urandom", "/dev/zero"),
]


def library_roots(library: Path | None = None) -> list[Path]:
    # Not all of sys.path: an editable install puts the checkout there, and so the solutions.
    roots = [Path(entry) for entry in sys.path if Path(entry).name in ("site-packages", "dist-packages")]
    for prefix in (sys.prefix, sys.base_prefix):
        roots += [Path(prefix, part) for part in ("lib", "lib64", "bin", "pyvenv.cfg")]
    roots += [Path(cpsy_check.__file__).parent, *([library, data_folder(library)] if library else [])]
    found = {root.resolve() for root in (*roots, *map(Path, SYSTEM)) if root.exists()}
    return sorted(found)


def carved(root: Path, secrets: Sequence[Path]) -> Iterator[Path]:
    """The largest parts of `root` that hold no secret. Landlock can allow, but cannot make exceptions."""
    if root in secrets:
        return
    if not any(root in secret.parents for secret in secrets):
        yield root
        return
    for child in root.iterdir():
        if not child.is_symlink():
            yield from carved(child, secrets)
