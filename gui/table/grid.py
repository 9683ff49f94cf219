"""The grid: a spreadsheet's keys, and a selection that is kept in step with the other views'."""

from __future__ import annotations

from itertools import chain

import numpy as np
from PySide6.QtCore import QEvent, QItemSelection, QItemSelectionModel, QModelIndex, QObject, Qt, Signal
from PySide6.QtGui import QGuiApplication, QInputMethodEvent, QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractItemDelegate, QHeaderView, QLineEdit, QStyledItemDelegate, QTableView, QWidget

from engine.data.clipboard.copy import Area
from engine.text.translation import _
from gui.state.selection import Selection
from gui.table.composition import Composition
from gui.table.headers import ColumnHeader, RowHeader, selected_ranges
from gui.table.model import TableModel
from gui.table.painting import paint_cells
from gui.table.pinned import PinnedColumns
from gui.table.widths import ColumnWidths
from gui.widgets.result_table import Index

_Key, _Modifier, _Flag = Qt.Key, Qt.KeyboardModifier, QItemSelectionModel.SelectionFlag
_ENTER = _Key.Key_Return, _Key.Key_Enter
_TAB = _Key.Key_Tab, _Key.Key_Backtab
_VERTICAL = _Key.Key_Up, _Key.Key_Down
_JUMPS = *_VERTICAL, _Key.Key_Home, _Key.Key_End
_MOST_RANGES = 100
"""Qt's selection is slow with many ranges. Beyond this, rows picked elsewhere are only tinted."""


