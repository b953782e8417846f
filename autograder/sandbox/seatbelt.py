"""macOS's system sandbox, as a layer. It has never run on a Mac (docs/security.md).

Apple does not document the call or its language. Both are used as in Chromium's sandbox/policy/mac/common.sb.
"""

import ctypes
import os
import sys
from collections.abc import Sequence
from pathlib import Path

from autograder.sandbox.layers import Layer, libc
from autograder.sandbox.readable import library_roots

SYSTEM = [
    *("/System/Library", "/System/Cryptexes", "/System/Volumes/Preboot/Cryptexes", "/Library/Fonts"),
    *("/usr/share", "/private/var/db/timezone", "/dev/random"),
    *("/opt/homebrew/Cellar", "/usr/local/Cellar"),  # Homebrew's Python links to libraries there
]
# Not every sysctl, since one of them gives another process's environment.
ALWAYS = """\
(version 1)
(deny default)
(allow process-fork process-exec file-map-executable file-read-metadata)
(allow signal process-info* (target same-sandbox))
(allow sysctl-read (sysctl-name-prefix "hw.") (sysctl-name-prefix "machdep.cpu.") (sysctl-name-prefix "kern.os")
  (sysctl-name "kern.hostname") (sysctl-name "kern.version") (sysctl-name "kern.usrstack64"))
(allow file-read-data file-write-data (path "/dev/null"))
(allow file-read* file-write* (subpath (param "SCRATCH")))
"""


def profile(secrets: Sequence[Path], library: Path | None) -> tuple[str, dict[str, Path]]:
    """Its text and its parameters. No path is in the text, so none needs quoting. A later rule wins."""
    framework = [Path(sys.base_prefix, part) for part in ("Python", "Resources")]
    roots = [*library_roots(library), *(each for each in (*framework, *map(Path, SYSTEM)) if each.exists())]
    inside = [secret for secret in secrets if any(map(secret.is_relative_to, roots))]
    rules = [*(("allow", root) for root in roots), *(("deny", secret) for secret in inside)]
    lines = [f'({verb} file-read* (subpath (param "PATH_{n}")))' for n, (verb, _) in enumerate(rules)]
    return ALWAYS + "\n".join(lines), {f"PATH_{n}": path for n, (_, path) in enumerate(rules)}


def seatbelt(secrets: Sequence[Path], library: Path | None = None) -> Layer:
    """Files outside the libraries and the scratch folder, the network, and other processes."""
    start, (text, paths) = libc.sandbox_init_with_parameters, profile(secrets, library)

    def apply(scratch: str) -> None:
        named = {**paths, "SCRATCH": Path(scratch).resolve()}
        words = [word for name, path in named.items() for word in (name.encode(), os.fsencode(path))]
        parameters, error = (ctypes.c_char_p * (len(words) + 1))(*words, None), ctypes.c_char_p()
        if start(text.encode(), ctypes.c_uint64(0), parameters, ctypes.byref(error)):
            raise OSError(f"The sandbox refused its profile: {error.value!r}")

    return apply
