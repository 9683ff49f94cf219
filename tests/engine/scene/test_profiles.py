from dataclasses import replace

import numpy as np
import pytest
import statsmodels.api as sm

from engine.analysis.analysis import analyse
from engine.data.table import Table
from engine.model.spec import Feature, ModelSpec
from engine.output.what_if import solutions_in_words, to_precision
from engine.problems import Refusal
from engine.project.cell_edits import append_row
from engine.project.project import Project
from engine.project.shape_edits import compute
from engine.scene.picture import Picture
from engine.scene.profiles import Profiles

RANDOM = np.random.default_rng(3)
A, B, W = RANDOM.uniform((0, 1, 1), (10, 50, 4), (60, 3)).T
ZONE = RANDOM.choice(["east", "north", "west"], 60)
Y = (A - 5) ** 2 + 2 * np.log(B) + 3 * (ZONE == "west") + RANDOM.normal(0, 1, 60)
TABLE = Table.from_columns({"b": B, "a": A, "zone": ZONE, "w": W, "y": Y})
SPEC = ModelSpec(4, (Feature(0, log=True), Feature(1, 2), Feature(2)))


def terms(b, a, zone):
    return np.column_stack(np.broadcast_arrays(1, np.log(b), a, np.square(a), zone == "north", zone == "west"))


def profiles_of(table=TABLE, spec=SPEC):
    return Profiles(analyse(table, spec))


def axes_of(profiles, point):
    return {each.index: each.axis(point[each.index]) for each in profiles.ranked}


@pytest.mark.parametrize("weighted", [False, True])
def test_curves_and_bands_are_those_of_statsmodels(weighted):
    profiles = profiles_of(spec=replace(SPEC, weights=3 if weighted else None))
    fit = sm.WLS(Y, terms(B, A, ZONE), W if weighted else 1.0).fit()
    point = profiles.point({0: 20.0, 1: 3.0, 2: "west"})
    b, a, zone = (profiles.curves(point, axes_of(profiles, point))[index] for index in range(3))
    rows = terms(b.across, 3, "west"), terms(20, a.across, "west"), terms(20, 3, np.array(["east", "north", "west"]))
    for curve, matrix in zip((b, a, zone), rows, strict=True):
        expected = fit.get_prediction(matrix)
        assert curve.values == pytest.approx(expected.predicted_mean)
        assert np.column_stack([curve.low, curve.high]) == pytest.approx(expected.conf_int(obs=not weighted))
    assert a.extrapolated[(a.across < A.min()) | (a.across > A.max())].all()
    assert not a.extrapolated[abs(a.across - 5) < 3].any()
    assert profiles.ranked[0].basis.name == "a"


def test_values_that_the_model_cannot_use_give_way_to_typical_ones():
    profiles = profiles_of()
    commonest = np.unique(ZONE, return_counts=True)[1].argmax()
    point = profiles.point({0: -1.0, 1: "west", 2: "gone", 99: 1.0})
    assert point.tolist() == [round(B.mean(), 1), round(A.mean(), 2), commonest]
    assert np.isfinite(profiles.forecast(profiles.point({1: 1e308})).high).all()


def test_steps_are_round_and_keep_a_logarithm_defined():
    a, b, zone = sorted(profiles_of().ranked, key=lambda each: each.basis.name)
    assert (a.stepped(3.0, 1), a.stepped(3.0, -0.1), b.stepped(20.0, 1)) == (3.1, 2.99, 21.0)
    assert b.stepped(0.5, -1) == 0.5 and b.rounded(-3) == pytest.approx(B.min()) and b.rounded(0.012345) == 0.0123
    assert (zone.stepped(0, 0.1), zone.stepped(2, 1), zone.rounded(-0.5)) == (1, 2, 0)


@pytest.mark.parametrize("penalty", ["none", "ridge"])
def test_a_total_follows_its_parts_unless_it_has_a_coefficient(penalty):
    table = Table.from_columns({"a": A, "b": B, "total": A + B, "y": Y})
    profiles = profiles_of(table, ModelSpec(3, (Feature(0), Feature(1), Feature(2)), penalty=penalty, strength=0.1))
    assert not profiles.forecast(profiles.point({})).extrapolated[0]
    point = profiles.point(profiles.moved({}, 0, 7.0))
    follows = point[2] == pytest.approx(7 + point[1])
    assert follows == profiles.ranked[-1].derived == (penalty == "none") != profiles.forecast(point).extrapolated[0]


def test_a_computed_feature_follows_its_formula_along_the_curve_and_into_a_row():
    project = compute(TABLE, None, "square", "a^2").apply(Project(TABLE))[0]
    profiles = profiles_of(project.table, ModelSpec(4, (Feature(1), Feature(5))))
    point = profiles.point({1: 3.0, 5: 50.0})
    curve = profiles.curves(point, axes_of(profiles, point))[0]
    assert curve.values == pytest.approx(np.polyval(np.polyfit(A, Y, 2), curve.across))
    assert not any(each.solvable for each in profiles.ranked)
    table = append_row(project.table, profiles.held(point)).apply(project)[0].table
    assert [column.text(60) for column in table.columns] == ["", "3", "", "", "", "9"]
    with pytest.raises(Refusal, match="“square” is computed"):
        append_row(project.table, {5: 9.0})


def test_the_scene_marks_the_point_even_beyond_the_data():
    profiles = profiles_of()
    picture = Picture(profiles.sample, {0: 80.0, 1: 14.0, 2: "west"}, marked=True)
    place = [axis.from_box(part) for axis, part in zip(picture.axes, picture.marker[0], strict=True)]
    assert place == pytest.approx([80, 14, *sm.OLS(Y, terms(B, A, ZONE)).fit().predict(terms(80, 14, "west"))])
    assert (np.abs(picture.marker) <= 1).all()
    assert not len(Picture(profiles.sample, {2: "west"}).marker)


@pytest.mark.parametrize(
    ("changes", "index", "goal", "words"),
    [
        ({}, 1, 15, "2 values of “a” give this forecast: "),
        ({}, 1, -50, "No answer"),
        ({}, 0, 5, "(95% limits "),
        ({}, 0, 20, "beyond the fitted rows"),
        ({"weights": 3}, 0, 5, "depend on the weight"),
        ({"features": (Feature(3),)}, 0, 14, "too flat"),
    ],
)
def test_the_answers_in_words(changes, index, goal, words):
    profiles = profiles_of(spec=replace(SPEC, **changes))
    profile = next(each for each in profiles.ranked if each.index == index)
    solutions = profiles.solve(profiles.point({}), index, goal)
    assert words in solutions_in_words(profiles.analysis, profile.basis, profile.span, solutions)


@pytest.mark.parametrize(
    ("value", "kind", "error", "text"),
    [
        (179035.4, "number", 32928, "179,035"),
        (-2.5, "number", 1.3, "−2.50"),
        (-0.001, "number", 30, "0.0"),
        (7.0, "number", 1e-15, "7"),
        (45000.6, "date", 12, "2023-03-16"),
        (45000.5, "date", 0.1, "2023-03-15 12:00"),
        (1e30, "date", 12, "—"),
    ],
)
def test_a_forecast_has_the_digits_that_its_error_allows(value, kind, error, text):
    assert to_precision(value, kind, error) == text
