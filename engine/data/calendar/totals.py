"""Totalling dated rows, such as receipts, into one row for each period."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.arrays import Flags, Floats, Ints
from engine.data.calendar.combining import usual_combining
from engine.data.calendar.coverage import has_rows_missing, short_days
from engine.data.calendar.periods import MONTHS_IN, Calendar, count_of, weekday_of
from engine.data.calendar.recognise import check_span, check_time, regular_calendar
from engine.data.column import UNIX_EPOCH, Column, Convention
from engine.data.parse.cells import doubt_of
from engine.data.table import Combining, Frequency, Table
from engine.problems import Problem, Refusal
from engine.progress import checkpoint
from engine.text.format import listing, quoted
from engine.text.translation import _, ngettext

_MONDAY = 4
"""1970-01-05."""
_FEW_ROWS = 5
"""With fewer receipts to a period than this, a period without any is likelier chance than a closure."""


@dataclass(frozen=True, eq=False)
class _Dates:
    """The rows to total, grouped by date."""

    rows: Ints
    moments: Floats
    day_of: Ints
    """Each row's place among `days`."""
    days: Ints
    counts: Ints

    @classmethod
    def of(cls, time: Column, rows: Ints) -> _Dates:
        moments = time.values[rows]
        distinct, day_of, counts = np.unique(np.floor(moments + 1e-9), return_inverse=True, return_counts=True)
        check_span(time, distinct)
        return cls(
            rows, moments, day_of, Calendar("year", 0, plain_years=time.kind == "number").days_of(distinct), counts
        )

    @cached_property
    def calendar(self) -> Calendar | None:
        return regular_calendar((self.days + UNIX_EPOCH).astype(float)) if len(self.days) > 1 else None

    @property
    def are_receipts(self) -> bool:
        """As against one row for each date, or for each shop and date."""
        if self.calendar is None:
            return True
        return self.calendar.frequency == "day" and np.bincount(self.counts).max() < 0.7 * len(self.counts)

    def periods(self, every: Frequency) -> Calendar:
        """Weeks start on Monday. Dates that are already as far apart as that are kept."""
        asked = Calendar(every, _MONDAY if every == "week" else 0)
        is_kept = self.calendar and self.calendar.frequency != "day" and self.calendar.per_year <= asked.per_year
        return Calendar("day", 0) if is_kept else asked

    def whole(self, periods: Calendar) -> tuple[int, int]:
        """The first and the last period that the rows cover from end to end."""
        ends = periods.numbers(periods.cells(self.days[[0, -1]])).astype(np.int64)
        starts, stops = periods.spans(ends)
        rests = np.arange(starts[0], self.days[0]), np.arange(self.days[-1] + 1, stops[1])
        is_daily = self.calendar is None or self.calendar.frequency == "day"
        first, last = (
            (short and (length < 8 or not is_daily)) or has_rows_missing(self.days, self.calendar, rest, length)
            for short, rest, length in zip(
                short_days(self.moments, self.day_of, self.counts), rests, (stops - starts).tolist(), strict=True
            )
        )
        return int(ends[0]) + first, int(ends[1]) - last


