import numpy as np
import pytest

from engine.python.interface import fit

X = np.arange(1.0, 31)
Y = 2 * X + np.sin(X)


@pytest.mark.parametrize(("column", "slip"), [("y", 1e300), ("w", 1e100)])
def test_a_value_that_would_overflow_the_search_is_refused(column, slip):
    table = {"x": X, "w": np.ones(30), "y": Y.copy()}
    table[column][3] = slip
    with pytest.raises(ValueError, match="too extreme for the search"):
        fit(table, target="y", weights="w", suggest=True)


@pytest.mark.parametrize("unit", [1e-30, 1e30])
def test_large_and_small_units_are_searched(unit):
    assert fit({"x": X, "w": X**-2, "y": Y * unit}, target="y", weights="w", suggest=True).to_dict()["features"] == [
        "x"
    ]
