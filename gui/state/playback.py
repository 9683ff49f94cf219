"""Plays the snapshot's timeline in a thread, and carries out Run, Pause, Step, Reset and rewinding."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from time import perf_counter
from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal

from engine.analysis.coach import headline, verdict
from engine.analysis.preparation import Prepared, curvature_cells, is_ready, prepare_runs
from engine.analysis.snapshot import Snapshot, first_guess
from engine.arrays import Floats
from engine.background import is_quick
from engine.descent.objectives import has_quick_steps
from engine.descent.races import Entrants
from engine.descent.run import Run, single_steps
from engine.descent.timeline import FULL_SPEED, Start, Timeline
from engine.descent.trace import Steps
from engine.problems import Problem
from engine.text.translation import _
from engine.worker import DescentWorker, JobLane
from gui.state.session import Session

_SECONDS_AT_ONCE = 0.015


class Playback(QObject):
    moved = Signal()
    """The timeline has new steps, or shows another one."""
    state_changed = Signal()
    """Descent started, paused, ended, or took other settings."""
    race_started = Signal()

    def __init__(self, session: Session, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.session = session
        self.lane = JobLane(self)
        """Busy while a large descent is prepared, during which the timeline has no histories."""
        self._judging = JobLane(self)
        self._judged: tuple[Run | None, Problem | None] = None, None
        self._worker: DescentWorker | None = None
        self._dragging = self._at_once = False
        session.outdated.connect(self._halt)
        session.analysed.connect(self._follow_analysis)
        session.document.replaced.connect(self._follow_analysis)
        session.document.changed.connect(self._follow_settings)

    @property
    def snapshot(self) -> Snapshot:
        return self.session.snapshot

    @property
    def timeline(self) -> Timeline:
        return self.snapshot.timeline

    def verdict(self) -> Problem | None:
        """On the run on show, if it has ended. For a large model it comes later, with `state_changed`."""
        run = self.timeline.run
        if not (run and run.status):
            return None
        if self._judged[0] is not run:
            quick = is_quick(curvature_cells(len(run.theta))) and has_quick_steps(run.objective.exact)
            self._judged = run, verdict(run) if quick else None
            if not quick:
                self._judging.start(partial(verdict, run), partial(self._judge, run), lambda _problem: None)
        problem = self._judged[1]
        if problem and problem.code == "not_converged" and self.session.answer_hidden:
            return replace(problem, message=headline(run))  # The rest compares it with the exact answer.
        return problem

    def hide_answer(self, hidden: bool) -> None:
        """Descent gives the answer away too, so it goes back to a first guess and waits there."""
        self.session.answer_hidden, timeline, run = hidden, self.timeline, self.timeline.run
        if hidden and run and timeline.entrants:
            self.reset()
        elif hidden and run and (timeline.last_step or timeline.earlier or run.is_exact):
            guess = first_guess(self.snapshot.analysis) if self.snapshot.analysis else None
            self.show(replace(timeline.from_zero(), start=Start(guess, _("set by hand"))), paused=True)
        elif hidden:
            self.pause()
        self.session.hiding_changed.emit()
        self.moved.emit()
        self.state_changed.emit()

    def drag_settings(self, gesture: object, **changes: Any) -> None:
        """Show the whole of the run that these settings give. One gesture's changes undo as one step."""
        self._dragging = True
        try:
            self.session.document.change_descent(gesture, **changes)
        finally:
            self._dragging = False

    def show(self, timeline: Timeline, paused: bool, at_once: bool = False) -> None:
        """Put a timeline of the snapshot's analysis on show, and begin its runs if it has none yet.

        With `at_once` they go to their end whatever the speed.
        """
        analysis, self._at_once = self.snapshot.analysis, at_once and not paused
        if not timeline.histories:
            self._judged = None, None
            self._judging.cancel()
            self.lane.cancel()
            if (
                analysis
                and has_quick_steps(analysis.fit)
                and all(is_ready(analysis, settings, self.snapshot.prepared) for _label, settings in timeline.planned)
            ):
                timeline = timeline.begun(analysis.objective)
                deadline = perf_counter() + _SECONDS_AT_ONCE  # A short run is then never painted half done.
                while self._at_once and not timeline.ended and perf_counter() < deadline:
                    runs = [history.run for history in timeline.histories]
                    timeline.record([(run, None) if run.status else run.advance(16) for run in runs])
            elif analysis:
                self.lane.start(partial(prepare_runs, analysis, timeline), self._begin, lambda _problem: None)
        self._update(timeline, paused)
        self._resume()
        self.moved.emit()

    def play(self) -> None:
        """Carry on from the step on show or, at the end, play it again from the start."""
        self._update(self.timeline.cut_at_cursor(), paused=False)
        if self.timeline.ended and not self.lane.busy:
            self.run_from_zero()
        else:
            self._resume()

    def pause(self) -> None:
        self._at_once = False
        self._update(self.timeline, paused=True)
        self._resume()

    def step_once(self) -> None:
        self._update(self.timeline.cut_at_cursor(), paused=True)
        self._resume()
        runs = [history.run for history in self.timeline.histories]
        if all(has_quick_steps(run.objective.exact) for run in runs):
            self._record(single_steps(runs))
        else:
            self._start_worker(once=True)

    def reset(self) -> None:
        self.show(self.timeline.from_zero(), paused=True)

    def run_from_zero(self) -> None:
        self.show(self.timeline.from_zero(), paused=False)

    def rewind(self, step: int) -> None:
        before, timeline = self.snapshot, self.timeline.rewound(step)
        self._update(timeline, before.paused or timeline.cursor is not None)
        if before.running != self.snapshot.running or (before.timeline.cursor is None) != (timeline.cursor is None):
            self._resume()
        self.moved.emit()

    def set_speed(self, speed: float | None) -> None:
        self._at_once = False
        self.session.snapshot = replace(self.snapshot, speed=speed)
        self._resume()

    def set_coefficients(self, coefficients: Floats, cause: str = "") -> None:
        """Put the model here, in the user's units. Run then descends from there."""
        self.show(self.timeline.from_coefficients(coefficients, cause or _("set by hand")), paused=True)

    def race(self, entrants: Entrants, at_once: bool = False) -> None:
        self.show(self.timeline.racing(entrants), paused=False, at_once=at_once)
        if entrants:
            self.race_started.emit()

    def go_to_exact_answer(self) -> None:
        """Unless it is hidden, descent is paused or a race is on."""
        snapshot = self.snapshot
        if snapshot.current and not (self.session.answer_hidden or snapshot.paused or snapshot.timeline.entrants):
            self.set_coefficients(snapshot.current.fit.coefficients, _("data changed"))
            self.play()

    def follow(self, index: int) -> None:
        self._update(replace(self.timeline, focus=index), self.snapshot.paused)
        self.state_changed.emit()
        self.moved.emit()

    def close(self) -> None:
        self._halt()
        for worker in self.findChildren(DescentWorker):
            worker.wait()

    def _update(self, timeline: Timeline, paused: bool) -> None:
        self.session.snapshot = replace(self.snapshot, timeline=timeline, paused=paused)

    def _judge(self, run: Run, problem: Problem) -> None:
        self._judged = run, problem
        self.state_changed.emit()

    def _begin(self, ready: tuple[Prepared, Timeline]) -> None:
        prepared, timeline = ready
        self.session.snapshot = replace(self.snapshot, prepared=self.snapshot.prepared | prepared)
        self._update(timeline, self.snapshot.paused)
        self._resume()
        self.moved.emit()

    def _follow_analysis(self) -> None:
        self.show(self.timeline, self.snapshot.paused)

    def _follow_settings(self) -> None:
        timeline, settings = self.timeline, self.session.document.project.descent
        if timeline.settings != settings and self._dragging:
            waits = self.snapshot.paused and self.session.answer_hidden
            self.show(timeline.tried_with(settings), waits, at_once=True)
        elif timeline.settings != settings:  # A branch from a rewound step plays at once.
            self.show(timeline.with_settings(settings), self.snapshot.paused and timeline.cursor is None)

    def _resume(self) -> None:
        self._halt()
        snapshot = self.snapshot
        if snapshot.running and not snapshot.outdated:
            self._start_worker()
        self.state_changed.emit()

    def _start_worker(self, once: bool = False) -> None:
        runs = [history.run for history in self.timeline.histories]
        self._worker = DescentWorker(runs, FULL_SPEED if self._at_once else self.snapshot.speed, self, once)
        self._worker.stepped.connect(self._receive)
        self._worker.failed.connect(self.pause)
        self._worker.finished.connect(self._worker.deleteLater)
        self._worker.start()

    def _halt(self) -> None:
        if self._worker:
            self._worker.cancel()
            self._worker = None

    def _receive(self, worker: DescentWorker, blocks: list[tuple[Run, Steps | None]]) -> None:
        if worker is self._worker:  # Signals that were queued before a cancel still arrive.
            self._record(blocks)
            # Twice, so that the painting which the views have just asked for comes first.
            QTimer.singleShot(0, self, lambda: QTimer.singleShot(0, self, worker.shown))

    def _record(self, blocks: list[tuple[Run, Steps | None]]) -> None:
        self.timeline.record(blocks)
        self.moved.emit()
        if self.timeline.ended:
            self._resume()
