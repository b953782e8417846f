"""Dates as spreadsheets, LMSs and people write them. Which number is the month is never guessed."""

import re
from contextlib import suppress
from datetime import date, datetime, time, timedelta

ORDERS = {"year first": "{year} %m %d", "day first": "%d %m {year}", "month first": "%m %d {year}"}
WITH_NAMES = ("%d %b {year}", "%b %d {year}", "{year} %b %d")
WEEKDAY = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\W+", re.I)
CLOCK = re.compile(
    r"(?:(?<=\d)T|,? +(?:at )?)(?P<hour>\d\d?)"
    r"(?::(?P<minute>\d\d)(?::(?P<second>\d\d)(?:\.\d+)?)?|(?= ?[AP]))"
    r"(?: ?(?P<half>[AP])\.?M\.?)?(?: ?(?P<zone>Z|UTC|[-+]\d\d(?::?\d\d)?))?$",
    re.I,
)
DAY_ZERO = datetime(1899, 12, 30)  # from which spreadsheets count


def readings(text: str, near: int | None = None) -> dict[str, date]:
    """All that `text` can mean, by the order of its numbers. Each is a datetime if it has a time of day.

    A year of two digits, or a count of days, is read only if it gives a year next to `near`.
    """
    text = WEEKDAY.sub("", " ".join(text.split()))
    if re.fullmatch(r"\d{5}([.,]\d+)?", text):
        moment = DAY_ZERO + timedelta(seconds=round(float(text.replace(",", ".")) * 86_400))
        return {"": moment.date() if text.isdigit() else moment} if _is_near(moment, near) else {}
    if not (clock := CLOCK.search(text)):
        return _days(text, near)
    try:
        of_day = _time(clock)
    except ValueError:
        return {}
    return {order: datetime.combine(day, of_day) for order, day in _days(text[: clock.start()], near).items()}


def _days(text: str, near: int | None) -> dict[str, date]:
    text = re.sub(r"^(\d{4})(\d\d)(\d\d)$", r"\1 \2 \3", re.sub(r"(?<=\d)(st|nd|rd|th)\b", "", text))
    parts = re.findall(r"[^-/., ]+", text)
    plain = " ".join(part[:3] if part.isalpha() and _is_month(part) else part for part in parts)
    found = {}
    for order, form in [*ORDERS.items(), *((form, form) for form in WITH_NAMES)]:
        with suppress(ValueError):
            found[order] = datetime.strptime(plain, form.format(year="%Y")).date()
        with suppress(ValueError):
            if _is_near(day := datetime.strptime(plain, form.format(year="%y")).date(), near):
                found[order] = day
    return found


def _is_month(word: str) -> bool:
    return any(f"{date(2000, month, 1):%B}".lower().startswith(word.lower()) for month in range(1, 13))


def _is_near(day: date, year: int | None) -> bool:
    return year is not None and abs(day.year - year) <= 1


def _time(clock: re.Match[str]) -> time:
    hour, zone = int(clock["hour"]), (clock["zone"] or "").upper().replace("UTC", "Z")
    if clock["half"]:
        if not 1 <= hour <= 12:
            raise ValueError(hour)
        hour = hour % 12 + 12 * (clock["half"].upper() == "P")
    return time.fromisoformat(f"{hour:02}:{clock['minute'] or '00'}:{clock['second'] or '00'}{zone}")
