"""Whether dated rows cover the whole of their first and last periods."""

from __future__ import annotations

import numpy as np

from engine.arrays import Flags, Floats, Ints
from engine.data.calendar.periods import Calendar, weekday_of, whole_days
from engine.data.parse.month_numbers import first_day, month_of

_HOUR = 1 / 24
_NEGLIGIBLE = 0.015
"""The share of a period's days that may be missing at its end: five days of a year."""


def has_rows_missing(days: Ints, calendar: Calendar | None, rest: Ints, length: int) -> bool:
    """Whether rows are to be expected on the days `rest`, which complete a period of `length` days.

    `days` are the distinct dates and `calendar` is theirs. None are expected on a closed weekday, on a date that had
    none in the neighbouring year, or where so long a pause is usual.
    """
    if not len(rest):
        return False
    is_end = rest[0] > days[-1]
    if calendar and calendar.frequency != "day":
        beyond = int(calendar.numbers(calendar.cells(days[-1:]))[0]) + 1 if is_end else -1
        return bool(calendar.days(np.array([beyond]))[0] in rest)
    months = month_of(rest)
    other = first_day(months + (-12 if is_end else 12)) + rest - first_day(months)
    closed = calendar.closed if calendar else ()
    paused = (other > days[0]) & (other < days[-1]) & ~np.isin(other, days)
    paused &= (paused & ~np.isin(weekday_of(other), closed)).any()
    missing = np.count_nonzero(~np.isin(weekday_of(rest), closed) & ~paused)
    empty = 1 - len(days) / np.count_nonzero(~np.isin(weekday_of(np.arange(days[0], days[-1] + 1)), closed))
    return bool(missing > _NEGLIGIBLE * length and max(empty, 0) ** missing < 0.1)


def short_days(moments: Floats, day_of: Ints, counts: Ints) -> tuple[bool, bool]:
    """Whether the first and the last date are cut short. `day_of` numbers the rows' dates, which have `counts` rows.

    The times of day can show it, and so can a last date that fewer shops have reported.
    """
    if len(counts) < 4:
        return False, False
    times = moments - np.floor(moments + 1e-9)
    opens, closes = np.ones(len(counts)), np.zeros(len(counts))
    np.minimum.at(opens, day_of, times)
    np.maximum.at(closes, day_of, times)
    usual = np.median(counts) if len(counts) > 7 else 0
    late = opens[0] > opens[1:29].max() + _HOUR and counts[0] < usual
    early = closes[-1] < closes[-29:-1].min() - _HOUR and counts[-1] < usual
    return bool(late), bool(early or (np.ptp(counts[-13:-1]) == 0 and counts[-1] < counts[-2]))


def unfinished_rows(values: Floats, used: Flags) -> Ints:
    """The row of a last month that is dated part of the way through, where all earlier ones are dated at their ends."""
    rows = np.flatnonzero(used & ~np.isnan(values))
    days = whole_days(values[rows])
    months = month_of(days)
    early = first_day(months + 1) - days > 5
    is_last = len(rows) > 3 and early.sum() == 1 and early[days.argmax()] and len(np.unique(months)) == len(rows)
    return rows[early & is_last]
