"""The maximum of the likelihood: in plain doubles where the terms allow, else by reweighted least squares."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from math import inf

import numpy as np

from engine.arrays import Floats
from engine.model.design import Design
from engine.model.factorisation import Factorisation
from engine.model.families.gaussian import summarise_terms
from engine.model.families.generalised.likelihood import (
    MOST_HALVINGS,
    MOST_STEPS,
    Likelihood,
    Optimum,
    Sums,
    converged,
    not_converged,
    total,
)
from engine.model.families.generalised.newton import Expansion, StandardisedCost
from engine.model.least_squares.gram import combined_blocks
from engine.model.least_squares.summary import Summary, summarise

_USUAL_STEPS = 12
"""Data that needs more may be separated."""
_MOST_CONDITION = 1e6
_MOST_CONDITION_TO_START = 1e13
"""Up to here plain doubles still find the way to the optimum, though not all its digits."""
_MOST_RESIDUAL = 1e11
_SAMPLED_EVERY = 31
"""A prime, so that the sample meets every weekday, hour and month."""
_SAMPLED_PER_TERM = 100


def maximise(family: Likelihood, design: Design, check_separation: Callable[[], None]) -> Optimum:
    """`check_separation` is called unless the steps prove that there is a maximum. It may raise."""
    summary, start = _from_a_sample(family, design) or (summarise_terms(design), None)
    return _by_newton(family, design, summary, start) or _by_least_squares(family, design, summary, check_separation)


def working_summary(family: Likelihood, design: Design, eta: Floats) -> Summary:
    """Least squares on the working residuals at the fitted rows' η. Its solution is Newton's step.

    A row that is missed by far would cost the other residuals their digits.
    It gets a larger weight, with the same product.
    """
    weights, residuals = np.zeros((2, len(design.used)))
    block = replace(design, inputs=[]).block(design.rows)
    own_weights, own = family.working(eta, block)
    excess = np.maximum(np.abs(own) / _MOST_RESIDUAL, 1)
    weights[design.rows], residuals[design.rows] = own_weights * excess, own / excess
    return summarise(replace(design, target=residuals, weights=weights))


def _from_a_sample(family: Likelihood, design: Design) -> tuple[Summary, Floats] | None:
    """Coefficients near the optimum, and a summary whose moments are all the rows' and whose terms are all kept.

    Terms that are independent in some rows are so in all. One step with the sample's Hessian follows its own optimum.
    """
    width = len(design.encoding.terms)
    if not design.encoding.intercept or len(design.rows) < _SAMPLED_EVERY * _SAMPLED_PER_TERM * width:
        return None
    sample = design.only(design.rows[::_SAMPLED_EVERY])
    summary = summarise(sample)
    cost = StandardisedCost.of(family, sample, summary.moments)
    found = _safe_minimum(cost, cost.null_theta(), 1e-2) if len(summary.factorisation.kept) == width else None
    if found is None:
        return None
    theta, last = found
    descent, moments = replace(cost, design=design).descent_and_moments(theta, summary.moments.target_mean)
    step = np.asarray(np.linalg.solve(last.hessian, descent), float)
    if not (np.isfinite(moments.spreads).all() and last.size(step) < 1):  # The sample is unlike the rest.
        return None
    return replace(summary, moments=moments), cost.coefficients(theta + step)


def _safe_minimum(
    cost: StandardisedCost, start: Floats, tolerance: float, condition: float = _MOST_CONDITION
) -> tuple[Floats, Expansion] | None:
    """None where rounding could spoil the result, or hide separation."""

    def safe(at: Expansion) -> bool:
        curvatures = np.linalg.eigvalsh(at.hessian) if at.cost < inf else np.zeros(1)
        return bool(curvatures[0] * condition > max(curvatures[-1], 1e-3))

    first = cost.expansion(start)
    found = cost.minimise(first, tolerance, most=_USUAL_STEPS) if safe(first) else None
    return found if found and safe(found[1]) else None


def _by_newton(family: Likelihood, design: Design, summary: Summary, start: Floats | None) -> Optimum | None:
    basis = summary.factorisation
    cost = StandardisedCost.of(family, design, summary.moments, basis.kept)
    found = _safe_minimum(cost, cost.null_theta() if start is None else cost.theta(start), cost.tolerance)
    if found is None:
        return None
    theta, last = found
    # The kept terms are the standardised ones times `unscale`, and the others are combinations of them.
    root = np.linalg.cholesky(last.hessian * summary.moments.weight).T
    unscale = np.diag(cost.scales)
    unscale[0] += cost.centres
    factor = root @ unscale @ basis.inverse @ basis.factor
    factor[:, basis.kept] = root @ unscale
    inverse = np.linalg.inv(root) / cost.scales[:, None]
    inverse[0] -= cost.centres @ inverse
    weighted = Factorisation(basis.kept, factor, inverse, basis.effects, basis.dependencies)
    return Optimum.of(cost.coefficients(theta), weighted, last.sums, summary.moments)


def _by_least_squares(
    family: Likelihood, design: Design, summary: Summary, check_separation: Callable[[], None]
) -> Optimum:
    block, coefficients, previous = design.block(design.rows), _rough_optimum(family, design, summary), inf
    eta = _combination(design, coefficients, summary.moments.sizes) + design.encoding.offset(block.inputs)

    def deviance(eta: Floats) -> float:
        return total(family.deviances(eta, block.target), block.weights)

    for count in range(MOST_STEPS):
        if count == _USUAL_STEPS:
            check_separation()
        working = working_summary(family, design, eta)
        if not np.array_equal(working.factorisation.kept, summary.factorisation.kept):
            break
        change = _combination(design, working.solution, summary.moments.sizes)
        size = float(np.max(np.abs(change) / (5 + np.abs(eta))))
        if converged(size, previous, 1e-10):
            if count < _USUAL_STEPS and np.abs(eta).max() > 20:
                check_separation()
            sums = Sums.of(family, eta, block)
            return Optimum.of(coefficients + working.solution, working.factorisation, sums, summary.moments)
        # A long step could land where the working weights are lost in rounding.
        shares, limit = 0.5 ** np.arange(MOST_HALVINGS) / max(size, 1), inf if size < 1e-3 else deviance(eta)
        share = next((share for share in shares if deviance(eta + share * change) <= limit * (1 + 1e-12)), 0)
        if not share:
            break
        coefficients, eta, previous = coefficients + share * working.solution, eta + share * change, size
    check_separation()
    raise not_converged()


def _rough_optimum(family: Likelihood, design: Design, summary: Summary) -> Floats:
    """Newton's steps cost a fraction of the exact ones. Where they fail, the model without features."""
    cost = StandardisedCost.of(family, design, summary.moments, summary.factorisation.kept)
    if found := _safe_minimum(cost, cost.null_theta(), 1e-7, _MOST_CONDITION_TO_START):
        return cost.coefficients(found[0])
    return np.append(family.null_intercept(design), np.zeros(len(summary.solution) - 1))


def _combination(design: Design, coefficients: Floats, sizes: Floats) -> Floats:
    """X·b for the fitted rows, with twice the digits where large terms may cancel."""
    plain = replace(design, encoding=replace(design.encoding, exposure=None), weights=None)
    if np.abs(coefficients) @ sizes < 1e5:
        return plain.predict(coefficients, design.rows)
    padded = np.pad(coefficients, (int(not design.encoding.intercept), 1))
    return np.concatenate([part[0] for part in combined_blocks(plain, design.rows, padded[None])])
