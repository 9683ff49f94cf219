"""From a table and a model over time to its design, with the terms of time that the history is long enough for."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from engine.arrays import Floats, Ints
from engine.data.calendar.coverage import unfinished_rows
from engine.data.calendar.periods import Calendar
from engine.data.column import Column
from engine.data.table import Table
from engine.model.design import Design, build_design, refuse_doubts
from engine.model.formula.writing import all_pairs
from engine.model.series.future import counting_periods, not_given, series_calendar, with_future
from engine.model.series.history import Estimable, History, estimable_terms
from engine.model.series.terms import Holidays, PeriodSeason, TimeFeature, Trend, YearlyCurve, role_of
from engine.model.spec import Feature, ModelSpec, SeasonName
from engine.model.terms.basis import Basis, blanks
from engine.model.terms.layout import inputs_for
from engine.problems import Refusal, Remedy
from engine.text.format import listing
from engine.text.translation import _

_SEASONS: dict[str, SeasonName] = {"day": "weekday", "month": "month", "quarter": "quarter"}


@dataclass(frozen=True, eq=False)
class DatedDesign:
    table: Table
    """The user's, followed by any periods to forecast that it lacks."""
    spec: ModelSpec
    design: Design
    calendar: Calendar
    periods: Floats
    """Each row's number in the calendar; NaN for none."""
    past: Ints
    """The fitted rows, by date."""
    future: Ints
    """The rows to forecast, by date, whether or not their features are filled in."""
    estimable: Estimable
    unfinished: Ints
    """The row of a last period that is not over, if there is one. It is excluded in `table`."""

    @property
    def time(self) -> Column:
        assert self.spec.time is not None
        return self.table.column(self.spec.time)

    @property
    def target(self) -> Column:
        assert self.spec.target is not None
        return self.table.column(self.spec.target)

    @property
    def excluded(self) -> Ints:
        """The rows with a period and a target that the user has excluded, by date."""
        table = self.table
        flags = table.excluded & self.target.present & ~np.isnan(self.periods)
        rows = np.setdiff1d(np.flatnonzero(flags & table.passing if table.filter else flags), self.unfinished)
        return rows[np.argsort(self.periods[rows], kind="stable")]

    def named(self, rows: Ints, most: int = 4) -> str:
        """The first few rows' periods, and how many more there are."""
        return listing([*map(self.label, rows[:most]), *rows[most:].tolist()], most)

    def label(self, row: int) -> str:
        """Of a row of the table that has a period."""
        return self.calendar.label(int(self.periods[row]))

    def history(self) -> History:
        design, block = self.design, self.design.block(self.past)
        roles = (role_of([design.encoding.inputs[f.input] for f in term.factors]) for term in design.encoding.terms)
        return History(
            self.periods[self.past].astype(np.int64),
            design.matrix(block),
            design.observed[self.past],
            tuple(roles),
            self.calendar.season,
            self.calendar.per_year,
        )


def dated_design(table: Table, spec: ModelSpec) -> DatedDesign:
    """A logarithm that is left to the model is not yet taken."""
    if len(unfinished := _unfinished(table, spec)):
        table = replace(table, excluded=table.excluded | np.isin(np.arange(len(table)), unfinished))
    asked, calendar = spec, _calendar(table, spec)
    assert spec.time is not None and spec.target is not None
    table, periods, future = with_future(table, spec, calendar)
    time, target = table.column(spec.time), table.column(spec.target)
    spec = replace(spec, log_target=spec.log_target and not spec.auto_log, interactions=False).with_parts(
        [*(part for part in spec.parts if part != Feature(spec.time)), *(all_pairs(spec) if spec.interactions else ())]
    )

    def read_by_period(model: ModelSpec) -> list[Basis]:
        return [counting_periods(basis, calendar, periods, table.active) for basis in inputs_for(table, model)]

    used = table.active & target.present & ~np.isnan(periods)
    for basis in read_by_period(spec):
        used &= basis.usable(table.column(basis.column))
    estimable = estimable_terms(np.sort(periods[used]).astype(np.int64), calendar.season, calendar.per_year)
    own = list(_time_bases(time, spec, calendar, estimable))
    others = [basis for basis in read_by_period(spec) if basis.features[0] not in [each.features[0] for each in own]]
    own = [_shared_with(basis, read_by_period(spec)) for basis in own]
    # The trend is an input even where it has no term, so that a row needs a date.
    laid_out = [basis.features[0] for basis in own if estimable.trend or not isinstance(basis, Trend)]
    design = build_design(table, spec.with_parts([*laid_out, *spec.parts]), own + others)

    to_predict = np.zeros(len(table), bool)
    to_predict[future] = design.to_predict[future]
    for basis in design.encoding.inputs:
        to_predict &= ~not_given(basis, table.column(basis.column))
    left_out = design.left_out & ~blanks(target)
    past = design.rows[np.argsort(periods[design.rows])]
    design = replace(design, to_predict=to_predict, left_out=left_out)
    return DatedDesign(table, asked, design, calendar, periods, past, future, estimable, unfinished)


