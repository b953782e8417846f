from dataclasses import dataclass

MB = 2**20
MAX_REPLY = 4 * MB
MAX_SCRATCH_FILES = 1000
AS_ON_MACOS = "as on macOS"  # among the layers that are wanted: make none of Linux's own calls


@dataclass(frozen=True)
class Limits:
    """What one exercise may use, beside time. Memory is counted above that of the loaded libraries."""

    memory_mb: int = 320  # with torch loaded, this fits Gradescope's smallest container
    processes: int = 8
    written_mb: int = 32


@dataclass(frozen=True)
class Protection:
    given: str  # follows "Student code ran in"
    lacking: str = ""  # what student code can still do

    def __str__(self) -> str:
        return f"{self.given}. NOT protected: {self.lacking}" if self.lacking else self.given
