"""The rows' scores x·weight·residual over the residual standard error, as columns, and sums of them."""

from collections.abc import Iterable, Iterator

import numpy as np

from engine.arrays import Floats, Ints
from engine.model.covariance.groups import Groups
from engine.model.design import Design
from engine.model.fit import Fit
from engine.model.influence import working_rows
from engine.model.terms.sparse_rows import SparseRows

_MOST_CELLS = 2**22
"""Of the groups' sums at one time."""


def row_scores(design: Design, fit: Fit, combinations: Floats | None = None) -> Iterator[Floats]:
    """In orthonormal coordinates, or these combinations of them, a block of rows at a time."""
    basis = fit.factorisation.basis if combinations is None else combinations @ fit.factorisation.basis
    return (scores.combined(basis) for scores in _scores(design, fit, design.rows))


def group_scores(design: Design, fit: Fit, groups: Groups) -> Iterator[Floats]:
    """The sum of each group's scores in orthonormal coordinates, a batch of groups at a time and in their order."""
    batch = _MOST_CELLS // len(fit.coefficients)
    for first in range(0, groups.count, batch):
        rows, numbers = design.rows, groups.numbers
        if groups.count > batch:
            inside = (first <= numbers) & (numbers < first + batch)
            rows, numbers = rows[inside], numbers[inside] - first
        sums = np.zeros((len(fit.coefficients), min(batch, groups.count - first)))
        for scores in _scores(design, fit, rows):
            places, numbers = np.split(numbers, [scores.dense.shape[1]])
            scores.add_by_group(sums, places)
        yield fit.factorisation.orthonormal(sums)


def moving_sums(scores: Iterable[Floats], size: int, width: int) -> Iterator[Floats]:
    """Of every `width` neighbours among columns of this size, with the shorter sums at both ends."""
    totals = np.zeros((size, width))
    for block in scores:
        totals = np.concatenate([totals[:, -width:], block], axis=1)
        np.cumsum(totals[:, width - 1 :], axis=1, out=totals[:, width - 1 :])
        yield totals[:, width:] - totals[:, :-width]
    yield totals[:, -1:] - totals[:, -width:]


def _scores(design: Design, fit: Fit, rows: Ints) -> Iterator[SparseRows]:
    for block in design.blocks(rows):
        terms, weights, residuals = working_rows(design, fit, block)
        yield terms.times((residuals if weights is None else weights * residuals) / fit.residual_se)
