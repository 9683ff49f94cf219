"""Showing a table of results."""

from dataclasses import replace
from heapq import nlargest
from typing import Any, Literal

from PySide6.QtCore import (
    QAbstractTableModel,
    QEvent,
    QMimeData,
    QModelIndex,
    QPersistentModelIndex,
    QSignalBlocker,
    Qt,
)
from PySide6.QtGui import QFontMetrics, QGuiApplication, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QHeaderView, QScrollArea, QTableView, QVBoxLayout, QWidget

from engine.output import table_formats
from engine.text.glossary import Explained
from engine.text.result_table import Cell, DecimalAligned, ResultTable, cell_text
from engine.text.translation import _
from gui.widgets.controls import LEFT, RIGHT, action, label, plain_tooltip

Index = QModelIndex | QPersistentModelIndex
_Role = Qt.ItemDataRole
_DISPLAY, _ALIGNMENT, _TOOLTIP = int(_Role.DisplayRole), int(_Role.TextAlignmentRole), int(_Role.ToolTipRole)
_MOST_CELLS_MEASURED = 600
_PADDING, _SORT_ARROW = 12, 16
_NO_PARENT = QModelIndex()
_SCROLL_BAR = {True: Qt.ScrollBarPolicy.ScrollBarAlwaysOn, False: Qt.ScrollBarPolicy.ScrollBarAlwaysOff}


class ResultTableModel(QAbstractTableModel):
    def __init__(self) -> None:
        super().__init__()
        self.table = ResultTable((), ())
        self.arrows: dict[int, str] = {}
        """After the heading of the sorted column. Qt's own would lie on a heading that is aligned to the right."""

    def show_table(self, table: ResultTable) -> None:
        if table.header != self.table.header or len(table.rows) != len(self.table.rows):
            self.beginResetModel()
            self.table = table
            self.endResetModel()
        elif table.rows:
            self.table = table
            self.dataChanged.emit(self.index(0, 0), self.index(len(table.rows) - 1, len(table.header) - 1))

    def rowCount(self, parent: Index = _NO_PARENT) -> int:
        return 0 if parent.isValid() else len(self.table.rows)

    def columnCount(self, parent: Index = _NO_PARENT) -> int:
        return 0 if parent.isValid() else len(self.table.header)

    def data(self, index: Index, role: int = _DISPLAY) -> Any:
        if role == _DISPLAY:
            return str(cell_text(self.table.rows[index.row()][index.column()]))
        if role == _ALIGNMENT:
            return RIGHT if index.column() else LEFT
        if role == _TOOLTIP:
            row, column = self.table.rows[index.row()], index.column()
            heading = self.table.header[column]
            meaning = _meaning(heading) or _meaning(row[0])
            return plain_tooltip("\n".join(filter(None, [cell_text(row[column], 15), meaning])))
        return None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _DISPLAY) -> Any:
        if orientation != Qt.Orientation.Horizontal:
            return None
        if role == _TOOLTIP:
            return plain_tooltip(_meaning(self.table.header[section]) or self.table.header[section])
        if role == _DISPLAY:
            return f"{self.table.header[section]}{self.arrows.get(section, '')}"
        return (RIGHT if section else LEFT) if role == _ALIGNMENT else None


def _meaning(cell: Cell) -> str:
    return cell.meaning if isinstance(cell, Explained) else ""


