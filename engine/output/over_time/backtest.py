"""The back-test as a headline, in sentences and as a table."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from engine.analysis.analysis import Analysis, analyse
from engine.data.calendar.periods import Calendar, count_of
from engine.output.over_time.amounts import miss_of, percent
from engine.problems import Refusal
from engine.text.format import in_sequence, with_note
from engine.text.glossary import explained
from engine.text.result_table import Cell, ResultTable, ThreeDigits, Typeset
from engine.text.translation import _, ngettext

if TYPE_CHECKING:
    from engine.model.series.backtest import Backtest

_FEW_VALUES, _MOST_NAMED = 8, 6


def span_of(calendar: Calendar, periods: int) -> str:
    """The time that they take, such as "12 months". Closed days count."""
    return count_of(round(periods * calendar.step * 7 / len(calendar.weekdays)), calendar.frequency)


def backtest_error(analysis: Analysis) -> str:
    assert analysis.series
    if (test := analysis.series.backtest) is None:
        return _("Too short to test")
    return _("Typically off by {error}").format(error=miss_of(analysis, _misses(test)[0]))


def backtest_in_brief(analysis: Analysis) -> str:
    assert analysis.series
    if (test := analysis.series.backtest) is None:
        return analysis.series.calendar.length_of(analysis.fit.count)
    text = _("Simple rule {error} · limits held {share:.0%}")
    return text.format(error=miss_of(analysis, test.naive_mae), share=test.coverage)


def backtest_sentences(analysis: Analysis) -> list[str]:
    """How it was tested and how far off it was; the simple rule; the limits."""
    assert analysis.series
    calendar, test = analysis.series.calendar, analysis.series.backtest
    if test is None:
        return [_("The history is too short for a back-test, so nothing shows how far off this forecast may be.")]
    starts, (mae, naive_mae) = len(np.unique(test.starts)), _misses(test)
    error = miss_of(analysis, mae)
    if test.actual.min() >= 0 and test.actual.any():
        error = with_note(error, percent(mae / test.actual.mean()))
    tested = [
        ngettext(
            "Tested up to {span} ahead from {count} earlier starting point, the model was off by {error} on average.",
            "Tested up to {span} ahead from {count} earlier starting points, the model was off by {error} on average.",
            starts,
        ).format(span=span_of(calendar, test.horizon), count=starts, error=error)
    ]
    if test.horizon < len(analysis.forecasts.rows):
        tested.append(_("The history is too short to test further ahead, where errors are usually larger."))
    if test.saw_few_cycles:
        tested.append(_("The test had seen the seasons less than twice, so it may make the model look worse."))
    if analysis.spec.features:
        tested.append(_("The test knew the features' true values."))
    naive = miss_of(analysis, naive_mae)
    if naive == miss_of(analysis, mae):
        rule = _("The simple rule, “{rule}”, did as well.")
    elif naive_mae < mae:
        rule = _("The simple rule, “{rule}”, did better than this model: it was off by only {error}.")
    else:
        rule = _("The model beat the simple rule, “{rule}”, which was off by {error}.")
    count = len(test.rows)
    held = _("The {level} limits held {held:,} of {count:,} values ({share:.0%}).")
    limits = [held.format(level=analysis.spec.level_text, held=_held(test), count=count, share=test.coverage)]
    limits += [_("So few values say little.")] * (count < _FEW_VALUES)
    rule = rule.format(rule=_simple_rule(calendar, test.lag), error=naive)
    return [in_sequence(tested), rule, in_sequence(limits)]


def excluded_periods(analysis: Analysis) -> list[str]:
    """Which they are and, as leaving them out can hide error, the same back-test with them."""
    assert analysis.series
    series, table = analysis.series, analysis.table
    if not len(rows := series.excluded):
        return []
    text = ngettext("{periods} was excluded by hand.", "{periods} were excluded by hand.", len(rows))
    texts = [text.format(periods=series.named(rows, _MOST_NAMED))]
    with suppress(Refusal):
        kept_out = table.excluded & ~np.isin(np.arange(len(table)), rows)
        whole = analyse(replace(table, excluded=kept_out), analysis.spec).series
        if (
            whole
            and series.backtest
            and _same_periods(whole.calendar, series.calendar)
            and (test := series.backtest_of(whole))
        ):
            text = _("With none excluded, the test from the same starting points is off by {error}.")
            texts.append(text.format(error=miss_of(analysis, _misses(test)[0])))
    return [in_sequence(texts)]


def _same_periods(one: Calendar, other: Calendar) -> bool:
    return (one.frequency, one.step, one.weekdays) == (other.frequency, other.step, other.weekdays)


def backtest_table(analysis: Analysis) -> ResultTable:
    """A row for each starting point, and one for all. It has no rows where there is no back-test."""
    assert analysis.series
    series, test = analysis.series, analysis.series.backtest
    if test is None:
        return ResultTable((), ())
    periods = series.regression.history.periods
    parts = {series.calendar.label(int(periods[start])): test.from_start(start) for start in np.unique(test.starts)}
    parts |= {_("all"): test} if len(parts) > 1 else {}
    rows: list[list[Cell]] = [
        [name, *map(ThreeDigits, _misses(part)), Typeset(f"{_held(part):,} / {len(part.rows):,}")]
        for name, part in parts.items()
    ]
    header = [
        _("starting from"),
        explained("backtest_miss", _("model's miss")),
        explained("simple_rule", _("simple rule's miss")),
        explained("backtest_limits", _("within limits")),
    ]
    return ResultTable(header, rows, _("Back-test"), unbroken=True)


def _simple_rule(calendar: Calendar, lag: int) -> str:
    if lag == 1:
        return _("last known value")
    return {
        "day": _("same weekday last week"),
        "week": _("same week last year"),
        "month": _("same month last year"),
        "quarter": _("same quarter last year"),
    }[calendar.frequency]


def _held(test: Backtest) -> int:
    return round(test.coverage * len(test.rows))


def _misses(test: Backtest) -> list[float]:
    """The model's and the simple rule's; 0 for what is only rounding."""
    return [miss if miss > 1e-6 * np.abs(test.actual).max() else 0.0 for miss in (test.mae, test.naive_mae)]
