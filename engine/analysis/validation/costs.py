"""The cost J, without a penalty, of any coefficients on any rows. Each function takes a row of them or several."""

import numpy as np

from engine.arrays import Floats, Ints
from engine.model.design import Design
from engine.model.factorisation import SumOfSquares
from engine.model.fit import Fit

_CELLS_AT_ONCE = 200_000


def costs_on(fit: Fit, design: Design, rows: Ints, coefficients: Floats) -> Floats:
    """Half the mean deviance, which for least squares is half the mean squared error. It passes over the rows."""
    sets = np.atleast_2d(coefficients)
    sums = np.zeros(len(sets))
    for block in design.blocks(rows, max(256, _CELLS_AT_ONCE // max(len(sets), 25))):
        etas = design.encoding.predict(sets, block.inputs, len(block))
        with np.errstate(over="ignore", invalid="ignore"):
            deviances = fit.family.deviances(etas, block.target)
            sums += deviances.sum(axis=1) if block.weights is None else deviances @ block.weights
    return sums / design.weight_of(rows) / 2


def quadratic_costs(squares: SumOfSquares, weight: float, coefficients: Floats) -> Floats:
    """The same for least squares, from a summary of the rows."""
    with np.errstate(over="ignore", invalid="ignore"):
        misses = np.atleast_2d(coefficients) @ squares.factor.T - squares.effects
        return np.asarray((squares.least + (misses**2).sum(axis=1)) / weight / 2)


def as_errors(fit: Fit, costs: Floats) -> Floats:
    """In the measure of cross-validation: the RMSE for least squares, and else the mean deviance."""
    return np.sqrt(2 * costs) if fit.quadratic else 2 * costs


def training_errors(fit: Fit, design: Design, coefficients: Floats) -> Floats:
    if fit.quadratic:
        return as_errors(fit, quadratic_costs(fit.quadratic, fit.moments.weight, coefficients))
    return as_errors(fit, costs_on(fit, design, design.rows, coefficients))
