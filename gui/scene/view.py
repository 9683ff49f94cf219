"""The OpenGL view: it draws a picture and a surface through a camera that the user can move."""

from __future__ import annotations

from math import log10
from typing import Any, Literal

import numpy as np
from pyqtgraph.opengl import GLViewWidget
from PySide6.QtCore import QEvent, QPointF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QKeyEvent, QMatrix4x4, QMouseEvent, QWheelEvent

from engine.arrays import Floats
from engine.model.surface import Picture
from gui.scene.backdrop import paint_backdrop, tick_font, title_font
from gui.scene.camera import HOME, Camera
from gui.scene.items import Image, Lines, Points, Programs, Sheet
from gui.scene.rulers import Ruler, Scale, choose_scales, lay_rulers, margins
from gui.theme import colours, faint

Drops = Literal["floor", "plane", "none"]

_NOTHING = np.empty((0, 3))
_MOST_ECHOES = 2000
_ZOOMS = (0.5, 12.0)
_TURNS: dict[int, tuple[int, int]] = {
    Qt.Key.Key_Left: (5, 0),
    Qt.Key.Key_Right: (-5, 0),
    Qt.Key.Key_Up: (0, -5),
    Qt.Key.Key_Down: (0, 5),
}
_ZOOM_KEYS: dict[int, float] = {Qt.Key.Key_Plus: 1.15, Qt.Key.Key_Equal: 1.15, Qt.Key.Key_Minus: 1 / 1.15}


