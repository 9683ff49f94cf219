"""Curves and columns that the model lacks."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from heapq import nlargest

import numpy as np

from engine.analysis.analysis import Analysis, analyse
from engine.analysis.findings.rules import CHANCE
from engine.data.column import Column
from engine.model.distributions import f_tail
from engine.model.factorisation import SIZE_LIMIT
from engine.model.families.generalised import GeneralisedFit
from engine.model.fit import Fit
from engine.model.shaping import reshaped
from engine.model.spec import MOST_DEGREE, Feature, ModelSpec
from engine.model.terms.basis import Basis
from engine.model.terms.layout import Factor
from engine.model.terms.levels import holds_codes
from engine.problems import Problem, Refusal, Remedy
from engine.project.edits import SetModel
from engine.text.format import figure
from engine.text.translation import _

MOST_CURVES_TRIED = 30
_MOST_COLUMNS_TRIED = 5
_SPLINE_TERMS = 4


@dataclass(frozen=True)
class Curve:
    """A feature whose next power is significant."""

    feature: Feature
    basis: Basis
    term: str
    """The name of that power."""


def missed_curves(analysis: Analysis) -> list[Curve]:
    """The strongest first. Each numeric feature's next power is tried, all in one fit."""
    spec, tried = analysis.spec, _raisable(analysis)
    if not tried:
        return []
    try:
        wider = analyse(analysis.table, with_next_powers(spec, tried).with_errors("classic"))
    except Refusal:
        return []
    if wider.fit.freedom <= 0 or not _misfit(wider.fit) < (1 - 0.02 * _gain_factor(spec)) * _misfit(analysis.fit):
        return []
    added = {_highest_power(wider, _raised(feature)): feature for feature in tried}
    places = [place for place in added if place in wider.fit.free]
    if wider.fit.residual_squares:
        strengths, chances = np.abs(wider.inference.t), wider.inference.p * len(places)
        places = sorted((place for place in places if chances[place] < CHANCE), key=lambda place: -strengths[place])
    else:  # A perfect fit has no tests.
        strengths = np.abs(wider.fit.coefficients * wider.fit.deviations)
        places = nlargest(1, places, key=lambda place: strengths[place])
    inputs, terms = wider.design.encoding.inputs, wider.design.encoding.terms
    return [Curve(added[place], inputs[terms[place].factors[0].input], terms[place].name) for place in places]


def curvature(analysis: Analysis) -> Iterator[Problem]:
    """Of the strongest curve. The first remedy adds the power or, for a code, makes it a category."""
    for curve in missed_curves(analysis)[:1]:
        name, remedies = curve.basis.name, tuple(_remedies(analysis, curve))
        message = _(
            "The residuals bend with “{name}”, so the fit is too high in some of its range and too low elsewhere."
        ).format(name=name)
        brief = _("The fit misses a curve in “{name}”.").format(name=name)
        yield Problem("curved", message, (curve.basis.column_name,), remedies=remedies, brief=brief)


def _remedies(analysis: Analysis, curve: Curve) -> Iterator[Remedy]:
    if holds_codes(analysis.table, column := analysis.table.column(curve.feature.column)):
        yield as_category(analysis, column)
        return
    power = with_next_powers(analysis.spec, [curve.feature])
    yield Remedy(_("Add {term}").format(term=curve.term), SetModel(power))
    if curve.feature.degree == 1:
        yield from _other_curves(analysis, curve.feature, curve.basis.name, power)


def as_category(analysis: Analysis, column: Column) -> Remedy:
    spec = reshaped(analysis.table, analysis.spec, Feature(column.id, category=True))
    return Remedy(_("Use “{name}” as a category").format(name=column.name), SetModel(spec))


def with_next_powers(spec: ModelSpec, features: Iterable[Feature]) -> ModelSpec:
    return _swapped(spec, {feature: _raised(feature) for feature in features})


def _raised(feature: Feature) -> Feature:
    return replace(feature, degree=feature.degree + 1)


