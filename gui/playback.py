"""The descent on show: it follows the session's results, and obeys Run, Pause, Step and Reset."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QObject, QTimer, Signal

from engine.analysis import Analysis
from engine.arrays import Floats
from engine.descent.objective import build_objective
from engine.descent.run import Course, Run
from engine.descent.trace import Steps, Trace
from engine.language import _
from engine.model.fit import Fit
from engine.worker import DescentWorker
from gui.session import Session

_MOST_LEGS = 40


@dataclass(frozen=True, eq=False)
class Leg:
    """A stretch of the history in which data and settings stayed the same."""

    course: Course
    trace: Trace
    offset: int
    """The steps taken before it."""
    cause: str
    """What changed at its start."""


class Playback(QObject):
    moved = Signal()
    """`fit` or the history changed."""
    state_changed = Signal()
    """It started, paused, ended, or took another course."""

    def __init__(self, session: Session, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.session = session
        self.analysis: Analysis | None = None
        """What `run` and `fit` belong to. Just after an edit this is still the analysis from before it."""
        self.run: Run | None = None
        self.legs: list[Leg] = []
        self.speed: float | None = None
        self.paused = False
        self._worker: DescentWorker | None = None
        session.outdated.connect(self._halt)
        session.analysed.connect(self._follow_analysis)
        session.document.changed.connect(self._follow_settings)
        session.document.replaced.connect(self._forget)

    @property
    def fit(self) -> Fit | None:
        """The model on show."""
        return self.run.fit if self.run else None

    @property
    def running(self) -> bool:
        return self.run is not None and self.run.status is None and not self.paused

    @property
    def step(self) -> int:
        return self.legs[-1].offset + self.run.step if self.run else 0

    def play(self) -> None:
        """Carry on or, if the run has ended, play it again from the start."""
        self.paused = False
        if self.run and self.run.status:
            self._begin(None)
        else:
            self._resume()

    def pause(self) -> None:
        self.paused = True
        self._resume()

    def step_once(self) -> None:
        self.pause()
        if self.run and self.run.status is None:
            self._take(*self.run.advance(1))

    def reset(self) -> None:
        self.paused = True
        self._begin(None)

    def set_speed(self, speed: float | None) -> None:
        """Steps a second, or None for the default pace."""
        self.speed = speed
        self._resume()

    def set_coefficients(self, coefficients: Floats) -> None:
        """Put the model here by hand, in the user's units. Run then descends from there."""
        self.paused = True
        self._begin(coefficients, _("set by hand"))

    def close(self) -> None:
        self._halt()
        for worker in self.findChildren(DescentWorker):
            worker.wait()

    def _forget(self) -> None:
        self.paused, self.analysis = False, None
        self._begin(None)

    def _follow_analysis(self) -> None:
        old, fit, new = self.analysis, self.fit, self.session.analysis
        self.analysis = new
        if (
            not (old and fit and new and self.run)
            or old.spec.target != new.spec.target
            or self.run.status == "diverged"
        ):
            self._begin(None)
        else:
            known = dict(zip(old.design.encoding.keys, fit.coefficients, strict=True))
            carried = np.array([known.get(key, 0.0) for key in new.design.encoding.keys])
            self._begin(carried, _("data changed") if old.spec == new.spec else _("model changed"))

    def _follow_settings(self) -> None:
        """New settings take over a run that is under way. After one that has ended, they are tried from the start."""
        run = self.run
        if run and self.session.analysis and run.course.settings != self.session.document.project.descent:
            self._begin(None if run.status else run.fit.coefficients, _("setting changed"))

    def _begin(self, coefficients: Floats | None, cause: str = "") -> None:
        """Start a leg from these coefficients, or a new history from zero."""
        offset, settings = self.step, self.session.document.project.descent
        if coefficients is None:
            self.legs, offset = [], 0
        elif self.run and not self.run.step:
            self.legs.pop()
        self.run = None
        if self.analysis:
            objective = build_objective(self.analysis.design, self.analysis.fit, settings.scaling)
            self.run = Run.begin(objective, settings, coefficients)
            if not self.run.gap < 1e300:
                self.run = Run.begin(objective, settings)
            leg = Leg(self.run.course, Trace(self.run.here()), offset, cause if offset else "")
            self.legs = [*self.legs[1 - _MOST_LEGS :], leg]
        self._resume()
        self.moved.emit()

    def _resume(self) -> None:
        self._halt()
        if self.run and self.running and self.analysis is self.session.analysis:
            self._worker = DescentWorker([self.run], self.speed, self)
            self._worker.stepped.connect(self._receive)
            self._worker.finished.connect(self._worker.deleteLater)
            self._worker.start()
        self.state_changed.emit()

    def _halt(self) -> None:
        if self._worker:
            self._worker.cancel()
            self._worker = None

    def _receive(self, worker: DescentWorker, blocks: list[tuple[Run, Steps]]) -> None:
        if worker is self._worker:  # Signals that were queued before a cancel still arrive.
            self._take(*blocks[0])
            # Twice, so that the painting which the views have just asked for comes first.
            QTimer.singleShot(0, self, lambda: QTimer.singleShot(0, self, worker.shown))

    def _take(self, run: Run, steps: Steps) -> None:
        self.run = run
        self.legs[-1].trace.extend(steps)
        self.moved.emit()
        if run.status:
            self._resume()
