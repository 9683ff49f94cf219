"""History, fit and forecast as lines against the date."""

from __future__ import annotations

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, Qt, Signal
from PySide6.QtGui import QPainterPath, QPolygonF, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QGraphicsPathItem

from engine.arrays import Floats, Ints
from engine.model.fit import Fit
from engine.scene.time_axis import time_ticks
from engine.scene.time_lines import Band, Line, TimeLines
from engine.text.translation import _
from gui.plots.canvas import padded
from gui.plots.items import Curve, Upright, rings, set_points
from gui.plots.rows import RowPlot
from gui.state.selection import Selection
from gui.theme import colours, faint

_MOST_DOTTED, _MOST_SMOOTH, _MOST_FITTED = 130, 500, 1200
"""Periods in view. Qt takes a tenth of a second over a thick, smooth line of a few thousand points, and
among so many the fit would hide the data."""
_PIXELS_PER_TICK, _PIXELS_PER_YEAR = 84, 56


class TimePlot(RowPlot):
    """Its points are rows, as in any `RowPlot`. The wheel zooms."""

    zoomed = Signal()

    def __init__(self, selection: Selection) -> None:
        super().__init__(selection)
        self.lines: TimeLines | None = None
        self.span: tuple[float, float] | None = None
        """The part of time in view, if not the one that it opens on."""
        self.with_backtest = False
        self._descent: Fit | None = None
        self._count, self._with_fit = 0, True
        self._ahead = self.add(pg.LinearRegionItem(movable=False, pen=pg.mkPen(None)))
        self.band, self.tested_band = (self.add(QGraphicsPathItem()) for _band in range(2))
        self._join, self.history, self.fit = (self.add(Curve()) for _line in range(3))
        self.tested, self.descent, self.forecast = (self.add(Curve()) for _line in range(3))
        self.forecast_points, self.odd = (self.add(pg.ScatterPlotItem()) for _layer in range(2))
        self._cursor = self.add(Upright())
        self._cursor.hide()
        for layer in (self.points, self.hollow, self.selected):
            layer.setZValue(100)
        self._answer_hidden = False
        self.picturing.connect(lambda: self._cursor.hide())

    def show_lines(self, lines: TimeLines) -> None:
        if not (self.lines and self.lines.calendar == lines.calendar):
            self.span = None
        self.lines, self._descent = lines, None
        self.show_scatter(lines.analysis, lines.scatter)

    def name_axes(self, x: str, y: str) -> None:
        """Dates need no name."""
        super().name_axes("", y)

    def show_descent(self, fit: Fit | None) -> None:
        """The fit that descent has reached, unless it is the exact one."""
        if fit is not self._descent:
            self._descent = fit
            self._draw_descent()

    def show_backtest(self, wanted: bool) -> None:
        self.with_backtest = wanted
        self._draw()

    def hide_answer(self, hidden: bool) -> None:
        if hidden != self._answer_hidden:
            self._answer_hidden = hidden
            self._draw()

    def show_span(self, span: tuple[float, float] | None) -> None:
        self.span = span
        self._draw()
        self.zoomed.emit()

    @property
    def ends(self) -> tuple[float, float]:
        assert self.lines
        return self.lines.within(self.span) if self.span else self.lines.opening(self.with_backtest)

    def wheelEvent(self, event: QWheelEvent) -> None:
        if self.lines:
            (left, right), centre, turn = self.ends, self.point_at(event.position()).x(), event.angleDelta()
            scale, shift = 0.8 ** (turn.y() / 120), (left - right) * turn.x() / 1200
            if (right - left) * scale >= self.lines.narrowest or scale >= 1:
                self.show_span((centre + (left - centre) * scale + shift, centre + (right - centre) * scale + shift))

    def leaveEvent(self, event: QEvent) -> None:
        self._cursor.hide()

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        if vars(self).get("lines"):
            self._name_ticks()

    def _hover_text(self, position: QPointF) -> str:
        """Of the period under the mouse, at any height."""
        if not self.lines or self._answer_hidden:
            return ""
        row = self.lines.row_at(self.point_at(position).x())
        self._cursor.setPos(self.lines.scatter.x[row])
        self._cursor.show()
        return self.lines.describe(row, self.with_backtest)

    @property
    def _size(self) -> int:
        return 5

    def _draw(self) -> None:
        if not (lines := self.lines):
            return
        theme, (left, right) = colours(), self.ends
        history, forecast = lines.history.between(left, right), lines.forecast.between(left, right)
        tested = lines.tested.between(left, right) if self.with_backtest else Band.empty()
        self._with_fit = not self.with_backtest and len(history.x) <= _MOST_FITTED
        join, odd = lines.join.between(left, right), lines.odd
        if self._answer_hidden:
            forecast, tested, join, odd, self._with_fit = Band.empty(), Band.empty(), Line.empty(), odd[:0], False
        fit = lines.fit_of(lines.analysis.fit).between(left, right) if self._with_fit else Line.empty()
        heights = history.y, forecast.y, forecast.low, forecast.high, tested.y, tested.low, tested.high
        (bottom, top), aside = padded(np.concatenate(heights)), lines.aside.between(left, right).y
        near = aside[np.abs(2 * aside - top - bottom) <= 3 * (top - bottom)]  # A far slip would flatten the rest.
        margin = (right - left) / 80
        self.show_range(left - margin, right + margin, *padded(np.concatenate([*heights, near])))
        self._name_ticks()
        self._count = len(history.x) + len(forecast.x)
        self._ahead.setRegion((lines.last_known, max(right + 2 * margin, lines.last_known)))
        self._ahead.setBrush(faint(theme.muted, 0.06))
        self._cursor.setPen(theme.border)
        self._stroke(self.history, history, theme.data, 1.8)
        self._stroke(self.fit, fit, theme.exact, 1)
        self._stroke(self._join, join, theme.forecast, 1)
        self._stroke(self.forecast, forecast, theme.forecast, 2.2)
        self._stroke(self.tested, tested, theme.current, 1.8)
        _fill(self.band, forecast, theme.forecast, (right - left) / 150)
        _fill(self.tested_band, tested, theme.current, (right - left) / 150)
        dotted = self._count <= _MOST_DOTTED
        set_points(self.points, *history.points(dotted), size=self._size, pen=None, brush=theme.data)
        ahead = forecast.points(dotted)
        set_points(self.forecast_points, *ahead, size=self._size, pen=None, brush=theme.forecast)
        set_points(self.hollow, *self._places(lines.set_aside), **rings(theme.muted, self._size + 3, 1.5))
        set_points(self.odd, *self._places(odd), **rings(theme.error, self._size + 7, 1.5))
        self._draw_descent()
        self._show_selection()

    def _places(self, rows: Ints) -> tuple[Floats, Floats]:
        assert self.scatter
        rows = rows[self._in_view(rows)]
        return self.scatter.x[rows], self.scatter.y[rows]

    def _draw_descent(self) -> None:
        if not (lines := self.lines):
            return
        theme, descent = colours(), None if self.with_backtest else self._descent
        line = lines.fit_of(descent).between(*self.ends) if descent else Line.empty()
        bottom, top = self.view.viewRange()[1]
        line = Line(line.x, line.y.clip(2 * bottom - top, 2 * top - bottom))
        self._stroke(self.descent, line, theme.current, 1.5)
        level = lines.analysis.spec.level_text
        entries = [
            (True, "━ " + _("actual"), theme.data),
            (self._with_fit, "─ " + _("fitted"), theme.exact),
            (descent, "─ " + _("descent"), theme.current),
            (self.with_backtest, "━ " + _("back-test"), theme.current),
            (
                len(lines.forecast.x) and not self._answer_hidden,
                "━ " + _("forecast, with {level} limits").format(level=level),
                theme.forecast,
            ),
            (len(self.odd.data), "○ " + _("odd period"), theme.error),
            (len(self.hollow.data), "○ " + _("excluded"), theme.muted),
        ]
        self.show_legend([(name, colour) for wanted, name, colour in entries if wanted])

    def _stroke(self, curve: Curve, line: Line, colour: str, width: float) -> None:
        smooth = self._count <= _MOST_SMOOTH
        pen = pg.mkPen(colour, width=width if smooth else 1)
        pen.setCapStyle(Qt.PenCapStyle.RoundCap)
        curve.setSegmentedLineMode("on" if smooth else "off")  # Qt fills one thick, jagged line ten times as slowly.
        curve.setData(line.x, line.y, pen=pen, connect="finite", antialias=smooth)

    def _name_ticks(self) -> None:
        assert self.lines
        left, right = self.view.viewRange()[0]
        room, years = self.width() - 70, (right - left) / (1 if self.lines.calendar.plain_years else 365)
        most = max(2, room // _PIXELS_PER_TICK, min(room // _PIXELS_PER_YEAR, int(years) + 1))
        self.x_axis.names = time_ticks(self.lines.calendar, left, right, most)
        self.x_axis.picture = None


def _fill(item: QGraphicsPathItem, band: Band, colour: str, least_width: float) -> None:
    """A single period's limits are a bar."""
    path = QPainterPath()
    for run in band.runs():
        x, low, high = band.x[run], band.low[run], band.high[run]
        if len(x) == 1:
            x, low, high = x + np.array([-least_width, least_width]), low.repeat(2), high.repeat(2)
        outline = map(QPointF, np.append(x, x[::-1]).tolist(), np.append(low, high[::-1]).tolist())
        path.addPolygon(QPolygonF(list(outline)))
    path.setFillRule(Qt.FillRule.WindingFill)
    item.setPath(path)
    item.setPen(Qt.PenStyle.NoPen)
    item.setBrush(faint(colour, 0.17))
