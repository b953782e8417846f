"""Messages between processes: four bytes of length, then the content.

Requests come from the judge, which is trusted, and are pickled. Replies are never unpickled.
"""

import pickle
from typing import IO, Any


class TooLarge(Exception):
    pass


def send(pipe: IO[bytes], data: bytes) -> None:
    pipe.write(len(data).to_bytes(4) + data)
    pipe.flush()


def receive(pipe: IO[bytes], limit: int = 2**31) -> bytes:
    """Raises EOFError or TooLarge."""
    header = pipe.read(4)
    size = int.from_bytes(header)
    if size > limit:
        raise TooLarge
    data = pipe.read(size)
    if len(header) < 4 or len(data) < size:
        raise EOFError
    return data


def send_request(pipe: IO[bytes], *request: Any) -> None:
    send(pipe, pickle.dumps(request))


def receive_request(pipe: IO[bytes]) -> tuple[Any, ...]:
    """Never in the judge."""
    return pickle.loads(receive(pipe))
