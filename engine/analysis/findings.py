"""What the diagnostics mean, in a few plain sentences. Each needs to be both unlikely by chance and large."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np

from engine.analysis.analysis import Analysis, analyse
from engine.arrays import Ints
from engine.model.distributions import f_tail
from engine.model.factorisation import SIZE_LIMIT
from engine.model.fit import HIGH_VIF
from engine.model.influence import weighted_rows
from engine.model.outliers import outlying_rows
from engine.model.spec import MOST_DEGREE
from engine.problems import Problem, Refusal, Remedy
from engine.project.edits import SetExcluded, SetModel, edit_for
from engine.project.log_target import predicting_the_logarithm
from engine.project.project import Project
from engine.text.format import figure, listing, quoted
from engine.text.translation import _, ngettext

_CHANCE = 0.01
"""Each test's false alarm rate. Together they must stay under 10%."""
_MOST_CURVES_TRIED = 30
_MOST_COLUMNS_TRIED = 5
_MOST_FURTHER_TERMS = 8
"""Tried in the search for masked outliers, beyond one for each feature."""


def findings(analysis: Analysis) -> list[Problem]:
    """The most important first. A bad row or a missed curve sets off the other tests, which then add nothing."""
    if analysis.fit.penalty != "none":
        message = _("The checks assume plain least squares. Turn the penalty off to run them.")
        return [Problem("unchecked", message, severity="note")]
    found = list(_collinearity(analysis))
    if _is_checkable(analysis):
        first = _causes(analysis) or [*_unequal_spread(analysis), *_autocorrelation(analysis), *_not_normal(analysis)]
        found = first + found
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
    if _is_checkable(analysis) and analysis.inference.f_p > 0.05:
        message = _("The residuals look healthy, but the features explain no more than chance would (R² {r2}, p {p}).")
        message = message.format(r2=figure(analysis.fit.r_squared, 2), p=figure(analysis.inference.f_p, 2))
        return Problem("weak", message, severity="note")
    if _is_checkable(analysis):
        return Problem("healthy", _("The checks find nothing that calls this fit into question."), severity="note")
    return Problem(
        "unchecked", _("The fit is perfect, or has too few rows, so there is nothing to check."), severity="note"
    )


def _is_checkable(analysis: Analysis) -> bool:
    return analysis.diagnostics.testable and analysis.fit.freedom > 1


def _collinearity(analysis: Analysis) -> Iterator[Problem]:
    """Powers, products and a category's levels move together by design, so only the plain features are judged."""
    spec = analysis.spec
    if (plain_spec := replace(spec.with_degree(1), interactions=False, intercept=True)) != spec:
        analysis = analyse(analysis.table, plain_spec)
    encoding, diagnostics = analysis.design.encoding, analysis.diagnostics
    high = [term for term in encoding.plain_terms.values() if diagnostics.vif[term] > HIGH_VIF]
    if not high:
        return
    worst = max(reversed(high), key=lambda term: round(float(diagnostics.vif[term]), 6))
    if len(high) == 1:
        closeness = np.nan_to_num(np.abs(diagnostics.correlations[worst, :-1]))
        closeness[worst] = 0
        high = sorted([worst, int(closeness.argmax())])
    message = _(
        "{names} move together, so their separate coefficients are up to {times} times as uncertain as they "
        "would otherwise be (VIF {vif}). Forecasts for rows like these are not harmed."
    ).format(
        names=listing(quoted(encoding.names[term] for term in high)),
        times=figure(diagnostics.vif[worst] ** 0.5, 2),
        vif=figure(diagnostics.vif[worst], 2),
    )
    source = encoding.inputs[encoding.terms[worst].factors[0].input]
    remedy = Remedy(_("Leave out “{name}”").format(name=source.name), SetModel(spec.without(source.column)))
    brief = _("{names} move together, so their coefficients are uncertain.")
    brief = brief.format(names=listing(quoted(encoding.names[term] for term in high), most=2))
    yield Problem("high_vif", message, encoding.columns_of(high), remedies=(remedy,), brief=brief)


def _causes(analysis: Analysis) -> list[Problem]:
    """Outliers can imitate or mask curvature, and curvature or an unused column can imitate or mask outliers."""
    outliers = _outliers(analysis)
    missing = _missing_terms(analysis, outliers) or list(_curve_through(analysis, outliers))
    if not missing:
        return list(_outlier_findings(analysis, outliers))
    distances = analysis.diagnostics.influence.cooks_distances
    dominant = outliers[distances[outliers] > 1]
    rows = np.union1d(analysis.design.rows[dominant], _outliers_after_remedies(analysis, missing))
    indices = np.searchsorted(analysis.design.rows, rows)
    odd = list(_outlier_findings(analysis, indices, in_this_fit=bool(np.isin(indices, outliers).all())))
    return odd + missing if len(dominant) else missing + odd


def _without(analysis: Analysis, indices: Ints) -> Analysis | None:
    if not len(indices):
        return analysis
    table = SetExcluded(analysis.design.rows[indices], True).apply(Project(analysis.table))[0].table
    with suppress(Refusal):
        return analyse(table, analysis.spec)
    return None


