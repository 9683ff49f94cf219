"""The table with its bars, its buttons and its menus."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from PySide6.QtCore import QItemSelectionModel, QPoint, QRect, QSize, Qt
from PySide6.QtGui import QAction, QColor, QKeySequence, QPalette
from PySide6.QtWidgets import QHBoxLayout, QLabel, QMenu, QVBoxLayout, QWidget

from engine.data import arrangement
from engine.data.column import Column, Kind
from engine.data.excerpt import find
from engine.data.expression_columns import fault
from engine.language import _
from gui.selection import Selection
from gui.session import Session
from gui.table.bars import Bar, NameEditor, flat_button
from gui.table.clipboard import Clipboard
from gui.table.commands import Commands
from gui.table.editor import Editor
from gui.table.grid import Grid
from gui.table.model import TableModel
from gui.theme import colours

Entries = list[QAction | None]
_Standard = QKeySequence.StandardKey


class TablePanel(QWidget):
    def __init__(self, session: Session, selection: Selection, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self._document = session.document
        self.model = TableModel(session, selection, self)
        self.view = Grid(self.model, selection, self)
        self._editor = Editor(self._document, self)
        self.lane = self._editor.lane
        self._commands, self._clipboard = Commands(self.view, self._editor), Clipboard(self.view, self._editor)
        self.find_bar = Bar(_("Find"), _("Next"), _("Close"), (_("Text to find"), ""))
        self.filter_bar = Bar(_("Use rows where"), _("Apply"), _("Remove the filter"), (_("Filter"), _("area > 50")))
        self.formula_bar = Bar(
            "=", _("Apply"), _("Close"), (_("Column name"), _("name")), (_("Formula"), _("price / area"))
        )
        self.notice = QLabel(wordWrap=True, textFormat=Qt.TextFormat.PlainText, margin=4)
        self.name_editor = NameEditor(self.view.names)
        self._tally = QLabel(margin=4)
        self._renaming: int | None = None
        self._computing: int | None = None
        self._filter = ""
        self._make_actions()
        self._lay_out()

        self._editor.said.connect(self._say)
        self._editor.about_to_change.connect(self.view.commit_editing)
        self._document.replaced.connect(self._close_bars)
        self._document.changed.connect(self._follow_table)
        session.analysed.connect(self._follow_results)
        self.view.names.sectionDoubleClicked.connect(self._start_renaming)
        self.view.doubleClicked.connect(self._open_own_formula)
        self.view.selectionModel().currentChanged.connect(self._follow_cursor)
        self.name_editor.editingFinished.connect(self._finish_renaming)
        self.find_bar.entered.connect(self._find)
        self.filter_bar.entered.connect(lambda: self._set_filter(self.filter_bar.field.text()))
        self.formula_bar.entered.connect(self._compute)
        self.filter_bar.closed.connect(lambda: self._set_filter(""))
        self.filter_bar.dismissed.connect(self._leave_filter)
        for bar in (self.find_bar, self.formula_bar):
            bar.closed.connect(partial(self._put_away, bar))
            bar.dismissed.connect(partial(self._put_away, bar))
        self._fresh = False
        self._follow_table()

    def focus_first_cell(self) -> None:
        self.view.setFocus()
        self.view.selectionModel().setCurrentIndex(self.model.index(0, 0), QItemSelectionModel.SelectionFlag.NoUpdate)

    def wanted_width(self) -> int:
        margins = self.view.verticalHeader().sizeHint().width() + self.view.verticalScrollBar().sizeHint().width()
        return self.view.names.length() + margins + 2 * self.view.frameWidth()

    def commit_editing(self) -> None:
        """Put what is being typed into the document."""
        self.view.commit_editing()
        self._finish_renaming()

    def carry_out(self, undo: QAction, redo: QAction) -> None:
        """Take the history's actions over, so that a long step is worked out in the background."""
        for action, back in ((undo, True), (redo, False)):
            action.triggered.disconnect()
            action.triggered.connect(lambda _checked=False, back=back: self._editor.step(back))

    def sizeHint(self) -> QSize:
        return QSize(380, 640)

    def _make_actions(self) -> None:
        do, act, board = self._commands, self._action, self._clipboard
        cells = [
            act(_("Cu&t"), lambda: board.copy(then=do.clearing()), _Standard.Cut),
            act(_("&Copy"), board.copy, _Standard.Copy),
            act(_("Copy with &Names"), lambda: board.copy(names=True), "Ctrl+Shift+C"),
            act(_("&Paste"), board.paste, _Standard.Paste),
            act(_("C&lear"), do.clear, "Del", "Backspace"),
            act(_("Fill &Down"), do.fill_down, "Ctrl+D"),
        ]
        select_all = act(_("Select &All"), self.view.selectAll, _Standard.SelectAll)
        search = act(_("&Find…"), self.find_bar.open, _Standard.Find, anywhere=True)
        self._add_row = act(_("&Add Row"), do.add_row, "Ctrl+Shift+Return", anywhere=True)
        rows = [
            act(_("&Insert Rows Above"), do.insert_rows, "Ctrl+I"),
            act(_("&Delete Rows"), do.delete_rows, "Ctrl+-"),
            act(_("E&xclude or Include Rows"), do.exclude, "Ctrl+K"),
            act(_("Include A&ll Rows"), do.include_all),
        ]
        self._add_column = act(_("Add &Column"), lambda: self._new_column(len(self.model.table.columns)))
        self._add_computed = act(_("Add Co&mputed Column…"), lambda: self._open_formula(None), "Ctrl+=", anywhere=True)
        self._edit_formula = act(_("Edit F&ormula…"), lambda: self._open_formula(do.column))
        kinds: dict[Kind, str] = {"number": _("&Number"), "date": _("&Date"), "text": _("&Text")}
        self._kinds = {kind: act(text, partial(do.retype, kind)) for kind, text in kinds.items()}
        self._types = QMenu(_("Column &Type"), self)
        for action in self._kinds.values():
            action.setCheckable(True)
            action.triggered.connect(self._follow_cursor)
            self._types.addAction(action)
        self._of_data = [
            act(_("&Rename Column"), lambda: self._start_renaming(self._cursor()), "Shift+F2"),
            act(_("Delete Colum&ns"), do.delete_columns),
        ]
        columns = [
            act(
                _("Insert Column &Before"), lambda: self._new_column(min(self._cursor(), len(self.model.table.columns)))
            ),
            *self._of_data,
            self._types.menuAction(),
            self._edit_formula,
        ]
        order = [act(_("&Sort Ascending"), lambda: do.sort(False)), act(_("Sort D&escending"), lambda: do.sort(True))]
        sift = act(_("&Filter Rows…"), self.filter_bar.open, "Ctrl+Shift+L", anywhere=True)
        self.edit_actions: Entries = [*cells, None, select_all, search]
        adding = [self._add_column, self._add_computed]
        self.data_actions: Entries = [self._add_row, *rows, None, *adding, *columns, None, *order, sift]
        menus: dict[QWidget, Entries] = {
            self.view: [*cells, None, *rows[:3], None, *order],
            self.view.verticalHeader(): [*cells[:2], cells[3], None, self._add_row, *rows],
            self.view.names: [*columns, None, *adding, None, *order, sift, None, *cells[1:4]],
        }
        for widget, entries in menus.items():
            widget.customContextMenuRequested.connect(partial(self._pop_up, widget, entries))

    def _action(self, text: str, slot: Callable[[], object], *keys: str | _Standard, anywhere: bool = False) -> QAction:
        """Its keys act only while the grid has the focus, unless `anywhere`: other fields need them too."""
        action = QAction(text, self)
        action.triggered.connect(lambda: slot())
        bound = [QKeySequence.keyBindings(key) if isinstance(key, _Standard) else [QKeySequence(key)] for key in keys]
        action.setShortcuts([sequence for sequences in bound for sequence in sequences])
        if not anywhere:
            action.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        self.view.addAction(action)
        return action

    def _lay_out(self) -> None:
        foot = QHBoxLayout()
        buttons = {_("+ row"): self._add_row, _("+ column"): self._add_column, _("+ formula"): self._add_computed}
        for text, action in buttons.items():
            button = flat_button(text, action.toolTip())
            button.clicked.connect(action.trigger)
            foot.addWidget(button)
        foot.addStretch()
        foot.addWidget(self._tally)
        stack = QVBoxLayout(self)
        stack.setContentsMargins(0, 0, 0, 0)
        stack.setSpacing(0)
        for widget in (self.find_bar, self.filter_bar, self.formula_bar, self.notice):
            stack.addWidget(widget)
        stack.addWidget(self.view, 1)
        stack.addLayout(foot)
        self.setFocusProxy(self.view)

    def _pop_up(self, widget: QWidget, entries: Sequence[QAction | None], point: QPoint) -> None:
        view = self.view
        if widget is view.names and (index := view.columnAt(point.x())) >= 0:
            view.aim_at_column(index)
        elif widget is view.verticalHeader() and (row := view.rowAt(point.y())) >= 0:
            view.aim_at_row(row)
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        for action in entries:
            menu.addAction(action) if action else menu.addSeparator()
        menu.popup((view.viewport() if widget is view else widget).mapToGlobal(point))

    def _cursor(self) -> int:
        return max(0, self.view.currentIndex().column())

    def _say(self, text: str, failure: bool = False) -> None:
        palette = self.notice.palette()
        palette.setColor(QPalette.ColorRole.WindowText, QColor(colours().error if failure else colours().muted))
        self.notice.setPalette(palette)
        self.notice.setText(text[:600])
        self.notice.setVisible(bool(text))

    def _follow_table(self) -> None:
        table = self.model.table
        if self._fresh:
            self._fresh = False
            self.view.start_afresh()
        if table.filter != self._filter:
            self._filter = table.filter
            self.filter_bar.field.setText(table.filter)
            self.filter_bar.setVisible(bool(table.filter))
        formulas = {_("Filter"): table.filter} | {column.name: column.formula for column in table.columns}
        faults = (f"{name}: {why}" for name, formula in formulas.items() if formula and (why := fault(table, formula)))
        self._say(next(faults, ""), True)
        self._follow_cursor()

    def _follow_results(self) -> None:
        table = self.model.table
        aside = len(table) - np.count_nonzero(table.active)
        self._tally.setText(_("{count:,} excluded").format(count=aside) if aside else "")
        self.view.fit_columns()
        self.view.widen(*range(len(table.columns), self.model.columnCount()))

    def _follow_cursor(self) -> None:
        column = self.model.column_at(self._cursor())
        for action in self._of_data:
            action.setEnabled(column is not None)
        self._edit_formula.setEnabled(column is not None and bool(column.formula))
        self._types.menuAction().setEnabled(column is not None and not column.formula)
        for kind, action in self._kinds.items():
            action.setChecked(column is not None and column.kind == kind)

    def _close_bars(self) -> None:
        self._renaming, self._fresh, self._filter = None, True, ""
        for widget in (self.name_editor, self.formula_bar, self.filter_bar):
            widget.hide()
        self.filter_bar.field.clear()

    def _put_away(self, bar: Bar) -> None:
        self.view.setFocus()
        bar.hide()
        self._say("")

    def _new_column(self, at: int) -> None:
        self._commands.add_column(at, lambda: self._start_renaming(at))

    def _start_renaming(self, index: int) -> None:
        self.commit_editing()
        if (column := self.model.column_at(index)) is not None:
            self._renaming, names = column.id, self.view.names
            self.view.scrollTo(self.model.index(max(0, self.view.rowAt(0)), index))
            width = max(names.sectionSize(index), 110)
            left = max(0, min(names.sectionViewportPosition(index), names.width() - width))
            self.name_editor.setGeometry(QRect(left, 0, width, names.height()))
            self.name_editor.setText(column.name)
            self.name_editor.selectAll()
            self.name_editor.show()
            self.name_editor.setFocus()

    def _finish_renaming(self) -> None:
        column, name = self._column(self._renaming), self.name_editor.text()
        self._renaming = None
        if self.name_editor.hasFocus():
            self.view.setFocus()
        self.name_editor.hide()
        if column is not None and self.name_editor.isModified() and name != column.name:
            self._editor.change(_("Rename Column"), lambda t: arrangement.rename(t, column, name), self.view.widen, 0)

    def _column(self, column_id: int | None) -> Column | None:
        return next((column for column in self.model.table.columns if column.id == column_id), None)

    def _open_own_formula(self) -> None:
        if self._edit_formula.isEnabled():
            self._edit_formula.trigger()

    def _open_formula(self, column: Column | None) -> None:
        self._computing = None if column is None else column.id
        self.formula_bar.fields[0].setText("" if column is None else column.name)
        self.formula_bar.field.setText("" if column is None else column.formula)
        self.formula_bar.open()

    def _compute(self) -> None:
        column, (name, formula) = self._column(self._computing), (field.text() for field in self.formula_bar.fields)

        def visit() -> None:
            table = self.model.table
            self._put_away(self.formula_bar)
            index = len(table.columns) - 1 if column is None else table.index_of(column.id)
            self.view.widen(index)
            self.view.go_to(max(0, self.view.rowAt(0)), index)

        self._commands.compute(column, name.strip(), formula, visit)

    def _set_filter(self, condition: str) -> None:
        then = self.view.setFocus if condition.strip() else partial(self._put_away, self.filter_bar)
        if condition == self.model.table.filter:
            then()
        else:
            self._editor.change(_("Filter"), lambda table: arrangement.keep_only(table, condition), then, 0)

    def _leave_filter(self) -> None:
        """Escape keeps the filter that is in force, and that stays in view."""
        self._put_away(self.filter_bar)
        self.filter_bar.field.setText(self._filter)
        self.filter_bar.setVisible(bool(self._filter))

    def _find(self, backwards: bool) -> None:
        text, table, here = self.find_bar.field.text(), self.model.table, self.view.currentIndex()
        start = here.row(), min(here.column(), len(table.columns) - 1)

        def visit(place: tuple[int, int] | None) -> None:
            self._say("" if place else _("No cell holds “{text}”.").format(text=text))
            if place and self.model.table.row_ids is table.row_ids:
                self.view.go_to(*place)

        if text:
            self._editor.run(lambda: find(table.columns, text, start, backwards), visit)
