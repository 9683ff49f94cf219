"""What a model over time lacks: future values of its features, periods of its history, and terms."""

from collections.abc import Iterator
from dataclasses import replace
from functools import reduce

import numpy as np

from engine.model.series.dated_design import DatedDesign
from engine.model.series.future import not_given
from engine.model.spec import ModelSpec
from engine.model.terms.basis import blanks
from engine.model.terms.category import BlankMark
from engine.problems import Problem, Remedy
from engine.text.format import listing, quoted
from engine.text.translation import _


def series_problems(series: DatedDesign) -> Iterator[Problem]:
    yield from filter(None, [future_values(series), _short_history(series), _gaps(series)])
    time = series.time
    for row in series.unfinished.tolist():
        message = _(
            "The row of {date} is left out as unfinished: the other rows are dated at the ends of their periods."
        )
        yield Problem("unfinished_period", message.format(date=time.text(row)), (time.name,), "note")


def future_values(series: DatedDesign) -> Problem | None:
    """Why some periods that were asked for have no forecast."""
    table, spec = series.table, series.spec
    rows = series.future[~series.design.to_predict[series.future]]
    if not len(rows):
        return None
    bases = [(basis, table.column(basis.column)) for basis in series.design.encoding.inputs]
    lacking = [
        (basis, column)
        for basis, column in bases
        if not isinstance(basis, BlankMark) and (not_given(basis, column) | ~basis.predictable(column))[rows].any()
    ]
    columns = {column.id: column.name for _basis, column in lacking if column.id != spec.target}
    sentences = [_("There is no forecast for {periods}.").format(periods=series.named(rows))]
    if columns:
        ask = _("Fill in the future values of {names}, which are never guessed, or forecast fewer periods.")
        sentences.append(ask.format(names=listing(quoted(columns.values()))))
    refused = (basis for basis, column in lacking if basis.refused(column)[rows].any())
    sentences += filter(None, dict.fromkeys(basis.requirement for basis in refused))
    if any(column.id == spec.target for _basis, column in lacking):
        sentences.append(_("A forecast is not used as a lag of the target."))
    names = {column.id: column.name for _basis, column in lacking}
    label = _("Leave out “{name}”").format(name=lacking[0][1].name) if len(names) == 1 else _("Leave them all out")
    remedies = [Remedy(label, reduce(ModelSpec.without_terms_of, names, spec))] if names else []
    if ready := int(np.argmin(series.design.to_predict[series.future])):
        label = _("Forecast only {periods}").format(periods=series.calendar.length_of(ready))
        remedies.append(Remedy(label, replace(spec, periods=ready)))
    brief = _("Fill in the future values of {names}.").format(names=listing(quoted(columns.values()))) * bool(columns)
    return Problem("future_values", " ".join(sentences), (*names.values(),), remedies=tuple(remedies), brief=brief)


def _short_history(series: DatedDesign) -> Problem | None:
    calendar, estimable = series.calendar, series.estimable
    seasons = _("the days of the week") if calendar.frequency == "day" else _("the seasons")
    lacking = {
        _("a trend"): not estimable.trend,
        seasons: calendar.season > 1 and not estimable.season,
        _("a yearly curve"): calendar.frequency in ("day", "week") and not estimable.harmonics,
    }
    if not (names := [name for name, lacks in lacking.items() if lacks]):
        return None
    message = _("A history of {count:,} periods is too short to estimate {terms}, so the model does without.")
    places, season = calendar.seasons(series.periods[series.past].astype(np.int64)), ""
    if seasons in names and len(places) > 2 and not np.ptp(places):
        message = _("All {count:,} periods used fall on “{season}”, so the model does without {terms}.")
        season = calendar.season_names()[places[0]]
    message = message.format(count=len(places), season=season, terms=listing(names))
    return Problem("short_history", message, severity="note")


def _gaps(series: DatedDesign) -> Problem | None:
    """Rows that have a date and no target, before the last that has."""
    target = series.target
    rows = np.flatnonzero(series.table.active & blanks(target) & (series.periods < series.periods[series.past[-1]]))
    if not len(rows):
        return None
    message = _("“{name}” is blank for {periods}. That counts as a gap in the history, not as zero.")
    periods = series.named(rows[np.argsort(series.periods[rows])])
    return Problem("gaps", message.format(name=target.name, periods=periods), (target.name,), "note")
