"""Rows that a model of yes or no, or of counts, finds too unlikely for chance, and that also move its coefficients."""

import numpy as np

from engine.arrays import Floats, Ints
from engine.model.design import Design
from engine.model.distributions import t_quantile
from engine.model.families.generalised import GeneralisedFit, Poisson
from engine.model.influence import Influence

_LEAST_COOKS_DISTANCE = 0.2
_MOST_ROWS = 10


def influential_rows(design: Design, influence: Influence, level: float) -> Ints:
    """Ascending positions among the fitted rows. Less than the share `level` of healthy datasets have any.

    Without a row, the deviance falls by about its own deviance plus r²·h / (1 − h), for its Pearson residual r
    (Williams, 1987). That is judged at Bonferroni's level. Counts that scatter more than Poisson's have longer
    tails too, so they are taken as negative binomial, with the scatter of the other rows.
    """
    fit = influence.fit
    assert isinstance(fit, GeneralisedFit)
    places = np.flatnonzero(influence.cooks_distances > _LEAST_COOKS_DISTANCE)
    rows, leverages = design.rows[places], influence.leverages[places]
    eta, target = design.predict(fit.coefficients, rows), design.target[rows]
    weights = 1.0 if design.weights is None else design.weights[rows]
    pearson = influence.residuals[places] ** 2 / (1 - leverages)
    falls, freedom = weights * fit.family.deviances(eta, target) + leverages * pearson, np.inf
    if isinstance(fit.family, Poisson):
        means, freedom = weights * fit.family.mean(eta), fit.freedom - 1
        excess = np.maximum((fit.dispersion * fit.freedom - pearson) / freedom - 1, 1e-6)
        spread = excess / np.minimum(means, fit.moments.target_mean * fit.moments.weight / fit.count)
        falls = _negative_binomial_deviances(weights * target, means, spread)
        falls += leverages * pearson / (1 + spread * means)
    found = places[falls > t_quantile(1 - level / 2 / fit.count, freedom) ** 2]
    return found if len(found) <= _MOST_ROWS else found[:0]


def _negative_binomial_deviances(counts: Floats, means: Floats, spread: Floats) -> Floats:
    """For the variance μ + spread·μ²."""
    own = counts * np.log(np.where(counts > 0, counts / means, 1))
    return np.asarray(2 * (own - (counts + 1 / spread) * (np.log1p(spread * counts) - np.log1p(spread * means))))
