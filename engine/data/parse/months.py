"""Months written 2024.4, R6.4 or Apr-24. Alone, such a cell could as well be a number, a code or a day."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence
from math import nan

import numpy as np

from engine.arrays import Flags, Floats, Ints
from engine.data.parse.eras import ERAS, MONTHS, full_year
from engine.data.parse.month_numbers import first_day
from engine.data.parse.numbers import is_number

MONTH_NAME = re.compile("month|yyyymm|^ym$|月$|月度|月次", re.IGNORECASE)
JANUARY_OR_OCTOBER = re.compile(r"[0-9]{4}[.,]1")
"""A spreadsheet takes 2024.10 for a number, and drops its zero."""

_SHORT_NAMES = [name[:3] for name in MONTHS]
_DOTTED = re.compile(rf"(?:({'|'.join(ERAS)})([0-9]{{1,2}})|((?:19|20)[0-9]{{2}}))[.,/](0?[1-9]|1[0-2])")
_ABBREVIATED = re.compile(rf"({'|'.join(_SHORT_NAMES)})-([0-9]{{2}})")


def month_of(text: str) -> float:
    """Counted from January of the year 0; NaN if the text is no month."""
    text = unicodedata.normalize("NFKC", text).lower()
    if parts := _DOTTED.fullmatch(text):
        return 12 * (ERAS[parts[1]] + int(parts[2]) if parts[1] else int(parts[3])) + int(parts[4]) - 1
    if parts := _ABBREVIATED.fullmatch(text):
        return 12 * full_year(parts[2]) + _SHORT_NAMES.index(parts[1])
    return nan


def are_months(name: str, cells: Sequence[str]) -> bool:
    """Whether a column's name, or the way that its cells follow one another, shows that they are months."""
    known = {cell: month for cell in dict.fromkeys(cells) if (month := month_of(cell)) == month}
    others = [cell for cell in cells if cell not in known]
    if not known or 4 * len(others) > len(cells) or any(map(is_number, others)):
        return False
    if MONTH_NAME.search(name):
        return True
    if all(re.fullmatch(r".+[.,][0-9]", cell) for cell in known):  # Tenths, quarters, or sizes such as M2.5.
        return False
    months = np.array([month for cell, month in known.items() if not JANUARY_OR_OCTOBER.fullmatch(cell)])
    every_season = len(set(months % 12)) >= 10 and np.ptp(months) >= 12 and all("-" not in cell for cell in known)
    steps = (np.diff(months) + 600) % 1200 - 600  # Jan-30 follows Dec-29.
    steady = max(np.count_nonzero(np.isin(way * steps, (1, 2, 3))) for way in (1, -1))
    return bool(every_season or (len(known) > 3 and steady > 0.8 * len(steps) > 0))


def first_days(distinct: Sequence[str], places: Ints) -> Floats:
    """In days from 1970, for cells given as places in `distinct`. NaN for no month, or for one of two."""
    months = np.array([month_of(text) for text in distinct], float)[places]
    if not any(re.fullmatch(r"[0-9]{4}[.,]10", text) for text in distinct):
        short = np.array([bool(JANUARY_OR_OCTOBER.fullmatch(text)) for text in distinct])[places]
        if any(re.fullmatch(r"[0-9]{4}[.,]0[1-9]", text) for text in distinct):
            months[short] += 9
        elif short.any() and (months % 12 >= 8).any():
            known = months == months
            months[known] = _resolved_by_order(months[known], short[known])
    days = first_day(np.nan_to_num(months).astype(np.int64) - 12 * 1970)
    return np.where(np.isnan(months), nan, days)


def _resolved_by_order(months: Floats, short: Flags) -> Floats:
    """Each January that may be October becomes whichever keeps the whole column in order, if either does."""
    starts = np.flatnonzero(np.diff(months, prepend=nan) != 0)
    for way in (1, -1):
        runs, open_ = months[starts][::way], short[starts][::way]
        before, after = np.append(-np.inf, runs[:-1]), np.append(runs[1:], np.inf)
        runs = runs + 9 * (open_ & ((before > runs) | (after == runs + 10)))
        if (np.diff(runs) > 0).all():
            return np.repeat(runs[::way], np.diff(starts, append=len(months)))
    return np.where(short, nan, months)
