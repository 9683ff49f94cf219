"""The sums of products of [1, terms, target] over the fitted rows: quickly, or exactly."""

from collections.abc import Iterator
from decimal import Decimal
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Floats, Ints
from engine.model.design import BLOCK_ROWS, Block, Design

# Products of two 20-bit slices, summed over a block of 2¹³ rows, fit a double's 53 bits.
_SLICE_BITS = (53 - (BLOCK_ROWS - 1).bit_length()) // 2
_SLICES = 5


def typical_values(design: Design, rows: Ints) -> Floats:
    """A middling value of each variable, and 0 for the ones. Subtracting it keeps large means from costing digits."""
    sample = design.block(rows[:: max(1, len(rows) // 64)])
    variables = np.vstack([design.matrix(sample)[design.encoding.intercept :], sample.target])
    return np.append(0.0, np.sort(variables)[:, len(sample) // 2])


def shifted_blocks(design: Design, rows: Ints, shifts: Floats) -> Iterator[Floats]:
    """√weight · ([1, terms, target] − shifts), a variable to a row. Each block overwrites the one before."""
    # Rows that lie a power of two apart would compete for the same places in the cache.
    buffer = np.ones((len(shifts), min(BLOCK_ROWS, len(rows)) + 8))
    for block in design.blocks(rows):
        out = buffer[:, : len(block)]
        terms = list(design.encoding.values(block.inputs))[design.encoding.intercept :]
        for index, values in enumerate([*terms, block.target], start=1):
            np.subtract(values, shifts[index], out=out[index])
        if block.weights is not None:
            out[0] = np.sqrt(block.weights)
            out[1:] *= out[0]
        yield out


def quick_gram(design: Design, rows: Ints, shifts: Floats) -> Floats:
    gram = np.zeros((len(shifts), len(shifts)))
    for block in shifted_blocks(design, rows, shifts):
        gram += block @ block.T
    return gram


def exact_gram(design: Design, rows: Ints, norms: Floats) -> NDArray[Any]:
    """The unshifted sums as Decimals, with no rounding but that of each variable to 100 bits of its norm.

    Each variable is cut into slices of small whole numbers, whose products BLAS then sums without error.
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
                high, low = _exact_sum(high, low * 4.0**_SLICE_BITS)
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


def combined_blocks(design: Design, rows: Ints, weights: Floats) -> Iterator[Floats]:
    """weights · √weight · [1, terms, target], to a double's accuracy even where 14 digits cancel."""
    bits = (52 - len(weights.T).bit_length()) // 2
    for block in design.blocks(rows):
        high, low = _double_double_variables(design, block)
        units = _units(high)
        scaled = weights * units.T
        sizes = _units(scaled)
        high /= units
        low /= units
        (a, b, c), (x, y, z) = _thirds(scaled / sizes, bits), _thirds(high, bits)
        z += low
        # The products of the leading parts are exact, and the rest are too small for their rounding to matter.
        yield (a @ x + (a @ y + b @ x) + (c @ x + (b + c) @ y + (a + b + c) @ z)) * sizes


def _units(matrix: Floats) -> Floats:
    """For each row, a power of two above all its values; 0 is taken for a very small value."""
    largest = np.maximum(np.maximum(matrix.max(axis=1), -matrix.min(axis=1)), 1e-150)
    return np.asarray(np.ldexp(1.0, np.frexp(largest)[1])[:, None])


def _thirds(fractions: Floats, bits: int) -> tuple[Floats, Floats, Floats]:
    """Values within ±1 as their first bits, as many more, and the rest, which takes their place."""
    parts = []
    for place in (bits, 2 * bits):
        rounder = 1.5 * 2.0 ** (52 - place)
        parts.append(fractions + rounder - rounder)
        fractions -= parts[-1]
    return parts[0], parts[1], fractions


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
            a, error = _exact_product(a, part)
            b = b * part + error
        high[index], low[index] = a, b
    return high, low


def _exact_sum(a: Floats, b: Floats) -> tuple[Floats, Floats]:
    """a + b and its rounding error (Knuth)."""
    total = a + b
    b_part = total - a
    return total, (a - (total - b_part)) + (b - b_part)


def _exact_product(a: Floats, b: Floats) -> tuple[Floats, Floats]:
    """a · b and its rounding error (Dekker)."""
    product = a * b
    (a_high, a_low), (b_high, b_low) = _halves(a), _halves(b)
    return product, (a_high * b_high - product) + a_high * b_low + a_low * b_high + a_low * b_low


def _halves(a: Floats) -> tuple[Floats, Floats]:
    spread = a * (2.0**27 + 1)
    high = spread - (spread - a)
    return high, a - high
