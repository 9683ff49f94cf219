"""The Cholesky factor R of the Gram matrix G = [X y]ᵀ[X y], in the cheapest arithmetic that keeps the digits.

G = RᵀR is solved a column at a time. With T the inverse of R so far, and g the next variable's products with the
earlier ones, its column of R is r = Tᵀg, its regression on them is T·r, and its residual has the length √(G_jj − r·r).
For the last variable, the target, that regression is the least-squares solution.

Rounding G costs the solution about as many digits as the largest variance inflation factor has.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from decimal import localcontext
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Flags, Floats, Ints
from engine.model.design import Design
from engine.model.least_squares.gram import combined_blocks, exact_gram, shifted_blocks, unshifted
from engine.progress import checkpoint

_ROUNDING = 1e-14
"""A term that earlier ones explain to this relative error is dependent: spreadsheets keep 15 digits."""
_CLEAR_OF_ROUNDING = 1e5
_DIGITS = 80
_MOST_INFLATION = 1e4
"""Plain doubles lose about this factor in accuracy; beyond it the exact sums are worth their cost."""
_NEARLY_EXPLAINED = 1e-3
_WIDE = 110
"""Decimals take a fifth of a second for this many variables, and minutes for a thousand."""
_MOST_PASSES = 8


@dataclass(frozen=True, eq=False)
class Elimination:
    """Each variable regressed on the kept ones before it. The last variable is the target."""

    kept: Ints
    factor: Floats
    inverse: Floats
    combinations: Floats
    """A column for each variable: its coefficients on the kept ones."""
    remainders: Floats
    """The length of each variable's residual."""

    def inflation(self, lengths: Floats) -> float:
        """The largest factor by which the other variables multiply one's variance: G_jj·(G⁻¹)_jj."""
        return float(np.max((self.inverse**2).sum(axis=1) * lengths[self.kept] ** 2, initial=0))


def eliminate(design: Design, rows: Ints, gram: Floats, shifts: Floats, norms: Floats) -> Elimination:
    """From the sums of products of [1, terms, target] − shifts, and the unshifted variables' norms."""
    exact_is_cheap = len(gram) <= 25 and len(rows) * len(gram) <= 50_000
    found = None if exact_is_cheap else _quick_elimination(design, rows, gram, shifts, norms)
    if found is None and len(gram) > _WIDE:
        found = _refined_elimination(design, rows, gram, shifts, norms)
    if found is None:
        first = int(not design.encoding.intercept)
        with localcontext(prec=_DIGITS):
            found = _cholesky(exact_gram(design, rows, norms)[first:, first:], norms[first:], _ROUNDING)
    return found


def eliminate_factor(root: Floats, norms: Floats) -> Elimination | None:
    """From any matrix with the Gram matrix of [X y], by Gram–Schmidt with each projection made twice.

    None if a variable is so nearly explained that only exact sums could tell what is left of it from rounding.
    """
    size = root.shape[1]
    axes, factor = np.zeros((size, len(root))), np.zeros((size, size))
    inverse, combinations, remainders = np.zeros((size, size)), np.zeros((size, size)), np.zeros(size)
    kept: list[int] = []
    for j in range(size):
        k, residual = len(kept), root[:, j]
        for _projection in range(2):
            factor[:k, j] += (along := axes[:k] @ residual)
            residual = residual - along @ axes[:k]
        combinations[:k, j] = inverse[:k, :k] @ factor[:k, j]
        remainders[j] = remainder = np.linalg.norm(residual)
        noise = _ROUNDING * (norms[j] + np.abs(combinations[:k, j]) @ norms[kept])
        if remainder <= _CLEAR_OF_ROUNDING * noise and (remainder > noise or j == size - 1):
            return None
        if j < size - 1 and remainder > noise:
            axes[k], factor[k, j] = residual / remainder, remainder
            inverse[:k, k], inverse[k, k] = -combinations[:k, j] / remainder, 1 / remainder
            kept.append(j)
    k = len(kept)
    return Elimination(np.array(kept, np.int64), factor[:k], inverse[:k, :k], combinations[:k], remainders)


def _cholesky(gram: NDArray[Any], norms: Floats, tolerance: float, floors: Floats | None = None) -> Elimination:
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
        if j < size - 1 and remainders[j] > max(noise, 0 if floors is None else floors[j]):
            factor[k, j] = remainder
            inverse[:k, k], inverse[k, k] = -combinations[:k, j] / remainder, 1 / remainder
            kept.append(j)
    k = len(kept)
    doubles = (matrix.astype(float, copy=False) for matrix in (factor[:k], inverse[:k, :k], combinations[:k]))
    return Elimination(np.array(kept, np.int64), *doubles, remainders)  # type: ignore[call-arg]


