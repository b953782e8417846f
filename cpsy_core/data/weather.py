"""Daily mean temperatures."""

import json
from urllib.parse import urlencode

import numpy as np
import pandas as pd
import requests

from cpsy_core.data import settings, stand_ins
from cpsy_core.data.credit import cite, say_once
from cpsy_core.data.files import DOWNLOADS_OFF, DataUnavailable, local_copy, may_download, unavailable
from cpsy_core.data.sets import Temperatures

ARCHIVE = "https://archive-api.open-meteo.com/v1/archive"
BEIRUT_FILE = "open-meteo/beirut.json"
FIRST_DAY, LAST_DAY = "2010-01-01", "2025-12-31"
QUERY = {
    "latitude": "33.89",
    "longitude": "35.50",
    "start_date": FIRST_DAY,
    "end_date": LAST_DAY,
    "daily": "temperature_2m_mean",
    "timezone": "Asia/Beirut",
    "models": "era5",
}
LONGEST_GAP = 7  # days; a straight line across more would be invented weather


def temperatures() -> Temperatures:
    """Seattle from 2012 to 2015, or the lecture's Beirut from 2010 to 2025 with CPSY_LECTURE_DATA=1."""
    if not settings.switch("CPSY_LECTURE_DATA"):
        return _seattle()
    days = pd.date_range(FIRST_DAY, LAST_DAY).to_numpy().astype("datetime64[D]")
    if settings.is_simulated():
        return stand_ins.temperatures(days)
    celsius = _beirut(days)
    citation = cite("beirut")
    if n_missing := celsius.isna().sum():
        citation += " " + say_once(f"Days missing, and filled in from their neighbours: {n_missing}.")
    filled = celsius.interpolate(limit_direction="both").to_numpy(copy=True)
    return Temperatures("Beirut", days, filled, citation=citation)


def _seattle() -> Temperatures:
    from vega_datasets import local_data

    table = pd.read_csv(local_data.seattle_weather.filepath, parse_dates=["date"])
    celsius = np.array((table["temp_min"] + table["temp_max"]) / 2)
    days = table["date"].to_numpy().astype("datetime64[D]")
    return Temperatures("Seattle", days, celsius, citation=cite("seattle"))


def _beirut(days: np.ndarray) -> pd.Series:
    """One value per day, NaN where it is missing. Only a usable reply is cached."""
    address = f"{ARCHIVE}?{urlencode(QUERY)}"
    path = local_copy(BEIRUT_FILE) or settings.cache_folder() / BEIRUT_FILE
    try:
        if path.exists():
            return _daily_values(path.read_bytes(), days)
        reply = _download(address)
        celsius = _daily_values(reply, days)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(reply)
        return celsius
    except (OSError, DataUnavailable) as error:
        advice = "Unset CPSY_LECTURE_DATA to use Seattle's real temperatures, which need no download."
        raise unavailable(BEIRUT_FILE, address, f"{error}.\n{advice}") from None


def _download(address: str) -> bytes:
    if not may_download():
        raise DataUnavailable(DOWNLOADS_OFF)
    reply = requests.get(address, timeout=60)
    if not reply.ok:
        raise DataUnavailable(f"Open-Meteo answered {reply.status_code}, {reply.text[:200]}")
    return reply.content


def _daily_values(reply: bytes, days: np.ndarray) -> pd.Series:
    try:
        daily = json.loads(reply)["daily"]
        celsius = pd.Series(daily["temperature_2m_mean"], pd.to_datetime(daily["time"]), dtype=float)
        celsius = celsius.reindex(pd.to_datetime(days))
    except (ValueError, KeyError, TypeError):
        raise DataUnavailable(
            f"it is not a table of daily temperatures, but begins {reply[:100]!r}"
        ) from None
    gap = celsius.isna().groupby(celsius.notna().cumsum()).sum().max()
    if gap > LONGEST_GAP:
        raise DataUnavailable(f"{gap} days in a row are missing, too many to fill in")
    return celsius
