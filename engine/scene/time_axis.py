"""Ticks along a chart's time, written as the user's language writes dates."""

from __future__ import annotations

import numpy as np

from engine.data.calendar.periods import MONTHS_IN, Calendar, whole_days
from engine.data.parse.month_numbers import month_of
from engine.text.ticks import date_ticks, number_ticks
from engine.text.translation import _

_MONTHS = Calendar("month", 0)


def time_ticks(calendar: Calendar, low: float, high: float, most: int) -> dict[float, str]:
    """Labels by place, never finer than the periods. Days name their year at first, and where it changes."""
    if calendar.plain_years:
        return {year: _year(int(year)) for year in number_ticks(low, high, most, whole=True).values}
    finest = 30 * MONTHS_IN.get(calendar.frequency, 0) or 1
    values = date_ticks(low, high, max(1, min(most, int((high - low) / finest)))).values
    days = whole_days(np.array(values)).astype("datetime64[D]")
    months = month_of(days.astype(np.int64))
    if len(days) > 1 and (days == days.astype("datetime64[Y]")).all():
        labels = [_year(1970 + month // 12) for month in months]
    elif (days == days.astype("datetime64[M]")).all():
        labels = [_MONTHS.label(month) for month in months.tolist()]
    else:
        names, years = _MONTHS.season_names(), months // 12
        labels = [
            (_("{day} {month} {year}") if is_new else _("{day} {month}")).format(
                day=date.day, month=names[date.month - 1], year=date.year
            )
            for date, is_new in zip(days.tolist(), np.diff(years, prepend=years[0] - 1) > 0, strict=True)
        ]
    return dict(zip(values, labels, strict=True))


def _year(year: int) -> str:
    return _("{year}").format(year=year)
