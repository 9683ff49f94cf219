"""The plot that every 2D view draws on: themed, with round ticks, plain-text labels and a range that it is given."""

from collections.abc import Mapping
from functools import cache, partial
from html import escape
from itertools import compress, count
from math import ceil, floor, log10
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QBrush, QColor, QContextMenuEvent, QFontMetrics, QResizeEvent
from PySide6.QtWidgets import QLabel, QWidget

from engine.arrays import Floats
from engine.text.format import figure, scientific, significant
from engine.text.ticks import date_ticks, number_ticks, without_thousands_mark
from gui.theme import colours, faint
from gui.widgets.controls import pop_up
from gui.widgets.image_actions import image_actions

_ZERO = log10(0.5)


class Axis(pg.AxisItem):
    """With `log` set, positions are logarithms and the labels are the values."""

    log = False
    whole = False
    dates = False
    names: Mapping[float, str] = {}
    """The only places that have ticks, with their labels."""
    least = -np.inf
    """No tick stands below this."""
    inside = False
    """Whether its labels must stay between its ends, as where other plots adjoin."""
    widest = 0
    """Of its labels, in pixels."""

    def tickValues(self, low: float, high: float, pixels: float) -> list[tuple[float, list[float]]]:
        ticks = self._ticks(low, high, pixels)
        return [(1, [tick for tick in ticks if max(low, self.least) <= tick <= high])]

    def boundingRect(self) -> QRectF:
        """pyqtgraph leaves out a label that reaches past this, as one at an end of the axis would."""
        margin = 8 * (self.orientation == "left" and not self.inside)
        return QRectF(super().boundingRect()).adjusted(0, -margin, 0, margin)

    def make_room(self, low: float, high: float, pixels: float, metrics: QFontMetrics) -> None:
        """pyqtgraph would only widen the axis after painting it once with labels cut off."""
        texts = self.tickStrings(self._ticks(low, high, max(pixels, 150)), 1, 1)
        if self.log:  # With less room there are other ticks, which may all be written in full.
            texts += [self.tickStrings([power], 1, 1)[0] for power in range(-4, 8) if low <= power <= high]
        self.widest = max(map(metrics.horizontalAdvance, ["0000", *texts]))
        if not self.inside:
            self.setWidth(self.widest + metrics.height() + 12)

    def _ticks(self, low: float, high: float, pixels: float) -> list[float]:
        """As many ticks as have room for their labels. An exception while pyqtgraph paints would end the process."""
        if not 1e-300 < high - low < 1e305 or (self.log and not -305 < low < high < 305):
            return []
        across = self.orientation == "bottom"
        counts = range(max(2, min(9, int(pixels / (36 if across else 24)))), 1, -1)
        fitting = partial(self._fitting, low, high, pixels)
        for most in () if self.inside else counts:
            ticks, thinned = fitting(most)
            if len(ticks) > 1 and not thinned:
                return ticks
        # With so little room, whichever spacing gives the most labels.
        return fitting(max(range(2, 10), key=lambda most: len(fitting(most)[0])))[0]

    def _fitting(self, low: float, high: float, pixels: float, most: int) -> tuple[list[float], bool]:
        """Round values whose labels are clear of each other, and whether some had to be skipped for that."""
        ticks = self._round_values(low, high, most)
        if self.log:
            ticks = [tick for tick in ticks if low <= tick <= high]
        if self.log and ticks[:2] == [_ZERO, 0] and -_ZERO / (high - low) * pixels < 24:
            del ticks[1]  # On a long axis 1 stands too close to 0.
        metrics, across = QFontMetrics(self.style["tickFont"] or self.label.font()), self.orientation == "bottom"
        texts, places = self.tickStrings(ticks, 1, 1), (np.array(ticks) - low) / (high - low) * pixels
        halves = np.array([metrics.horizontalAdvance(text) if across else metrics.ascent() for text in texts]) / 2
        if self.inside:
            kept = (places >= halves) & (places <= pixels - halves)
            ticks, places, halves = list(compress(ticks, kept)), places[kept], halves[kept]
        gap = 5 if self.inside else 10 * across
        clear = (k for k in count(1) if (np.diff(places[::k]) > halves[::k][1:] + halves[::k][:-1] + gap).all())
        return ticks[:: (stride := next(clear))], stride > 1

    def _round_values(self, low: float, high: float, most: int) -> list[float]:
        if self.names:
            return list(self.names)
        if self.dates:
            ticks = date_ticks(low, high, most)
            self._date_labels = dict(zip(ticks.values, ticks.labels, strict=True))
            return list(ticks.values)
        if not self.log:
            return list(number_ticks(low, high, most, self.whole).values)
        if self.whole and low < 0 < high:  # Counts start at 0, which stands at the place of one half.
            return [_ZERO, *self._round_values(0, high, most)]
        if high - low < 0.8 and 10**low < 10**high:
            return [log10(value) for value in number_ticks(10**low, 10**high, most, self.whole).values if value > 0]
        decades = range(floor(low), ceil(high) + 1)
        if 3 * (high - low) <= most + 1:
            return [power + log10(digit) for power in decades for digit in (1, 2, 5)]
        stride = ceil((high - low) / most)
        return [power for power in decades if power % stride == 0]

    def tickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        if self.names or self.dates:
            return [(self.names or self._date_labels).get(value, "") for value in values]
        if self.log:
            values = [round(10.0**value - 0.01) if self.whole else 10.0 ** min(value, 308) for value in values]
        values = [significant(value, 12) for value in values]
        if any(map(_needs_exponent, values)):
            return [scientific(value, 12) for value in values]
        return [without_thousands_mark(figure(value, 12), max(map(abs, values))) for value in values]


