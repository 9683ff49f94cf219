"""Which family a target gets, and what is refused."""

from math import nan

import pytest
from pytest import approx

from engine import Table, fit
from engine.analysis.analysis import analyse
from engine.model.default_model import choose_model, passed_over
from engine.model.editing import changing_target, possible_targets, requested_model
from engine.problems import Refusal
from engine.project.archive import load_project, save_project
from engine.project.edits import edit_for
from engine.project.project import Project

X = [1, 2, 3, 4, 5, 6]
ONES = [0, 1, 0, 1, 1, 1]


def spelt(no, yes):
    return [(no, yes)[one] for one in ONES]


@pytest.mark.parametrize(
    ("y", "family"),
    [
        (ONES, "logistic"),
        ([0, 1, 0, nan, 1, 1], "logistic"),
        (spelt("a", "b"), "logistic"),
        (spelt(1, 2), "linear"),
        ([0, 1, 0, 1, 0.5, 1], "linear"),
        ([1] * 6, "linear"),
    ],
)
def test_every_way_to_choose_a_target_gives_its_family(y, family):
    table = Table.from_columns({"y": y, "x": X, "z": [3, 1, 4, 1, 5, 9]})
    default, own = choose_model(table), requested_model(table, None, features=["x"], log=["z"])
    chosen = [
        requested_model(table, None, target="y"),
        requested_model(table, None, formula="y ~ x"),
        requested_model(table, own, target="y"),
        changing_target(table, default, 0),
        changing_target(table, own, 0),
    ]
    assert {(spec.family, spec.log_target) for spec in chosen} == {(family, False)}
    assert changing_target(table, chosen[0], 2) == default


@pytest.mark.parametrize(
    "y",
    [
        *(spelt(*pair) for pair in [("no", "Yes"), ("false", "TRUE"), ("いいえ", "はい"), ("なし", "あり")]),
        *(spelt(*pair) for pair in [("cat", "dog"), ("A", "a")]),
        ["no", "Yes", "No", "yes", "YES", "yes"],
    ],
)
def test_the_probability_is_of_yes_or_else_of_the_later_level(y):
    assert fit(Table.from_columns({"x": X, "y": y}), target="y").fitted.mean() == approx(4 / 6)


@pytest.mark.parametrize(
    ("last", "target"),
    [
        (("no", "yes"), "y"),
        (("False", "True"), "y"),
        (("いいえ", "はい"), "y"),
        (("F", "M"), "z"),
        (("yes", "yes"), "z"),
    ],
)
def test_only_a_last_column_of_yes_and_no_is_the_default_target(last, target):
    table = Table.from_columns({"x": X, "z": X[::-1], "y": spelt(*last)})
    spec = choose_model(table)
    assert table.column(spec.target).name == target
    assert spec.target not in passed_over(table, spec)


def test_rows_to_forecast_outrank_a_last_column_of_yes_and_no():
    table = Table.from_columns({"x": X, "z": [3, 1, 4, 1, nan, nan], "y": spelt("no", "yes")})
    assert choose_model(table).target == 1


def test_two_texts_are_offered_as_a_target_and_three_are_not():
    table = Table.from_columns({"x": X, "two": spelt("a", "b"), "three": list("abcabc")})
    assert [column.name for column in possible_targets(table, choose_model(table))] == ["x", "two"]


def test_the_exposure_is_neither_default_target_nor_default_feature():
    table = Table.from_columns({"x": X, "claims": [0, 2, 1, 4, 3, 9], "years": [1, 2, 1, 3, 2, 4]})
    saved = choose_model(table, "claims")
    for spec in (requested_model(table, model, family="poisson", exposure="years") for model in (None, saved)):
        assert (spec.target, spec.feature_columns, spec.exposure) == (1, [0], 2)


def test_a_project_keeps_its_family(tmp_path):
    table = Table.from_columns({"x": X, "y": ONES})
    save_project(tmp_path / "a.planefit", Project(table, requested_model(table, None, family="poisson")))
    saved = load_project(tmp_path / "a.planefit").project.model
    for options in ({}, {"target": "y"}, {"formula": "y ~ x"}):
        assert requested_model(table, saved, **options).family == "poisson"


@pytest.mark.parametrize(
    ("y", "e", "options", "code", "remedies"),
    [
        (["a", 'b"', "a", 'b"', "c", "a"], X, {}, "not_numeric", 1),
        (spelt("no", "yes"), X, {"family": "linear"}, "not_numeric", 1),
        ([0, 1, 0, 2, 1, 1], X, {"family": "logistic"}, "target_values", 2),
        ([0, 1, 0, -2, 1, 1], X, {"family": "poisson"}, "target_values", 1),
        ([1] * 6, X, {"family": "logistic"}, "one_outcome", 0),
        (["yes"] * 6, X, {}, "one_outcome", 0),
        ([0] * 6, X, {"family": "poisson"}, "one_outcome", 0),
        (X, X, {"family": "poisson", "log": ["y"]}, "log_target_family", 2),
        (X, X, {"exposure": "e"}, "exposure_family", 2),
        (X, [1, 0, 1, 1, 1, 1], {"family": "poisson", "exposure": "e"}, "bad_exposure", 1),
        (ONES, [-1, 1, 1, 1, 1, 1], {"family": "poisson", "exposure": "e"}, "bad_exposure", 1),
        (X, list("abcabc"), {"family": "poisson", "exposure": "e"}, "bad_exposure", 1),
    ],
)
def test_what_does_not_suit_is_refused_and_each_remedy_gives_a_fit(y, e, options, code, remedies):
    table = Table.from_columns({"x": X, "e": e, "y": y})
    project = Project(table, requested_model(table, None, target="y", features=["x"], **options))
    with pytest.raises(Refusal) as caught:
        analyse(table, project.model)
    assert (caught.value.problem.code, len(caught.value.problem.remedies)) == (code, remedies)
    for remedy in caught.value.problem.remedies:
        mended = edit_for(remedy).apply(project)[0]
        assert analyse(mended.table, mended.model).fit.count >= 5


def test_a_row_with_no_exposure_and_no_count_is_left_out():
    table = Table.from_columns({"x": X, "e": [0, 1, 2, 1, 2, 1], "y": ONES})
    assert fit(table, family="poisson", exposure="e").design.left_out.tolist() == [True] + [False] * 5
