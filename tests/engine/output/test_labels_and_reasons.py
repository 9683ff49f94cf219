"""What results call things, and the reasons that they give. The data is made up."""

from dataclasses import replace

import numpy as np
import pytest

from engine import Table, fit
from engine.analysis.coach import outcome
from engine.analysis.findings import findings
from engine.analysis.rivals import rivals
from engine.descent.run import Run
from engine.descent.settings import DescentSettings
from engine.model.default_model import choose_model
from engine.model.editing import guessed_target
from engine.text.translation import use_language

RANDOM = np.random.default_rng(0)
X, Y = RANDOM.uniform(1, 9, (2, 40))


def with_cell(values, row, value):
    return np.where(np.arange(len(values)) == row, value, values)


def test_blank_and_pooled_levels_are_translated_but_names_and_a_cell_s_own_text_are_not():
    groups = ["rare", None, None, None, *["(other)", "z"] * 18]
    table = Table.from_columns({"x": with_cell(X, 9, np.nan), "g": groups, "y": Y})
    use_language("ja")
    try:
        analysis = fit(table, formula='y ~ x + category(g, pool=2, ref="z")', missing="fill")
        labels, equation = analysis.design.encoding.labels, analysis.equation(analysis.fit)
    finally:
        use_language("en")
    assert labels[1:] == ["x", "空欄(x)", "g[(other)]", "g[（空欄）]", "g[（その他）]"]
    assert "空欄(x)" in equation
    assert analysis.design.encoding.names[2:] == ["blank(x)", "g[(other)]", "g[(blank)]", "g[((other))]"]


@pytest.mark.parametrize(
    ("column", "cell", "logarithm", "forecast"),
    [("x", 0, True, False), ("x", np.nan, False, False), ("y", 0, True, False), ("y", np.nan, False, True)],
)
def test_a_row_lost_to_the_lag_of_a_logarithm_gets_only_the_reason_that_applies(column, cell, logarithm, forecast):
    columns = {"x": X, "y": Y}
    columns[column] = with_cell(columns[column], 9, cell)
    analysis = fit(Table.from_columns(columns), formula=f"y ~ lag(log({column}), 1)")
    (message,) = (problem.message for problem in analysis.problems if problem.code == "rows_left_out")
    assert "row 11" in message
    assert ("above zero" in message, "A forecast" in message) == (logarithm, forecast)


def test_pinned_models_that_differ_only_in_their_errors_have_names_of_their_own():
    table = Table.from_columns({"x": X, "firm": np.arange(40.0) % 8, "y": Y})
    analysis = fit(table, formula="y ~ x")
    changes = {"errors": "hc3"}, {"cluster": table.named("firm").id}, {"errors": "newey-west", "lags": 2}
    assert [name for name, _spec in rivals("pinned", analysis, [replace(analysis.spec, **c) for c in changes])] == [
        "(4) = (3) (current)",
        "(1) y ~ x (HC3)",
        "(2) = (1) (clustered by firm)",
        "(3) = (2) (Newey–West, lag 2)",
    ]


def test_a_guessed_target_of_yes_or_no_is_not_called_a_column_of_numbers():
    table = Table.from_columns({**{f"x{k}": RANDOM.normal(size=40) for k in range(12)}, "left": ["yes", "no"] * 20})
    assert "holds yes or no" in guessed_target(table, choose_model(table)).message


def test_a_limit_of_one_step_is_singular():
    objective = fit(Table.from_columns({"x": X, "y": Y})).objective("standard")
    run = Run.begin(objective, DescentSettings(alpha=0.01, steps=1)).advance(5)[0]
    assert outcome(run) == "Stopped at the limit of 1 step, short of the optimum"


@pytest.mark.parametrize("dated", [True, False])
def test_a_missed_curve_does_not_hide_that_dated_rows_miss_alike(dated):
    random = np.random.default_rng(1)
    x, drift = random.uniform(-3, 3, 300), np.convolve(random.normal(size=319), np.ones(20), "valid")
    day, *others = Table.from_columns({"day": 45_000 + np.arange(300.0), "x": x, "y": 2 * x**2 + drift}).columns
    analysis = fit(Table.of([replace(day, kind="date"), *others] if dated else others), formula="y ~ x")
    codes = [problem.code for problem in findings(analysis)]
    assert codes[0] != "autocorrelated"
    assert ("autocorrelated" in codes) == dated