def _unfinished(table: Table, spec: ModelSpec) -> Ints:
    time, target = table.find(spec.time), table.find(spec.target)
    if time is None or target is None or time.kind != "date":
        return np.zeros(0, np.int64)
    return unfinished_rows(time.values, table.active & target.present)


def _shared_with(own: Basis, others: list[Basis]) -> Basis:
    """The user's terms may read the season too, as in price:month(date)."""
    return next((replace(own, features=each.features) for each in others if each.features[0] in own.features), own)


def _time_bases(time: Column, spec: ModelSpec, calendar: Calendar, estimable: Estimable) -> Iterator[Basis]:
    def of(function: str) -> tuple[Feature]:
        return (TimeFeature(time.id, function=function),)

    yield Trend(time.id, time.name, "number", of("trend"), calendar=calendar)
    if estimable.season:
        season = Feature(time.id, season=_SEASONS[calendar.frequency])
        yield PeriodSeason(time.id, time.name, "number", (season,), calendar=calendar)
    if estimable.harmonics:
        yield YearlyCurve(time.id, time.name, "number", of("yearly"), calendar=calendar, harmonics=estimable.harmonics)
    if spec.holidays is not None:
        yield Holidays(time.id, time.name, "number", of("holidays"), calendar=calendar, country=spec.holidays)


def _calendar(table: Table, spec: ModelSpec) -> Calendar:
    if spec.target is None:
        raise Refusal("no_target", _("Choose the column to predict."))
    assert spec.time is not None
    time, target = table.column(spec.time), table.column(spec.target)
    refuse_doubts(time, target)
    ordinary = Remedy(_("Use “{name}” as a plain feature").format(name=time.name), spec.without_time().adding(time.id))
    if target.kind != "number" or target is time:
        message = _("A forecast over time needs a target of numbers, other than the time. “{name}” is none.")
        raise Refusal("not_numeric", message.format(name=target.name), (target.name,), (ordinary,) * (target != time))
    _check_options(spec)
    try:
        return series_calendar(table, time, target)
    except Refusal as refusal:
        problem = refusal.problem
        raise Refusal(problem.code, problem.message, problem.columns, (*problem.remedies, ordinary)) from None


def _check_options(spec: ModelSpec) -> None:
    assert spec.time is not None
    other_family = spec.family != "linear" or spec.exposure is not None
    other_errors = spec.errors != "classic" or spec.cluster is not None
    reasons = {
        _("A model over time is linear: it has no other family, and no exposure."): other_family,
        _("A model over time takes no penalty: it shrinks its trend and seasons itself."): spec.penalty != "none",
        _("A model over time takes no weights: it weighs the periods itself."): spec.weights is not None,
        _("A model over time has standard errors of its own, which allow for periods that miss alike."): other_errors,
        _("A model over time needs its intercept, which is the level of the series."): not spec.intercept,
    }
    if reason := next((reason for reason, applies in reasons.items() if applies), None):
        remedies = (
            Remedy(_("Do without that option"), spec.over_time(spec.time)),
            Remedy(_("Use an ordinary model"), spec.without_time().adding(spec.time)),
        )
        raise Refusal("not_over_time", reason, remedies=remedies)
