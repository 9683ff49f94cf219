"""The list in which features are ticked, each with its type, its blanks and a bar for how much it matters."""

from dataclasses import dataclass

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QRect, QSize, Qt
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QListWidget, QStyledItemDelegate, QStyleOptionViewItem

from engine.text.translation import _
from gui.theme import colours, faint
from gui.widgets.controls import LEFT, RIGHT

DETAILS = Qt.ItemDataRole.UserRole + 1
_BAR_WIDTH = 44
_Index = QModelIndex | QPersistentModelIndex


@dataclass(frozen=True)
class Details:
    remark: str
    """The column's type and blanks."""
    importance: float | None
    """The bar's length, from 0 to 1; None for a column that is not in the model."""


class FeatureList(QListWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName(_("Features"))
        self.setUniformItemSizes(True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setItemDelegate(_Delegate(self))

    def minimumSizeHint(self) -> QSize:
        return QSize(100, self.height_of(2))

    def height_of(self, rows: int) -> int:
        return rows * (self.fontMetrics().height() + 7) + 2 * self.frameWidth()


class _Delegate(QStyledItemDelegate):
    """Qt paints the background and the check box, and this the rest."""

    def initStyleOption(self, option: QStyleOptionViewItem, index: _Index) -> None:
        super().initStyleOption(option, index)
        option.text = ""
        option.palette.setColor(option.palette.ColorRole.Highlight, faint(colours().accent, 0.18))

    def sizeHint(self, option: QStyleOptionViewItem, index: _Index) -> QSize:
        return QSize(100, option.fontMetrics.height() + 7)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: _Index) -> None:
        super().paint(painter, option, index)
        if (details := index.data(DETAILS)) is None:
            return
        theme, metrics, box = colours(), option.fontMetrics, option.rect.adjusted(26, 0, -6, 0)
        painter.save()
        if details.importance is not None:
            bar = QRect(box.right() - _BAR_WIDTH, box.center().y() - 3, _BAR_WIDTH, 8)
            painter.fillRect(bar, faint(theme.data, 0.13))
            painter.fillRect(bar.adjusted(0, 0, round((details.importance - 1) * _BAR_WIDTH), 0), QColor(theme.data))
            box.setRight(bar.left() - 6)
        room = max(box.width() - metrics.horizontalAdvance(index.data()) - 8, box.width() * 2 // 5)
        remark = metrics.elidedText(details.remark, Qt.TextElideMode.ElideRight, room)
        painter.setPen(QColor(theme.muted))
        painter.drawText(box, RIGHT, remark)
        box.setRight(box.right() - metrics.horizontalAdvance(remark) - 6)
        painter.setPen(QColor(theme.text))
        painter.drawText(box, LEFT, metrics.elidedText(index.data(), Qt.TextElideMode.ElideMiddle, box.width()))
        painter.restore()