def _outliers(analysis: Analysis) -> Ints:
    if not _is_checkable(analysis):
        return np.empty(0, np.int64)
    return outlying_rows(analysis.design, analysis.diagnostics.influence, _CHANCE)


def _missing_terms(analysis: Analysis, outliers: Ints) -> list[Problem]:
    rest = _without(analysis, outliers)
    return [*(_curvature(rest) if rest else ()), *_unused_column(analysis)]


def _curve_through(analysis: Analysis, outliers: Ints) -> Iterator[Problem]:
    """Outliers at different places that all lie on one curve are curvature, though the other rows do not show it."""
    for bend in _curvature(analysis) if len(outliers) > 1 else ():
        places = analysis.table.named(bend.columns[0]).values[analysis.design.rows[outliers]]
        if len(set(places)) > 1 and not len(_outliers(_remedied(analysis, bend))):
            yield bend


def _remedied(analysis: Analysis, finding: Problem) -> Analysis:
    return analyse(analysis.table, edit_for(finding.remedies[0]).apply(Project(analysis.table))[0].model)


def _outliers_after_remedies(analysis: Analysis, missing: list[Problem]) -> Ints:
    """The table's rows that are outliers once the model has the columns and powers that it lacks.

    Each curved feature gets one spare power, or the remaining curvature would look like outliers at its ends.
    """
    degrees = {feature.column: feature.degree for feature in analysis.spec.features}
    with suppress(Refusal):
        for _round in range(min(len(degrees), _MOST_CURVES_TRIED) + _MOST_FURTHER_TERMS):
            analysis = _remedied(analysis, missing[0])
            if not (missing := list(_curvature(analysis)) or _missing_terms(analysis, _outliers(analysis))):
                bent = [f.column for f in analysis.spec.features if degrees.get(f.column, 1) < f.degree < MOST_DEGREE]
                spare = analyse(analysis.table, analysis.spec.with_next_power(bent))
                return spare.design.rows[_outliers(spare)]
    return np.empty(0, np.int64)


def _outlier_findings(analysis: Analysis, indices: Ints, in_this_fit: bool = True) -> Iterator[Problem]:
    if len(indices) == 1 and in_this_fit:
        yield _outlier_finding(analysis, int(indices[0]))
    elif len(rows := analysis.design.rows[indices]):
        message = ngettext(
            "Row {rows} lies far from the pattern of the others. Check it for a slip.",
            "Rows {rows} lie far from the pattern of the others. Check them for slips.",
            len(rows),
        )
        message = message.format(rows=listing(rows + 1, most=len(rows)))
        brief = _("{count:,} rows lie far from the rest. Check them for slips.").format(count=len(rows))
        yield Problem("odd_row", message, remedies=(_excluding(rows),), brief=brief if len(rows) > 4 else "")


def _excluding(rows: Ints) -> Remedy:
    label = _("Exclude row {row}").format(row=rows[0] + 1) if len(rows) == 1 else _("Exclude these rows")
    return Remedy(label, SetExcluded(rows, True))


def _outlier_finding(analysis: Analysis, index: int) -> Problem:
    fit, design, influence = analysis.fit, analysis.design, analysis.diagnostics.influence
    row = design.rows[index]
    coordinates = weighted_rows(design, fit, design.block(design.rows[index : index + 1]))[0][:, 0]
    # DFBETA: without the row the coefficients fall by (XᵀX)⁻¹·x·e / (1 − h).
    moves = np.zeros(len(fit.coefficients))
    moves[fit.free] = (
        fit.factorisation.inverse @ coordinates * (influence.residuals[index] / (1 - influence.leverages[index]))
    )
    term = int(np.abs(moves * fit.deviations).argmax())
    now, without = fit.coefficients[term], fit.coefficients[term] - moves[term]
    share = abs(moves[term] / without) if abs(moves[term]) < abs(without) else 1.0
    if influence.cooks_distances[index] < 0.2:
        message = _("Row {row} is much further from the fit than the rest, by {miss}. Check it for a slip.")
    elif 0.01 < share < 1:
        message = _(
            "Row {row} alone moves the coefficient of “{name}” by {share:.0%}, from {without} to {now}. "
            "Check it for a slip."
        )
    else:
        message = _("Row {row} alone moves the coefficient of “{name}” from {without} to {now}. Check it for a slip.")
    digits = next((count for count in range(3, 15) if figure(without, count - 1) != figure(now, count - 1)), 15)
    message = message.format(
        row=row + 1,
        name=design.encoding.labels[term],
        miss=figure(abs(analysis.residuals[row]), 3),
        share=share,
        without=figure(without, digits),
        now=figure(now, digits),
    )
    return Problem("odd_row", message, remedies=(_excluding(np.array([row])),))


