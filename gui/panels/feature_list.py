"""The list in which features are ticked, each with its type, its blanks, a bar for how much it matters, and a menu."""

from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtCore import QEvent, QModelIndex, QPersistentModelIndex, QPoint, QRect, QSize, Qt, Signal
from PySide6.QtGui import QColor, QContextMenuEvent, QHelpEvent, QKeyEvent, QMouseEvent, QPainter
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QStyledItemDelegate, QStyleOptionViewItem, QToolTip

from engine.text.translation import _
from gui.theme import colours, faint
from gui.widgets.controls import LEFT, RIGHT, plain_tooltip

COLUMN = Qt.ItemDataRole.UserRole
_BAR_WIDTH = 44
_ARROW_WIDTH = 20
_Index = QModelIndex | QPersistentModelIndex


@dataclass(frozen=True)
class Details:
    remark: str
    """The column's type and blanks."""
    terms: str
    """How it enters the model, unless as it is."""
    importance: float | None
    """The bar's length, from 0 to 1; None for a column that is not in the model."""
    tooltip: str
    gain: str = ""
    """What adding it would gain, in the place of the bar."""


class FeatureList(QListWidget):
    """`details` is asked only about the rows in sight, so that a long list costs little."""

    menu_asked = Signal(object, QPoint, bool)
    """The column's id or None, a place on the screen, and whether this is the context menu."""

    def __init__(self, details: Callable[[int], Details]) -> None:
        super().__init__()
        self.details = details
        self.setAccessibleName(_("Features"))
        self.setAccessibleDescription(_("Space ticks a feature, and Enter opens the menu of its terms."))
        self.setUniformItemSizes(True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setItemDelegate(_Delegate(self, details))

    def minimumSizeHint(self) -> QSize:
        return QSize(100, self.height_of(2))

    def height_of(self, rows: int) -> int:
        return rows * (self.fontMetrics().height() + 7) + 2 * self.frameWidth()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        drops = event.key() == Qt.Key.Key_Down and event.modifiers() & Qt.KeyboardModifier.AltModifier
        if (drops or event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)) and self.currentRow() >= 0:
            self._drop_menu(self.currentItem())
        else:
            super().keyPressEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        spot = event.position().toPoint()
        on_arrow = spot.x() >= self.viewport().width() - _ARROW_WIDTH and self.indexAt(spot).isValid()
        if on_arrow and event.button() == Qt.MouseButton.LeftButton:
            self.setCurrentIndex(self.indexAt(spot))
            self._drop_menu(self.currentItem())
        else:
            super().mousePressEvent(event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        by_mouse = event.reason() == QContextMenuEvent.Reason.Mouse
        index = self.indexAt(event.pos()) if by_mouse else self.currentIndex()
        self.menu_asked.emit(index.data(COLUMN), event.globalPos(), True)

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and (index := self.indexAt(event.pos())).isValid():
            tip = plain_tooltip(self.details(index.data(COLUMN)).tooltip)
            QToolTip.showText(event.globalPos(), tip, self.viewport(), self.visualRect(index))
            return True
        return super().viewportEvent(event)

    def _drop_menu(self, item: QListWidgetItem) -> None:
        box = self.visualItemRect(item)
        self.menu_asked.emit(
            item.data(COLUMN), self.viewport().mapToGlobal(QPoint(box.center().x(), box.bottom())), False
        )


class _Delegate(QStyledItemDelegate):
    """Qt paints the background and the check box, and this the rest."""

    def __init__(self, parent: QListWidget, details: Callable[[int], Details]) -> None:
        super().__init__(parent)
        self._details = details

    def initStyleOption(self, option: QStyleOptionViewItem, index: _Index) -> None:
        super().initStyleOption(option, index)
        option.text = ""
        option.palette.setColor(option.palette.ColorRole.Highlight, faint(colours().accent, 0.18))

    def sizeHint(self, option: QStyleOptionViewItem, index: _Index) -> QSize:
        return QSize(100, option.fontMetrics.height() + 7)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: _Index) -> None:
        super().paint(painter, option, index)
        details = self._details(index.data(COLUMN))
        theme, metrics, box = colours(), option.fontMetrics, option.rect.adjusted(26, 0, -_ARROW_WIDTH, 0)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(faint(theme.muted, 0.4 if details.importance is None else 1))
        tip = QPoint(box.right() + _ARROW_WIDTH // 2 + 1, box.center().y() + 4)
        painter.drawPolygon([tip, tip + QPoint(-4, -5), tip + QPoint(4, -5)])
        if details.importance is not None:
            bar = QRect(box.right() - _BAR_WIDTH, box.center().y() - 3, _BAR_WIDTH, 8)
            painter.fillRect(bar, faint(theme.data, 0.13))
            painter.fillRect(bar.adjusted(0, 0, round((details.importance - 1) * _BAR_WIDTH), 0), QColor(theme.data))
            box.setRight(bar.left() - 6)
        elif details.gain:
            painter.setPen(QColor(theme.data))
            painter.drawText(box, RIGHT, details.gain)
            box.setRight(box.right() - metrics.horizontalAdvance(details.gain) - 6)
        room = max(box.width() - metrics.horizontalAdvance(index.data()) - 8, box.width() * 2 // 5)
        remark = metrics.elidedText(details.terms or details.remark, Qt.TextElideMode.ElideRight, room)
        painter.setPen(QColor(theme.accent if details.terms else theme.muted))
        painter.drawText(box, RIGHT, remark)
        box.setRight(box.right() - metrics.horizontalAdvance(remark) - 6)
        painter.setPen(QColor(theme.text))
        painter.drawText(box, LEFT, metrics.elidedText(index.data(), Qt.TextElideMode.ElideMiddle, box.width()))
        painter.restore()
