"""The table with its bars and its buttons."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

import numpy as np
from PySide6.QtCore import QItemSelectionModel, QSize, Signal
from PySide6.QtGui import QAction, QColor, QPalette
from PySide6.QtWidgets import QHBoxLayout, QLabel, QVBoxLayout, QWidget

from engine.data.column import Column
from engine.data.computed_columns import formula_error
from engine.data.search import find
from engine.model.spec import ModelSpec
from engine.project import shape_edits
from engine.text.translation import _
from gui.state.selection import Selection
from gui.state.session import Session
from gui.table.actions import Actions
from gui.table.bars import EntryBar, example_filter, example_formula
from gui.table.clipboard import Clipboard
from gui.table.commands import Commands
from gui.table.editor import Editor
from gui.table.grid import Grid
from gui.table.model import TableModel
from gui.table.renaming import NameEditor
from gui.theme import colours
from gui.widgets.controls import flat_button, label
from gui.widgets.throttle import StepRunner


class TablePanel(QWidget):
    future_shown = Signal()
    """It has scrolled to the forecasts, whose limits need room."""
    table_pasted = Signal()
    """The clipboard holds a table of its own, to be opened in place of the sample."""

    def __init__(self, session: Session, selection: Selection) -> None:
        super().__init__()
        self._session, self._document = session, session.document
        self._spec: ModelSpec | None = None
        self.model = TableModel(session, selection, self)
        self.view = Grid(self.model, selection, self)
        self._editor = Editor(self._document, self)
        self.lane = self._editor.lane
        self._commands = Commands(self.view, self._editor)
        self.find_bar = EntryBar(_("Find"), _("Next"), _("Close"), (_("Text to find"), ""))
        self.filter_bar = EntryBar(_("Use rows where"), _("Apply"), _("Remove the filter"), (_("Filter"), ""))
        self.formula_bar = EntryBar("=", _("Apply"), _("Close"), (_("Column name"), _("name")), (_("Formula"), ""))
        self.notice = label()
        self.notice.setMargin(4)
        self.name_editor = NameEditor(self.view, self._editor)
        self._excluded_count = QLabel(margin=4)
        self._computing: int | None = None
        self._filter = ""
        self._actions = Actions(
            self,
            self.view,
            self._commands,
            Clipboard(self.view, self._editor, self.table_pasted.emit),
            self.name_editor,
            open_find=self.find_bar.open,
            open_filter=self._open_filter,
            open_formula=self._open_formula,
        )
        self.edit_actions, self.data_actions = self._actions.edit_menu, self._actions.data_menu
        self.row_actions = self._actions.row_menu
        self._lay_out()

        self._editor.message_raised.connect(self._show_notice)
        self._editor.about_to_change.connect(self.view.commit_editing)
        self._document.replaced.connect(self._close_bars)
        self._document.changed.connect(self._follow_table)
        for signal in (session.analysed, session.hiding_changed):
            signal.connect(self._follow_results)
        session.what_if.row_asked.connect(self._commands.keep_row)
        self.view.names.sectionDoubleClicked.connect(self.name_editor.start)
        self.find_bar.entered.connect(self._find)
        self.filter_bar.entered.connect(lambda: self._set_filter(self.filter_bar.field.text()))
        self.formula_bar.entered.connect(self._compute)
        self.filter_bar.closed.connect(lambda: self._set_filter(""))
        self.filter_bar.dismissed.connect(self._leave_filter)
        for bar in (self.find_bar, self.formula_bar):
            bar.closed.connect(partial(self._hide_bar, bar))
            bar.dismissed.connect(partial(self._hide_bar, bar))
        self._steps = StepRunner(self)
        self._fresh = False
        self._follow_table()

    def focus_first_cell(self) -> None:
        self.view.setFocus()
        self.view.selectionModel().setCurrentIndex(self.model.index(0, 0), QItemSelectionModel.SelectionFlag.NoUpdate)

    def wanted_width(self) -> int:
        analysis, names = self._session.snapshot.current, self.view.names
        spare = names.sectionSize(names.count() - 1) if analysis and analysis.series else 0  # The residual is left out.
        return names.length() - spare + self._margins()

    def least_width(self) -> int:
        """For the data's columns and the first result."""
        return self._margins() + self.view.names.sectionPosition(len(self.model.table.columns) + 1)

    def _margins(self) -> int:
        bars = self.view.verticalHeader().sizeHint().width() + self.view.verticalScrollBar().sizeHint().width()
        return bars + 2 * self.view.frameWidth()

    def commit_editing(self) -> None:
        """Put what is being typed into the document."""
        self.view.commit_editing()
        self.name_editor.finish()

    def take_over_undo(self, undo: QAction, redo: QAction) -> None:
        """Take the history's actions over, so that a long step is worked out in the background."""
        for action, back in ((undo, True), (redo, False)):
            action.triggered.disconnect()
            action.triggered.connect(lambda _checked=False, back=back: self._editor.step(back))

    def sizeHint(self) -> QSize:
        return QSize(380, 640)

    def _lay_out(self) -> None:
        foot = QHBoxLayout()
        actions = self._actions
        buttons = {_("+ row"): actions.add_row, _("+ column"): actions.add_column, _("+ formula"): actions.add_computed}
        for text, action in buttons.items():
            button = flat_button(text, action.toolTip())
            button.clicked.connect(action.trigger)
            foot.addWidget(button)
        foot.addStretch()
        foot.addWidget(self._excluded_count)
        stack = QVBoxLayout(self)
        stack.setContentsMargins(0, 0, 0, 0)
        stack.setSpacing(0)
        for widget in (self.find_bar, self.filter_bar, self.formula_bar, self.notice):
            stack.addWidget(widget)
        stack.addWidget(self.view, 1)
        stack.addLayout(foot)
        self.setFocusProxy(self.view)

    def _show_notice(self, text: str, failure: bool = False) -> None:
        palette = self.notice.palette()
        palette.setColor(QPalette.ColorRole.WindowText, QColor(colours().error if failure else colours().muted))
        self.notice.setPalette(palette)
        self.notice.setText(text[:600])
        self.notice.setVisible(bool(text))

    def _follow_table(self) -> None:
        table = self.model.table
        if self._fresh:
            self._fresh = False
            self.view.reset_layout()
        if table.filter != self._filter:
            self._filter = table.filter
            self.filter_bar.field.setText(table.filter)
            self.filter_bar.setVisible(bool(table.filter))
        formulas = {_("Filter"): table.filter} | {column.name: column.formula for column in table.columns}
        errors = (
            f"{name}: {why}" for name, formula in formulas.items() if formula and (why := formula_error(table, formula))
        )
        self._show_notice(next(errors, ""), True)
        self._actions.follow_cursor()

    def _follow_results(self) -> None:
        table = self._document.table
        excluded = len(table) - np.count_nonzero(table.included)
        counts = (_("{count:,} excluded"), excluded), (_("{count:,} held out"), np.count_nonzero(table.held_out))
        self._excluded_count.setText(" · ".join(text.format(count=count) for text, count in counts if count))
        self.view.widths.fit()
        self._reveal_future()
        grouped = filter(self.model.is_grouped, range(len(table.columns)))
        self.view.widths.widen(*grouped, *range(len(table.columns), self.model.columnCount()))

    def _reveal_future(self) -> None:
        """For a new model over time, scroll to the future rows and put the cursor in the first cell to fill in."""
        if not (analysis := self._session.snapshot.current):
            return
        series, is_new, self._spec = analysis.series, self._document.spec != self._spec, self._document.spec
        in_use = self.view.editor or (self.view.hasFocus() and self.view.currentIndex().row() > 0)
        if series and is_new and len(series.future) and not in_use:
            table, features = analysis.table, map(analysis.table.column, analysis.spec.feature_columns)
            blanks = [
                (row, table.index_of(feature.id))
                for feature in features
                for row in series.future[~feature.filled[series.future]][:1]
                if feature is not analysis.target
            ]
            row, column = min(blanks, default=(series.future[0], 0))
            self.view.widths.widen()
            self.view.selectionModel().setCurrentIndex(
                self.model.index(int(row), column), QItemSelectionModel.SelectionFlag.NoUpdate
            )
            self._steps.start(self._centre_cursor())

    def _centre_cursor(self) -> Iterator[None]:
        yield  # A new window has yet to be laid out, and a new chart to be painted.
        self.view.scrollTo(self.view.currentIndex(), Grid.ScrollHint.PositionAtCenter)
        self.view.horizontalScrollBar().setValue(0)  # Centring it sideways would cover the dates.
        self.view.scrollTo(self.view.currentIndex())
        self.future_shown.emit()

    def _close_bars(self) -> None:
        self._fresh, self._filter, self._spec = True, "", None
        self.name_editor.abandon()
        for widget in (self.formula_bar, self.filter_bar):
            widget.hide()
        self.filter_bar.field.clear()

    def _hide_bar(self, bar: EntryBar) -> None:
        self.view.setFocus()
        bar.hide()
        self._show_notice("")

    def _open_filter(self) -> None:
        self.filter_bar.field.setPlaceholderText(example_filter(self._document.table))
        self.filter_bar.open()

    def _open_formula(self, column: Column | None) -> None:
        self.formula_bar.field.setPlaceholderText(example_formula(self._document.table))
        self._computing = None if column is None else column.id
        self.formula_bar.fields[0].setText("" if column is None else column.name)
        self.formula_bar.field.setText("" if column is None else column.formula)
        self.formula_bar.open()

    def _compute(self) -> None:
        column = self._document.table.find(self._computing)
        name, formula = (field.text() for field in self.formula_bar.fields)

        def visit() -> None:
            table = self.model.table
            self._hide_bar(self.formula_bar)
            index = len(table.columns) - 1 if column is None else table.index_of(column.id)
            self.view.widths.widen(index)
            self.view.go_to(self.view.top_row, index)

        self._commands.compute(column, name.strip(), formula, visit)

    def _set_filter(self, condition: str) -> None:
        then = self.view.setFocus if condition.strip() else partial(self._hide_bar, self.filter_bar)
        if condition == self.model.table.filter:
            then()
        else:
            self._editor.change(_("Filter"), lambda table: shape_edits.keep_only(table, condition), then, 0)

    def _leave_filter(self) -> None:
        """Escape keeps the filter that is in force, and that stays in view."""
        self._hide_bar(self.filter_bar)
        self.filter_bar.field.setText(self._filter)
        self.filter_bar.setVisible(bool(self._filter))

    def _find(self, backwards: bool) -> None:
        text, table, here = self.find_bar.field.text(), self.model.table, self.view.currentIndex()
        start = here.row(), min(here.column(), len(table.columns) - 1)

        def visit(place: tuple[int, int] | None) -> None:
            self._show_notice("" if place else _("No cell holds “{text}”.").format(text=text))
            if place and self.model.table.row_ids is table.row_ids:
                self.view.go_to(*place)

        if text:
            self._editor.run(lambda: find(table.columns, text, start, backwards), visit)
