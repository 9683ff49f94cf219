"""What the menus do to the selected cells, rows and columns."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import partial

import numpy as np
from PySide6.QtWidgets import QInputDialog

from engine.arrays import Ints
from engine.data.clipboard.copy import Area
from engine.data.column import Column, Kind
from engine.data.computed_columns import dependents
from engine.data.formula.syntax import inputs
from engine.data.parse.choices import parse_code
from engine.data.parse.marked_cells import codes_text, split_codes, with_codes
from engine.data.table import Table
from engine.project import cell_edits, reshape_edits, shape_edits
from engine.project.edits import DeleteColumn, DeleteRows, Edit, ReplaceColumn, SetExcluded, Together
from engine.project.future_edits import with_future_rows
from engine.text.format import listing, quoted
from engine.text.translation import _
from gui.table.editor import Editor
from gui.table.grid import Grid


class Commands:
    def __init__(self, grid: Grid, editor: Editor) -> None:
        self._grid, self._editor = grid, editor
        self._typing = object()
        grid.cells.typed.connect(self._type)
        grid.row_wanted.connect(self._go_past_the_end)

    @property
    def column(self) -> Column | None:
        """The column under the cursor; None for a result column."""
        self._grid.commit_editing()
        shown = self._grid.cells.column_at(self._grid.cursor_column)
        return None if shown is None else self._editor.document.table.column(shown.id)

    def clear(self) -> None:
        self.clearing()()

    def clearing(self) -> Callable[[], None]:
        """Clears the cells that are selected now, even if the selection has moved on by then."""
        areas, seen, end = self._data_areas(), self._grid.cells.table, self._grid.cells.data_rows
        areas = [Area(area.rows[area.rows < end], area.columns) for area in areas]

        def clear() -> None:
            if self._grid.cells.table is seen:
                self._editor.change(_("Clear"), lambda table: cell_edits.clear(table, areas))

        return clear

    def fill_down(self) -> None:
        areas = self._data_areas()
        self._editor.enter(_("Fill Down"), lambda table: cell_edits.fill_down(table, areas))

    def fill_blanks(self) -> None:
        """In whole columns, so that Reload can repeat it."""
        ids = {column.id for column in self._columns()}
        self._editor.change(_("Fill Blanks"), lambda table: reshape_edits.fill_blanks(table, ids))

    def add_row(self) -> None:
        self._grid.commit_editing()
        self._append_row(False)
        self._grid.go_to(self._grid.cells.data_rows - 1, 0)
        self._grid.setFocus()

    def keep_row(self, values: Mapping[int, float | str]) -> None:
        def show() -> None:
            self._grid.go_to(self._grid.cells.data_rows - 1, 0)

        self._editor.change(_("Add Row"), lambda table: cell_edits.append_row(table, values), show)

    def insert_rows(self) -> None:
        rows, end = self._rows(), self._grid.cells.data_rows
        at, number = (int(rows[0]), len(rows)) if len(rows) else (min(max(self._grid.currentIndex().row(), 0), end), 1)
        number = 1 if number == end else number
        self._editor.change(_("Insert Rows"), lambda table: shape_edits.add_rows(table, at, number))

    def delete_rows(self) -> None:
        if len(rows := self._rows()):
            column = self._grid.currentIndex().column()

            def stay() -> None:
                self._grid.go_to(min(int(rows[0]), self._grid.cells.rowCount() - 1), column)

            self._editor.change(_("Delete Rows"), lambda _table: DeleteRows(rows), stay)

    def exclude(self) -> None:
        """Exclude the selected rows or, if all are excluded, include them again."""
        if len(rows := self._rows()):
            exclude = not self._grid.cells.table.excluded[rows].all()
            label = _("Exclude Rows") if exclude else _("Include Rows")
            self._editor.change(label, lambda _table: SetExcluded(rows, exclude), cells=0)

    def include_all(self) -> None:
        if len(rows := np.flatnonzero(self._grid.cells.table.excluded)):
            self._editor.change(_("Include Rows"), lambda _table: SetExcluded(rows, False), cells=0)

    def add_column(self, at: int, then: Callable[[], object]) -> None:
        def visit() -> None:
            self._grid.go_to(self._grid.top_row, at)
            then()

        self._extend(_("Add Column"), lambda table: shape_edits.add_column(table, at), visit)

    def compute(self, column: Column | None, name: str, formula: str, then: Callable[[], object]) -> None:
        self._extend(_("Formula"), lambda table: shape_edits.compute(table, column, name, formula), then)

    def delete_columns(self) -> None:
        gone, table = self._columns(), self._editor.document.table
        names = {column.name for column in gone}
        kept = sorted({reader.name for name in names for reader in dependents(table, name)} - names)
        notes = []
        if kept:
            notes.append(_("No longer computed, with the values kept: {names}.").format(names=listing(quoted(kept))))
        if names & inputs(table.filter):
            notes.append(_("The filter is gone; the rows that it set aside stay excluded."))
        edit = Together(tuple(DeleteColumn(column.id) for column in gone))
        self._editor.change(
            _("Delete Columns"), lambda _table: edit, lambda: self._editor.message_raised.emit(" ".join(notes), False)
        )

    def sort(self, descending: bool) -> None:
        self._grid.commit_editing()
        column = self._grid.cells.copyable(self._grid.cursor_column).head(self._grid.cells.data_rows)
        self._editor.change(_("Sort"), lambda _table: shape_edits.sort(column, descending))

    def retype(self, kind: Kind) -> None:
        if (column := self.column) is not None and not column.formula:
            self._editor.change(_("Change Type"), lambda _table: shape_edits.retype(column, kind))

    def name_missing_codes(self) -> None:
        if (column := self.column) is None or column.kind != "number" or column.formula:
            return

        def change(text: str) -> None:
            def edit(table: Table) -> Edit:
                codes, now = list(map(parse_code, split_codes(text))), table.find(column.id)
                return Together(()) if now is None else ReplaceColumn(with_codes(now, codes))

            self._editor.change(_("Missing-Value Codes"), edit)

        dialog = QInputDialog(self._grid)
        dialog.setWindowTitle(_("Missing-Value Codes"))
        dialog.setLabelText(
            _("Numbers that mean “missing” in this column, with spaces between.\nAny other is a value.")
        )
        dialog.setTextValue(codes_text(column))
        dialog.setOkButtonText(_("Apply"))
        dialog.setCancelButtonText(_("Cancel"))
        dialog.textValueSelected.connect(change)
        dialog.finished.connect(dialog.deleteLater)
        dialog.open()

    def _extend(self, label: str, make: Callable[[Table], Edit], then: Callable[[], object]) -> None:
        self._grid.commit_editing()
        project = self._editor.document.project
        self._editor.change(label, lambda table: shape_edits.keeping_model(project, make(table)), then)

    def _type(self, row: int, index: int, text: str) -> None:
        self._typing = object()
        document = self._editor.document
        table, shown = document.table, self._grid.cells.table
        apply = partial(document.apply, label=_("Typing"), gesture=self._typing)
        if row < len(table):
            apply(cell_edits.type_cell(table.columns[index], row, text))
        else:
            edit = with_future_rows(table, shown, cell_edits.type_cell(shown.columns[index], row, text), document.spec)
            # Tried first, as it may be refused.
            self._editor.run(partial(edit.apply, document.project), lambda _done: apply(edit), cells=0)
        self._grid.widths.widen(index)

    def _go_past_the_end(self, with_typing: bool) -> None:
        """A forecast of so many periods ends with its last."""
        if not self._editor.document.spec.periods:
            self._append_row(with_typing)

    def _append_row(self, with_typing: bool) -> None:
        """A row that Enter adds after typing is undone with that typing."""
        table = self._editor.document.table
        edit = shape_edits.add_rows(table, len(table))
        self._editor.change_and_wait(_("Add Row"), edit, self._typing if with_typing else None)

    def _columns(self) -> list[Column]:
        """The selected columns, or else the one under the cursor."""
        if indexes := {index for area in self._data_areas() for index in area.columns}:
            return [self._editor.document.table.columns[index] for index in indexes]
        return [] if (column := self.column) is None else [column]

    def _rows(self) -> Ints:
        """The selected rows of the data. A future row is not one."""
        self._grid.commit_editing()
        chosen = np.zeros(self._grid.cells.rowCount(), bool)
        for area in self._grid.areas():
            chosen[area.rows] = True
        return np.flatnonzero(chosen[: self._grid.cells.data_rows])

    def _data_areas(self) -> list[Area]:
        self._grid.commit_editing()
        width = len(self._grid.cells.table.columns)
        return [Area(area.rows, [index for index in area.columns if index < width]) for area in self._grid.areas()]
