"""Which open page shows which answer, so that two markers are not handed the same one."""

import threading
import time
from collections.abc import Iterable
from typing import NamedTuple

LASTS = 150  # seconds. An open page renews its claim, though in the background only once a minute


class Claim(NamedTuple):
    item: str
    address: str
    marker: str
    time: float


class Claims:
    def __init__(self) -> None:
        self._by_tab: dict[str, Claim] = {}
        self._lock = threading.RLock()

    def hold(self, tab: str, marker: str, item: str, address: str) -> None:
        with self._lock:
            self._by_tab[tab] = Claim(item, address, marker, time.monotonic())

    def release(self, tab: str) -> None:
        with self._lock:
            self._by_tab.pop(tab, None)

    def of_others(self, tab: str, item: str) -> dict[str, str]:
        """Markers, by address."""
        with self._lock:
            claims = [claim for other, claim in self._by_tab.items() if other != tab and claim.item == item]
        return {each.address: each.marker for each in claims if time.monotonic() - each.time < LASTS}

    def take_first(self, tab: str, marker: str, item: str, addresses: Iterable[str]) -> str | None:
        """`addresses` are read under the lock, so that a mark made just before a claim moved on is seen."""
        with self._lock:
            taken = self.of_others(tab, item)
            if free := next((each for each in addresses if each not in taken), None):
                self.hold(tab, marker, item, free)
            return free
