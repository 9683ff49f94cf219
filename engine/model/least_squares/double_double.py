"""Arithmetic beyond a double's 53 bits. A double-double is a number held as the unevaluated sum high + low."""

import numpy as np

from engine.arrays import Floats


def two_sum(a: Floats, b: Floats) -> tuple[Floats, Floats]:
    """a + b and its exact rounding error: Knuth's TwoSum (Ogita, Rump and Oishi, 2005)."""
    total = a + b
    b_part = total - a
    return total, (a - (total - b_part)) + (b - b_part)


def two_product(a: Floats, b: Floats) -> tuple[Floats, Floats]:
    """a · b and its exact rounding error (Dekker, 1971). Products of 26-bit halves are not rounded."""
    product = a * b
    (a_high, a_low), (b_high, b_low) = _halves(a), _halves(b)
    return product, (a_high * b_high - product) + a_high * b_low + a_low * b_high + a_low * b_low


def accurate_product(left: Floats, high: Floats, low: Floats) -> Floats:
    """The matrix product left · (high + low), to a double's accuracy even where 14 digits cancel.

    Both sides are scaled by powers of two to within ±1, and cut into parts so short that BLAS multiplies and sums
    them without rounding (Ozaki et al., 2012). It overwrites `high` and `low`.
    """
    bits = (52 - len(high).bit_length()) // 2
    units = _units(high)
    scaled = left * units.T
    sizes = _units(scaled)
    high /= units
    low /= units
    (a, b, c), (x, y, z) = _thirds(scaled / sizes, bits), _thirds(high, bits)
    z += low
    # The products of the leading parts are exact, and the rest are too small for their rounding to matter.
    return (a @ x + (a @ y + b @ x) + (c @ x + (b + c) @ y + (a + b + c) @ z)) * sizes


def _halves(a: Floats) -> tuple[Floats, Floats]:
    """Veltkamp's split into two doubles of 26 bits each."""
    spread = a * (2.0**27 + 1)
    high = spread - (spread - a)
    return high, a - high


def _units(matrix: Floats) -> Floats:
    """For each row, a power of two above all its values; 0 is taken for a very small value."""
    largest = np.maximum(np.maximum(matrix.max(axis=1), -matrix.min(axis=1)), 1e-150)
    return np.asarray(np.ldexp(1.0, np.frexp(largest)[1])[:, None])


def _thirds(fractions: Floats, bits: int) -> tuple[Floats, Floats, Floats]:
    """Values within ±1 as their first `bits` bits, the next `bits`, and the rest, which overwrites them."""
    parts = []
    for place in (bits, 2 * bits):
        rounder = 1.5 * 2.0 ** (52 - place)  # Its last bit is worth 2 ** -place, so adding it rounds to that.
        parts.append(fractions + rounder - rounder)
        fractions -= parts[-1]
    return parts[0], parts[1], fractions
