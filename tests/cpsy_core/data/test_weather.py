"""The Open-Meteo loader, against a loopback mock."""

import json
from urllib.parse import parse_qsl, urlsplit

import numpy as np
import pytest

from cpsy_core import data
from cpsy_core.data import weather

DAYS = np.arange("2010-01-01", "2026-01-01", dtype="datetime64[D]")
RAMP = 10 + np.arange(len(DAYS)) / 512  # straight, so that a filled-in day has one right value


@pytest.fixture(autouse=True)
def _beirut_from_the_mock(mock_host, monkeypatch):
    monkeypatch.setenv("CPSY_LECTURE_DATA", "1")
    monkeypatch.setattr(weather, "ARCHIVE", f"{mock_host.address}/v1/archive")


def reply(null=(), absent=()):
    kept = [day for day in range(len(DAYS)) if day not in absent]
    values = [None if day in null else RAMP[day] for day in kept]
    daily = {"time": DAYS[kept].astype(str).tolist(), "temperature_2m_mean": values}
    return json.dumps({"daily": daily}).encode()


def test_beirut_is_requested_once_and_then_cached(mock_host, monkeypatch):
    mock_host.replies["/v1/archive"] = (200, reply())
    for beirut in (data.temperatures(), data.temperatures()):
        assert np.array_equal(beirut.dates, DAYS)
        assert np.array_equal(beirut.celsius, RAMP)
    assert "Open-Meteo (CC BY 4.0)" in beirut.citation
    (request,) = mock_host.requests
    assert dict(parse_qsl(urlsplit(request).query)) == {
        "latitude": "33.89",
        "longitude": "35.50",
        "start_date": "2010-01-01",
        "end_date": "2025-12-31",
        "daily": "temperature_2m_mean",
        "timezone": "Asia/Beirut",
        "models": "era5",
    }


def test_missing_days_are_filled_in_and_counted(mock_host, capsys):
    mock_host.replies["/v1/archive"] = (200, reply(null=range(100, 107), absent=[2000, len(DAYS) - 1]))
    beirut = data.temperatures()
    np.testing.assert_allclose(beirut.celsius, [*RAMP[:-1], RAMP[-2]])
    assert "filled in from their neighbours: 9." in beirut.citation
    assert "filled in from their neighbours: 9." in capsys.readouterr().out


@pytest.mark.parametrize(
    ("status", "body", "cause"),
    [
        (429, b'{"error": true, "reason": "Minutely limit exceeded"}', "429.*Minutely limit exceeded"),
        (200, b'{"error": true, "reason": "No data"}', "not a table.*No data"),
        (200, b"<html>Log in</html>", "not a table.*Log in"),
        (200, reply()[:5000], "not a table"),
        (200, reply(null=range(100, 108)), "8 days in a row are missing"),
        (200, reply(absent=range(365)), "365 days in a row are missing"),
    ],
    ids=["rate limit", "error as 200", "login page", "cut short", "long gap", "late start"],
)
def test_an_unusable_reply_is_explained_and_not_cached(mock_host, empty_cache, status, body, cause):
    mock_host.replies["/v1/archive"] = (status, body)
    with pytest.raises(data.DataUnavailable, match=cause) as error:
        data.temperatures()
    assert f"{mock_host.address}/v1/archive?latitude=" in str(error.value)
    assert str(empty_cache / "open-meteo" / "beirut.json") in str(error.value)
    mock_host.replies["/v1/archive"] = (200, reply())
    assert np.array_equal(data.temperatures().celsius, RAMP)


def test_a_reply_saved_in_cpsy_data_is_read_first(mock_host, tmp_path, monkeypatch):
    (tmp_path / "open-meteo").mkdir()
    (tmp_path / "open-meteo" / "beirut.json").write_bytes(reply())
    monkeypatch.setenv("CPSY_DATA", str(tmp_path))
    assert np.array_equal(data.temperatures().celsius, RAMP)
    assert mock_host.requests == []
