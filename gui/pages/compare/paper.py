"""The pinned models side by side, to copy or save for a paper."""

from collections.abc import Callable

from PySide6.QtCore import QMimeData
from PySide6.QtGui import QGuiApplication, QPainter
from PySide6.QtWidgets import QMessageBox, QStyledItemDelegate, QStyleOptionViewItem

from engine.analysis.analysis import Analysis
from engine.model.spec import ModelSpec
from engine.output.paper.formats import as_latex, as_web_page, save_table
from engine.output.paper.table import PaperTable, pinned_table
from engine.output.table_formats import as_tabbed
from engine.problems import Refusal
from engine.project.edits import SetPinned
from engine.text.result_table import DecimalAligned
from engine.text.translation import _
from gui.pages.base import AnalysisView
from gui.pages.compare.hint import pinning_hint
from gui.panels.errors import ErrorControls
from gui.preferences import recent_folder
from gui.state.session import Session
from gui.widgets.controls import button, label, row_of
from gui.widgets.dialogs import ask_where
from gui.widgets.result_table import Index, ResultTableView


class _AtDecimalPoint(QStyledItemDelegate):
    def __init__(self, view: ResultTableView) -> None:
        super().__init__(view)
        self._tables = view.tables

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        cell, option = self._tables.table.rows[index.row()][index.column()], QStyleOptionViewItem(option)
        if isinstance(cell, DecimalAligned):
            option.rect = option.rect.adjusted(0, 0, -round(cell.margin(1, option.fontMetrics.horizontalAdvance)), 0)
        super().paint(painter, option, index)


class PaperPage(AnalysisView):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._shown = PaperTable((), (), (), ())
        self._pinned = self.document.project.pinned
        self.pin = button(_("Pin the Current Model"), self._pin)
        self.copy_word = button(_("Copy for Word"), self._copy_word)
        self.copy_latex = button(_("Copy as LaTeX"), self._copy_latex)
        self.save = button(_("Save…"), self._save)
        self.errors = ErrorControls(self.document)
        self.same_errors = button(_("Use for Every Model"), self._use_same_errors)
        self.table, self.notes = ResultTableView(_("Models side by side"), sortable=False), label(muted=True)
        self.remarks, self.hint = label(), label(muted=True)
        self.table.setAlternatingRowColors(False)
        self.table.setItemDelegate(_AtDecimalPoint(self.table))
        buttons = row_of(self.pin, self.copy_word, self.copy_latex, self.save)
        for widget in (buttons, row_of(self.errors, self.same_errors), self.table, self.notes, self.remarks, self.hint):
            self.body.addWidget(widget)
        self.document.changed.connect(self._follow_pins)

    def work(self, analysis: Analysis) -> Callable[[], PaperTable]:
        pinned = self._pinned
        return lambda: pinned_table(analysis, pinned)

    def present(self, result: PaperTable) -> None:
        self._shown = result
        self.table.show_table(result.as_result())
        self.notes.setText("\n".join(result.notes))
        self.remarks.setText("\n".join(result.remarks))
        self.remarks.setVisible(bool(result.remarks))
        self.hint.setText(pinning_hint(self.document.spec, self._pinned))
        self.pin.setEnabled(self.document.spec not in self._pinned)
        self.same_errors.setVisible(self._with_current_errors() != self._pinned)

    def _with_current_errors(self) -> tuple[ModelSpec, ...]:
        return tuple(dict.fromkeys(spec.with_errors_of(self.document.spec) for spec in self._pinned))

    def _use_same_errors(self) -> None:
        self.document.apply(SetPinned(self._with_current_errors()), _("Change model"))

    def _pin(self) -> None:
        self.document.apply(SetPinned((*self._pinned, self.document.spec)), _("Pin model"))

    def _follow_pins(self) -> None:
        if self._pinned != (pinned := self.document.project.pinned):
            self._pinned = pinned
            self.refresh()

    def _copy_word(self) -> None:
        content = QMimeData()
        content.setText(as_tabbed(self._shown.as_result()))
        content.setHtml(as_web_page(self._shown))
        QGuiApplication.clipboard().setMimeData(content)

    def _copy_latex(self) -> None:
        QGuiApplication.clipboard().setText(as_latex(self._shown))

    def _save(self) -> None:
        kinds = {_("Word document"): ".docx", "LaTeX": ".tex", _("Web page"): ".html"}
        if answer := ask_where(self, _("Export"), recent_folder() / _("models"), kinds):
            try:
                self.document.origin.check_export(answer[0], self.document.project.second)
                save_table(self._shown, answer[0])
            except Refusal as refusal:
                QMessageBox.warning(self, _("Export"), refusal.problem.message)
