"""Features that move together."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from engine.analysis.analysis import Analysis, analyse
from engine.model.fit import HIGH_VIF
from engine.model.spec import Feature, factors_of
from engine.model.terms import Reading, reading_of
from engine.problems import Problem, Refusal, Remedy
from engine.project.edits import SetModel
from engine.text.format import figure, listing, quoted
from engine.text.translation import _


def collinearity(analysis: Analysis) -> Iterator[Problem]:
    """Powers, splines, products and levels move together by design, so only the plain features are judged."""
    spec, plain = analysis.spec, dict[Reading, Feature]()
    for feature in spec.features:
        plain.setdefault(reading_of(analysis.table, feature), replace(feature, degree=1, lowest=1, spline=0))
    plain_spec = replace(spec, features=tuple(plain.values()), products=(), interactions=False, intercept=True)
    try:
        analysis = analysis if plain_spec == spec else analyse(analysis.table, plain_spec)
    except Refusal:
        return
    encoding, vif = analysis.design.encoding, analysis.fit.vif
    own = (term for index, term in encoding.plain_terms.items() if not encoding.inputs[index].of_time)
    high = [term for term in own if vif[term] > HIGH_VIF]
    if not high:
        return
    worst = max(reversed(high), key=lambda term: round(float(vif[term]), 6))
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
        names=listing(quoted(encoding.labels[term] for term in high)),
        times=figure(vif[worst] ** 0.5, 2),
        vif=figure(vif[worst], 2),
    )
    source = encoding.inputs[encoding.terms[worst].factors[0].input]
    rest = (
        part for part in spec.parts if all((f.column, f.lag) != (source.column, source.lag) for f in factors_of(part))
    )
    remedy = Remedy(_("Leave out “{name}”").format(name=source.name), SetModel(spec.with_parts(rest)))
    brief = _("{names} move together, so their coefficients are uncertain.")
    brief = brief.format(names=listing(quoted(encoding.labels[term] for term in high), most=2))
    yield Problem("high_vif", message, encoding.columns_of(high), remedies=(remedy,), brief=brief)
