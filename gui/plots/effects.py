"""A chart of effects with their intervals. It paints from plain data, so a report can render it off screen."""

from math import ceil, isfinite

from PySide6.QtCore import QEvent, QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QHelpEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QToolTip, QWidget

from engine.output.explanation import Bar, EffectBars
from engine.text.ticks import number_ticks
from engine.text.translation import _
from gui.theme import colours, faint
from gui.widgets.controls import LEFT, RIGHT, plain_tooltip

_GAP, _DOT = 10, 3.5
_TEXT_SHARE = 0.67
"""At most. The bars keep the rest."""
_CENTRE, _MIDDLE = Qt.AlignmentFlag.AlignCenter, Qt.TextElideMode.ElideMiddle


class EffectChart(QWidget):
    """A line for each bar: the feature, its step, the bar and its figure. It is as tall as they need."""

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName(_("Effects"))
        self.show_bars(EffectBars((), "", ""))

    def show_bars(self, chart: EffectBars) -> None:
        self.chart, bars, advance = chart, chart.bars, self.fontMetrics().horizontalAdvance
        self._line = self.fontMetrics().height() + (16 if len(bars) <= 4 else 7)
        self._top = 2 * self.fontMetrics().height() + 16
        self._labels_width = max((advance(bar.feature) + advance(bar.step) for bar in bars), default=0) + 2 * _GAP
        self._figures_width = max((advance(bar.text) for bar in bars), default=0) + 2
        self._range = _range_of(bars)
        self.setAccessibleDescription("\n".join(bar.sentence for bar in bars))
        self.setFixedHeight(self._top + len(bars) * self._line + 8)
        self.update()

    def unabridged_width(self) -> int:
        """The least at which no name or step is cut."""
        return ceil((self._labels_width + self._figures_width + 4 * _GAP) / _TEXT_SHARE)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and event.type() == QEvent.Type.ToolTip:
            row = (event.y() - self._top) // self._line
            text = self.chart.bars[row].sentence if 0 <= row < len(self.chart.bars) else self.chart.caption
            QToolTip.showText(event.globalPos(), plain_tooltip(text), self)
            return True
        return super().event(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(colours().background))
            if not self.chart.bars:
                return
            figures = self._figures_width
            labels = min(self._labels_width, _TEXT_SHARE * self.width() - figures - 4 * _GAP)
            left = labels + 2 * _GAP + _DOT
            plot = QRectF(left, self._top, self.width() - left - figures - 2 * _GAP - _DOT, 0)
            plot.setHeight(len(self.chart.bars) * self._line)
            self._paint_axis(painter, plot)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            first, last = ((y - self._top) // self._line for y in (event.rect().top(), event.rect().bottom()))
            for row in range(max(0, first), min(last + 1, len(self.chart.bars))):
                bar, top, theme = self.chart.bars[row], self._top + row * self._line, colours()
                name = "" if row and self.chart.bars[row - 1].feature == bar.feature else bar.feature
                if name:
                    painter.fillRect(QRectF(_GAP, top, self.width() - 2 * _GAP, 1), faint(theme.grid, 0.6))
                self._paint_labels(painter, QRectF(_GAP, top, labels, self._line), name, bar.step)
                place = QRectF(self.width() - _GAP - figures, top, figures, self._line)
                self._write(painter, place, RIGHT, bar.text, theme.muted if bar.unclear else theme.text)
                self._paint_bar(painter, plot, bar, top + self._line / 2 + 0.5)

    def _paint_labels(self, painter: QPainter, place: QRectF, name: str, step: str) -> None:
        """The name and the step share the place, and the longer gives way first."""
        advance, room = self.fontMetrics().horizontalAdvance, place.width() - _GAP
        step = self._shortened(step, step_width := max(room - advance(name), room / 2))
        step_width = min(step_width, advance(step) + 2)
        self._write(painter, place.adjusted(0, 0, -step_width - _GAP / 2, 0), LEFT, name, colours().text)
        self._write(painter, place.adjusted(place.width() - step_width, 0, 0, 0), RIGHT, step, colours().muted)

    def _shortened(self, step: str, width: float) -> str:
        """In "a → b", it is b that tells a category's lines apart, so a gives way first and the arrow stays."""
        metrics, (start, arrow, end) = self.fontMetrics(), step.partition(" → ")
        if not arrow:
            return step
        room = int(width) - metrics.horizontalAdvance(arrow) - 1
        start = metrics.elidedText(start, _MIDDLE, max(room - metrics.horizontalAdvance(end), room // 3))
        return start + arrow + metrics.elidedText(end, _MIDDLE, room - metrics.horizontalAdvance(start) + 1)

    def _x(self, plot: QRectF, value: float) -> float:
        low, high = self._range
        return plot.left() + plot.width() * (min(max(value, low), high) - low) / (high - low)

    def _paint_axis(self, painter: QPainter, plot: QRectF) -> None:
        """It is above the bars, where it is seen however many they are."""
        theme, height, advance = colours(), self.fontMetrics().height(), self.fontMetrics().horizontalAdvance
        width = min(advance(self.chart.axis) + 2, self.width() - 2 * _GAP)
        left = min(plot.center().x() - width / 2, self.width() - _GAP - width)
        self._write(painter, QRectF(left, 7, width, height), _CENTRE, self.chart.axis, theme.text)
        for most in range(8, 0, -1):
            ticks = number_ticks(*self._range, most)
            widest = max(map(advance, ticks.labels))
            places = [round(self._x(plot, value)) for value in ticks.values]
            if len(places) < 2 or places[1] - places[0] > widest + _GAP:
                break
        for value, x, text in zip(ticks.values, places, ticks.labels, strict=True):
            painter.fillRect(QRectF(x, plot.top(), 1, plot.height()), QColor(theme.grid if value else theme.muted))
            place = QRectF(x - widest, plot.top() - height - 3, 2 * widest, height)
            self._write(painter, place, _CENTRE, text, theme.muted)

    def _paint_bar(self, painter: QPainter, plot: QRectF, bar: Bar, y: float) -> None:
        theme, (zero, end) = colours(), (self._x(plot, value) for value in (0, bar.change))
        colour = theme.muted if bar.unclear else theme.exact
        painter.fillRect(QRectF(zero, y - 0.26 * self._line, end - zero, 0.52 * self._line), faint(colour, 0.22))
        painter.setPen(QPen(QColor(colour), 1.5))
        for limit in (bar.low, bar.high) if bar.low < bar.high else ():
            x = self._x(plot, limit)
            # An interval that runs off the scale ends in an arrowhead.
            back = 4 * ((limit < self._range[0]) - (limit > self._range[1]))
            painter.drawLines([QLineF(end, y, x, y), QLineF(x, y, x + back, y - 3), QLineF(x, y, x + back, y + 3)])
        painter.setBrush(QColor(theme.background if bar.unclear else colour))
        painter.drawEllipse(QPointF(end, y), _DOT - 0.5, _DOT - 0.5)

    def _write(self, painter: QPainter, place: QRectF, alignment: Qt.AlignmentFlag, text: str, colour: str) -> None:
        painter.setPen(QColor(colour))
        shown = self.fontMetrics().elidedText(text, _MIDDLE, int(place.width()))
        painter.drawText(place, alignment | Qt.TextFlag.TextSingleLine, shown)


def _range_of(bars: tuple[Bar, ...]) -> tuple[float, float]:
    """It holds zero and every change. One vast interval is cut off, or it would flatten the rest."""
    reach = 2 * max((abs(bar.change) for bar in bars if isfinite(bar.change)), default=0)
    ends = [end for bar in bars for end in (bar.change, bar.low, bar.high) if end == end]
    low, high = max(min([0, *ends]), -reach), min(max([0, *ends]), reach)
    return (low, high) if low < high else (-1.0, 1.0)
