"""The slow work that a job does ahead, so that the window can show an analysis and start its descent at once."""

from engine.analysis.analysis import Analysis
from engine.background import is_quick, precompute
from engine.descent.methods import METHODS
from engine.descent.objectives import has_quick_steps
from engine.descent.settings import DescentSettings, Scaling
from engine.descent.timeline import Timeline

Prepared = frozenset[tuple[Scaling, bool]]
"""The descents of an analysis that are ready to start, by their scaling and whether they sample rows."""
_MOST_TESTED_AT_ONCE = 500
"""Periods. A longer history's back-test comes with its findings, after the forecast is on screen."""


def prepare_results(analysis: Analysis) -> None:
    """The passes over the rows that the first screen needs."""
    precompute(analysis, "problems", "residuals", "intervals", "solved", "first_forecast_terms", "importances")
    precompute(analysis, "ranking" if analysis.spec.family == "logistic" else "typical_error")
    precompute(analysis, "regular_dates", "guessed_target")
    if analysis.held_out:
        precompute(analysis.held_out.errors, "rmse")
    if analysis.series and analysis.fit.count <= _MOST_TESTED_AT_ONCE:
        precompute(analysis.series, "backtest")
    for column in analysis.table.columns:
        precompute(column, "count")
    precompute(analysis.design, "extremes")
    precompute(analysis.design.encoding, "keys")


def prepare_descents(analysis: Analysis, *descents: DescentSettings) -> Prepared:
    prepared = set()
    for settings in descents:
        objective = analysis.objective(settings.scaling)
        precompute(objective, "axes", "steepest", "theta_size", "hessian")
        if _samples(settings):
            precompute(objective, "row_curvature")
        prepared |= {(settings.scaling, False), (settings.scaling, _samples(settings))}
    return frozenset(prepared)


def prepare_runs(analysis: Analysis, timeline: Timeline) -> tuple[Prepared, Timeline]:
    return prepare_descents(analysis, *(each for _label, each in timeline.planned)), timeline.begun(analysis.objective)


def is_ready(analysis: Analysis, settings: DescentSettings, prepared: Prepared) -> bool:
    """Whether the objective of a descent with these settings is at hand."""
    terms, samples = len(analysis.estimates), _samples(settings)
    cells = max(curvature_cells(terms), terms * analysis.fit.count if samples else 0)
    return (is_quick(cells) and has_quick_steps(analysis.fit)) or (settings.scaling, samples) in prepared


def curvature_cells(terms: int) -> int:
    """Starting or judging a descent decomposes the Hessian, which takes about five matrices of its size."""
    return 5 * terms**2


def _samples(settings: DescentSettings) -> bool:
    return METHODS[settings.method].rows is not None
