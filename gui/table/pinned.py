"""The first column, the target and the results, kept in sight while the other columns scroll."""

from PySide6.QtCore import QCoreApplication, QEvent, QPoint, QRect, Qt
from PySide6.QtGui import (
    QColor,
    QContextMenuEvent,
    QHelpEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QAbstractItemView, QTableView, QWidget

from gui.table.headers import ColumnHeader
from gui.table.model import TableModel
from gui.table.painting import paint_cells, readable
from gui.theme import colours

_MOST_PINNED = 0.72
"""Of the grid's width."""
_MOST_COVERED, _PADDING = 64, 7
"""Pixels."""


class PinnedColumns:
    def __init__(self, view: QTableView, cells: TableModel, names: ColumnHeader) -> None:
        self._view, self._cells, self._names = view, cells, names
        self.first, self.target, self.results = self.strips = [_Strip(view, cells, names) for _part in range(3)]

    def place(self, editing: bool) -> None:
        """A strip shows only while its columns are scrolled away, and never over the cell that is being typed in."""
        view, area, top = self._view, self._view.viewport().geometry(), self._names.y()
        self.first.columns, self.target.columns, self.results.columns = self._choose(area.width())
        edited = view.visualRect(view.currentIndex()).translated(area.topLeft()) if editing else QRect()
        low, high, cutting = 0, area.width(), None
        for strip in (self.first, self.results, self.target):
            width = strip.columns_width
            strip.start = view.columnViewportPosition(strip.columns.start)
            ends = {self.first: 0, self.results: area.width() - width}
            left = ends.get(strip, max(low, min(strip.start, high - width)))
            strip.margin = 0
            strip.setGeometry(area.left() + left, top, width, area.bottom() + 1 - top)
            strip.at_left = strip is not self.results and strip.start < left
            away = strip.at_left or strip.start > left
            strip.setVisible(bool(width) and away and not strip.geometry().intersects(edited))
            strip.update()
            if not strip.isHidden():
                low, high = (left + width, high) if strip.at_left else (low, left)
                cutting = cutting if strip.at_left else strip
        if cutting and (margin := self._unreadable_before(high)):
            cutting.margin, high = margin, high - margin
            cutting.setGeometry(cutting.geometry().adjusted(-margin, 0, 0, 0))
        if (low, high) != self._names.uncovered:
            self._names.uncovered = low, high
            self.redraw_edges()

    def _unreadable_before(self, edge: int) -> int:
        """The pixels that show of a column that is cut at this edge, if they are too few to read it.

        0 once the grid is scrolled, so that a strip keeps its width while the columns pass.
        """
        view, cells = self._view, self._cells
        column = view.columnAt(edge - 1)
        shown = edge - view.columnViewportPosition(column)
        if view.horizontalScrollBar().value() or not 0 < column < len(cells.table.columns):
            return 0
        if shown >= min(_MOST_COVERED, view.columnWidth(column)):
            return 0
        texts = (readable(cells.shown(row, column), cells.is_grouped(column)) for row in range(len(cells.table))[:30])
        needed = max(map(view.fontMetrics().horizontalAdvance, ["000", *texts])) + _PADDING
        return shown if shown < needed else 0

    def redraw_edges(self) -> None:
        """A column that is partly covered is painted to fit, so its pixels cannot simply be scrolled."""
        self._view.viewport().update()
        self._names.viewport().update()

    def holds(self, column: int) -> bool:
        return any(column in strip.columns for strip in self.strips)

    def column_under(self, x: int) -> int:
        """Like the grid's `columnAt`, for what is seen there."""
        inside = x + self._view.viewport().x()
        for strip in self.strips:
            if strip.isVisible() and 0 <= inside - strip.x() < strip.width():
                return self._view.columnAt(strip.real_x(inside - strip.x()))
        return self._view.columnAt(x)

    def reveal(self, column: int) -> None:
        """Scroll sideways until the column itself is clear of the strips."""
        view, bar, start = self._view, self._view.horizontalScrollBar(), self._names.sectionPosition(column)
        before = sum(strip.columns_width for strip in (self.first, self.target) if strip.columns.stop <= column)
        after = sum(strip.columns_width for strip in self.strips if column < strip.columns.start)
        room = view.viewport().width() - after
        bar.setValue(min(max(bar.value(), start + view.columnWidth(column) - room), start - before))

    def _choose(self, width: int) -> tuple[range, range, range]:
        """As many as leave room to scroll in and for the cursor's column; just the first if all the data fits."""
        view, cells, count = self._view, self._cells, len(self._cells.table.columns)
        room = width * _MOST_PINNED
        if 0 < (here := view.currentIndex().column()) < count:
            room = min(room, width - view.columnWidth(here))

        def taken(start: int, columns: int = 1) -> range:
            nonlocal room
            if not 0 < (needed := sum(map(view.columnWidth, range(start, start + columns)))) <= room:
                return range(start, start)
            room -= needed
            return range(start, start + columns)

        if self._names.sectionPosition(count) <= width:
            return taken(0), range(0), range(0)
        results, first = taken(count), taken(0)
        target = taken(cells.target_place) if cells.target_place else range(0)
        while results and (more := taken(results.stop, 2 if cells.is_lower_limit(results.stop) else 1)):
            results = range(count, more.stop)
        return first, target, results


class _Strip(QWidget):
    """Paints some columns over the grid's edge, and passes the mouse on to where they really are."""

    def __init__(self, view: QTableView, cells: TableModel, names: ColumnHeader) -> None:
        super().__init__(view)
        self._view, self._cells, self._names = view, cells, names
        self._pressed: QAbstractItemView = view
        self.columns = range(0)
        self.start = 0
        """Where the first of them really is, in the grid's viewport."""
        self.margin = 0
        """Pixels by which the first of them is widened, to cover a column of which too little shows to be read."""
        self.at_left = False
        self.setAttribute(Qt.WidgetAttribute.WA_NoMousePropagation)
        self.hide()

    @property
    def columns_width(self) -> int:
        return sum(map(self._view.columnWidth, self.columns))

    def real_x(self, x: int) -> int:
        """In the grid's viewport. The margin counts as the first column's, just clear of its resizing handle."""
        return self.start + (_PADDING if 0 <= x < self.margin else x - self.margin)

    def paintEvent(self, event: QPaintEvent) -> None:
        view, head, theme = self._view, self._names.height(), colours()
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(theme.background))
            painter.save()
            painter.translate(self.margin - self.start, head)
            area = QRect(self.start, 0, self.width() - self.margin, self.height() - head)
            paint_cells(painter, view, self._cells, area, margin=self.margin)
            for column in self.columns:
                box = QRect(view.columnViewportPosition(column), -head, view.columnWidth(column), head)
                box.setLeft(box.left() - self.margin * (column == self.columns.start))
                self._names.paint_name(painter, box, column)
            painter.restore()
            painter.fillRect(self.width() - 1 if self.at_left else 0, 0, 1, self.height(), QColor(theme.muted))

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
        return QPoint(self.real_x(spot.x()), spot.y() - (0 if part is self._names else self._names.height()))
