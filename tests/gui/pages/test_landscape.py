from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QColor, QImage
from pytest import approx

from engine import Table, read_table
from engine.descent import races
from engine.model.spec import Feature
from engine.project.edits import SetDescent, SetModel
from gui.pages import landscape as module
from gui.theme import colours
from gui.widgets.throttle import Throttle
from resources import SAMPLES

HOUSES = SAMPLES / "made_up_house_prices.csv"
ROWS = np.loadtxt(HOUSES, delimiter=",", skiprows=1)
X = np.column_stack([np.ones(len(ROWS)), (ROWS[:, :4] - ROWS[:, :4].mean(axis=0)) / ROWS[:, :4].std(axis=0)])
BEST = np.linalg.lstsq(X, ROWS[:, 4])[0]


@pytest.fixture
def page(qtbot, bench):
    page = module.LandscapePage(bench.playback)
    qtbot.addWidget(page)
    page.resize(550, 620)
    with qtbot.waitExposed(page):
        page.show()

    def settle():
        bench.settle()
        page.grab()
        qtbot.waitUntil(lambda: not page.findChild(Throttle).owed)

    def change(**settings):
        bench.document.apply(SetDescent(replace(bench.document.project.descent, **settings)), "change")
        settle()

    page.settle, page.change = settle, change
    bench.open(read_table(HOUSES))
    settle()
    return page


def count(image, colour):
    image = image.convertToFormat(QImage.Format.Format_RGBA8888)
    pixels = np.array(image.constBits()).reshape(-1, 4)[:, :3].astype(int)
    return (np.abs(pixels - QColor(colour).getRgb()[:3]).max(axis=1) < 30).sum()


def test_scaling_turns_the_canyon_into_a_bowl_at_equal_units(page):
    assert [box.currentText() for box in page.terms] == ["area", "station_m"]
    assert f"{np.linalg.cond(X.T @ X):.1f} (standard)" in page.condition.text()
    assert "bowl" in page.shape.text()
    assert page.contours.trails[0].points[-1] == approx(BEST[[1, 4]])
    page.change(scaling="none", steps=500)
    assert "canyon" in page.shape.text()
    (left, right), (bottom, top) = page.contours.view.viewRange()
    assert (right - left) / page.contours.area.width() == approx((top - bottom) / page.contours.area.height())


def test_a_click_starts_there_and_the_view_stays_put(page, bench, qtbot):
    plot = page.contours
    qtbot.waitUntil(lambda: plot.frame.half[0] / plot.area.width() == approx(plot.frame.half[1] / plot.area.height()))
    frame = plot.frame
    for spot in (QPoint(320, 70), QPoint(130, 350)):
        expected = plot.point_at(spot.toPointF()).toTuple()
        qtbot.mouseClick(plot.viewport(), Qt.MouseButton.LeftButton, pos=spot)
        page.settle()
        start = bench.playback.timeline.history.at(0).theta
        assert start[[1, 4]] == approx(expected, abs=0.1)
        assert start[[0, 2, 3]] == approx(BEST[[0, 2, 3]])
        assert bench.playback.timeline.run.status == "converged"
        assert plot.frame == frame
    assert [trail.old for trail in plot.trails] == [True, True, False]


def test_keys_aim_start_and_zoom(page, bench, qtbot):
    frame = page.contours.frame
    for key in (Qt.Key.Key_Right, Qt.Key.Key_Right, Qt.Key.Key_Up, Qt.Key.Key_Return, Qt.Key.Key_Plus):
        qtbot.keyClick(page.contours, key)
    page.settle()
    assert frame.to_box(bench.playback.timeline.history.at(0).theta[[1, 4]]) == approx([0.2, 0.1])
    assert page.contours.frame.half[1] == approx(frame.half[1] / 2)
    assert page.contours.frame.to_box(BEST[[1, 4]]) == approx(frame.to_box(BEST[[1, 4]]), abs=0.03)


def test_rewinding_shortens_the_path_and_a_branch_leaves_it_grey(page, bench):
    page.change(alpha=0.2)
    bench.playback.rewind(2)
    page.settle()
    theta = np.zeros(5)
    for _ in range(2):
        theta -= 0.2 * X.T @ (X @ theta - ROWS[:, 4]) / len(X)
    assert page.contours.trails[0].points[-1] == approx(theta[[1, 4]])
    page.follow.click()
    page.settle()
    cost = ((X @ theta - ROWS[:, 4]) ** 2).mean() / 2
    assert page.landscape.gaps(*theta[[1, 4]]) + page.landscape.objective.least_cost == approx(cost)
    page.change(scaling="range")
    grey, new = page.contours.trails
    assert (grey.colour, new.colour) == (colours().muted, colours().series[0])
    assert new.points[:3] == approx(grey.points[:3])


