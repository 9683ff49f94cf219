"""What the diagnostics mean, in a few plain sentences. Each needs to be both unlikely by chance and large."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace

from engine.analysis.analysis import Analysis
from engine.analysis.findings.assumptions import not_normal, unequal_spread
from engine.analysis.findings.causes import causes
from engine.analysis.findings.collinearity import collinearity
from engine.analysis.findings.counts import extra_scatter, extra_zeros
from engine.analysis.findings.dependence import dependence
from engine.analysis.findings.other_family import other_family
from engine.analysis.findings.rules import is_checkable
from engine.analysis.findings.yes_or_no import few_events, near_separation, poor_calibration, rare_outcome
from engine.model.default_model import switched_to_time
from engine.model.spec import FamilyName
from engine.problems import Problem, Remedy, Severity
from engine.project.edits import SetModel
from engine.text.format import figure
from engine.text.translation import _

_ASSUMPTIONS: dict[FamilyName, tuple[Callable[[Analysis], Iterator[Problem]], ...]] = {
    "linear": (unequal_spread, not_normal),
    "logistic": (poor_calibration,),
    "poisson": (extra_zeros, extra_scatter),
}


def findings(analysis: Analysis) -> list[Problem]:
    """The most important first."""
    if analysis.series:
        from engine.analysis.findings.over_time import findings_over_time  # noqa: PLC0415 - 20 ms of the launch

        return findings_over_time(analysis)
    family = analysis.spec.family
    unsuited = list(other_family(analysis)) if family == "linear" else []
    rare = list(rare_outcome(analysis)) if family == "logistic" else []
    if analysis.fit.penalty != "none":
        message = _("The checks assume a fit without a penalty. Turn the penalty off to run them.")
        return [*unsuited, *rare, Problem("unchecked", message, severity="note")]
    found = unsuited
    if family != "linear":
        separated = list(near_separation(analysis)) if family == "logistic" else []
        found = separated or [*_of_residuals(analysis), *few_events(analysis)]
    elif all(problem.code == "negative_counts" for problem in unsuited):  # Zeros and ones set off every test.
        found = unsuited + [_with_scale(analysis, each) for each in _of_residuals(analysis, suited=not unsuited)]
    return [*found, *collinearity(analysis), *rare]


def _of_residuals(analysis: Analysis, suited: bool = True) -> list[Problem]:
    """A bad row, a missed curve or an unsuited family sets off the other tests, which then add nothing."""
    if not is_checkable(analysis):
        return []
    first = causes(analysis)
    together = dependence(analysis, first)
    tests = () if first or not suited else _ASSUMPTIONS[analysis.spec.family]
    return [*first, *together, *(problem for test in tests for problem in test(analysis))]


def _with_scale(analysis: Analysis, problem: Problem) -> Problem:
    if not analysis.spec.log_target:
        return problem
    message = _("{finding} The checks are made on the logarithm of the target.").format(finding=problem.message)
    return replace(problem, message=message, brief=problem.brief or problem.message)


def unused_dates(analysis: Analysis) -> Iterator[Problem]:
    """Cheap enough for the first screen: a series wants a model over time, and a forecast seldom ignores the date."""
    spec, dates = analysis.spec, [column for column in analysis.table.columns if column.kind == "date"]
    ignored = dates and len(analysis.forecasts.rows) and not any(column.id in spec.columns for column in dates)
    if spec.family != "logistic" and (time := analysis.regular_dates):
        message = _("The rows are a series in “{name}”. A model over time allows for trend and seasons, and forecasts.")
        remedy = Remedy(_("Forecast over time"), SetModel(switched_to_time(analysis.table, spec, time.id)))
        severity: Severity = "warning" if ignored else "note"
        yield Problem("over_time", message.format(name=time.name), (time.name,), severity, (remedy,))
    elif ignored:
        name = dates[0].name
        message = _("The forecast does not use “{name}”, so it allows for no trend over time.").format(name=name)
        remedy = Remedy(_("Use “{name}”").format(name=name), SetModel(spec.adding(dates[0].id)))
        yield Problem("unused_date", message, (name,), remedies=(remedy,))


def all_clear(analysis: Analysis) -> Problem:
    """What to say when there are no findings."""
    if not is_checkable(analysis):
        message = _("The fit is perfect, or has too few rows, so there is nothing to check.")
        return Problem("unchecked", message, severity="note")
    if analysis.deviances.p > 0.05:
        message = _("The checks find no fault, but the features explain no more than chance would (p {p}).")
        return Problem("weak", message.format(p=figure(analysis.deviances.p, 2)), severity="note")
    if analysis.spec.family == "linear" and analysis.inference.f_p > 0.05:
        message = _("The residuals look healthy, but the features explain no more than chance would (R² {r2}, p {p}).")
        message = message.format(r2=figure(analysis.fit.r_squared, 2), p=figure(analysis.inference.f_p, 2))
        return _with_scale(analysis, Problem("weak", message, severity="note"))
    message = _("The checks find nothing that calls this fit into question.")
    return _with_scale(analysis, Problem("healthy", message, severity="note"))
