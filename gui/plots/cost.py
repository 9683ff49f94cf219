"""The cost against the step, live."""

from __future__ import annotations

from math import ceil, floor, log2

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, Qt
from PySide6.QtWidgets import QCheckBox, QHBoxLayout, QVBoxLayout, QWidget

from engine.arrays import Floats, Ints
from engine.descent.trace import Steps, outline
from engine.language import _
from engine.wording import figure
from gui.pacing import Throttle
from gui.playback import Leg, Playback
from gui.plots.canvas import Canvas
from gui.theme import colours
from gui.widgets import ElidedLabel

_BINS = 400
_DOTTED_STEPS = 60
"""Up to this many steps, each gets a dot."""


class CostPanel(QWidget):
    def __init__(self, playback: Playback) -> None:
        super().__init__()
        self._playback = playback
        self.canvas = canvas = Canvas(_("Cost plot"))
        canvas.setObjectName("cost_plot")
        canvas.setMinimumHeight(130)
        self.floor = canvas.add(pg.PlotCurveItem(connect="pairs"))
        self.curve = canvas.add(pg.PlotCurveItem(antialias=True))
        self.dots = canvas.add(pg.ScatterPlotItem(size=6, pen=None))
        self._floor_text = canvas.add(pg.TextItem(anchor=(0, 0)))
        self._pointer = canvas.add(pg.ScatterPlotItem(size=11, brush=None))
        self.marks: list[pg.InfiniteLine] = []
        self._marked: list[tuple[float, str]] = []
        self._outlines: dict[Leg, tuple[Floats, Floats]] = {}

        self.log_cost = QCheckBox(_("Log cost"))
        self.log_cost.setChecked(True)
        self.log_steps = QCheckBox(_("Log steps"))
        self.log_steps.setChecked(True)
        self.gap = QCheckBox(_("Gap"))
        self.gap.setToolTip(_("Plot how far the cost is above the least possible one"))
        self.readout = ElidedLabel()
        self.readout.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        controls = QHBoxLayout()
        controls.setContentsMargins(6, 0, 6, 0)
        controls.setSpacing(10)
        for box in (self.log_cost, self.log_steps, self.gap):
            box.toggled.connect(self._redraw)
            controls.addWidget(box)
        controls.addWidget(self.readout, 1)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(2)
        layout.addWidget(canvas)
        layout.addLayout(controls)

        throttle = Throttle(self._draw, 60, self)
        playback.moved.connect(throttle.request)
        playback.state_changed.connect(throttle.flush)
        canvas.restyled.connect(self._redraw)
        canvas.scene().sigMouseMoved.connect(self._hover)
        self._redraw()

    def leaveEvent(self, event: QEvent) -> None:
        self._pointer.clear()
        self.readout.show_text("")

    def _redraw(self) -> None:
        theme, canvas = colours(), self.canvas
        self.curve.setPen(theme.current, width=2)
        self.dots.setBrush(theme.current)
        self.floor.setPen(theme.exact, width=1, style=Qt.PenStyle.DashLine)
        self._floor_text.setColor(theme.exact)
        self._pointer.setPen(theme.text, width=1.5)
        canvas.x_axis.log, canvas.y_axis.log = self.log_steps.isChecked(), self.log_cost.isChecked()
        canvas.x_axis.whole = True
        canvas.name_axes(_("step"), _("gap J − J*") if self.gap.isChecked() else _("cost J"))
        self._outlines, self._marked = {}, [(0, "")]
        self._draw()

    def _x(self, steps: Floats | Ints) -> Floats:
        """On a log axis, step 0 stands as far left of step 1 as step 2 stands right of it."""
        return np.log10(np.maximum(steps, 0.5)) if self.log_steps.isChecked() else np.asarray(steps, float)

    def _y(self, costs: Floats, leg: Leg) -> Floats:
        """Costs that are only rounding error would stretch a log axis without end."""
        noise = max((leg.course.objective.tolerance * 1e-4) ** 2, 1e-300)
        return np.log10(np.maximum(costs, noise)) if self.log_cost.isChecked() else costs

    def _points(self, leg: Leg, steps: Steps) -> tuple[Floats, Floats]:
        return self._x(steps.numbers + leg.offset), self._y(steps.gaps if self.gap.isChecked() else steps.costs, leg)

    def _outline(self, leg: Leg) -> tuple[Floats, Floats]:
        steps = leg.trace.steps
        return self._points(leg, steps.take(outline(self._x(steps.numbers + leg.offset), steps.gaps, _BINS)))

    def _draw(self) -> None:
        legs = self._playback.legs if self._playback.run else []
        self._show_marks(legs)
        if not legs:
            for item in (self.curve, self.dots, self.floor):
                item.setData([], [])
            self._floor_text.hide()
            return
        self._outlines = {leg: self._outlines.get(leg) or self._outline(leg) for leg in legs[:-1]}
        x, y = (np.concatenate(parts) for parts in zip(*self._outlines.values(), self._outline(legs[-1]), strict=True))
        self.curve.setData(x, y)
        dotted = slice(None) if len(x) <= _DOTTED_STEPS else slice(-1, None)
        self.dots.setData(x[dotted], y[dotted])

        # The range grows in jumps: rescaling on every frame would cost a second repaint.
        last = 10 * 2 ** ceil(log2(max(self._playback.step, 10) / 10))
        left, right = self._x(np.array([legs[0].offset, last], float))
        least = np.concatenate([self._y(np.array([leg.course.objective.least_cost]), leg) for leg in legs])
        self.canvas.show_range(left - (right - left) / 80, right, *self._heights(y, least))
        self._show_floor(legs, least, right)

    def _heights(self, y: Floats, least: Floats) -> tuple[float, float]:
        low, high = (y.min(), y.max()) if self.gap.isChecked() else (min(y.min(), least.min()), y.max())
        if not self.log_cost.isChecked():
            low, high = 0.0, high or 1.0
        elif self.gap.isChecked():
            low, high = 2 * floor(low / 2), max(high, low + 1)
        else:
            high = max(high, low + 0.05)
        return low - (high - low) * (0.04 if self.gap.isChecked() else 0.2), high + (high - low) * 0.08

    def _show_floor(self, legs: list[Leg], least: Floats, right: float) -> None:
        self.floor.setVisible(not self.gap.isChecked())
        self._floor_text.setVisible(not self.gap.isChecked())
        edges = np.append(self._x(np.array([leg.offset for leg in legs], float)), right)
        self.floor.setData(np.repeat(edges, 2)[1:-1], np.repeat(least, 2))
        text = _("least possible: {cost}").format(cost=figure(legs[-1].course.objective.least_cost))
        if text != self._floor_text.toPlainText():
            self._floor_text.setText(text)
        self._floor_text.setAnchor((1, 0))
        self._floor_text.setPos(right, least[-1])

    def _show_marks(self, legs: list[Leg]) -> None:
        marked = [(float(self._x(np.array(leg.offset, float))), leg.cause) for leg in legs if leg.cause]
        if marked == self._marked:
            return
        for mark in self.marks:
            self.canvas.view.removeItem(mark)
        pen = pg.mkPen(colours().muted, style=Qt.PenStyle.DotLine)
        self._marked, self.marks = marked, [self.canvas.add(pg.InfiniteLine(x, pen=pen)) for x, _cause in marked]
        if marked:
            anchors = [(0, 0), (1, 0)]
            pg.InfLineLabel(self.marks[-1], marked[-1][1], position=1, anchors=anchors, color=colours().muted)

    def _hover(self, position: QPointF) -> None:
        x, legs = self.canvas.view.mapSceneToView(position).x(), self._playback.legs
        if not (self._playback.run and legs):
            return
        step = 10 ** min(x, 18) if self.log_steps.isChecked() else x
        leg = next((leg for leg in reversed(legs) if leg.offset <= step), legs[0])
        steps = leg.trace.steps
        nearest = steps.take(np.abs(steps.numbers + leg.offset - step).argmin(0, keepdims=True))
        self._pointer.setData(*self._points(leg, nearest))
        text = _("step {step:,}: cost {cost}, gap {gap}")
        number, cost, gap = nearest.numbers[0] + leg.offset, nearest.costs[0], nearest.gaps[0]
        self.readout.show_text(text.format(step=number, cost=figure(cost, 6), gap=figure(gap, 3)))
