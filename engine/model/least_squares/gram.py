"""The Gram matrix, the sums of products of [1, terms, target] over the fitted rows: in doubles, or exactly."""

from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Floats, Ints
from engine.model.design import BLOCK_ROWS, Block, Design
from engine.model.least_squares.double_double import accurate_product, two_product, two_sum
from engine.model.terms.sparse_rows import Indicators, SparseRows

# Products of two 20-bit slices, summed over a block of 2¹³ rows, fit a double's 53 bits.
_SLICE_BITS = (53 - (BLOCK_ROWS - 1).bit_length()) // 2
_SLICES = 5


def typical_values(design: Design, rows: Ints) -> Floats:
    """A rough median of each variable, to subtract, so that large means cost no digits. 0 for ones and indicators."""
    sample = design.block(rows[:: max(1, len(rows) // 64)])
    variables = np.vstack([design.matrix(sample)[design.encoding.intercept :], sample.target])
    shifts = np.append(0.0, np.sort(variables)[:, len(sample) // 2])
    for kind in indicator_variables(design):
        shifts[kind.terms] = 0
    return shifts


def indicator_variables(design: Design) -> list[Indicators]:
    """The categories of many levels, by their places in [1, terms, target]."""
    return [replace(kind, terms=kind.terms + (not design.encoding.intercept)) for kind in design.encoding.indicators]


def _block_rows(design: Design) -> int:
    """Fewer for many terms, where a block would outgrow the processor's cache."""
    return min(BLOCK_ROWS, max(512, 2**20 // (1 + len(design.encoding.dense_places))))


def shifted_blocks(design: Design, rows: Ints, shifts: Floats, size: int | None = None) -> Iterator[SparseRows]:
    """√weight · ([1, terms, target] − shifts), a variable to a row. Each block overwrites the one before."""
    dense, kinds, size = design.encoding.dense, indicator_variables(design), size or _block_rows(design)
    places = np.delete(np.arange(len(shifts)), [place for kind in kinds for place in kind.terms])
    # Rows that lie a power of two apart would compete for the same places in the cache.
    buffer = np.ones((len(places), min(size, len(rows)) + 8))
    for block in design.blocks(rows, size):
        out, root = buffer[:, : len(block)], None if block.weights is None else np.sqrt(block.weights)
        terms = list(dense.values(block.inputs))[design.encoding.intercept :]
        for index, values in enumerate([*terms, block.target], start=1):
            np.subtract(values, shifts[places[index]], out=out[index])
        if root is not None:
            out[0] = root
            out[1:] *= root
        yield SparseRows(len(shifts), places, out, [(kind, kind.codes(block.inputs)) for kind in kinds], root)


def quick_gram(design: Design, rows: Ints, shifts: Floats) -> Floats:
    gram = np.zeros((len(shifts), len(shifts)))
    # With few variables, longer blocks still fit the cache, and Python's share of the time halves.
    for block in shifted_blocks(design, rows, shifts, 2 * BLOCK_ROWS if len(shifts) <= 16 else None):
        block.add_gram(gram)
    return gram


def shifted_factor(design: Design, rows: Ints, shifts: Floats) -> Floats:
    """A triangular factor of `quick_gram`, by Householder's QR of the rows, which does not square the condition."""
    factor = np.empty((0, len(shifts)))
    for block in shifted_blocks(design, rows, shifts, BLOCK_ROWS):
        variables = block.combined(np.eye(len(shifts))) if block.categories else block.dense
        factor = np.asarray(np.linalg.qr(np.hstack([factor.T, variables]).T, mode="r"))
    return factor


def unshifted(factor: Floats, shifts: Floats, intercept: bool) -> Floats:
    """From a factor of [1, terms, target] − shifts to one of [X y]."""
    return (factor + np.outer(factor[:, 0], shifts))[:, not intercept :]


def exact_gram(design: Design, rows: Ints, norms: Floats) -> NDArray[Any]:
    """The unshifted sums as Decimals, with no rounding but that of each variable to 100 bits of its norm.

    Each variable is cut into slices of small whole numbers, whose products BLAS then sums without error
    (Ozaki et al., 2012).
    """
    count = len(norms)
    exponents = np.frexp(norms)[1] + 1
    scales = np.ldexp(1.0, _SLICE_BITS - exponents)[:, None]
    totals = np.zeros((_SLICES * count, _SLICES * count), np.int64)
    for block in design.blocks(rows):
        high, low = _double_double_variables(design, block)
        high *= scales
        low *= scales
        slices = np.empty((_SLICES, count, len(block)))
        for index, piece in enumerate(slices):
            if index == 2:  # Two slices are gone, so the remainder has room for the low half.
                high, low = two_sum(high, low * 4.0**_SLICE_BITS)
            elif index == 3:
                high += low * 2.0**_SLICE_BITS
            np.rint(high, out=piece)
            high -= piece
            high *= 2.0**_SLICE_BITS
        stacked = slices.reshape(-1, len(block))
        totals += (stacked @ stacked.T).astype(np.int64)
    parts = totals.reshape(_SLICES, count, _SLICES, count)
    whole = sum(
        parts[i, :, j].astype(object) << _SLICE_BITS * (2 * _SLICES - 2 - i - j)
        for i, j in np.ndindex(_SLICES, _SLICES)
    )
    units = np.array([Decimal(2) ** int(exponent - _SLICE_BITS * _SLICES) for exponent in exponents])
    return np.asarray(whole * np.outer(units, units))


def combined_blocks(design: Design, rows: Ints, combinations: Floats) -> Iterator[Floats]:
    """combinations · √weight · [1, terms, target], accurate even where the variables nearly cancel."""
    for block in design.blocks(rows, _block_rows(design)):
        yield accurate_product(combinations, *_double_double_variables(design, block))


def _double_double_variables(design: Design, block: Block) -> tuple[Floats, Floats]:
    """Each variable as a sum of two doubles, because rounding a power to one already spoils a hard fit."""
    terms = list(design.encoding.multiplicands(block.inputs))[design.encoding.intercept :]
    first = [np.ones(len(block))] if block.weights is None else [np.sqrt(block.weights)]
    shared = [] if block.weights is None else first
    variables = [first, *(shared + parts for parts in terms), [*shared, block.target]]
    high, low = np.empty((len(variables), len(block))), np.zeros((len(variables), len(block)))
    for index, parts in enumerate(variables):
        # A power is the one before it times one more factor.
        continues = index > 0 and list(map(id, parts[:-1])) == list(map(id, variables[index - 1]))
        a, b = (high[index - 1], low[index - 1]) if continues else (parts[0], low[index])
        for part in parts[-1:] if continues else parts[1:]:
            a, error = two_product(a, part)
            b = b * part + error
        high[index], low[index] = a, b
    return high, low
