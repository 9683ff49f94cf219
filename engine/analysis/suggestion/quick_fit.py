"""A fit by the normal equations, to the few digits that choosing among terms needs."""

from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats
from engine.model.design import Block
from engine.model.families.generalised.likelihood import Likelihood
from engine.model.fit import Family

_MOST_STEPS = 25
_LONGEST_STEP = 3
"""In any row's η."""
_TIE_BREAK = 1e-8
"""A ridge penalty for each row, which keeps dependent terms solvable."""
_AGAINST_SEPARATION = 0.05
"""A ridge penalty in all, which keeps Newton's method finite."""


@dataclass(frozen=True, eq=False)
class QuickFit:
    """The last step of weighted least squares."""

    eta: Floats
    response: Floats
    weights: Floats
    inverse: Floats
    """Of XᵀWX with the ridge penalty."""


def working(family: Family, rows: Block, eta: Floats) -> tuple[Floats, Floats]:
    """The weights and residuals of the least-squares step from η."""
    weights, residuals = family.working(eta, rows)
    return np.ones(len(rows)) if weights is None else weights, residuals


def ridge_for(family: Family, weight: float) -> float:
    """What is added to the diagonal of XᵀWX, for terms of size 1 and rows of this total weight."""
    return _TIE_BREAK * weight + (_AGAINST_SEPARATION if isinstance(family, Likelihood) else 0)


def quick_fit(
    family: Family, rows: Block, terms: Floats, base: Floats, eta: Floats, tolerance: float, gram: Floats | None = None
) -> QuickFit:
    """Of `base` plus these terms, by Newton's method from η, until a step lowers the deviance by under `tolerance`.

    A linear model takes one step, and may come with its XᵀWX as `gram`.
    """
    for _step in range(_MOST_STEPS):
        weights, residuals = working(family, rows, eta)
        response = eta + residuals
        sums = (terms * weights) @ terms.T if gram is None else gram
        inverse = np.linalg.inv(sums + ridge_for(family, weights.sum()) * np.eye(len(terms)))
        eta, before = inverse @ (terms @ (weights * (response - base))) @ terms + base, eta
        if not isinstance(family, Likelihood) or weights @ (eta - before) ** 2 < tolerance:
            break
        eta = before + (eta - before).clip(-_LONGEST_STEP, _LONGEST_STEP)
    return QuickFit(eta, response, weights, np.asarray(inverse, float))
