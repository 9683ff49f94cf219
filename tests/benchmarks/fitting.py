"""The exact fit."""

from dataclasses import replace

import numpy as np
from sklearn.linear_model import LinearRegression

from engine import Table, fit

from .measure import agree, best_of, faster, made_up, table_of


def unseen(table):
    """The same arrays with nothing cached from an earlier repeat."""
    return Table.of(replace(column) for column in table.columns)


def rows():
    for size, (x, y) in {"1e6 × 10": made_up(10**6, 10), "1e5 × 100": made_up(10**5, 100)}.items():
        yield from exact_fit(size, x, y)


def exact_fit(size, x, y):
    table = table_of(x, y)
    (ours, theirs), (estimates, model) = best_of(
        lambda: fit(unseen(table)).estimates, lambda: LinearRegression().fit(x, y)
    )
    agree(estimates, np.append(model.intercept_, model.coef_))
    yield faster(f"Exact fit, {size}", "scikit-learn", ours, theirs, 3)
