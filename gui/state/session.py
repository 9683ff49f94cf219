"""The exact results for the document as it stands, worked out in the background."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject, Qt, Signal

from engine.analysis.analysis import Analysis, analyse
from engine.analysis.warm_up import prepare
from engine.data.table import Table
from engine.descent.settings import DescentSettings
from engine.model.spec import ModelSpec
from engine.problems import Problem
from engine.worker import JobLane
from gui.state.document import Document

_QUICK_CELLS = 200_000


class Session(QObject):
    outdated = Signal()
    """The table or the model changed: `analysis` is None until `analysed`."""
    analysed = Signal()
    """There is a new `analysis`, or else a `refusal`."""
    solved = Signal()
    """There is an `early` answer."""
    _started = Signal()

    def __init__(self, document: Document, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.document = document
        self.analysis: Analysis | None = None
        """Always of the document's present table and model."""
        self.early: Analysis | None = None
        """On a large table, the coming analysis while it is fit for nothing but its coefficients and forecasts."""
        self.refusal: Problem | None = None
        self.lane = JobLane(self)
        self._asked: tuple[Table, ModelSpec | None] | None = None
        document.changed.connect(self._follow)
        self._started.connect(self._await_briefly, Qt.ConnectionType.QueuedConnection)

    def _follow(self) -> None:
        asked = self.document.table, self.document.project.model
        if asked != self._asked:
            self._asked, self.analysis, self.early, self.refusal = asked, None, None, None
            self.outdated.emit()
            settings = self.document.project.descent
            if len(asked[0]) * len(asked[0].columns) > _QUICK_CELLS:
                self.lane.start(lambda: _with_forecasts(analyse(*asked)), self._show_early, self._show)
            else:
                self.lane.start(lambda: _ready_to_show(analyse(*asked), settings), self._show, self._show)
                self._started.emit()

    def _await_briefly(self) -> None:
        """Before the edit is painted, so that one frame shows it together with its results."""
        self.lane.finishes_within(20)

    def _show_early(self, analysis: Analysis) -> None:
        self.early = analysis
        self.lane.start(partial(_ready_to_show, analysis, self.document.project.descent), self._show, self._show)
        self.solved.emit()

    def _show(self, outcome: Analysis | Problem) -> None:
        self.early = None
        if isinstance(outcome, Analysis):
            self.analysis = outcome
        else:  # A table that is still being typed is not an error.
            self.refusal = (
                outcome
                if self.document.project.model or outcome.code.startswith("ambiguous")
                else replace(outcome, severity="note")
            )
        self.analysed.emit()


def _with_forecasts(analysis: Analysis) -> Analysis:
    _cached = analysis.first_forecast_terms
    return analysis


def _ready_to_show(analysis: Analysis, settings: DescentSettings) -> Analysis:
    """Do the passes over the rows that the first screen needs, so that the window's thread need not."""
    _cached = analysis.problems, analysis.residuals, analysis.design.extremes, analysis.intervals
    _keys = analysis.design.encoding.keys
    prepare(analysis, settings)
    return _with_forecasts(analysis)
