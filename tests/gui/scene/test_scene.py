import json
import os
import subprocess
import sys
from itertools import combinations, product
from pathlib import Path

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, QRectF, Qt
from PySide6.QtGui import QAction, QColor, QImage, QPalette, QWheelEvent
from PySide6.QtWidgets import QApplication

from engine.data.table import Table
from engine.descent.settings import DescentSettings
from engine.model.spec import Feature, ModelSpec
from engine.project.edits import SetThreshold
from engine.project.project import Project
from engine.scene.settings import CameraPose
from gui.plots.canvas import Canvas
from gui.scene.panel import ScenePanel
from gui.theme import DARK, LIGHT
from gui.widgets.image_actions import SizeDialog, image_actions

A = np.array([1.0, 9, 2, 8, 5, 3, 7])
B = np.array([2.0, 1, 9, 8, 5, 6, 3])
C = np.array([4.0, 1, 1, 6, 9, 2, 3])
Y = 3 + 2 * A + B + np.array([3, -2, -3, 2, 4, -4, 1])
TABLE = Table.from_columns({"a": A, "b": B, "y": Y})


@pytest.fixture
def panel(qtbot, bench):
    panel = ScenePanel(bench.playback, bench.selection)
    qtbot.addWidget(panel)
    panel.resize(620, 400)
    with qtbot.waitExposed(panel):
        panel.show()
    return panel


def pixels(panel, image=None):
    panel.settle()
    QApplication.processEvents()
    image = (image or panel.view.frame()).convertToFormat(QImage.Format.Format_RGBA8888)
    return np.array(image.constBits()).reshape(image.height(), image.width(), 4)[..., :3].astype(int)


def near(image, colour, tolerance=40):
    return np.abs(image - QColor(colour).getRgb()[:3]).max(axis=-1) < tolerance


def at(panel, image, places):
    x, y = (panel.view.camera().project(places) * panel.view.devicePixelRatioF()).astype(int).T
    return image[y, x]


def blueness(colours):
    return colours[..., 2] - colours[..., 0]


def in_units(panel, item):
    return [axis.from_box(part) for axis, part in zip(panel.picture.axes, item.places.T.astype(float), strict=True)]


@pytest.mark.parametrize(("offset", "unit"), [(0, 1), (1.7e12, 1), (0, 1e-9)])
def test_points_and_plane_are_drawn_alike_in_any_units(panel, bench, offset, unit):
    bench.open(Table.from_columns({"a": offset + unit * A, "b": unit * B, "y": offset + unit * Y}))
    bench.playback.set_coefficients(bench.playback.snapshot.analysis.fit.coefficients)
    image = pixels(panel)
    x, y, z = in_units(panel, panel.view.layers.points)
    assert (np.array([x - offset, y, z - offset]) / unit) == pytest.approx(np.array([A, B, Y]), abs=2e-3)
    assert (blueness(at(panel, image, panel.view.layers.points.places)) > 50).all()
    assert blueness(at(panel, image, np.array([panel.picture.exact[0, 130]]))) < -25

    beta = np.linalg.lstsq(np.column_stack([A * 0 + 1, A, B]), Y)[0]
    for item in (panel.view.layers.surfaces[0], panel.view.layers.exact):
        x, y, z = in_units(panel, item)
        assert (z - offset) / unit == pytest.approx(beta[0] + (beta[1] * (x - offset) + beta[2] * y) / unit, abs=0.02)


