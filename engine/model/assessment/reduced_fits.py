"""How far the deviance of a yes/no or count model rises when terms are left out."""

from __future__ import annotations

import numpy as np

from engine.arrays import Floats
from engine.model.design import Design
from engine.model.families.generalised import GeneralisedFit
from engine.progress import standing_at

Terms = frozenset[int]

_SETTLED = 1e-9
"""Of the rise, or of 1 if that is more."""
_LEAST_PROGRESS = 10


def deviance_rises(design: Design, fit: GeneralisedFit, directions: dict[Terms, Floats]) -> dict[Terms, float]:
    """`directions` has, for each set of terms, those in orthonormal coordinates that are lost with it."""
    rises = {terms: 0.0 for terms, basis in directions.items() if not basis.size}
    with np.errstate(over="ignore", invalid="ignore"):
        rises |= _all_at_once(design, fit, {terms: basis for terms, basis in directions.items() if basis.size})
    for terms in directions.keys() - rises.keys():
        with standing_at(len(rises) / len(directions)):
            rises[terms] = fit.deviance_with({*range(len(fit.coefficients))} - terms) - fit.deviance
    return rises


def _all_at_once(design: Design, fit: GeneralisedFit, directions: dict[Terms, Floats]) -> dict[Terms, float]:
    """Newton's steps with the whole model's Hessian, which is the identity here, so one pass serves every model.

    A model that is too far from the whole one for that to converge quickly is missing from the result.
    """

    def within(terms: Terms, vector: Floats) -> Floats:
        return np.asarray(vector - directions[terms] @ (vector @ directions[terms]))

    points = {terms: within(terms, fit.factorisation.effects) for terms in directions}
    last_gains: dict[Terms, float] = dict.fromkeys(directions, np.inf)
    rises = {}
    while points:
        deviances, gradients = _pass(design, fit, np.array([*points.values()]))
        for terms, deviance, gradient in zip([*points], deviances, gradients, strict=True):
            point, step = points.pop(terms), within(terms, gradient)
            gain, rise = float(step @ step), deviance - fit.deviance
            if not gain <= max(rise, 1) < np.inf:
                continue
            if gain < _SETTLED * max(rise, 1):
                rises[terms] = float(rise - gain)
            elif gain * _LEAST_PROGRESS < last_gains[terms]:
                points[terms], last_gains[terms] = point + step, gain
    return rises


def _pass(design: Design, fit: GeneralisedFit, points: Floats) -> tuple[Floats, Floats]:
    """The deviance and the log-likelihood's gradient at each point. The link is canonical."""
    qr, family = fit.factorisation, fit.family
    coefficients = np.zeros((len(points), len(fit.coefficients)))
    coefficients[:, qr.kept] = points @ qr.inverse.T
    deviances, gradients = np.zeros(len(points)), np.zeros_like(coefficients)
    for block in design.blocks():
        rows, weights = design.sparse_rows(block), np.ones(len(block)) if block.weights is None else block.weights
        eta = rows.combined(coefficients) + design.encoding.offset(block.inputs)
        deviances += family.deviances(eta, block.target) @ weights
        gradients += rows.sums((block.target - family.mean(eta)) * weights)
    return deviances, qr.orthonormal(gradients.T).T
