"""A year that a file writes once for the months that follow it: over the header, or in a column's first cell."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from engine.data.column import Column, Convention, as_texts
from engine.data.parse.cells import parse_column
from engine.data.parse.periods import Period, column_periods, is_part_of_year, is_year, months_in_sequence, periods_of
from engine.data.read.layout.header import Header
from engine.data.read.layout.line import Line
from engine.data.read.notes import note
from engine.problems import Problem
from engine.text.format import listing, quoted
from engine.text.translation import _

_YEAR_IN_TITLE = re.compile(
    r"(?i)(?:(?:令和|平成|\b[RH])\s?(?:\d{1,2}|元)|(?<!\d)\d{4})年度?(?!\s?\d)"
    r"|\d{4}年\d{1,2}月期|\bFY ?\d{2}(?:\d\d)?(?:[-/]\d+)?"
    r"|(?<![-/.\w])(?:19|20)\d\d(?:[-/]\d\d(?:\d\d)?)?(?![-/.\w])"
)
_NUMBERED_MONTH = re.compile(r"(?:(?:19|20)[0-9]{2}\.?)?(?:0?[1-9]|1[0-2])")
_DATE_OF_WRITING = re.compile(r"(?i)作成|更新|出力|現在|print|export|creat|updat|as of|©|\b\d{1,2}(,| [a-z]+,?) \d{4}")


def row_of_numbered_months(lines: Sequence[Line]) -> int | None:
    """The header row, counted from 1, if it would pass for data: 4, 5, 6… under their years, or 202204, 202205…"""
    for row, line in enumerate(lines[:12]):
        places = [index for index, cell in enumerate(line.cells[:60]) if _NUMBERED_MONTH.fullmatch(cell)]
        if len(places) < 6:
            continue
        cells = [line.cells[index] for index in places]
        over = [above.cells[index] for above in lines[:row] for index in places if above.cells[index]]
        if all(len(cell) < 3 for cell in cells):
            is_run = bool(over) and (np.diff(list(map(int, cells))) % 12 == 1).all()
        else:
            is_run = np.isin(np.diff(parse_column("", as_texts(cells), "date").values), range(28, 32)).all()
        return row + 1 if is_run and all(map(is_year, periods_of(over))) else None
    return None


def with_years_above(names: list[str], lines: Sequence[Line], header: Header) -> list[str]:
    """Months take their year from a row above them, or a title, unless the rows name years. It joins the first name."""
    above, below = ([line.cells for line in part] for part in (lines[: header.main or 0], lines[header.start :][:3]))
    periods = periods_of(names) if any(map(any, above)) else []
    months = [index for index, p in enumerate(periods) if is_part_of_year(p)]
    if len(months) < 3 or any(period and period.year for period in periods):
        return names
    if any(map(is_year, periods_of([cell for row in below for cell in row[: min(months[0], 2)]]))):
        return names
    for row in reversed(above):
        years = {index: row[index] for index in months if is_year(periods_of([row[index]])[0])}
        if years:
            firsts = {year: index for index, year in reversed(years.items())}
            start = {months[0]: next(iter(firsts))} if len(firsts) == 1 else {i: year for year, i in firsts.items()}
            return [f"{start[index]} {name}" if index in start else name for index, name in enumerate(names)]
    titles = [cell for row in above for cell in row if not _DATE_OF_WRITING.search(cell)]
    found = {year for title in titles for year in _YEAR_IN_TITLE.findall(title) if is_year(periods_of([year])[0])}
    if len(found) != 1 or any(period and period.needs_context for period in periods):
        return names
    return [f"{min(found)} {name}" if index == months[0] else name for index, name in enumerate(names)]


def with_years_carried(columns: list[Column], given: Collection[str]) -> tuple[list[Column], list[Problem]]:
    """Columns such as 2022年4月, 5月, 6月 as dates, except those whose type is `given`."""
    read = [column if column.kind == "number" or column.name in given else _carried(column) for column in columns]
    names = [new.name for new, old in zip(read, columns, strict=True) if new is not old]
    message = _("Read {names} as dates: a month without a year follows the one above it.")
    return read, [note("converted", message.format(names=listing(quoted(names))), names)] if names else []


def _carried(column: Column) -> Column:
    head = periods_of([cell for cell in column.head(4).listed() if cell])
    if not (head and all(map(_is_month, head)) and not is_part_of_year(head[0]) and any(map(is_part_of_year, head))):
        return column
    periods, places = column_periods(column)
    if not all(map(_is_month, periods)):
        return column
    filled = places >= 0
    months = months_in_sequence([period for period in periods if period], places[filled])
    yearless = np.array(list(map(is_part_of_year, periods)))[places[filled]]
    if (np.abs(np.diff(months.numbers))[yearless[1:]] > 3).any():
        return column
    values = np.full(len(column), np.nan)
    values[filled] = months.days
    return replace(column, values=values, typed=None, kind="date", convention=Convention(), doubt=None, role="data")


def _is_month(period: Period | None) -> bool:
    return period is not None and not is_year(period) and not period.needs_context