def test_from_any_angle_points_show_and_labels_keep_clear(panel, bench):
    names = "駅からの距離（メートル、徒歩の最短経路による）", "a very long name " * 5, "<b>price</b>"
    bench.open(Table.from_columns(dict(zip(names, (A * 1e5, B, Y * 1e6), strict=True))))
    view = panel.view
    view.underMouse = lambda: False  # Wherever the real pointer lies: what hovering draws may cover a point.
    pixels(panel)
    assert [len(layout.ticks) >= 3 and bool(layout.title) for layout in view.layers.axis_layouts] == [True] * 3
    for elevation, azimuth in product((-40, 0, 35, 90), range(-180, 180, 45)):
        view.set_pose(CameraPose(elevation, azimuth + 10))
        assert (blueness(at(panel, pixels(panel), view.layers.points.places)) > 30).all()
        labels = [label for layout in view.layers.axis_layouts for label in (*layout.ticks, layout.title) if label]
        assert len(labels) >= 6
        assert all(layout.title for layout in view.layers.axis_layouts if layout.lines)
        assert not any(a.outline.intersects(b.outline) for a, b in combinations(labels, 2))
        assert all(QRectF(view.rect()).contains(label.outline.boundingRect()) for label in labels)
        spots = [QPointF(*spot) for spot in view.camera().project(panel.view.layers.points.places)]
        assert not any(label.outline.containsPoint(s, Qt.FillRule.OddEvenFill) for label in labels for s in spots)


def test_labels_are_in_every_kind_of_screenshot(panel, bench, qtbot):
    bench.open(TABLE)
    drawn = near(pixels(panel), LIGHT.text).sum()
    assert drawn > 10
    assert near(pixels(panel, panel.view.grab().toImage()), LIGHT.text).sum() == drawn
    screen, height = panel.screen(), panel.view.height()
    qtbot.waitUntil(
        lambda: near(pixels(panel, screen.grabWindow(panel.winId()).toImage())[:height], LIGHT.text).sum() == drawn
    )


def test_the_plane_is_animated_to_a_model_set_by_hand(panel, bench, qtbot):
    bench.open(TABLE)
    pixels(panel)
    qtbot.waitUntil(lambda: panel._animation._since.elapsed() > 50)
    start = panel.view.content.coefficients
    bench.playback.set_coefficients(np.array([15.0, 0, 0]))
    assert panel.view.content.coefficients == pytest.approx(start)
    qtbot.waitUntil(lambda: panel.view.content.coefficients.tolist() == [15, 0, 0])

    panel.findChild(QAction, "drops_plane").trigger()
    pixels(panel)
    assert in_units(panel, panel.view.layers.surfaces[0])[2] == pytest.approx(15)
    heights = in_units(panel, panel.view.layers.drop_lines)[2]
    assert (heights[::2], heights[1::2]) == (pytest.approx(Y), pytest.approx(15))
    panel.findChild(QAction, "drops_none").trigger()
    pixels(panel)
    assert not len(panel.view.layers.drop_lines.places)


@pytest.mark.parametrize(
    ("height", "side", "words"), [(-1e6, -1, "1,000,000 below the bottom"), (1e100, 1, "1e100 above")]
)
def test_a_distant_plane_leaves_a_trace_and_its_distance(panel, bench, height, side, words):
    bench.open(TABLE)
    assert pixels(panel).any() and not panel.notice.isVisible()
    bench.playback.set_coefficients(np.array([height, 0, 0]))
    assert blueness(at(panel, pixels(panel), np.array([[0.1, -0.9, side]]))) < -3
    assert words in panel.notice.text()


def test_mouse_wheel_and_keys_move_the_camera_and_reset_brings_it_back(panel, bench, qtbot):
    bench.open(TABLE)
    panel.findChild(QAction, "handles").trigger()
    view, home = panel.view, pixels(panel)
    assert (view.camera().elevation, view.camera().azimuth) == (35, -75)
    qtbot.mousePress(view, Qt.MouseButton.LeftButton, pos=QPoint(300, 200))
    qtbot.mouseMove(view, QPoint(350, 175))
    qtbot.mouseRelease(view, Qt.MouseButton.LeftButton, pos=QPoint(350, 175))
    qtbot.keyClick(view, Qt.Key.Key_Right)
    assert (view.camera().elevation, view.camera().azimuth) == (25, -100)
    spot, none = QPointF(300, 200), (Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier)
    wheel = QWheelEvent(spot, spot, QPoint(), QPoint(0, 120), *none, Qt.ScrollPhase.NoScrollPhase, False)
    QApplication.sendEvent(view, wheel)
    zoom = view.camera().zoom
    qtbot.keyClick(view, Qt.Key.Key_Plus)
    assert view.camera().zoom > zoom > 1
    view.zoom_by(3)
    assert (pixels(panel) != home).any()
    assert [bool(layout.title) for layout in view.layers.axis_layouts] == [True] * 3
    panel.findChild(QAction, "reset_view").trigger()
    assert (pixels(panel) == home).all()


