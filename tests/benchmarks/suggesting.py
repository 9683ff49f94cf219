"""The search for a model, beside one default fit of gradient boosting. The tables are made up."""

import numpy as np
from sklearn.ensemble import HistGradientBoostingRegressor

from engine.analysis.suggestion.search import suggest
from engine.model.default_model import choose_model

from .fitting import unseen
from .measure import best_of, faster, table_of

SMALL = (100, 8), (250, 20), (300, 8), (400, 12), (800, 5), (1000, 10), (1500, 15), (2500, 10), (4000, 10)


def curved(rows, width, seed=0):
    """A logarithm, a curve, a product and a line, among columns that do not matter."""
    random = np.random.default_rng(seed)
    x = random.normal(size=(rows, width)) + 0.5 * random.normal(size=(rows, 1))
    y = 2 * x[:, 0] + np.sin(x[:, 1]) + x[:, 2] * (1 + x[:, 3] / 2) + x[:, 3] + random.normal(size=rows)
    x[:, 0] = np.exp(x[:, 0])
    return x, y + 30


def timed(rows, width, repeats):
    x, y = curved(rows, width)
    table = table_of(x, y)
    spec = choose_model(table, "y")
    times, (found, _boosted) = best_of(
        lambda: suggest(unseen(table), spec), lambda: HistGradientBoostingRegressor().fit(x, y), repeats=repeats
    )
    assert found.error.rmse < 1.5
    return times


def rows():
    beside = "one `HistGradientBoostingRegressor` fit"
    together = np.sum([timed(*size, repeats=3) for size in SMALL], axis=0)
    yield faster(f"Suggesting, {len(SMALL)} made-up tables of 100 to 4,000 rows together", beside, *together, 2)
    yield faster("Suggesting, 1e6 × 20", beside, *timed(10**6, 20, repeats=1), 2)
