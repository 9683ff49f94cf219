"""The commands that give a table one dated row for each period."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from engine.data.calendar.questions import Total
from engine.data.column import DateOrder
from engine.data.period_layout import LAYOUT_CODES, on_periods
from engine.data.read.notes import note
from engine.problems import Problem
from engine.project.edits import Edit
from engine.project.precomputed_edit import PrecomputedEdit
from engine.project.project import Project
from engine.project.reshape_edits import reshape, reshape_to_forecast
from engine.project.total_edits import total
from engine.text.translation import _
from gui.files.open import Opening
from gui.files.total_dialog import TotalDialog
from gui.state.document import Document
from gui.widgets.controls import action


class Reshaping(QObject):
    starting = Signal()
    """Whatever is being typed should be entered now."""
    reported = Signal(object)
    """The problems for the message bar, once the table is reshaped or that is undone."""

    def __init__(self, document: Document, opening: Opening, window: QWidget) -> None:
        super().__init__(window)
        self._document, self._opening, self._window = document, opening, window
        self.action = action(self, _("Res&hape into Dated Rows"), self._reshape, "", "reshape")
        self.total = action(self, _("Total by &Period…"), self._ask_for_totals, "", "total")
        self._steps = 0
        document.replaced.connect(self._enable)
        document.changed.connect(self._follow_table)
        document.total_requested.connect(self._total)
        self._enable()

    def offers(self, problems: Sequence[Problem]) -> dict[str, Callable[[], object]]:
        is_due = any(problem.code in LAYOUT_CODES for problem in problems)
        return {_("Reshape into Dated Rows"): self._reshape, _("Forecast over time"): self.forecast} if is_due else {}

    def forecast(self) -> None:
        self._start(partial(reshape_to_forecast, date_order=self._date_order), _("Forecast over time"))

    def _reshape(self) -> None:
        date_order = self._date_order
        self._start(lambda project: reshape(project.table, None, date_order), _("Reshape"))

    @property
    def _date_order(self) -> DateOrder | None:
        source = self._document.origin.source
        return source.options.date_order if source else None

    def _ask_for_totals(self) -> None:
        self.starting.emit()
        dialog = TotalDialog(self._document.table, self._document.spec.time, self._window)
        dialog.chosen.connect(self._total)
        dialog.open()

    def _total(self, request: Total) -> None:
        self._start(partial(total, request=request), _("Total by Period"))

    def _start(self, make: Callable[[Project], tuple[Edit, list[Problem]]], label: str) -> None:
        self.starting.emit()
        document, project = self._document, self._document.project

        def work() -> tuple[PrecomputedEdit, list[Problem]]:
            edit, problems = make(project)
            return PrecomputedEdit(edit, project), problems

        def done(result: tuple[PrecomputedEdit, list[Problem]]) -> None:
            if document.table is not project.table:
                self._start(make, label)
                return
            document.apply(result[0].edit, label)
            self.reported.emit([*result[1], note("reshaped", _("Undo brings the old table back."))])

        self._opening.lane.start(work, done, self._opening.fail)

    def _enable(self) -> None:
        table = self._document.table
        self._steps = len(table.reshaping.steps) if table.reshaping else 0
        self.action.setEnabled(not self._steps)
        self.total.setEnabled(any(column.kind == "date" for column in table.columns))

    def _follow_table(self) -> None:
        table, steps = self._document.table, self._steps
        self._enable()
        if steps != self._steps:
            self.reported.emit([] if table.reshaping else list(on_periods(table)))
