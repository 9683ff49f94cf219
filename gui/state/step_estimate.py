"""The coach's prediction for the descent on show, worked out in the background."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject, Signal

from engine.descent.setup import Course
from engine.descent.step_estimate import outlook_sentences
from engine.worker import JobLane
from gui.state.playback import Playback


class Outlook(QObject):
    changed = Signal(str)

    def __init__(self, playback: Playback, parent: QObject) -> None:
        super().__init__(parent)
        self._playback, self._lane = playback, JobLane(self)
        self._course: Course | None = None
        self.text = ""
        playback.state_changed.connect(self._follow)

    def preview(self, alpha: float) -> None:
        """What would happen from θ = 0 at a rate that is being tried."""
        if run := self._playback.run:
            self._ask(Course(run.objective, replace(run.course.settings, alpha=alpha), 0 * run.theta))

    def _follow(self) -> None:
        run = self._playback.run
        if (run and run.course) is not self._course:
            self._show("")
            self._ask(run.course if run else None)

    def _ask(self, course: Course | None) -> None:
        self._course = course
        if course:
            self._lane.start(partial(outlook_sentences, course), self._show, lambda _problem: None)
        else:
            self._lane.cancel()

    def _show(self, text: str) -> None:
        self.text = text
        self.changed.emit(text)
