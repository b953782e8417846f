"""A stored format's version, and the steps from each older one. The staff's are in autograder/formats.py."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

Fields = dict[str, Any]


class UnknownFormat(ValueError):
    """The text follows a file's name."""


@dataclass(frozen=True)
class Format:
    """`steps[0]` leads from version 1 to 2, and so on. Fields that name no version are of version 1."""

    steps: Sequence[Callable[..., Fields]] = ()

    @property
    def version(self) -> int:
        return len(self.steps) + 1

    def stamped(self, fields: Fields) -> Fields:
        return {"format": self.version, **fields}

    def upgraded(self, stored: Fields, *context: Any) -> Fields:
        """As today's code reads them. Each step also gets `context`."""
        fields = dict(stored)
        found = fields.pop("format", 1)
        if found not in range(1, self.version + 1):
            raise UnknownFormat(f"has format {found}, and this cpsy reads up to {self.version}. Update cpsy.")
        for step in self.steps[int(found) - 1 :]:
            fields = step(fields, *context)
        return fields


def _name_the_library(fields: Fields) -> Fields:
    """Version 1 let every course's answers import cpsy_core."""
    return fields | {"packages": [*fields["packages"], "cpsy_core"], "library": "cpsy_core"}


PUBLIC_CHECKS = Format([_name_the_library])
