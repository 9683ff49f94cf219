"""What the diagnostics mean, in a few plain sentences. Each needs to be both unlikely by chance and large."""

from __future__ import annotations

from collections.abc import Iterator

from engine.analysis.analysis import Analysis
from engine.analysis.findings.assumptions import not_normal, unequal_spread
from engine.analysis.findings.causes import causes
from engine.analysis.findings.collinearity import collinearity
from engine.analysis.findings.dependence import dependence
from engine.analysis.findings.rules import is_checkable
from engine.problems import Problem, Remedy
from engine.project.edits import SetModel
from engine.text.format import figure
from engine.text.translation import _


def findings(analysis: Analysis) -> list[Problem]:
    """The most important first. A bad row or a missed curve sets off the other tests, which then add nothing."""
    if analysis.fit.penalty != "none":
        message = _("The checks assume plain least squares. Turn the penalty off to run them.")
        return [Problem("unchecked", message, severity="note")]
    found = list(collinearity(analysis))
    if is_checkable(analysis):
        first = causes(analysis)
        together = dependence(analysis, over_time=all(cause.code == "odd_row" for cause in first))
        found = [*first, *together, *(() if first else (*unequal_spread(analysis), *not_normal(analysis))), *found]
    return found


def unused_dates(analysis: Analysis) -> Iterator[Problem]:
    """Cheap enough for the first screen: a forecast that ignores the date is seldom what was meant."""
    spec, dates = analysis.spec, [column for column in analysis.table.columns if column.kind == "date"]
    if dates and len(analysis.forecasts.rows) and not any(column.id in spec.columns for column in dates):
        name = dates[0].name
        message = _("The forecast does not use “{name}”, so it allows for no trend over time.").format(name=name)
        remedy = Remedy(_("Use “{name}”").format(name=name), SetModel(spec.adding(dates[0].id)))
        yield Problem("unused_date", message, (name,), remedies=(remedy,))


def all_clear(analysis: Analysis) -> Problem:
    """What to say when there are no findings."""
    if is_checkable(analysis) and analysis.inference.f_p > 0.05:
        message = _("The residuals look healthy, but the features explain no more than chance would (R² {r2}, p {p}).")
        message = message.format(r2=figure(analysis.fit.r_squared, 2), p=figure(analysis.inference.f_p, 2))
        return Problem("weak", message, severity="note")
    if is_checkable(analysis):
        return Problem("healthy", _("The checks find nothing that calls this fit into question."), severity="note")
    return Problem(
        "unchecked", _("The fit is perfect, or has too few rows, so there is nothing to check."), severity="note"
    )
