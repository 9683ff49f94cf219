"""Features that move together."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from engine.analysis.analysis import Analysis, analyse
from engine.model.fit import HIGH_VIF
from engine.problems import Problem, Remedy
from engine.project.edits import SetModel
from engine.text.format import figure, listing, quoted
from engine.text.translation import _


def collinearity(analysis: Analysis) -> Iterator[Problem]:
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
        centred = analysis.fit.factorisation.factor[1:]  # The first row of R holds the means.
        lengths = np.linalg.norm(centred, axis=0)
        directions = centred / np.where(lengths > 0, lengths, np.inf)
        closeness = np.abs(directions[:, worst] @ directions)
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
