"""Degrees that are compared from one pass over the rows, beside the same models fitted one by one."""

import numpy as np
import pytest
from pytest import approx

from engine import Table, fit
from engine.analysis.comparison import compare
from engine.analysis.rivals import rivals
from engine.model.cross_validation import fold_numbers
from engine.model.families import gaussian


def made_up(count=400):
    random = np.random.default_rng(3)
    x, year = random.uniform(1, 9, count), random.uniform(1990, 2020, count)
    columns = {"x": x, "year": year, "skewed": random.lognormal(0, 1.5, count), "w": random.uniform(1, 3, count)}
    columns |= {"few": random.integers(0, 3, count) * 1.0, "kelvin": x * 0.1 + 273.15}
    columns |= {"group": random.choice(list("abcdefghijk"), count).tolist(), "huge": x * 1e30}
    columns["y"] = 50 + 10 * np.sin(x) + (year - 2000) ** 2 / 50 + random.normal(size=count)
    return Table.from_columns(columns)


@pytest.mark.parametrize(
    "options",
    [
        {"features": ["x", "year"], "weights": "w"},
        {"features": ["x", "few", "group"]},
        {"features": ["x", "kelvin"]},
        {"features": ["skewed"]},
        {"features": ["huge"]},
        {"features": ["x"], "intercept": False},
        {"formula": "log(y) ~ log(x) + year + x:w"},
        {"features": ["x", "w"], "interactions": True},
    ],
    ids=str,
)
def test_each_degree_has_the_figures_of_its_own_fit(options):
    table = made_up()
    models = rivals("degrees", fit(table, **({} if "formula" in options else {"target": "y"}), **options), ())
    for entry, model in zip(compare(table, models).entries, models, strict=True):
        (alone,) = compare(table, [model]).entries
        assert entry.remark == alone.remark
        assert [entry.rmse, entry.aic] == approx([alone.rmse, alone.aic], rel=1e-7, nan_ok=True)
        assert entry.validated_rmse == approx(alone.validated_rmse, rel=1e-3, nan_ok=True)


def test_the_validated_errors_are_those_of_refitting_each_fold():
    table = made_up()
    x, y, folds = table.named("year").values, table.named("y").values, fold_numbers(len(table))
    entries = compare(table, rivals("degrees", fit(table, target="y", features=["year"]), ())).entries
    for degree, entry in enumerate(entries, 1):
        curves = [np.polynomial.Legendre.fit(x[folds != k], y[folds != k], degree) for k in range(10)]
        misses = np.concatenate([curve(x[folds == k]) - y[folds == k] for k, curve in enumerate(curves)])
        assert entry.validated_rmse == approx(np.sqrt(np.mean(misses**2)), rel=1e-9)


def test_only_the_first_degree_is_fitted_by_itself(monkeypatch):
    table, widths, summarise = made_up(), [], gaussian.summarise
    models = rivals("degrees", fit(table, target="y", features=["x", "year", "few"]), ())
    monkeypatch.setattr(
        gaussian, "summarise", lambda design: widths.append(len(design.encoding.terms)) or summarise(design)
    )
    compare(table, models)
    assert (len(models), widths) == (10, [4])
