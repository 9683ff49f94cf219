"""New dates, written as a column's own are."""

from dataclasses import replace

import numpy as np

from engine.arrays import Floats
from engine.data.calendar.periods import whole_days
from engine.data.column import Column, as_texts
from engine.data.parse.eras import ERAS

_PATTERNS = (
    *("{y}-{m}", "{y}/{m}", "{y}年{m}月", "{y}/{m}/{d}", "{y}.{m}.{d}", "{y}年{m}月{d}日"),
    *("{d}/{m}/{y}", "{m}/{d}/{y}", "{d}.{m}.{y}", "{d}-{m}-{y}"),
    *("令和{r}年{m}月", "令和{r}年{m}月{d}日", "R{r}.{m}.{d}"),
)
_COMPARED = 40
_REIWA_2 = 43831
"""1 January 2020. Earlier cells are of another era, or of its first year, which has no number."""


def dated_like(column: Column, values: Floats) -> Column:
    """Cells with these values. They are written plainly unless one pattern gives the column's last cells."""
    cells = replace(column, values=values, typed=None, formula="")
    if column.kind != "date" or column.typed is None:
        return cells
    known = column.take(np.flatnonzero(column.present)[-_COMPARED:])
    if known.count and known.text(-1).startswith(("令和", "R")):
        known = known.take(np.flatnonzero(known.values >= min(_REIWA_2, known.values[-1])))
    texts = known.listed()
    if texts == replace(known, typed=None).listed():
        return cells
    for pattern in _PATTERNS:
        if column.convention.date_order == "mdy" and pattern.startswith("{d}"):
            continue
        for digits in (2, 1):
            if _written(pattern, digits, known.values) == texts:
                return replace(cells, typed=as_texts(_written(pattern, digits, values)))
    return cells


def _written(pattern: str, digits: int, values: Floats) -> list[str]:
    dates = (text.rsplit("-", 2) for text in whole_days(values).astype("datetime64[D]").astype(str).tolist())
    return [
        pattern.format(y=y, r=int(y) - ERAS["令和"], m=m.lstrip("0").zfill(digits), d=d.lstrip("0").zfill(digits))
        for y, m, d in dates
    ]
