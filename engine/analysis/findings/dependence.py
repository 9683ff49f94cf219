"""Residuals that move together, within groups or over time, and the standard errors that allow for it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from math import log, sqrt

import numpy as np

from engine.analysis.analysis import Analysis
from engine.analysis.findings.missing_terms import as_category
from engine.analysis.findings.rules import CHANCE
from engine.arrays import Floats, Ints
from engine.data.column import Column
from engine.model.covariance.groups import Groups, periods_of
from engine.model.covariance.scores import row_scores
from engine.model.distributions import chi_squared_tail, normal_below
from engine.problems import Problem, Remedy
from engine.progress import checkpoint
from engine.project.edits import SetModel
from engine.text.format import figure
from engine.text.translation import _

_LEAST_GROUPS = 8
_MOST_SINGLE = 0.25
"""Numbers of which a greater share occur only once are measurements, not labels."""
_LEAST_INFLATION = 1.4
_LOW_DURBIN_WATSON = 1.6
_MOST_SLOPES = 5
_MOST_LEVELS = 30
_MOST_CELLS = 10**7
"""In the columns that are tried as groups."""


def dependence(analysis: Analysis, causes: Sequence[Problem] = ()) -> Iterator[Problem]:
    """One finding at most, as a model has one kind of errors.

    Rows sorted by firm look like a series, and a series sorted into months looks grouped. Only in the series does the
    likeness carry over from one group to the next.
    """
    if analysis.spec.cluster is not None or analysis.spec.errors == "newey-west":
        return
    dates = periods_of(analysis.table, analysis.design)
    serial, grouping = _autocorrelation(analysis, dates), _strongest_grouping(analysis, causes)
    if grouping and not (serial and _is_series(analysis, dates, grouping.groups)):
        yield _uneven_steps(analysis, grouping.groups) or _clustering(analysis, grouping.groups)
    elif serial and not any(_accounts_for_runs(analysis, cause, dates) for cause in causes):
        yield serial


def _accounts_for_runs(analysis: Analysis, cause: Problem, dates: Groups | None) -> bool:
    """A missed term leaves runs in rows that are sorted by its column, as rows without dates may well be."""
    if cause.code == "odd_row":
        return False
    if dates is None:
        return True
    columns = (column for column in map(analysis.table.named, cause.columns) if column.kind != "text")
    steps = (np.diff(column.values[analysis.design.rows]) for column in columns)
    return any((each >= 0).all() or (each <= 0).all() for each in steps)


@dataclass(frozen=True)
class _Grouping:
    """The test of one series of residuals or scores e, by Σ (Σ e in a group)² against Σ e²."""

    groups: Groups
    inflation: float
    """Their ratio: how many times clustering multiplies the variance of the series' sum."""
    freedom: float
    """Of the χ² with the variance that the ratio has where the signs are independent, whatever the sizes are."""

    @classmethod
    def of(cls, groups: Groups, series: Floats) -> _Grouping:
        series = series / (np.abs(series).max() or 1)
        squares = series**2
        sums, own = (np.bincount(groups.numbers, values) for values in (series, squares))
        if (pairs := own @ own - squares @ squares) <= 0:
            return cls(groups, 0.0, 1.0)
        return cls(groups, float(sums @ sums / own.sum()), float(own.sum() ** 2 / pairs))

    @property
    def evidence(self) -> float:
        """A likelihood ratio χ², which still ranks where `chance` underflows."""
        return self.freedom * (self.inflation - 1 - log(self.inflation))

    @property
    def chance(self) -> float:
        return chi_squared_tail(self.inflation * self.freedom, self.freedom)


