"""Features that move together."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from engine.analysis.analysis import Analysis, analyse
from engine.model.encoding import Encoding
from engine.model.fit import HIGH_VIF
from engine.model.spec import Feature, factors_of
from engine.model.terms import Reading, reading_of
from engine.problems import Problem, Refusal, Remedy
from engine.project.edits import SetModel
from engine.text.format import figure, in_sequence, listing, quoted
from engine.text.translation import _

_MOST_NAMED = 3
_ENOUGH = 2 / 3
"""Features are named until they alone would give this power of the VIF."""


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
    groups = sorted([[worst], *_explaining(analysis, worst)])
    names = listing(quoted(_name(encoding, terms) for terms in groups))
    named = [term for terms in groups for term in terms]
    message = _(
        "{names} move together, so their separate coefficients are up to {times} times as uncertain as they "
        "would otherwise be (VIF {vif}). Forecasts for rows like these are not harmed."
    ).format(names=names, times=figure(vif[worst] ** 0.5, 2), vif=figure(vif[worst], 2))
    if others := quoted(encoding.labels[term] for term in high if term not in named):
        message = in_sequence([message, _("The VIF is also high for {names}.").format(names=listing(others))])
    source = encoding.inputs[encoding.terms[worst].factors[0].input]
    rest = (
        part for part in spec.parts if all((f.column, f.lag) != (source.column, source.lag) for f in factors_of(part))
    )
    remedy = Remedy(_("Leave out “{name}”").format(name=source.name), SetModel(spec.with_parts(rest)))
    brief = _("{names} move together, so their coefficients are uncertain.").format(names=names)
    yield Problem("high_vif", message, encoding.columns_of(sorted({*named, *high})), remedies=(remedy,), brief=brief)


def _explaining(analysis: Analysis, term: int) -> list[list[int]]:
    """The terms of the features that explain this one best, by forward selection. A category counts as one feature."""
    vif, features = analysis.fit.vif, dict[int, list[int]]()
    for place, other in enumerate(analysis.design.encoding.terms):
        if place != term and np.isfinite(vif[place]):
            features.setdefault(other.factors[0].input, []).append(place)
    left = analysis.fit.factorisation.factor[1:]  # The first row of R holds the means.
    enough = np.linalg.norm(left[:, term]) * vif[term] ** (-_ENOUGH / 2)
    chosen = list[list[int]]()
    while features and len(chosen) < _MOST_NAMED and np.linalg.norm(left[:, term]) > enough:
        bases = {key: np.linalg.qr(left[:, terms]).Q for key, terms in features.items()}
        explained = {key: float(np.linalg.norm(left[:, term] @ basis)) for key, basis in bases.items()}
        best = max(explained, key=explained.__getitem__)
        left = left - bases[best] @ (bases[best].T @ left)
        chosen.append(features.pop(best))
    return chosen


def _name(encoding: Encoding, terms: list[int]) -> str:
    source = encoding.inputs[encoding.terms[terms[0]].factors[0].input]
    return encoding.labels[terms[0]] if len(terms) == 1 and source.kind != "text" else source.name
