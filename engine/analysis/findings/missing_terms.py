"""Curves and columns that the model lacks."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np

from engine.analysis.analysis import Analysis, analyse
from engine.analysis.findings.rules import CHANCE
from engine.model.distributions import f_tail
from engine.model.factorisation import SIZE_LIMIT
from engine.model.spec import MOST_DEGREE
from engine.problems import Problem, Refusal, Remedy
from engine.project.edits import SetModel
from engine.text.format import figure
from engine.text.translation import _

MOST_CURVES_TRIED = 30
_MOST_COLUMNS_TRIED = 5


def curvature(analysis: Analysis) -> Iterator[Problem]:
    """Each numeric feature's next power is tried, all in one fit."""
    spec, inputs = analysis.spec, analysis.design.encoding.inputs
    tried = [
        k for k, source in enumerate(inputs) if "degree" in source.options and spec.features[k].degree < MOST_DEGREE
    ]
    tried = [inputs[k].column for k in tried if _next_power_is_in_range(analysis, k)][:MOST_CURVES_TRIED]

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
    if best is None or not (perfect or wider.inference.p[best] * len(added) < CHANCE):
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
            if added > 0 and 0 < better.residual_se < 0.9 * fit.residual_se:
                f = (fit.residual_squares - better.residual_squares) / added / better.residual_se**2
                if f_tail(f, added, better.freedom) * min(len(unused), _MOST_COLUMNS_TRIED) < CHANCE:
                    message = _(
                        "The residuals differ by “{name}”, which is not used. With it, RMSE is {better}, not {now}."
                    )
                    message = message.format(name=column.name, better=figure(better.rmse, 3), now=figure(fit.rmse, 3))
                    remedy = Remedy(_("Use “{name}”").format(name=column.name), SetModel(wider))
                    yield Problem("unused_column", message, (column.name,), remedies=(remedy,))
                    return