def totalled(
    table: Table, time: int, every: Frequency, chosen: Mapping[int, Combining], count_name: str
) -> tuple[Table, Problem]:
    """The included rows' totals, and a note of what was done.

    The dates come first, under a new id. The other columns keep theirs. Receipts are counted in a new column.
    """
    column = check_time(table.column(time))
    ways = usual_combining(table, time) | dict(chosen)
    for used in (column, *(c for c in table.columns if ways.get(c.id, "omit") != "omit")):
        if doubt := doubt_of(used):
            raise Refusal(doubt.code, doubt.message, doubt.columns)
    if not len(rows := np.flatnonzero(table.included & column.present)):
        raise _nothing_whole(column)
    dates = _Dates.of(column, rows)
    periods = dates.periods(every)
    number_of_day = periods.numbers(periods.cells(dates.days)).astype(np.int64)
    first, last = dates.whole(periods)
    numbers, zeros = _periods_with_rows(dates, periods, number_of_day, first, last)
    if not len(numbers):
        raise _nothing_whole(column)
    totals = _Totals(column, dates, periods, numbers, number_of_day)
    made = [Column(table.free_id, column.name, periods.values(numbers), kind="date")]
    if dates.are_receipts or not {"sum", "average"} & {*ways.values()}:
        made.append(Column(table.free_id + 1, count_name, totals.counts))
    others = [c for c in table.columns if c.id != time and c.count]
    kept = [cells for c in others if (cells := totals.combined(c, ways.get(c.id, "omit")))]
    new = Table((*made, *kept), np.arange(len(numbers)), np.zeros(len(numbers), bool))

    frequency = dates.calendar.frequency if dates.calendar and periods.frequency != every else every
    texts = [
        _("{rows:,} rows were totalled into {periods}.").format(
            rows=int(totals.counts.sum()), periods=count_of(len(numbers), frequency)
        ),
        *_on_columns(others, kept, ways),
        *_on_rows(table, column, [c for c in others if ways.get(c.id) == "sum"], rows),
        *_on_empty_periods(dates, periods, numbers, zeros),
    ]
    if cut := sorted({int(number) for number in number_of_day[[0, -1]] if not first <= number <= last}):
        texts.append(_("Left out as unfinished: {periods}.").format(periods=listing([*map(periods.label, cut)])))
    return new, Problem("totalled", " ".join(texts), severity="note")


def _nothing_whole(time: Column) -> Refusal:
    message = _("Nothing was totalled: the dates in “{name}” do not cover one whole period.")
    return Refusal("cannot_total", message.format(name=time.name), (time.name,))


def _periods_with_rows(
    dates: _Dates, periods: Calendar, number_of_day: Ints, first: int, last: int
) -> tuple[Ints, int]:
    """The periods that get a row, and how many of those have no receipts."""
    seen = np.unique(number_of_day[(number_of_day >= first) & (number_of_day <= last)])
    if not (dates.are_receipts and len(dates.rows) < _FEW_ROWS * len(seen)):
        return seen, 0
    numbers = np.union1d(seen, _open_periods(dates, periods, first, last))
    return numbers, len(numbers) - len(seen)


def _open_periods(dates: _Dates, periods: Calendar, first: int, last: int) -> Ints:
    numbers = np.arange(first, last + 1)
    closed = dates.calendar.closed if dates.calendar and periods.frequency == "day" else ()
    return numbers[~np.isin(weekday_of(periods.days(numbers)), closed)]