def test_each_entrant_of_a_race_has_its_colour_in_both_views(page, bench):
    bench.playback.race(
        [(name, replace(each, steps=40)) for name, each in races.optimisers(bench.playback.timeline.run.setup)]
    )
    page.settle()
    assert {trail.colour for trail in page.contours.trails} == set(colours().series[:7])
    page.views.button(1).click()
    page.settle()
    image = page.bowl.frame()
    assert count(image, colours().series[5]) > 100
    assert count(image, colours().exact) > 100


def test_the_bowl_orbits(page, qtbot):
    page.views.button(1).click()
    page.settle()
    before = page.bowl.frame()
    qtbot.keyClick(page.bowl, Qt.Key.Key_Left)
    assert page.bowl.frame() != before


def test_without_opengl_the_bowl_says_so(page, monkeypatch):
    monkeypatch.setattr(module, "missing_opengl", lambda: "No OpenGL.")
    page.views.button(1).click()
    page.settle()
    assert page.bowl is None
    assert any(label.isVisible() and label.text() == "No OpenGL." for label in page.findChildren(type(page.caption)))


def test_coefficients_reach_their_exact_lines_and_rewind(page, bench, qtbot):
    page.views.button(2).click()
    page.units.click()
    page.settle()
    best = np.linalg.lstsq(np.column_stack([X[:, 0], ROWS[:, :4]]), ROWS[:, 4])[0]
    for curves in (page.paths.curves, page.paths.exact):
        assert [curve.yData[-1] for curve in curves if curve.isVisible()] == approx(best, rel=1e-5)
    qtbot.keyClick(page.paths, Qt.Key.Key_Home)
    assert bench.playback.timeline.cursor == 0


def test_choices_swap_and_are_remembered(page):
    page.terms[0].setCurrentIndex(4)
    page.terms[0].activated.emit(4)
    page.settle()
    state = page.view_state()
    page.restore_view({**state, "terms": ["rooms", "gone"]})
    page.settle()
    assert page.landscape.shown == (2, 1)
    page.restore_view(state)
    page.settle()
    assert page.landscape.shown == (4, 1)


def test_a_hidden_page_does_nothing(page, bench):
    page.hide()
    landscape = page.landscape
    page.change(scaling="range")
    assert page.landscape is landscape
    page.show()
    page.settle()
    assert page.landscape.objective is bench.playback.timeline.run.objective


A, B = ROWS[:, 0], ROWS[:, 3]


@pytest.mark.parametrize(
    ("columns", "model", "settings", "terms"),
    [
        ({"a": A, "y": B}, {"intercept": False}, {"alpha": 2.5}, ["a"]),
        ({"a": A, "twice": 2 * A, "y": B}, {}, {"alpha": 1e120}, ["intercept", "a"]),
        (
            {"a": A, "b": B, "y": 0 * A},
            {"target": 2, "features": (Feature(0), Feature(1))},
            {},
            ["intercept", "a", "b"],
        ),
        ({"a": A * 1e60, "b": B * 1e-60, "y": A * B}, {}, {"scaling": "none"}, ["intercept", "a", "b"]),
        ({"a": A, "b": B, "y": A + B}, {"penalty": "lasso", "strength": 1e6}, {}, ["intercept", "a", "b"]),
    ],
)
def test_awkward_models_draw_in_every_view(page, bench, columns, model, settings, terms):
    bench.open(Table.from_columns(columns))
    bench.document.apply(SetModel(replace(bench.session.snapshot.current.spec, **model)), "change")
    page.change(steps=50, **settings)
    page.follow.setChecked(True)
    for view in (2, 1, 0):
        page.views.button(view).setChecked(True)
        page.settle()
        page.grab()
    assert [page.terms[0].itemText(index) for index in range(page.terms[0].count())] == terms
    assert count(page.contours.grab().toImage(), colours().exact) > 40
    bench.open(Table.of([]))
    page.settle()
    assert page.empty.isVisible()
