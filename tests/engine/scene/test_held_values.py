import numpy as np
import pytest

from engine.analysis.analysis import analyse
from engine.data.table import Table
from engine.model.editing import requested_model
from engine.scene.shown_rows import ShownRows


@pytest.mark.parametrize("log", [[], ["day"]])
@pytest.mark.parametrize("degree", [1, 3])
def test_a_held_feature_has_its_own_mean_and_range_whatever_its_origin(degree, log):
    a, b, day, y = np.random.default_rng(0).normal([0, 0, 45_000, 0], 3, (40, 4)).T
    table = Table.from_columns({"a": a, "b": b, "day": day, "y": y})
    analysis = analyse(table, requested_model(table, None, degree=degree, log=log))
    assert ("−" in analysis.design.encoding.names[-1]) == (degree == 3)
    sample = ShownRows(analysis, [0, 1])
    assert sample.typical[2] == pytest.approx(day.mean(), rel=1e-12)
    assert sample.spans[2] == pytest.approx((day.min(), day.max()), rel=1e-12)
