"""How much each feature matters to a fitted model."""

import numpy as np

from engine.model.encoding import Encoding
from engine.model.fit import Fit


def importances(fit: Fit, encoding: Encoding, explained: float | None = None) -> dict[int, float]:
    """By column id: the feature's share of the target's variation, held within 0 and 1.

    This is Pratt's measure: for a plain feature, its standardised coefficient times its correlation with the target.
    The shares add up to R², and two features whose large coefficients only cancel each other get little. With
    X = Q·R, a term's sum of products with y is Rᵀ·Qᵀy, so no row is read.

    A product a·b is b̄·a + ā·b + (a − ā)(b − b̄) less a constant. Each feature gets its own part and half of the last,
    so that the shares do not depend on where a feature's zero lies.

    For yes or no and counts, the sums are those of Newton's last weighted step, and the shares are scaled to add up to
    `explained`, the share of the deviance that the model accounts for.
    """
    slopes, size = slice(fit.intercept, None), np.sqrt(fit.total_squares) or np.inf
    products = fit.factorisation.effects[slopes] / size @ fit.factorisation.factor[slopes]
    places = {term.factors: place for place, term in enumerate(encoding.terms)}
    shares = np.zeros(len(encoding.inputs))
    for term, coefficient, product in zip(encoding.terms, fit.coefficients / size, products, strict=True):
        own = [0.0] * len(term.factors)
        if len(term.factors) == 2 and all((factor,) in places for factor in term.factors):
            a, b = (places[(factor,)] for factor in term.factors)
            own = [fit.moments.means[b] * products[a], fit.moments.means[a] * products[b]]
        for factor, part in zip(term.factors, own, strict=True):
            shares[factor.input] += coefficient * (part + (product - sum(own)) / len(own))
    if explained is not None:
        shares = np.nan_to_num(shares * (explained / (shares.sum() or np.inf)))
    columns = np.array([basis.column for basis in encoding.inputs])
    return {column: float(shares[columns == column].sum().clip(0, 1)) for column in columns.tolist()}
