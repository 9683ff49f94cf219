"""The smaller models of a wide search, and how their errors are told. The data is made up."""

import numpy as np
import pytest

from engine.analysis.analysis import analyse
from engine.analysis.suggestion.offer import Offer
from engine.analysis.suggestion.search import suggest
from engine.data.table import Table
from engine.model.default_model import choose_model
from engine.output.headline import error_scope, on_new_rows, typical_error
from engine.output.suggestion.sentences import offer_line
from engine.output.suggestion.steps import step_table


def offered(columns, insisted=None):
    table = Table.from_columns(columns)
    spec = choose_model(table, "y", [])
    spec = spec if insisted is None else spec.insisting(insisted)
    return Offer(table, spec, suggest(table, spec))


@pytest.fixture(scope="module")
def wide():
    """The logarithm of y bends with x0, follows x1 to x3, and has noise of 0.1."""
    x = np.random.default_rng(0).uniform(-2, 2, (30, 600))
    noise = np.random.default_rng(1).normal(0, 0.1, 600)
    y = np.exp(3 + 0.4 * x[0] + 0.25 * x[0] ** 2 + 0.1 * x[1:4].sum(axis=0) + noise)
    return {f"x{k}": each for k, each in enumerate(x)} | {"y": y}


def test_the_first_step_has_its_curve_and_says_so(wide):
    offer = offered(wide)
    steps = offer.suggestion.steps
    assert step_table(offer, None).rows[1][0].startswith("x0 (spline")
    assert steps[1].error.log_rmse == pytest.approx(np.sqrt(0.1**2 + 3 * 0.1**2 * 4 / 3), rel=0.1)
    assert all(step.error.rmse > analyse(offer.table, step.spec).typical_error for step in steps)


def test_an_insisted_feature_is_in_every_step(wide):
    assert all(9 in step.spec.feature_columns for step in offered(wide, insisted=9).suggestion.steps)


def test_the_headline_stays_with_the_fitted_rows_and_adds_the_new_ones(wide):
    offer = offered(wide)
    analysis = analyse(offer.table, offer.suggestion.spec)
    new = on_new_rows(analysis, offer)
    assert typical_error(analysis).startswith(f"Typically off by {analysis.typical_error:.3g} (")
    assert error_scope(analysis, new).startswith(f"on fitted rows; {offer.suggestion.error.rmse:.3g} (1")


def test_log_loss_is_set_against_that_of_no_features():
    x, chance = np.random.default_rng(2).normal(size=(2, 2000))
    share = np.mean(yes := x + chance > 1.2)
    line = offer_line(offered({"x": x, "y": yes}), None)
    entropy = -share * np.log(share) - (1 - share) * np.log(1 - share)
    assert float(line.split("no features at all give ")[1].rstrip(".")) == pytest.approx(entropy, abs=0.005)


def test_the_same_model_is_not_set_against_itself():
    x, noise = np.random.default_rng(4).normal(size=(2, 24))
    offer = offered({"x": x, "y": 20 * x + noise})
    assert offer_line(offer, offer.asked.using([0])) == "The search found the model that you already have."
