"""A calendar numbers a series' periods one after another, and gives each its date, season and label."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

import numpy as np

from engine.arrays import Flags, Floats, Ints
from engine.data.column import UNIX_EPOCH
from engine.data.parse.month_numbers import first_day, month_of
from engine.data.table import Frequency as Frequency
from engine.text.translation import N_, _, ngettext

MONTHS_IN: dict[Frequency, int] = {"month": 1, "quarter": 3, "year": 12}
EVERY_DAY = (0, 1, 2, 3, 4, 5, 6)
MONTH_END = 31
DAYS_IN_YEAR = 365.2425
_WEEKDAYS = (N_("Monday"), N_("Tuesday"), N_("Wednesday"), N_("Thursday"), N_("Friday"), N_("Saturday"), N_("Sunday"))
_MONTHS = (
    *(N_("Jan"), N_("Feb"), N_("Mar"), N_("Apr"), N_("May"), N_("Jun")),
    *(N_("Jul"), N_("Aug"), N_("Sep"), N_("Oct"), N_("Nov"), N_("Dec")),
)


def whole_days(values: Floats) -> Ints:
    """Days since 1970-01-01 of a date column's values, none of which is blank."""
    return np.floor(values + 1e-9).astype(np.int64) - UNIX_EPOCH


def weekday_of(days: Ints) -> Ints:
    """Monday is 0."""
    return (days + 3) % 7


def date_in_year(days: Ints) -> Ints:
    """From 0 for 1 January to 364. A leap day goes with 28 February."""
    months = month_of(days)
    return np.minimum(first_day(months % 12) + days - first_day(months), first_day(months % 12 + 1) - 1)


def weekday_name(weekday: int) -> str:
    return _(_WEEKDAYS[weekday])


def count_of(count: int, frequency: Frequency) -> str:
    """Such as "12 months"."""
    return {
        "day": ngettext("{count:,} day", "{count:,} days", count),
        "week": ngettext("{count:,} week", "{count:,} weeks", count),
        "month": ngettext("{count:,} month", "{count:,} months", count),
        "quarter": ngettext("{count:,} quarter", "{count:,} quarters", count),
        "year": ngettext("{count:,} year", "{count:,} years", count),
    }[frequency].format(count=count)


