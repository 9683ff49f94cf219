"""Carries out the table's commands: at once on an ordinary table, in the background on a large one."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TypeVar

from PySide6.QtCore import QObject, Signal

from engine.background import is_quick
from engine.data.table import Table
from engine.problems import Problem, Refusal
from engine.project.edits import Edit, Together
from engine.project.future_edits import with_future_rows
from engine.project.precomputed_edit import PrecomputedEdit, is_instant
from engine.text.translation import _
from engine.worker import JobLane
from gui.state.document import Document
from gui.widgets.progress import hold_input

Outcome = TypeVar("Outcome")


class Editor(QObject):
    message_raised = Signal(str, bool)
    """Something that the user should know, and whether it is a failure."""
    about_to_change = Signal()

    def __init__(self, document: Document, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.document = document
        self.lane = JobLane(self)
        self._latest: PrecomputedEdit | None = None
        """Never read: holding it is what lets the latest command undo at once."""
        self._steps: list[bool] = []
        """Queued undo (True) and redo (False) requests."""
        self._stepping = False
        document.replaced.connect(self._forget)

    def run(self, work: Callable[[], Outcome], done: Callable[[Outcome], object], cells: int | None = None) -> None:
        """`cells` is about how many the work touches; by default, all the table's."""
        if is_quick(self.document.cell_count if cells is None else cells):
            try:
                outcome = work()
            except Refusal as refusal:
                self._refuse(refusal.problem)
            else:
                done(outcome)
        elif self.lane.busy:
            self.message_raised.emit(_("The table is still busy with the last command. Try again in a moment."), True)
        else:
            self._stepping = False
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

        def precompute() -> PrecomputedEdit | None:
            edit = make(project.table)
            return None if isinstance(edit, Together) and not edit.edits else PrecomputedEdit(edit, project)

        def finish(precomputed: PrecomputedEdit | None) -> None:
            self.about_to_change.emit()
            if self.document.table is not project.table:
                self._report_stale(label)
                return
            if precomputed:
                self._latest = precomputed
                self.document.apply(precomputed.edit, label)
            then()

        self.run(precompute, finish, cells)

    def enter(
        self,
        label: str,
        make: Callable[[Table], Edit],
        then: Callable[[], object] = lambda: None,
        cells: int | None = None,
    ) -> None:
        """As `change`, for putting values into cells. `make` is given the future rows too."""
        self.about_to_change.emit()
        shown, spec = self.document.shown, self.document.project.model
        self.change(label, lambda table: with_future_rows(table, shown, make(shown), spec), then, cells)

    def change_and_wait(self, label: str, edit: Edit, gesture: object) -> None:
        """For an edit that the next key depends on: it is done when this returns."""
        project = self.document.project

        def finish(precomputed: PrecomputedEdit) -> None:
            if self.document.table is project.table:
                self._latest = precomputed
                self.document.apply(precomputed.edit, label, gesture)

        if self.lane.busy:
            self.document.apply(edit, label, gesture)
        else:
            self.run(partial(PrecomputedEdit, edit, project), finish)
            hold_input(self.lane)

    def step(self, back: bool) -> None:
        """Undo, or else redo. Asked again while at work, it does each in turn."""
        self.about_to_change.emit()
        if self._stepping and self.lane.busy:
            self._steps.append(back)
        else:
            self._steps = [back]
            self._take_steps()

    def _take_steps(self) -> None:
        document = self.document
        while self._steps:
            back, project = self._steps.pop(0), document.project
            if (edit := document.next_edit(back)) is None:
                continue
            if not (is_quick(document.cell_count) or is_instant(edit, project)):
                was_free = not self.lane.busy
                self.run(partial(PrecomputedEdit, edit, project), partial(self._finish_step, back, edit))
                self._stepping = was_free
                return
            document.step(back, edit)

    def _finish_step(self, back: bool, edit: Edit, precomputed: PrecomputedEdit) -> None:
        self.about_to_change.emit()
        if self.document.next_edit(back) is edit:
            self._latest = precomputed
            self.document.step(back, precomputed.edit)
            self._take_steps()
        else:
            self._report_stale(_("Undo") if back else _("Redo"))

    def _report_stale(self, label: str) -> None:
        self.message_raised.emit(
            _("“{command}” was not done, as the table changed meanwhile.").format(command=label), True
        )

    def _refuse(self, problem: Problem) -> None:
        self.message_raised.emit(problem.message, True)

    def _forget(self) -> None:
        self.lane.cancel()
        self._latest = None
