"""The periods to forecast, as rows of the table."""

from dataclasses import replace

import numpy as np

from engine.arrays import Flags, Floats, Ints
from engine.data.calendar.closures import closed_dates
from engine.data.calendar.periods import Calendar, whole_days
from engine.data.calendar.recognise import calendar_of
from engine.data.calendar.spelling import dated_like
from engine.data.column import Column
from engine.data.computed_columns import recomputed
from engine.data.formula.syntax import inputs
from engine.data.table import Table
from engine.model.spec import ModelSpec
from engine.model.terms.basis import Basis, blanks
from engine.model.terms.category import BlankMark, Category
from engine.problems import Refusal

_LONGEST_BREAK = 31
"""The days by which a history's rows may begin before its first figure, or end after its last."""


def table_with_future(table: Table, spec: ModelSpec) -> Table:
    """What `Analysis.table` will be, without the fit. The table itself, where there is no period to add."""
    time, target = table.find(spec.time), table.find(spec.target)
    if not spec.periods or time is None or target is None or time is target or target.kind != "number":
        return table
    try:
        return with_future(table, spec, series_calendar(table, time, target))[0]
    except Refusal:
        return table


def series_calendar(table: Table, time: Column, target: Column) -> Calendar:
    """With its closed dates. An excluded row still shows that its date was open."""
    calendar = calendar_of(table, time.id, used := table.active & target.present)
    if calendar.frequency != "day":
        return calendar
    rows = time.present & (table.passing if table.filter else True)
    days, own = whole_days(time.values[rows]), whole_days(time.values[used & time.present])
    near = (own.min() - _LONGEST_BREAK <= days) & (days <= own.max() + _LONGEST_BREAK)
    first, last = days[near].min(), days[near & ~blanks(target)[rows]].max()
    figures = days[target.present[rows]]
    return replace(calendar, closed_dates=closed_dates(calendar, figures, first, last))


def with_future(table: Table, spec: ModelSpec, calendar: Calendar) -> tuple[Table, Floats, Ints]:
    """The table with a row for each period to forecast, each row's period, and the rows to forecast by date."""
    assert spec.time is not None and spec.target is not None
    periods, target = calendar.numbers(table.column(spec.time).values), table.column(spec.target)
    last = int(np.nanmax(periods[table.active & target.present]))
    ahead = table.active & blanks(target) & (periods > last)
    if spec.periods is not None:
        wanted = calendar.following(last, spec.periods)
        ahead &= periods <= wanted.max(initial=last)
        if len(lacking := wanted[~np.isin(wanted, periods[ahead])]):
            table = _followed_by(table, spec.time, spec.target, calendar.values(lacking))
            periods, ahead = np.append(periods, lacking), np.append(ahead, np.ones(len(lacking), bool))
    rows = np.flatnonzero(ahead)
    return table, periods, rows[np.argsort(periods[rows], kind="stable")]


def _followed_by(table: Table, time: int, target: int, dates: Floats) -> Table:
    """The new rows are blank, but for what is computed and what the filter holds to one value, such as the shop."""
    rows, active = table.blank_rows(len(dates)), np.flatnonzero(table.active)
    for column in table.columns if table.filter else ():
        if column.name in inputs(table.filter) and column.id != target and _is_constant(column.take(active)):
            rows = rows.with_column(column.take(np.full(len(dates), active[0])))
    dated = dated_like(table.column(time), dates)
    whole = table.followed_by(rows.with_column(dated))
    if any(column.formula for column in table.columns):
        given = [whole.column(time), whole.column(target)]
        for column in given:
            whole = whole.with_column(replace(column, formula=""))
        whole = recomputed(whole)
        for column in given:
            whole = whole.with_column(column)
    return replace(whole, future_from=int(rows.row_ids[0]) if table.future_from is None else table.future_from)


def _is_constant(column: Column) -> bool:
    return len(column.levels[1]) == 1 if column.kind == "text" else bool(np.ptp(column.values) == 0)


def counting_periods(basis: Basis, calendar: Calendar, periods: Floats, readable: Flags) -> Basis:
    """With its lag in periods. Of the `readable` rows that share a period, the last is read.

    A lag that falls on a closed date reads the period before the break.
    """
    if not basis.lag:
        return basis
    rows = np.flatnonzero(readable & ~np.isnan(periods))
    rows = np.append(-1, rows[np.argsort(periods[rows], kind="stable")])
    dated = np.append(-np.inf, periods[rows[1:]])
    wanted = periods - basis.lag
    while (closed := calendar.on_closed_date(calendar.days(np.nan_to_num(wanted).astype(np.int64)))).any():
        wanted -= closed
    places = np.searchsorted(dated, wanted, "right") - 1
    return replace(basis, earlier=np.where(dated[places] == wanted, rows[places], -1))


def needs_value(basis: Basis) -> bool:
    """In a row to forecast. Nothing is filled in there, but a blank may be a level of its own."""
    return not (isinstance(basis, BlankMark) or (isinstance(basis, Category) and None in basis.contents))


def not_given(basis: Basis, column: Column) -> Flags:
    """The rows for which the user has yet to give this input."""
    return basis.lagged(~column.present & needs_value(basis), True)
