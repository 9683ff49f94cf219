"""The report of a forecast over time: the answer and how far to trust it, and then what it is made of."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from engine.data.units import unit_of
from engine.output.headline import filter_note, what_is_predicted
from engine.output.over_time.backtest import backtest_sentences, excluded_periods
from engine.output.over_time.totals import Total, total_in_words
from engine.output.report.blocks import Block, Headline, Text
from engine.output.report.contents import Report, as_blocks, bullets, headed
from engine.output.report.plan import forecast_table, plan_in_words, planned, tabled_features
from engine.output.sections import parts_of
from engine.text.format import in_sequence
from engine.text.translation import _

_MOST_PERIODS, _MOST_CAVEATS = 14, 3
"""On the first page."""


class ForecastReport(Report):
    @property
    def title(self) -> str:
        return _("Forecast report: {name}").format(name=self.name)

    def summary(self) -> Iterator[Block]:
        analysis = self._results.analysis
        yield Text(_("A forecast of “{target}”").format(target=analysis.target.title), "title")
        yield self._made
        if total := Total.of(predictions := self._results.predictions):
            yield Headline(total.in_brief(analysis), total.span, in_sequence(total_in_words(predictions)))
            yield from map(Text, filter(None, [in_sequence(plan_in_words(predictions, total))]))
        yield from filter(None, [self.pictures.scene])
        yield from self._first_forecasts()
        trust = [
            *backtest_sentences(analysis),
            *excluded_periods(analysis),
            *filter_note(analysis),
            *self._caveats[:_MOST_CAVEATS],
        ]
        yield from headed(_("How far to trust it"), bullets(trust))

    def details(self) -> Iterator[Block]:
        results, analysis, pictures = self._results, self._results.analysis, self.pictures
        yield from headed(_("More caveats"), bullets(self._caveats[_MOST_CAVEATS:]))
        words = [Text(what_is_predicted(analysis)), *bullets(self._effects[0])]
        if planned(results.predictions) and (total := Total.of(results.predictions)) and total.year_before > 0:
            words.append(Text(_("The change on a year before is this growth together with the effect of the plan.")))
        yield from headed(_("What drives it"), [*filter(None, [pictures.components, *words, pictures.effects])])
        tables = [replace(part, title="") for part in parts_of(results, "backtest") if not isinstance(part, str)]
        yield from headed(_("Back-test"), [*tables])
        yield from headed(_("The data"), self._data())
        checks = as_blocks(parts_of(results, "check"))
        yield from headed(_("Diagnostics"), [*filter(None, [pictures.residuals]), *checks])
        statistics = [*self._effects[1], *parts_of(results, "explain", "tests", "compare")]
        yield from headed(_("Statistics"), as_blocks(statistics))
        yield from headed(_("Descent"), self._descent())
        predictions = results.predictions
        is_cut = len(predictions.rows) > _MOST_PERIODS or tabled_features(predictions) != planned(predictions)
        if is_cut or (results.second and len(analysis.forecasts.rows)):
            yield from headed(_("The forecasts in detail"), as_blocks(parts_of(results, "predict")))

    def _first_forecasts(self) -> list[Block]:
        predictions = self._results.predictions
        if not (count := len(predictions.rows)):
            return []
        table = forecast_table(predictions, _MOST_PERIODS)
        target, notes = predictions.analysis.target, []
        if (unit := unit_of(target)) not in ("", "%", "date"):
            notes.append(_("“{target}” is in {unit}.").format(target=target.title, unit=unit))
        if np.isfinite(predictions.found.low).any():
            note = _("Each period's actual value should lie between low and high with a chance of {level}.")
            notes.append(note.format(level=predictions.analysis.spec.level_text))
        return as_blocks([replace(table, title=""), in_sequence([*notes, *self._shortened_note(_MOST_PERIODS, count)])])
