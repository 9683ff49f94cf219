"""The cost against the step, live."""

from __future__ import annotations

from math import floor

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, Qt
from PySide6.QtWidgets import QCheckBox, QHBoxLayout, QVBoxLayout, QWidget

from engine.analysis.coach import cost_name
from engine.arrays import Floats
from engine.descent.history import RunHistory
from engine.descent.trace import Steps, thinned_indices
from engine.text.format import figure
from engine.text.translation import _
from gui.plots.canvas import brush_of
from gui.plots.held_out_cost import HeldOutCurve
from gui.plots.items import Curve, rings, set_points
from gui.plots.step_plot import StepPlot
from gui.state.playback import Playback
from gui.theme import colours, faint
from gui.widgets.controls import RIGHT, ElidedLabel
from gui.widgets.throttle import Throttle

_BINS = 300
_DOTTED_STEPS = 60
"""Up to this many steps, each gets a dot."""
_EARLIER_WIDTH = 0.13
"""The fraction of the axis given to each run from before a change. Steps count from the last change."""
_ROOM_TO_DIVERGE = 0.3
"""The share of the height that is added above a race's start, so that an entrant is seen to climb before it leaves."""


def _fits_perfectly(history: RunHistory) -> bool:
    """As a line does through the first two points drawn. Its cost would flatten the later runs' on a log axis."""
    objective = history.run.objective
    return objective.least_cost <= 1e-12 * objective.mean_variance


