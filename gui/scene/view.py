"""The scene's widget: it draws the layers through a camera that the user can move."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import Protocol

import numpy as np
from PySide6.QtCore import QEasingCurve, QEvent, QPointF, QSize, Qt, QVariantAnimation, Signal
from PySide6.QtGui import QColor, QFont, QImage, QKeyEvent, QWheelEvent

from engine.scene.camera import DEGREES_PER_PIXEL, Camera, edge_on_azimuth
from engine.scene.content import SceneContent
from engine.scene.dragging import slopes
from engine.scene.settings import CameraPose
from gui.scene.gl import constants
from gui.scene.gl.items import Programs
from gui.scene.gl.viewport import Viewport, renderer
from gui.scene.layers import Layers
from gui.theme import colours

TURNS: dict[int, tuple[int, int]] = {
    Qt.Key.Key_Left: (5, 0),
    Qt.Key.Key_Right: (-5, 0),
    Qt.Key.Key_Up: (0, -5),
    Qt.Key.Key_Down: (0, 5),
}
_ZOOM_KEYS: dict[int, float] = {Qt.Key.Key_Plus: 1.15, Qt.Key.Key_Equal: 1.15, Qt.Key.Key_Minus: 1 / 1.15}


class Sheet(Protocol):
    """A painted picture that is shown in the layers' place."""

    @property
    def flat(self) -> bool: ...

    def camera(self, pose: CameraPose, size: tuple[int, int], font: QFont) -> Camera: ...

    def image(self, content: SceneContent | None, camera: Camera, font: QFont, ratio: float) -> QImage: ...


class SceneView(Viewport):
    pose_changed = Signal()

    def __init__(self) -> None:
        self.content: SceneContent | None = None
        self.sheet: Sheet | None = None
        super().__init__()
        self.layers, self.pose = Layers(), CameraPose()
        self._pose_ends = self.pose, self.pose
        self.camera_animation = QVariantAnimation(self)
        self.camera_animation.setStartValue(0.0)
        self.camera_animation.setEndValue(1.0)
        self.camera_animation.setDuration(450)
        self.camera_animation.setEasingCurve(QEasingCurve.Type.InOutCubic)
        self.camera_animation.valueChanged.connect(self._interpolate)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMouseTracking(True)

    def show_content(self, content: SceneContent | None) -> None:
        self.content = content
        self.redraw()

    def show_sheet(self, sheet: Sheet | None) -> None:
        if sheet is not self.sheet:
            self.sheet = sheet
            self.redraw()

    def camera(self) -> Camera:
        if self.sheet:
            return self.sheet.camera(self.pose, (self.width(), self.height()), self.font())
        assert self.content
        return self.layers.camera(self.content, self.pose, (self.width(), self.height()), self.font())

    @property
    def flat(self) -> bool:
        return self.sheet.flat if self.sheet else self.content is not None and self.content.picture.flat

    def set_pose(self, pose: CameraPose) -> None:
        self.camera_animation.stop()
        self._apply_pose(pose)

    def animate_to(self, pose: CameraPose) -> None:
        self.camera_animation.stop()
        self._pose_ends = self.pose, pose
        self.camera_animation.start()

    def settle(self) -> None:
        if self.camera_animation.state() == QVariantAnimation.State.Running:
            self.set_pose(self._pose_ends[1])

    def reset(self) -> None:
        (self.set_pose if self.flat else self.animate_to)(CameraPose())

    def look_edge_on(self) -> None:
        if self.content and not self.flat:
            azimuth = edge_on_azimuth(slopes(self.content.picture, self.content.coefficients), self.pose.azimuth)
            self.animate_to(CameraPose(0, azimuth, orthographic=True))

    def orbit_by(self, drag: QPointF) -> None:
        self.orbit(-DEGREES_PER_PIXEL * drag.x(), DEGREES_PER_PIXEL * drag.y())

    def orbit(self, across: float, down: float) -> None:
        if not self.flat:
            self.set_pose(replace(self.pose, azimuth=self.pose.azimuth + across, elevation=self.pose.elevation + down))

    def slide(self, by: QPointF) -> None:
        pose = self.pose
        if self.flat:
            x, z = pose.window[1:] + (np.array(self._in_plot(QPointF())) - self._in_plot(by)) / pose.window[0]
            self.set_pose(replace(pose, window=(pose.window[0], x, z)))
        else:
            self.set_pose(replace(pose, shift=(pose.shift[0] + by.x(), pose.shift[1] + by.y())))

    def zoom_by(self, factor: float, about: QPointF | None = None) -> None:
        if self.flat:
            self.set_pose(self.pose.magnified(factor, (0, 0) if about is None else self._in_plot(about)))
        else:
            spot = QPointF() if about is None else about - QPointF(self.rect().center())
            self.set_pose(self.pose.zoomed(factor, (spot.x(), spot.y())))

    def image(self, width: int, height: int, ratio: float) -> QImage:
        """Drawn afresh, with `ratio` pixels for each one of the screen's. Raises `DrawingError`."""
        size, pixels = (max(1, round(width / ratio)), max(1, round(height / ratio))), QSize(width, height)
        shift = self.pose.shift[0] * size[0] / self.width(), self.pose.shift[1] * size[1] / self.height()
        draw = partial(self._paint, replace(self.pose, shift=shift), size, pixels, ratio, False)
        return renderer().image(pixels, draw)

    def draw(self, programs: Programs) -> None:
        size = self.width(), self.height()
        self._paint(self.pose, size, self.pixels, self.devicePixelRatioF(), self.underMouse(), programs)

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.zoom_by(1.001 ** event.angleDelta().y(), event.position())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in TURNS:
            across, down = TURNS[event.key()]
            if self.flat:
                self.slide(QPointF(4 * across, -4 * down))
            elif event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
                self.slide(QPointF(-4 * across, 4 * down))
            else:
                self.orbit(across, down)
        elif event.key() in _ZOOM_KEYS:
            self.zoom_by(_ZOOM_KEYS[event.key()])
        elif event.key() == Qt.Key.Key_Home:
            self.reset()
        else:
            event.ignore()

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Enter, QEvent.Type.Leave):
            self.redraw()
        return super().event(event)

    def _paint(
        self,
        pose: CameraPose,
        size: tuple[int, int],
        pixels: QSize,
        ratio: float,
        show_handles: bool,
        programs: Programs,
    ) -> None:
        if self.sheet:
            camera = self.sheet.camera(pose, size, self.font())
            programs.begin_frame(self.sheet.image(self.content, camera, self.font(), ratio), pixels)
        elif self.content:
            camera = self.layers.camera(self.content, pose, size, self.font())
            self.layers.paint(self.content, camera, self.font(), programs, pixels, ratio, show_handles)
        else:
            background = QColor(colours().background)
            programs.gl.glClearColor(background.redF(), background.greenF(), background.blueF(), 1)
            programs.gl.glClear(constants.COLOR_BUFFER_BIT)

    def _in_plot(self, spot: QPointF) -> tuple[float, float]:
        middle, corner = self.camera().project(np.array([[0.0, 0, 0], [1, 0, 1]]))
        x, z = ((spot.x(), spot.y()) - middle) / (corner - middle)
        return x, z

    def _interpolate(self, share: float) -> None:
        start, goal = self._pose_ends
        self._apply_pose(goal if share == 1 else start.towards(goal, share))

    def _apply_pose(self, pose: CameraPose) -> None:
        self.pose = pose.bounded()
        self.pose_changed.emit()
        self.redraw()