def test_of_three_features_two_are_chosen(panel, bench, qtbot):
    bench.open(Table.from_columns({"a": A, "b": B, "c": C, "y": Y + 20 * (A + B)}))
    panel.settle()
    assert "“c”" in panel.caption.text()
    qtbot.keyClick(panel.features[1], Qt.Key.Key_Down)
    pixels(panel)
    assert in_units(panel, panel.view.layers.points)[1] == pytest.approx(C, abs=1e-5)
    assert "“b”" in panel.caption.text()
    qtbot.keyClick(panel.features[1], Qt.Key.Key_Home)
    panel.settle()
    assert [axis.name for axis in panel.picture.axes] == ["c", "a", "y"]
    assert panel.minimumSizeHint().width() < 380


@pytest.mark.parametrize("features", [0, 1])
def test_fewer_features_give_points_and_a_line(panel, bench, features):
    bench.open(Table.from_columns({"a": A, "y": Y}), None if features else ModelSpec(1))
    image, (across, up) = pixels(panel), panel.picture.axes
    x = np.array([1.5, 4.4, 6.5])
    line = np.polyval(np.polyfit(A, Y, features), x)
    assert near(at(panel, image, np.column_stack([across.to_box(x), 0 * x, up.to_box(line)])), LIGHT.current, 70).all()
    assert (blueness(at(panel, image, panel.view.layers.points.places)) > 50).sum() >= len(Y) - 1
    assert ("no feature" in panel.caption.text()) == (not features)


def test_a_large_table_is_sampled_but_shows_any_selected_row(panel, bench):
    a, b, noise = np.random.default_rng(0).normal(size=(3, 30_000))
    bench.open(Table.from_columns({"a": a, "b": b, "y": a + noise}))
    panel.settle()
    assert "20,000 of 30,000" in panel.caption.text()
    assert not near(pixels(panel), LIGHT.selection).any()
    bench.selection.select(np.setdiff1d(np.arange(30_000), panel.picture.sample.rows)[:1])
    assert near(pixels(panel), LIGHT.selection, 60).any()


def test_an_empty_table_leaves_an_empty_scene_in_the_theme(panel, bench, qapp):
    bench.open(TABLE)
    light = qapp.palette()
    qapp.setPalette(QPalette(QColor("#282828")))
    try:
        assert near(pixels(panel), DARK.data).any()
        bench.open(Table.of([]))
        assert near(pixels(panel), DARK.background, 2).all()
        assert panel.empty.isVisible()
    finally:
        qapp.setPalette(light)


def test_each_racer_has_its_colour_and_rewinding_does_not_lag(panel, bench, qtbot):
    bench.open(TABLE)
    playback, layers, rates = bench.playback, panel.view.layers, (0.3, 0.5, 0.9)
    playback.race([(str(rate), DescentSettings(alpha=rate)) for rate in rates])
    bench.settle()
    playback.follow(1)
    qtbot.waitUntil(lambda: panel._animation._since.elapsed() > 50)
    playback.rewind(1)
    assert panel.view.content.coefficients == pytest.approx(playback.timeline.fit.coefficients)
    image = pixels(panel, panel.view.frame())
    assert layers.surfaces[0].colour.name() == LIGHT.series[1]
    for k, (rate, item) in enumerate(
        zip(rates, (layers.other_models[0], layers.outlines[0], layers.other_models[2]), strict=True)
    ):
        x, y, z = in_units(panel, item)
        slopes = [np.mean((v - v.mean()) * Y) / v.var() for v in (A, B)]
        assert z == pytest.approx(rate * (Y.mean() + slopes[0] * (x - A.mean()) + slopes[1] * (y - B.mean())), abs=1e-4)
        assert near(image[30:], LIGHT.series[k]).sum() > 100


