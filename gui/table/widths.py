"""How wide the grid's columns are."""

import numpy as np
from PySide6.QtGui import QFontMetrics
from PySide6.QtWidgets import QTableView

from gui.table.headers import ColumnHeader
from gui.table.model import TableModel
from gui.table.painting import readable

_WIDEST, _SEARCHED_ROWS = 180, 20_000


class ColumnWidths:
    def __init__(self, view: QTableView, cells: TableModel, names: ColumnHeader) -> None:
        self._view, self._cells, self._names = view, cells, names
        self._known: dict[object, int] = {}
        self._laid_out: list[object] = []

    def reset_layout(self) -> None:
        self._known, self._laid_out = {}, []
        self.fit()

    def widen(self, *indexes: int) -> None:
        """Make room for what these columns, or all that are in view, hold now. They never shrink by themselves."""
        view = self._view
        shown = range(max(0, view.columnAt(0)), view.columnAt(view.viewport().width()) + 1 or self._cells.columnCount())
        for index in indexes or shown[:40]:
            view.setColumnWidth(index, max(view.columnWidth(index), self._needed(index)))

    def fit(self) -> None:
        """Give each column the width that it had, wherever it has moved, and a new one the width that it needs."""
        view = self._view
        self._known |= {key: view.columnWidth(k) for k, key in enumerate(self._laid_out) if view.columnWidth(k)}
        keys: list[object] = [column.id for column in self._cells.table.columns]
        keys += [("result", k) for k in range(self._cells.columnCount() - len(keys))]
        if keys != self._laid_out:
            for index, key in enumerate(keys):
                view.setColumnWidth(index, self._known.get(key) or self._first_width(index))
        self._laid_out = keys

    def _first_width(self, index: int) -> int:
        """Measuring every column of a wide table would hold the window."""
        if index < 40:
            return self._needed(index)
        return min(max(self._for_name(index), 80), _WIDEST) if index < 200 else 80

    def _for_name(self, index: int) -> int:
        """In a small window, long names would leave room for the figures of only one column."""
        return min(self._names.width_for(index), max(self._view.window().width() // 9, 110))

    def _needed(self, index: int) -> int:
        cells, top = self._cells, max(0, self._view.rowAt(0))
        starts = {top, cells.first_forecast_row, cells.data_rows}
        rows = {row for start in starts for row in range(start, cells.rowCount())[:30]}
        if len(values := cells.copyable(index, slice(_SEARCHED_ROWS)).values):
            rows.add(int(np.nan_to_num(np.abs(values)).argmax()))
        texts = {"00000", *(readable(cells.shown(row, index), cells.is_grouped(index)) for row in rows)}
        font = self._view.font()
        font.setBold(cells.column_at(index) is None and cells.first_forecast_row < cells.rowCount())
        needed = max(map(QFontMetrics(font).horizontalAdvance, texts)) + 12
        return min(max(needed, self._for_name(index)), _WIDEST)