class _Delegate(QStyledItemDelegate):
    def __init__(self, grid: Grid) -> None:
        super().__init__(grid)
        self._grid = grid

    def setEditorData(self, editor: QWidget, index: Index) -> None:
        """Only once: results that arrive meanwhile must not wipe out what is being typed."""
        if isinstance(editor, QLineEdit) and editor is not self._grid.editor:
            self._grid.editor, self._grid.composition = editor, Composition(editor)
            editor.setAccessibleName(self._grid.cells.headerData(index.column(), Qt.Orientation.Horizontal))
            editor.setMaxLength(2**30)
            editor.setText(index.data(Qt.ItemDataRole.EditRole))
            self._grid.pinned.reveal(index.column())
            self._grid.place_pinned()

    def eventFilter(self, editor: QObject, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress and self._grid.ends_editing(event):
            self._grid.keyPressEvent(event)
            return True
        return super().eventFilter(editor, event)


class Grid(QTableView):
    row_wanted = Signal(bool)
    """The cursor has gone past the last row; true if that finished the typing of a cell."""

    def __init__(self, model: TableModel, selection: Selection, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.cells, self._selection = model, selection
        self.editor: QLineEdit | None = None
        self.composition: Composition | None = None
        self._typed_over = self._syncing = False
        self._line_start: int | None = None
        self._anchor = 0
        self._before = model.table.row_ids, 0, 0
        """The row ids and the cursor's row and column, while rows or columns change."""
        self.names = ColumnHeader(model, self)
        self.widths = ColumnWidths(self, model, self.names)
        self.pinned = PinnedColumns(self, model, self.names)
        self.setObjectName("data_table")
        self.setAccessibleName(_("Data table"))
        self.setHorizontalHeader(self.names)
        self.setVerticalHeader(RowHeader(model, self))
        self.setModel(model)
        for strip in self.pinned.strips:
            strip.raise_()
        self.setFrameShape(self.Shape.NoFrame)
        self.setItemDelegate(_Delegate(self))
        self.setWordWrap(False)
        self.setHorizontalScrollMode(self.ScrollMode.ScrollPerPixel)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.setTabKeyNavigation(False)
        for header in (self.names, self.verticalHeader()):
            header.sectionPressed.disconnect()
            header.sectionEntered.disconnect()
            header.sectionPressed.connect(lambda index, header=header: self._pick(header, index))
            header.sectionEntered.connect(lambda index, header=header: self._pick(header, index, dragged=True))
        self.selectionModel().selectionChanged.connect(self._share_selection)
        selection.changed.connect(self._show_selection)
        model.reshaping.connect(self._before_reshaping)
        model.reshaped.connect(self._after_reshaping)
        model.dataChanged.connect(self._refresh)
        self.reset_layout()

    def reset_layout(self) -> None:
        self.widths.reset_layout()
        self.selectionModel().clear()
        self.selectionModel().setCurrentIndex(self.cells.index(0, 0), _Flag.NoUpdate)
        self.scrollTo(self.cells.index(0, 0))
        self.pinned.reveal(0)

    @property
    def cursor_column(self) -> int:
        return max(0, self.currentIndex().column())

    @property
    def top_row(self) -> int:
        return max(0, self.rowAt(0))

    def areas(self) -> list[Area]:
        """The selected blocks; failing those, the rows picked in another view, or else the cursor's cell."""
        ranges, here = selected_ranges(self.selectionModel()), self.currentIndex()
        if ranges:
            return [Area(np.arange(r.top(), r.bottom() + 1), range(r.left(), r.right() + 1)) for r in ranges]
        if len(self._selection.rows):
            return [Area(self._selection.rows, range(self.cells.columnCount()))]
        return [Area(np.array([here.row()]), [here.column()])] if here.isValid() else []

    def go_to(self, row: int, column: int) -> None:
        self.commit_editing()
        index = self.cells.index(row, column)
        self.selectionModel().setCurrentIndex(index, _Flag.ClearAndSelect)
        self.scrollTo(index)

    def select_column_for_menu(self, index: int) -> None:
        """Put the cursor in a column, and select that unless it is one of several that are selected whole."""
        if any(index in area.columns and len(area.rows) == self.cells.rowCount() for area in self.areas()):
            self.selectionModel().setCurrentIndex(self.cells.index(self.top_row, index), _Flag.NoUpdate)
        else:
            self._pick(self.names, index)

    def select_row_for_menu(self, row: int) -> None:
        """Select a row, unless it is one of several that are selected whole."""
        if not any(row in area.rows and len(area.columns) == self.cells.columnCount() for area in self.areas()):
            self._pick(self.verticalHeader(), row)

    def place_pinned(self) -> None:
        self.pinned.place(editing=self.editor is not None)

    def commit_editing(self) -> None:
        if self.composition:
            self.composition.confirm()
        if editor := self.editor:
            self.commitData(editor)
            self.closeEditor(editor, QAbstractItemDelegate.EndEditHint.NoHint)

    def inputMethodEvent(self, event: QInputMethodEvent) -> None:
        """Qt leaves the focus here until the first composition in a cell ends, and passes that on to the editor."""
        was_editing = self.editor is not None
        cancelled = self.composition and self.composition.text and not (event.preeditString() or event.commitString())
        super().inputMethodEvent(event)
        if self.editor and not was_editing:
            self._typed_over = True
        elif self.editor and cancelled:
            self.editor.setText(self.currentIndex().data(Qt.ItemDataRole.EditRole))
            self.editor.selectAll()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.commit_editing()
        super().mousePressEvent(event)

    def ends_editing(self, event: QKeyEvent) -> bool:
        """Whether a key ends the typing of a cell. Left and Right do unless the old text is being corrected."""
        sideways = event.key() in (_Key.Key_Left, _Key.Key_Right) and not event.modifiers() & ~_Modifier.KeypadModifier
        return event.key() in (*_ENTER, *_TAB, *_VERTICAL) or (sideways and self._typed_over)

    def closeEditor(self, editor: QWidget, hint: QAbstractItemDelegate.EndEditHint) -> None:
        if self.composition:
            self.composition.discard()
        self.editor, self.composition, self._typed_over = None, None, False
        super().closeEditor(editor, hint)
        self.place_pinned()

    def currentChanged(self, current: Index, previous: Index) -> None:
        self._line_start = None
        self.place_pinned()
        super().currentChanged(current, previous)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress and event.key() in _TAB:
            self.keyPressEvent(event)
            return True
        if event.type() == QEvent.Type.PaletteChange:
            self.cells.restyle()
        return super().event(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self.viewport()) as painter:
            paint_cells(painter, self, self.cells, event.rect(), self.names.uncovered)

    def updateGeometries(self) -> None:
        super().updateGeometries()
        self.place_pinned()

    def scrollContentsBy(self, dx: int, dy: int) -> None:
        super().scrollContentsBy(dx, dy)
        self.place_pinned()
        if dx:
            self.pinned.redraw_edges()

    def scrollTo(self, index: Index, hint: QTableView.ScrollHint = QTableView.ScrollHint.EnsureVisible) -> None:
        across = self.horizontalScrollBar().value()
        super().scrollTo(index, hint)
        if self.pinned.holds(index.column()) and not self.editor:
            self.horizontalScrollBar().setValue(across)
        elif index.isValid():
            self.pinned.reveal(index.column())

    def keyboardSearch(self, search: str) -> None:
        """A key typed on a result does nothing. Qt would look through every row for a cell that starts with it."""

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, was_editing, table = event.key(), self.editor is not None, self.cells.table
        if self.ends_editing(event):
            self.commit_editing()
        typed, here = self.cells.table is not table, self.currentIndex()
        back = key == _Key.Key_Backtab or bool(event.modifiers() & _Modifier.ShiftModifier)
        if key in _TAB:
            leaves = event.modifiers() & _Modifier.ControlModifier or not here.isValid()
            if (leaves or not self._tab(here, back, typed)) and not was_editing:
                self.focusNextPrevChild(not back)
        elif key in _ENTER and back:
            self.go_to(max(0, here.row() - 1), here.column())
        elif key in _ENTER or (key == _Key.Key_Down and not event.modifiers() & ~_Modifier.KeypadModifier):
            self._go_down(here.row(), self._line_start if key in _ENTER else None, typed)
        elif key in _JUMPS and back and event.modifiers() & _Modifier.ControlModifier:
            self._select_to_edge(key)
        elif key in _VERTICAL and event.modifiers() == _Modifier.ControlModifier:
            self.go_to(0 if key == _Key.Key_Up else self.cells.rowCount() - 1, self.cursor_column)
        else:
            super().keyPressEvent(event)
            self._typed_over = self.editor is not None and key != _Key.Key_F2
            if key in (_Key.Key_Home, _Key.Key_End):
                self.pinned.reveal(self.cursor_column)

    def _select_to_edge(self, key: int) -> None:
        """From the selected block to the first or last row; with Home or End, to that corner."""
        if areas := self.areas():
            (rows, columns), cell = (areas[-1].rows, areas[-1].columns), self.cells.index
            upward = key in (_Key.Key_Up, _Key.Key_Home)
            top, bottom = (0, int(rows[-1])) if upward else (int(rows[0]), self.cells.rowCount() - 1)
            left = 0 if key == _Key.Key_Home else columns[0]
            right = self.cells.columnCount() - 1 if key == _Key.Key_End else columns[-1]
            self.selectionModel().select(QItemSelection(cell(top, left), cell(bottom, right)), _Flag.ClearAndSelect)
            self.scrollTo(cell(top if upward else bottom, self.cursor_column))

    def _tab(self, here: QModelIndex, back: bool, typed: bool) -> bool:
        """Go to the next cell that can be typed in, if there is one."""
        row, column, start = here.row(), here.column(), self._line_start
        stops = [index for index, data in enumerate(self.cells.table.columns) if not data.formula]
        if ahead := [stop for stop in stops if (stop < column if back else stop > column)]:
            self.go_to(row, ahead[-1 if back else 0])
            self._line_start = column if start is None else start
        elif stops and back and row:
            self.go_to(row - 1, stops[-1])
        elif stops and not back and (typed or row + 1 < self.cells.rowCount()):
            self._go_down(row, stops[0], typed)
        return self.currentIndex() != here

    def _go_down(self, row: int, column: int | None, typed: bool) -> None:
        column = self.cursor_column if column is None else column
        if row + 1 == self.cells.rowCount() == self.cells.data_rows and (row < 0 or not self.cells.is_blank(row)):
            self.row_wanted.emit(typed)
        self.go_to(min(row + 1, self.cells.rowCount() - 1), column)

    def _pick(self, header: QHeaderView, index: int, dragged: bool = False) -> None:
        """Select a whole row or column. Qt's own way of adding one to the selection visits every selected cell."""
        keys, selection_model, cell = QGuiApplication.keyboardModifiers(), self.selectionModel(), self.cells.index
        self.commit_editing()
        extends, adds = dragged or keys & _Modifier.ShiftModifier, keys & _Modifier.ControlModifier
        if not extends:
            self._anchor = index
        first, last = sorted((index, min(self._anchor, header.count() - 1)))
        if header is self.names:
            here = cell(self.top_row, index)
            block = QItemSelection(cell(0, first), cell(self.cells.rowCount() - 1, last))
        else:
            here = cell(index, max(0, self.columnAt(0)))
            block = QItemSelection(cell(first, 0), cell(last, self.cells.columnCount() - 1))
        selection_model.setCurrentIndex(here, _Flag.NoUpdate)
        selection_model.select(
            block, (_Flag.ToggleCurrent if extends else _Flag.Toggle) if adds else _Flag.ClearAndSelect
        )

    def _share_selection(self) -> None:
        if not self._syncing:
            chosen = np.zeros(len(self.cells.table), bool)
            for part in selected_ranges(self.selectionModel()):
                picks_column = part.height() == len(chosen) > 1 and part.width() < self.cells.columnCount()
                chosen[part.top() : part.bottom() + 1] |= not picks_column
            self._syncing = True
            self._selection.select(np.flatnonzero(chosen))
            self._syncing = False
            self._refresh()

    def _show_selection(self, scroll: bool = True) -> None:
        if self._syncing:
            return
        if scroll and len(self._selection.rows):
            self.commit_editing()
        rows, blocks, last = self._selection.rows, QItemSelection(), self.cells.columnCount() - 1
        breaks = np.flatnonzero(np.diff(rows) > 1)
        if len(rows) and len(breaks) < _MOST_RANGES:
            for top, bottom in zip(chain(rows[:1], rows[breaks + 1]), chain(rows[breaks], rows[-1:]), strict=True):
                blocks.select(self.cells.index(int(top), 0), self.cells.index(int(bottom), last))
        self._syncing = True
        self.selectionModel().select(blocks, _Flag.ClearAndSelect)
        self._syncing = False
        if scroll and len(rows):
            first = self.cells.index(int(rows[0]), self.cursor_column)
            self.selectionModel().setCurrentIndex(first, _Flag.NoUpdate)
            self.scrollTo(first)
        self._refresh()

    def _before_reshaping(self) -> None:
        if self.editor:  # Its cell may be another one now.
            self.closeEditor(self.editor, QAbstractItemDelegate.EndEditHint.NoHint)
        self._syncing = True
        self._before = self.cells.table.row_ids, self.currentIndex().row(), self.currentIndex().column()

    def _after_reshaping(self) -> None:
        (old_ids, row, column), ids, model = self._before, self.cells.table.row_ids, self.cells
        self.widths.fit()
        here = model.index(min(max(row, 0), model.rowCount() - 1), min(max(column, 0), model.columnCount() - 1))
        self.selectionModel().setCurrentIndex(here, _Flag.NoUpdate)
        self._syncing = False
        shared = min(len(old_ids), len(ids))
        if len(self._selection.rows) > 1 and not np.array_equal(old_ids[:shared], ids[:shared]):
            self._show_selection(scroll=False)
        else:
            self._share_selection()
        self.updateGeometries()

    def _refresh(self) -> None:
        self.place_pinned()
        for widget in (self, self.names, self.verticalHeader()):
            widget.viewport().update()
