"""The findings that offer clustered and Newey–West errors, on made-up data."""

import numpy as np
import pytest

from engine import fit
from engine.analysis.analysis import analyse
from engine.analysis.findings import findings
from engine.analysis.findings.dependence import dependence
from engine.data.read.formats import ReadOptions
from engine.data.read.frames import read_frame

COUNT = 400
FIRM = np.repeat(np.arange(40), 10)
NAMES = [f"firm {number}" for number in FIRM]
DAYS = np.array([str(np.datetime64("2024-01-01") + day) for day in range(COUNT)])


def fitted(x, noise, formula="y ~ x", **others):
    return fit(read_frame({"x": x, "y": x + noise, **others}, ReadOptions()).table, formula=formula)


def wandering(random):
    steps = np.subtract.outer(np.arange(COUNT), np.arange(COUNT))
    return np.tril(0.8 ** np.abs(steps)) @ random.normal(size=COUNT)


def taken(analysis):
    """The model after the one remedy on offer, which must leave nothing more to offer."""
    (finding,) = (each for each in findings(analysis) if each.code in ("grouped_residuals", "autocorrelated"))
    after = analyse(analysis.table, finding.remedies[0].change.model)
    assert not list(dependence(after))
    return after.inference.estimator


@pytest.mark.parametrize("labels", [NAMES, FIRM])
@pytest.mark.parametrize("shuffled", [False, True])
def test_firms_that_miss_together_are_offered_as_clusters(labels, shuffled):
    random = np.random.default_rng(0)
    x, noise = random.normal(size=(2, COUNT)) + random.normal(size=(2, 40))[:, FIRM]
    order = random.permutation(COUNT) if shuffled else np.arange(COUNT)
    analysis = fitted(x[order], noise[order], firm=np.array(labels)[order].tolist())
    assert taken(analysis).brief == "clustered by firm"


def test_firms_with_terms_of_their_own_are_judged_by_the_slopes():
    random = np.random.default_rng(0)
    x, noise = np.cumsum(random.normal(size=(2, 40, 10)), axis=2).reshape(2, COUNT)
    assert taken(fitted(x, noise, "y ~ x + firm", firm=NAMES)).brief == "clustered by firm"


@pytest.mark.parametrize("shape", ["plain", "in months", "shuffled"])
def test_a_series_is_offered_newey_west(shape):
    random = np.random.default_rng(0)
    order = random.permutation(COUNT) if shape == "shuffled" else np.arange(COUNT)
    others = {"plain": {}, "in months": {"month": FIRM}, "shuffled": {"day": DAYS[order].tolist()}}[shape]
    assert taken(fitted(random.normal(size=COUNT), wandering(random)[order], **others)).name == "newey-west"


def test_a_missing_measure_is_no_cluster():
    random = np.random.default_rng(0)
    rooms = random.integers(1, 13, COUNT)
    assert not list(dependence(fitted(random.normal(size=COUNT), rooms + random.normal(size=COUNT), rooms=rooms)))


def test_independent_rows_raise_neither_even_where_groups_scatter_unequally():
    random, alarms = np.random.default_rng(0), 0
    for trial in range(60):
        x, noise = random.normal(size=(2, COUNT))
        others = {"firm": NAMES, "shop": random.integers(0, 9, COUNT), "day": random.choice(DAYS[:50], COUNT).tolist()}
        formula = "y ~ x + firm" if trial % 2 else "y ~ x"
        alarms += len(list(dependence(fitted(x, noise * np.exp(random.normal(size=40) / 2)[FIRM], formula, **others))))
    assert alarms <= 1


def test_rows_sorted_by_yes_and_no_are_no_series():
    table = read_frame({"x": np.random.default_rng(0).normal(size=COUNT), "y": 1 * (FIRM > 15)}, ReadOptions()).table
    assert not list(dependence(fit(table, target="y", family="logistic")))
