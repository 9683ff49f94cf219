"""A few named curves over one axis: errors against degree or strength, and coefficient paths."""

from collections.abc import Mapping

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt

from engine.arrays import Floats
from gui.plots.canvas import Canvas, padded
from gui.theme import colours


class CurvePlot(Canvas):
    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.setFixedHeight(230)
        self.curves: list[pg.PlotDataItem] = []
        self._mark = self.add(pg.InfiniteLine())
        self._shown: tuple[Floats, Mapping[str, Floats], float | None] | None = None
        self.restyled.connect(lambda: self._shown and self.show_curves(*self._shown))

    def show_curves(self, x: Floats, curves: Mapping[str, Floats], marked: float | None) -> None:
        """In the axes' own units, which are logarithms where an axis says so."""
        self._shown, theme = (x, curves, marked), colours()
        for curve in self.curves:
            self.view.removeItem(curve)
        tints = [theme.series[index % len(theme.series)] for index in range(len(curves))]
        self.curves = [self.add(_curve(x, y, tint)) for y, tint in zip(curves.values(), tints, strict=True)]
        self._mark.setVisible(marked is not None)
        self._mark.setPen(theme.muted, style=Qt.PenStyle.DashLine)
        self._mark.setPos(marked or 0)
        self.show_key([("— " + name, tint) for name, tint in zip(curves, tints, strict=True)][: len(theme.series)])
        self.show_range(*padded(x), *padded(np.concatenate([np.empty(0), *curves.values()])))


def _curve(x: Floats, y: Floats, tint: str) -> pg.PlotDataItem:
    dotted = len(x) < 30 and np.isfinite(y).any()  # pyqtgraph cannot find the bounds of dots that are all undefined.
    dots = {"symbol": "o", "symbolSize": 6, "symbolPen": None, "symbolBrush": tint} if dotted else {}
    return pg.PlotDataItem(x, y, pen=pg.mkPen(tint, width=2), antialias=True, connect="finite", **dots)
