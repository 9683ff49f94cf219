"""Errors that grow with the forecast, and wild rows among the tested ones, on made-up tables."""

from dataclasses import replace

import numpy as np
import pytest

from engine import Table
from engine.analysis.analysis import analyse
from engine.analysis.suggestion.search import suggest
from engine.analysis.suggestion.searched_rows import SearchedRows
from engine.model.default_model import choose_model
from engine.output.report.contents import Report
from engine.output.results import Results


def sums(spread, seed=0):
    """The mean is a plain sum, which a log target can only come near."""
    random = np.random.default_rng(seed)
    a, b = random.uniform(1, 16, 1500), random.uniform(0, 2, 1500)
    return Table.from_columns({"a": a, "b": b, "w": (a + b) ** -2, "y": spread(a + b, random.normal(size=1500))})


def growing(mean, noise):
    return mean * np.exp(0.25 * noise)


def even(mean, noise):
    return mean + 5 + noise


def shrinking(mean, noise):
    return mean + 4 * noise / mean


def plain_model(table, **options):
    spec = choose_model(table, "y")
    return replace(spec, features=spec.features[:2], **options)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("spread", "logged"), [(growing, True), (even, False)])
def test_the_logarithm_wins_where_only_its_limits_are_better(spread, logged, seed):
    table = sums(spread, seed)
    assert suggest(table, plain_model(table), [0, 1]).spec.log_target == logged


@pytest.mark.parametrize(
    ("spread", "options", "said"),
    [
        (growing, {}, ["too wide for small"]),
        (growing, {"penalty": "ridge", "strength": 0.01}, ["too wide for small"]),
        (shrinking, {}, ["too narrow for small"]),
        (growing, {"log_target": True}, []),
        (growing, {"weights": 2}, []),
        (even, {}, []),
        (lambda mean, _noise: mean, {}, []),
    ],
)
def test_the_first_page_says_which_limits_are_too_wide(spread, options, said):
    table = sums(spread)
    page = str([*Report("sums.csv", Results(analyse(table, plain_model(table, **options)))).summary()])
    assert [words for words in ("too wide for small", "too narrow for small") if words in page] == said


def test_one_wild_forecast_among_the_tested_rows_does_not_decide_the_quoted_error():
    table = sums(even)
    sample = SearchedRows.of(table, replace(plain_model(table), features=()), [0, 1])
    left_out = sample.observed + np.random.default_rng(1).normal(0, 2, 1500)
    tested = left_out[sample.tested].copy()
    tested[0] += 500
    assert sample.error(tested, False, left_out).rmse == pytest.approx(2, rel=0.05)