@pytest.mark.parametrize("preset", ["front", "side", "top", "edge"])
def test_a_preset_turns_the_camera_to_an_edge_on_view(panel, bench, qtbot, preset):
    bench.open(TABLE)
    panel.findChild(QAction, f"look_{preset}").trigger()
    panel.view.camera_animation.setCurrentTime(200)
    assert 0 < abs(panel.view_state()["pose"]["elevation"] - 35) < 35
    pixels(panel)
    places = (
        panel.picture.exact[0]
        if preset == "edge"
        else np.outer((-1, 0, 1), np.array(["side", "front", "top"]) == preset)
    )
    spots = panel.view.camera().project(places)
    assert np.linalg.svd(spots - spots.mean(axis=0))[1][int(preset == "edge")] < 0.01
    assert panel.findChild(QAction, "orthographic").isChecked()


@pytest.mark.parametrize("names", ["ay", "aby"])
def test_squares_are_square_on_the_screen(panel, bench, names):
    bench.open(Table.from_columns({name: TABLE.named(name).values for name in names}))
    panel.findChild(QAction, "drops_squares").trigger()
    panel.findChild(QAction, "orthographic").trigger()
    pixels(panel)
    sides = np.diff(panel.view.camera().project(panel.view.layers.drop_lines.places).reshape(len(Y), 4, 2, 2), axis=2)
    lengths = np.linalg.norm(sides[:, :, 0], axis=2)
    assert lengths == pytest.approx(np.tile(lengths[:, :1], 4), rel=1e-3)


def test_the_slider_moves_the_surface_within_steady_axes(panel, bench, qtbot):
    bench.open(Table.from_columns({"a": A, "b": B, "c": C, "y": Y + 20 * (A + B) + 3 * C}))
    beta, axes = np.linalg.lstsq(np.column_stack([A * 0 + 1, A, B, C]), Y + 20 * (A + B) + 3 * C)[0], panel.picture.axes
    panel.hold_slider.slider.setSliderDown(True)
    qtbot.keyClick(panel.hold_slider.slider, Qt.Key.Key_End)
    pixels(panel)
    x, y, z = in_units(panel, panel.view.layers.surfaces[0])
    assert z == pytest.approx(beta[0] + beta[1] * x + beta[2] * y + beta[3] * 9, abs=1e-3)
    assert panel.picture.axes == axes and "“c” (9)" in panel.caption.text()
    panel.hold_slider.usual.click()
    assert "“c” (3.71)" in panel.caption.text()


def test_the_view_is_kept_as_json_and_invalid_state_is_handled(panel, bench):
    table = Table.from_columns({"a": A, "b": B, "c": C, "y": Y})
    bench.open(table)
    panel.features[1].chosen.emit(2)
    panel.hold_slider.slider.setValue(10)
    for name in ("confidence", "drops_squares", "colour_by_residual", "look_edge"):
        panel.findChild(QAction, name).trigger()
    image, state = pixels(panel), json.loads(json.dumps(panel.view_state()))
    bench.open(table.take(np.arange(len(table))))
    panel.restore_view({})
    assert not np.array_equal(pixels(panel), image)
    panel.restore_view(state)
    assert (pixels(panel) == image).all()
    for wrong in (None, [], {"pose": {"zoom": "big"}}, {"pose": {"azimuth": np.nan}}, {"look": {"drops": 3}}):
        with pytest.raises(ValueError):
            panel.restore_view(wrong)
    assert (pixels(panel) == image).all()
    pose = {"zoom": 0, "elevation": 1e300, "shift": [1e300, 0], "window": [-1, 1e300, 0]}
    panel.restore_view({"pose": pose, "features": [99, 99], "held": {"2": "x", "77": 1.0}, "look": {"colour_by": 99}})
    assert near(pixels(panel), LIGHT.text).any()