class SceneView(GLViewWidget):
    def __init__(self) -> None:
        self.picture: Picture | None = None
        self.coefficients: Floats | None = None
        self.drops: Drops = "floor"
        self.rulers: list[Ruler] = []
        self._scales: list[Scale] = []
        self._scaled_for: object = None
        self._painted_for: object = None
        self._surface_is_stale = True
        self._grip = QPointF()
        super().__init__()
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

        self.backdrop, self.feet, self.drop_lines = Image(), Points(), Lines(1.0)
        self.points, self.selected = Points(solid=True), Points()
        self.echo = Points(solid=True)
        """The points again, translucent, so that those behind the sheet stay plain to see."""
        self.sheet, self.rim, self.exact = Sheet(), Lines(1.8), Lines(1.4, dashes=14.0)
        self.rivals = [Lines(1.6) for _colour in colours().series]
        self.race: list[Floats] = []
        self.focus = 0
        self._layers = (
            *(self.backdrop, self.feet, self.points, self.drop_lines),
            *(self.sheet, self.exact, *self.rivals, self.rim, self.echo, self.selected),
        )
        for item in self._layers:
            self.addItem(item)

    def show_picture(self, picture: Picture | None) -> None:
        self.picture = picture
        self.points.set_places(picture.points if picture else _NOTHING)
        self.echo.set_places(picture.points if picture and len(picture.points) <= _MOST_ECHOES else _NOTHING)
        self.exact.set_places(picture.exact[picture.mesh.outline] if picture else _NOTHING)
        self.setCursor(Qt.CursorShape.OpenHandCursor if self._can_move else Qt.CursorShape.ArrowCursor)
        self.show_surface(None)

    def show_surface(self, coefficients: Floats | None) -> None:
        self.coefficients, self._surface_is_stale = coefficients, True
        self.update()

    def show_drops(self, drops: Drops) -> None:
        self.drops = drops
        self.show_surface(self.coefficients)

    def show_selected(self, places: Floats) -> None:
        self.selected.set_places(places)
        self.update()

    def camera(self) -> Camera:
        size, metrics = (self.width(), self.height()), QFontMetricsF(tick_font(self.font()))
        if not self.picture:
            return Camera(size, (0, 0, 0, 0))
        if self._scaled_for != (key := (self.picture.axes, size, self.font())):
            self._scaled_for, self._scales = key, choose_scales(self.picture.axes, size, metrics)
        angles = self.opts["elevation"], self.opts["azimuth"]
        return Camera(size, margins(self._scales, metrics), *angles, self._zoom, self._shift, self.picture.flat)

    def reset(self) -> None:
        super().reset()
        self.opts["elevation"], self.opts["azimuth"] = HOME
        self._zoom, self._shift = 1.0, (0.0, 0.0)

    def zoom_by(self, factor: float, about: QPointF | None = None) -> None:
        """Zoom in on a spot of the widget. Zooming out brings the box back to the middle."""
        if not self._can_move:
            return
        old, shift = self._zoom, QPointF(*self._shift)
        self._zoom = min(max(old * factor, _ZOOMS[0]), _ZOOMS[1])
        if self._zoom <= 1:
            shift = QPointF()
        elif factor < 1:
            shift *= (self._zoom - 1) / (old - 1)
        else:
            spot = about - QPointF(self.rect().center()) if about else QPointF()
            shift = spot + (shift - spot) * (self._zoom / old)
        self._shift = shift.x(), shift.y()
        self.update()

    @property
    def _can_move(self) -> bool:
        return self.picture is not None and not self.picture.flat

    def _slide(self, by: QPointF) -> None:
        self._shift = self._shift[0] + by.x(), self._shift[1] + by.y()
        self.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._grip = event.position()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        move, self._grip = event.position() - self._grip, event.position()
        if self._can_move and event.buttons() == Qt.MouseButton.LeftButton:
            self.orbit(-0.4 * move.x(), 0.4 * move.y())
        elif self._can_move and event.buttons():
            self._slide(move)

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.zoom_by(1.001 ** event.angleDelta().y(), event.position())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in _TURNS and self._can_move:
            across, down = _TURNS[event.key()]
            if event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
                self._slide(QPointF(-4 * across, 4 * down))
            else:
                self.orbit(across, down)
        elif event.key() in _ZOOM_KEYS:
            self.zoom_by(_ZOOM_KEYS[event.key()])
        elif event.key() == Qt.Key.Key_Home:
            self.reset()
        else:
            event.ignore()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() in (QEvent.Type.PaletteChange, QEvent.Type.FontChange):
            self.update()
        super().changeEvent(event)

    def initializeGL(self) -> None:
        self.programs = Programs(self.context().isOpenGLES())

    def projectionMatrix(self, region: Any, viewport: Any) -> QMatrix4x4:
        return self._matrix

    def viewMatrix(self) -> QMatrix4x4:
        return QMatrix4x4()

    def paintGL(self) -> None:
        camera = self.camera()
        if self._painted_for != (key := (camera, self.picture, self.font(), colours(), self.devicePixelRatioF())):
            self._painted_for, self._matrix = key, QMatrix4x4(*camera.matrix.ravel().tolist())
            self._dress(camera)
        if self._surface_is_stale and self.picture:
            self._surface_is_stale = False
            self._move_surface(self.picture)
        self.programs.begin_frame()
        super().paintGL()

    def drawItemTree(self, item: Any = None, useItemNames: bool = False) -> None:
        """The layers need no sorting and no transforms, and an error in one should not pass as a warning."""
        for layer in self._layers if self.picture else ():
            layer.paint()

    def _dress(self, camera: Camera) -> None:
        theme, font = colours(), self.font()
        self.opts["bgcolor"] = QColor(theme.background).getRgbF()
        if not self.picture:
            return
        metrics = QFontMetricsF(tick_font(font)), QFontMetricsF(title_font(font))
        self.rulers = lay_rulers(self._scales, camera, *metrics)
        self.backdrop.image = paint_backdrop(camera, self._scales, self.rulers, font, theme, self.devicePixelRatioF())
        self._surface_is_stale = True

        crowd = log10(len(self.picture.points))
        size = float(
            np.interp(crowd, (1, 2, 3, 4.3), (13, 9.5, 6, 3.4)) * np.clip(self.height() / 360, 0.8, 1.7) ** 0.5
        )
        for points in (self.points, self.echo, self.selected):
            points.size, points.background = size + 3 * (points is self.selected), QColor(theme.background)
            points.relief = float(np.interp(crowd, (3, 4.3), (1, 0.45)))
        self.points.colour, self.echo.colour = QColor(theme.data), faint(theme.data, 0.68)
        self.selected.colour = QColor(theme.selection)
        self.feet.size, self.feet.background = size * 0.4, QColor(theme.background)
        strength = float(np.interp(crowd, (1, 2.5, 4), (0.6, 0.22, 0.14)))
        self.drop_lines.colour, self.feet.colour = faint(theme.data, strength), faint(theme.muted, strength + 0.1)
        self.exact.colour = faint(theme.exact, 0.85)
        self.rim.width = 2.6 if camera.flat else 1.8

    def _move_surface(self, picture: Picture) -> None:
        coefficients, mesh = self.coefficients, picture.mesh
        self.sheet.colour = self.rim.colour = QColor(colours().series[self.focus])
        for index, rival in enumerate(self.rivals):
            racing = index < len(self.race) and index != self.focus
            rival.colour = QColor(colours().series[index])
            rival.set_places(picture.surface(self.race[index])[mesh.outline] if racing else _NOTHING)
        if coefficients is None:
            self.sheet.set_places(_NOTHING)
            self.rim.set_places(_NOTHING)
        else:
            vertices = picture.surface(coefficients)
            self.sheet.set_places(vertices[mesh.triangles])
            self.rim.set_places(vertices[mesh.outline])
            # The trace grows stronger as a distant surface nears the box, and gives way to it as it enters.
            distances = np.abs(vertices[:, 2])
            outside = max(0.0, 1 - 5 * float((distances <= 1).mean()))
            self.sheet.trace = self.rim.trace = outside * (0.25 + 0.45 / (1 + log10(max(1, distances.min()))))
        shown = self.drops == "floor" or (self.drops == "plane" and coefficients is not None)
        ends = picture.drops(coefficients if self.drops == "plane" else None) if shown else _NOTHING
        self.drop_lines.set_places(ends)
        self.feet.set_places(ends[1::2] if self.drops == "floor" and not picture.flat else _NOTHING)