def _other_curves(analysis: Analysis, feature: Feature, name: str, power: ModelSpec) -> Iterator[Remedy]:
    """A logarithm or a spline, where it leaves less unexplained than the power does, on the same rows."""
    curves = {_("Use a spline of “{name}”"): replace(feature, spline=_SPLINE_TERMS)}
    if not feature.log and analysis.table.column(feature.column).kind == "number":
        curves = {_("Use the logarithm of “{name}”"): replace(feature, log=True)} | curves
    to_beat = cache(lambda: _misfit(analyse(analysis.table, power).fit))
    for label, curve in curves.items():
        with suppress(Refusal):
            fit = analyse(analysis.table, spec := _swapped(analysis.spec, {feature: curve})).fit
            enough_rows = fit.count == analysis.fit.count and fit.freedom > len(fit.free)
            if enough_rows and _misfit(fit) < to_beat():
                yield Remedy(label.format(name=name), SetModel(spec))


def _swapped(spec: ModelSpec, features: dict[Feature, Feature]) -> ModelSpec:
    return replace(spec, features=tuple(features.get(feature, feature) for feature in spec.features))


def _raisable(analysis: Analysis) -> list[Feature]:
    """For the first columns and lags, the feature with the highest power. A spline bends freely already."""
    found: dict[Feature, None] = {}
    for source in analysis.design.encoding.inputs:
        if len(found) == MOST_CURVES_TRIED:
            break
        own = [feature for feature in source.features if feature in analysis.spec.features]
        if own and "degree" in source.options and not any(feature.spline for feature in own):
            feature = max(own, key=lambda each: each.degree)
            size = analysis.fit.moments.sizes[_highest_power(analysis, feature)] or 1.0
            # A power out of range would make the whole trial fail.
            if feature.degree < MOST_DEGREE and abs(np.log(size)) * (1 + 1 / feature.degree) < np.log(SIZE_LIMIT):
                found[feature] = None
    return list(found)


def _highest_power(analysis: Analysis, feature: Feature) -> int:
    encoding = analysis.design.encoding
    index, source = next((k, source) for k, source in enumerate(encoding.inputs) if feature in source.features)
    factors = (Factor(index, source.parts(feature, True)[-1]),)
    return next(place for place, term in enumerate(encoding.terms) if term.factors == factors)


def _misfit(fit: Fit) -> float:
    """The residual standard error, or its like from the deviance."""
    return float(np.sqrt(max(fit.deviance, 0) / fit.freedom)) if fit.freedom > 0 else np.nan


def _gain_factor(spec: ModelSpec) -> float:
    """What the least gain worth a finding is multiplied by. Even the true model of yes or no leaves much deviance."""
    return 0.2 if spec.family == "logistic" else 1.0


def unused_column(analysis: Analysis) -> Iterator[Problem]:
    """A default model passes over text and dates, which is easy to overlook."""
    spec, fit = analysis.spec, analysis.fit
    unused = [c for c in analysis.table.columns if c.kind != "number" and c.role == "data" and c.id not in spec.columns]
    for column in unused[:_MOST_COLUMNS_TRIED]:
        few_levels = column.kind == "date" or 1 < len(column.levels[1]) <= min(30, fit.freedom // 2)
        if not (few_levels and column.present[analysis.design.used].all()):
            continue
        wider = spec.adding(column.id)
        with suppress(Refusal):
            better = analyse(analysis.table, wider).fit
            added = fit.freedom - better.freedom
            if added > 0 and 0 < _misfit(better) < (1 - 0.1 * _gain_factor(spec)) * _misfit(fit):
                f = (fit.deviance - better.deviance) / added / better.residual_se**2
                if f_tail(f, added, better.test_freedom) * min(len(unused), _MOST_COLUMNS_TRIED) < CHANCE:
                    remedy = Remedy(_("Use “{name}”").format(name=column.name), SetModel(wider))
                    yield Problem("unused_column", _gain(column.name, fit, better), (column.name,), remedies=(remedy,))
                    return


def _gain(name: str, fit: Fit, better: Fit) -> str:
    if isinstance(fit, GeneralisedFit):
        message = _(
            "The residuals differ by “{name}”, which is not used. With it, the deviance is {better}, not {now}."
        )
        return message.format(name=name, better=figure(better.deviance, 3), now=figure(fit.deviance, 3))
    message = _("The residuals differ by “{name}”, which is not used. With it, RMSE is {better}, not {now}.")
    return message.format(name=name, better=figure(better.rmse, 3), now=figure(fit.rmse, 3))
