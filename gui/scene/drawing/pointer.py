"""The mouse and keys while points are being drawn. What it does not take goes on to the scene's own pointer."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QEvent, QKeyCombination, QObject, QPointF, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence, QMouseEvent

from engine.arrays import Floats, Ints
from engine.scene.camera import Camera
from engine.scene.surface import Axis
from gui.scene.drawing.tool import DrawingTool
from gui.scene.pointer import CLICK_TOLERANCE, REACH, Pointer
from gui.scene.view import SceneView

_Type, _Button, _Modifier = QEvent.Type, Qt.MouseButton, Qt.KeyboardModifier
_FURTHEST = 5.0
"""How far from the box's middle one drag can take a point. The axes grow to hold it."""


@dataclass(frozen=True, eq=False)
class _HeldPoint:
    """A point that is held, with the axes and camera of that moment."""

    row: int
    row_ids: Ints
    place: Floats
    directions: tuple[int, ...]
    axes: tuple[Axis, ...]
    camera: Camera


class DrawingPointer(QObject):
    def __init__(self, view: SceneView, tool: DrawingTool, pointer: Pointer) -> None:
        super().__init__(view)
        self._view, self._tool, self._pointer = view, tool, pointer
        self._held: _HeldPoint | None = None
        self._button, self._moved = _Button.NoButton, False
        self._pressed = self._last = QPointF()
        view.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        kind = event.type()
        if kind in (_Type.FocusOut, _Type.Hide):
            self._cancel()
        elif isinstance(event, QMouseEvent) and self._tool.drawing:
            handle = {_Type.MouseMove: self._move, _Type.MouseButtonRelease: self._release}.get(kind, self._press)
            return handle(event) or self._view.sheet is not None
        elif isinstance(event, QKeyEvent) and kind != _Type.KeyRelease and self._tool.drawing:
            return self._key(event)
        return kind == _Type.Wheel and self._held is not None

    def _key(self, event: QKeyEvent) -> bool:
        pressed = event.type() == _Type.KeyPress
        if self._button != _Button.NoButton:
            held = self._held is not None
            if pressed and event.key() == Qt.Key.Key_Escape:
                self._cancel()
            event.accept()
            return held
        keys = QKeySequence(QKeyCombination(event.modifiers() & ~_Modifier.KeypadModifier, Qt.Key(event.key())))
        for command in self._tool.commands:
            if command.isEnabled() and command.isVisible() and command.shortcut() == keys:
                event.accept()
                if pressed:
                    command.trigger()
                return True
        return False

    def _cancel(self) -> None:
        point, self._held, self._button = self._held, None, _Button.NoButton
        if point:
            self._tool.document.cancel(point)

    def _point_at(self, event: QMouseEvent) -> _HeldPoint | None:
        """The nearest point or, failing that, the nearest foot of one."""
        drawing, camera, axes = self._tool.drawing, self._view.camera(), self._tool.axes
        assert drawing
        places = drawing.places(axes)[drawing.rows]
        on_floor = bool(event.modifiers() & _Modifier.ShiftModifier) or not camera.shows_height
        choices: list[tuple[Floats, tuple[int, ...]]] = [(places, (0, 2))]
        if not camera.flat:
            choices = [(places, (0, 1) if on_floor else (2,))]
            if not self._view.content or self._view.content.drops == "floor":
                choices.append((places * (1, 1, 0) - (0, 0, 1), (0, 1)))
        for each, directions in choices:
            gaps = np.hypot(*(camera.project(each) - _pair(event.position())).T)
            if gaps.min(initial=np.inf) <= REACH:
                best = gaps.argmin()
                return _HeldPoint(int(drawing.rows[best]), drawing.table.row_ids, each[best], directions, axes, camera)
        return None

    def _press(self, event: QMouseEvent) -> bool:
        if self._button == _Button.NoButton and not event.modifiers() & _Modifier.ControlModifier:
            self._view.settle()
            self._button, self._moved, self._held = event.button(), False, self._point_at(event)
            self._pressed = self._last = event.position()
        return self._held is not None

    def _move(self, event: QMouseEvent) -> bool:
        spot, point, tool = event.position(), self._held, self._tool
        if not event.buttons():
            over = self._point_at(event)
            shapes = {(): Qt.CursorShape.CrossCursor, (2,): Qt.CursorShape.SizeVerCursor}
            self._view.setCursor(shapes.get(over.directions if over else (), Qt.CursorShape.SizeAllCursor))
            return over is not None
        self._moved |= (spot - self._pressed).manhattanLength() > CLICK_TOLERANCE
        if not self._moved or self._button != _Button.LeftButton:
            return point is not None
        if point and tool.drawing and np.array_equal(tool.drawing.table.row_ids, point.row_ids):
            tool.selection.select(np.array([point.row]))
            goal = point.camera.project(point.place[None])[0] + _pair(spot - self._pressed)
            place = point.camera.moved_to(point.place, goal, point.directions).clip(-_FURTHEST, _FURTHEST)
            tool.move_point(point.row, tool.drawing.values_at(place, point.axes, point.directions), point)
        elif self._view.sheet and not point:
            self._view.orbit_by(spot - self._last)
        self._last = spot
        return point is not None

    def _release(self, event: QMouseEvent) -> bool:
        if event.button() != self._button:
            return self._held is not None
        point, self._held, self._button = self._held, None, _Button.NoButton
        if self._moved:
            return point is not None
        if point and event.button() == _Button.RightButton:
            self._tool.delete([point.row])
        elif point:
            self._tool.selection.select(np.array([point.row]))
        elif event.button() == _Button.LeftButton:
            self._pointer.cancel()
            self._tool.selection.select(np.empty(0, np.int64))
            if (place := self._view.camera().inside_at(_pair(self._pressed))) is not None:
                self._tool.add(place, bool(event.modifiers() & _Modifier.ShiftModifier))
        else:
            return False
        return True


def _pair(spot: QPointF) -> Floats:
    return np.array([spot.x(), spot.y()])
