import sys
from collections.abc import Iterable, Iterator
from typing import TypeVar

from tqdm import tqdm

Item = TypeVar("Item")


def progress(iterable: Iterable[Item], description: str) -> Iterator[Item]:
    """Loop with a progress bar that appears after half a second and vanishes when done."""
    # Text, not a widget: a closed widget leaves a dead output in the saved notebook.
    yield from tqdm(iterable, desc=description, leave=False, delay=0.5, mininterval=0.5, file=sys.stdout)
