"""Residuals that round to nothing, or to one value, leave a test undefined. A NumPy warning fails these tests."""

import numpy as np

from engine.analysis.analysis import analyse
from engine.data.table import Table
from engine.model.spec import Feature, ModelSpec


def diagnostics(x, y, **options):
    return analyse(Table.from_columns({"x": x, "y": y}), ModelSpec(1, (Feature(0),), **options)).diagnostics


def test_residuals_that_round_to_zero_have_no_durbin_watson():
    x = np.array([40, 3, 0.1, 0, 2])
    found = diagnostics(x, 3 * x, penalty="ridge", strength=1e-300)
    assert np.isnan(found.durbin_watson) != found.influence.residuals.any()


def test_equal_residuals_have_no_shape_and_no_steps():
    found = diagnostics([2, 3, 5.05], [0.1] * 3, intercept=False, penalty="lasso", strength=1)
    assert np.isnan(found.shape).all() and found.durbin_watson == 0
