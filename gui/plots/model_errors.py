"""Each model's error as a pair of bars under its name, which has the whole width."""

from collections.abc import Sequence
from math import isfinite

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from engine.analysis.comparison import Entry, measure_of
from engine.text.format import figure
from engine.text.translation import _
from gui.theme import colours
from gui.widgets.controls import LEFT
from gui.widgets.image_actions import image_actions

_MARGIN = 8


class ModelErrors(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.entries: list[Entry] = []
        self.setAccessibleName(_("Error of each model"))
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.addActions(image_actions(self))

    def show_entries(self, entries: Sequence[Entry]) -> None:
        """Those that can be compared."""
        self.entries = [entry for entry in entries if not entry.remark and isfinite(sum(entry.errors))]
        self.setFixedHeight(round(self.fontMetrics().height() * (1.5 + 3.5 * len(self.entries))) + _MARGIN)
        self.setVisible(bool(self.entries))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        theme, metrics, width = colours(), self.fontMetrics(), self.width() - 2 * _MARGIN
        line, errors = metrics.height(), [entry.errors for entry in self.entries]
        largest = max(map(max, errors), default=0) or 1
        room = width - max((metrics.horizontalAdvance(figure(each)) for pair in errors for each in pair), default=0) - 6
        tints = theme.muted, theme.data
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), theme.background)
            left = _MARGIN
            for name, colour in zip((_("training"), _("cross-validated")), tints, strict=True):
                painter.setPen(colour)
                painter.drawText(
                    QRectF(left, _MARGIN, width, line), LEFT, text := f"■ {name} {measure_of(self.entries)}"
                )
                left += metrics.horizontalAdvance(text) + 14
            for index, (entry, pair) in enumerate(zip(self.entries, errors, strict=True)):
                top = _MARGIN + line * (1.5 + 3.5 * index)
                painter.setPen(theme.text)
                name = metrics.elidedText(entry.name, Qt.TextElideMode.ElideMiddle, width)
                painter.drawText(QRectF(_MARGIN, top, width, line), LEFT, name)
                painter.setPen(theme.muted)
                for row, (error, colour) in enumerate(zip(pair, tints, strict=True), 1):
                    bar = QRectF(_MARGIN, top + row * line, room * error / largest, line)
                    painter.fillRect(bar.adjusted(0, 3, 0, -3), colour)
                    painter.drawText(QRectF(bar.right() + 6, bar.top(), width, line), LEFT, figure(error))
