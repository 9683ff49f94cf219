"""Generalised least squares as a `Fit`: ordinary least squares on rows that have been whitened."""

from math import sqrt

import numpy as np

from engine.arrays import Floats, Ints
from engine.model.design import Design
from engine.model.encoding import Encoding
from engine.model.factorisation import Factorisation, Moments
from engine.model.families.gaussian import LeastSquaresFit
from engine.model.fit import Family, Fit
from engine.model.least_squares.summary import Summary, check_sizes
from engine.model.spec import Feature
from engine.model.terms.layout import Factor, Term
from engine.model.terms.number import Number

_ROUNDING = 1e-13


def check_range(design: Design, matrix: Floats, target: Floats) -> None:
    """Before the fit, whose squares would overflow. The first of the terms is the intercept."""
    check_sizes(design, np.append(np.abs(matrix).max(axis=1), np.abs(target).max()))


def whitened_design(encoding: Encoding, whitened: Floats, rows: Ints, length: int) -> Design:
    """Each term is an input of its own. `whitened` has the terms and then the target, at these of `length` rows."""
    values, used = np.full((len(whitened), length), np.nan), np.zeros(length, bool)
    values[:, rows], used[rows] = whitened, True
    inputs = tuple(Number.plain(Feature(place), label) for place, label in enumerate(encoding.labels))
    terms = tuple(Term(name, (Factor(place, 0),)) for place, name in enumerate(encoding.names))
    none = np.zeros(length, bool)
    return Design(Encoding(inputs, terms, ()), list(values[:-1]), values[-1], values[-1], None, used, none, none)


def whitened_fit(family: Family, design: Design, whitened: Floats, kept: Ints, coefficients: Floats) -> Fit:
    """From the solution for the `kept` terms. Means and spreads are taken about the whitened intercept."""
    count = whitened.shape[1]
    q, r = np.linalg.qr(whitened[kept].T)
    signs = np.sign(r.diagonal())
    factor = signs[:, None] * (q.T @ whitened.T)
    factor[:, kept] = square = signs[:, None] * r
    inverse, norms = np.linalg.inv(square), np.linalg.norm(whitened, axis=1)
    left = float(np.linalg.norm(whitened[-1] - coefficients @ whitened[:-1]))
    left *= left > _ROUNDING * norms[-1]
    lengths = np.linalg.norm(factor[1:], axis=0)
    lengths[-1] = np.hypot(lengths[-1], left)
    means, spreads = factor[0] / square[0, 0], np.where(lengths > _ROUNDING * norms, lengths, 0) / sqrt(count)
    shares = np.abs(inverse @ factor) * norms[kept, None]
    dropped = np.delete(np.arange(len(coefficients)), kept).tolist()
    dependencies = {term: kept[shares[:, term] > 1e-8 * norms[term]].tolist() for term in dropped}
    moments = Moments(count, count, means[:-1], spreads[:-1], means[-1], spreads[-1], square[0, 0] / sqrt(count))
    factorisation = Factorisation(kept, factor[:, :-1], inverse, factor[:, -1], dependencies)
    summary = Summary(moments, factorisation, coefficients, left**2)
    return LeastSquaresFit(family, moments, factorisation, True, kept, coefficients, whitened=design, summary=summary)
