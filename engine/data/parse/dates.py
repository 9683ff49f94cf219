"""Dates and times as people write them, counted in days from 1899-12-30."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from math import nan

import numpy as np
import polars as pl

from engine.arrays import Flags, Floats
from engine.data.column import UNIX_EPOCH, DateOrder, Texts
from engine.data.parse.eras import ERAS, MONTHS, full_year
from engine.data.parse.months import first_days
from engine.data.parse.numbers import TO_HALF_WIDTH
from engine.data.parse.raw import SHORT_ROWS, matches

ORDERS: tuple[DateOrder, ...] = ("dmy", "mdy", "ymd")

_ZERO = date(1899, 12, 30).toordinal()
_DAY = 86_400_000
_WEEKDAY = re.compile(
    r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? +| *\((?:[月火水木金土日祝・曜]+|[a-z]{3})\)| *.曜日"
)
_CLOCK = re.compile(
    r"(?:t| +|(?<=日))(午前|午後)?([0-9]{1,2})"
    r"(?:[:時]([0-9]{1,2})分?(?::?([0-9]{1,2}(?:[.,][0-9]+)?)秒?)??|時台?)"
    r" ?([ap]m|午前|午後)? ?(?:z|utc|gmt|(?:utc|gmt)?([+-])([0-9]{2}|(?<=[ct][+-])[0-9]):?([0-9]{2})?)?$"
)
_YEAR_FIRST = re.compile(
    r"([0-9]{4})(?:[-/.年] ?([0-9]{1,2})[-/.月] ?([0-9]{1,2})日?|[-/年]([0-9]{1,2})(?:月[度分]?)?)"
)
_ERA = re.compile(rf"({'|'.join(ERAS)})\.? ?([0-9]{{1,2}}|元)(?=年|[-/.][0-9]+[-/.])")
_YEAR_LAST = re.compile(r"([0-9]{1,2})([-/.])([0-9]{1,2})\2([0-9]{4}|[0-9]{2})")
_NAMED = [
    re.compile(pattern.replace("D", "(?P<d>[0-9]{1,2})(?:st|nd|rd|th)?").replace("M", "(?P<m>[a-z]{3,9})"))
    for pattern in (
        r"D[-/. ]*M[-/., ]*(?P<y>[0-9]{4}|[0-9]{2})",
        r"M[-/. ]*D[-/, ]+(?P<y>[0-9]{4})",
        r"M[-/., ]+(?P<y>[0-9]{4})",
        r"(?P<y>[0-9]{4})[-/ ]M(?:[-/ ]D)?",
    )
]
_STAMPS = {
    # Whole seconds come first, as polars reads them seven times as fast.
    f"^[0-9]{{4}}-[0-9]{{2}}-[0-9]{{2}}{gap}[0-9]{{2}}:[0-9]{{2}}:[0-5][0-9]{digits}{zone}$": (
        f"%Y-%m-%d{gap}%H:%M:%S{fraction}{zone}"
    )
    for digits, fraction in [("", ""), (r"(\.[0-9]{1,6})?", "%.f")]
    for gap, zone in [(" ", ""), ("T", ""), ("T", "Z")]
} | {
    r"^[0-9]{4}-[0-9]{2}-[0-9]{2} [0-9]{2}:[0-9]{2}$": "%Y-%m-%d %H:%M",
    r"^[0-9]{4}/[0-9]{1,2}/[0-9]{1,2} [0-9]{1,2}:[0-9]{2}$": "%Y/%m/%d %H:%M",
    r"^[0-9]{4}/[0-9]{1,2}/[0-9]{1,2} [0-9]{1,2}:[0-9]{2}:[0-5][0-9]$": "%Y/%m/%d %H:%M:%S",
}

Readings = tuple[float, float, float]
"""A cell's value in each of `ORDERS`, NaN where it is no date."""


def is_date(text: str) -> bool:
    return any(value == value for value in readings_of(text))


