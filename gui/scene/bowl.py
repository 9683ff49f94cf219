"""The cost as a 3D surface over its contours, with the descent paths on it."""

from __future__ import annotations

from functools import partial

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QContextMenuEvent,
    QFontMetricsF,
    QImage,
    QKeyEvent,
    QMatrix4x4,
    QMouseEvent,
    QPainter,
    QPolygonF,
    QTransform,
)

from engine.arrays import Floats
from engine.descent.landscape import CostSurface, Landscape, segments
from engine.scene.camera import DEGREES_PER_PIXEL, Camera
from engine.scene.surface import Axis
from engine.text.translation import _
from gui.scene.axes import choose_ticks, lay_out_axes, margins, projected
from gui.scene.backdrop import paint_backdrop, tick_font, title_font
from gui.scene.gl.items import Item, Lines, Points, Programs, Surface
from gui.scene.gl.viewport import Viewport, renderer
from gui.scene.view import TURNS
from gui.theme import colours, faint
from gui.widgets.contour_image import Trail, contour_image
from gui.widgets.controls import pop_up
from gui.widgets.image_actions import image_actions
from gui.widgets.widget_image import laid_out_for

_HOME = (24.0, -62.0)
_FLOOR = np.array([[-1.0, 1, -1], [1, 1, -1], [1, -1, -1], [-1, -1, -1]])
_CROSS = np.array([[-1.0, 0, -1], [1, 0, -1], [0, -1, -1], [0, 1, -1]])
_FLOOR_PIXELS = 320


class BowlView(Viewport):
    restyled = Signal()
    """The theme changed, so the trails need their colours again."""

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName(_("The cost as a bowl"))
        self.setAccessibleDescription(_("Drag, or use the arrow keys, to orbit."))
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.addActions(image_actions(self, self.image))
        self.setCursor(Qt.CursorShape.OpenHandCursor)
        self.surface: CostSurface | None = None
        self.trails: list[Trail] = []
        self.legend: list[tuple[str, str]] = []
        """Names and their colours."""
        self.marks_optimum = True
        self._axes: tuple[Axis, ...] = ()
        self._floor, self._last_position = QImage(), QPointF()
        self._built_for, self._painted_for = object(), object()
        self._backdrop, self._triangles, self._lines, self._points = QImage(), Surface(), Lines(1.0), Points()
        self._cross = Lines(1.6, dashes=14.0)
        self._elevation, self._azimuth = _HOME

    def show_landscape(self, landscape: Landscape, bounds: Floats, trails: list[Trail], names: list[str]) -> None:
        if self._built_for != (key := (landscape, bounds.tolist(), names, colours())):
            self._built_for = key
            surface = self.surface = CostSurface(landscape, bounds)
            floor = (Axis(name, *surface.frame.ends(index)) for index, name in enumerate(names))
            height = _("gap J − J*") if landscape.objective.is_bounded else "ln(1 + (J − J*) / ȳ)"
            self._axes = (*floor, Axis(height, surface.low, surface.high))
            self._floor = contour_image(landscape, surface.frame, _FLOOR_PIXELS, _FLOOR_PIXELS)
        self.trails = trails
        self.redraw()

    def orbit(self, across: float, down: float) -> None:
        self._elevation, self._azimuth = min(max(self._elevation + down, -90), 90), self._azimuth + across
        self.redraw()

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        pop_up(self, self.actions(), event.globalPos())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._last_position = event.position()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        move, self._last_position = event.position() - self._last_position, event.position()
        self.orbit(-DEGREES_PER_PIXEL * move.x(), DEGREES_PER_PIXEL * move.y())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in TURNS:
            self.orbit(*TURNS[event.key()])
        else:
            event.ignore()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange:
            self.restyled.emit()

    def image(self, width: int, height: int) -> QImage:
        pixels = QSize(width, height)
        with laid_out_for(self, width, height):
            return renderer().image(pixels, partial(self._draw_frame, pixels, width / self.width()))

    def draw(self, programs: Programs) -> None:
        self._draw_frame(self.pixels, self.devicePixelRatioF(), programs)

    def _draw_frame(self, pixels: QSize, ratio: float, programs: Programs) -> None:
        if self.surface:
            self._ratio = ratio
            angles = self._elevation, self._azimuth
            inputs = self.surface, self.legend, angles, self.size(), self.font(), ratio
            if self._painted_for != inputs:
                self._painted_for = inputs
                self._paint_backdrop(*angles)
            self._programs = programs
            programs.begin_frame(self._backdrop, pixels)
            self._draw(self.surface)

    def _draw(self, surface: CostSurface) -> None:
        """One item of each kind serves for all the paths, each of which casts a shadow on the floor."""
        theme = colours()
        if self.marks_optimum:
            self._paint(self._cross, _CROSS, QColor(theme.exact))
        self._paint(self._triangles, surface.triangles, faint(theme.data, 0.85))
        self._points.background, self._points.shading = QColor(theme.background), 1.0
        if self.marks_optimum:
            self._mark(surface.lifted(np.zeros((1, 2))), theme.exact, 21)
        for trail in self.trails:
            places = surface.frame.to_box(trail.points)
            ends = surface.lifted(segments(places))
            self._lines.width = 1.0
            self._paint(self._lines, ends * (1, 1, 0) - (0, 0, 1), faint(trail.colour, 0.55))
            self._lines.width = 1.2 if trail.old else 2.6
            self._paint(self._lines, ends, QColor(trail.colour))
            for some, size in () if trail.old else ((places[:40], 7), (places[-1:], 13)):
                self._mark(surface.lifted(some[(np.abs(some) <= 1).all(axis=1)]), trail.colour, size)

    def _mark(self, places: Floats, colour: str, size: float) -> None:
        self._points.size = size
        self._paint(self._points, places[places[:, 2] <= 1], QColor(colour))

    def _paint(self, item: Item, places: Floats, colour: QColor) -> None:
        item.colour = colour
        item.set_places(places)
        item.draw(self._programs, self._matrix, self._ratio)

    def _paint_backdrop(self, elevation: float, azimuth: float) -> None:
        font, size, theme = self.font(), (self.width(), self.height()), colours()
        metrics = QFontMetricsF(tick_font(font))
        axis_ticks = choose_ticks(self._axes, size, metrics)
        left, _top, right, bottom = margins(axis_ticks, metrics)
        under_legend = 2 * metrics.height() + 12
        camera = Camera(size, (left, under_legend, right, bottom), elevation, azimuth)
        self._matrix = QMatrix4x4(*camera.matrix.ravel().tolist())
        axis_layouts = lay_out_axes(axis_ticks, camera, metrics, QFontMetricsF(title_font(font)))
        image = self._backdrop = paint_backdrop(camera, axis_ticks, axis_layouts, font, theme, self._ratio)
        corners = QPolygonF(projected(camera, _FLOOR))
        square, onto = QPolygonF(QRectF(self._floor.rect())).first(4), QTransform()
        with QPainter(image) as painter:
            self._draw_legend(painter)
            if not camera.sees_outside(2, -1) and QTransform.quadToQuad(square, corners, onto):
                painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
                painter.setOpacity(0.75)
                painter.setTransform(onto)
                painter.drawImage(0, 0, self._floor)

    def _draw_legend(self, painter: QPainter) -> None:
        metrics, x, line = self.fontMetrics(), 10, 1
        painter.setFont(self.font())
        for name, colour in self.legend:
            if x + (width := metrics.horizontalAdvance(name)) > self.width():
                x, line = 10, line + 1
            painter.setPen(QColor(colour))
            painter.drawText(x, line * metrics.height(), name)
            x += width + 12
