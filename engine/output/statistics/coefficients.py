"""The table of coefficients, its notes and its JSON."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from engine.analysis.analysis import Analysis
from engine.arrays import Floats
from engine.model.omissions import repeated_blank_marks
from engine.output.records import Record, inferred, record_rows
from engine.output.results import Results
from engine.output.suggestion.sentences import search_caveat
from engine.problems import Problem
from engine.text.format import figure, listing, quoted
from engine.text.glossary import explained
from engine.text.headings import limit_headings
from engine.text.result_table import PValue, ResultTable, ThreeDigits
from engine.text.translation import _


def coefficient_table(analysis: Analysis) -> ResultTable:
    inference, fit, family = analysis.inference, analysis.fit, analysis.spec.family
    linear, tested = family == "linear", fit.penalty == "none"
    columns: dict[str, Iterable[Any]] = {
        _("term"): analysis.design.encoding.labels,
        explained("estimate" if linear else "log_estimate", _("estimate")): fit.estimates,
    }
    if tested:
        columns[explained("std_error", _(inference.estimator.heading))] = inference.std_errors
        columns[explained("t", "t" if linear else "z")] = map(ThreeDigits, inference.t)
        columns[explained("p", "p")] = map(PValue, inference.p)
    if not linear:
        key, name = ("odds_ratio", _("odds ratio")) if family == "logistic" else ("rate_ratio", _("rate ratio"))
        columns[explained(key, name)] = _ratios(fit.estimates)
    if tested:
        headings = limit_headings("confidence" if linear else "ratio_limit", analysis.spec.level_text)
        columns |= zip(headings, inference.limits if linear else map(_ratios, inference.limits), strict=True)
    if linear and not analysis.series:
        columns[explained("standardised", _("std. β"))] = map(ThreeDigits, fit.standardised)
    return ResultTable.of(columns, _("Coefficients"))


def coefficient_parts(results: Results) -> Iterator[ResultTable | str]:
    analysis, table = results.analysis, coefficient_table(results.analysis)
    family, tested = analysis.spec.family, not analysis.inference.undefined
    if results.layout != "narrow" or len(table.header) <= 5:
        yield table
        if family != "linear" and tested:
            yield _("The limits are those of the ratio.")
    else:
        titles = {"logistic": _("Odds ratios"), "poisson": _("Rate ratios")}
        titles |= {"linear": _("Confidence limits")} if analysis.series else {}
        yield table.part(slice(1, 5), table.title)
        yield table.part(slice(5, None), titles.get(family) or _("Confidence limits and standardised coefficients"))
    if tested:
        yield from _error_notes(analysis)


def coefficient_problems(results: Results) -> Iterable[Problem]:
    inference = results.analysis.inference
    if inference.undefined:
        return [inference.undefined]
    searched = [Problem("searched", search_caveat(), severity="note")] * results.analysis.spec.searched
    return [*searched, *inference.estimator.cautions()]


def coefficient_record(results: Results) -> Record:
    analysis, fit, inference = results.analysis, results.fit, results.analysis.inference
    linear, (low, high) = analysis.spec.family == "linear", inference.limits
    columns = inferred(results, std_error=inference.std_errors, t=inference.t, p=inference.p, low=low, high=high)
    columns["standardised"] = fit.standardised
    if not linear:
        limits = {f"ratio_{side}": _ratios(columns[side]) for side in ("low", "high")}
        columns |= {"ratio": _ratios(fit.estimates), **limits}
    return {
        "terms": record_rows(name=analysis.design.encoding.names, estimate=fit.estimates, **columns),
        "level": analysis.spec.level,
        "errors": {"kind": inference.estimator.name, **inference.estimator.details},
    }


def _error_notes(analysis: Analysis) -> Iterator[str]:
    estimator, inputs = analysis.inference.estimator, analysis.design.encoding.inputs
    if analysis.series:
        yield _(
            "These terms alone do not give the forecast: it damps an unsteady trend, shrinks an uncertain season, "
            "and starts from where the level and the season have drifted to."
        )
    if estimator.note:
        yield estimator.note
    elif analysis.spec.family == "poisson" and analysis.fit.residual_se > 1:
        note = _("The standard errors allow for extra scatter: they are {times} times Poisson's own.")
        yield note.format(times=figure(analysis.fit.residual_se, 3))
    if source := next((each for each in inputs if each.levels and each.column == analysis.spec.cluster), None):
        note = _("Each level of “{name}” is a single cluster, so the errors of those levels mean nothing.")
        yield note.format(name=source.name)


def _ratios(logarithms: Floats) -> Floats:
    with np.errstate(over="ignore"):
        return np.exp(logarithms)


def term_notes(analysis: Analysis) -> list[str]:
    """What the terms' names do not show: reference levels, shared blank marks, centred powers, the unit of dates."""
    note = _("The levels of “{name}” are measured from “{level}”.")
    encoding, notes = analysis.design.encoding, []
    of_time = {source.name: source for source in encoding.inputs if source.of_time}
    for name, level in encoding.references.items():
        own = of_time.get(name)
        said = (own.label, own.label_of(own.levels.index(level))) if own else (name, level)
        notes.append(note.format(name=said[0], level=said[1]))
    if marks := repeated_blank_marks(encoding, analysis.fit):
        note = _("Some columns are blank in the same rows as others, so these terms are not needed: {names}.")
        notes.append(note.format(names=listing(quoted(encoding.labels[term] for term in marks))))
    return notes + [source.note for source in encoding.inputs if source.note]
