"""Which open page shows which answer, so that two markers are not handed the same one."""

import time
from typing import NamedTuple

LASTS = 150  # seconds. An open page renews its claim, though in the background only once a minute


class Claim(NamedTuple):
    question: str
    address: str
    marker: str
    time: float


class Claims:
    def __init__(self) -> None:
        self._by_tab: dict[str, Claim] = {}

    def hold(self, tab: str, marker: str, question: str, address: str) -> None:
        self._by_tab[tab] = Claim(question, address, marker, time.monotonic())

    def release(self, tab: str) -> None:
        self._by_tab.pop(tab, None)

    def of_others(self, tab: str, question: str) -> dict[str, str]:
        """Markers, by address."""
        return {
            claim.address: claim.marker
            for other, claim in list(self._by_tab.items())
            if other != tab and claim.question == question and time.monotonic() - claim.time < LASTS
        }