class _Totals:
    def __init__(self, time: Column, dates: _Dates, periods: Calendar, numbers: Ints, number_of_day: Ints) -> None:
        self._time, self._dates, self._periods, self._numbers = time, dates, periods, numbers
        self._place = np.where(np.isin(number_of_day, numbers), np.searchsorted(numbers, number_of_day), len(numbers))
        """Each date's row among the totals; one past the last for a date that is left out."""
        self.counts = self._by_period(dates.counts)

    def _by_period(self, of_days: Floats | Ints | Flags) -> Floats:
        return np.bincount(self._place, of_days, len(self._numbers) + 1)[:-1].astype(np.float64)

    def combined(self, column: Column, way: Combining) -> Column | None:
        checkpoint()
        if column.kind == "text":
            return self._shared_text(column)
        if way == "omit":
            return None
        dates = self._dates
        known = column.present[dates.rows]
        counts = np.bincount(dates.day_of, known)
        sums = np.bincount(dates.day_of, np.where(known, column.values[dates.rows], 0))
        days = self._by_period(counts > 0)
        if way == "average":  # Each day counts once, or a price would lean to the days on which it sold well.
            values = self._by_period(sums / np.maximum(counts, 1)) / np.where(days > 0, days, np.nan)
        else:
            values = np.where((days > 0) | (self.counts == 0), self._by_period(sums), np.nan)
            values[self._uncovered(known, counts > 0)] = np.nan
        # Sums of cents would show their binary rounding.
        values = np.array(
            [
                float(f"{value:.13g}") if value % 1 else value
                for value in np.where(np.isinf(values), np.nan, values).tolist()
            ]
        )
        convention, group = Convention(column.convention.decimal), "" if column.title == column.name else column.group
        return Column(column.id, column.name, values, convention=convention, group=group, unit=column.unit)

    def _uncovered(self, known: Flags, on_day: Flags) -> Flags:
        """The periods that a column stops short of, as sales do beside planned dates. Not for one seldom filled."""
        days = np.flatnonzero(on_day)
        if not len(days) or (on_day[0] and on_day[-1]) or len(days) < 0.9 * (days[-1] - days[0] + 1):
            return np.zeros(len(self._numbers), bool)
        first, last = _Dates.of(self._time, self._dates.rows[known]).whole(self._periods)
        return (self._numbers < first) | (self._numbers > last)

    def _shared_text(self, column: Column) -> Column | None:
        """Kept if all the rows of each period agree, as on the day's weather."""
        rows, place = self._dates.rows, self._place[self._dates.day_of]
        rows, place = rows[place < len(self._numbers)], place[place < len(self._numbers)]
        example = np.full(len(self._numbers), len(column))
        example[place] = rows
        texts = column.texts()
        for count in (1000, len(rows)):
            if not texts.gather(rows[:count]).eq_missing(texts.gather(example[place[:count]])).all():
                return None
        cells = column.followed_by(column.blank(1)).take(example)
        return Column(column.id, column.name, cells.values, cells.typed, "text", role=column.role)


def _on_columns(old: list[Column], kept: list[Column], ways: Mapping[int, Combining]) -> Iterator[str]:
    for message, names in (
        (_("Summed: {names}."), [c.name for c in kept if ways.get(c.id) == "sum"]),
        (_("Averaged: {names}."), [c.name for c in kept if ways.get(c.id) == "average"]),
    ):
        if names:
            yield message.format(names=listing(quoted(names)))
    if count := len(old) - len(kept):
        message = ngettext("{count:,} other column was left out.", "{count:,} other columns were left out.", count)
        yield message.format(count=count)


def _on_rows(table: Table, time: Column, summed: list[Column], rows: Ints) -> Iterator[str]:
    if table.filter:
        yield _("Only rows that meet the filter “{filter}” were totalled.").format(filter=table.filter)
    if excluded := int(table.excluded.sum()):
        message = ngettext("{count:,} excluded row was left out.", "{count:,} excluded rows were left out.", excluded)
        yield message.format(count=excluded)
    if undated := int((table.included & ~time.present).sum()):
        message = ngettext(
            "{count:,} row with no date was left out.", "{count:,} rows with no date were left out.", undated
        )
        yield message.format(count=undated)
    if gappy := [column.name for column in summed if not column.present[rows].all()]:
        yield _("Blank or unreadable cells in {names} added nothing.").format(names=listing(quoted(gappy)))


def _on_empty_periods(dates: _Dates, periods: Calendar, numbers: Ints, zeros: int) -> Iterator[str]:
    source, every = dates.calendar, periods.frequency
    if zeros:
        yield _("Periods with no rows count as 0: {periods}.").format(periods=count_of(zeros, every))
    elif source and source.frequency != "day":
        if source.frequency == "week" and every in MONTHS_IN:
            yield _("Each week counts in the period of its date, so some periods have one week more than others.")
    elif gaps := len(np.setdiff1d(_open_periods(dates, periods, numbers[0], numbers[-1]), numbers)):
        yield _("Periods with no rows are gaps, not zeros: {periods}.").format(periods=count_of(gaps, every))
    if source and not dates.are_receipts and every != "day":
        own = source.numbers(source.cells(dates.days)).astype(np.int64)
        expected = _open_periods(dates, source, own[0], own[-1])
        if absent := len(np.setdiff1d(expected, own)):
            yield _("Dates with no row added nothing: {periods}.").format(periods=count_of(absent, source.frequency))
