"""How much each feature matters to a fitted model."""

import numpy as np

from engine.arrays import Flags, Floats
from engine.model.encoding import Encoding
from engine.model.fit import Fit


def importances(fit: Fit, encoding: Encoding, explained: float | None = None) -> dict[int, float]:
    """By column id: the feature's share of the target's variation. The shares add up to R².

    It starts from Pratt's measure: for a plain feature, its standardised coefficient times its correlation with the
    target. That is 0 for a suppressor, and without bound for two features that cancel each other, so it is kept
    between `_bounds`. With X = Q·R, a term's sum of products with y is Rᵀ·Qᵀy, so no row is read.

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
    columns = np.array([basis.column for basis in encoding.inputs])
    uses = np.zeros((len(columns), len(encoding.terms)), bool)
    for used, terms in zip(uses, encoding.terms_with, strict=True):
        used[terms] = True
    ids = list(dict.fromkeys(columns.tolist()))
    fitted = fit.factorisation.factor @ (fit.coefficients / size)
    kept = np.array([shares[columns == c].sum().clip(*_bounds(fit, fitted, uses, columns == c)) for c in ids])
    total = shares.sum() if explained is None else explained
    return dict(zip(ids, np.nan_to_num(kept / (kept.sum() or np.inf) * total).clip(0, 1).tolist(), strict=True))


def _bounds(fit: Fit, fitted: Floats, uses: Flags, inputs: Flags) -> tuple[float, float]:
    """What these inputs' terms add to all others; and the greater of that and what they and their factors explain.

    `uses` has a row for each input and a column for each term.
    """
    terms = np.flatnonzero(uses[inputs].any(axis=0))
    if not fit.coefficients[terms].any():
        return 0.0, 0.0
    qr, slopes = fit.factorisation, slice(fit.intercept, None)
    added = _explained(qr.inverse[np.isin(qr.kept, terms)].T, fitted)
    factors = uses[:, terms].any(axis=1)
    own = np.flatnonzero(uses[factors].any(axis=0) & ~uses[~factors].any(axis=0))
    return added, max(added, _explained(qr.factor[slopes, own], fitted[slopes]))


def _explained(columns: Floats, vector: Floats) -> float:
    """The squared length of the vector's projection on the columns."""
    part = np.asarray(np.linalg.qr(np.column_stack([columns, vector]), mode="r"))[: columns.shape[1], -1]
    return float(part @ part)
