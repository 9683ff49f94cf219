"""A scatter plot whose points are rows: hover names one, and a click or a dragged box selects them everywhere."""

from __future__ import annotations

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QContextMenuEvent, QMouseEvent
from PySide6.QtWidgets import QRubberBand, QToolTip, QWidget

from engine.analysis.analysis import Analysis
from engine.analysis.diagnostic_points import MOST_POINTS, Scatter, cook_contour
from engine.arrays import Flags, Ints
from engine.output.row_summary import row_summary
from engine.text.translation import _
from gui.plots.canvas import Canvas, padded
from gui.plots.items import Curve, rings, set_points
from gui.state.selection import Selection
from gui.theme import colours, faint
from gui.widgets.controls import plain_tooltip

_REACH = 8
"""Pixels within which the mouse is on a point."""


class RowPlot(Canvas):
    def __init__(self, selection: Selection, within: QWidget | None = None) -> None:
        """`within` is a figure of many small plots, which names their axes and gives them their room."""
        super().__init__("", within)
        self._selection, self._in_matrix = selection, within is not None
        self._analysis: Analysis | None = None
        self.scatter: Scatter | None = None
        self.guide = self.add(Curve(connect="finite", antialias=True))
        self.points, self.hollow, self.selected = (self.add(pg.ScatterPlotItem()) for _layer in range(3))
        self._band, self._pressed = QRubberBand(QRubberBand.Shape.Rectangle, self.viewport()), QPointF()
        self.insertActions(self.actions()[0], selection.row_actions(self))
        if within:
            self.setParent(within)
            small = within.font()
            small.setPointSizeF(0.8 * small.pointSizeF())
            self.plotItem.layout.setContentsMargins(0, 0, 0, 0)
            for axis in (self.x_axis, self.y_axis):
                axis.setGrid(False)
                axis.setStyle(tickLength=3, tickFont=small)
                axis.inside = True
        selection.changed.connect(self._show_selection)
        self.restyled.connect(self._draw)

    def show_scatter(self, analysis: Analysis, scatter: Scatter) -> None:
        self._analysis, self.scatter = analysis, scatter
        self.setAccessibleName(_("{target} against {features}").format(target=scatter.y_name, features=scatter.x_name))
        if not self._in_matrix:
            self.x_axis.dates = scatter.dated
            self.name_axes(scatter.x_name, scatter.y_name)
        self._draw()

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if not np.isin(under := self._nearest(QPointF(event.pos())), self._selection.rows).all():
            self._selection.select(under)
        super().contextMenuEvent(event)

    def viewportEvent(self, event: QEvent) -> bool:
        """When the mouse rests, the graphics scene has no tooltip to show and would hide the hover text."""
        return event.type() == QEvent.Type.ToolTip or bool(super().viewportEvent(event))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed = event.position()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons() & Qt.MouseButton.LeftButton:
            self._band.setGeometry(QRect(self._pressed.toPoint(), event.position().toPoint()).normalized())
            self._band.setVisible((event.position() - self._pressed).manhattanLength() > 4)
        elif text := self._hover_text(event.position()):
            QToolTip.showText(event.globalPosition().toPoint(), plain_tooltip(text), self)
        else:
            QToolTip.hideText()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() != Qt.MouseButton.LeftButton or not self.scatter:
            return
        rows, x, y = self._nearest(event.position()), self.scatter.x, self.scatter.y
        if self._band.isVisible():
            self._band.hide()
            box = QRectF(self.point_at(self._pressed), self.point_at(event.position())).normalized()
            rows = np.flatnonzero((x >= box.left()) & (x <= box.right()) & (y >= box.top()) & (y <= box.bottom()))
        adding = event.modifiers() & (Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.ShiftModifier)
        if self._is_current:
            self._selection.select(rows, bool(adding))

    def _hover_text(self, position: QPointF) -> str:
        rows = self._nearest(position)
        return row_summary(self._analysis, int(rows[0])) if self._analysis and len(rows) else ""

    @property
    def _is_current(self) -> bool:
        return self._analysis is not None and self._selection.knows(self._analysis.table)

    def _nearest(self, position: QPointF) -> Ints:
        """The row under the mouse, or none."""
        if not (self.scatter and len(self.scatter.drawn) and self._is_current):
            return np.empty(0, np.int64)
        point, (width, height), rows = self.point_at(position), self.view.viewPixelSize(), self.scatter.drawn
        distances = np.hypot((self.scatter.x[rows] - point.x()) / width, (self.scatter.y[rows] - point.y()) / height)
        nearest = int(distances.argmin())
        return rows[nearest : nearest + int(distances[nearest] <= _REACH)]

    @property
    def _size(self) -> int:
        count = len(self.scatter.drawn) if self.scatter else 0
        few, some, many = (5, 4, 3) if self._in_matrix else (7, 5, 4)
        return few if count < 100 else some if count < 600 else many

    def _draw(self) -> None:
        if not (self._analysis and self.scatter):
            return
        scatter, theme = self.scatter, colours()
        x, y, used = scatter.x[scatter.drawn], scatter.y[scatter.drawn], self._analysis.design.used[scatter.drawn]
        dots = faint(theme.data, 0.8 if len(x) < 300 else 0.45)
        set_points(self.points, x[used], y[used], size=self._size, pen=None, brush=dots)
        (left, right), (bottom, top) = padded(x[used]), padded(y[used])
        self.show_range(left, right, bottom, top)
        seen = ~used & self._in_view(scatter.drawn)
        set_points(self.hollow, x[seen], y[seen], **rings(theme.muted, self._size, 1))
        ends = np.array([left, right])
        guide = {"zero": (ends, 0 * ends), "diagonal": (ends, ends)}.get(scatter.guide, (ends[:0], ends[:0]))
        if scatter.guide == "cook" and len(x):
            leverages = np.append(np.linspace(max(left, right / 200), min(right, 1), 60), np.nan)
            contours = [cook_contour(distance, len(self._analysis.fit.free), leverages) for distance in (0.5, 1)]
            guide = np.tile(leverages, 4), np.concatenate([*contours, *(-contour for contour in contours)])
        pen = pg.mkPen(theme.warning if scatter.guide == "cook" else theme.exact, style=Qt.PenStyle.DashLine)
        self.guide.setData(*guide, pen=pen, connect="finite", antialias=True)
        self._show_selection()

    def _in_view(self, rows: Ints) -> Flags:
        """An excluded row does not set the range, and may lie far outside it."""
        assert self.scatter
        ((left, right), (bottom, top)), x, y = self.view.viewRange(), self.scatter.x[rows], self.scatter.y[rows]
        return np.asarray((x >= left) & (x <= right) & (y >= bottom) & (y <= top))

    def _show_selection(self) -> None:
        if self.scatter and self._is_current:
            rows = self._selection.rows
            rows = rows[:: 1 + len(rows) // MOST_POINTS]
            rows = rows[self._in_view(rows)]
            style = rings(colours().selection, self._size + 4, 2)
            set_points(self.selected, self.scatter.x[rows], self.scatter.y[rows], **style)
