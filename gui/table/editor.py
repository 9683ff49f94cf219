"""Carries out the table's commands: at once on an ordinary table, in the background on a large one."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeVar

from PySide6.QtCore import QObject, Signal

from engine.data.table import Table
from engine.edits import Edit, Rehearsal, Together
from engine.language import _
from engine.problems import Problem, Refusal
from engine.worker import JobLane
from gui.document import Document

Outcome = TypeVar("Outcome")

QUICK_CELLS = 50_000


class Editor(QObject):
    said = Signal(str, bool)
    """Something that the user should know, and whether it is a failure."""
    about_to_change = Signal()

    def __init__(self, document: Document, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.document = document
        self.lane = JobLane(self)
        self._latest: Rehearsal | None = None
        document.replaced.connect(self._forget)

    def run(self, work: Callable[[], Outcome], done: Callable[[Outcome], object], cells: int | None = None) -> None:
        """`cells` is about how many the work touches; by default, all the table's."""
        table = self.document.table
        if (len(table) * len(table.columns) if cells is None else cells) <= QUICK_CELLS:
            try:
                outcome = work()
            except Refusal as refusal:
                self._refuse(refusal.problem)
            else:
                done(outcome)
        elif self.lane.busy:
            self.said.emit(_("The table is still busy with the last command. Try again in a moment."), True)
        else:
            self.lane.start(work, done, self._refuse)

    def change(
        self,
        label: str,
        make: Callable[[Table], Edit],
        then: Callable[[], object] = lambda: None,
        cells: int | None = None,
    ) -> None:
        """Apply the edit that `make` gives as one step of the history, and call `then` unless it is refused."""
        self.about_to_change.emit()
        project = self.document.project

        def rehearse() -> Rehearsal | None:
            edit = make(project.table)
            return None if isinstance(edit, Together) and not edit.edits else Rehearsal(edit, project)

        def finish(rehearsal: Rehearsal | None) -> None:
            self.about_to_change.emit()
            if self.document.table is not project.table:
                self.said.emit(
                    _("“{command}” was not done, as the table changed meanwhile.").format(command=label), True
                )
                return
            if rehearsal:
                self._latest = rehearsal
                self.document.apply(rehearsal.edit, label)
            then()

        self.run(rehearse, finish, cells)

    def _refuse(self, problem: Problem) -> None:
        self.said.emit(problem.message, True)

    def _forget(self) -> None:
        self.lane.cancel()
        self._latest = None
