"""Validation where a date is among the features."""

from dataclasses import replace

import numpy as np
import pytest
from pytest import approx
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.model_selection import TimeSeriesSplit
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from engine import Table, fit
from engine.analysis.comparison import LEAVE_ONE_OUT, compare
from engine.analysis.rivals import rivals
from engine.output.answers import Outcome

from .test_findings import with_date

RANDOM = np.random.default_rng(0)
DAYS, ADS = 36_000 + 30.0 * np.arange(120), RANDOM.uniform(0, 9, 120)
SALES = DAYS / 100 + ADS + np.cumsum(RANDOM.normal(size=120))


def sales(rows=slice(None), days=DAYS):
    return with_date(Table.from_columns({"ads": ADS[rows], "day": days[rows], "y": SALES[rows]}), "day", days[rows])


def compared(table, which, folds=10):
    return compare(table, rivals(which, fit(table, features=["ads", "day"]), ()), folds)


def forward_rmse(model, x, folds=10):
    splits = TimeSeriesSplit(folds, test_size=60 // folds).split(x)
    misses = [model(len(past)).fit(x[past], SALES[past]).predict(x[later]) - SALES[later] for past, later in splits]
    return np.sqrt(np.mean(np.square(misses)))


@pytest.mark.parametrize("rows", [slice(None), slice(None, None, -1), RANDOM.permutation(120)])
@pytest.mark.parametrize(("asked", "folds"), [(10, 10), (LEAVE_ONE_OUT, 60)])
def test_every_model_is_validated_forward_whatever_the_order_of_the_rows(rows, asked, folds):
    comparison, x = compared(sales(rows), "features", asked), np.column_stack([ADS, DAYS])
    expected = [forward_rmse(lambda _rows: LinearRegression(), part, folds) for part in (x, x[:, :1], x[:, 1:])]
    assert [entry.validated_rmse for entry in comparison.entries] == approx(expected)
    assert (comparison.ordered_by, comparison.folds) == ("day", folds)


def test_high_powers_of_a_date_are_judged_by_their_true_forecasts():
    comparison = compared(sales(), "degrees")
    for degree, entry in enumerate(comparison.entries, 1):
        x = np.hstack([np.polynomial.legendre.legvander(z, degree) for z in (ADS / 4.5 - 1, np.linspace(-1, 1, 120))])
        assert entry.validated_rmse == approx(forward_rmse(lambda _rows: LinearRegression(tol=0), x), rel=1e-3)
    assert comparison.best is comparison.entries[0]


def test_the_penaltys_strength_is_chosen_in_time_order():
    analysis = fit(sales(RANDOM.permutation(120)), features=["ads", "day"], penalty="ridge")

    def ridge(rows):
        return make_pipeline(StandardScaler(), Ridge(analysis.fit.strength * rows))

    assert analysis.path.validated_rmse.min() == approx(forward_rmse(ridge, np.column_stack([ADS, DAYS])))
    assert Outcome(analysis, None).record()["penalty"]["validation"] == "time_order"


def test_rows_of_one_date_stay_together():
    days = np.repeat(DAYS[:6], 20)
    first, second = (compared(sales(RANDOM.permutation(120), days), "features") for _order in range(2))
    assert first.folds == 3
    assert first.entries[0].validated_rmse == approx(second.entries[0].validated_rmse)


@pytest.mark.parametrize(
    ("features", "days", "validation"),
    [
        (["ads", "day"], DAYS, "time_order"),
        (["ads"], DAYS, "random_folds"),
        (["day"], DAYS[[0, 1] * 60], "random_folds"),
    ],
)
def test_the_result_says_which_validation_was_used(features, days, validation):
    analysis = fit(table := sales(days=days), features=features)
    outcome = Outcome(analysis, None, comparison=compare(table, rivals("degrees", analysis, ())))
    assert outcome.record()["comparison"]["validation"] == validation
    assert any("in the order of “day”" in str(part) for part in outcome.parts()) == (validation == "time_order")


def test_a_pinned_model_with_a_date_puts_all_in_time_order():
    dated = fit(table := sales(), features=["ads", "day"]).spec
    comparison = compare(table, [("now", replace(dated, features=dated.features[:1])), ("pinned", dated)])
    assert comparison.entries[0].validated_rmse == approx(forward_rmse(lambda _rows: LinearRegression(), ADS[:, None]))