def _curvature(analysis: Analysis) -> Iterator[Problem]:
    """Each numeric feature's next power is tried, all in one fit."""
    spec, inputs = analysis.spec, analysis.design.encoding.inputs
    tried = [
        k for k, source in enumerate(inputs) if "degree" in source.options and spec.features[k].degree < MOST_DEGREE
    ]
    tried = [inputs[k].column for k in tried if _next_power_is_in_range(analysis, k)][:_MOST_CURVES_TRIED]

    try:
        wider = analyse(analysis.table, replace(spec.with_next_power(tried), errors="classic"))
    except Refusal:
        return
    if wider.fit.freedom <= 0 or not wider.fit.residual_se < 0.98 * analysis.fit.residual_se:
        return
    terms = wider.design.encoding.terms
    known = {term.factors for term in analysis.design.encoding.terms}  # Not by name, which changes with the origin.
    added = [index for index in wider.fit.free if terms[index].factors not in known]
    perfect = not wider.fit.residual_squares
    strengths = np.abs(wider.fit.coefficients * wider.fit.deviations if perfect else wider.inference.t)
    best = max(added, key=lambda index: strengths[index], default=None)
    if best is None or not (perfect or wider.inference.p[best] * len(added) < _CHANCE):
        return
    source = terms[best].factors[0].input
    message = _("The residuals bend with “{name}”, so the fit is too high in some of its range and too low elsewhere.")
    remedy = Remedy(
        _("Add {term}").format(term=terms[best].name), SetModel(spec.with_next_power([inputs[source].column]))
    )
    name = inputs[source].name
    brief = _("The fit misses a curve in “{name}”.").format(name=name)
    yield Problem("curved", message.format(name=name), (name,), remedies=(remedy,), brief=brief)


def _next_power_is_in_range(analysis: Analysis, feature: int) -> bool:
    """One that is not would make the whole trial fail."""
    term = analysis.design.encoding.plain_terms[feature]
    size = analysis.fit.moments.sizes[term] or 1.0
    return bool(abs(np.log(size)) * (analysis.spec.features[feature].degree + 1) < np.log(SIZE_LIMIT))


def _unused_column(analysis: Analysis) -> Iterator[Problem]:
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
            if added > 0 and 0 < better.residual_se < 0.9 * fit.residual_se:
                f = (fit.residual_squares - better.residual_squares) / added / better.residual_se**2
                if f_tail(f, added, better.freedom) * min(len(unused), _MOST_COLUMNS_TRIED) < _CHANCE:
                    message = _(
                        "The residuals differ by “{name}”, which is not used. With it, RMSE is {better}, not {now}."
                    )
                    message = message.format(name=column.name, better=figure(better.rmse, 3), now=figure(fit.rmse, 3))
                    remedy = Remedy(_("Use “{name}”").format(name=column.name), SetModel(wider))
                    yield Problem("unused_column", message, (column.name,), remedies=(remedy,))
                    return


def _unequal_spread(analysis: Analysis) -> Iterator[Problem]:
    statistic, chance = analysis.diagnostics.breusch_pagan
    if chance < _CHANCE and statistic > 0.01 * analysis.fit.count:
        if analysis.spec.errors == "hc3":
            message = _("Some rows scatter more than others. HC3 errors allow for that; prediction intervals do not.")
            yield Problem("unequal_spread", message, severity="note")
        else:
            message = _("Some rows scatter more than others, so the standard errors and intervals may mislead.")
            remedy = Remedy(_("Use robust (HC3) errors"), SetModel(replace(analysis.spec, errors="hc3")))
            yield Problem("unequal_spread", message, remedies=(remedy,))


def _autocorrelation(analysis: Analysis) -> Iterator[Problem]:
    if analysis.diagnostics.durbin_watson < 1.6 and analysis.diagnostics.durbin_watson_p < _CHANCE:
        message = _(
            "Neighbouring rows miss in the same direction (Durbin–Watson {value}). If the rows are in time order, the "
            "intervals are too narrow, and a trend or a season may be missing."
        )
        brief = _("Neighbouring rows miss alike, so a trend or a season may be missing.")
        yield Problem(
            "autocorrelated", message.format(value=figure(analysis.diagnostics.durbin_watson, 2)), brief=brief
        )


def _not_normal(analysis: Analysis) -> Iterator[Problem]:
    skewness, kurtosis = analysis.diagnostics.shape
    if analysis.diagnostics.jarque_bera[1] < _CHANCE / 10 and (abs(skewness) > 0.7 or abs(kurtosis) > 1):
        message = _(
            "The residuals are far from bell-shaped, so prediction intervals may miss more or less often than they "
            "say. If the target is an amount, try predicting its logarithm."
        )
        positive = analysis.target.kind == "number" and (analysis.design.target[analysis.design.rows] > 0).all()
        remedy = Remedy(_("Predict the logarithm"), predicting_the_logarithm(analysis.table, analysis.spec))
        brief = _("The residuals are far from bell-shaped, so prediction intervals may mislead.")
        yield Problem("not_normal", message, remedies=(remedy,) if positive and skewness > 0 else (), brief=brief)
