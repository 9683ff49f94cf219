"""Drawing points with a real mouse and keys, in the real window."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QColor
from PySide6.QtTest import QTest

from engine.data.table import Table
from engine.project.archive import load_project, save_project
from engine.project.project import Project
from tests.gui.scene.test_dragging import LEFT, PLAIN, SHIFT, A, B, Hand, Y, least_squares

Key = Qt.Key


class Pen(Hand):
    def begin(self, kind=0):
        self.user.trigger("new")
        for _step in range(kind):
            QTest.keyClick(self.scene.draw.kind, Key.Key_Down)
        self.wait()

    def spot(self, *values):
        x, *y, z = (axis.to_box(value) for axis, value in zip(self.scene.draw.axes, values, strict=True))
        return self.screen([x, *(y or [0]), z])

    def tap(self, spot, keys=PLAIN, button=LEFT):
        QTest.mouseClick(self.window.windowHandle(), button, keys, self.view.mapTo(self.window, spot))
        self.wait()

    def keys(self, *keys):
        for key in keys:
            QTest.keyClick(self.window.windowHandle(), key)
        self.wait()

    def points(self):
        values = np.column_stack([column.values for column in self.document.table.columns if column.count])
        return values[np.isfinite(values).all(axis=1)]

    def alarms(self):
        return [problem for problem in self.window.model.notices.problems if problem.severity != "note"]


@pytest.fixture
def pen(start):
    return Pen(start())


def test_a_line_is_drawn_on_steady_axes_and_a_far_point_has_leverage(pen):
    pen.begin()
    corner, drawn = pen.view.mapTo(pen.window, pen.spot(10, 10)), [(1, 2), (2, 5), (3, 4), (4, 7)]
    for count, point in enumerate(drawn, 1):
        pen.tap(pen.spot(*point))
        assert pen.points() == pytest.approx(np.array(drawn[:count]), abs=0.05)
        assert (pen.view.mapTo(pen.window, pen.spot(10, 10)) - corner).manhattanLength() <= 1 and not pen.alarms()
        if count > 1:
            assert pen.view.content.coefficients == pytest.approx(least_squares(*pen.points().T[::-1]))
    before = pen.points()
    pen.pull(pen.spot(4, 7), pen.spot(11, 1))
    x, y = pen.points().T
    assert (x[3], y[3]) == pytest.approx((11, 1), abs=0.1) and pen.scene.draw.axes[0].high > 11
    assert pen.view.content.coefficients == pytest.approx(least_squares(y, x))
    assert f"leverage {1 / 4 + (x[3] - x.mean()) ** 2 / (4 * x.var()):.2f}" in pen.scene.notice.text()
    pen.release()
    pen.tap(pen.spot(2, 5), button=Qt.MouseButton.RightButton)
    assert pen.points()[:, 0].tolist() == x[[0, 2, 3]].tolist() and pen.document.history.count() == 6
    pen.user.trigger("undo")
    pen.user.trigger("undo")
    pen.wait()
    pen.pull(pen.spot(1, 2), pen.spot(5, 5))
    pen.keys(Key.Key_Escape)
    pen.release()
    assert pen.points().tolist() == before.tolist()


def test_a_click_adds_nothing_to_opened_or_typed_data_until_asked(pen):
    pen.begin()
    pen.user.type_into_cell(0, 0, "3")
    pen.tap(pen.view.rect().center())
    assert pen.document.history.count() == 1
    pen.document.replace(Project(Table.from_columns({"a": A, "y": Y})))
    pen.wait()
    pen.tap(empty := Hand.spot(pen, 2, 27))
    assert not pen.document.history.count()
    pen.user.trigger("draw")
    pen.wait()
    pen.tap(pen.spot(2, 27))
    assert pen.points()[7] == pytest.approx([2, 27], abs=0.2)
    pen.open(a=A, b=B, c=A * B, y=Y)
    pen.user.trigger("draw")
    pen.tap(empty)
    assert not pen.document.history.count() and "one or two features" in pen.scene.notice.text()


def test_in_3d_a_point_lands_under_the_mouse_and_moves_up_and_along_the_floor(pen):
    pen.begin(1)
    for place in ((2, 2, 2), (8, 3, 6), (5, 8, 8)):
        pen.tap(spot := pen.spot(*place))
        assert (pen.spot(*pen.points()[-1]) - spot).manhattanLength() <= 2 and not pen.alarms()
    a, b, y = pen.points()[0]
    pen.pull(pen.spot(a, b, y), pen.spot(a, b, 7))
    pen.release()
    assert pen.points()[0].tolist() == [a, b, pytest.approx(7, abs=0.15)]
    y = pen.points()[0, 2]
    for start, end, keys in (((a, b, 0), (3, 6, 0), PLAIN), ((3, 6, y), (1, 4, y), SHIFT)):
        pen.pull(pen.spot(*start), pen.spot(*end), keys)
        pen.release()
        assert pen.points()[0].tolist() == [pytest.approx(end[0], abs=0.3), pytest.approx(end[1], abs=0.3), y]


def test_two_separated_classes_have_a_boundary_between_them(pen):
    pen.begin(2)
    for point, keys in (((2, 2), PLAIN), ((3, 5), PLAIN), ((8, 7), SHIFT), ((7, 3), SHIFT)):
        pen.tap(pen.spot(*point), keys)
        assert not pen.alarms()
    assert pen.points()[:, 2].tolist() == [0, 0, 1, 1]
    for penalty, word in (("ridge", "penalty"), ("none", "separated")):
        pen.document.change_model(penalty=penalty, strength=0.01 if penalty == "ridge" else None)
        pen.wait()
        image = pen.view.frame()
        left, right = (QColor(image.pixel((pen.spot(x, 5) + QPoint(4, 4)) * image.devicePixelRatio())) for x in (1, 9))
        assert left.blue() > left.red() and right.red() > right.blue() and word in pen.scene.caption.text()
    pen.user.trigger("undo")
    pen.window.hide_answer.trigger()
    pen.tap(pen.spot(1, 1))
    image = pen.view.frame()
    across = (QColor(image.pixel(pen.spot(x, 8.7) * image.devicePixelRatio())) for x in np.arange(0.5, 9.5, 0.01))
    assert all(colour.lightness() > 200 for colour in across) and not pen.view.content.coefficients.any()


def test_a_saved_drawing_opens_closed_to_clicks_and_resumes_on_its_axes(pen, tmp_path):
    pen.begin()
    pen.tap(pen.spot(2, 2))
    pen.tap(pen.spot(3, 5))
    pen.user.trigger("widen_axes")
    save_project(path := tmp_path / "drawn.planefit", pen.document.project, view=pen.window.view_state())
    pen.document.open(load_project(path))
    pen.wait()
    pen.tap(pen.view.rect().center() + QPoint(60, 60))
    assert len(pen.points()) == 2
    pen.user.trigger("draw")
    pen.wait()
    assert [(axis.low, axis.high) for axis in pen.scene.picture.axes] == [(0, 20), (0, 20)]


def test_points_are_added_moved_and_deleted_by_keys(pen):
    pen.begin()
    pen.user.trigger("add_point")
    pen.keys(Key.Key_Left, Key.Key_Down, Key.Key_Down, Key.Key_Return, Key.Key_Right)
    assert pen.points().tolist() == [[4.8, 4.6], [5.2, 5]]
    pen.keys(Key.Key_PageUp, Key.Key_Delete)
    assert pen.points().tolist() == [[5.2, 5]]
