"""The descents on show: they follow the session's results, and obey Run, Pause, Step, Reset and rewinding."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal

from engine.analysis.analysis import Analysis, same_cost
from engine.analysis.coach import verdict
from engine.analysis.warm_up import QUICK_TERMS, is_ready, prepare
from engine.arrays import Floats
from engine.descent.history import RunHistory
from engine.descent.races import RACE_STEPS, Entrants
from engine.descent.run import Run
from engine.descent.settings import DescentSettings
from engine.descent.trace import Steps
from engine.model.fit import Fit
from engine.problems import Problem, Refusal
from engine.text.translation import _
from engine.worker import DescentWorker, JobLane
from gui.state.session import Session

_MOST_OLD_HISTORIES = 3


class Playback(QObject):
    moved = Signal()
    """`fit` or the history changed."""
    state_changed = Signal()
    """It started, paused, ended, or took another setup."""

    def __init__(self, session: Session, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.session = session
        self.analysis: Analysis | None = None
        """What the histories belong to. Just after an edit this is still the analysis from before it."""
        self.refusal: Problem | None = None
        """Why there is no descent although there is an analysis."""
        self.histories: list[RunHistory] = []
        """One, or one for each entrant of a race."""
        self.focus = 0
        """The history that the equation and the plane follow."""
        self.earlier: list[RunHistory] = []
        """What led here, before the data or a setting changed."""
        self.branches: list[RunHistory] = []
        """Histories that were left by rewinding and changing a setting."""
        self.entrants: Entrants = []
        self.cursor: int | None = None
        """The step that was rewound to."""
        self.speed: float | None = None
        self.paused = False
        self.lane = JobLane(self)
        """Busy while a large descent gets ready, during which there are no histories."""
        self._judging = JobLane(self)
        self._judged: tuple[Run | None, Problem | None] = None, None
        self._settings = session.document.project.descent
        self._worker: DescentWorker | None = None
        session.outdated.connect(self._halt)
        session.analysed.connect(self._follow_analysis)
        session.document.changed.connect(self._follow_settings)
        session.document.replaced.connect(self._forget)

    def shown(self, history: RunHistory) -> Run:
        return history.run if self.cursor is None else history.owner(self.cursor).at(self.cursor)

    @property
    def history(self) -> RunHistory | None:
        return self.histories[self.focus] if self.histories else None

    @property
    def run(self) -> Run | None:
        return self.shown(self.history) if self.history else None

    @property
    def fit(self) -> Fit | None:
        """The model on show."""
        return run.fit if (run := self.run) else None

    @property
    def ended(self) -> bool:
        return all(history.run.status for history in self.histories)

    @property
    def running(self) -> bool:
        return not (self.paused or self.ended)

    @property
    def last_step(self) -> int:
        return max((history.last_step for history in self.histories), default=0)

    @property
    def step(self) -> int:
        return self.last_step if self.cursor is None else self.cursor

    def verdict(self) -> Problem | None:
        """On the run on show, if it has ended. For a wide model it comes later, with `state_changed`."""
        run = self.run
        if not (run and run.status):
            return None
        if self._judged[0] is not run:
            quick = len(run.theta) <= QUICK_TERMS
            self._judged = run, verdict(run) if quick else None
            if not quick:
                self._judging.start(partial(verdict, run), partial(self._judge, run), lambda _problem: None)
        return self._judged[1]

    def play(self) -> None:
        """Carry on from the step on show or, at the end, play it again from the start."""
        self.paused = False
        self._leave_cursor()
        if self.ended and not self.lane.busy:
            self._begin()
        else:
            self._resume()

    def pause(self) -> None:
        self.paused = True
        self._resume()

    def step_once(self) -> None:
        self._leave_cursor()
        self.pause()
        self._take(
            [(history.run, None) if history.run.status else history.run.advance(1) for history in self.histories]
        )

    def reset(self) -> None:
        self.paused = True
        self._begin()

    def run_from_zero(self) -> None:
        self.paused = False
        self._begin()

    def rewind(self, step: int) -> None:
        """Show an earlier step. Nothing is forgotten until descent goes on from there."""
        was_running, was_rewound = self.running, self.cursor is not None
        self.cursor = max(step, 0) if step < self.last_step else None
        self.paused = self.paused or self.cursor is not None
        if was_running != self.running or was_rewound != (self.cursor is not None):
            self._resume()
        self.moved.emit()

    def set_speed(self, speed: float | None) -> None:
        """Steps a second, or None for the default pace."""
        self.speed = speed
        self._resume()

    def set_coefficients(self, coefficients: Floats) -> None:
        """Put the model here by hand, in the user's units. Run then descends from there."""
        self.paused, self.entrants = True, []
        self._begin(coefficients, _("set by hand"))

    def race(self, entrants: Entrants) -> None:
        """Run these settings in lockstep from θ = 0. With none, go back to the project's own."""
        self.paused, self.entrants = False, entrants
        self._begin()

    def follow(self, index: int) -> None:
        self.focus = index
        self.state_changed.emit()
        self.moved.emit()

    def close(self) -> None:
        self._halt()
        for worker in self.findChildren(DescentWorker):
            worker.wait()

    def _judge(self, run: Run, problem: Problem) -> None:
        self._judged = run, problem
        self.state_changed.emit()

    def _forget(self) -> None:
        self.paused, self.analysis, self.entrants = False, None, []
        self._begin()

    def _follow_analysis(self) -> None:
        old, run, new = self.analysis, self.run, self.session.analysis
        self.analysis = new
        if not (old and run and new) or old.spec.target != new.spec.target:
            self._begin()
        elif same_cost(old, new) and all(is_ready(new, history.run.setup.settings) for history in self._every_history):
            for history in self._every_history:  # As after a renaming, or a new row to forecast.
                history.move_to(new.objective(history.run.setup.settings.scaling))
            self._resume()
            self.moved.emit()
        elif run.status == "diverged" or self.entrants:
            self._begin()
        else:
            self._begin(new.carry_over(old, run.fit), _("data changed") if old.spec == new.spec else _("model changed"))

    @property
    def _every_history(self) -> list[RunHistory]:
        return [*self.histories, *self.branches]

    def _follow_settings(self) -> None:
        """New settings branch from a rewound step, and take over a run that is under way; else they start afresh.

        A step limit of the user's own asks for that many steps from θ = 0, so such a run is never taken over.
        """
        if self._settings == (settings := self.session.document.project.descent):
            return
        run, history = self.run, self.history
        self._settings, raced, self.entrants = settings, bool(self.entrants), []
        if run and history and self.cursor is not None:
            parent = history.owner(self.cursor)
            self.branches, self.paused = [*self.branches, history][-_MOST_OLD_HISTORIES:], False
            if parent.parent not in self.branches:
                parent.parent = None
            self._lay(run.fit.coefficients, "" if raced else history.label, parent, parent.offset + run.step)
        elif (
            history and history.parent
        ):  # A branch is tried again from its fork, so several settings can be changed there.
            self._lay(history.at(history.offset).fit.coefficients, history.label, history.parent, history.offset)
        elif run and not (raced or run.status) and settings.steps == DescentSettings.steps:
            self._begin(run.fit.coefficients, _("setting changed"))
        else:
            self._begin()

    def _begin(self, coefficients: Floats | None = None, cause: str = "") -> None:
        """Go on from these coefficients, or start a new history from zero."""
        if coefficients is None:
            self.earlier = []
        elif self.history and self.step:
            self._leave_cursor()
            self.history.parent = None
            self.earlier = [*self.earlier, self.history][-_MOST_OLD_HISTORIES:]
        self.branches = []
        self._lay(coefficients, cause)

    def _lay(self, coefficients: Floats | None, label: str, parent: RunHistory | None = None, offset: int = 0) -> None:
        self.histories, self.focus, self.cursor, self.refusal = [], 0, None, None
        racing = [(name, replace(settings, steps=min(settings.steps, RACE_STEPS))) for name, settings in self.entrants]
        analysis, field = self.analysis, racing or [(label, self._settings)]
        self._judged = None, None
        self._judging.cancel()
        self.lane.cancel()
        try:
            if analysis and all(is_ready(analysis, settings) for _name, settings in field):
                self.histories = [
                    RunHistory(self._run(settings, coefficients), name, parent, offset) for name, settings in field
                ]
            elif analysis:
                self.lane.start(
                    partial(_prepare_all, analysis, field),
                    lambda _nothing: self._lay(coefficients, label, parent, offset),
                    lambda _problem: None,
                )
        except Refusal as refusal:
            self.refusal = refusal.problem
        self._resume()
        self.moved.emit()

    def _run(self, settings: DescentSettings, coefficients: Floats | None) -> Run:
        assert self.analysis is not None
        return Run.begin(self.analysis.objective(settings.scaling), settings, coefficients)

    def _leave_cursor(self) -> None:
        if self.cursor is not None:
            self.histories = [history.owner(self.cursor) for history in self.histories]
            self.branches = [branch for branch in self.branches if branch not in self.histories]
            for history in self.histories:
                history.cut_at(self.cursor)
            self.cursor = None

    def _resume(self) -> None:
        self._halt()
        if self.running and self.analysis is self.session.analysis:
            self._worker = DescentWorker([history.run for history in self.histories], self.speed, self)
            self._worker.stepped.connect(self._receive)
            self._worker.failed.connect(self.pause)
            self._worker.finished.connect(self._worker.deleteLater)
            self._worker.start()
        self.state_changed.emit()

    def _halt(self) -> None:
        if self._worker:
            self._worker.cancel()
            self._worker = None

    def _receive(self, worker: DescentWorker, blocks: list[tuple[Run, Steps | None]]) -> None:
        if worker is self._worker:  # Signals that were queued before a cancel still arrive.
            self._take(blocks)
            # Twice, so that the painting which the views have just asked for comes first.
            QTimer.singleShot(0, self, lambda: QTimer.singleShot(0, self, worker.shown))

    def _take(self, blocks: list[tuple[Run, Steps | None]]) -> None:
        for history, (run, steps) in zip(self.histories, blocks, strict=True):
            if steps is not None:
                history.record(run, steps)
        self.moved.emit()
        if self.ended:
            self._resume()


def _prepare_all(analysis: Analysis, field: Entrants) -> None:
    for _name, settings in field:
        prepare(analysis, settings)
