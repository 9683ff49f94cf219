"""What a regression over time has missed: odd periods, shifts of the level, and errors that repeat."""

from dataclasses import dataclass
from math import sqrt

import numpy as np

from engine.arrays import Floats, Ints
from engine.model.distributions import t_tails
from engine.model.series.choice import independent_terms
from engine.model.series.regression import Regression
from engine.progress import checkpoint

LEAST_FREEDOM = 8
_MOST_BREAKS, _CANDIDATES, _LEAST_STRETCH = 8, 5, 3


@dataclass(frozen=True)
class Break:
    place: int
    """Among the history's rows."""
    lasting: bool
    """Whether the level shifted there, or else that one period is odd."""
    size: float
    """On the fitted scale."""
    twins: tuple[int, ...]
    """Other places that explain it as well, as when a month has been seen only twice."""


def find_breaks(regression: Regression, chance: float) -> tuple[list[Break], Floats]:
    """The breaks, and the whitened residuals that remain. `chance` is the false alarm rate of each kind.

    Each break is a further term, a pulse or a step, tested by t with Bonferroni's allowance for the number of places.
    The best is added a few times over, significant or not, as several odd periods can hide each other.
    """
    terms, count = regression.whitened[:-1], len(regression.scaled)
    kept, factor = independent_terms(terms)
    basis = np.linalg.inv(factor).T @ terms[kept]
    residuals = regression.whitened[-1] - regression.coefficients @ terms
    rounding, places = count * (1e-6 * np.abs(regression.scaled).max()) ** 2, np.arange(count)
    tried: list[tuple[int, bool, tuple[int, ...]]] = []
    columns, found, remaining = [], 0, residuals
    while len(tried) < _MOST_BREAKS and (freedom := count - len(basis) - 1) >= LEAST_FREEDOM:
        checkpoint()
        if len(tried) > found + min(2, freedom // 20) or residuals @ residuals <= rounding:
            break
        pulses, steps = _candidates(residuals)
        whole = regression.whiten(np.vstack([places == pulses[:, None], places >= steps[:, None]]).astype(float))
        own = whole - whole @ basis.T @ basis
        lengths = np.linalg.norm(own, axis=1)
        own /= np.where(lengths > 1e-4 * np.linalg.norm(whole, axis=1), lengths, np.inf)[:, None]
        best = int(np.abs(gains := own @ residuals).argmax())
        twins = pulses[np.abs(own[: len(pulses)] @ own[best]) > 0.9].tolist()
        place = int(np.append(pulses, steps)[best])
        tried.append((place, best >= len(pulses), tuple(twin for twin in twins if twin != place)))
        columns.append(whole[best])
        basis, residuals = np.vstack([basis, own[best]]), residuals - gains[best] * own[best]
        t = gains[best] / sqrt(max(residuals @ residuals, rounding) / freedom)
        if t_tails(t, freedom) < chance / count:
            found, remaining = len(tried), residuals
    widened = np.vstack([basis[: len(kept)], *columns[:found]])
    sizes = np.linalg.lstsq(widened.T, regression.whitened[-1])[0][len(kept) :]
    breaks = (Break(*each[:2], float(size), each[2]) for each, size in zip(tried, sizes, strict=False))
    return sorted(breaks, key=lambda each: each.place), remaining


def _candidates(residuals: Floats) -> tuple[Ints, Ints]:
    """For pulses and for steps: at and just before the greatest errors, and where the greatest runs of them begin."""
    greatest = np.argsort(-np.abs(residuals))[:_CANDIDATES]
    runs = np.argsort(-np.abs(np.convolve(residuals, np.ones(_LEAST_STRETCH), "valid")))[:_CANDIDATES]
    pulses = np.union1d(greatest, (greatest - 1).clip(0))
    steps = np.union1d(pulses, runs)
    return pulses, steps[(steps >= _LEAST_STRETCH) & (steps <= len(residuals) - 2)]


def autocorrelation(periods: Ints, residuals: Floats, lag: int) -> tuple[float, int]:
    """Of the residuals that lie `lag` periods apart, and the number of such pairs."""
    _shared, later, earlier = np.intersect1d(periods, periods + lag, assume_unique=True, return_indices=True)
    size = np.linalg.norm(residuals[later]) * np.linalg.norm(residuals[earlier])
    return float(residuals[later] @ residuals[earlier] / size) if size else 0.0, len(later)
