"""Recognising a table whose periods run across the columns, or whose years and months stand in two columns."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from engine.data.column import Column
from engine.data.limits import MOST_COLUMNS
from engine.data.parse.dates import is_date, serial
from engine.data.parse.months import month_of
from engine.data.parse.periods import YEAR_NAME, Period, is_part_of_year, is_year, periods_of
from engine.data.table import Reshape, Table
from engine.problems import Problem
from engine.text.option_names import with_options
from engine.text.translation import _

LAYOUT_CODES = PERIODS_ACROSS, YEAR_AND_MONTH = "periods_across", "year_and_month"
_SAMPLE_ROWS = 60
_LEADING_COLUMNS = 4
"""Years and months are looked for in so many of the first columns."""


@dataclass(frozen=True)
class Across:
    """The columns that are named for periods."""

    columns: list[Column]
    periods: list[Period]
    """Empty if the names are whole dates."""
    labels: list[Column]
    """The columns before them."""

    @property
    def is_yearless(self) -> bool:
        return bool(self.periods) and not any(period.year for period in self.periods)

    @property
    def is_yearly(self) -> bool:
        return bool(self.periods) and all(map(is_year, self.periods))


def find_across(table: Table) -> Across | None:
    """Of months, quarters and years side by side, the shortest are the data, and the others their totals."""
    names = table.names
    periods = periods_of(names, names[0] if names else "")
    found = [(index, period) for index, period in enumerate(periods) if period]
    months = [(index, period) for index, period in found if period.month]
    dates = [index for index, name in enumerate(names) if _is_whole_date(name)]
    if len(dates) > len(months) and any(periods[index] is None for index in dates):
        chosen, kept = dates, []
    else:
        shortest = months or [(index, period) for index, period in found if period.quarter] or found
        chosen, kept = [index for index, _period in shortest], [period for _index, period in shortest]
    if len(chosen) < 2 or not len(table):
        return None
    across = Across([table.columns[index] for index in chosen], kept, list(table.columns[: chosen[0]]))
    corner = periods[0]
    if across.is_yearless and corner and is_year(corner) and grid_side(across) is None:
        first = corner._replace(month=kept[0].month, quarter=kept[0].quarter)
        return replace(across, periods=[first, *kept[1:]])
    return across


def _is_whole_date(name: str) -> bool:
    return is_date(name) or month_of(name) > 0 or (len(name) in (6, 8) and name.isdecimal() and serial(name) > 0)


def grid_side(across: Across) -> Column | None:
    """The column of years beside months across, or of months beside years across."""
    if not (across.is_yearless or across.is_yearly):
        return None
    holds = _holds_years if across.is_yearless else _holds_months
    if across.is_yearless and all(period.needs_context for period in across.periods) and len(across.periods) != 12:
        return None
    return next(filter(holds, across.labels[:_LEADING_COLUMNS]), None)


def _sample(column: Column) -> list[Period | None]:
    return periods_of([cell for cell in column.head(_SAMPLE_ROWS).listed() if cell], column.name)


def _holds_years(column: Column) -> bool:
    """Totals and ratios may stand among them."""
    periods = _sample(column)
    years = [period for period in periods if period and is_year(period)]
    is_clear = YEAR_NAME.search(column.name) or not all(period.needs_context for period in years)
    return bool(years and is_clear) and 2 * len(years) >= len(periods)


def _holds_months(column: Column) -> bool:
    periods = _sample(column)
    parts = [period for period in periods if period and is_part_of_year(period) and not period.needs_context]
    return len(parts) > 1 and 2 * len(parts) > len(periods)


def find_year_and_month(table: Table) -> tuple[Column, Column] | None:
    leading = table.columns[:_LEADING_COLUMNS]
    months = next(filter(_holds_months, leading), None)
    years = months and next((column for column in leading if _names_years(column)), None)
    return None if months is None or years is None else (years, months)


def _names_years(column: Column) -> bool:
    """Sales of 1,900 to 2,099 beside the months are no years."""
    is_amount = column.kind == "number" and column.typed is None and column.present[:_SAMPLE_ROWS].all()
    return (not is_amount or bool(YEAR_NAME.search(column.name))) and _holds_years(column)


def fitting_reshape(table: Table) -> Reshape | None:
    """The way to give this table one row for each period, with its date."""
    if across := find_across(table):
        return "transpose" if grid_side(across) is None else "stack"
    return "dates" if find_year_and_month(table) else None


def on_periods(table: Table) -> Iterator[Problem]:
    """Points a layout out only where little else could be meant."""
    across = find_across(table)
    if across and grid_side(across) is not None and _is_most_of(table, across):
        message = with_options(
            _("This is a grid of years by months or quarters. Reshape it into dated rows (--reshape stack).")
        )
        yield Problem(PERIODS_ACROSS, message)
    elif across and len(table) < MOST_COLUMNS and _is_series(across, table.names) and _is_most_of(table, across):
        message = with_options(
            _("The periods run across the columns. Reshape them into dated rows (--reshape transpose).")
        )
        yield Problem(PERIODS_ACROSS, message)
    elif not across and _may_lack_dates(table) and (pair := find_year_and_month(table)):
        year, month = pair
        message = with_options(_("“{year}” and “{month}” can be joined into dates (--reshape dates)."))
        yield Problem(YEAR_AND_MONTH, message.format(year=year.name, month=month.name), (year.name, month.name), "note")


def _may_lack_dates(table: Table) -> bool:
    """Plain numbers for year and month, in every row, serve well as they are."""
    leading = [column.head(_SAMPLE_ROWS) for column in table.columns[:_LEADING_COLUMNS]]
    has_dates = any(column.kind == "date" and not YEAR_NAME.search(column.name) for column in leading)
    return not has_dates and any(column.kind == "text" or column.count < len(column) for column in leading)


def _is_most_of(table: Table, across: Across) -> bool:
    others = sum(column.kind == "number" for column in table.columns) - len(across.columns)
    return len(across.columns) >= others and any(column.kind == "number" for column in across.columns)


def _is_series(across: Across, names: Sequence[str]) -> bool:
    """Not questions Q1 to Q4, samples T1 to T9, or wavelengths of 1700 to 2400."""
    periods = across.periods
    if len(across.columns) < 3 or (periods and all(period.needs_context for period in periods)):
        return False
    if across.is_yearless:
        return all(period.month for period in periods) and len(set(np.diff([p.month for p in periods]) % 12)) == 1
    if across.is_yearly:
        steps, own = np.diff([period.year for period in periods]), {column.name for column in across.columns}
        return bool((steps > 0).all() or (steps < 0).all()) and all(name in own for name in names if name.isdecimal())
    return True
