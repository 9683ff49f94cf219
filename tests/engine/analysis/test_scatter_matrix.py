"""The correlations of the scatter matrix."""

import pytest

from engine.analysis.analysis import analyse
from engine.analysis.scatter_matrix import scatter_matrix
from engine.data.table import Table
from engine.model.spec import ModelSpec


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("weight", [1.0, 1e-200])
def test_two_distinct_points_are_perfectly_correlated_whatever_their_weights(weight):
    table = Table.from_columns({"x": [0.0, 0, 0, 2], "y": [0.0, 0, 0, -5], "weight": [1, 1, 1, weight]})
    x, y, weights = (column.id for column in table.columns)
    matrix = scatter_matrix(analyse(table, ModelSpec(y, (), weights=weights)), [x])
    assert matrix.correlations[0, 1] == pytest.approx(-1)
