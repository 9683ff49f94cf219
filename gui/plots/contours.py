"""The cost's contour plot, with the descent paths on it. Over one coefficient it is the cost curve instead."""

from __future__ import annotations

import numpy as np
from PySide6.QtCore import QEvent, QLineF, QPointF, QRect, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QFocusEvent, QImage, QKeyEvent, QMouseEvent, QPainter, QPen, QWheelEvent

from engine.arrays import Floats
from engine.descent.landscape import Frame, Landscape, segments
from engine.text.translation import _
from gui.plots.canvas import Canvas
from gui.theme import colours, faint
from gui.widgets.contour_image import Trail, contour_image

_MOST_DOTS = 60
_AXIS_ROOM = 80
_ARROWS: dict[int, tuple[int, int]] = {
    Qt.Key.Key_Left: (-1, 0),
    Qt.Key.Key_Right: (1, 0),
    Qt.Key.Key_Up: (0, 1),
    Qt.Key.Key_Down: (0, -1),
}


class ContourPlot(Canvas):
    chosen = Signal(object)
    """Start from these values of the shown coefficients."""
    pointed = Signal(object)
    """The pointer is at these values, or has left."""

    def __init__(self) -> None:
        super().__init__(_("Contours of the cost"))
        self.setAccessibleDescription(_("Click, or use the arrow keys and Enter, to start descent from a point."))
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.viewport().setCursor(Qt.CursorShape.CrossCursor)
        self.landscape: Landscape | None = None
        self.frame = Frame((0, 0), (1, 1))
        self.trails: list[Trail] = []
        self.marks_optimum = True
        self._crosshair: Floats | None = None
        self._image, self._shaded_for = QImage(), object()
        self._bounds = np.empty(0)
        self.view.sigResized.connect(self._reframe)
        self.picturing.connect(lambda: self._move_crosshair(None))

    @property
    def area(self) -> QRectF:
        return QRectF(self.view.mapRectToScene(self.view.rect()))

    def show_landscape(self, landscape: Landscape, bounds: Floats, trails: list[Trail]) -> None:
        self.landscape, self._bounds, self.trails = landscape, bounds, trails
        self._reframe()

    def _reframe(self) -> None:
        if not self.landscape:
            return
        # The labels' width follows the vertical range, so that range must not follow their width.
        width, height = max(self.width() - _AXIS_ROOM, 20), max(self.area.height(), 20)
        frame = self.landscape.frame(self._bounds, width / height)
        self.frame = Frame(frame.centre, (frame.half[0] * max(self.area.width(), 20) / width, frame.half[1]))
        self.show_range(*self.frame.ends(0), *self.frame.ends(1))
        self.viewport().update(self.area.toAlignedRect())

    def pixels(self, places: Floats) -> list[QPointF]:
        """From the frame's box to the widget."""
        area = self.area
        spots = places * (area.width() / 2, -area.height() / 2) + area.center().toTuple()
        return [QPointF(x, y) for x, y in spots.tolist()]

    def drawForeground(self, painter: QPainter, _exposed: QRectF | QRect) -> None:
        """In pixels: Qt's own transforms lose precision when zoomed in far or where descent has diverged."""
        if not (landscape := self.landscape):
            return
        theme, area, frame = colours(), self.area, self.frame
        painter.save()
        painter.setClipRect(area)
        if len(landscape.shown) == 2:
            ratio = min(painter.paintEngine().paintDevice().devicePixelRatioF(), 4)
            if self._shaded_for != (key := (landscape, frame, area.size(), theme, ratio)):
                self._shaded_for = key
                self._image = contour_image(landscape, frame, area.width(), area.height(), ratio)
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(area.toRect(), self._image)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if len(landscape.shown) == 1:
            curve = landscape.points(np.linspace(*frame.ends(0), 200)[:, None])
            self._draw_line(painter, frame.to_box(curve), QColor(theme.data), 2)
        for trail in self.trails:
            self._draw_trail(painter, trail)
        (best,) = self.pixels(frame.to_box(landscape.points(landscape.objective.optimum[None])))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        for colour, width in ((theme.background, 4.5), (theme.exact, 2.2)) if self.marks_optimum else ():
            painter.setPen(QPen(QColor(colour), width))
            painter.drawEllipse(best, 9, 9)
        if self._crosshair is not None:
            (crosshair,) = self.pixels(self._crosshair[None])
            painter.setPen(QPen(QColor(theme.selection), 2))
            painter.drawLines([QLineF(crosshair - arm, crosshair + arm) for arm in (QPointF(9, 0), QPointF(0, 9))])
        painter.restore()

    def _draw_line(self, painter: QPainter, places: Floats, colour: QColor, width: float) -> None:
        ends = segments(places)
        # A wide pen is ten times as slow, which matters for a line that crosses the view again and again.
        thin = np.abs(ends[1::2] - ends[::2]).sum() > 20
        painter.setPen(QPen(colour, 1 if thin else width))
        spots = self.pixels(ends)
        painter.drawLines([QLineF(start, end) for start, end in zip(spots[::2], spots[1::2], strict=True)])

    def _draw_trail(self, painter: QPainter, trail: Trail) -> None:
        places, colour = self.frame.to_box(trail.points), faint(trail.colour, 0.7 if trail.old else 1)
        self._draw_line(painter, places, colour, 1.4 if trail.old else 2.4)
        if trail.old:
            return
        background = QColor(colours().background)
        alone = sum(not each.old for each in self.trails) == 1
        marks = (
            (places[1 : _MOST_DOTS if alone else 0], 2.8, QPen(Qt.PenStyle.NoPen), colour),
            (places[:1], 4.5, QPen(colour, 2), background),
            (places[-1:], 6, QPen(background, 1.5), colour),
        )
        for some, radius, pen, brush in marks:
            painter.setPen(pen)
            painter.setBrush(brush)
            for spot in self.pixels(some[(np.abs(some) <= 1).all(axis=1)]):
                painter.drawEllipse(spot, radius, radius)

    def _values(self, place: Floats | None) -> Floats | None:
        return self.frame.from_box(place)[: len(self.landscape.shown)] if self.landscape and place is not None else None

    def _values_under(self, position: QPointF) -> Floats | None:
        area = self.area
        if not area.contains(position):
            return None
        offset = position - area.center()
        return self._values(np.array([2 * offset.x() / area.width(), -2 * offset.y() / area.height()]))

    def _move_crosshair(self, crosshair: Floats | None) -> None:
        self._crosshair = crosshair
        self.pointed.emit(self._values(crosshair))
        self.viewport().update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and (values := self._values_under(event.position())) is not None:
            self._crosshair = None
            self.chosen.emit(values)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        """Ignored: the first click has already started descent."""

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        """Not passed on, as pyqtgraph's scene never saw the press."""

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.pointed.emit(self._values_under(event.position()))

    def leaveEvent(self, event: QEvent) -> None:
        self.pointed.emit(None)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()

    def focusInEvent(self, event: QFocusEvent) -> None:
        if event.reason() in (Qt.FocusReason.TabFocusReason, Qt.FocusReason.BacktabFocusReason):
            self._move_crosshair(np.zeros(2))

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self._move_crosshair(None)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in _ARROWS:
            stride = 0.01 if event.modifiers() & Qt.KeyboardModifier.ShiftModifier else 0.1
            crosshair = np.zeros(2) if self._crosshair is None else self._crosshair
            self._move_crosshair((crosshair + stride * np.array(_ARROWS[event.key()])).clip(-1, 1))
        elif (
            event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
            and (values := self._values(self._crosshair)) is not None
        ):
            self.chosen.emit(values)
        else:
            event.ignore()
