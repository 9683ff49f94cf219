"""A flat row of tabs, with the chosen one underlined."""

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QPainter, QPaintEvent
from PySide6.QtWidgets import QTabBar

from gui.theme import colours


class TabRow(QTabBar):
    def __init__(self, name: str, major: bool = False) -> None:
        super().__init__(drawBase=False, expanding=False, usesScrollButtons=False)
        self.setAccessibleName(name)
        self._padding = QSize(30, 16) if major else QSize(22, 10)
        self._line = 3 if major else 2

    def tabSizeHint(self, index: int) -> QSize:
        """As wide as when it is bold, so that no tab moves when another is chosen."""
        metrics = QFontMetrics(self._font(chosen=True))
        return QSize(metrics.horizontalAdvance(self.tabText(index)), metrics.height()) + self._padding

    def minimumTabSizeHint(self, index: int) -> QSize:
        return self.tabSizeHint(index)

    def paintEvent(self, event: QPaintEvent) -> None:
        theme = colours()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for index in range(self.count()):
                box, chosen = QRectF(self.tabRect(index)), index == self.currentIndex()
                painter.setFont(self._font(chosen))
                painter.setPen(QColor(theme.text if chosen else theme.muted))
                painter.drawText(box, Qt.AlignmentFlag.AlignCenter, self.tabText(index))
                if chosen:
                    painter.fillRect(box.adjusted(8, box.height() - self._line, -8, 0), QColor(theme.accent))
                if chosen and self.hasFocus():
                    painter.setPen(QColor(theme.accent))
                    painter.drawRoundedRect(box.adjusted(3.5, 2.5, -3.5, -self._line - 1.5), 3, 3)

    def _font(self, chosen: bool) -> QFont:
        font = self.font()
        font.setBold(chosen)
        return font
