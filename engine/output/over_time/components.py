"""What a forecast over time is made of: the growth, the seasons and the yearly curve, in words and as points."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

import numpy as np

from engine.analysis.analysis import Analysis
from engine.arrays import Floats, Ints
from engine.data.calendar.periods import DAYS_IN_YEAR, Calendar
from engine.data.column import UNIX_EPOCH
from engine.data.parse.month_numbers import first_day, month_of
from engine.data.units import unit_of
from engine.model.terms.season import season_names
from engine.output.over_time.amounts import change_of
from engine.text.format import in_sequence
from engine.text.translation import _

_MOST_POINTS = 300
_UNDAMPED = 0.9
"""A forecast that keeps more than this share of the past growth is said to carry on with it."""
_SETTLED_CYCLES = 20
"""This many cycles ahead, the autocorrelation of the latest errors has died out of the forecast."""


@dataclass(frozen=True, eq=False)
class Component:
    title: str
    sentence: str
    axis: str
    x: Floats
    y: Floats
    names: Mapping[float, str] = field(default_factory=dict)
    """The ticks of x. Without any, x is a date."""
    bars: bool = False
    ahead: int = 0
    """How many of the last points are forecast."""


def components(analysis: Analysis) -> list[Component]:
    """As the forecast uses them. Empty for a model that is not over time."""
    if not analysis.series:
        return []
    parts = _Components(analysis)
    return [*parts.growth(), *parts.season(), *parts.yearly_curve()]


class _Components:
    def __init__(self, analysis: Analysis) -> None:
        assert analysis.series
        self.analysis, self.regression, self.calendar = analysis, analysis.series.regression, analysis.series.calendar
        self.history, self.name, self.log = self.regression.history, analysis.target.title, self.regression.logarithm
        self.rounding = 1e-6 * np.abs(self.regression.scaled).max()

    def growth(self) -> Iterator[Component]:
        """The history with the seasons and features at their means, and the line that goes on from it."""
        history, regression, periods = self.history, self.regression, self.history.periods
        if not len(trend := history.terms("trend")):
            return
        term, others, means = int(trend[0]), history.terms("season", "yearly", "feature"), history.matrix.mean(axis=1)
        pace = (history.matrix[term, -1] - history.matrix[term, 0]) / (periods[-1] - periods[0])
        level = regression.scaled - regression.carried[others] @ (history.matrix[others] - means[others, None])
        means[term] = history.matrix[term, -1]
        start = regression.forecast(self._settled, np.repeat(means[:, None], history.cycle, axis=1)).scaled.mean()
        steps = np.linspace(0, max(len(self.analysis.forecasts.rows), 2), 20).round().astype(np.int64)
        block = history.cycle * (1 + len(periods) // (_MOST_POINTS * history.cycle))
        block = block if len(periods) > _MOST_POINTS else 1
        x = np.append(_block_means(self._dates(periods), block), self._dates(periods[-1] + steps))
        y = regression.unscaled(np.append(_block_means(level, block), start + regression.carried[term] * pace * steps))
        title = _("Growth, with all else taken out") if len(others) else _("Growth")
        yield Component(title, self._growth_in_words(term, pace * history.year), self.name, x, y, ahead=len(steps))

    def _growth_in_words(self, term: int, per_year: float) -> str:
        """A history of under a year is not said to grow by the year."""
        short = self.history.periods[-1] - self.history.periods[0] < self.history.year
        unit, limits = per_year / 12 if short else per_year, self.analysis.inference.limits
        slope, low, high = (each[term] * unit for each in (self.regression.coefficients, *limits))
        changes = np.array([slope, low, high, onward := self.regression.carried[term] * unit])
        changes = np.expm1(changes.clip(max=700)) if self.log else changes
        if abs(slope) <= self.rounding:
            return _("“{target}” has neither grown nor fallen.").format(target=self.name)
        if not low * high > 0:
            text = _("“{target}” has changed by {change} {each}, which may be mere drift ({low} to {high}).")
        elif slope > 0:
            text = _("“{target}” has grown by about {size} {each} ({low} to {high}).")
        else:
            text = _("“{target}” has fallen by about {size} {each} ({low} to {high}).")
        if onward / slope > _UNDAMPED:
            carried = _("That has been steady, so the forecast goes on at {carried} {each}.")
        else:
            carried = _("As trends seldom last, the forecast goes on at {share:.0%} of that pace: {carried} {each}.")
        texts = (change_of(self.analysis, change) for change in changes.tolist())
        return in_sequence([text, carried]).format(
            **dict(zip(("change", "low", "high", "carried"), texts, strict=True)),
            target=self.name,
            size=change_of(self.analysis, changes[0], signed=False),
            each=_("a month") if short else _("a year"),
            share=onward / slope,
        )

    def season(self) -> Iterator[Component]:
        """Of a cycle to come, with all else held: the terms as they are shrunk, and what the season has drifted."""
        history, terms, daily = self.history, self.history.terms("season"), self.calendar.frequency == "day"
        if not len(terms):
            return
        seen, rows = np.unique(self.calendar.seasons(history.periods), return_index=True)
        matrix = np.repeat(history.matrix[:, -1:], len(rows), axis=1)
        matrix[terms] = history.matrix[terms][:, rows]
        first = self._settled[0]
        shape = self.regression.forecast(first + (history.periods[rows] - first) % history.cycle, matrix).scaled
        if np.ptp(shape) <= self.rounding:
            return
        names = [self.calendar.season_names()[place] for place in seen]
        ticks = [_(season_names("weekday")[self.calendar.weekdays[place]]) for place in seen] if daily else names
        x, y = np.arange(float(len(names))), self._from_average(shape)
        if daily:
            title = _("Through the week")
            text = _(
                "The week peaks on {highest}, {above} above its average, and is lowest on {lowest}, {below} below."
            )
        else:
            title, text = _year_texts()
        text = text.format(highest=names[y.argmax()], lowest=names[y.argmin()], **self._ends(y))
        yield self._shape(title, text, x, y, dict(zip(x.tolist(), ticks, strict=True)), bars=True)

    def yearly_curve(self) -> Iterator[Component]:
        history, terms = self.history, self.history.terms("yearly")
        if not self.regression.carried[terms].any():
            return
        days, months = self.calendar.days(history.periods), Calendar("month", 0).season_names()
        x, rows = np.unique(np.floor(days % DAYS_IN_YEAR), return_index=True)
        y = self._from_average(self.regression.carried[terms] @ history.matrix[terms][:, rows])
        highest, lowest = (_part_of_month(days[rows[[place]]], months) for place in (y.argmax(), y.argmin()))
        title, text = _year_texts()
        ticks = dict(zip((first_day(np.arange(12)) + 15.0).tolist(), months, strict=True))
        yield self._shape(title, text.format(highest=highest, lowest=lowest, **self._ends(y)), x, y, ticks, bars=False)

    def _shape(self, title: str, text: str, x: Floats, y: Floats, ticks: dict[float, str], bars: bool) -> Component:
        axis = _("% vs average") if self.log else _("vs average")
        scale = 100 if self.log or unit_of(self.analysis.target) == "%" else 1
        return Component(title, text, axis, x, y * scale, ticks, bars)

    def _ends(self, shape: Floats) -> dict[str, str]:
        ends = {"above": shape.max(), "below": shape.min()}
        return {name: change_of(self.analysis, end, signed=False) for name, end in ends.items()}

    def _from_average(self, shape: Floats) -> Floats:
        if not self.log:
            return np.asarray(shape - shape.mean())
        values = np.exp(shape - shape.max())
        return np.asarray(values / values.mean() - 1)

    @property
    def _settled(self) -> Ints:
        """A whole cycle of periods."""
        cycle = self.history.cycle
        return np.asarray(self.history.periods[-1] + cycle * _SETTLED_CYCLES + np.arange(cycle))

    def _dates(self, periods: Ints) -> Floats:
        return (self.calendar.days(periods) + UNIX_EPOCH).astype(np.float64)


def _year_texts() -> tuple[str, str]:
    text = _("The year peaks in {highest}, {above} above its average, and is lowest in {lowest}, {below} below.")
    return _("Through the year"), text


def _block_means(values: Floats, block: int) -> Floats:
    """Of whole blocks, counted back from the last value."""
    return np.asarray(values[len(values) % block :].reshape(-1, block).mean(axis=1))


def _part_of_month(day: Ints, names: list[str]) -> str:
    month = month_of(day)
    text = (_("early {month}"), _("mid {month}"), _("late {month}"))[min(2, int((day - first_day(month))[0]) // 10)]
    return text.format(month=names[int(month[0]) % 12])
