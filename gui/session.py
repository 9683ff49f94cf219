"""The exact results for the document as it stands, worked out in the background."""

from __future__ import annotations

from dataclasses import replace

from PySide6.QtCore import QObject, Signal

from engine.analysis import Analysis, analyse
from engine.data.table import Table
from engine.descent.settings import DescentSettings
from engine.model.spec import ModelSpec
from engine.problems import Problem
from engine.worker import JobLane
from gui.document import Document
from gui.readiness import prepare


class Session(QObject):
    outdated = Signal()
    """The table or the model changed: `analysis` is None until `analysed`."""
    analysed = Signal()
    """There is a new `analysis`, or else a `refusal`."""

    def __init__(self, document: Document, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.document = document
        self.analysis: Analysis | None = None
        """Always of the document's present table and model."""
        self.refusal: Problem | None = None
        self.lane = JobLane(self)
        self._asked: tuple[Table, ModelSpec | None] | None = None
        document.changed.connect(self._follow)

    def _follow(self) -> None:
        asked = self.document.table, self.document.project.model
        if asked != self._asked:
            self._asked, self.analysis, self.refusal = asked, None, None
            self.outdated.emit()
            settings = self.document.project.descent
            self.lane.start(lambda: _ready_to_show(analyse(*asked), settings), self._show, self._show)

    def _show(self, outcome: Analysis | Problem) -> None:
        if isinstance(outcome, Analysis):
            self.analysis = outcome
        else:  # A table that is still being typed is not an error.
            self.refusal = (
                outcome if self.document.project.model or outcome.remedies else replace(outcome, severity="note")
            )
        self.analysed.emit()


def _ready_to_show(analysis: Analysis, settings: DescentSettings) -> Analysis:
    """Do the passes over the rows that the first screen needs, so that the window's thread need not."""
    _cached = analysis.problems, analysis.residuals, analysis.design.extremes, analysis.intervals, analysis.forecasts
    prepare(analysis, settings)
    return analysis
