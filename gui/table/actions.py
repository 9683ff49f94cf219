"""The table's keys and menus."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, QPoint, Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu, QWidget

from engine.data.column import Column, Kind
from engine.text.translation import _
from gui.table.clipboard import Clipboard
from gui.table.commands import Commands
from gui.table.grid import Grid
from gui.table.renaming import NameEditor
from gui.widgets.controls import MenuItem, action, pop_up

_Standard = QKeySequence.StandardKey


class Actions(QObject):
    def __init__(
        self,
        parent: QWidget,
        grid: Grid,
        do: Commands,
        clipboard: Clipboard,
        renamer: NameEditor,
        *,
        open_find: Callable[[], None],
        open_filter: Callable[[], None],
        open_formula: Callable[[Column | None], None],
    ) -> None:
        super().__init__(parent)
        self._parent, self._grid, self._commands, self._renamer = parent, grid, do, renamer
        act = self._action
        cells = [
            act(_("Cu&t"), lambda: clipboard.copy(then=do.clearing()), _Standard.Cut),
            act(_("&Copy"), clipboard.copy, _Standard.Copy),
            act(_("Copy with &Names"), lambda: clipboard.copy(names=True), "Ctrl+Shift+C"),
            act(_("&Paste"), clipboard.paste, _Standard.Paste),
            act(_("C&lear"), do.clear, "Del", "Backspace"),
            act(_("Fill &Down"), do.fill_down, "Ctrl+D"),
        ]
        select_all = act(_("Select &All"), grid.selectAll, _Standard.SelectAll)
        search = act(_("&Find…"), open_find, _Standard.Find, anywhere=True)
        self.add_row = act(_("&Add Row"), do.add_row, "Ctrl+Shift+Return", anywhere=True)
        rows = [
            act(_("&Insert Rows Above"), do.insert_rows, "Ctrl+I"),
            act(_("&Delete Rows"), do.delete_rows, "Ctrl+-"),
            act(_("E&xclude or Include Rows"), do.exclude, "Ctrl+K"),
            act(_("Include A&ll Rows"), do.include_all),
        ]
        self.add_column = act(_("Add &Column"), lambda: self._new_column(len(grid.cells.table.columns)))
        self.add_computed = act(_("Add Co&mputed Column…"), lambda: open_formula(None), "Ctrl+=", anywhere=True)
        self._edit_formula = act(_("Edit F&ormula…"), lambda: open_formula(do.column))
        kinds: dict[Kind, str] = {"number": _("&Number"), "date": _("&Date"), "text": _("&Text")}
        self._kinds = {kind: act(text, partial(do.retype, kind)) for kind, text in kinds.items()}
        self._types = QMenu(_("Column &Type"), parent)
        for each in self._kinds.values():
            each.setCheckable(True)
            each.triggered.connect(self.follow_cursor)
            self._types.addAction(each)
        self._codes = act(_("Missing-&Value Codes…"), do.name_missing_codes)
        self._codes.setObjectName("missing_codes")
        self._of_data = [
            act(_("&Rename Column"), lambda: renamer.start(grid.cursor_column), "Shift+F2"),
            act(_("Delete Colum&ns"), do.delete_columns),
        ]
        columns = [
            act(
                _("Insert Column &Before"),
                lambda: self._new_column(min(grid.cursor_column, len(grid.cells.table.columns))),
            ),
            *self._of_data,
            self._types.menuAction(),
            self._codes,
            self._edit_formula,
        ]
        order = [act(_("&Sort Ascending"), lambda: do.sort(False)), act(_("Sort D&escending"), lambda: do.sort(True))]
        filter_rows = act(_("&Filter Rows…"), open_filter, "Ctrl+Shift+L", anywhere=True)
        self.edit_menu: list[MenuItem] = [*cells, None, select_all, search]
        adding = [self.add_column, self.add_computed]
        fill = act(_("Fill Blan&ks from Above"), do.fill_blanks)
        self.data_menu: list[MenuItem] = [self.add_row, *rows, None, *adding, *columns, None, *order, filter_rows]
        self.data_menu += [None, fill]
        self.row_menu: list[MenuItem] = [*cells[:2], cells[3], None, self.add_row, *rows]
        menus: dict[QWidget, list[MenuItem]] = {
            grid: [*cells, None, *rows[:3], None, *order],
            grid.verticalHeader(): self.row_menu,
            grid.names: [*columns, fill, None, *adding, None, *order, filter_rows, None, *cells[1:4]],
        }
        for widget, entries in menus.items():
            widget.customContextMenuRequested.connect(partial(self._pop_up, widget, entries))
        grid.selectionModel().currentChanged.connect(self.follow_cursor)
        grid.doubleClicked.connect(self._open_own_formula)

    def follow_cursor(self) -> None:
        column = self._grid.cells.column_at(self._grid.cursor_column)
        for each in self._of_data:
            each.setEnabled(column is not None)
        self._edit_formula.setEnabled(column is not None and bool(column.formula))
        self._types.menuAction().setEnabled(column is not None and not column.formula)
        self._codes.setEnabled(column is not None and column.kind == "number" and not (column.formula or column.doubt))
        for kind, each in self._kinds.items():
            each.setChecked(column is not None and column.kind == kind)

    def _action(self, text: str, slot: Callable[[], object], *keys: str | _Standard, anywhere: bool = False) -> QAction:
        """Its keys act only while the grid has the focus, unless `anywhere`: other fields need them too."""
        made = action(self, text, slot)
        bound = [QKeySequence.keyBindings(key) if isinstance(key, _Standard) else [QKeySequence(key)] for key in keys]
        made.setShortcuts([sequence for sequences in bound for sequence in sequences])
        if not anywhere:
            made.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        self._grid.addAction(made)
        return made

    def _pop_up(self, widget: QWidget, entries: list[MenuItem], point: QPoint) -> None:
        view = self._grid
        if widget is view.names and (index := view.pinned.column_under(point.x())) >= 0:
            view.select_column_for_menu(index)
        elif widget is view.verticalHeader() and (row := view.rowAt(point.y())) >= 0:
            view.select_row_for_menu(row)
        pop_up(self._parent, entries, (view.viewport() if widget is view else widget).mapToGlobal(point))

    def _new_column(self, at: int) -> None:
        self._commands.add_column(at, lambda: self._renamer.start(at))

    def _open_own_formula(self) -> None:
        if self._edit_formula.isEnabled():
            self._edit_formula.trigger()