def _needs_exponent(value: float) -> bool:
    plain = figure(value, 12)
    return "e" in plain or len(plain) > max(10 if abs(value) > 1 else 7, len(scientific(value, 12)))


def _unbroken(name: str) -> str:
    """As markup. Qt breaks Japanese even within <nobr>, unless word joiners forbid it."""
    return "".join(escape(char) + "\u2060" * (char > "\u2fff" or char in "…-/") for char in name)


@cache
def brush_of(colour: str) -> QBrush:
    """pyqtgraph draws a symbol anew, and keeps it, for each brush object that it is given."""
    return QBrush(QColor(colour))


def padded(values: Floats) -> tuple[float, float]:
    """A range a little wider than the finite values."""
    finite = values[np.isfinite(values)]
    low, high = (float(finite.min()), float(finite.max())) if len(finite) else (0.0, 1.0)
    margin = max(0.07 * (high - low), 1e-9 * abs(high))
    margin = margin if margin > 1e-150 else 1.0  # Any narrower, and the view's transform overflows.
    return low - margin, high + margin


class Canvas(pg.PlotWidget):
    restyled = Signal()
    """The theme changed, so items need their colours again."""
    picturing = Signal(bool)
    """An image is about to be made of it, or has been."""

    def __init__(self, name: str, pictured: QWidget | None = None) -> None:
        """`pictured` is what Save Image saves, where the plot is part of a larger figure."""
        self.x_axis, self.y_axis = Axis("bottom"), Axis("left")
        super().__init__(axisItems={"bottom": self.x_axis, "left": self.y_axis}, enableMenu=False)
        self.setAccessibleName(name)
        # An item whose data shrinks does not say where it was, and would leave its old line behind.
        self.setViewportUpdateMode(self.ViewportUpdateMode.FullViewportUpdate)
        # pyqtgraph builds a menu regardless. Left to the garbage collector, it could be deleted while Qt goes
        # through its list of widgets.
        self.destroyed.connect(self.plotItem.ctrlMenu.deleteLater)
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
        self.setMinimumWidth(40)
        self.addActions(pictured.actions() if pictured else image_actions(self))
        self.picturing.connect(self._draw_symbols_afresh)
        self._above = 0
        self._legend, self._legend_inside = QLabel(self, textFormat=Qt.TextFormat.RichText), True
        self._legend.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self._limits: tuple[float, ...] = ()
        self._restyle()

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        pop_up(self, self.actions(), event.globalPos())

    def add(self, item: Any) -> Any:
        self.view.addItem(item, ignoreBounds=True)
        return item

    def point_at(self, position: QPointF) -> QPointF:
        """A place in the widget, in the axes' units."""
        return QPointF(self.view.mapSceneToView(self.mapToScene(position.toPoint())))

    def show_legend(self, entries: list[tuple[str, str]], inside: bool = False) -> None:
        """Names in their colours, above the plot or in its top right corner."""
        entries = [
            (self.shortened(name, max(240, 14 * self.fontMetrics().height())), colour) for name, colour in entries
        ]
        names = (f'<nobr style="color: {colour}">{_unbroken(name)}</nobr>' for name, colour in entries)
        text = ("<br>" if inside else "&nbsp;&nbsp; ").join(names)
        if text != self._legend.text():
            self._legend_inside = inside
            self._legend.setWordWrap(not inside)
            self._legend.setText(text)
            self._place_legend()

    def shortened(self, name: str, pixels: int) -> str:
        return str(self.fontMetrics().elidedText(name, Qt.TextElideMode.ElideMiddle, pixels))

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        if "_legend" in vars(self):
            self._place_legend()

    def _place_legend(self) -> None:
        legend = self._legend
        legend.setVisible(bool(legend.text()))
        above = 0
        if self._legend_inside:
            legend.adjustSize()
            legend.move(self.width() - legend.width() - 18, 9)
        else:
            legend.setGeometry(10, 4, self.width() - 20, legend.heightForWidth(self.width() - 20))
            above = legend.height() + 2 if legend.text() else 0
        if above != self._above:
            self._above = above
            self.plotItem.layout.setContentsMargins(2, above + 8, 14, 2)

    def name_axes(self, x: str, y: str) -> None:
        for axis, name in ((self.x_axis, x), (self.y_axis, y)):
            if axis.labelText != escape(name):
                axis.setLabel(escape(name))
                axis.resizeEvent()  # Centres it.

    def show_range(self, left: float, right: float, bottom: float, top: float) -> None:
        if (left, right, bottom, top) != self._limits and np.isfinite([left, right, bottom, top]).all():
            self._limits = left, right, bottom, top
            self.y_axis.make_room(
                bottom, top, self.view.height(), QFontMetrics(self.y_axis.style["tickFont"] or self.font())
            )
            self.view.setRange(xRange=(left, right), yRange=(bottom, top), padding=0)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange and "view" in vars(self) and self._theme is not colours():
            self._restyle()
            self.restyled.emit()
        if event.type() == QEvent.Type.FontChange and "_limits" in vars(self):
            self._follow_font()
        super().changeEvent(event)

    def _follow_font(self) -> None:
        """pyqtgraph's items take the application's font, not their widget's."""
        limits, self._limits = self._limits, ()
        for axis in (self.x_axis, self.y_axis):
            axis.label.setFont(self.font())
            axis.setStyle(tickFont=self.font(), tickTextHeight=self.fontMetrics().height())
            axis.resizeEvent()
        if limits:
            self.show_range(*limits)
        self._legend.setFont(self.font())
        self._place_legend()

    def _draw_symbols_afresh(self, afresh: bool) -> None:
        """On screen they are copied from small pixmaps, which would be blurred in a larger image."""
        for item in self.scene().items():
            if isinstance(item, pg.ScatterPlotItem):
                item.setExportMode(afresh, {"antialias": True})

    def _restyle(self) -> None:
        self._theme = theme = colours()
        self.setBackground(theme.background)
        self._legend.setStyleSheet(f"background: {faint(theme.background, 0.85).name(QColor.NameFormat.HexArgb)}")
        for axis in (self.x_axis, self.y_axis):
            axis.setPen(theme.grid)
            axis.setTickPen(theme.grid)
            axis.setTextPen(theme.muted)
