"""Each coefficient against the step, with its exact value as a line."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt

from engine.descent.history import RunHistory
from engine.descent.landscape import path_of
from engine.text.translation import _
from gui.plots.canvas import brush_of, padded
from gui.plots.items import Curve
from gui.plots.step_plot import StepPlot
from gui.state.playback import Playback
from gui.theme import colours


class PathsPlot(StepPlot):
    def __init__(self, playback: Playback) -> None:
        super().__init__(_("Coefficients against the step"), playback)
        self.exact = [self.add(Curve()) for _colour in colours().series]
        self.curves = [self.add(Curve(antialias=True)) for _colour in colours().series]
        self._dots = self.add(pg.ScatterPlotItem(size=9, pen=None))
        self._heights, self._framed_for = (0.0, 1.0), object()
        for curve in self.curves:
            curve.setSegmentedLineMode("on")

    def show_paths(self, history: RunHistory, names: Mapping[int, str], scaled: bool) -> None:
        """`names` has the entries of θ to draw: no more than there are colours."""
        objective, shown, series_colours = history.run.objective, list(names), colours().series[: len(names)]
        path, now = path_of(history, objective), path_of(history, objective, self.playback.timeline.cursor)
        stacks = [path.thetas, path.framed, now.thetas[-1:], objective.optimum[None]]
        with np.errstate(over="ignore", invalid="ignore"):
            values, framed, here, exact = (
                (thetas if scaled else objective.coefficients(thetas)[:, objective.exact.free])[:, shown]
                for thetas in stacks
            )
        hidden = self.playback.session.answer_hidden
        held, (bottom, top) = np.vstack([framed] if hidden else [framed, exact]), self._heights
        if self._framed_for != (key := (history, shown, scaled, hidden)) or held.min() < bottom or held.max() > top:
            self._framed_for, self._heights = key, padded(held)
        (left, right), (bottom, top) = self.span(), self._heights
        self.x_axis.least = left
        self.show_range(left - (right - left) / 30, right, bottom, top)
        x, beyond = self.place(history, path.numbers - history.offset), (2 * bottom - top, 2 * top - bottom)
        for index, (curve, line) in enumerate(zip(self.curves, self.exact, strict=True)):
            curve.setVisible(index < len(shown))
            line.setVisible(index < len(shown) and not hidden)
            if index < len(shown):
                y = np.nan_to_num(values[:, index]).clip(*beyond)
                jagged = np.abs(np.diff(y)).sum() > 6 * (top - bottom)
                curve.setData(x, y, pen=pg.mkPen(series_colours[index], width=1 if jagged else 2), antialias=True)
                dashed = pg.mkPen(series_colours[index], style=Qt.PenStyle.DashLine)
                line.setData([left, right], [exact[0, index]] * 2, pen=dashed)
        across = np.repeat(self.place(history, now.numbers[-1:] - history.offset), len(shown))
        self._dots.setData(across, np.nan_to_num(here[0]).clip(*beyond), brush=list(map(brush_of, series_colours)))
        self.show_cursor()
        self.name_axes(self.unit, _("θ, as scaled") if scaled else _("coefficient, in your units"))
        self.show_legend([("— " + name, colour) for name, colour in zip(names.values(), series_colours, strict=True)])
