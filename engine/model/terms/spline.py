"""Natural cubic splines: cubic between the knots, twice differentiable, and linear beyond the outer ones.

They are spanned by a constant, the line x − t₀, and a B-spline for each inner knot, which is 1 there, is 0 at the outer
knots, and reaches two knots to each side. Each side is a sum of two truncated powers that start at its far end, so
little cancels however unevenly the knots lie.
"""

from dataclasses import dataclass
from math import inf

import numpy as np

from engine.arrays import Floats
from engine.model.terms.basis import Notation


def knots_for(values: Floats, count: int) -> tuple[float, ...]:
    """For so many terms: evenly spaced quantiles from the least value to the greatest, as R's `ns` has them.

    Where two would coincide or values are too few, they are quantiles of the distinct values, and may be fewer.
    """
    ordered = np.sort(values)
    distinct = ordered[np.append(True, ordered[1:] > ordered[:-1])]
    knots = _quantiles(ordered, count + 1)
    if len(distinct) <= count or not (np.diff(knots) > 0).all():
        knots = _quantiles(distinct, min(count + 1, len(distinct)))
    return tuple(sorted(set(knots.tolist())))


def _quantiles(ordered: Floats, count: int) -> Floats:
    """`np.quantile` would sort again, which is most of the cost of trying a spline."""
    places = np.arange(count) * (len(ordered) - 1) / max(count - 1, 1)
    below = ordered[places.astype(int)]
    return np.asarray(below + places % 1 * (ordered[np.ceil(places).astype(int)] - below))


@dataclass(frozen=True)
class _Ramp:
    """A power of the line that is 0 at `start` and 1 at `peak`. It stays 1 past the peak; a cube stays 0 too."""

    start: float
    peak: float
    power: int

    @property
    def ends(self) -> list[float]:
        far = self.start if self.power > 1 else -inf if self.start < self.peak else inf
        return sorted([far, self.peak])

    @property
    def derivatives(self) -> tuple[float, float]:
        """The first and second, at the peak."""
        width = self.peak - self.start
        return self.power / width, self.power * (self.power - 1) / width / width

    def at(self, x: Floats) -> Floats:
        low, high = self.ends
        line: Floats = (x.clip(low, high) - self.start) / (self.peak - self.start)
        return line if self.power == 1 else line * line * line

    def spell(self, x: str, notation: Notation) -> tuple[float, str]:
        line = notation.minus(notation.clip(x, *self.ends), self.start)
        return float(np.float64(self.peak - self.start) ** -self.power), notation.power(line, self.power)


@dataclass(frozen=True)
class BSpline:
    """The weighted sum of the ramps, less 1."""

    ramps: tuple[_Ramp, ...]
    weights: tuple[float, ...]

    @classmethod
    def about(cls, knots: tuple[float, ...], place: int) -> "BSpline":
        peak, ramps = knots[place], []
        for side in (-1, 1):
            near, far = knots[place + side], place + 2 * side
            outer = _Ramp(knots[far], peak, 3) if 0 <= far < len(knots) else _Ramp(near, peak, 1)
            ramps += [outer, _Ramp(near, peak, 3)]
        # Each side's weights add up to 1, and the two sides' derivatives agree at the peak.
        a, b, c, d = np.array([ramp.derivatives for ramp in ramps])
        left, right = np.linalg.solve(np.array([a - b, d - c]).T, d - b).tolist()
        return cls(tuple(ramps), (left, 1 - left, right, 1 - right))

    @property
    def peak(self) -> float:
        return self.ramps[0].peak

    def at(self, x: Floats) -> Floats:
        # Each side is taken alone, so that the value is exactly 0 where the function does not reach.
        a, b, c, d = (weight * ramp.at(x) for weight, ramp in zip(self.weights, self.ramps, strict=True))
        return np.where(x < self.peak, a + b, c + d)

    def spell(self, x: str, notation: Notation) -> str:
        spelt = zip(self.weights, (ramp.spell(x, notation) for ramp in self.ramps), strict=True)
        return notation.weighted_sum(-1.0, [(weight * scale, text) for weight, (scale, text) in spelt])
