"""What the mouse does in the scene. Only a handle, or the one point that is already selected, can be dragged."""

from __future__ import annotations

from typing import Literal

import numpy as np
from PySide6.QtCore import QEvent, QObject, QPointF, QRect, QRectF, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QRubberBand, QToolTip

from engine.arrays import Flags, Floats, Ints
from engine.output.row_summary import row_summary
from engine.scene.camera import Camera
from engine.scene.dragging import why_not_draggable
from engine.text.translation import _
from engine.worker import JobLane
from gui.scene.drags import Drag, HandleDrag, PointDrag
from gui.scene.view import SceneView
from gui.state.playback import Playback
from gui.state.selection import Selection
from gui.widgets.controls import plain_tooltip, pop_up

REACH = 8
"""Pixels within which the mouse is on a point."""
CLICK_TOLERANCE = 4
"""Pixels that the mouse may stray during a click."""
_ADDING = Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.ShiftModifier
_Type = QEvent.Type


class Pointer(QObject):
    changed = Signal()
    """`drag` or `note` has changed."""

    def __init__(self, view: SceneView, playback: Playback, selection: Selection) -> None:
        super().__init__(view)
        self._view, self._playback, self._selection = view, playback, selection
        self.lane = JobLane(self)
        self.drag: Drag | None = None
        self.note = ""
        self._doing: Literal["", "pressing", "orbiting", "sliding", "boxing", "dragging"] = ""
        self._pressed = self._last = QPointF()
        self._button = Qt.MouseButton.NoButton
        self._band = QRubberBand(QRubberBand.Shape.Rectangle, view)
        self._band.hide()
        view.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        kind = event.type()
        if isinstance(event, QMouseEvent):
            if self._view.content:
                {_Type.MouseMove: self._move, _Type.MouseButtonRelease: self._release}.get(kind, self._press)(event)
            return True
        if isinstance(event, QContextMenuEvent):  # The right button also slides, so its menu waits for the release.
            if event.reason() != QContextMenuEvent.Reason.Mouse:
                pop_up(self._view, self._view.actions(), event.globalPos())
            return True
        if kind in (_Type.FocusOut, _Type.Hide):
            self.cancel()
        elif self._doing and kind in (_Type.KeyPress, _Type.ShortcutOverride, _Type.Wheel):
            if kind == _Type.KeyPress and isinstance(event, QKeyEvent) and event.key() == Qt.Key.Key_Escape:
                self.cancel()
            event.accept()
            return True
        return False

    def cancel(self) -> None:
        if self._doing:
            self._stop(keep=False)

    def point_at(self, spot: QPointF) -> tuple[int, Floats] | None:
        """The row that is seen there, and its place: the frontmost point that covers the spot, or else the nearest."""
        content, layers = self._view.content, self._view.layers
        if not content or not self._selection.knows(content.picture.analysis.table):
            return None
        layers.arrange(content, camera := self._view.camera())
        nearest, found = float(REACH), None
        for points, item in ((content.selected, layers.selected), (content.picture.points, layers.points)):
            if points is None or not len(points.rows):
                continue
            places = item.places.astype(float)
            gaps = np.hypot(*(camera.project(places) - (spot.x(), spot.y())).T)
            gaps[~_is_drawn(places, camera)] = np.inf
            if len(covering := np.flatnonzero(gaps <= item.size / 2)):
                best = covering[np.lexsort((gaps[covering], camera.distances(places[covering])))[0]]
                return int(points.rows[best]), places[best]
            if gaps[best := gaps.argmin()] < nearest:
                nearest, found = gaps[best], (int(points.rows[best]), places[best])
        return found

    def _handle_at(self, spot: QPointF) -> int | None:
        assert self._view.content
        self._view.layers.arrange(self._view.content, camera := self._view.camera())
        places = self._view.layers.handle_points.places.astype(float)
        if not len(places) or not camera.shows_height:
            return None
        gaps = np.hypot(*(camera.project(places) - (spot.x(), spot.y())).T)
        return int(gaps.argmin()) if gaps.min() <= REACH - 1 else None

    def _is_sole_selection(self, row: int) -> bool:
        return len(self._selection.rows) == 1 and self._selection.rows[0] == row

    def _press(self, event: QMouseEvent) -> None:
        if not self._doing:
            self._doing, self._button, self._pressed = "pressing", event.button(), event.position()
            self._last = self._pressed
            self._set_note("")

    def _move(self, event: QMouseEvent) -> None:
        spot = event.position()
        if self._doing == "pressing" and (spot - self._pressed).manhattanLength() > CLICK_TOLERANCE:
            QToolTip.hideText()
            self._begin(bool(event.modifiers() & _ADDING))
        by = spot - self._last
        if self.drag:
            self.drag.move(spot.y())
            self._set_note(self.drag.note)
        elif self._doing == "orbiting":
            self._view.orbit_by(by)
        elif self._doing == "sliding":
            self._view.slide(by)
        elif self._doing == "boxing":
            self._band.setGeometry(QRect(self._pressed.toPoint(), spot.toPoint()).normalized())
            self._band.show()
        elif not event.buttons():
            self._hover(event)
        self._last = self._last if self._doing == "pressing" else spot

    def _begin(self, adding: bool) -> None:
        view = self._view
        if self._button != Qt.MouseButton.LeftButton:
            self._doing = "sliding"
            return
        self.drag = None if adding else self._grab()
        self._doing = "dragging" if self.drag else "boxing" if adding or view.flat else "orbiting"
        if self.note and view.flat:
            self._doing = ""

    def _grab(self) -> Drag | None:
        view, playback, y = self._view, self._playback, self._pressed.y()
        assert view.content
        if view.content.picture.analysis is not playback.snapshot.current:
            return None
        view.settle()
        if (point := self.point_at(self._pressed)) and self._is_sole_selection(point[0]):
            self._set_note(self._why_not_draggable(point[0]))
            return None if self.note else PointDrag(view, playback, point[1], y, point[0])
        if (index := self._handle_at(self._pressed)) is not None:
            place = view.layers.handle_points.places[index].astype(float)
            return HandleDrag(view, playback, place, y, view.layers.handles[index])
        return None

    def _why_not_draggable(self, row: int) -> str:
        assert self._view.content
        from_above = "" if self._view.camera().shows_height else _("Look more from the side to drag a point.")
        return why_not_draggable(self._view.content.picture, row) or from_above

    def _hover(self, event: QMouseEvent) -> None:
        view, text = self._view, ""
        assert view.content
        cursor = Qt.CursorShape.CrossCursor if view.flat else Qt.CursorShape.OpenHandCursor
        point, index = self.point_at(event.position()), self._handle_at(event.position())
        draggable = point is not None and self._is_sole_selection(point[0])
        if index is not None and not draggable:
            text, cursor = view.layers.handles[index].purpose, Qt.CursorShape.SizeVerCursor
        elif point and not view.content.only_points:
            text = row_summary(view.content.picture.analysis, point[0], with_fit=not view.content.answer_hidden)
            cursor = Qt.CursorShape.PointingHandCursor
            if draggable:
                obstacle = self._why_not_draggable(point[0])
                text += "\n" + (obstacle or _("Drag up or down to change it."))
                cursor = cursor if obstacle else Qt.CursorShape.SizeVerCursor
        view.setCursor(cursor)
        QToolTip.showText(event.globalPosition().toPoint(), text and plain_tooltip(text), view)

    def _release(self, event: QMouseEvent) -> None:
        if event.button() != self._button or not self._doing:
            return
        doing, adding = self._doing, bool(event.modifiers() & _ADDING)
        self._stop(keep=True)
        if doing == "boxing":
            self._select_box(QRectF(self._pressed, event.position()).normalized(), adding)
        elif doing == "pressing":
            point = self.point_at(self._pressed)
            rows = np.array([point[0]] if point else [], np.int64)
            if self._button == Qt.MouseButton.LeftButton and (point or self._handle_at(self._pressed) is None):
                self._select(rows, adding)
            elif self._button == Qt.MouseButton.RightButton:
                if point and point[0] not in self._selection.rows:
                    self._select(rows, False)
                pop_up(self._view, self._view.actions(), event.globalPosition().toPoint())

    def _stop(self, keep: bool) -> None:
        drag, self.drag, self._doing = self.drag, None, ""
        self._band.hide()
        if drag:
            self.note = ""
            drag.end(keep)
            self.changed.emit()

    def _set_note(self, note: str) -> None:
        if note != self.note:
            self.note = note
            self.changed.emit()

    def _select(self, rows: Ints, adding: bool) -> None:
        assert self._view.content
        if self._selection.knows(self._view.content.picture.analysis.table):
            self.lane.cancel()
            self._selection.select(rows, adding)

    def _select_box(self, box: QRectF, adding: bool) -> None:
        """Rows that the sample leaves out are selected too."""
        assert self._view.content
        picture, coefficients, camera = self._view.content.picture, self._view.content.coefficients, self._view.camera()
        low, high = (box.left(), box.top()), (box.right(), box.bottom())

        def inside(places: Floats) -> Flags:
            spots = camera.project(places.clip(-3, 3))
            return np.asarray(((spots >= low) & (spots <= high)).all(axis=1) & _is_drawn(places, camera))

        def done(rows: Ints) -> None:
            if self._selection.knows(picture.analysis.table):
                self._selection.select(rows, adding)

        self.lane.start(lambda: picture.rows_where(coefficients, inside), done, lambda _why: None)


def _is_drawn(places: Floats, camera: Camera) -> Flags:
    """A flat plot ends at its frame, and nothing is drawn very far above or below a box."""
    return np.asarray((np.abs(places[:, 0]) <= 1) & (np.abs(places[:, 2]) <= (1 if camera.flat else 2.99)))
