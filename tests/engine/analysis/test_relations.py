"""A target that was calculated from its features, or they from it. All data are made up."""

import numpy as np
import pytest

from engine.analysis.analysis import analyse
from engine.data.table import Table


def columns(rows, seed=1):
    random = np.random.default_rng(seed)
    return random.integers(20, 900, (3, rows)).astype(float)


def relation(**data):
    problems = analyse(Table.from_columns(data)).problems
    return next((problem for problem in problems if problem.code == "derived_target"), None)


@pytest.mark.parametrize("rows", [14, 20_000])
@pytest.mark.parametrize(
    ("formula", "words"),
    [
        (lambda a, b: a + b, "the sum of “a”, “b”"),
        (lambda a, b: b - a, "“b” − “a”"),
        (lambda a, b: np.round((a + b) / 2), "the mean of “a”, “b”"),
        (lambda a, b: a, "a copy of “a”"),
        (lambda a, b: np.round(1.8 * a + 32, 1), "a linear function of “a”"),
        (lambda a, b: 0.3 * a + 0.7 * b, "a linear function of “a”, “b”"),
        (lambda a, b: a * b, "× “a” × “b”"),
        (lambda a, b: np.round(1e6 * a / b**2, 1), "× “a” ÷ “b”^2"),
        (lambda a, b: np.round(np.log10(a), 3), "logarithm"),
    ],
)
def test_a_calculated_target_is_pointed_out(formula, words, rows):
    a, b, other = columns(rows)
    problem = relation(a=a, other=other, b=b, y=formula(a, b))
    assert words in problem.message
    assert "other" not in problem.columns
    assert 1 in problem.remedies[-1].change.feature_columns


@pytest.mark.parametrize("rows", [80, 20_000])
@pytest.mark.parametrize(
    "formula",
    [
        lambda y, a: np.round(y / a, 2),
        lambda y, a: y + a,
        lambda y, a: np.floor(1.08 * y + 0.5),
        lambda y, a: np.round(np.log1p(y), 4),
        lambda y, a: 1.0 * (y > 400),
        lambda y, a: y // 300,
    ],
)
def test_a_feature_calculated_from_the_target_is_pointed_out(formula, rows):
    y, a, other = columns(rows)
    assert "leak" in relation(a=a, leak=formula(y, a), other=other, y=y).columns


@pytest.mark.parametrize("rows", [5, 12, 60, 2000])
def test_a_good_fit_is_no_relation(rows):
    for seed in range(8):
        a, b, c = columns(rows, seed)
        noise, steps = np.random.default_rng(seed).normal(size=rows), np.arange(rows)
        assert not relation(a=a, b=b, y=np.round(a + b + 3 * noise))
        assert not relation(a=a, b=b, y=np.round(a * b * (1 + 0.03 * noise)))
        assert not relation(dose=c % 3, y=10 * (c % 3) + noise)
        assert not relation(year=steps // 12, y=steps**1.3 + 0.1 * noise)


def test_a_total_of_rounded_parts_is_a_sum_but_noise_of_that_size_is_not():
    a, b, c = columns(60) / 7
    assert "the sum" in relation(a=a.round(), b=b.round(), c=c.round(), y=(a + b + c).round()).message
    a, b, c = columns(60)
    assert not relation(a=a, b=b, c=c, y=a + b + c + np.arange(60) % 5 - 2)


def test_it_must_hold_in_every_row():
    a, b, _c = columns(20_000)
    assert not relation(a=a, b=b, y=a + b + 50 * (np.arange(20_000) == 12_345))


def test_a_constant_zero_is_not_the_logarithm_of_a_target_of_ones_and_zeros():
    a, _b, _other = columns(30)
    assert relation(a=a, discount=np.zeros(30), y=(np.arange(30) % 5 > 0) * 1.0) is None
