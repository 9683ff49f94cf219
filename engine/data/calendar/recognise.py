"""Finding the calendar that a column of dates or years follows, or saying why it has none."""

from __future__ import annotations

from dataclasses import replace
from typing import Literal

import numpy as np

from engine.arrays import Flags, Floats, Ints
from engine.data.calendar.periods import EVERY_DAY, MONTH_END, Calendar, Frequency, weekday_of, whole_days
from engine.data.calendar.questions import irregular_dates, repeated_dates
from engine.data.column import Column
from engine.data.parse.month_numbers import first_day, month_of
from engine.data.table import Table
from engine.problems import Refusal
from engine.text.translation import _

MOST_PERIODS = 200_000
FEWEST_DATES = 3
_RECENT_WEEKS = 8


def is_time(column: Column) -> bool:
    """Whether it holds dates, or whole numbers that could be years."""
    if column.kind != "number" or not column.count:
        return column.kind == "date"
    years = column.values[column.present]
    return bool((years % 1 == 0).all() and 1000 <= np.median(years) <= 2200)


def calendar_of(table: Table, time: int, used: Flags) -> Calendar:
    """From the dates of the `used` rows, in any order. No two of those rows share a period."""
    column = check_time(table.column(time))
    rows = np.flatnonzero(used & column.present)
    distinct = np.unique(np.floor(column.values[rows] + 1e-9))
    check_span(column, distinct)
    calendar = regular_calendar(distinct, column.kind == "number") if len(distinct) > 1 else None
    if len(distinct) < FEWEST_DATES:
        message = _("A forecast over time needs at least {count} dates in “{name}” with a known target.")
        raise Refusal("too_few_dates", message.format(count=FEWEST_DATES, name=column.name), (column.name,))
    if len(distinct) < len(rows):
        raise repeated_dates(table, column, rows, calendar)
    if calendar is None:
        raise irregular_dates(column, float(distinct[-1] - distinct[0]))
    return calendar


def check_time(column: Column) -> Column:
    if not is_time(column):
        message = _("“{name}” holds neither dates nor years, so it cannot be the time.")
        raise Refusal("not_time", message.format(name=column.name), (column.name,))
    return column


def check_span(column: Column, distinct: Floats) -> None:
    """Refuses a date that lies far from all others, as one with a mistyped year does. `distinct` is sorted."""
    if len(distinct) < 2:
        return
    gaps, year = np.diff(distinct), 1 if column.kind == "number" else 300
    few = min(1 + len(distinct) // 100, 3)
    least = max(year, 20 * float(np.median(gaps)))
    late = np.flatnonzero(gaps[-few:] > least)
    early = np.flatnonzero(gaps[:few] > max(least, distinct[-1] - distinct[few]))
    if len(late) or len(early) or distinct[-1] - distinct[0] > (MOST_PERIODS if gaps.min() < 28 else np.inf):
        middle = np.median(distinct)
        is_last = len(late) or (not len(early) and distinct[-1] - middle > middle - distinct[0])
        row = int(np.argmax(np.floor(column.values + 1e-9) == distinct[-1 if is_last else 0]))
        message = _("“{name}” has {date} in row {row:,}, far from its other dates. Correct it, or exclude the row.")
        raise Refusal("far_date", message.format(name=column.name, date=column.text(row), row=row + 1), (column.name,))


def regular_calendar(distinct: Floats, plain_years: bool = False) -> Calendar | None:
    """For at least two sorted values on different days. None unless a fair share of them are one period apart."""
    if plain_years:
        step = int(np.gcd.reduce(np.diff(distinct).astype(np.int64)))
        return Calendar("year", 12 * (int(distinct[0]) - 1970), step, plain_years=True)
    days = whole_days(distinct)
    for calendar in (find(days) for find in (_monthly, _weekly, _daily)):
        if calendar and (gaps := np.diff(calendar.numbers(distinct))).min() > 0 and np.mean(gaps == 1) >= 0.3:
            return calendar
    return None


def _monthly(days: Ints) -> Calendar | None:
    gaps = np.diff(days)
    if np.median(gaps) < 28 or (len(days) > 3 and np.median(gaps) == 28 and not (gaps % 28).any()):
        return None
    day = days - first_day(month_of(days)) + 1
    # Quarters of thirteen weeks end a few days before or after the month does.
    slack = 7 if ((day <= 7) | (day >= 22)).all() and day.min() <= 7 and np.mean(day >= 22) > 0.3 else 0
    months = month_of(days - slack)
    if not (step := int(np.gcd.reduce(np.diff(months)))):
        return None
    frequency: Frequency = "year" if step % 12 == 0 else "quarter" if step % 3 == 0 else "month"
    calendar = Calendar(frequency, int(months[0]), step // {"year": 12, "quarter": 3}.get(frequency, 1), slack=slack)
    numbers = (months - months[0]) // step
    rolls: tuple[Literal["forward", "backward"] | None, ...] = (None, "backward", "forward")
    ends = slack or (first_day(months + 1) - days).max() <= 7
    usual = [MONTH_END, int(np.bincount(day).argmax())] if ends else [int(np.bincount(day).argmax()), 1]
    if ((plain := replace(calendar, day=usual[0])).days(numbers) == days).all():
        return plain
    dated = [replace(calendar, day=day, roll=roll) for day in usual[: 1 if slack else 2] for roll in rolls]
    return max(dated, key=lambda option: int(np.count_nonzero(option.days(numbers) == days)))


def _weekly(days: Ints) -> Calendar | None:
    """A holiday may move a date by a day or two."""
    if np.mean(np.diff(days) % 7 == 0) < 0.6:
        return None
    weekday = int(np.bincount(weekday_of(days[-_RECENT_WEEKS:])).argmax())
    weeks = (days + 3 - weekday + 3) // 7
    step = int(np.gcd.reduce(np.diff(weeks)))
    return Calendar("week", int(7 * weeks[0] + weekday - 3), step, slack=3)


def _daily(days: Ints) -> Calendar:
    """A weekday is closed if it is missing more often than the other gaps can explain."""
    weekday = weekday_of(days)
    seen = np.bincount(weekday, minlength=7)
    passed = np.bincount(weekday_of(np.arange(days[0], days[-1] + 1)), minlength=7)
    missing = 1 - seen.sum() / passed[seen > 0].sum()
    closed = (seen == 0) & (passed > 0) & (missing**passed < 0.01) & ((passed > 1) | (seen[5:].sum() == 0))
    recent = np.bincount(weekday[days > days[-1] - 7 * _RECENT_WEEKS], minlength=7)
    seldom = ~closed & (recent.max() >= _RECENT_WEEKS - 1) & ((recent == 0) | ((4 * seen < passed) & (recent < 6)))
    counted = tuple(day for day in EVERY_DAY if not closed[day])
    return Calendar("day", int(days[0]), weekdays=counted, seldom=tuple(np.flatnonzero(seldom).tolist()))
