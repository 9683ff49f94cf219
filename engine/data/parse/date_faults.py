"""Faults that show only across a column of dates: a century that breaks at 2030, and days swapped with months."""

from __future__ import annotations

import numpy as np

from engine.arrays import Flags, Floats, Ints
from engine.data.column import UNIX_EPOCH, Texts
from engine.data.parse.month_numbers import first_day, month_of
from engine.data.parse.raw import matches

YEAR_FIRST = r"^[0-9]{4}-[0-9]{2}-[0-9]{2}( |$)"
"""How a date that a workbook holds as a date is written."""

_SHORT_YEAR = r"(?i)^([0-9]{1,2}[-/. ]*([0-9]{1,2}|[a-z]{3,9})[-/., ]+|[a-z]{3}-)[0-9]{2}( |$)"
_START_OF_1940, _START_OF_2020 = 14611, 43831


def _months(values: Floats) -> Ints:
    """Counted from January 1970."""
    return month_of(np.floor(values - UNIX_EPOCH).astype(np.int64))


def _first_days(months: Ints) -> Floats:
    return first_day(months).astype(np.float64) + UNIX_EPOCH


def _years(values: Floats) -> Ints:
    return _months(values) // 12 + 1970


def in_one_run_of_years(values: Floats, texts: Texts, known: Floats) -> Floats:
    """Years of two digits that run on from 29 to 30 stay together, where Excel's rule would put them a century apart.

    `known` are the dates that the column has already, which do not move.
    """
    every = np.concatenate([values, known]) if len(known) else values
    if not (every < _START_OF_1940).any() or not (every >= _START_OF_2020).any():
        return values
    rows = np.flatnonzero(matches(texts.str.contains(_SHORT_YEAR)) & np.isfinite(values))
    if not len(rows):
        return values
    years = _years(values[rows])
    if len(known := known[np.isfinite(known)]):
        low, high = _years(np.array([known.min(), known.max()])) + np.array([-10, 10])
        centuries = ((years < low) & (years + 100 <= high)).astype(np.int64) - ((years > high) & (years - 100 >= low))
    else:
        centuries = _centuries(years)
    months, moved = _months(values[rows]), values.copy()
    moved[rows] += _first_days(months + 1200 * centuries) - _first_days(months)
    return moved


def _centuries(years: Ints) -> Ints:
    """How many centuries each year moves, so that the century breaks in the widest gap between the years."""
    distinct = np.unique(years)
    gaps, across = np.diff(distinct), distinct[0] + 100 - distinct[-1]
    if across > 10 or gaps.max() < 3 * across:
        return np.zeros(len(years), np.int64)
    last = distinct[np.argmax(gaps)]
    return np.where(years <= last, 1, 0) if last < 1960 else np.where(years > last, -1, 0)


def day_for_month(values: Floats) -> Floats:
    """Each date with its day and month exchanged; NaN where the day is past 12."""
    known = np.nan_to_num(values)
    months = _months(known)
    day, time = np.divmod(known - _first_days(months), 1)
    swapped = _first_days(months - months % 12 + day.astype(np.int64)) + months % 12 + time
    return np.where((day < 12) & np.isfinite(values), swapped, np.nan)


def half_swapped(values: Floats, texts: Texts) -> Flags:
    """Given 08/03/2024 in the other order, Excel stores August 3, and leaves 13/03/2024 as text."""
    stored = matches(texts.str.contains(YEAR_FIRST)) & np.isfinite(values)
    if not stored.any():
        return stored
    left = matches(texts.str.contains(r"^[0-9]{1,2}[-/.][0-9]{1,2}[-/.][0-9]{2}")) & np.isfinite(values)
    swapped = day_for_month(values)
    if not left.any() or np.isnan(swapped[stored]).any() or np.isfinite(swapped[left]).any():
        return np.zeros(len(values), bool)
    as_stored, mended = (
        np.abs(np.diff(days[stored | left])).sum() for days in (values, np.where(stored, swapped, values))
    )
    flags: Flags = stored & (swapped != values) & (2 * as_stored > mended)
    return flags
