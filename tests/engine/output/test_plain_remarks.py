from dataclasses import replace

import numpy as np

from engine.analysis.analysis import analyse
from engine.analysis.prediction.predictions import own_predictions
from engine.data.table import Table
from engine.model.default_model import choose_model
from engine.model.editing import changing_target, guessed_target
from engine.output.predictions import feature_table
from engine.output.report.contents import Report
from engine.output.results import Results

RANDOM = np.random.default_rng(2)
X = RANDOM.uniform(0, 1, (10, 300))
Y = 100 + 20 * X[:9].sum(axis=0) + RANDOM.normal(0, 1, 300)
X[9] = 0
X[9, :2], Y[:2] = 1, 1  # Two rows alone set the last feature's coefficient.
X[:9, :2] = 0.5
X[:, -1], Y[-1] = [*[0.4] * 9, 0.95], np.nan
TABLE = Table.from_columns({**{f"x{k}": x for k, x in enumerate(X)}, "y": Y})


def test_a_negative_forecast_names_its_cause_and_offers_to_leave_it_out():
    analysis = analyse(TABLE)
    (problem,) = (each for each in analysis.problems if each.code == "negative")
    assert problem.columns == ("x9",) and "Its “x9” pulls it down" in problem.message
    assert analyse(TABLE, problem.remedies[0].change).forecasts.values[0] > 0


def test_a_remarked_feature_is_listed_however_little_it_matters():
    analysis = analyse(TABLE)
    analysis.importances[9] = 0.0
    assert "x9" in feature_table(own_predictions(analysis), 5).header


def test_page_one_has_the_excluded_rows_and_then_the_forecasts():
    spec = choose_model(TABLE).without(9)
    page = Report("made_up.csv", Results(analyse(replace(TABLE, excluded=np.arange(300) == 0), spec))).html()
    squares = np.linalg.lstsq(np.column_stack([np.ones(299), X[:9, :-1].T]), Y[:-1])[1][0]
    excluded = f"1 row was excluded by hand. With none excluded, the typical error is {np.sqrt(squares / 299):.3g}."
    places = [page.index(text) for text in (excluded, ">Forecasts<", "What matters most", "Mean low and mean high")]
    assert places == sorted(places)


def test_a_guessed_target_is_said_and_another_gets_its_own_default_model():
    default = choose_model(TABLE)
    assert "“y” is only a guess" in guessed_target(TABLE, default).message
    other = changing_target(TABLE, default, 0)
    assert other.feature_columns == [*range(1, 11)] and guessed_target(TABLE, other) is None
    assert changing_target(TABLE, other, 10) == default
    assert changing_target(TABLE, default.using([0, 1]), 0).feature_columns == [1]
    few = Table.of(TABLE.columns[-3:])
    assert guessed_target(few, choose_model(few)) is None