def readings_of(text: str) -> Readings:
    if not 5 < len(text) < 60:
        return nan, nan, nan
    text = _WEEKDAY.sub("", unicodedata.normalize("NFKC", text).translate(TO_HALF_WIDTH).lower()).strip()
    clock = _CLOCK.search(text)
    time = _milliseconds(clock) if clock else 0
    days = _days(text[: clock.start()].rstrip(", ") if clock else text)
    dmy, mdy, ymd = (((day - UNIX_EPOCH) * _DAY + time) / _DAY + UNIX_EPOCH for day in days)
    return dmy, mdy, ymd


def _milliseconds(clock: re.Match[str]) -> float:
    """Since midnight; in UTC if the time has an offset."""
    hour, minute, second = int(clock[2]), int(clock[3] or 0), float((clock[4] or "0").replace(",", "."))
    half = clock[1] or clock[5]
    if hour > (12 if half else 24) or minute > 59 or second >= 61:
        return nan
    if half:
        hour = hour % 12 + (12 if half in ("pm", "午後") else 0)
    offset = int(f"{clock[6]}1") * (60 * int(clock[7]) + int(clock[8] or 0)) if clock[6] else 0
    return (60 * hour + minute - offset) * 60_000 + second * 1000


def _days(text: str) -> Readings:
    if parts := _YEAR_LAST.fullmatch(text):
        first, mark, second, last = parts.groups()
        dmy, padded = _day(last, second, first), len(first + second + last) == 6
        ymd = _day(first, second, last) if len(first) == len(last) == 2 else nan
        if mark != ".":
            return dmy, _day(last, first, second), ymd
        # Nobody puts the month first with points, and 1.2.10 is a version.
        return (dmy, dmy, dmy) if len(last) == 4 else (dmy, nan, ymd) if padded else (nan, nan, nan)
    day = _spelled_day(text)
    return day, day, day


def _spelled_day(text: str) -> float:
    """A date whose order is unambiguous. A month or a quarter counts as its first day."""
    if era := _ERA.match(text):
        text = f"{ERAS[era[1]] + int(era[2].replace('元', '1'))}{text[era.end() :]}"
    if parts := _YEAR_FIRST.fullmatch(text):
        return _day(parts[1], parts[2] or parts[4], parts[3] or "1")
    if parts := re.fullmatch(r"([0-9]{1,2})[-/]([0-9]{4})", text):
        return _day(parts[2], parts[1], "1") if parts[2][:2] in ("19", "20") else nan
    if parts := re.fullmatch(r"([0-9]{4})[- ]?q([1-4])|q([1-4])[-/ ]([0-9]{4})", text):
        return _day(parts[1] or parts[4], 3 * int(parts[2] or parts[3]) - 2, "1")
    if parts := re.fullmatch(r"((?:19|20)[0-9]{2})[- ]?m([0-9]{2})", text):
        return _day(parts[1], parts[2], "1")
    if parts := re.fullmatch(r"([0-9]{4})(?:[- ]?w([0-9]{1,2})(?:-([1-7]))?|年第?([0-9]{1,2})週)", text):
        return day_of_week(int(parts[1]), int(parts[2] or parts[4]), int(parts[3] or 1))
    for pattern in _NAMED:
        if parts := pattern.fullmatch(text):
            month = next((number for number, name in enumerate(MONTHS, 1) if name.startswith(parts["m"])), 0)
            return _day(parts["y"], month, parts.groupdict().get("d") or "1")
    return nan


def _day(year: str, month: str | int, day: str) -> float:
    try:
        return date(full_year(year), int(month), int(day)).toordinal() - _ZERO
    except ValueError:
        return nan


def day_of_week(year: int, week: int, day: int = 1) -> float:
    """By ISO 8601: a week starts on Monday, and the first has January 4 in it."""
    try:
        return date.fromisocalendar(year, week, day).toordinal() - _ZERO
    except ValueError:
        return nan