@dataclass(frozen=True)
class Calendar:
    """Period 0 is the first in use. A value is a cell of the time column: a date, or a plain year."""

    frequency: Frequency
    origin: int
    """Period 0's day or, for months and longer, its month, counted from January 1970."""
    step: int = 1
    """2 for fortnights or half-years, 10 for a census."""
    weekdays: tuple[int, ...] = EVERY_DAY
    """Those that daily periods count: Monday follows Saturday in a shop that never opens on Sundays."""
    seldom: tuple[int, ...] = ()
    """Those of `weekdays` that occur, but too seldom or too long ago to be forecast unasked."""
    closed_dates: tuple[int, ...] = ()
    """Those of every year, as `date_in_year` gives them. They keep their numbers, as gaps, and get no forecast."""
    day: int = 1
    """The day of the month on which months and longer are dated, or the month's last if it has fewer."""
    roll: Literal["forward", "backward"] | None = None
    """Where such a date moves from a weekend."""
    slack: int = 0
    """The days by which a week may be dated early, or a month's end late."""
    plain_years: bool = False

    @property
    def season(self) -> int:
        """The periods in a cycle of seasons: a week's open days, 12 months or 4 quarters. 1 for weeks and years."""
        if self.frequency not in MONTHS_IN:
            return len(self.weekdays) if self.frequency == "day" else 1
        return 1 if 12 % self._months else 12 // self._months

    @property
    def per_year(self) -> float:
        if self.frequency in MONTHS_IN:
            return 12 / self._months
        return DAYS_IN_YEAR / 7 * (len(self.weekdays) if self.frequency == "day" else 1 / self.step)

    @property
    def closed(self) -> tuple[int, ...]:
        """The weekdays that future dates skip."""
        return tuple(day for day in EVERY_DAY if day not in self.weekdays or day in self.seldom)

    @property
    def _months(self) -> int:
        return MONTHS_IN[self.frequency] * self.step

    @property
    def _week(self) -> list[bool]:
        return [day in self.weekdays for day in EVERY_DAY]

    def numbers(self, values: Floats) -> Floats:
        """Each value's period. NaN for a blank, a weekday that is not counted, and a closed date."""
        known = np.abs(values) < (1e4 if self.plain_years else 1e7)
        numbers = np.full(len(values), np.nan)
        days = self.days_of(values[known])
        if self.frequency == "day":
            counted = np.cumsum(self._week)
            weeks, weekday = np.divmod(np.append(days, self.origin) + 3, 7)
            place = weeks * len(self.weekdays) + counted[weekday]
            numbers[known] = np.where(np.array(self._week)[weekday], place - place[-1], np.nan)[:-1]
            numbers[np.flatnonzero(known)[self.on_closed_date(days)]] = np.nan
        elif self.frequency == "week":
            numbers[known] = (days - self.origin + self.slack) // (7 * self.step)
        else:
            numbers[known] = (month_of(days - self.slack) - self.origin + self._months_before) // self._months
        return numbers

    def on_closed_date(self, days: Ints) -> Flags:
        return np.isin(date_in_year(days), self.closed_dates) if self.closed_dates else np.zeros(len(days), bool)

    @property
    def _months_before(self) -> int:
        """A period that is dated at a month's end ends there."""
        return self._months - 1 if self.day == MONTH_END else 0

    def days_of(self, values: Floats) -> Ints:
        """In days since 1970-01-01."""
        return first_day(12 * (values.astype(np.int64) - 1970)) if self.plain_years else whole_days(values)

    def days(self, numbers: Ints) -> Ints:
        """The periods' dates, in days since 1970-01-01."""
        if self.frequency == "day":
            return np.busday_offset(np.datetime64(self.origin, "D"), numbers, weekmask=self._week).astype(np.int64)
        if self.frequency == "week":
            return self.origin + 7 * self.step * numbers
        months = self.origin + self._months * numbers
        days = np.minimum(first_day(months) + self.day, first_day(months + 1)) - 1
        return np.busday_offset(days.astype("datetime64[D]"), 0, self.roll).astype(np.int64) if self.roll else days

    def values(self, numbers: Ints) -> Floats:
        """The periods as cells of the time column."""
        return self.cells(self.days(numbers))

    def cells(self, days: Ints) -> Floats:
        """The inverse of `days_of`."""
        return (month_of(days) // 12 + 1970 if self.plain_years else days + UNIX_EPOCH).astype(np.float64)

    def following(self, last: int, count: int) -> Ints:
        """The numbers of the `count` periods after the period `last`, without the closed days."""
        numbers, reach = np.zeros(0, np.int64), count
        while len(numbers) < count:
            days = self.days(numbers := last + 1 + np.arange(reach))
            numbers, reach = numbers[~np.isin(weekday_of(days), self.seldom) & ~self.on_closed_date(days)], 2 * reach
        return numbers[:count]

    def length_of(self, periods: int) -> str:
        """Such as "12 months", or "6 open days" where some days are closed."""
        if self.closed or self.closed_dates:
            return ngettext("{count:,} open day", "{count:,} open days", periods).format(count=periods)
        return count_of(periods * self.step, self.frequency)

    def spans(self, numbers: Ints) -> tuple[Ints, Ints]:
        """Each period's first day and the day after its last. A week starts on its date, or ends on a Friday's."""
        if self.frequency in MONTHS_IN:
            months = self.origin + self._months * numbers - self._months_before
            return first_day(months), first_day(months + self._months)
        length = 1 if self.frequency == "day" else 7 * self.step
        ends_there = weekday_of(np.array(self.origin)) in (4, 5)
        starts = self.days(numbers) - (length - 1) * ends_there
        return starts, starts + length

    def seasons(self, numbers: Ints) -> Ints:
        """Each period's place among `season_names`."""
        if self.frequency == "day":
            return (numbers + self.weekdays.index((self.origin + 3) % 7)) % self.season
        return (numbers + (self.origin % 12 // self._months if self.season > 1 else 0)) % self.season

    def season_names(self) -> list[str]:
        """From Monday or January. Empty if there are no seasons."""
        if self.season == 1:
            return []
        if self.frequency == "day":
            return [weekday_name(day) for day in self.weekdays]
        first = self.origin % self._months - self._months_before
        return [self._month_names(first + self._months * place) for place in range(self.season)]

    def _month_names(self, first: int) -> str:
        """A quarter goes by its months, as Q1 differs from firm to firm."""
        start, end = _(_MONTHS[first % 12]), _(_MONTHS[(first + self._months - 1) % 12])
        return start if self._months == 1 else _("{first}–{last}").format(first=start, last=end)

    def years(self, numbers: Ints) -> Floats:
        """The periods' dates in years, such as 2024.5: the argument of a yearly curve."""
        return 1970 + self.days(numbers) / DAYS_IN_YEAR

    def iso(self, number: int) -> str:
        """Such as 2025-01-01."""
        return str(self.days(np.array([number])).astype("datetime64[D]")[0])

    def label(self, number: int) -> str:
        """Such as "Jan 2025", in the user's language."""
        if self.frequency == "day":
            return self.iso(number)
        if self.frequency == "week":
            return _("week of {date}").format(date=self.iso(number))
        month = self.origin + self._months * number
        if self.frequency == "year":
            return str(1970 + month // 12)
        first = month - self._months_before
        return _("{month} {year}").format(month=self._month_names(first), year=1970 + first // 12)
