"""What the chart of a model over time draws."""

from __future__ import annotations

from dataclasses import dataclass, fields
from typing import Self

import numpy as np

from engine.analysis.analysis import Analysis
from engine.analysis.diagnostic_points import Scatter
from engine.analysis.findings.over_time import odd_rows
from engine.arrays import Flags, Floats, Ints
from engine.data.calendar.periods import Calendar
from engine.model.fit import Fit
from engine.model.series.series import Series
from engine.text.format import figure
from engine.text.translation import _

_MOST_WHOLE, _OPENING = 400, 180
"""A history of more periods than the first opens on its latest periods, as many as the second."""
_FEWEST = 6
"""The periods in view at the greatest zoom."""


@dataclass(frozen=True, eq=False)
class Line:
    """NaN in `y` breaks it."""

    x: Floats
    y: Floats

    @classmethod
    def empty(cls) -> Self:
        return cls(*(np.empty(0) for _field in fields(cls)))

    @classmethod
    def broken(cls, starts: Flags, x: Floats, *heights: Floats) -> Self:
        """`starts` says of each point after the first whether a new stretch begins there."""
        places = np.flatnonzero(starts) + 1
        return cls(np.insert(x, places, x[places]), *(np.insert(each, places, np.nan) for each in heights))

    def between(self, left: float, right: float) -> Self:
        seen = (self.x >= left) & (self.x <= right)
        return type(self)(*(getattr(self, field.name)[seen] for field in fields(self)))

    def points(self, every: bool) -> tuple[Floats, Floats]:
        """Every one, or only those that no line reaches."""
        known = np.pad(np.isfinite(self.y), 1)
        shown = known[1:-1] & (every | ~(known[:-2] | known[2:]))
        return self.x[shown], self.y[shown]


@dataclass(frozen=True, eq=False)
class Band(Line):
    low: Floats
    high: Floats

    def runs(self) -> list[slice]:
        """The unbroken stretches that have limits."""
        edges = np.flatnonzero(np.diff(np.pad(np.isfinite(self.low + self.high), 1)))
        return [slice(start, stop) for start, stop in edges.reshape(-1, 2).tolist()]


class TimeLines:
    def __init__(self, analysis: Analysis, checked: bool = True) -> None:
        """Unless `checked`, the back-test and the odd periods are left for later."""
        assert analysis.series
        self.analysis, self._series, self.checked = analysis, analysis.series, checked
        series, table, observed = analysis.series, analysis.table, analysis.design.observed
        self.calendar: Calendar = series.calendar
        past, ahead, found = series.past, series.forecast_rows, series.forecast
        time = series.time
        x, y = np.where(np.isnan(series.periods), np.nan, time.values), observed.copy()
        y[ahead] = found.value
        self._period = float(np.diff(self.calendar.values(np.array([0, 84])))[0]) / 84
        self.last_known = float(x[past[-1]])
        self.whole = float(x[past[0]]), float(x[series.future].max(initial=self.last_known))
        aside = np.isfinite(x + y) & ~analysis.design.used & ~analysis.design.to_predict
        if table.filter:
            aside &= table.passing
            y[~table.passing] = np.nan
        self.set_aside: Ints = np.flatnonzero(aside)
        """Rows that are excluded or left out. Those of another shop, which the filter removes, are not drawn."""
        self.aside = Line(x[aside], y[aside])
        self.whole = float(x[aside].min(initial=self.whole[0]).clip(2 * self.whole[0] - self.whole[1])), self.whole[1]
        drawn = np.concatenate([past, series.future, self.set_aside])
        self.scatter = Scatter("", time.name, analysis.target.title, x, y, drawn[np.isfinite(y[drawn])], "none")
        self._hovered = drawn
        self._gaps = _gaps(series, past)
        self.history = Line.broken(self._gaps, x[past], observed[past])
        self.forecast = Band.broken(_gaps(series, ahead), x[ahead], found.value, found.low, found.high)
        join = np.append(past[-1:], ahead[:1])
        self.join = Line.broken(_gaps(series, join), x[join], y[join])
        """From the last value to the first forecast."""
        self.tested = Band.empty()
        if checked and (test := series.backtest):
            rows = past[test.rows]
            starts = _gaps(series, rows) | (np.diff(test.starts) != 0)
            self.tested = Band.broken(starts, x[rows], test.value, test.low, test.high)
        self.odd = odd_rows(series) if checked else past[:0]

    def fit_of(self, fit: Fit) -> Line:
        """Each period from the periods before it. Descent's fit keeps the exact fit's errors."""
        regression = self._series.regression
        with np.errstate(over="ignore", invalid="ignore"):
            scaled = regression.fitted + (fit.coefficients - regression.coefficients) @ regression.history.matrix
        return Line.broken(self._gaps, self.scatter.x[self._series.past], regression.unscaled(scaled))

    @property
    def narrowest(self) -> float:
        return _FEWEST * self._period

    def opening(self, with_backtest: bool) -> tuple[float, float]:
        """The part of time that is shown at first: of a long history, the recent part."""
        first, last = self.whole
        if self.last_known - first <= _MOST_WHOLE * self._period:
            return self.whole
        start = self.last_known - max(_OPENING * self._period, 2 * (last - self.last_known))
        return max(first, self.tested.x.min(initial=start) if with_backtest else start), last

    def within(self, span: tuple[float, float]) -> tuple[float, float]:
        """Moved or cut to lie within the whole."""
        (first, last), width = self.whole, span[1] - span[0]
        left = max(first, min(span[0], last - width))
        return self.whole if width >= last - first else (left, left + width)

    def row_at(self, place: float) -> int:
        return int(self._hovered[np.abs(self.scatter.x[self._hovered] - place).argmin()])

    def describe(self, row: int, with_backtest: bool) -> str:
        """A period's date, its values, and its forecasts with their limits."""
        series, analysis = self._series, self.analysis
        columns = [analysis.target, *map(analysis.table.column, analysis.spec.feature_columns[:6])]
        notes = [_("excluded")] * (not analysis.table.active[row]) + [_("odd period")] * (row in self.odd)
        lines = [" · ".join([series.label(row), *notes])]
        lines += [f"{column.name}: {text}" for column in dict.fromkeys(columns) if (text := column.text(row))]

        def limited(name: str, value: float, low: float, high: float) -> str:
            limits = _("{low} to {high}").format(low=figure(low), high=figure(high))
            return f"{name}: {figure(value)}" + f"\n{limits}" * bool(low == low)

        if analysis.design.used[row]:
            lines.append(f"{_('fitted')}: {figure(analysis.fitted[row])}")
        bands = {_("forecast"): self.forecast} | ({_("back-test"): self.tested} if with_backtest else {})
        for name, band in bands.items() if analysis.table.active[row] else ():
            places = np.flatnonzero((band.x == self.scatter.x[row]) & np.isfinite(band.y))
            lines += [limited(name, band.y[place], band.low[place], band.high[place]) for place in places]
        return "\n".join(lines)


def _gaps(series: Series, rows: Ints) -> Flags:
    """Whether a period is missing before each row after the first. A day on which the shop is shut is no gap."""
    periods, calendar = series.periods[rows].astype(np.int64), series.calendar
    if not (calendar.seldom and len(rows)):
        return np.diff(periods) > 1
    usual = calendar.following(int(periods.min()), int(np.ptp(periods)))
    return np.searchsorted(usual, periods[1:]) > np.searchsorted(usual, periods[:-1], "right")