def serial(text: str) -> float:
    """What digits alone mean in a column of dates: 20240131, 202401, or a spreadsheet's own count of days."""
    if re.fullmatch(r"(19|20)[0-9]{6}(([01][0-9]|2[0-4])([0-5][0-9]){0,2})?", text):
        hour, minute, second = (int(text[start : start + 2] or 0) for start in (8, 10, 12))
        return _day(text[:4], text[4:6], text[6:8]) + (3600 * hour + 60 * minute + second) / 86_400
    if re.fullmatch(r"(19|20)[0-9]{4}", text):
        return _day(text[:4], text[4:], "1")
    return float(text) if re.fullmatch(r"[1-6][0-9]{4}(\.[0-9]+)?", text) else nan


def is_packed(text: str) -> bool:
    return len(text) > 5 and text.isdigit() and serial(text) > 0


def with_slashes(texts: Texts) -> Texts:
    """240131 as 24/01/31, and 31012024 as 31/01/2024. A spreadsheet may have dropped a leading zero."""
    return texts.str.replace(r"^([0-9]{2})([0-9]{2})([0-9]{2})$", "${1}/${2}/${3}").str.replace(
        r"^([0-9]{1,2})([0-9]{2})((?:19|20)[0-9]{2})$", "${1}/${2}/${3}"
    )


def run_like_dates(cells: Sequence[str]) -> bool:
    """Whether digits skip as only dates do, from 202312 to 202401, and are in steady steps or too many for chance."""
    distinct = sorted(set(cells))
    if len(distinct) < 4 or len(set(map(len, distinct))) > 1 or not all(map(is_packed, distinct)):
        return False
    steps, jumps = np.diff(list(map(serial, distinct))), np.diff(list(map(int, distinct)))
    longest, enough = (92, 12) if len(distinct[0]) == 6 else (31, 6)
    return bool(jumps.max() > 60 and (len(distinct) >= enough or np.mean(steps <= longest) > 0.8))


@dataclass(frozen=True, eq=False)
class Dates:
    """A column's cells, read in each order of day, month and year."""

    readings: Floats
    """One row for each of `ORDERS`."""

    @classmethod
    def of(cls, texts: Texts) -> Dates:
        readings = np.full((len(ORDERS), len(texts)), nan)
        if len(texts) > SHORT_ROWS:
            # Time stamps are all different, so reading each distinct cell once would not save anything.
            usual = texts[len(texts) // 2]
            for pattern in filter(lambda pattern: re.match(pattern, usual), _STAMPS):
                stamps = texts.str.to_datetime(_STAMPS[pattern], time_unit="us", strict=False, cache=False)
                days = stamps.dt.epoch("us").to_numpy() / 1000 / _DAY + UNIX_EPOCH
                fits = matches(texts.str.contains(pattern))
                readings[:] = np.where(fits, days, nan)
                if fits.mean() > 0.99:
                    break
        left = np.isnan(readings[0])
        rest = texts.filter(left)
        if len(rest):
            distinct = rest.unique()
            known = np.array([(day,) * 3 if (day := serial(text)) == day else readings_of(text) for text in distinct])
            places = rest.cast(pl.Enum(distinct)).to_physical().to_numpy()
            readings[:, left] = known.T[:, places]
            if len(unread := np.flatnonzero(np.isnan(known).all(axis=1))):
                among = np.isin(places, unread)
                days = first_days(distinct.gather(unread).to_list(), unread.searchsorted(places[among]))
                readings[:, np.flatnonzero(left)[among]] = days + UNIX_EPOCH
        return cls(readings)

    def values(self, order: DateOrder) -> Floats:
        values: Floats = self.readings[ORDERS.index(order)]
        return values

    @cached_property
    def choices(self) -> tuple[DateOrder, ...]:
        """The orders that read the most cells."""
        counts = np.isfinite(self.readings).sum(axis=1)
        return tuple(order for order, count in zip(ORDERS, counts, strict=True) if count == counts.max())

    @cached_property
    def ambiguous(self) -> Flags:
        """The cells that those orders read differently."""
        first, *others = (np.nan_to_num(self.values(order), nan=np.inf) for order in self.choices)
        flags = np.zeros(len(first), bool)
        for other in others:
            flags |= first != other
        return flags

    @property
    def proven(self) -> DateOrder | None:
        return self.choices[0] if len(self.choices) == 1 else None
