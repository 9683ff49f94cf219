"""Tail probabilities and quantiles. scipy is imported only when one is needed, as that takes a sixth of a second."""

from typing import Any

import numpy as np

from engine.arrays import Floats


def _special() -> Any:
    from scipy import special  # noqa: PLC0415 (slow to load, and the first window needs none of it)

    return special


def t_tails(t: Floats | float, freedom: float) -> Floats:
    """The two-sided p-value; NaN without degrees of freedom."""
    return np.asarray(2 * _special().stdtr(freedom, -np.abs(t)))


def t_quantile(probability: float, freedom: float) -> float:
    return float(_special().stdtrit(freedom, probability))


def f_tail(f: float, numerator: int, denominator: float) -> float:
    if denominator == np.inf:
        return chi_squared_tail(f * numerator, numerator)
    return float(_special().fdtrc(numerator, denominator, f))


def chi_squared_tail(value: float, freedom: float) -> float:
    return float(_special().chdtrc(freedom, value))


def normal_below(z: float) -> float:
    return float(_special().ndtr(z))


def count_quantiles(probability: float, means: Floats, dispersions: Floats) -> Floats:
    """Of negative binomial counts with the variances dispersion·mean; of Poisson's where a dispersion is 1 or less.

    Cornish and Fisher's guess is nearly always the answer. From it, steps double until they pass it, and then halve.
    """
    with np.errstate(all="ignore"):
        z, dispersions = _special().ndtri(probability), np.maximum(dispersions, 1 + 1e-7)
        guesses = means + z * np.sqrt(dispersions * means) + (z * z - 1) * (2 * dispersions - 1) / 6
        guesses = np.round(guesses).clip(0)
        sizes, steps = np.maximum(means / (dispersions - 1), 1e-300), np.ones(len(means))
    short, enough = np.full(len(means), -np.inf), np.full(len(means), np.inf)
    pending = np.flatnonzero(guesses < 1e15)  # Beyond that, doubles run out of whole numbers.
    while len(pending):
        tried = guesses[pending]
        reached = (tried >= 0) & ~(
            _special().betainc(sizes[pending], tried + 1, 1 / dispersions[pending]) < probability
        )
        enough[pending[reached]], short[pending[~reached]] = tried[reached], tried[~reached]
        below, above, step = short[pending], enough[pending], steps[pending]
        onwards = np.where(reached, np.maximum(tried - step, -1), tried + step)
        guesses[pending] = np.where(np.isfinite(above - below), np.ceil((below + above) / 2), onwards)
        steps[pending] *= 2
        pending = pending[(above - below > 1) & (guesses[pending] < 1e15)]
    return np.asarray(np.abs(guesses))  # Never −0.


def quadratic_form_below_zero(weights: Floats) -> float:
    """The chance that Σ weight·z² < 0, for independent standard normal z.

    Up any vertical line left of 0, ∫ exp(s·q) / −s ds / 2πi is 1 for q < 0 and 0 for q > 0. So the chance is that
    integral of M(s) / −s, with M(s) = Π (1 − 2s·weight)^−½ the moment generating function. On the line through the
    saddle point nothing cancels, however small the chance is. Its two halves are conjugates, and the upper one is
    summed by the trapezoid rule in the logarithm of the height.
    """
    if weights.min() >= 0:
        return 0.0

    def logarithms(s: Any) -> Any:
        return -np.log(1 - 2 * np.outer(s, weights)).sum(axis=1) / 2 - np.log(-s)

    candidates = np.linspace(0.01, 0.99, 50) / (2 * weights.min())
    saddle, step = candidates[logarithms(candidates).argmin()], 0.1
    heights = -saddle * np.exp(np.arange(-25, 25, step))
    return min(1.0, float(np.exp(logarithms(saddle + 1j * heights)).real @ heights * step / np.pi))


def normal_quantiles(probabilities: Floats) -> Floats:
    return np.asarray(_special().ndtri(probabilities))
