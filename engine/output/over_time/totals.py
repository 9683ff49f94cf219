"""The total of the forecasts over time, and its change on a year before."""

from __future__ import annotations

from dataclasses import dataclass
from math import nan
from typing import TYPE_CHECKING

import numpy as np

from engine.analysis.analysis import Analysis
from engine.analysis.prediction.predictions import Predictions
from engine.arrays import Floats, Ints
from engine.data.units import unit_of
from engine.output.over_time.amounts import percent, signed_percent, value_of
from engine.text.format import in_sequence, listing
from engine.text.translation import _

if TYPE_CHECKING:
    from engine.model.series.series import Series


@dataclass(frozen=True, eq=False)
class Total:
    """Of the forecasts past the last known period, as far as they run without a break."""

    first: str
    last: str
    count: int
    value: float
    year_before: float
    """The same periods' total a year earlier; NaN unless all of those are known."""
    rows: Ints
    rows_before: Ints
    """The fitted table's, as `rows_a_year_before` gives them."""

    @classmethod
    def of(cls, predictions: Predictions) -> Total | None:
        series, values = predictions.analysis.series, predictions.found.values
        if not series or (periods := predictions.periods) is None:
            return None
        calendar, history = series.calendar, series.regression.history
        ahead = (periods > history.periods[-1]) & np.isfinite(values)
        if not 0 < ahead.sum() == len(np.unique(periods[ahead])):  # A second file may try several plans.
            return None
        lacking = np.setdiff1d(calendar.following(int(periods[ahead].min()) - 1, int(ahead.sum())), periods[ahead])
        ahead &= periods < (lacking[0] if len(lacking) else np.inf)
        periods = periods[ahead]
        earlier = rows_a_year_before(series, periods)
        before = series.target.values[earlier]
        known = earlier.min() >= 0 and before.min() >= 0 and before.any()
        first, last = (calendar.label(int(period)) for period in (periods.min(), periods.max()))
        value, year_before = float(values[ahead].sum()), float(before.sum()) if known else nan
        return cls(first, last, len(periods), value, year_before, predictions.rows[ahead], earlier)

    def limits(self, predictions: Predictions) -> tuple[float, float]:
        """NaN for a second file, and for coefficients short of the exact ones."""
        series = predictions.analysis.series
        assert series
        if predictions.second or not np.isclose(self.value, series.fitted[self.rows].sum(), rtol=1e-4, atol=0):
            return nan, nan
        return series.total_limits(self.rows)

    @property
    def span(self) -> str:
        return self.first if self.count == 1 else _("{first} to {last}").format(first=self.first, last=self.last)

    def in_brief(self, analysis: Analysis) -> str:
        """For a headline."""
        if self.count == 1:
            return value_of(analysis, self.value)
        if unit_of(analysis.target) == "%":
            return _("Average {value}").format(value=value_of(analysis, self.value / self.count))
        return _("Total {value}").format(value=value_of(analysis, self.value))


def rows_a_year_before(series: Series, periods: Floats) -> Ints:
    """The fitted row for each period, or −1. Days keep their weekday."""
    calendar, known = series.calendar, series.regression.history.periods
    wanted = periods - (52 * calendar.season if calendar.frequency == "day" else round(calendar.per_year))
    places = np.searchsorted(known, wanted).clip(max=len(known) - 1)
    return np.where((known[places] == wanted) & (wanted < periods), series.past[places], -1)


def total_in_words(predictions: Predictions) -> list[str]:
    """The total and the mean, the change on a year before, and the limits. Percentages have no total."""
    analysis = predictions.analysis
    if (total := Total.of(predictions)) is None:
        return []
    if total.count == 1:
        text = _("For {first}, “{target}” is forecast at {mean}.")
    elif unit_of(analysis.target) == "%":
        text = _("From {first} to {last}, “{target}” is forecast to average {mean}.")
    else:
        text = _("From {first} to {last}, “{target}” is forecast to total {total}, and to average {mean}.")
    figures = {"total": value_of(analysis, total.value), "mean": value_of(analysis, total.value / total.count)}
    texts = [text.format(first=total.first, last=total.last, target=analysis.target.title, **figures)]
    change = total.value / total.year_before - 1
    if abs(change) < 5e-4:
        texts.append(_("That is the same as a year before."))
    elif change == change:
        more, less = _("That is {size} more than a year before."), _("That is {size} less than a year before.")
        texts.append((more if change > 0 else less).format(size=percent(change)))
    else:
        texts += _partial_change(predictions, total)
    return [in_sequence([*texts, *_limits_in_words(predictions, total), *_closed_in_words(predictions, total)])]


def _partial_change(predictions: Predictions, total: Total) -> list[str]:
    """Like for like, where some of the periods have no figure a year before."""
    known = total.rows_before >= 0
    before = predictions.analysis.target.values[total.rows_before[known]]
    if not before.any() or before.min() < 0:
        return []
    now = predictions.found.values[np.isin(predictions.rows, total.rows[known])].sum()
    text = _("A year before has figures for {known:,} of the {count:,} periods, and the change on those is {change}.")
    return [text.format(known=len(before), count=total.count, change=signed_percent(now / before.sum() - 1))]


def _closed_in_words(predictions: Predictions, total: Total) -> list[str]:
    series, periods = predictions.analysis.series, predictions.periods
    assert series and periods is not None
    last = periods[np.isin(predictions.rows, total.rows)].max()
    calendar, ahead = series.calendar, np.arange(series.regression.history.periods[-1] + 1, int(last))
    if not len(closed := ahead[calendar.on_closed_date(calendar.days(ahead))]):
        return []
    text = _("Dates that had no figure in any year are taken as closed, and left out: {dates}.")
    return [text.format(dates=listing([*map(calendar.label, closed)]))]


def _limits_in_words(predictions: Predictions, total: Total) -> list[str]:
    """One period has its limits in the table."""
    if total.count == 1:
        return []
    analysis, limits = predictions.analysis, np.array(total.limits(predictions))
    text = _("The total's {level} limits are {low} to {high}.")
    if unit_of(analysis.target) == "%":
        limits, text = limits / total.count, _("The average's {level} limits are {low} to {high}.")
    if not np.isfinite(limits).all():
        return []
    low, high = (value_of(analysis, limit) for limit in limits.tolist())
    return [text.format(level=analysis.spec.level_text, low=low, high=high)]
