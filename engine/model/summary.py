"""All that least squares needs to know of the rows, from one pass over them."""

from __future__ import annotations

from dataclasses import dataclass, replace
from decimal import localcontext
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Floats, Ints
from engine.language import _
from engine.model.design import Design
from engine.model.gram import exact_gram, quick_gram, shifted_blocks, typical_values
from engine.problems import Refusal
from engine.progress import checkpoint

_ROUNDING = 1e-14
"""A term that earlier ones explain to this relative error is dependent: spreadsheets keep 15 digits."""
_DIGITS = 80
_MOST_INFLATION = 1e4
"""Plain doubles lose about this factor in accuracy; beyond it the exact sums are worth their cost."""
_NEARLY_EXPLAINED = 1e-3
_SIZE_LIMIT = 1e140
"""Squares of values beyond this, or its inverse, leave the range of a double."""


@dataclass(frozen=True, eq=False)
class Summary:
    """With X the design matrix and y the target, both times √weight: X = Q·factor and Qᵀy = projection."""

    count: int
    weight: float
    means: Floats
    spreads: Floats
    """Each term's standard deviation, with the total weight as divisor; exactly 0 for a constant."""
    target_mean: float
    target_spread: float
    kept: Ints
    """The terms that no earlier ones explain."""
    factor: Floats
    """A row for each kept term and a column for every term; triangular in the kept columns."""
    inverse: Floats
    """The inverse T of the factor's kept columns, so that (XᵀX)⁻¹ = T·Tᵀ."""
    projection: Floats
    least_squares: Floats
    """The coefficients, with 0 for the terms that are not kept."""
    residual_squares: float
    dependencies: dict[int, list[int]]
    """For each term that is not kept, the earlier terms that it is a combination of."""

    @property
    def with_target(self) -> Floats:
        """A triangular factor of [X y]."""
        last = np.append(np.zeros(len(self.means)), np.sqrt(self.residual_squares))
        return np.vstack([np.column_stack([self.factor, self.projection]), last])

    def squares_at(self, coefficients: Floats) -> float:
        """The weighted sum of squared residuals of any coefficients."""
        with np.errstate(over="ignore", invalid="ignore"):
            miss = self.factor @ (coefficients - self.least_squares)
            return self.residual_squares + float(miss @ miss)


@dataclass(frozen=True, eq=False)
class _Elimination:
    """Each variable regressed on the kept ones before it. The last variable is the target."""

    kept: Ints
    factor: Floats
    inverse: Floats
    combinations: Floats
    remainders: Floats


def summarise(design: Design, rows: Ints | None = None) -> Summary:
    """Summarise the fitted rows, or those at the ascending positions `rows`."""
    rows = design.rows if rows is None else rows
    intercept = design.encoding.intercept
    with np.errstate(all="ignore"):
        shifts = typical_values(design, rows)
        gram = quick_gram(design, rows, shifts)
        weight, offsets = gram[0, 0], gram[0] / gram[0, 0]
        means = shifts + offsets
        spreads = np.sqrt(np.maximum(np.diag(gram) / weight - offsets**2, 0))
        sizes = np.hypot(means, spreads)
    _check_sizes(design, sizes)
    spreads[spreads <= 4 * np.finfo(float).eps * sizes] = 0
    norms, first = sizes * np.sqrt(weight), int(not intercept)

    exact_is_cheap = len(gram) <= 25 and len(rows) * len(gram) <= 50_000
    found = None if exact_is_cheap else _quick_elimination(design, rows, gram, shifts, norms)
    if found is None:
        with localcontext(prec=_DIGITS):
            found = _eliminate(exact_gram(design, rows, norms)[first:, first:], norms[first:], _ROUNDING)

    means, spreads, norms = means[first:], spreads[first:], norms[first:]
    shares = np.abs(found.combinations) * norms[found.kept, None]
    least_squares = np.zeros(len(norms) - 1)
    least_squares[found.kept] = np.where(shares[:, -1] > 1e-24 * norms[-1], found.combinations[:, -1], 0)
    perfect = found.remainders[-1] <= np.finfo(float).eps * norms[-1]
    dropped = sorted(set(range(len(least_squares))) - set(found.kept.tolist()))
    return Summary(
        count=len(rows),
        weight=float(weight),
        means=means[:-1],
        spreads=spreads[:-1],
        target_mean=float(means[-1]),
        target_spread=float(spreads[-1]),
        kept=found.kept,
        factor=found.factor[:, :-1],
        inverse=found.inverse,
        projection=found.factor[:, -1],
        least_squares=least_squares,
        residual_squares=0.0 if perfect else float(found.remainders[-1] ** 2),
        dependencies={term: found.kept[shares[:, term] > 1e-10 * norms[term]].tolist() for term in dropped},
    )