class CostPanel(QWidget):
    def __init__(self, playback: Playback, at_once: bool = False) -> None:
        """With `at_once`, as for a report, nothing is left to a job."""
        super().__init__()
        self._playback = playback
        self.canvas = canvas = StepPlot(_("Cost plot"), playback)
        canvas.setObjectName("cost_plot")
        canvas.setMinimumHeight(130)
        self.floor = canvas.add(Curve(connect="pairs"))
        self.marks = canvas.add(Curve(connect="pairs"))
        self.past = canvas.add(Curve(antialias=True, connect="finite"))
        self.held_out = HeldOutCurve(canvas, at_once)
        self.curves: list[Curve] = []
        self.dots = canvas.add(pg.ScatterPlotItem(size=6, pen=None))
        self._pointer = canvas.add(pg.ScatterPlotItem())
        self.names_entrants = False
        """Whether the legend does, as where the standings are out of sight."""
        self._thinned_curves: dict[tuple[RunHistory, int], tuple[Floats, Floats]] = {}

        self.log_cost, self.log_steps = QCheckBox(_("Log cost")), QCheckBox(_("Log steps"))
        self.gap, self.passes = QCheckBox(_("Gap")), QCheckBox(_("Passes"))
        self.gap.setToolTip(_("Plot how far the cost is above the least possible one"))
        self.passes.setToolTip(_("Count passes over the data instead of steps"))
        self.log_cost.setChecked(True)
        self.log_steps.setChecked(True)
        self.readout = ElidedLabel()
        self.readout.setAlignment(RIGHT)
        controls = QHBoxLayout()
        controls.setContentsMargins(6, 0, 6, 0)
        controls.setSpacing(8)
        for box in (self.log_cost, self.log_steps, self.gap, self.passes):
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
        self.held_out.extended.connect(throttle.request)
        playback.moved.connect(canvas.show_cursor)
        playback.state_changed.connect(throttle.flush)
        playback.session.hiding_changed.connect(self._redraw)
        canvas.restyled.connect(self._redraw)
        canvas.view.sigResized.connect(throttle.request, Qt.ConnectionType.QueuedConnection)
        canvas.pointed.connect(self._hover)
        canvas.picturing.connect(self._prepare_picture)
        self._redraw()

    def leaveEvent(self, event: QEvent) -> None:
        self._pointer.clear()
        self.readout.show_text("")

    def name_entrants(self, wanted: bool) -> None:
        self.names_entrants = wanted
        self._draw()

    def _prepare_picture(self, picturing: bool) -> None:
        """A picture leaves the standings behind, so it names the entrants of a race itself."""
        self._pointer.clear()
        if histories := self._playback.timeline.histories:
            self._name(histories[0], picturing)
            self.canvas.plotItem.layout.activate()

    def _redraw(self) -> None:
        theme, canvas = colours(), self.canvas
        self.past.setPen(faint(theme.muted, 0.75), width=1)
        self.marks.setPen(theme.muted, style=Qt.PenStyle.DotLine)
        self.floor.setPen(theme.exact, width=1, style=Qt.PenStyle.DashLine)
        canvas.log_steps, canvas.in_passes = self.log_steps.isChecked(), self.passes.isChecked()
        if hidden := self._playback.session.answer_hidden:
            self.gap.setChecked(False)
        self.gap.setEnabled(not hidden)
        canvas.y_axis.log = self.log_cost.isChecked()
        self._thinned_curves = {}
        self._draw()
        canvas.show_cursor()

    def _heights(self, history: RunHistory, costs: Floats) -> Floats:
        """Costs that are only rounding error would stretch a log axis without end."""
        noise = max((history.run.objective.tolerance / 100) ** 2 * history.run.objective.mean_variance, 1e-300)
        return np.log10(np.maximum(costs, noise)) if self.log_cost.isChecked() else costs

    def _points(self, history: RunHistory, steps: Steps) -> tuple[Floats, Floats]:
        return self.canvas.place(history, steps.numbers), self._heights(
            history, steps.gaps if self.gap.isChecked() else steps.costs
        )

    def _thinned_curve(self, history: RunHistory) -> tuple[Floats, Floats]:
        steps, bins = history.trace.steps, _BINS if len(self._playback.timeline.histories) == 1 else _BINS // 3
        return self._points(
            history, steps.take(thinned_indices(self.canvas.place(history, steps.numbers), steps.gaps, bins))
        )

    def _draw(self) -> None:
        timeline, canvas = self._playback.timeline, self.canvas
        sampling = any(history.run.setup.batches for history in timeline.histories)
        self.passes.setVisible(sampling)
        canvas.view.setVisible(bool(timeline.histories))
        for axis in (canvas.x_axis, canvas.y_axis):
            axis.setVisible(bool(timeline.histories))
        held_steps, held_costs = self.held_out.costs(not self.gap.isChecked())
        if not timeline.histories:
            canvas.show_legend([])
            return
        keys = [(history, history.run.step) for history in (*timeline.histories, *timeline.branches, *timeline.earlier)]
        self._thinned_curves = {key: self._thinned_curves.get(key) or self._thinned_curve(key[0]) for key in keys}
        lines = {history: line for (history, _step), line in self._thinned_curves.items()}
        left, right = canvas.span()
        edges = left - (right - left) * _EARLIER_WIDTH * np.arange(len(timeline.earlier), -1, -1)
        for history, start, end in zip(timeline.earlier, edges, edges[1:], strict=False):
            x, y = lines[history]
            lines[history] = np.interp(x, x[[0, -1]], [start, end]), y
        least = [
            self._heights(history, np.array(history.run.objective.least_cost))
            for history in (*timeline.earlier, timeline.histories[0])
        ]
        held_heights = self._heights(timeline.histories[timeline.focus], held_costs)
        self.held_out.draw(held_steps, held_heights)
        hidden = self._playback.session.answer_hidden
        perfect = [
            each for each in timeline.earlier if _fits_perfectly(each) and not _fits_perfectly(timeline.histories[0])
        ]
        framed = np.concatenate(
            [y[y <= y[0]] if self._may_leave(each) else y for each, (_x, y) in lines.items() if each not in perfect]
        )
        floors = [height for each, height in zip([*timeline.earlier, None], least, strict=True) if each not in perfect]
        framed = np.append(framed, held_heights[held_heights <= framed.max()] if len(lines) > 1 else held_heights)
        bottom, top = self._range(framed, float(framed.min() if hidden else min(floors)))
        if len(timeline.histories) > 1 and any(each.run.diverges for each in timeline.histories):
            top += (top - bottom) * _ROOM_TO_DIVERGE
        lines = {history: (x, np.fmin(y, top + 1000 * (top - bottom))) for history, (x, y) in lines.items()}
        canvas.x_axis.least = left
        canvas.show_range(edges[0] - (right - left) / 80, right, bottom, top)

        self._draw_histories([lines[history] for history in timeline.histories])
        old = [np.append(lines[history], [[np.nan]] * 2, axis=1) for history in (*timeline.earlier, *timeline.branches)]
        self.past.setData(*(np.hstack(old) if old else ([], [])))
        self.marks.setData(np.repeat(edges[1:], 2), np.tile([bottom, top], len(edges) - 1))
        self.floor.setData(np.repeat([*edges, right], 2)[1:-1], np.repeat(least, 2))
        self.floor.setVisible(not (self.gap.isChecked() or hidden))
        self._name(timeline.histories[0])

    def _may_leave(self, history: RunHistory) -> bool:
        """Whether its curve runs out at the top once it rises above its start, so as not to flatten the others."""
        timeline = self._playback.timeline
        return len(timeline.histories) > 1 or (history is not timeline.history and history.run.diverges)

    def _draw_histories(self, lines: list[tuple[Floats, Floats]]) -> None:
        self.curves += [self.canvas.add(Curve(antialias=True)) for _line in lines[len(self.curves) :]]
        dots: list[tuple[float, float, str]] = []
        for index, curve in enumerate(self.curves):
            curve.setVisible(index < len(lines))
            if index < len(lines):
                (x, y), colour = lines[index], colours().series[self._playback.timeline.colours[index]]
                # A wide pen is ten times as slow on a jagged line.
                jagged = len(x) > _DOTTED_STEPS and np.diff(np.diff(y) > 1e-9 * np.ptp(y)).sum() > 10
                curve.setData(x, y, pen=pg.mkPen(colour, width=1 if jagged else 2), antialias=True)
                dotted = slice(None) if len(x) <= _DOTTED_STEPS and len(lines) == 1 else slice(-1, None)
                dots += [(a, b, colour) for a, b in zip(x[dotted], y[dotted], strict=True)]
        across, up, series_colours = zip(*dots, strict=True)
        self.dots.setData(across, up, brush=list(map(brush_of, series_colours)))

    def _range(self, y: Floats, least: float) -> tuple[float, float]:
        low, high = (y.min(), y.max()) if self.gap.isChecked() else (min(y.min(), least), y.max())
        if not self.log_cost.isChecked():
            low, high = 0.0, high or 1.0
        elif self.gap.isChecked():
            low, high = 2 * floor(low / 2), max(high, low + 1)
        else:
            high = max(high, low + 0.05)
        return low - (high - low) * 0.08, high + (high - low) * 0.06

    def _name(self, history: RunHistory, picturing: bool = False) -> None:
        timeline, theme, unit = self._playback.timeline, colours(), self.canvas.unit
        tints = [theme.series[place] for place in timeline.colours]
        entrants = (picturing or self.names_entrants) and len(timeline.histories) > 1
        since = _("{unit} (dotted line: {cause})").format(unit=unit, cause=history.label) if timeline.earlier else unit
        cost = cost_name(history.run.objective)
        name, symbol = (_("gap J − J*"), "J − J*") if self.gap.isChecked() else (cost, "J")
        fits = self.canvas.fontMetrics().horizontalAdvance(name) <= self.canvas.view.height() + 16
        self.canvas.name_axes(since, name if fits else symbol)
        least = _("least {name}: {cost}").format(name=cost, cost=figure(history.run.objective.least_cost))
        legend = [] if self.gap.isChecked() or self._playback.session.answer_hidden else [("╌ " + least, theme.exact)]
        if held_out := self.held_out.legend():
            legend = [("— " + _("training"), tints[0])] * (len(timeline.histories) == 1) + held_out + legend
        legend += [("— " + _("before branching"), theme.muted)] * bool(timeline.branches)
        names = [("— " + each.label, tint) for each, tint in zip(timeline.histories, tints, strict=True)]
        self.canvas.show_legend(names * entrants + legend)

    def _hover(self, step: float) -> None:
        if not self._playback.timeline.history:
            return
        history = self._playback.timeline.history.owner(round(step))
        steps = history.trace.steps
        nearest = steps.take(np.abs(steps.numbers + history.offset - step).argmin(0, keepdims=True))
        set_points(self._pointer, *self._points(history, nearest), **rings(colours().text, 11, 1.5))
        number, cost, gap = nearest.numbers[0] + history.offset, nearest.costs[0], nearest.gaps[0]
        text = _("step {step:,}: gap {gap}") if self.gap.isChecked() else _("step {step:,}: cost {cost}")
        self.readout.show_text(text.format(step=number, cost=figure(cost, 6), gap=figure(gap, 3)))
