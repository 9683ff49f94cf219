"""Each row's residual and leverage, a block at a time, so that no m × m matrix is ever formed."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.arrays import Floats
from engine.model.design import Design
from engine.model.fit import Fit
from engine.model.least_squares.summary import Summary

ALONE = 1 - 1e-9
"""A leverage above this is 1 but for rounding: the row alone decides a coefficient."""


def orthonormal(summary: Summary, matrix: Floats) -> Floats:
    """Rows of the design (as columns of `matrix`) in coordinates where XᵀWX is the identity."""
    return summary.inverse.T @ (matrix if len(summary.kept) == len(matrix) else matrix[summary.kept])


def leverages_of(coordinates: Floats) -> Floats:
    return np.asarray(np.einsum("ij,ij->j", coordinates, coordinates))


def weighted_blocks(design: Design, fit: Fit) -> Iterator[tuple[Floats, Floats, Floats]]:
    """For each block of fitted rows: their orthonormal coordinates and residuals, times √weight, and leverages."""
    for block in design.blocks():
        matrix = design.matrix(block)
        coordinates, residuals = orthonormal(fit.summary, matrix), block.target - fit.coefficients @ matrix
        if block.weights is not None:
            coordinates *= np.sqrt(block.weights)
            residuals *= np.sqrt(block.weights)
        leverages = leverages_of(coordinates)
        yield coordinates, residuals, np.where(leverages > ALONE, 1.0, leverages)


@dataclass(frozen=True, eq=False)
class Influence:
    """An entry for each fitted row."""

    fit: Fit
    residuals: Floats
    """Times √weight."""
    leverages: Floats

    @classmethod
    def of(cls, design: Design, fit: Fit) -> Influence:
        residuals, leverages = zip(*(parts[1:] for parts in weighted_blocks(design, fit)), strict=True)
        return cls(fit, np.concatenate(residuals), np.concatenate(leverages))

    @cached_property
    def standardised(self) -> Floats:
        """Each residual over its own standard error; NaN where that is 0 or unknown."""
        errors = self.fit.residual_se * np.sqrt(1 - self.leverages)
        return np.asarray(self.residuals / np.where(errors > 0, errors, np.nan))

    @cached_property
    def cooks_distances(self) -> Floats:
        odds = self.leverages / np.where(self.leverages < 1, 1 - self.leverages, np.nan)
        return np.asarray(self.standardised**2 * odds / len(self.fit.free))
