"""Rows that a model of yes or no, or of counts, finds too unlikely for chance, and that also move its coefficients."""

import numpy as np

from engine.arrays import Ints
from engine.model.design import Design
from engine.model.distributions import t_quantile
from engine.model.families.generalised import GeneralisedFit
from engine.model.influence import Influence

_LEAST_COOKS_DISTANCE = 0.2
_MOST_ROWS = 10


def influential_rows(design: Design, influence: Influence, level: float) -> Ints:
    """Ascending positions among the fitted rows. Less than the share `level` of healthy datasets have any.

    Without a row, the deviance falls by about its own deviance plus r²·h / (1 − h), for its Pearson residual r
    (Williams, 1987). That is judged against the scatter of the other rows, at Bonferroni's level.
    """
    fit = influence.fit
    assert isinstance(fit, GeneralisedFit)
    places = np.flatnonzero(influence.cooks_distances > _LEAST_COOKS_DISTANCE)
    rows, leverages = design.rows[places], influence.leverages[places]
    deviances = fit.family.deviances(design.predict(fit.coefficients, rows), design.target[rows])
    pearson = influence.residuals[places] ** 2 / (1 - leverages)
    falls = deviances * (1 if design.weights is None else design.weights[rows]) + leverages * pearson
    # The dispersion of yes or no is NaN, and so counts as 1.
    dispersions = np.fmax((fit.dispersion * fit.freedom - pearson) / (fit.freedom - 1), 1)
    freedom = np.inf if np.isnan(fit.dispersion) else fit.freedom - 1
    found = places[falls / dispersions > t_quantile(1 - level / 2 / fit.count, freedom) ** 2]
    return found if len(found) <= _MOST_ROWS else found[:0]