def _quick_elimination(design: Design, rows: Ints, gram: Floats, shifts: Floats, norms: Floats) -> Elimination | None:
    """The elimination in plain doubles, or None where they would lose too many digits."""
    basis = np.eye(len(gram))
    if not design.encoding.intercept:
        basis, norms = unshifted(basis, shifts, intercept=False), norms[1:]
        gram = basis.T @ gram @ basis
    lengths = np.sqrt(np.abs(np.diag(gram)))
    found = _cholesky(gram, lengths, 1e-6)
    kept = found.kept
    if found.inflation(lengths / _allowances(design, len(lengths))) > _MOST_INFLATION:
        return None

    # The residual of a nearly explained variable is lost in the sums of squares: measure it on the rows.
    unsure = np.setdiff1d(np.flatnonzero(found.remainders < _NEARLY_EXPLAINED * lengths), kept)
    if len(unsure):
        residuals = (basis[:, unsure] - basis[:, kept] @ found.combinations[:, unsure]).T
        squares = sum((block.combined(residuals) ** 2).sum(axis=1) for block in shifted_blocks(design, rows, shifts))
        found.remainders[unsure] = np.sqrt(squares)
    rounding = _ROUNDING * (norms + norms[kept] @ np.abs(found.combinations))
    if np.delete(found.remainders > rounding, kept)[:-1].any() or (found.remainders <= rounding)[kept].any():
        return None
    if not design.encoding.intercept:
        return found
    # The shifts change only the intercept's row of each regression.
    found.combinations[0] += shifts - shifts[kept] @ found.combinations
    found.inverse[0] -= shifts[kept] @ found.inverse
    return replace(found, factor=unshifted(found.factor, shifts, intercept=True))


def _allowances(design: Design, size: int) -> Floats:
    """A rare reference level inflates the intercept and the other levels by m over its count. Ten digits remain."""
    allowances = np.ones(size)
    for kind in design.encoding.indicators:
        allowances[kind.terms] = allowances[: design.encoding.intercept] = 10
    return allowances


def _refined_elimination(design: Design, rows: Ints, gram: Floats, shifts: Floats, norms: Floats) -> Elimination | None:
    """Swap each nearly explained variable for its residual, taken from the rows, until doubles suffice.

    The variables become Z = [X y] · basis, where the basis is triangular with ones on its diagonal. That changes no
    residual, and leaves Z nearly orthogonal, so that ZᵀZ loses few digits.
    """
    first = int(not design.encoding.intercept)
    unshift = np.eye(len(gram))
    unshift[0] += shifts
    if first:
        gram, unshift, shifts = (unshift.T @ gram @ unshift)[1:, 1:], np.eye(len(gram) - 1), 0 * shifts
    basis, norms = 2 * np.eye(len(gram)) - unshift, norms[first:]
    cross, swapped = gram.copy(), np.zeros(len(gram), bool)
    for attempt in range(_MOST_PASSES):
        lengths, floors = np.sqrt(np.abs(np.diag(gram))), _ROUNDING * norms @ np.abs(basis)
        found = _cholesky(gram, lengths, 1e-6, floors)
        kept, inflated = found.kept, found.inflation(lengths) > _MOST_INFLATION
        unsure = (found.remainders < 0.1 * lengths) & (lengths > floors)
        dropped = np.delete(np.arange(len(gram)), kept)
        if attempt and not (inflated or unsure[dropped].any() or np.triu(basis, 1)[dropped].any()):
            break
        # A dropped variable and the target are always swapped: that refines their coefficients.
        unsure[slice(None) if attempt and inflated else dropped] = True
        basis[:, unsure] -= basis[:, kept] @ found.combinations[:, unsure]
        for term in dropped[::-1]:  # One that an earlier pass kept may still be part of later ones.
            users = term + 1 + np.flatnonzero(basis[term, term + 1 :])
            basis[:, users] -= np.outer(basis[:, term], basis[term, users])
        swapped |= unsure
        gram, cross = _swapped_sums(design, rows, shifts, basis, swapped, gram, cross)
    else:
        return None
    square = basis[np.ix_(kept, kept)]
    # Undoing the basis would cancel, so the factor comes from the products with the variables as they were.
    factor = np.where(kept[:, None] < np.arange(len(gram)), found.inverse.T @ cross[kept], 0)
    factor[np.arange(len(kept)), kept] = found.remainders[kept]
    combinations = square @ found.combinations - np.triu(basis, 1)[kept]
    return Elimination(kept, factor @ unshift, square @ found.inverse, combinations, found.remainders)


def _swapped_sums(
    design: Design, rows: Ints, shifts: Floats, basis: Floats, swapped: Flags, gram: Floats, cross: Floats
) -> tuple[Floats, Floats]:
    """ZᵀZ and Zᵀ([X y] − shifts), with the sums of the swapped variables taken anew."""
    first, gram, cross = len(shifts) - len(basis), gram.copy(), cross.copy()
    own = np.zeros((swapped.sum(), swapped.sum()))
    mixed = np.zeros((len(own), len(basis)))
    residuals = combined_blocks(design, rows, np.pad(basis[:, swapped].T, ((0, 0), (first, 0))))
    for block, left in zip(shifted_blocks(design, rows, shifts), residuals, strict=True):
        own += left @ left.T
        mixed += block.sums(left)[:, first:]
    cross[swapped], gram[swapped], gram[:, swapped] = mixed, mixed, mixed.T
    gram[np.ix_(swapped, swapped)] = own
    return gram, cross
