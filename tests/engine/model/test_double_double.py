"""Arithmetic beyond a double's precision, against exact fractions."""

from fractions import Fraction

import numpy as np
import pytest

from engine.model.least_squares.double_double import accurate_product, two_product, two_sum

exact = np.vectorize(Fraction, otypes=[object])


@pytest.mark.parametrize(("with_error", "operation"), [(two_sum, np.add), (two_product, np.multiply)])
def test_a_result_and_its_rounding_error_are_exact_together(with_error, operation):
    random = np.random.default_rng(0)
    a, b = random.normal(size=(2, 200)) * 10 ** random.uniform(-20, 20, (2, 200))
    result, error = with_error(a, b)
    assert (exact(result) + exact(error) == operation(exact(a), exact(b))).all()


def test_a_matrix_product_keeps_its_digits_where_twelve_cancel():
    random = np.random.default_rng(0)
    high, left = random.normal(size=(6, 40)), random.normal(size=(1, 6))
    high[-1] = (1e-12 * random.uniform(1, 2, 40) - left[0, :-1] @ high[:-1]) / left[0, -1]
    low = high * 1e-17 * random.normal(size=high.shape)
    expected = (exact(left) @ (exact(high) + exact(low))).astype(float)
    np.testing.assert_allclose(accurate_product(left, high, low), expected, rtol=1e-14)