def _strongest_grouping(analysis: Analysis, causes: Sequence[Problem]) -> _Grouping | None:
    """A missed curve is reason enough for rows with the same value to miss together."""
    curved = {name for cause in causes if cause.code == "curved" for name in cause.columns}
    labelling = (column for column in _labelling_columns(analysis) if column.name not in curved)
    columns = islice(labelling, max(3, _MOST_CELLS // analysis.fit.count))
    tests = [test for column in columns for test in _groupings(analysis, column)]
    found = [test for test in tests if test.inflation > _LEAST_INFLATION and test.chance * len(tests) < CHANCE / 2]
    return max(found, key=lambda test: test.evidence, default=None)


def _labelling_columns(analysis: Analysis) -> Iterator[Column]:
    spec, rows = analysis.spec, analysis.design.rows
    for column in analysis.table.columns:
        if column.id in (spec.target, spec.weights, spec.exposure) or column.role == "result" or column.doubt:
            continue
        measured = column.kind == "number" and (column.values[rows[:1000]] % 1 > 0).any()
        if not measured and column.present[rows].mean() >= 0.95:
            yield column


def _groupings(analysis: Analysis, column: Column) -> Iterator[_Grouping]:
    """A category's own terms take its groups' means out of the residuals, so there the slopes' scores are tested."""
    checkpoint()
    design = analysis.design
    known = column.present[design.rows]
    groups = Groups.of(column, design.rows[known])
    if not _LEAST_GROUPS <= groups.count <= 0.6 * len(groups.numbers):
        return
    if any(source.levels and source.column == column.id for source in design.encoding.inputs):
        yield from (_Grouping.of(groups, scores[known]) for scores in _slope_scores(analysis))
    elif column.kind != "number" or (np.bincount(groups.numbers) == 1).mean() < _MOST_SINGLE:
        residuals = analysis.diagnostics.influence.residuals[known]
        yield _Grouping.of(groups, residuals if column.kind == "text" else _without_trend(residuals, groups.numbers))


def _slope_scores(analysis: Analysis) -> Floats:
    """What each row adds to the first few slopes."""
    design, qr = analysis.design, analysis.fit.factorisation
    slopes = qr.inverse[np.isin(qr.kept, list(design.encoding.plain_terms.values()))][:_MOST_SLOPES]
    return np.hstack([*row_scores(design, analysis.fit, slopes)]) if len(slopes) else slopes


def _without_trend(residuals: Floats, ranks: Ints) -> Floats:
    """Residuals that follow a number smoothly call for a term, not for clusters."""
    sizes = np.bincount(ranks)
    places, means = np.linspace(-1, 1, len(sizes)), np.bincount(ranks, residuals) / sizes
    return np.asarray(residuals - np.polyval(np.polyfit(places, means, 2, w=np.sqrt(sizes)), places)[ranks])


def _uneven_steps(analysis: Analysis, groups: Groups) -> Problem | None:
    """Where the groups are the few values of a numeric feature, its shape is wrong, which no errors mend."""
    column, inputs = groups.column, analysis.design.encoding.inputs
    own = [source for source in inputs if source.column == column.id]
    if column.kind != "number" or groups.count > _MOST_LEVELS or not own or any(s.levels or s.lag for s in own):
        return None
    message = _("The fit is too high at some values of “{name}” and too low at others.").format(name=column.name)
    return Problem("uneven_steps", message, (column.name,), remedies=(as_category(analysis, column),))


def _clustering(analysis: Analysis, groups: Groups) -> Problem:
    name = groups.column.name
    message = _(
        "Rows with the same “{name}” miss together ({count:,} groups). They are not independent, so the standard "
        "errors are likely to be too small."
    ).format(name=name, count=groups.count)
    brief = _("Rows with the same “{name}” miss together, so the errors may be too small.").format(name=name)
    clustered = SetModel(analysis.spec.clustered_by(groups.column.id))
    remedy = Remedy(_("Cluster the errors by “{name}”").format(name=name), clustered)
    return Problem("grouped_residuals", message, (name,), remedies=(remedy,), brief=brief)


def _is_series(analysis: Analysis, dates: Groups | None, groups: Groups) -> bool:
    residuals = analysis.diagnostics.influence.residuals
    if dates:
        return dates.count == len(residuals) or dates.column is groups.column
    squares = np.diff(residuals[groups.column.present[analysis.design.rows]]) ** 2
    return bool(
        squares[np.diff(groups.numbers) != 0].mean() < min(2 * squares.mean(), _LOW_DURBIN_WATSON * residuals.var())
    )


def _autocorrelation(analysis: Analysis, dates: Groups | None) -> Problem | None:
    """Newey–West errors are offered only if the likeness lies in the order that they would use."""
    remedies = (Remedy(_("Use Newey–West errors"), SetModel(analysis.spec.with_errors("newey-west"))),)
    diagnostics, brief = analysis.diagnostics, _("Neighbouring rows miss alike, so a trend or a season may be missing.")
    in_order = dates is None or dates.one_row_each_in_order
    if dates and not in_order:
        sums = np.bincount(dates.numbers, diagnostics.influence.residuals)
        varies = sums @ sums > 1e-10 * diagnostics.influence.residuals @ diagnostics.influence.residuals
        value = float((np.diff(sums) ** 2).sum() / (sums @ sums)) if varies else 2.0
        if value < _LOW_DURBIN_WATSON and normal_below((value / 2 - 1) * sqrt(dates.count)) < CHANCE / 2:
            message = _(
                "Rows that are close in “{name}” miss in the same direction (Durbin–Watson {value}). The intervals "
                "are too narrow, and a trend or a season may be missing."
            ).format(name=dates.column.name, value=figure(value, 2))
            return Problem("autocorrelated", message, (dates.column.name,), remedies=remedies, brief=brief)
    if not (diagnostics.durbin_watson < _LOW_DURBIN_WATSON and diagnostics.durbin_watson_p < CHANCE):
        return None
    message = _(
        "Neighbouring rows miss in the same direction (Durbin–Watson {value}). If the rows are in time order, the "
        "intervals are too narrow, and a trend or a season may be missing."
    ).format(value=figure(diagnostics.durbin_watson, 2))
    return Problem("autocorrelated", message, remedies=remedies if in_order else (), brief=brief)
