"""The scene under a real mouse, in the real window."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QColor
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QToolTip

from engine.data.table import Table
from engine.model.spec import Feature, ModelSpec
from engine.project.edits import AmendColumn, DeleteRows, ReorderRows, SetFilter
from engine.project.project import Project
from engine.scene.settings import CameraPose
from gui.theme import LIGHT

A = np.array([1.0, 9, 2, 8, 5, 3, 7])
B = np.array([2.0, 1, 9, 8, 5, 6, 3])
Y = np.array([10.5, 20, 13.1, 29, 22, 11.7, 21])
LEFT, PLAIN, SHIFT = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier, Qt.KeyboardModifier.ShiftModifier


class Hand:
    def __init__(self, user):
        self.user, self.window = user, user.window
        self.scene, self.view, self.document = user.window.scene, user.window.scene.view, user.window.document

    def open(self, **columns):
        self.document.replace(Project(Table.from_columns(columns)))
        self.wait()

    def wait(self):
        self.user.wait()
        self.scene.settle()
        QApplication.processEvents()

    def spot(self, *values):
        """Where on the screen these values of the axes are."""
        x, *y, z = (axis.to_box(value) for axis, value in zip(self.scene.picture.axes, values, strict=True))
        return self.screen([x, *(y or [0]), z])

    def screen(self, place):
        return QPoint(*np.rint(self.view.camera().project(np.array([place], float))[0]).astype(int).tolist())

    def click(self, spot, keys=PLAIN):
        QTest.mouseClick(self.view, LEFT, keys, spot)

    def pull(self, start, end, keys=PLAIN):
        """Through the window system, which keeps the keys held and the grab."""
        handle, start, end = self.window.windowHandle(), *(self.view.mapTo(self.window, at) for at in (start, end))
        QTest.mousePress(handle, LEFT, keys, start)
        for share in (0.3, 0.6, 1):
            QTest.mouseEvent(QTest.MouseAction.MouseMove, handle, LEFT, keys, start + (end - start) * share)
            self.wait()
        self._release = handle, LEFT, keys, end

    def release(self):
        QTest.mouseRelease(*self._release)
        self.wait()

    def selected(self):
        return self.window.selection.rows.tolist()

    def cells(self):
        return self.document.table.named("y").values


@pytest.fixture
def hand(start):
    hand = Hand(start())
    hand.open(a=A, b=B, y=Y)
    return hand


def least_squares(y, *features):
    return np.linalg.lstsq(np.column_stack([0 * y + 1, *features]), y)[0]


def test_a_click_finds_its_row_from_any_angle_and_after_any_rearrangement(hand):
    edits = [None, ReorderRows(np.argsort(Y)), SetFilter("a > 2"), DeleteRows(np.array([1, 4]))]
    poses = [CameraPose(), CameraPose(10, 140), CameraPose(-30, 20, 1.1), CameraPose(90, -90, orthographic=True)]
    for edit in edits:
        if edit:
            hand.document.apply(edit, "")
        for pose in poses:
            hand.view.set_pose(pose)
            hand.wait()
            for row, values in enumerate(zip(*(column.values for column in hand.document.table.columns), strict=True)):
                if row not in hand.view.content.picture.sample.beyond:
                    hand.click(hand.spot(*values))
                    assert hand.selected() == [row]
    hand.click(QPoint(3, 100))
    assert hand.selected() == []


def test_of_two_points_in_line_the_front_one_is_picked(hand):
    hand.open(a=[1, 1, 5, 3], b=[1, 9, 4, 2], y=[2, 2, 7, 1])
    for azimuth, row in ((-90, 0), (90, 1)):
        hand.view.set_pose(CameraPose(0, azimuth, orthographic=True))
        hand.click(QPoint(3, 100))
        hand.click(hand.spot(1, 1, 2))
        assert hand.selected() == [row]


def test_hovering_names_the_row_and_its_residual(hand, qtbot):
    QTest.mouseMove(hand.window.windowHandle(), hand.view.mapTo(hand.window, hand.spot(8, 8, 29)))
    qtbot.waitUntil(lambda: "Row 4" in QToolTip.text())
    assert f"residual: {29 - least_squares(Y, A, B) @ (1, 8, 8):.4f}" in QToolTip.text()


@pytest.mark.parametrize("features", [(A, B), (A,)])
def test_a_drag_writes_a_round_value_the_fit_follows_and_one_undo_takes_it_back(hand, features):
    hand.open(**dict(zip("ab", features, strict=False)), y=Y)
    xy, axes = [values[4] for values in features], hand.scene.picture.axes
    hand.click(start := hand.spot(*xy, 22))
    hand.pull(start, hand.spot(*xy, 33))
    value = hand.cells()[4]
    assert value == pytest.approx(33, abs=0.21) and value == round(value, 1)
    assert hand.scene.picture.axes == axes
    assert hand.view.content.coefficients == pytest.approx(least_squares(hand.cells(), *features))
    hand.release()
    assert hand.scene.picture.axes[-1].high > 33 and hand.window.playback.timeline.run.status == "converged"
    assert hand.document.history.count() == 1
    hand.user.trigger("undo")
    assert hand.cells().tolist() == Y.tolist() and not hand.document.modified
    hand.user.trigger("redo")
    assert hand.cells()[4] == value


def test_escape_leaves_no_trace_of_a_drag(hand):
    hand.click(start := hand.spot(5, 5, 22))
    hand.pull(start, hand.spot(5, 5, 12))
    assert hand.window.isWindowModified()
    QTest.keyClick(hand.window.windowHandle(), Qt.Key.Key_Escape)
    hand.release()
    assert hand.cells().tolist() == Y.tolist() and hand.selected() == [4]
    assert not (hand.document.history.count() or hand.window.isWindowModified())
    assert hand.user.plane() == pytest.approx(least_squares(Y, A, B))


def test_a_drag_from_a_point_that_is_not_the_selected_one_orbits(hand):
    for rows in ([], [3, 4]):
        hand.view.set_pose(CameraPose())
        hand.window.selection.select(np.array(rows, int))
        hand.pull(start := hand.spot(5, 5, 22), start + QPoint(0, 50))
        hand.release()
        assert hand.view.pose.elevation == pytest.approx(55) and not hand.document.history.count()


def test_a_computed_target_says_why_it_cannot_be_dragged(hand):
    hand.document.apply(AmendColumn(2, {"formula": "a * b"}), "")
    hand.document.change_model(target=2, features=hand.scene.picture.analysis.spec.features)
    hand.wait()
    table = hand.document.table
    hand.click(start := hand.spot(5, 5, hand.cells()[4]))
    hand.pull(start, start + QPoint(0, 40))
    hand.release()
    assert hand.document.table is table and "computed" in hand.scene.notice.text()


def test_handles_lift_and_tilt_and_run_descends_from_there(hand):
    exact, playback = least_squares(Y, A, B), hand.window.playback
    hand.pull(start := hand.screen(hand.view.layers.handle_points.places[0]), end := start + QPoint(0, -40))
    hand.release()
    assert hand.screen(hand.view.layers.handle_points.places[0]).y() == pytest.approx(end.y(), abs=1)
    assert hand.user.plane()[1:] == pytest.approx(exact[1:]) and hand.user.plane()[0] > exact[0] + 1
    hand.pull(start := hand.screen(hand.view.layers.handle_points.places[1]), start + QPoint(0, 30))
    hand.release()
    theta, matrix = hand.user.plane(), np.column_stack([0 * A + 1, A, B])
    assert theta[1] > exact[1] + 0.2 and theta[2] == pytest.approx(exact[2])
    own, best = (np.sqrt(np.mean((matrix @ each - Y) ** 2)) for each in (theta, exact))
    assert hand.scene.notice.text() == f"RMSE {own:#.4g}; the best possible is {best:#.4g}."

    hand.pull(start := hand.screen(hand.view.layers.handle_points.places[3]), start + QPoint(0, 30))
    QTest.keyClick(hand.window.windowHandle(), Qt.Key.Key_Escape)
    hand.release()
    assert hand.user.plane() == pytest.approx(theta)
    hand.user.trigger("run")
    hand.wait()
    assert playback.timeline.history.at(0).fit.coefficients == pytest.approx(theta)
    assert hand.user.plane() == pytest.approx(exact, rel=1e-4) and not hand.document.history.count()


def test_a_box_selects_and_excluded_points_stay_hollow(hand):
    hand.view.set_pose(CameraPose(90, -90, orthographic=True))
    hand.pull(hand.spot(1.5, 9.2, 20), hand.spot(5.5, 4, 20), SHIFT)
    hand.release()
    assert hand.selected() == [2, 4, 5]
    QTest.keyClick(hand.window.windowHandle(), Qt.Key.Key_Delete)
    hand.wait()
    assert np.flatnonzero(hand.document.table.excluded).tolist() == [2, 4, 5]
    hand.click(QPoint(3, 100))
    image = hand.view.frame()
    hollow, solid = (image.pixelColor(hand.spot(A[row], B[row], Y[row]) * image.devicePixelRatio()) for row in (4, 6))
    assert hollow.lightness() > 230 and solid.hue() == pytest.approx(QColor(LIGHT.data).hue(), abs=15)
    hand.click(hand.spot(5, 5, 22))
    QTest.keyClick(hand.window.windowHandle(), Qt.Key.Key_Insert)
    assert np.flatnonzero(hand.document.table.excluded).tolist() == [2, 5]


def test_a_flat_plot_zooms_and_its_box_takes_rows_that_are_not_drawn(hand):
    a, noise = np.random.default_rng(0).normal(size=(2, 40_000))
    hand.open(a=a, y=a + noise)
    whole = hand.scene.picture.axes[0]
    hand.view.zoom_by(2)
    across, up = hand.scene.picture.axes
    assert across.high - across.low == pytest.approx((whole.high - whole.low) / 2)
    hand.pull(hand.spot(0.5, -1), hand.spot(1.5, 2))
    hand.release()
    chosen, slack = np.isin(np.arange(len(a)), hand.selected()), (up.high - up.low) / 200
    depth = np.minimum(0.5 - np.abs(a - 1), 1.5 - np.abs(a + noise - 0.5))
    assert chosen[depth > slack].all() and not chosen[depth < -slack].any()


def test_dragging_a_point_past_the_middle_changes_its_outcome(hand):
    outcomes = ["no", "yes", "yes", "no", "no", "no", "yes"]
    table = Table.from_columns({"a": A, "y": outcomes})
    hand.document.replace(Project(table, ModelSpec(1, (Feature(0),), family="logistic")))
    hand.wait()
    hand.click(start := hand.spot(3, 0))
    for height, outcome in ((0.3, "no"), (0.7, "yes")):
        hand.pull(start, hand.spot(3, height))
        hand.release()
        assert hand.document.table.named("y").text(5) == outcome
    assert hand.document.history.count() == 1


def test_a_scaled_count_follows_the_mouse_and_stops_at_zero(hand):
    table = Table.from_columns({"a": A, "hours": B, "y": np.rint(Y * B) - 20 * (A == 1)})
    hand.document.replace(Project(table, ModelSpec(2, (Feature(0),), family="poisson", exposure=1)))
    hand.wait()
    scale = B.mean() / B[0]
    hand.click(hand.spot(1, scale))
    hand.pull(hand.spot(1, scale), hand.spot(1, 40 * scale))
    hand.release()
    assert hand.cells()[0] == 40
    hand.user.trigger("undo")
    hand.wait()
    hand.pull(hand.spot(1, scale), hand.spot(1, -6 * scale))
    hand.release()
    assert hand.cells()[0] == 0