def column_widths(table: ResultTable, metrics: QFontMetrics) -> list[int]:
    """What shows every cell whole. Of a large table, only the cells that are likely to be widest are measured."""

    def width(cell: Cell) -> int:
        margin = cell.margin(1, metrics.horizontalAdvance) if isinstance(cell, DecimalAligned) else 0
        return metrics.horizontalAdvance(str(cell_text(cell))) + round(margin)

    widths = []
    for heading, *cells in zip(table.header, *table.rows, strict=True):
        if len(cells) * len(table.header) > _MOST_CELLS_MEASURED:
            texts = nlargest(30, (cell for cell in cells if isinstance(cell, str)), key=lambda text: len(text.encode()))
            numbers = sorted((cell for cell in cells if not isinstance(cell, str) and cell == cell and cell), key=abs)
            cells = [*texts, *numbers[:8], *numbers[:: len(numbers) // 20 + 1], *numbers[-4:]]
        widths.append(_PADDING + max(map(width, [heading, *cells])))
    return widths


class ResultTableView(QTableView):
    """As tall as its rows, or as `most_rows`. The first column takes the width that the figures leave.

    Sorting moves rows only on the screen. An index, selected or edited, always means that row of the table given.
    """

    least_name_width = 84

    def __init__(
        self, name: str, model: ResultTableModel | None = None, most_rows: int | None = None, sortable: bool = True
    ) -> None:
        super().__init__(showGrid=False, wordWrap=False)
        self.setAccessibleName(name)
        self.setAlternatingRowColors(True)
        self.tables, self._most_rows = model or ResultTableModel(), most_rows
        self.tables.setParent(self)
        self.setModel(self.tables)
        self.setTabKeyNavigation(False)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.verticalHeader().hide()
        self.verticalHeader().setMinimumSectionSize(1)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 6)
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.horizontalHeader().setMinimumSectionSize(1)
        self.horizontalHeader().setHighlightSections(False)
        self.horizontalHeader().setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        self.horizontalHeader().setSortIndicatorClearable(True)
        self.horizontalHeader().setSectionsClickable(sortable)
        self.horizontalHeader().sortIndicatorChanged.connect(self._sort)
        self.horizontalHeader().sectionPressed.disconnect()  # Qt would select the column.
        self.horizontalHeader().sectionEntered.disconnect()
        self._widths: list[int] = []
        self.first_rows: list[int] = []
        """These are listed before the others while the table is unsorted."""
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        copy = action(self, _("Copy Table"), lambda: self.copy("office"), QKeySequence.StandardKey.Copy)
        copy.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        self.addAction(copy)
        self.addAction(action(self, _("Copy as Markdown"), lambda: self.copy("markdown")))
        self.addAction(action(self, _("Copy as LaTeX"), lambda: self.copy("latex")))
        sort = action(self, _("Sort by the Current Column"), self._sort_by_current, "Alt+Down")
        sort.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        self.addActions([sort] * sortable)

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.FontChange and "_widths" in vars(self):
            self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 6)
            self._widths = []
            self.show_table(self.tables.table)

    def copy(self, form: Literal["office", "markdown", "latex"]) -> None:
        table = replace(self.tables.table, rows=[self.tables.table.rows[row] for row in self._order()])
        if form == "office":
            content = QMimeData()
            content.setText(table_formats.as_tabbed(table))
            content.setHtml(table_formats.as_html(table, for_office=True))
            QGuiApplication.clipboard().setMimeData(content)
        else:
            QGuiApplication.clipboard().setText(
                table_formats.as_markdown(table) if form == "markdown" else table_formats.as_latex(table)
            )

    def show_table(self, table: ResultTable) -> None:
        old, widths = self.tables.table, column_widths(table, self.fontMetrics())
        if len(table.header) != len(old.header):
            self.horizontalHeader().setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        if table.header == old.header and [row[0] for row in table.rows] == [row[0] for row in old.rows]:
            # Figures that change on every step would make the columns jitter, so those only grow.
            widths = list(map(max, widths, self._widths))
        self._widths = widths
        self.tables.show_table(table)
        self.horizontalHeader().setVisible(any(table.header))
        self._sort()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """The page that the table is on scrolls to keep the current row in sight."""
        before = self.currentIndex()
        super().keyPressEvent(event)
        page = self.parentWidget()
        while page and not isinstance(page, QScrollArea):
            page = page.parentWidget()
        if isinstance(page, QScrollArea) and (content := page.widget()) and self.currentIndex() != before:
            middle = self.viewport().mapTo(content, self.visualRect(self.currentIndex()).center())
            page.ensureVisible(0, middle.y(), 0, 2 * self.verticalHeader().defaultSectionSize())

    def limit_rows(self, most: int) -> None:
        if most != self._most_rows:
            self._most_rows = most
            self._lay_out()

    def resizeEvent(self, event: Any) -> None:
        super().resizeEvent(event)
        self._lay_out()

    def _order(self) -> list[int]:
        header, table = self.horizontalHeader(), self.tables.table
        if not 0 <= header.sortIndicatorSection() < len(table.header):
            first = set(self.first_rows)
            return sorted(range(len(table.rows)), key=lambda row: row not in first)
        descending = header.sortIndicatorOrder() == Qt.SortOrder.DescendingOrder
        return table.sorted_rows(header.sortIndicatorSection(), descending)

    def _sort(self) -> None:
        rows, header = self.verticalHeader(), self.horizontalHeader()
        ascending = header.sortIndicatorOrder() == Qt.SortOrder.AscendingOrder
        self.tables.arrows = {header.sortIndicatorSection(): " ↑" if ascending else " ↓"}
        header.viewport().update()
        if rows.sectionsMoved() or self.first_rows or header.sortIndicatorSection() >= 0:
            with QSignalBlocker(rows):  # The view would work out what to repaint after each swap.
                for place, row in enumerate(self._order()):
                    rows.swapSections(rows.visualIndex(row), place)
            self.viewport().update()
        self._lay_out()

    def _sort_by_current(self) -> None:
        """Ascending, descending and unsorted in turn, as clicks on the heading give."""
        header, column = self.horizontalHeader(), max(0, self.currentIndex().column())
        if header.sortIndicatorSection() != column:
            header.setSortIndicator(column, Qt.SortOrder.AscendingOrder)
        else:
            ascending = header.sortIndicatorOrder() == Qt.SortOrder.AscendingOrder
            header.setSortIndicator(column if ascending else -1, Qt.SortOrder.DescendingOrder)

    def _lay_out(self) -> None:
        """Both scroll bars follow from the outer width. Left to Qt, each could make the other appear, in a loop."""
        if not self._widths:
            return
        header, count = self.horizontalHeader(), self.tables.rowCount()
        needed = [width + _SORT_ARROW * (k == header.sortIndicatorSection()) for k, width in enumerate(self._widths)]
        first, *others = needed
        shown = min(count, self._most_rows or count)
        too_long = shown < count
        room = self.contentsRect().width() - too_long * self.verticalScrollBar().sizeHint().width()
        spare = max(0, room - sum(needed)) // len(needed)
        widths = [width + spare for width in others]
        widths.insert(0, max(room - sum(widths), min(first, self.least_name_width)))
        for column, width in enumerate(widths):
            self.setColumnWidth(column, width)
        too_wide = sum(widths) > room
        height = shown * self.verticalHeader().defaultSectionSize()
        height += 0 if header.isHidden() else header.sizeHint().height()
        height += too_wide * self.horizontalScrollBar().sizeHint().height()
        self.setVerticalScrollBarPolicy(_SCROLL_BAR[too_long])
        self.setHorizontalScrollBarPolicy(_SCROLL_BAR[too_wide])
        self.setFixedHeight(height + 2 * self.frameWidth())


class TitledResultTable(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._title, self.view = label(bold=True), ResultTableView("")
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 4, 0, 0)
        layout.setSpacing(3)
        layout.addWidget(self._title)
        layout.addWidget(self.view)

    def show_table(self, table: ResultTable | None) -> None:
        self.setVisible(bool(table and table.rows))
        if table:
            self._title.setText(table.title)
            self.view.setAccessibleName(table.title)
            self.view.show_table(table)
