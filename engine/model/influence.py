"""Each row's residual and leverage, a block at a time, so that no m × m matrix is ever formed."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.arrays import Floats
from engine.model.design import Block, Design
from engine.model.fit import Fit

ALONE = 1 - 1e-9
"""A leverage above this is 1 but for rounding: the row alone decides a coefficient."""


def leverages_of(coordinates: Floats) -> Floats:
    """The diagonal of the hat matrix H = Q·Qᵀ."""
    return np.asarray(np.einsum("ij,ij->j", coordinates, coordinates))


def greatest_leverage(design: Design, fit: Fit) -> float:
    """Not counting a row that alone decides a coefficient, as a level's only row does: it would hide extrapolation."""
    greatest = 0.0
    for block in design.blocks():
        leverages = leverages_of(fit.factorisation.orthonormal(design.matrix(block)))
        shared = leverages * (1 if block.weights is None else block.weights) < ALONE
        greatest = leverages[shared].max(initial=greatest)
    return float(greatest) or 1.0


def weighted_rows(design: Design, fit: Fit, block: Block) -> tuple[Floats, Floats]:
    """Some fitted rows' orthonormal coordinates and residuals, both times √weight."""
    matrix = design.matrix(block)
    coordinates = fit.factorisation.orthonormal(matrix)
    weights, residuals = fit.family.working(fit.coefficients @ matrix + design.encoding.offset(block.inputs), block)
    if weights is not None:
        coordinates *= np.sqrt(weights)
        residuals *= np.sqrt(weights)
    return coordinates, residuals


def weighted_blocks(design: Design, fit: Fit) -> Iterator[tuple[Floats, Floats, Floats]]:
    """The same for each block of fitted rows, with their leverages."""
    for block in design.blocks():
        coordinates, residuals = weighted_rows(design, fit, block)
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
        """Each residual over its own standard error s·√(1 − h); NaN where that is 0 or unknown."""
        errors = self.fit.residual_se * np.sqrt(1 - self.leverages)
        return np.asarray(self.residuals / np.where(errors > 0, errors, np.nan))

    @cached_property
    def cooks_distances(self) -> Floats:
        """‖X·(b − b without the row)‖² / (p·s²), which is r²·h / (1 − h) / p for the standardised residual r."""
        odds = self.leverages / np.where(self.leverages < 1, 1 - self.leverages, np.nan)
        return np.asarray(self.standardised**2 * odds / len(self.fit.free))
