"""The plot that every 2D view draws on: themed, with round ticks, plain-text labels and a range that it is given."""

from html import escape
from math import ceil, floor, log10
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, Signal

from engine.wording import figure
from gui.theme import colours


class Axis(pg.AxisItem):
    """With `log` set, positions are logarithms and the labels are the values."""

    log = False
    whole = False

    def tickValues(self, low: float, high: float, pixels: float) -> list[tuple[float, list[float]]]:
        most = max(2, int(pixels / (80 if self.orientation == "bottom" else 34)))
        if not self.log:
            ticks = _round_values(low, high, most)
            return [(1, [tick for tick in ticks if not self.whole or tick % 1 == 0])]
        if high - low < 0.8:
            return [(1, [log10(value) for value in _round_values(10**low, 10**high, most) if value > 0])]
        decades = range(floor(low), ceil(high) + 1)
        if 3 * (high - low) <= most:
            return [(1, [power + log10(digit) for power in decades for digit in (1, 2, 5)])]
        stride = ceil((high - low) / most)
        return [(1, [power for power in decades if power % stride == 0])]

    def tickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        return [_tick_text(10.0 ** min(value, 308) if self.log else value) for value in values]


def _round_values(low: float, high: float, most: int) -> list[float]:
    if not high > low:
        return []
    power = 10.0 ** floor(log10((high - low) / most))
    step = next(power * digit for digit in (1, 2, 5, 10) if (high - low) / (power * digit) <= most + 0.5)
    return [float(index * step) for index in range(ceil(low / step), floor(high / step) + 1)]


def _tick_text(value: float) -> str:
    value = float(f"{value:.12g}")
    short = f"{value:.11e}".replace("e+", "e")
    mantissa, exponent = short.split("e")
    short = f"{mantissa.rstrip('0').rstrip('.')}e{int(exponent)}".replace("-", "−")
    plain = figure(value, 12)
    return plain if len(plain) <= max(7, len(short)) else short


class Canvas(pg.PlotWidget):
    restyled = Signal()
    """The theme changed, so items need their colours again."""

    def __init__(self, name: str) -> None:
        self.x_axis, self.y_axis = Axis("bottom"), Axis("left")
        super().__init__(axisItems={"bottom": self.x_axis, "left": self.y_axis}, enableMenu=False)
        self.setAccessibleName(name)
        self.plotItem.hideButtons()
        self.plotItem.layout.setContentsMargins(2, 8, 14, 2)
        self.view = self.plotItem.vb
        self.view.setMouseEnabled(False, False)
        self.view.disableAutoRange()
        for axis in (self.x_axis, self.y_axis):
            axis.enableAutoSIPrefix(False)
            axis.setGrid(255)
            axis.setZValue(-1000)
            axis.setStyle(tickAlpha=255, maxTickLevel=0)
        self.y_axis.setWidth(self.fontMetrics().horizontalAdvance("000,000") + 26)
        self._limits: tuple[float, ...] = ()
        self._restyle()

    def add(self, item: Any) -> Any:
        self.view.addItem(item, ignoreBounds=True)
        return item

    def name_axes(self, x: str, y: str) -> None:
        for axis, name in ((self.x_axis, x), (self.y_axis, y)):
            if axis.labelText != escape(name):
                axis.setLabel(escape(name))

    def show_range(self, left: float, right: float, bottom: float, top: float) -> None:
        if (left, right, bottom, top) != self._limits and np.isfinite([left, right, bottom, top]).all():
            self._limits = left, right, bottom, top
            self.view.setRange(xRange=(left, right), yRange=(bottom, top), padding=0)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange and "view" in vars(self) and self._theme is not colours():
            self._restyle()
            self.restyled.emit()
        super().changeEvent(event)

    def _restyle(self) -> None:
        self._theme = theme = colours()
        self.setBackground(theme.background)
        for axis in (self.x_axis, self.y_axis):
            axis.setPen(theme.grid)
            axis.setTickPen(theme.grid)
            axis.setTextPen(theme.muted)
