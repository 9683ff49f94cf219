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
        series_colours = [theme.series[index % len(theme.series)] for index in range(len(curves))]
        self.curves = [
            self.add(_curve(x, y, colour)) for y, colour in zip(curves.values(), series_colours, strict=True)
        ]
        self._mark.setVisible(marked is not None)
        self._mark.setPen(theme.muted, style=Qt.PenStyle.DashLine)
        self._mark.setPos(marked or 0)
        self.show_legend(
            [("— " + name, colour) for name, colour in zip(curves, series_colours, strict=True)][: len(theme.series)]
        )
        self.show_range(*padded(x), *padded(np.concatenate([np.empty(0), *curves.values()])))


def _curve(x: Floats, y: Floats, colour: str) -> pg.PlotDataItem:
    dotted = len(x) < 30 and np.isfinite(y).any()  # pyqtgraph cannot find the bounds of dots that are all undefined.
    dots = {"symbol": "o", "symbolSize": 6, "symbolPen": None, "symbolBrush": colour} if dotted else {}
    return pg.PlotDataItem(x, y, pen=pg.mkPen(colour, width=2), antialias=True, connect="finite", **dots)
