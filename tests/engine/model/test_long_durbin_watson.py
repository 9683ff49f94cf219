"""Durbin and Watson's p in a table of several blocks, beside its moments from the whole matrices."""

import numpy as np
import pytest
from pytest import approx
from scipy import sparse, stats

from engine import Table, fit
from engine.model.design import BLOCK_ROWS


@pytest.mark.parametrize("count", [300, BLOCK_ROWS + 1, BLOCK_ROWS + 500])
@pytest.mark.parametrize("features", [["x", "twice"], ["x", "sorted", "twice", "mixed"]])
@pytest.mark.parametrize("weights", [None, "w"])
def test_its_p_is_the_normal_one_with_the_exact_moments(count, features, weights):
    random = np.random.default_rng(count)
    x, w, y = random.normal(size=count).cumsum(), random.uniform(1, 4, count), random.normal(size=count)
    codes = {"sorted": np.arange(count) * 12 // count, "mixed": random.integers(0, 10, count)}
    texts = {name: [f"g{code}" for code in each] for name, each in codes.items()}
    table = Table.from_columns({"x": x, "twice": 2 * x, "w": w, "y": y, **texts})
    found = fit(table, target="y", features=features, weights=weights).diagnostics

    marks = [np.eye(12)[each][:, 1 : each.max() + 1] for name, each in codes.items() if name in features]
    q = np.linalg.qr(np.column_stack([np.ones(count), x, *marks]) * (np.sqrt(w)[:, None] if weights else 1))[0]
    steps = sparse.diags_array([-1.0, 1.0], offsets=[0, 1], shape=(count - 1, count))
    a, freedom = steps.T @ steps, count - q.shape[1]
    mean = (a.trace() - np.trace(q.T @ (a @ q))) / freedom
    second = ((a @ a).trace() - 2 * ((a @ q) ** 2).sum() + ((q.T @ (a @ q)) ** 2).sum()) / freedom
    deviation = np.sqrt(2 * (second - mean**2) / (freedom + 2))
    assert found.durbin_watson_p == approx(stats.norm.cdf(found.durbin_watson, mean, deviation), rel=1e-8)