def _eliminate(gram: NDArray[Any], norms: Floats, tolerance: float) -> _Elimination:
    """Cholesky's method in the Gram matrix's own arithmetic (double or Decimal), passing over dependent terms."""
    size = len(gram)
    factor, inverse, combinations = (np.zeros_like(gram) for _matrix in range(3))
    remainders = np.zeros(size)
    kept: list[int] = []
    for j in range(size):
        checkpoint()
        k = len(kept)
        factor[:k, j] = gram[kept, j] @ inverse[:k, :k]
        combinations[:k, j] = inverse[:k, :k] @ factor[:k, j]
        remainders[j] = remainder = np.sqrt(abs(gram[j, j] - factor[:k, j] @ factor[:k, j]))
        noise = tolerance * (norms[j] + np.abs(combinations[:k, j].astype(float)) @ norms[kept])
        if j < size - 1 and remainders[j] > noise:
            factor[k, j] = remainder
            inverse[:k, k], inverse[k, k] = -combinations[:k, j] / remainder, 1 / remainder
            kept.append(j)
    k = len(kept)
    doubles = (matrix.astype(float) for matrix in (factor[:k], inverse[:k, :k], combinations[:k]))
    return _Elimination(np.array(kept, np.int64), *doubles, remainders)  # type: ignore[call-arg]


def _quick_elimination(design: Design, rows: Ints, gram: Floats, shifts: Floats, norms: Floats) -> _Elimination | None:
    """The elimination in plain doubles, or None where they would lose too many digits."""
    # [1, X, y] = ([1, X, y] − shifts) · unshift
    unshift = np.eye(len(gram))
    unshift[0] += shifts
    if design.encoding.intercept:
        basis = np.eye(len(gram))
    else:
        basis, norms = unshift[:, 1:], norms[1:]
        gram = basis.T @ gram @ basis
    lengths = np.sqrt(np.abs(np.diag(gram)))
    found = _eliminate(gram, lengths, 1e-6)
    kept = found.kept
    if np.max((found.inverse**2).sum(axis=1) * lengths[kept] ** 2, initial=0) > _MOST_INFLATION:
        return None

    # What is left of a nearly explained variable is lost in the sums of squares: measure it on the rows.
    unsure = np.setdiff1d(np.flatnonzero(found.remainders < _NEARLY_EXPLAINED * lengths), kept)
    if len(unsure):
        leftovers = (basis[:, unsure] - basis[:, kept] @ found.combinations[:, unsure]).T
        squares = sum(((leftovers @ block) ** 2).sum(axis=1) for block in shifted_blocks(design, rows, shifts))
        found.remainders[unsure] = np.sqrt(squares)
    rounding = _ROUNDING * (norms + norms[kept] @ np.abs(found.combinations))
    if np.delete(found.remainders > rounding, kept)[:-1].any() or (found.remainders <= rounding)[kept].any():
        return None
    if not design.encoding.intercept:
        return found
    shift = 2 * np.eye(len(kept)) - unshift[np.ix_(kept, kept)]
    combinations = shift @ (found.combinations + np.outer(np.eye(len(kept))[0], shifts))
    return replace(found, factor=found.factor @ unshift, inverse=shift @ found.inverse, combinations=combinations)


def _check_sizes(design: Design, sizes: Floats) -> None:
    beyond = ~(sizes < _SIZE_LIMIT) | (sizes > 0) & (sizes < 1 / _SIZE_LIMIT)
    if beyond.any():
        terms = np.flatnonzero(beyond[1:-1]) + design.encoding.intercept
        names = ", ".join(design.encoding.names[term] for term in terms) or _("the target")
        message = _("The values of {names} lie outside 1e-140…1e140, where their squares overflow. Use other units.")
        raise Refusal("out_of_range", message.format(names=names), design.encoding.columns_of(terms.tolist()))
