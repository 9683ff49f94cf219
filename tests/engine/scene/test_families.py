from dataclasses import replace

import numpy as np
import pytest
import statsmodels.api as sm

from engine.analysis.analysis import analyse
from engine.data.table import Table
from engine.model.spec import Feature, ModelSpec
from engine.project.project import Project
from engine.scene.boundary import Boundary
from engine.scene.dragging import allowed_value, handles, rise_per_unit, set_target
from engine.scene.picture import Picture
from engine.scene.shown_rows import ShownRows

RANDOM = np.random.default_rng(0)
A, B, C, HOURS = RANDOM.uniform(1, 5, (4, 120))
ETA = 0.9 * A - 0.7 * B + 0.3 * C - 1
YES = RANDOM.random(120) < 1 / (1 + np.exp(-ETA))
COUNTS = RANDOM.poisson(HOURS * np.exp(ETA)).astype(float)
SIZES = np.exp(ETA + RANDOM.normal(0, 0.3, 120))
THREE = ModelSpec(4, (Feature(0), Feature(1), Feature(2)))
LOGISTIC, LOG = replace(THREE, family="logistic"), replace(THREE, log_target=True)
POISSON = replace(THREE, family="poisson", exposure=3)


def picture_of(target, spec):
    table = Table.from_columns({"a": A, "b": B, "c": C, "hours": HOURS, "y": target})
    return Picture(ShownRows(analyse(table, spec), [0, 1]))


def in_units(picture, places):
    return [axis.from_box(part) for axis, part in zip(picture.axes, places.reshape(-1, 3).T, strict=True)]


def terms(a, b, c):
    return np.column_stack(np.broadcast_arrays(1, a, b, c))


def area(triangles):
    sides = np.diff(triangles.reshape(-1, 3, 3), axis=1)
    return np.linalg.norm(np.cross(sides[:, 0], sides[:, 1]), axis=1).sum() / 2


def test_yes_or_no_has_points_at_0_and_1_and_the_probability_with_its_limits():
    picture = picture_of(np.where(YES, "yes", "no"), LOGISTIC)
    reference = sm.GLM(YES * 1.0, terms(A, B, C), sm.families.Binomial()).fit()
    a, b, height = in_units(picture, picture.exact)
    expected = reference.get_prediction(terms(a, b, C.mean()))
    assert height == pytest.approx(expected.predicted_mean, abs=1e-6)
    band = [in_units(picture, side)[2] for side in picture.band(prediction=False)]
    assert np.transpose(band) == pytest.approx(expected.conf_int(), abs=1e-5)
    assert picture.band(prediction=True) is None

    places = picture.points.at(np.arange(4.0))
    assert in_units(picture, places)[2] == pytest.approx(YES * 1.0)
    assert in_units(picture, picture.drops(places, reference.params))[2][1::2] == pytest.approx(reference.fittedvalues)
    assert (picture.axes[-1].name, picture.shading.labels) == ("P(y = yes)", ("no", "yes"))


@pytest.mark.parametrize("threshold", [0.5, 0.2])
def test_the_boundary_lies_at_the_threshold_and_parts_the_floor(threshold):
    picture, theta = picture_of(YES * 1.0, LOGISTIC), np.array([-1, 2, -1.5, 0.1])
    boundary = Boundary(picture, theta, threshold)

    def probability(places):
        a, b, _ = in_units(picture, places)
        return 1 / (1 + np.exp(-terms(a, b, C.mean()) @ theta))

    assert len(boundary.at(0)) > 40
    assert probability(boundary.at(0)) == pytest.approx(threshold)
    no, yes = boundary.side(yes=False), boundary.side(yes=True)
    assert probability(no).max() <= threshold + 1e-9 <= probability(yes).min() + 2e-9
    assert area(no) + area(yes) == pytest.approx(4)
    assert not len(Boundary(picture, 0 * theta, 0.5).side(yes=True))


def test_counts_are_shown_at_the_mean_exposure_and_keep_their_ratios():
    picture = picture_of(COUNTS, POISSON)
    reference = sm.GLM(COUNTS, terms(A, B, C), sm.families.Poisson(), exposure=HOURS).fit()
    a, b, height = in_units(picture, picture.exact)
    assert height == pytest.approx(HOURS.mean() * np.exp(terms(a, b, C.mean()) @ reference.params))
    for theta in (reference.params, 0 * reference.params):
        places = picture.points.at(theta)
        ratios = in_units(picture, places)[2] / in_units(picture, picture.drops(places, theta))[2][1::2]
        assert ratios == pytest.approx(COUNTS / HOURS / np.exp(terms(A, B, C) @ theta), abs=1e-9)
    assert in_units(picture, picture.points.at(np.full(4, 1e9)))[2][COUNTS == 0] == pytest.approx(0, abs=1e-9)


def test_a_log_target_has_its_band_and_forecasts_in_its_own_units():
    picture = picture_of(np.append(SIZES[:-1], np.nan), LOG)
    reference = sm.OLS(np.log(SIZES[:-1]), terms(A, B, C)[:-1]).fit()
    a, b, _ = in_units(picture, picture.exact)
    band = [in_units(picture, side)[2] for side in picture.band(prediction=True)]
    held = C[:-1].mean()
    assert np.transpose(band) == pytest.approx(np.exp(reference.get_prediction(terms(a, b, held)).conf_int(obs=True)))
    limits = reference.get_prediction(terms(A, B, C)[-1:]).conf_int(obs=True)[0]
    assert in_units(picture, picture.intervals)[2] == pytest.approx(
        np.exp(limits + reference.params[3] * (held - C[-1]))
    )
    assert rise_per_unit(picture, 5, reference.params) == pytest.approx(np.exp(reference.params[3] * (held - C[5])))


@pytest.mark.parametrize(("target", "spec"), [(YES * 1.0, LOGISTIC), (COUNTS, POISSON), (SIZES, LOG)])
def test_a_handle_follows_the_mouse_as_far_as_the_family_allows(target, spec):
    picture = picture_of(target, spec)
    assert len(handles(picture)) == 5
    for handle in handles(picture):
        start = picture.analysis.fit.coefficients
        assert in_units(picture, handle.place(picture, handle.moved(picture, start, 0.7)))[2] == pytest.approx(0.7)
        assert np.isfinite([handle.moved(picture, start, height) for height in (-3.0, 3.0)]).all()


def test_a_dragged_point_takes_only_a_value_that_its_model_can_fit():
    assert allowed_value(picture_of(COUNTS, POISSON), -2.2, 0) == 0
    assert allowed_value(picture_of(SIZES, LOG), -2.2, 1) == 0.1
    assert allowed_value(picture_of(SIZES, THREE), -2.23, 1) == -2.2
    picture, row = picture_of(np.where(YES, "yes", "no"), LOGISTIC), int(np.argmin(YES))
    edit = set_target(picture, row, allowed_value(picture, 0.6, 2))
    assert edit.apply(Project(picture.analysis.table))[0].table.column(4).text(row) == "yes"