def test_an_image_has_the_chosen_size_even_if_the_scene_was_never_shown(qtbot, bench, dialogs, tmp_path, monkeypatch):
    qtbot.addWidget(panel := ScenePanel(bench.playback, bench.selection))
    bench.open(TABLE)
    small, large = (pixels(panel, panel.image(640 * k, 420 * k)) for k in (1, 2))
    assert large.shape == (840, 1280, 3)
    assert near(large, LIGHT.data).sum() > 3 * near(small, LIGHT.data).sum() > 300

    monkeypatch.setattr(SizeDialog, "exec", lambda dialog: dialog.across.setValue(900) or True)
    dialogs.path = tmp_path / "scene.png"
    panel.findChild(QAction, "save_image").trigger()
    assert QImage(str(dialogs.path)).width() == 900
    qtbot.addWidget(plot := Canvas(""))
    plot.resize(300, 200)
    plot.show()
    image_actions(plot)[1].trigger()
    copied = pixels(panel, QApplication.clipboard().image())
    assert copied.shape == (600, 900, 3) and near(copied[500:], LIGHT.muted).any()


@pytest.mark.parametrize("setting", ["QT_QPA_PLATFORM=offscreen", "QT_XCB_GL_INTEGRATION=none"])
def test_without_opengl_a_label_says_so(setting):
    if "XCB" in setting and QApplication.platformName() != "xcb":
        pytest.skip("Only X11 can have its OpenGL switched off.")
    script = """
from PySide6.QtWidgets import QApplication, QLabel, QWidget
from engine.data.table import Table
from engine.project.project import Project
from gui.state.document import Document
from gui.state.playback import Playback
from engine.scene.settings import CameraPose
from gui.scene.panel import ScenePanel
from gui.state.selection import Selection
from gui.state.session import Session
app, document = QApplication(), Document(Project(Table.of([])))
panel = ScenePanel(Playback(Session(document)), Selection(document))
panel.show()
panel.restore_view(panel.view_state())
assert panel.image(300, 200) is None
assert panel.view is None
print("needs OpenGL" in panel.findChild(QLabel, "scene").text())
"""
    environment, root = os.environ | dict([setting.split("=")]), Path(__file__).parents[3]
    done = subprocess.run([sys.executable, "-c", script], env=environment, cwd=root, capture_output=True, text=True)
    assert done.stdout == "True\n", done.stderr


def test_the_slider_starts_on_the_held_feature_that_matters_most(panel, bench):
    slight, fair, a, b = np.random.default_rng(0).normal(size=(4, 200))
    y = 0.1 * slight + 3 * fair + 10 * (a + b)
    bench.open(Table.from_columns({"slight": slight, "fair": fair, "a": a, "b": b, "y": y}))
    panel.settle()
    assert panel.hold_slider.feature.currentText() == "fair" and panel.caption.text().startswith("Held: “fair”")


def test_the_decision_boundary_follows_the_model_and_the_threshold(panel, bench):
    table = Table.from_columns({"a": A, "b": B, "y": [0.0, 1, 1, 0, 1, 0, 0]})
    bench.document.replace(Project(table, ModelSpec(2, (Feature(0), Feature(1)), family="logistic")))
    bench.settle()
    bench.playback.set_coefficients(np.array([-3.0, 1, -0.5]))
    for threshold in (0.5, 0.8):
        bench.document.apply(SetThreshold(threshold), "")
        image = pixels(panel)
        a, b, height = in_units(panel, panel.view.layers.boundary.line)
        assert 1 / (1 + np.exp(3 - a + b / 2)) == pytest.approx(threshold, abs=1e-5)
        assert height == pytest.approx(threshold, abs=1e-5)
    assert ((blueness(at(panel, image, panel.view.layers.points.places)) < 0) == table.named("y").values).all()


def test_a_lag_can_be_held_or_shown_and_a_project_keeps_that(panel, bench):
    bench.document.replace(Project(TABLE, ModelSpec(2, (Feature(0), Feature(0, lag=1), Feature(1)))))
    bench.settle()
    panel.settle()
    panel.hold_slider.slider.setValue(panel.hold_slider.slider.maximum())
    assert "“lag(a, 1)” (9)" in panel.caption.text()
    panel.features[1].setCurrentIndex(1)
    panel.features[1].activated.emit(1)
    state = json.loads(json.dumps(panel.view_state()))
    panel.restore_view({})
    panel.restore_view(state)
    panel.settle()
    assert [axis.name for axis in panel.picture.axes] == ["a", "lag(a, 1)", "y"]
    assert list(bench.session.what_if.values.values()) == [9]
