"""The coach's prediction for the descent on show, worked out in the background."""

from functools import partial

from PySide6.QtCore import QObject, Signal

from engine.descent.setup import RunSetup
from engine.descent.step_estimate import estimate_sentences
from engine.worker import JobLane
from gui.state.playback import Playback


class StepEstimator(QObject):
    changed = Signal(str)

    def __init__(self, playback: Playback, parent: QObject) -> None:
        super().__init__(parent)
        self._playback, self._lane = playback, JobLane(self)
        self._setup: RunSetup | None = None
        self.text = ""
        playback.state_changed.connect(self._follow)

    def _follow(self) -> None:
        run = self._playback.timeline.run
        if (run and run.setup) is not self._setup:
            self._show("")
            self._ask(run.setup if run else None)

    def _ask(self, setup: RunSetup | None) -> None:
        self._setup = setup
        if setup:
            self._lane.start(partial(estimate_sentences, setup), self._show, lambda _problem: None)
        else:
            self._lane.cancel()

    def _show(self, text: str) -> None:
        self.text = text
        self.changed.emit(text)
