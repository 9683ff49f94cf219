"""What a fit keeps of its rows. X is the design matrix and y the target, both times √weight, and X = Q·R."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.arrays import Floats, Ints

SIZE_LIMIT = 1e140
"""Squares of values beyond this, or its inverse, leave the range of a double."""


@dataclass(frozen=True, eq=False)
class Moments:
    """Weighted means and standard deviations over the fitted rows."""

    count: int
    weight: float
    means: Floats
    spreads: Floats
    """Each term's standard deviation, with the total weight as divisor; exactly 0 for a constant."""
    target_mean: float
    target_spread: float
    constant: float = 1.0
    """The root mean square of the intercept's column. Whitening changes that column, and means are then taken by it."""

    @property
    def sizes(self) -> Floats:
        """Each term's root mean square."""
        return np.hypot(self.means, self.spreads)


@dataclass(frozen=True, eq=False)
class Factorisation:
    """The QR factorisation without Q, whose rows `orthonormal` gives when they are needed."""

    kept: Ints
    """The terms that no earlier ones explain."""
    factor: Floats
    """R: a row for each kept term and a column for every term; triangular in the kept columns."""
    inverse: Floats
    """The inverse T of the factor's kept columns, so that (XᵀX)⁻¹ = T·Tᵀ."""
    effects: Floats
    """Qᵀy: the unpenalised coefficients in orthonormal coordinates."""
    dependencies: dict[int, list[int]]
    """For each term that is not kept, the earlier terms that it is a combination of."""

    @cached_property
    def basis(self) -> Floats:
        """Tᵀ, with a column for every term."""
        basis = np.zeros(self.factor.shape)
        basis[:, self.kept] = self.inverse.T
        return basis

    def orthonormal(self, matrix: Floats) -> Floats:
        """Rows of the design (as columns of `matrix`) in coordinates where XᵀX is the identity: Tᵀx."""
        return self.inverse.T @ (matrix if len(self.kept) == len(matrix) else matrix[self.kept])


@dataclass(frozen=True, eq=False)
class SumOfSquares:
    """A quadratic cost. Splitting y into its parts in and outside Q's span, ‖Xb − y‖² = ‖R·b − Qᵀy‖² + least."""

    factor: Floats
    effects: Floats
    least: float

    @property
    def with_target(self) -> Floats:
        """A triangular factor of [X y]."""
        last = np.append(np.zeros(self.factor.shape[1]), np.sqrt(self.least))
        return np.vstack([np.column_stack([self.factor, self.effects]), last])

    def equals(self, other: "SumOfSquares") -> bool:
        return (
            self.least == other.least
            and np.array_equal(self.effects, other.effects)
            and np.array_equal(self.factor, other.factor)
        )
