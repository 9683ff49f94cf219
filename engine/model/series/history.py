"""A series as plain arrays, and the terms that it is long enough for."""

from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np

from engine.arrays import Floats, Ints

Role = Literal["level", "trend", "season", "yearly", "feature"]
"""What a term is: the intercept, time itself, a weekday, month or quarter, a wave of the yearly curve, or any other."""


@dataclass(frozen=True)
class Estimable:
    """The terms of time that a history is long enough for."""

    trend: bool
    season: bool
    harmonics: int
    """The yearly curve's pairs of a sine and a cosine."""


def estimable_terms(periods: Ints, cycle: int, year: float) -> Estimable:
    """For the ascending periods with a known target; `cycle` and `year` are those of `History`."""
    count = len(periods)
    span = int(periods[-1] - periods[0]) + 1 if count else 0
    seasons = len(np.unique(periods % cycle))
    # A season that is missing twice is closed. One that is missing once would be left without a forecast.
    season = seasons > 1 and count >= seasons + 2 and (seasons == cycle or span >= 2 * cycle)
    harmonics = 0
    if year > 12 and span >= 0.99 * year:
        harmonics = min(10 if span >= 1.95 * year else 3, count // 10)
    # Within one cycle, a trend cannot be told from the seasons.
    return Estimable(count >= cycle + 4, season, harmonics)


@dataclass(frozen=True, eq=False)
class History:
    """The rows with a known target, in order of time."""

    periods: Ints
    """Ascending and distinct. Neighbouring periods differ by 1, so a gap or a closed day is a number left out."""
    matrix: Floats
    """The design, with a row for each term and a column for each period. The intercept comes first."""
    target: Floats
    """In its own units."""
    roles: tuple[Role, ...]
    """One for each term. The trend is linear in time, and the yearly curve's waves come longest first."""
    cycle: int
    """The periods after which the seasons repeat: 7 days, 12 months or 4 quarters; 1 for weeks and years."""
    year: float
    """The periods in a year: 365.25, 52.18, 12, 4 or 1."""

    def terms(self, *roles: Role) -> Ints:
        return np.array([term for term, role in enumerate(self.roles) if role in roles], np.int64)

    def before(self, row: int) -> Self:
        """The first rows, with zeros for the terms that they are too few for."""
        periods, matrix = self.periods[:row], self.matrix[:, :row].copy()
        estimable = estimable_terms(periods, self.cycle, self.year)
        matrix[self.terms("trend")] *= estimable.trend
        matrix[self.terms("season")] *= estimable.season
        matrix[self.terms("yearly")[2 * estimable.harmonics :]] = 0
        return replace(self, periods=periods, matrix=matrix, target=self.target[:row])
