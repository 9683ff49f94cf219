"""Showing a table of results."""

from typing import Any, Literal

from PySide6.QtCore import QAbstractTableModel, QMimeData, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtGui import QGuiApplication, QKeySequence
from PySide6.QtWidgets import QHeaderView, QTableView, QVBoxLayout, QWidget

from engine.output import table_formats
from engine.text.result_table import ResultTable, cell_text
from engine.text.translation import _
from gui.widgets.controls import LEFT, RIGHT, action, label, plain_tooltip

Index = QModelIndex | QPersistentModelIndex
_Role = Qt.ItemDataRole
_DISPLAY, _ALIGNMENT, _TOOLTIP = int(_Role.DisplayRole), int(_Role.TextAlignmentRole), int(_Role.ToolTipRole)
_MOST_CELLS_MEASURED = 600
_NO_PARENT = QModelIndex()
_SCROLL_BAR = {True: Qt.ScrollBarPolicy.ScrollBarAlwaysOn, False: Qt.ScrollBarPolicy.ScrollBarAlwaysOff}


class ResultTableModel(QAbstractTableModel):
    def __init__(self) -> None:
        super().__init__()
        self.table = ResultTable((), ())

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
            return cell_text(self.table.rows[index.row()][index.column()])
        if role == _ALIGNMENT:
            return RIGHT if index.column() else LEFT
        if role == _TOOLTIP:
            return plain_tooltip(cell_text(self.table.rows[index.row()][index.column()], 15))
        return None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _DISPLAY) -> Any:
        if orientation == Qt.Orientation.Horizontal and role in (_DISPLAY, _ALIGNMENT):
            return self.table.header[section] if role == _DISPLAY else RIGHT if section else LEFT
        return None


class ResultTableView(QTableView):
    """As tall as its rows, up to a limit. The first column takes the width that the figures leave."""

    def __init__(self, name: str, model: ResultTableModel | None = None, most_rows: int = 12) -> None:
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
        self._widths: list[int] = []
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        copy = action(self, _("Copy Table"), lambda: self.copy("office"), QKeySequence.StandardKey.Copy)
        copy.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        self.addAction(copy)
        self.addAction(action(self, _("Copy as Markdown"), lambda: self.copy("markdown")))
        self.addAction(action(self, _("Copy as LaTeX"), lambda: self.copy("latex")))

    def copy(self, form: Literal["office", "markdown", "latex"]) -> None:
        table = self.tables.table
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
        if table.header != self.tables.table.header or len(table.rows) != self.tables.rowCount():
            self._widths = [0] * len(table.header)
        self.tables.show_table(table)
        first_rows = table.rows[: min(30, _MOST_CELLS_MEASURED // max(1, len(table.header)))]
        advance, sample = self.fontMetrics().horizontalAdvance, [table.header, *first_rows, *table.rows[-3:]]
        # Columns only grow, so that figures which change on every step do not make them jitter.
        self._widths = [
            max(width, *(advance(cell_text(row[column])) + 11 for row in sample))
            for column, width in enumerate(self._widths)
        ]
        self.horizontalHeader().setVisible(any(table.header))
        self._lay_out()

    def resizeEvent(self, event: Any) -> None:
        super().resizeEvent(event)
        self._lay_out()

    def _lay_out(self) -> None:
        """Both scroll bars follow from the outer width. Left to Qt, each could make the other appear, in a loop."""
        if not self._widths:
            return
        first, *others = self._widths
        too_long = self.tables.rowCount() > self._most_rows
        room = self.contentsRect().width() - too_long * self.verticalScrollBar().sizeHint().width()
        spare = max(0, room - sum(self._widths)) // len(self._widths)
        widths = [width + spare for width in others]
        widths.insert(0, max(room - sum(widths), min(first, 84)))
        for column, width in enumerate(widths):
            self.setColumnWidth(column, width)
        header, too_wide = self.horizontalHeader(), sum(widths) > room
        height = min(self.tables.rowCount(), self._most_rows) * self.verticalHeader().defaultSectionSize()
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
