"""The mouse and keys while points are being drawn. What it does not take goes on to the scene's own pointer."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QEvent, QKeyCombination, QObject, QPointF, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence, QMouseEvent

from engine.arrays import Floats, Ints
from engine.scene.surface import Axis
from gui.scene.camera import Camera
from gui.scene.drawing.tool import DrawingTool
from gui.scene.pointer import CLICK_TOLERANCE, REACH, Pointer
from gui.scene.view import SceneView

_Type, _Button, _Modifier = QEvent.Type, Qt.MouseButton, Qt.KeyboardModifier
_FURTHEST = 5.0
"""How far from the box's middle one drag can take a point. The axes grow to hold it."""


@dataclass(frozen=True, eq=False)
class _Grip:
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
        self._grip: _Grip | None = None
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
        return kind == _Type.Wheel and self._grip is not None

    def _key(self, event: QKeyEvent) -> bool:
        pressed = event.type() == _Type.KeyPress
        if self._button != _Button.NoButton:
            held = self._grip is not None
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
        grip, self._grip, self._button = self._grip, None, _Button.NoButton
        if grip:
            self._tool.document.cancel(grip)

    def _grip_at(self, event: QMouseEvent) -> _Grip | None:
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
                return _Grip(int(drawing.rows[best]), drawing.table.row_ids, each[best], directions, axes, camera)
        return None

    def _press(self, event: QMouseEvent) -> bool:
        if self._button == _Button.NoButton and not event.modifiers() & _Modifier.ControlModifier:
            self._view.settle()
            self._button, self._moved, self._grip = event.button(), False, self._grip_at(event)
            self._pressed = self._last = event.position()
        return self._grip is not None

    def _move(self, event: QMouseEvent) -> bool:
        spot, grip, tool = event.position(), self._grip, self._tool
        if not event.buttons():
            over = self._grip_at(event)
            shapes = {(): Qt.CursorShape.CrossCursor, (2,): Qt.CursorShape.SizeVerCursor}
            self._view.setCursor(shapes.get(over.directions if over else (), Qt.CursorShape.SizeAllCursor))
            return over is not None
        self._moved |= (spot - self._pressed).manhattanLength() > CLICK_TOLERANCE
        if not self._moved or self._button != _Button.LeftButton:
            return grip is not None
        if grip and tool.drawing and np.array_equal(tool.drawing.table.row_ids, grip.row_ids):
            tool.selection.select(np.array([grip.row]))
            goal = grip.camera.project(grip.place[None])[0] + _pair(spot - self._pressed)
            place = grip.camera.moved_to(grip.place, goal, grip.directions).clip(-_FURTHEST, _FURTHEST)
            tool.move_point(grip.row, tool.drawing.values_at(place, grip.axes, grip.directions), grip)
        elif self._view.sheet and not grip:
            self._view.orbit(-0.4 * (spot - self._last).x(), 0.4 * (spot - self._last).y())
        self._last = spot
        return grip is not None

    def _release(self, event: QMouseEvent) -> bool:
        if event.button() != self._button:
            return self._grip is not None
        grip, self._grip, self._button = self._grip, None, _Button.NoButton
        if self._moved:
            return grip is not None
        if grip and event.button() == _Button.RightButton:
            self._tool.delete([grip.row])
        elif grip:
            self._tool.selection.select(np.array([grip.row]))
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
