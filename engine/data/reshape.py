"""Turning a table into one row for each period, with its date first."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from engine.arrays import Flags, Floats, Ints
from engine.data.column import Column, Convention, DateOrder, as_texts, plain_texts
from engine.data.fill import filled_from_above
from engine.data.limits import check_shape
from engine.data.parse.cells import parse_column
from engine.data.parse.missing_codes import without_codes
from engine.data.parse.periods import (
    Months,
    Period,
    column_periods,
    dates_of,
    first_months,
    is_part_of_year,
    is_year,
    months_in_sequence,
)
from engine.data.period_layout import Across, find_across, find_year_and_month, grid_side
from engine.data.read.layout.names import unique_names
from engine.data.roles import with_roles
from engine.data.table import Reshape, Table
from engine.problems import Problem, Refusal
from engine.progress import checkpoint
from engine.text.format import listing, quoted
from engine.text.option_names import with_options
from engine.text.translation import _

CANNOT_RESHAPE = "cannot_reshape"


@dataclass(frozen=True)
class _Result:
    table: Table
    months: Months | None
    left_out: Sequence[str] = ()


def reshaped(
    table: Table, how: Reshape, date_order: DateOrder | None = None, pair: Sequence[Column] = ()
) -> tuple[Table, Problem]:
    """The new table, whose new columns have ids that the old one does not use; and a note of what was done."""
    if how == "dates":
        result = _with_dates(table, pair)
    elif (across := find_across(table)) is None:
        raise no_periods()
    else:
        result = _stacked(table, across) if how == "stack" else _transposed(table, across, date_order)
    return result.table, _note(result)


def no_periods() -> Refusal:
    message = _("There is nothing to reshape: the column names are not months, quarters, years or dates.")
    return Refusal(CANNOT_RESHAPE, message)


def _transposed(table: Table, across: Across, date_order: DateOrder | None) -> _Result:
    labels = [column for column in across.labels if column.kind == "text"] or across.labels[:1]
    names, used = _row_names(labels, len(table))
    rows = np.flatnonzero(table.included & _any_filled(across.columns))
    if not len(rows):
        raise no_periods()
    check_shape(len(across.columns), len(rows) + 1)
    names = [label or new_names(table).value for label in names]
    name, headings, months = new_names(table).date, as_texts([column.name for column in across.columns]), None
    if across.is_yearless:
        dates = Column(0, new_names(table).period, np.full(len(headings), np.nan), headings, "text")
    elif across.periods:
        months = months_in_sequence(across.periods, np.arange(len(headings)))
        dates = Column(0, name, months.days, kind="date")
    else:
        dates = parse_column(name, headings, "date", Convention(date_order=date_order))
        dates = dates if dates.doubt or dates.count < len(dates) else replace(dates, typed=None)
    order = np.arange(len(dates)) if dates.doubt else np.argsort(dates.values, kind="stable")
    _check_distinct(dates.values[order])
    cells = _Cells(across.columns)
    columns = [cells.column(names[row], np.full(len(order), row), order) for row in rows.tolist()]
    left_out = _other_columns(table, [*used, *across.columns]) + [names[row] for row in np.flatnonzero(~table.included)]
    return _Result(_new_table(table, [dates.take(order), *columns]), months, left_out)


def _stacked(table: Table, across: Across) -> _Result:
    if (side := grid_side(across)) is None:
        message = with_options(
            _("This is no grid of years by months or quarters. Try transposing it (--reshape transpose).")
        )
        raise Refusal(CANNOT_RESHAPE, message)
    others = [column for column in across.labels if column.kind == "text" and column is not side]
    side_cells = filled_from_above(side) if others else side
    periods, places = column_periods(side_cells)
    fits = is_year if across.is_yearless else is_part_of_year
    has_months = any(period and period.month for period in periods)
    usable = [fits(period) and not (has_months and period and period.quarter) for period in periods]
    filled = _any_filled(across.columns)
    kept = np.array([*usable, False])[places] & table.included & (filled | side.filled)
    rows, width = np.flatnonzero(kept), len(across.columns)
    if not len(rows):
        raise no_periods()

    # Rows of one period are different items, such as sales and customers, each of which gets a column.
    distinct, place_of = np.unique(places[rows], return_inverse=True)
    down = [periods[place] or Period() for place in distinct]
    years, parts = (down, across.periods) if across.is_yearless else (across.periods, down)
    year_of, part_of = np.divmod(np.arange(len(years) * len(parts)), len(parts))
    months = first_months(years, parts, year_of, part_of)
    order = np.argsort(months.numbers, kind="stable")
    _check_distinct(months.days[order])
    down_of, across_of = (year_of[order], part_of[order]) if across.is_yearless else (part_of[order], year_of[order])
    others = others if len(distinct) < len(rows) else []
    names = _joined(others) if others else [new_names(table).value] * len(table)
    row_of: dict[str, Ints] = {}
    for row, place in zip(rows.tolist(), place_of.tolist(), strict=True):
        item = row_of.setdefault(names[row], np.full(len(distinct), -1))
        if item[place] >= 0:
            raise _repeated(side_cells.text(row))
        item[place] = row
    check_shape(len(distinct) * width, len(row_of) + 1)
    cells = _Cells(across.columns)
    columns = [cells.column(name, item[down_of], across_of) for name, item in row_of.items()]

    # Blank months before the first value are no data. Those after the last are there to be forecast.
    first = int(np.argmax(_any_filled(columns)))
    new = _new_table(table, [Column(0, new_names(table).date, months.days[order], kind="date"), *columns])
    labels = side.listed()
    left_out = _other_columns(table, [side, *others, *across.columns])
    left_out += [labels[row] or f"#{row + 1}" for row in np.flatnonzero(filled & ~kept)]
    return _Result(new.part(slice(first, None)), months, left_out)


def _with_dates(table: Table, named: Sequence[Column]) -> _Result:
    if not (pair := named or find_year_and_month(table)):
        raise Refusal(CANNOT_RESHAPE, _("There is no column of years beside a column of months or quarters."))
    days, months = dates_of(*pair)
    if months is None:
        days, months = dates_of(pair[1], pair[0])
    if months is None:
        message = _("“{year}” and “{month}” are not a column of years and one of months or quarters.")
        names = pair[0].name, pair[1].name
        raise Refusal(CANNOT_RESHAPE, message.format(year=names[0], month=names[1]), names)
    name = unique_names([*table.names, new_names(table).date])[-1]
    return _Result(replace(table, columns=(Column(table.free_id, name, days, kind="date"), *table.columns)), months)


class _Cells:
    """The cells under the periods, from which the new columns are picked."""

    def __init__(self, columns: Sequence[Column]) -> None:
        marks = {column.convention.decimal for column in columns}
        is_open = any(column.doubt for column in columns)
        missing = {code for column in columns for code in column.convention.missing_codes}
        real = {code for column in columns for code in column.convention.real_codes} - missing
        self._convention = Convention(
            "," if "," in marks else None if is_open else ".",
            missing_codes=tuple(sorted(missing)),
            real_codes=tuple(sorted(real)),
        )
        blank = columns[0].blank(1)
        self._columns = [replace(column, convention=self._convention).followed_by(blank) for column in columns]
        self._values = np.column_stack([column.values for column in self._columns])
        self._typed = np.column_stack([_typed(column) for column in self._columns])
        self._is_read = np.column_stack([_is_read(column) for column in self._columns])

    def column(self, name: str, rows: Ints, places: Ints) -> Column:
        """The row −1 is blank. A cell that was unreadable among other rows' units is read again among its own."""
        checkpoint()
        typed = self._typed[rows, places].tolist()
        texts = as_texts(typed) if any(typed) else None
        column = Column(0, name, self._values[rows, places], texts, convention=self._convention)
        if self._is_read[rows, places].all():
            return without_codes(column)
        return parse_column(name, column.texts(), convention=self._convention)


