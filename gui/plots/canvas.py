"""The plot that every 2D view draws on: themed, with round ticks, plain-text labels and a range that it is given."""

from html import escape
from math import ceil, floor, log10
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, Signal

from engine.ticks import number_ticks
from engine.wording import figure
from gui.theme import colours

_ZERO = log10(0.5)


class Axis(pg.AxisItem):
    """With `log` set, positions are logarithms and the labels are the values."""

    log = False
    whole = False

    def tickValues(self, low: float, high: float, pixels: float) -> list[tuple[float, list[float]]]:
        ticks = self._ticks(low, high, pixels) if low < high else []
        return [(1, [tick for tick in ticks if low <= tick <= high])]

    def _ticks(self, low: float, high: float, pixels: float) -> list[float]:
        most = max(2, int(pixels / (80 if self.orientation == "bottom" else 24)))
        if not self.log:
            return list(number_ticks(low, high, most, self.whole).values)
        if self.whole and low < 0:  # Counts start at 0, which stands at the place of one half.
            return [_ZERO, *self._ticks(0, high, pixels)]
        if high - low < 0.8:
            return [log10(value) for value in number_ticks(10**low, 10**high, most).values if value > 0]
        decades = range(floor(low), ceil(high) + 1)
        if 3 * (high - low) <= most:
            return [power + log10(digit) for power in decades for digit in (1, 2, 5)]
        stride = ceil((high - low) / most)
        return [power for power in decades if power % stride == 0]

    def tickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        if self.log and self.whole:
            return [_tick_text(round(10.0**value - 0.01)) for value in values]
        return [_tick_text(10.0 ** min(value, 308) if self.log else value) for value in values]


def _tick_text(value: float) -> str:
    value = float(f"{value:.12g}")
    mantissa, exponent = f"{value:.11e}".split("e")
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
            axis.setStyle(tickAlpha=255, maxTickLevel=0, hideOverlappingLabels=False)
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
