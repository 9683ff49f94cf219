"""How far a ridge fit's forecasts may be off, with the penalty read as a normal prior on the coefficients."""

from __future__ import annotations

from dataclasses import dataclass
from math import inf, sqrt

import numpy as np

from engine.arrays import Floats
from engine.model.fit import Fit

_OPTIMISM = 4
"""A term chosen by chance takes about 3 variances from the residuals, not 1, and adds as many to new rows' errors."""


@dataclass(frozen=True, eq=False)
class Posterior:
    root: Floats
    """Times a row of the design, it gives independent errors that add up to that of the row's fitted value."""
    deviation: float
    """Of a row of weight 1 about its mean."""
    freedom: float
    """The rows less the trace of the hat matrix; infinite for yes or no."""

    @classmethod
    def of(cls, fit: Fit, bends: int) -> Posterior | None:
        """Of a linear or logistic fit. None unless it is ridge, with an intercept and some freedom left.

        `bends` counts the spline terms that a search chose over lines. Each flatters the fit, and widens the limits.
        """
        if fit.penalty != "ridge" or not fit.intercept:
            return None
        # Below the first row, which holds the means, the factor is that of the centred terms.
        factor, terms = fit.factorisation.factor, np.flatnonzero(fit.moments.spreads)
        scales = fit.moments.spreads[terms]
        centred, prior = factor[1:, terms] / scales, fit.strength * fit.moments.weight
        values, vectors = np.linalg.eigh(centred.T @ centred)
        precisions = values.clip(0) + prior
        if (freedom := fit.count - 1 - float((1 - prior / precisions).sum())) < 1:
            return None
        root = np.zeros((len(terms) + 1, factor.shape[1]))
        root[1:, terms] = (vectors / np.sqrt(precisions)).T / scales
        root[:, 0] = -root @ factor[0] / factor[0, 0]
        root[0, 0] = 1 / factor[0, 0]
        if fit.quadratic is None:
            return cls(root, 1.0, inf)
        deviation = sqrt(fit.residual_squares / freedom * (1 + _OPTIMISM * bends / fit.count))
        return cls(deviation * root, deviation, freedom)

    def errors_at(self, matrix: Floats) -> Floats:
        """For rows of the design, given as its columns."""
        return np.asarray(np.hypot.reduce(self.root @ matrix, axis=0))
