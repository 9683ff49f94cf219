"""The findings of a model over time. They name periods by their dates."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from math import expm1, sqrt

import numpy as np

from engine.analysis.analysis import Analysis
from engine.analysis.findings.collinearity import collinearity
from engine.analysis.findings.rules import CHANCE
from engine.arrays import Floats, Ints
from engine.model.assessment.breaks import LEAST_FREEDOM, Break, autocorrelation, find_breaks
from engine.model.distributions import normal_below
from engine.model.series.regression import Regression
from engine.model.series.series import Series
from engine.problems import Problem, Remedy
from engine.project.edits import SetExcluded
from engine.text.format import figure, in_sequence, listing
from engine.text.translation import _, ngettext

_LEAST_CORRELATION = 0.3
_CLEARLY_WORSE = 1.25
"""Times the simple rule's error. The back-test's own words tell of any smaller loss."""


def findings_over_time(analysis: Analysis) -> list[Problem]:
    """Never empty: where there is nothing to find, a note says so."""
    checks = _Checks(analysis)
    found = [*checks.odd_periods(), *checks.shifts(), *checks.pattern(), *checks.backtest(), *collinearity(analysis)]
    if checks.regression.freedom <= LEAST_FREEDOM:
        message = _("The history is too short to look for odd periods or a shift of the level.")
        return [*found, Problem("unchecked", message, severity="note")]
    message = _("The checks find no odd period, no shift of the level and no pattern left in the errors.")
    if len(checks.series.excluded):
        message = _("In the periods that remain, the checks find no odd one, no shift of the level and no pattern.")
    return found or [Problem("healthy", message, severity="note")]


def odd_rows(series: Series) -> Ints:
    """The table's rows of the periods that the findings call odd."""
    pulses = (each for each in _breaks(series.regression)[0] if not each.lasting)
    return series.past[[place for each in pulses for place in (each.place, *each.twins)]]


@lru_cache(maxsize=1)
def _breaks(regression: Regression) -> tuple[list[Break], Floats]:
    return find_breaks(regression.unweighted, CHANCE)


class _Checks:
    def __init__(self, analysis: Analysis) -> None:
        assert analysis.series
        self.analysis, self.series, self.regression = analysis, analysis.series, analysis.series.regression
        self.periods, self.calendar = self.regression.history.periods, self.series.calendar
        self.breaks, self.remaining = _breaks(self.regression)

    def odd_periods(self) -> Iterator[Problem]:
        pulses = [each for each in self.breaks if not each.lasting]
        for each in (each for each in pulses if each.twins):
            message = _("One of {periods} lies far from the pattern, but the history is too short to tell which.")
            periods = listing([self._label(place) for place in sorted([each.place, *each.twins])])
            yield Problem("odd_period", message.format(periods=periods))
        if not (odd := [each for each in pulses if not each.twins]):
            return
        named = [_("{value} ({notes})").format(value=self._label(each.place), notes=self._size(each)) for each in odd]
        message = ngettext(
            "{periods} lies far from the pattern. Exclude it if it is a slip, or an event that will not recur.",
            "{periods} lie far from the pattern. Exclude them if they are slips, or events that will not recur.",
            len(odd),
        ).format(periods=listing(named, most=len(odd)))
        if odd[-1].place == len(self.periods) - 1:
            latest = _("The forecast leans on the latest period most: check that it is complete.")
            message = in_sequence([message, latest])
        label = _("Exclude {period}").format(period=self._label(odd[0].place))
        rows = np.sort(self.series.past[[each.place for each in odd]])
        remedy = Remedy(label if len(odd) == 1 else _("Exclude these periods"), SetExcluded(rows, True))
        brief = _("{count:,} periods lie far from the pattern.").format(count=len(odd)) if len(odd) > 2 else ""
        yield Problem("odd_period", message, remedies=(remedy,), brief=brief)

    def shifts(self) -> Iterator[Problem]:
        """Leaving out the earlier periods is offered only if two years would remain."""
        if not (shifts := [each for each in self.breaks if each.lasting]):
            return
        named = [_("{value} ({notes})").format(value=self._label(s.place), notes=self._size(s)) for s in shifts]
        brief = _("The level shifts at {periods}.").format(periods=listing(named))
        advice = _("The forecast starts from the latest level, but a shift distorts the growth and widens the limits.")
        place, remedies = shifts[-1].place, []
        if len(self.periods) - place >= max(2 * self.calendar.per_year, LEAST_FREEDOM):
            label = _("Exclude all before {period}").format(period=self._label(place))
            remedies.append(Remedy(label, SetExcluded(np.sort(self.series.past[:place]), True)))
        yield Problem("level_shift", in_sequence([brief, advice]), remedies=tuple(remedies), brief=brief)

    def pattern(self) -> Iterator[Problem]:
        """At the next period, the next cycle and the next year."""
        lags = {1, self.calendar.season, round(self.calendar.per_year)} - {0}
        if self.remaining @ self.remaining <= len(self.periods) * (1e-6 * np.abs(self.regression.scaled).max()) ** 2:
            return
        for lag in sorted(lags):
            correlation, pairs = autocorrelation(self.periods, self.remaining, lag)
            if correlation > _LEAST_CORRELATION and normal_below(-correlation * sqrt(pairs)) < CHANCE / len(lags):
                message = _(
                    "A pattern is left: errors that are {span} apart go together (correlation {r}). "
                    "The limits may be too narrow, and a feature may be missing."
                )
                span = self.calendar.length_of(lag)
                yield Problem("pattern_left", message.format(span=span, r=figure(correlation, 2)))
                return

    def backtest(self) -> Iterator[Problem]:
        """Limits that seldom held are reported however weak the test, as the model panel shows their share."""
        if (test := self.series.backtest) is None:
            return
        fair = len(test.rows) >= LEAST_FREEDOM and not test.saw_few_cycles
        if fair and test.mae > _CLEARLY_WORSE * test.naive_mae + 1e-6 * np.abs(test.actual).max():
            message = _("In the back-test, repeating earlier values did clearly better than this model.")
            yield Problem("backtest", message)
        if test.coverage < self.analysis.spec.level - 0.3:
            message = _("In the back-test, the {level} limits held only {share:.0%} of the values. Allow more room.")
            message = message.format(level=self.analysis.spec.level_text, share=test.coverage)
            caveat = _("The test had seen the seasons less than twice, so it may make the model look worse.")
            yield Problem("backtest_limits", in_sequence([message, *[caveat] * test.saw_few_cycles]))

    def _label(self, place: int) -> str:
        return self.calendar.label(int(self.periods[place]))

    def _size(self, found: Break) -> str:
        size = 100 * expm1(min(found.size, 700)) if self.regression.logarithm else found.size
        return "+" * (size > 0) + figure(float(f"{size:.2g}"), 2) + "%" * self.regression.logarithm
