"""Messages between processes: four bytes of length, then plain data. Nothing is ever unpickled."""

from typing import IO, Any

from cpsy_core.checking import plain


class TooLarge(Exception):
    pass


def send(pipe: IO[bytes], value: Any, limit: int = 2**31) -> None:
    data = plain.dumps(value)
    if len(data) > limit:
        raise TooLarge
    pipe.write(len(data).to_bytes(4) + data)
    pipe.flush()


def receive(pipe: IO[bytes], limit: int = 2**31) -> Any:
    """Raises EOFError, TooLarge or NotPlain."""
    header = pipe.read(4)
    size = int.from_bytes(header)
    if size > limit:
        raise TooLarge
    data = pipe.read(size)
    if len(header) < 4 or len(data) < size:
        raise EOFError
    return plain.loads(data)