def _typed(column: Column) -> np.ndarray[tuple[int, ...], np.dtype[np.object_]]:
    texts = column.typed if column.kind == "number" else column.texts()
    return np.full(len(column), None) if texts is None else np.array(texts.to_list(), object)


def _is_read(column: Column) -> Flags:
    return ~column.filled | (column.present & (column.kind == "number" and not column.doubt))


def _any_filled(columns: Sequence[Column]) -> Flags:
    flags: Flags = np.logical_or.reduce([column.filled for column in columns])
    return flags


def _row_names(labels: Sequence[Column], length: int) -> tuple[list[str], Sequence[Column]]:
    """From as few of the label columns as tell the rows apart; and those columns."""
    names = [""] * length
    for count in range(1, len(labels) + 1):
        names = _joined(labels[:count])
        if len(set(names)) == length:
            return names, labels[:count]
    return names, labels


def _joined(labels: Sequence[Column]) -> list[str]:
    """A group's label, such as the shop's, is written once for its rows."""
    outer = [filled_from_above(column) for column in labels[:-1]]
    cells = [column.listed() for column in (*outer, labels[-1])]
    return [" ".join(" ".join(parts).split()) for parts in zip(*cells, strict=True)]


@dataclass(frozen=True)
class NewNames:
    date: str = "date"
    value: str = "value"
    period: str = "period"
    count: str = "count"


