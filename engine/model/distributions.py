"""Tail probabilities and quantiles. scipy is imported only when one is needed, as that takes a sixth of a second."""

from typing import Any

import numpy as np

from engine.arrays import Floats


def _special() -> Any:
    from scipy import special

    return special


def t_tails(t: Floats | float, freedom: int) -> Floats:
    """The two-sided p-value; NaN without degrees of freedom."""
    return np.asarray(2 * _special().stdtr(freedom, -np.abs(t)))


def t_quantile(probability: float, freedom: int) -> float:
    return float(_special().stdtrit(freedom, probability))


def f_tail(f: float, numerator: int, denominator: int) -> float:
    return float(_special().fdtrc(numerator, denominator, f))


def chi_squared_tail(value: float, freedom: int) -> float:
    return float(_special().chdtrc(freedom, value))


def normal_quantiles(probabilities: Floats) -> Floats:
    return np.asarray(_special().ndtri(probabilities))
