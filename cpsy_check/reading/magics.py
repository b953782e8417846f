"""The arguments of the magics that work with files."""

import posixpath
import re
from typing import NamedTuple

ON_COLAB = re.compile(r"^/content/(drive/My ?Drive/(Colab Notebooks/)?)?")


class Write(NamedTuple):
    path: str
    text: str
    appends: bool


def words(line: str) -> list[str]:
    return ["".join(parts) for parts in re.findall(r"""'([^']*)'|"([^"]*)"|(\S+)""", line)]


def inside(path: str) -> str:
    """Where a student's path lies in the folder that stands for theirs. It cannot lead out."""
    parts = posixpath.normpath(ON_COLAB.sub("", path.replace("\\", "/"))).split("/")
    return "/".join(part for part in parts if part not in ("", ".", "..", "~") and not part.endswith(":"))


def written_by(magic: str, line: str, text: str) -> Write | None:
    paths = [inside(word) for word in words(line) if not word.startswith("-")]
    if magic not in ("writefile", "file") or not any(paths[:1]):
        return None
    return Write(paths[0], text, bool({"-a", "--append"} & set(words(line))))
