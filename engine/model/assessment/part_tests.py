"""Type II tests: each feature or product against the model of all the others that do not contain it."""

from __future__ import annotations

from dataclasses import dataclass
from math import nan

import numpy as np

from engine.arrays import Floats
from engine.model.assessment.reduced_fits import Terms, deviance_rises
from engine.model.distributions import f_tail
from engine.model.factorisation import Factorisation
from engine.model.families.generalised import GeneralisedFit
from engine.model.inference import Inference
from engine.model.terms.layout import Part

_DEPENDENT = 1e-7
"""A term lies in a subspace if no more than this share of its length stands out."""


@dataclass(frozen=True)
class PartTest:
    name: str
    df: int
    statistic: float
    """F for a linear model, and else χ². NaN where the errors cannot give one."""
    p: float


def part_tests(inference: Inference) -> list[PartTest]:
    """Each is the whole model's test of the part with its products, less its test of the products alone."""
    fit, parts = inference.fit, inference.design.encoding.parts
    pairs = [(products | {*part.terms}, products) for part, products in zip(parts, _products(parts), strict=True)]
    directions = {terms: _directions(fit.factorisation, terms) for terms in {each for pair in pairs for each in pair}}
    losses, tests = _losses(inference, directions), []
    for part, (both, products) in zip(parts, pairs, strict=True):
        df = directions[both].shape[1] - directions[products].shape[1]
        chi_squared = float(np.maximum(losses[both] - losses[products], 0))
        f = chi_squared / df if df and not _is_the_clusters(inference, part) else nan
        statistic = f * df if isinstance(fit, GeneralisedFit) else f
        tests.append(PartTest(part.name, df, statistic, f_tail(f, df, inference.freedom)))
    return tests


def _products(parts: tuple[Part, ...]) -> list[Terms]:
    """For each part, the terms of those that contain it."""
    longest = max((len(part.inputs) for part in parts), default=0)
    return [
        frozenset(term for other in parts if other.contains(part) for term in other.terms)
        if len(part.inputs) < longest
        else frozenset()
        for part in parts
    ]


def _directions(qr: Factorisation, terms: Terms) -> Floats:
    """An orthonormal basis, in orthonormal coordinates, of what the model cannot reach without these terms.

    A row of R⁻¹ is orthogonal to every kept term but its own. A term that was dropped may take the place of these.
    """
    if not len(rows := qr.inverse[np.isin(qr.kept, list(terms))]):
        return rows.T
    basis = np.linalg.qr(_unit(rows.T))[0]
    if stand_ins := [term for term, others in qr.dependencies.items() if term not in terms and others]:
        axes, shares, _rows = np.linalg.svd(basis.T @ _unit(qr.factor[:, stand_ins]))
        basis = basis @ axes[:, np.count_nonzero(shares > _DEPENDENT) :]
    return basis


def _unit(columns: Floats) -> Floats:
    lengths = np.hypot.reduce(columns, axis=0)
    return np.asarray(columns / np.where(lengths > 0, lengths, 1))


def _losses(inference: Inference, directions: dict[Terms, Floats]) -> dict[Terms, float]:
    """χ² for leaving out each set of terms."""
    fit = inference.fit
    if inference.undefined:
        return dict.fromkeys(directions, nan)
    if isinstance(fit, GeneralisedFit) and not inference.estimator.robust:
        rises = deviance_rises(inference.design, fit, directions)
        return {terms: rise / fit.residual_se**2 for terms, rise in rises.items()}
    return {terms: inference.wald(basis) for terms, basis in directions.items()}


def _is_the_clusters(inference: Inference, part: Part) -> bool:
    """Then each of its terms rests on a single cluster, whose scatter cannot be estimated."""
    inputs = inference.design.encoding.inputs
    return any(inputs[k].levels and inputs[k].column == inference.spec.cluster for k in part.inputs)
