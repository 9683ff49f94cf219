"""Ridge and lasso along a path of strengths, and the errors on held-out rows."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from engine.arrays import Floats
from engine.model.cross_validation import Folds
from engine.model.design import Design
from engine.model.families.generalised.likelihood import Likelihood, not_converged
from engine.model.families.generalised.newton import StandardisedCost
from engine.model.families.generalised.unpenalised import maximise
from engine.model.least_squares.penalties import path_strengths
from engine.model.least_squares.summary import summarise
from engine.model.spec import Penalty
from engine.problems import Refusal
from engine.progress import standing_at
from engine.text.translation import _

_LEAST_RIDGE = 1e-6
_MUCH_WORK = 1e7
"""Rows times terms squared, beyond which a path is followed to about three digits instead of six."""


def strengths_for(cost: StandardisedCost, penalty: Penalty) -> Floats:
    null = cost.expansion(cost.null_theta())
    all_zero = np.abs(null.descent[cost.design.encoding.intercept :]).max(initial=0)
    # Ridge shrinks by λ against the cost's curvature, which grows with the counts.
    return path_strengths(penalty, all_zero, max(1.0, float(null.hessian.diagonal().mean())))


def path(cost: StandardisedCost, penalty: Penalty, strengths: Floats, exact: bool = False) -> Floats:
    """The coefficients in the user's units, a row for each of the descending strengths. The last may be `exact`.

    An expansion serves the following strengths too, for as long as their solutions stay near it.
    """
    tolerance = 0.03 if len(cost.design.rows) * len(cost.terms) ** 2 > _MUCH_WORK else 1e-3
    at, coefficients = cost.expansion(cost.null_theta()), []
    for strength in strengths:
        found = cost.minimise(
            at, cost.tolerance if exact and strength == strengths[-1] else tolerance, penalty, strength
        )
        if found is None:
            raise not_converged()
        theta, at = found
        coefficients.append(cost.coefficients(theta))
    return np.array(coefficients)


def solution(cost: StandardisedCost, penalty: Penalty, strength: float) -> Floats:
    warm_starts = strengths_for(cost, penalty)[::20]
    return np.asarray(path(cost, penalty, np.append(warm_starts[warm_starts > strength], strength), exact=True)[-1])


def held_out(family: Likelihood, design: Design, folds: Folds, penalty: Penalty, strengths: Floats) -> Floats:
    """The mean deviance for each strength, and in a second row the RMSE. Scaling is learnt from the training rows."""
    sums, weight = np.zeros((2, len(strengths))), 0.0
    for test, coefficients in _trained(family, design, folds, penalty, strengths):
        for block in design.blocks(folds.rows[test]):
            etas = design.encoding.predict(coefficients, block.inputs, len(block))
            weights = np.ones(len(block)) if block.weights is None else block.weights
            with np.errstate(over="ignore"):
                for start in range(0, len(etas), rows := max(1, 20_000 // len(block))):  # These stay in the cache.
                    some = etas[start : start + rows]
                    sums[0, start : start + rows] += family.deviances(some, block.target) @ weights
                    sums[1, start : start + rows] += (block.target - family.mean(some)) ** 2 @ weights
            weight += weights.sum()
    if not weight:
        raise Refusal("too_few_rows", _("Too few rows differ in their target for cross-validation."))
    return np.array([sums[0] / weight, np.sqrt(sums[1] / weight)])


def _trained(
    family: Likelihood, design: Design, folds: Folds, penalty: Penalty, strengths: Floats
) -> Iterator[tuple[int, Floats]]:
    """Each fold with the path of its training rows, unless these have only one outcome."""
    for test, others in folds.splits():
        with standing_at(test / len(folds.rows)):
            training = design.only(np.concatenate([folds.rows[other] for other in others]))
            if not np.isfinite(family.null_intercept(training)):
                continue
            coefficients = _path_of(family, training, penalty, strengths)
        yield test, coefficients


def _path_of(family: Likelihood, training: Design, penalty: Penalty, strengths: Floats) -> Floats:
    """Without a penalty, the path's weakest ridge stands in where the training rows have no maximum."""
    if penalty == "none":
        with suppress(Refusal):
            return maximise(family, training, _refuse).coefficients[None]
        penalty, strengths = "ridge", np.array([_LEAST_RIDGE])
    cost = StandardisedCost.of(family, training, summarise(training).moments)
    if not len(cost.terms):
        return np.zeros((len(strengths), len(training.encoding.terms)))
    return path(cost, penalty, strengths) if len(strengths) > 1 else solution(cost, penalty, strengths[0])[None]


def _refuse() -> None:
    raise not_converged()
