"""Each row's residual and leverage, a block at a time, so that no m × m matrix is ever formed."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.arrays import Floats
from engine.model.design import Block, Design
from engine.model.fit import Fit
from engine.model.terms.sparse_rows import SparseRows, Transform

ALONE = 1 - 1e-9
"""A leverage above this is 1 but for rounding: the row alone decides a coefficient."""


def leverages_of(coordinates: Floats) -> Floats:
    """The diagonal of the hat matrix H = Q·Qᵀ."""
    return np.asarray(np.einsum("ij,ij->j", coordinates, coordinates))


def greatest_leverage(design: Design, fit: Fit) -> float:
    """Not counting a row that alone decides a coefficient, as a level's only row does: it would hide extrapolation."""
    greatest, transform = 0.0, to_orthonormal(design, fit)
    for block in design.blocks():
        terms, weights, _residuals = working_rows(design, fit, block)
        leverages = transform.squared_lengths(transform.projected(terms))
        shared = leverages * (1 if weights is None else weights) < ALONE
        greatest = leverages[shared].max(initial=greatest)
    return float(greatest) or 1.0


def working_rows(design: Design, fit: Fit, block: Block) -> tuple[SparseRows, Floats | None, Floats]:
    """Some fitted rows' terms, working weights and working residuals."""
    terms = design.sparse_rows(block)
    return terms, *fit.family.working(terms.combined(fit.coefficients) + design.encoding.offset(block.inputs), block)


def weighted_terms(design: Design, fit: Fit, block: Block) -> tuple[SparseRows, Floats]:
    """Their terms and residuals, both times √weight."""
    terms, weights, residuals = working_rows(design, fit, block)
    return (terms, residuals) if weights is None else (terms.times(root := np.sqrt(weights)), residuals * root)


def weighted_rows(design: Design, fit: Fit, block: Block) -> tuple[Floats, Floats]:
    """The same, in orthonormal coordinates."""
    terms, residuals = weighted_terms(design, fit, block)
    return terms.combined(fit.factorisation.basis), residuals


def to_orthonormal(design: Design, fit: Fit) -> Transform:
    return Transform(fit.factorisation.basis, design.encoding.dense_places)


def leverage_blocks(design: Design, fit: Fit, transform: Transform) -> Iterator[tuple[SparseRows, Floats, Floats]]:
    """For each block of fitted rows: `weighted_terms` projected by the transform, and the leverages."""
    for block in design.blocks():
        terms, residuals = weighted_terms(design, fit, block)
        leverages = transform.squared_lengths(projected := transform.projected(terms))
        yield projected, residuals, np.where(leverages > ALONE, 1.0, leverages)


@dataclass(frozen=True, eq=False)
class Influence:
    """An entry for each fitted row."""

    fit: Fit
    residuals: Floats
    """Times √weight."""
    leverages: Floats

    @classmethod
    def of(cls, design: Design, fit: Fit) -> Influence:
        blocks = leverage_blocks(design, fit, to_orthonormal(design, fit))
        residuals, leverages = zip(*(parts[1:] for parts in blocks), strict=True)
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