def new_names(table: Table) -> NewNames:
    """For the columns that reshaping adds. In the table's language, so that a script works in any locale."""
    is_japanese = any(re.search("[ぁ-ヿ一-鿿]", name) for name in table.names)
    return NewNames("日付", "値", "期間", "件数") if is_japanese else NewNames()


def _other_columns(table: Table, used: Sequence[Column]) -> list[str]:
    ids = {column.id for column in used}
    return [column.name for column in table.columns if column.id not in ids and column.filled.any()]


def _check_distinct(days: Floats) -> None:
    if len(repeats := days[1:][np.diff(days) == 0]):
        raise _repeated(plain_texts(repeats[:1], "date", Convention())[0])


def _repeated(period: str) -> Refusal:
    message = _("The table was not reshaped: it has “{period}” twice. Correct or delete one of them.")
    return Refusal(CANNOT_RESHAPE, message.format(period=period))


def _new_table(old: Table, columns: Sequence[Column]) -> Table:
    names, first = unique_names([column.name for column in columns]), old.free_id
    table = Table.of(with_roles([replace(c, name=name) for c, name in zip(columns, names, strict=True)], names, True))
    return replace(table, columns=tuple(replace(column, id=first + column.id) for column in table.columns))


def _note(result: _Result) -> Problem:
    dates = result.table.columns[0]
    if dates.kind != "date":
        texts = [_("The periods are now rows. For dates, put the year in the first period's name before reshaping.")]
    elif dates.doubt or not dates.count:
        texts = [_("The periods are now rows.")]
    else:
        ends = plain_texts(np.array([np.nanmin(dates.values), np.nanmax(dates.values)]), "date", Convention())
        texts = [_("The rows are now dated, from {first} to {last}.").format(first=ends[0], last=ends[1])]
    months = result.months
    if months and months.year_start > 1:
        texts.append(_("A year is taken to start in month {month}.").format(month=months.year_start))
    if months and months.fy_named_for:
        example = {"start": "2023/24", "end": "2022/23"}[months.fy_named_for]
        message = _("FY2023 is taken for {years}. If yours is not, write the years in that form before reshaping.")
        texts.append(message.format(years=example))
    if result.left_out:
        texts.append(_("Left out {names}.").format(names=listing(quoted(result.left_out))))
    return Problem("reshaped", " ".join(texts), severity="warning" if months and months.fy_named_for else "note")
