"""The command that gives a table one dated row for each period."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from PySide6.QtCore import QObject, Signal

from engine.data.period_layout import LAYOUT_CODES, on_periods
from engine.data.read.notes import note
from engine.problems import Problem
from engine.project.precomputed_edit import PrecomputedEdit
from engine.project.reshape_edits import reshape
from engine.text.translation import _
from gui.files.open import Opening
from gui.state.document import Document
from gui.widgets.controls import action


class Reshaping(QObject):
    starting = Signal()
    """Whatever is being typed should be entered now."""
    reported = Signal(object)
    """The problems for the message bar, once the table is reshaped or that is undone."""

    def __init__(self, document: Document, opening: Opening, parent: QObject) -> None:
        super().__init__(parent)
        self._document, self._opening = document, opening
        self.action = action(self, _("Res&hape into Dated Rows"), self._reshape, "", "reshape")
        document.replaced.connect(self._enable)
        document.changed.connect(self._follow_table)

    def offers(self, problems: Sequence[Problem]) -> dict[str, Callable[[], object]]:
        is_due = any(problem.code in LAYOUT_CODES for problem in problems)
        return {_("Reshape into Dated Rows"): self._reshape} if is_due else {}

    def _reshape(self) -> None:
        self.starting.emit()
        document, project, source = self._document, self._document.project, self._document.origin.source

        def work() -> tuple[PrecomputedEdit, list[Problem]]:
            edit, problems = reshape(project.table, None, source.options.date_order if source else None)
            return PrecomputedEdit(edit, project), problems

        def done(result: tuple[PrecomputedEdit, list[Problem]]) -> None:
            if document.table is not project.table:
                self._reshape()
                return
            document.apply(result[0].edit, _("Reshape"))
            self.reported.emit([*result[1], note("reshaped", _("Undo brings the old table back."))])

        self._opening.lane.start(work, done, self._opening.fail)

    def _enable(self) -> None:
        self.action.setEnabled(self._document.table.reshaping is None)

    def _follow_table(self) -> None:
        table = self._document.table
        if self.action.isEnabled() != (table.reshaping is None):
            self._enable()
            self.reported.emit([] if table.reshaping else list(on_periods(table)))
