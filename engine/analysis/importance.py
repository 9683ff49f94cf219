"""How much each feature matters to a fitted model."""

import numpy as np

from engine.model.encoding import Encoding
from engine.model.fit import Fit


def importances(fit: Fit, encoding: Encoding) -> dict[int, float]:
    """By column id: the feature's share of the target's variation, held within 0 and 1.

    This is Pratt's measure: for a plain feature, its standardised coefficient times its correlation with the target.
    The shares add up to R², and two features whose large coefficients only cancel each other get little. A product is
    divided equally among its features. With X = Q·R, a term's sum of products with y is Rᵀ·Qᵀy, so no row is read.
    """
    slopes, size = slice(fit.intercept, None), np.sqrt(fit.total_squares) or np.inf
    products = fit.factorisation.effects[slopes] / size @ fit.factorisation.factor[slopes]
    shares = np.zeros(len(encoding.inputs))
    for term, share in zip(encoding.terms, (fit.coefficients / size * products).tolist(), strict=True):
        for factor in term.factors:
            shares[factor.input] += share / len(term.factors)
    return dict(zip((basis.column for basis in encoding.inputs), shares.clip(0, 1).tolist(), strict=True))
