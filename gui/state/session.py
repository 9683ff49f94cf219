"""Holds the snapshot that the views read, and fits the document in the background whenever it changes."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject, Qt, Signal

from engine.analysis.analysis import Analysis, analyse
from engine.analysis.preparation import Prepared, prepare_descents, prepare_results
from engine.analysis.snapshot import Snapshot
from engine.background import is_quick
from engine.data.table import Table
from engine.descent.settings import DescentSettings
from engine.descent.timeline import Timeline
from engine.model.fit import Fit
from engine.model.spec import ModelSpec
from engine.output.descent_tables import descent_table
from engine.problems import Problem
from engine.scene.drawing import check_enough_points
from engine.text.result_table import ResultTable
from engine.worker import JobLane
from gui.state.document import Document
from gui.state.what_if import WhatIf


class Session(QObject):
    outdated = Signal()
    """The table or the model changed. The snapshot is outdated until `analysed`."""
    solved = Signal()
    """The snapshot has early coefficients."""
    analysed = Signal()
    """The snapshot has a new analysis, or else a refusal."""
    hiding_changed = Signal()
    """The exact answer was hidden, or is shown again."""
    lesson_changed = Signal()
    _started = Signal()

    def __init__(self, document: Document, parent: QObject | None = None, snapshot: Snapshot | None = None) -> None:
        super().__init__(parent)
        self.document = document
        self.snapshot = snapshot or Snapshot(timeline=Timeline(settings=document.project.descent))
        """Only the session and its playback replace it."""
        self.answer_hidden = False
        """While set, no view shows the exact fit or anything worked out from it, so that a class can guess."""
        self.lane, self.what_if = JobLane(self), WhatIf(document, self)
        self.drawing = False
        """Whether points are being drawn. The findings are then held back, as the table is unfinished."""
        self.in_lesson = self.quiet = False
        """A lesson gets no unasked suggestion. A quiet one gets no advice in the model panel either."""
        self._asked: tuple[Table, ModelSpec | None] | None = None
        document.replaced.connect(self._forget)
        document.changed.connect(self._follow)
        self._started.connect(self._await_briefly, Qt.ConnectionType.QueuedConnection)

    def set_lesson(self, in_lesson: bool, quiet: bool = False) -> None:
        self.in_lesson, self.quiet = in_lesson, quiet
        self.lesson_changed.emit()

    def _forget(self) -> None:
        timeline = Timeline(settings=self.document.project.descent)
        self._asked = None
        self.snapshot = Snapshot(timeline=timeline, outdated=True, paused=self.answer_hidden, speed=self.snapshot.speed)

    def _follow(self) -> None:
        table, model = asked = self.document.table, self.document.project.model
        if asked == self._asked:
            return
        self._asked, self.snapshot = asked, self.snapshot.after_edit()
        self.outdated.emit()
        if self.drawing or is_quick(self.document.cell_count):
            settings = self.document.project.descent
            self.lane.start(partial(_fit, table, model, settings, self.drawing), self._show, self._refuse)
            self._started.emit()
        else:
            work = partial(_solve, table, model, self.snapshot.analysis, self.snapshot.timeline.fit)
            self.lane.start(work, self._show_early, self._refuse)

    def _await_briefly(self) -> None:
        """Before the edit is painted, so that one frame shows it together with its results."""
        self.lane.finishes_within(20)

    def _show_early(self, solved: tuple[Analysis, ResultTable | None]) -> None:
        analysis, coefficients = solved
        self.snapshot = replace(self.snapshot, early_coefficients=coefficients)
        self.lane.start(partial(_prepare, analysis, self.document.project.descent), self._show, self._refuse)
        self.solved.emit()

    def _show(self, ready: tuple[Analysis, Prepared]) -> None:
        self.snapshot = self.snapshot.with_analysis(*ready)
        self.analysed.emit()

    def _refuse(self, problem: Problem) -> None:
        if self.drawing or not (self.document.project.model or problem.code.startswith("ambiguous")):
            problem = replace(problem, severity="note")  # A table that is still being typed is not an error.
        self.snapshot = self.snapshot.refused(problem)
        self.analysed.emit()


def _solve(
    table: Table, model: ModelSpec | None, old: Analysis | None, descent: Fit | None
) -> tuple[Analysis, ResultTable | None]:
    """The analysis and, if its terms are those on show, its coefficients beside descent's."""
    new = analyse(table, model)
    if old and old.design.encoding == new.design.encoding:
        return new, descent_table(new, descent and new.fit_at(descent.coefficients))
    return new, None


def _fit(table: Table, model: ModelSpec | None, settings: DescentSettings, drawing: bool) -> tuple[Analysis, Prepared]:
    if drawing and model:
        check_enough_points(table, model)
    return _prepare(analyse(table, model), settings)


def _prepare(analysis: Analysis, settings: DescentSettings) -> tuple[Analysis, Prepared]:
    prepare_results(analysis)
    return analysis, prepare_descents(analysis, settings)
