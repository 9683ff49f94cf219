"""Which columns a search may take. The data is made up."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import rankdata

from engine.analysis.suggestion.candidates import candidates
from engine.data.column import Column
from engine.data.table import Table
from engine.model.default_model import choose_model
from engine.model.spec import ModelSpec

RANDOM = np.random.default_rng(1)
N = 300
AREA, AGE, NOISE = RANDOM.integers(30, 200, N), RANDOM.integers(0, 50, N), RANDOM.normal(size=N)
PRICE = np.round(900 + 20 * AREA - 15 * AGE + 200 * RANDOM.normal(size=N), 1)
GAPS = np.where(RANDOM.random(N) < 0.7, np.nan, 0)


def judged(columns, **options):
    """The target is “y”. Gives the reasons by name, and the names that are questioned."""
    table = Table.from_columns(columns)
    found = candidates(table, replace(choose_model(table, "y"), **options))
    assert len(found.columns) + len(found.passed_over) == len(columns) - 1
    questioned = [problem.columns[0] for problem in found.problems if problem.code == "too_good"]
    return {table.column(column).name: reason for column, reason in found.passed_over.items()}, questioned


def houses(**more):
    return {"area": AREA, "age": AGE, "y": PRICE} | more


@pytest.mark.parametrize(
    ("name", "cells", "reason"),
    [
        ("house_id", RANDOM.permutation(N), "ids"),
        ("owner", [f"person {k}" for k in range(N)], "names or free text"),
        ("flat", np.ones(N), "the same in every row"),
        ("x", PRICE, "a copy"),
        ("x", np.round(PRICE * 1.08), "another scale"),
        ("x", np.round(np.log(PRICE), 3), "another scale"),
        ("x", np.log(PRICE).astype(np.float32), "another scale"),
        ("x", np.log10(PRICE) + GAPS, "another scale"),
        ("x", rankdata(-PRICE), "a ranking"),
        ("x", np.round(PRICE, -2), "ranges"),
        ("x", np.where(PRICE > 3000, "dear", np.where(PRICE > 2000, "fair", "cheap")), "ranges"),
        ("x", PRICE + AREA, "a sum"),
        ("x", np.round(PRICE / AREA, 2), "ratio"),
    ],
)
def test_just_the_one_column_is_passed_over(name, cells, reason):
    reasons, questioned = judged(houses(**{name: cells}))
    assert (list(reasons), questioned) == ([name], [])
    assert reason in reasons[name]


def test_every_part_of_a_sum_is_passed_over():
    land = RANDOM.integers(0, 500, N)
    assert set(judged(houses(land=land, building=PRICE - land))[0]) == {"land", "building"}


def test_a_cut_at_a_round_number_is_seen_in_sorted_rows():
    y = np.sort(PRICE)
    assert list(judged({"y": y, "low": y < 2500, "noise": NOISE})[0]) == ["low"]


def test_leaks_are_seen_in_a_sample_of_a_long_table():
    y = np.round(RANDOM.lognormal(5, 1, 20_000), 4)
    reasons, _ = judged({"y": y, "a": np.log(y), "b": rankdata(y), "c": y + RANDOM.normal(0, 200, len(y))})
    assert set(reasons) == {"a", "b"}


def test_a_rate_is_passed_over_beside_its_exposure():
    counts = RANDOM.poisson(AREA / 5)
    reasons, _ = judged({"y": counts, "years": AREA, "x": counts / AREA, "age": AGE}, family="poisson", exposure=1)
    assert reasons == {"years": "the exposure", "x": "part of a product or ratio that gives the target"}


def test_a_text_that_repeats_yes_or_no_is_a_copy():
    y = NOISE > 0
    assert list(judged({"y": y, "state": np.where(y, "gone", "stayed"), "age": AGE})[0]) == ["state"]


def test_a_formula_of_the_target_is_passed_over_even_as_text():
    table = Table.from_columns(houses(band=RANDOM.choice(["a", "b"], N)))
    table = table.with_column(replace(table.named("band"), formula='if(y > age, "a", "b")'))
    assert candidates(table, ModelSpec(2)).passed_over == {3: "tied to the target by a formula"}


STEPS = RANDOM.permutation(np.arange(1.0, 61))
REPEATS = RANDOM.permutation(np.repeat([0.0, 1, 2, 5, 10, 20], 8))
LENGTHS = RANDOM.uniform(0.1, 2, 60)


@pytest.mark.parametrize(
    ("x", "y"),
    [
        (STEPS, 0.31 * STEPS + 0.03 * NOISE[:60]),
        (REPEATS, 0.2 + 0.31 * REPEATS + 0.02 * NOISE[:48]),
        (0.12 * REPEATS + 0.003 * NOISE[:48], REPEATS / 2),
        (0.12 * STEPS + 0.003 * NOISE[:60], STEPS),
        (STEPS * 10, 3.1 * STEPS + 0.03 * NOISE[:60]),
        (LENGTHS, 2.006 * np.sqrt(LENGTHS) + 0.01 * NOISE[:60]),
        (STEPS, 100 * (1 - np.exp(-STEPS / 30))),
        (np.arange(60.0), np.cumsum(RANDOM.exponential(7, 60))),
        (np.arange(60) // 12, np.cumsum(RANDOM.exponential(7, 60))),
    ],
    ids=[
        "calibration",
        "repeats",
        "standards as the target",
        "evenly spaced standards",
        "fine calibration",
        "pendulum",
        "exact curve",
        "running total by day",
        "running total by year",
    ],
)
def test_a_close_law_is_neither_passed_over_nor_questioned(x, y):
    assert judged({"x": x, "humidity": NOISE[-len(x) :], "y": y}) == ({}, [])


def test_groups_gaps_and_coefficients_to_find_are_no_reason():
    assert judged(houses(zone=RANDOM.choice(list("abcdef"), N), pool=NOISE + GAPS)) == ({}, [])
    assert judged(houses(y=3 + 0.2 * AREA - 0.7 * AGE)) == ({}, [])


def test_a_near_copy_is_questioned_and_the_remedy_bars_it():
    table = Table.from_columns(houses(appraisal=PRICE + 30 * NOISE))
    found = candidates(table, choose_model(table, "y"))
    [question] = found.problems
    assert (question.code, question.columns, found.columns) == ("too_good", ("appraisal",), (0, 1, 3))
    barred = question.remedies[0].change
    assert (barred.feature_columns, candidates(table, barred).columns) == ([0, 1], (0, 1))


def test_a_measurement_that_separates_yes_from_no_is_questioned():
    y = NOISE + AGE / 20 > 1
    assert judged({"y": y, "refund": 900 * y + AREA, "age": AGE}) == ({}, ["refund"])


def test_insisting_takes_a_column_back():
    table = Table.from_columns(houses(x=PRICE * 2))
    [note] = candidates(table, ModelSpec(2)).problems
    again = candidates(table, note.remedies[0].change, columns=[0])
    assert (again.columns, again.problems) == ((0, 3), ())


@pytest.mark.parametrize(
    ("dates", "seasons"),
    [
        (45000 + np.arange(N) * 2.0, ["month", "quarter", "weekday"]),
        (45000 + np.arange(N) / 24, ["weekday", "hour"]),
        (45000 + np.arange(N) * 7.0, ["month", "quarter"]),
        (np.arange(0, 3 * N, 3).astype("datetime64[M]").astype("datetime64[D]").astype(float) + 25569, ["quarter"]),
    ],
)
def test_a_date_offers_the_seasons_that_it_can_show(dates, seasons):
    table = Table.of([Column(0, "date", dates, kind="date"), Column(0, "y", PRICE)])
    assert [feature.season for feature in candidates(table, ModelSpec(1)).seasons] == seasons
