"""A few named curves over one axis: errors against degree or strength, and coefficient paths."""

from collections.abc import Mapping

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSizePolicy

from engine.arrays import Floats
from engine.text.translation import _
from gui.plots.canvas import Canvas, brush_of, padded
from gui.plots.items import Curve, Upright
from gui.theme import colours, faint

_MOST_NAMED = 6


class CurvePlot(Canvas):
    def __init__(self, name: str, of_errors: bool = False) -> None:
        """With `of_errors`, the last curve is the cross-validated error, and one before it the training error."""
        super().__init__(name)
        self._of_errors = of_errors
        self.setMinimumHeight(170)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.curves: list[Curve] = []
        self.dots = self.add(pg.ScatterPlotItem(size=6, pen=None))
        self._mark = self.add(Upright())
        self._shown: tuple[Floats, Mapping[str, Floats], float | None] | None = None
        self.restyled.connect(lambda: self._shown and self.show_curves(*self._shown))

    def show_curves(self, x: Floats, curves: Mapping[str, Floats], marked: float | None) -> None:
        """In the axes' own units, which are logarithms where an axis says so. Only the first few are named."""
        self._shown, theme = (x, curves, marked), colours()
        for curve in self.curves:
            self.view.removeItem(curve)
        tints = (theme.muted, theme.data)[-len(curves) :] if self._of_errors else theme.series
        named, self.curves = tints[: min(len(curves), _MOST_NAMED)], []
        for index, y in enumerate(curves.values()):
            pen = pg.mkPen(named[index], width=2) if index < len(named) else pg.mkPen(faint(theme.muted, 0.4))
            self.curves.append(self.add(Curve(x, y, pen=pen, antialias=True, connect="finite")))
            self.curves[-1].setZValue(-index)
        dotted = zip(curves.values(), named if len(x) < 30 else (), strict=False)
        dots = [(a, b, colour) for y, colour in dotted for a, b in zip(x, y, strict=True) if np.isfinite(b)]
        self.dots.setData([{"pos": (a, b), "brush": brush_of(colour)} for a, b, colour in dots])
        self._mark.setVisible(marked is not None)
        self._mark.setPen(theme.muted, style=Qt.PenStyle.DashLine)
        self._mark.setPos(marked or 0)
        legend = [("— " + self.shortened(name, 130), colour) for name, colour in zip(curves, named, strict=False)]
        if others := len(curves) - len(named):
            legend.append(("— " + _("{count:,} others").format(count=others), theme.muted))
        self.show_legend(legend)
        self.show_range(*padded(x), *padded(np.concatenate([np.empty(0), *curves.values()])))
