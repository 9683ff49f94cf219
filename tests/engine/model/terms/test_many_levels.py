"""Categories of many levels, which are summed by level, give what columns of 0s and 1s give."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from pytest import approx

from engine import Table, fit


def panel(seed, rows=6000):
    random = np.random.default_rng(seed)
    firm, year = random.integers(0, 30, rows), random.integers(0, 12, rows)
    x = 1e4 + random.normal(size=rows) + firm / 10
    frame = pd.DataFrame({"x": x, "firm": [f"f{k:02}" for k in firm], "year": [f"y{k:02}" for k in year]})
    frame["size"], frame["w"], frame["team"] = firm**2 / 7, random.uniform(0.5, 2, rows), random.integers(0, 60, rows)
    frame["y"] = 2 * x + np.sin(firm) + np.cos(year) + random.normal(size=rows) * (1 + year / 6)
    return frame, Table.from_columns({name: frame[name].tolist() for name in frame})


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("terms", ["firm + year + x", "firm + year + x - 1", "firm - 1"])
@pytest.mark.parametrize("errors", ["classic", "hc3", "clustered"])
def test_estimates_errors_and_leverages(terms, errors, weighted):
    frame, table = panel(1)
    options = {"cluster": "team"} if errors == "clustered" else {"errors": errors}
    ours = fit(table, formula=f"y ~ {terms}", weights="w" if weighted else None, **options)
    kind = {"classic": "nonrobust", "hc3": "HC3", "clustered": "cluster"}[errors]
    model = smf.wls(f"y ~ {terms}", frame, weights=frame.w if weighted else 1.0)
    theirs = model.fit(cov_type=kind, cov_kwds={"groups": frame.team} if errors == "clustered" else None)
    assert ours.estimates == approx(theirs.params.to_numpy(), rel=1e-6)
    assert ours.std_errors == approx(theirs.bse.to_numpy(), rel=1e-5)
    assert ours.fitted == approx(theirs.fittedvalues.to_numpy())
    assert ours.diagnostics.influence.leverages == approx((np.linalg.qr(model.wexog)[0] ** 2).sum(axis=1))


def test_a_feature_that_is_constant_within_levels_is_dropped():
    frame, table = panel(2)
    ours = fit(table, formula="y ~ firm + x + size")
    assert np.isnan(ours.estimates[-1])
    assert ours.estimates[:-1] == approx(smf.ols("y ~ firm + x", frame).fit().params.to_numpy(), rel=1e-6)


def test_a_reference_level_of_one_row_keeps_ten_digits():
    random = np.random.default_rng(3)
    level = np.append(0, random.integers(1, 20, 100_000))
    y = level + random.normal(size=len(level))
    ours = fit(Table.from_columns({"level": [f"k{k:02}" for k in level], "y": y}), formula="y ~ level")
    means = np.bincount(level, y) / np.bincount(level)
    assert ours.estimates == approx(np.append(means[0], means[1:] - means[0]), abs=1e-9)
