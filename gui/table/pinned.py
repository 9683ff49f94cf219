"""The first column and the results, kept in sight while the other columns scroll."""

from PySide6.QtCore import QCoreApplication, QEvent, QPoint, QRect, Qt
from PySide6.QtGui import (
    QColor,
    QContextMenuEvent,
    QHelpEvent,
    QLinearGradient,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QAbstractItemView, QTableView, QWidget

from gui.table.headers import ColumnHeader
from gui.table.model import TableModel
from gui.table.painting import paint_cells
from gui.theme import colours, faint

_MOST_PINNED = 0.62
"""Of the grid's width."""
_FADE_PIXELS, _CELL_MARGIN = 24, 4


class PinnedColumns:
    def __init__(self, view: QTableView, cells: TableModel, names: ColumnHeader) -> None:
        self._view, self._cells, self._names = view, cells, names
        self.first, self.results = _Strip(view, cells, names), _Strip(view, cells, names)
        self._fade = _Fade(view)

    def place(self, editing: bool) -> None:
        """A strip shows only while its columns are scrolled away, and never over the cell that is being typed in."""
        view, area = self._view, self._view.viewport().geometry()
        self.first.columns, self.results.columns = self._choose(area.width())
        edited = view.visualRect(view.currentIndex()).translated(area.topLeft()) if editing else QRect()
        for strip in (self.first, self.results):
            width, top = sum(map(view.columnWidth, strip.columns)), self._names.y()
            left = 0 if strip is self.first else area.width() - width
            strip.setGeometry(area.left() + left, top, width, area.bottom() + 1 - top)
            strip.start = view.columnViewportPosition(strip.columns.start)
            away = strip.start < left if strip is self.first else strip.start > left
            strip.setVisible(bool(width) and away and not strip.geometry().intersects(edited))
            strip.update()
        edge = self.results.geometry()
        last = view.columnAt(edge.left() - 1 - area.left())
        hidden = view.columnViewportPosition(last) + view.columnWidth(last) - (edge.left() - area.left())
        self._fade.setGeometry(edge.left() - _FADE_PIXELS, edge.top(), _FADE_PIXELS, edge.height())
        self._fade.setVisible(not self.results.isHidden() and hidden > _CELL_MARGIN and not editing)

    def holds(self, column: int) -> bool:
        return column in self.first.columns or column in self.results.columns

    def column_under(self, x: int) -> int:
        """Like the grid's `columnAt`, for what is seen there."""
        inside = x + self._view.viewport().x()
        for strip in (self.first, self.results):
            if strip.isVisible() and 0 <= inside - strip.x() < strip.width():
                return self._view.columnAt(strip.start + inside - strip.x())
        return self._view.columnAt(x)

    def reveal(self, column: int) -> None:
        """Scroll sideways until the column itself is clear of the strips."""
        view, bar = self._view, self._view.horizontalScrollBar()
        start, room = self._names.sectionPosition(column), view.viewport().width()
        room -= self.results.width() * (column < self.results.columns.start)
        bar.setValue(min(max(bar.value(), start + view.columnWidth(column) - room), start - self.first.width()))

    def _choose(self, width: int) -> tuple[range, range]:
        """As many as leave room to scroll in and for the cursor's column; none if the data's columns all fit."""
        view, count = self._view, len(self._cells.table.columns)
        room, end = width * _MOST_PINNED, count
        if self._names.sectionPosition(count) <= width:
            return range(0), range(count, count)
        if 0 < (here := view.currentIndex().column()) < count:
            room = min(room, width - view.columnWidth(here))
        first = range(view.columnWidth(0) <= room)
        room -= sum(map(view.columnWidth, first))
        while end < self._cells.columnCount() and (room := room - view.columnWidth(end)) >= 0:
            end += 1
        return first, range(count, end)


class _Fade(QWidget):
    """Over a column that runs on under the results. Cut cleanly, 1604 would read as 160."""

    def __init__(self, view: QTableView) -> None:
        super().__init__(view)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.hide()

    def paintEvent(self, event: QPaintEvent) -> None:
        gradient = QLinearGradient(0, 0, self.width(), 0)
        gradient.setColorAt(0, faint(colours().background, 0))
        gradient.setColorAt(1, colours().background)
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), gradient)


class _Strip(QWidget):
    """Paints some columns over the grid's edge, and passes the mouse on to where they really are."""

    def __init__(self, view: QTableView, cells: TableModel, names: ColumnHeader) -> None:
        super().__init__(view)
        self._view, self._cells, self._names = view, cells, names
        self._pressed: QAbstractItemView = view
        self.columns = range(0)
        self.start = 0
        """Where the first of them really is, in the grid's viewport."""
        self.setAttribute(Qt.WidgetAttribute.WA_NoMousePropagation)
        self.hide()

    def paintEvent(self, event: QPaintEvent) -> None:
        view, head, theme = self._view, self._names.height(), colours()
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(theme.background))
            painter.save()
            painter.translate(-self.start, head)
            paint_cells(painter, view, self._cells, QRect(self.start, 0, self.width(), self.height() - head))
            for column in self.columns:
                box = QRect(view.columnViewportPosition(column), -head, view.columnWidth(column), head)
                self._names.paintSection(painter, box, column)
            painter.restore()
            painter.fillRect(0 if self.columns.start else self.width() - 1, 0, 1, self.height(), QColor(theme.muted))

    def event(self, event: QEvent) -> bool:
        view = self._view
        if isinstance(event, QMouseEvent):
            if event.type() == QEvent.Type.MouseButtonPress:
                self._pressed = self._part_at(event.position().toPoint())
            spot = self._real(event.position().toPoint(), self._pressed)
            moved = QMouseEvent(
                event.type(), spot, event.globalPosition(), event.button(), event.buttons(), event.modifiers()
            )
            view.setAutoScroll(False)  # The spot lies outside the viewport.
            QCoreApplication.sendEvent(self._pressed.viewport(), moved)
            view.setAutoScroll(True)
        elif isinstance(event, QHelpEvent):
            part = self._part_at(event.pos())
            asked = QHelpEvent(event.type(), self._real(event.pos(), part), event.globalPos())
            QCoreApplication.sendEvent(part.viewport(), asked)
        elif isinstance(event, QContextMenuEvent):
            part = self._part_at(event.pos())
            part.customContextMenuRequested.emit(part.viewport().mapFromGlobal(event.globalPos()))
        elif isinstance(event, QWheelEvent):
            view.wheelEvent(event)
        else:
            return super().event(event)
        return True

    def _part_at(self, spot: QPoint) -> QAbstractItemView:
        return self._names if spot.y() < self._names.height() else self._view

    def _real(self, spot: QPoint, part: QAbstractItemView) -> QPoint:
        return spot + QPoint(self.start, 0 if part is self._names else -self._names.height())
