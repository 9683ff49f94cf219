"""The background threads: one that descends at the chosen speed, and lanes for any other long job."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Sequence
from math import nan
from threading import Event, Semaphore
from time import perf_counter
from typing import Any, TypeVar

from PySide6.QtCore import QObject, QThread, Signal

from engine.descent.run import BLOCK_STEPS, Run, single_steps
from engine.descent.timeline import steps_per_second
from engine.problems import Problem, Refusal
from engine.progress import Cancelled, listener

Result = TypeVar("Result")

_FRAME = 1 / 60
_BLOCK_SECONDS = 0.003
"""Python runs one thread at a time, so longer blocks would take frames from the window."""


class DescentWorker(QThread):
    """Advances runs in lockstep until all have ended."""

    stepped = Signal(object, object)
    """This worker, and a (Run, Steps) for each run: one step when watching, else a block that has every step."""
    failed = Signal()
    """It has stopped on an unexpected error, which is then raised in the window's thread."""
    _raised = Signal(object)

    def __init__(
        self, runs: Sequence[Run], speed: float | None, parent: QObject | None = None, once: bool = False
    ) -> None:
        """With `once` it takes a single step."""
        super().__init__(parent)
        self._runs, self._speed, self._once = list(runs), speed, once
        self._cancelled, self._shown = Event(), Semaphore(0)
        self._raised.connect(self._raise)

    def shown(self) -> None:
        """The window has drawn the last block. The worker waits for this, so signals never pile up."""
        self._shown.release()

    def cancel(self) -> None:
        self._cancelled.set()
        self._shown.release()

    def run(self) -> None:
        token = listener.set(self._checkpoint)
        try:
            self._descend()
        except Cancelled:
            pass
        except BaseException as error:
            self._raised.emit(error)
        finally:
            listener.reset(token)

    def _checkpoint(self, _fraction: float | None) -> None:
        """Pause need not wait for a pass over the rows to end."""
        if self._cancelled.is_set():
            raise Cancelled

    def _raise(self, error: BaseException) -> None:
        if not self._cancelled.is_set():
            self.failed.emit()
        raise error

    def _descend(self) -> None:
        if self._once:
            self.stepped.emit(self, single_steps(self._runs))
            self._shown.acquire()
            return
        affordable, last = 16 if all(run.objective.is_quadratic for run in self._runs) else 1, perf_counter()
        while going := [run for run in self._runs if run.status is None]:
            rate = steps_per_second(self._speed, going[0].step)
            if self._cancelled.wait(max(0, last + max(1 / rate, _FRAME) - perf_counter())):
                return
            now = perf_counter()
            stride = min(run.setup.stride for run in going)
            count = max(1, round(min(rate * min(now - last, 0.1), max(affordable, stride))))
            last = now
            blocks = [run.advance(count) if run.status is None else (run, None) for run in self._runs]
            affordable = int(min(count * _BLOCK_SECONDS / (perf_counter() - now) + 1, 4 * affordable, 2 * BLOCK_STEPS))
            self._runs = [run for run, _steps in blocks]
            self.stepped.emit(self, blocks)
            self._shown.acquire()


class Job(QThread):
    progressed = Signal(float)
    """The fraction done. NaN once the work has started over: one of several passes says little of the whole."""

    def __init__(
        self, work: Callable[[], Any], done: Callable[[Any], object], refused: Callable[[Problem], object]
    ) -> None:
        super().__init__()
        self._work, self._done, self._refused = work, done, refused
        self._outcome: tuple[Any, Problem | BaseException | None] = None, None
        self._next_report, self._fraction = perf_counter() + 0.1, 0.0
        self.cancelled = False

    def run(self) -> None:
        if sys.platform == "linux":  # Qt's priorities do nothing there. This is the thread's alone, and its children's.
            os.nice(10)
        token = listener.set(self._checkpoint)
        try:
            self._outcome = self._work(), None
        except Cancelled:  # Not stored: its traceback would put this job and its tables in a reference cycle.
            pass
        except Refusal as refusal:
            self._outcome = None, refusal.problem
        except BaseException as error:  # A panic in polars is no Exception. Raised again in the window's thread.
            self._outcome = None, error
        finally:
            listener.reset(token)

    def deliver(self) -> None:
        (result, error), self._outcome = self._outcome, (None, None)
        if isinstance(error, Problem):
            self._refused(error)
        elif error is not None:
            raise error
        else:
            self._done(result)

    def _checkpoint(self, fraction: float | None) -> None:
        if self.cancelled:
            raise Cancelled
        if fraction is not None:
            self._fraction = fraction if fraction >= self._fraction else nan
            if perf_counter() > self._next_report:
                self._next_report = perf_counter() + 0.1
                self.progressed.emit(self._fraction)


class JobLane(QObject):
    """Runs one job at a time off the window's thread. A new job cancels the old, whose result is never delivered."""

    busy_changed = Signal(bool)
    progressed = Signal(float)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._running: Job | None = None
        self._waiting: Job | None = None

    @property
    def busy(self) -> bool:
        return self._waiting is not None or (self._running is not None and not self._running.cancelled)

    def start(
        self, work: Callable[[], Result], done: Callable[[Result], object], refused: Callable[[Problem], object]
    ) -> None:
        """`work` must read only immutable values. `done` or `refused` is then called in the window's thread."""
        if self._running:
            self._running.cancelled = True
        self._waiting = Job(work, done, refused)
        self._start_next()
        self.busy_changed.emit(True)

    def cancel(self) -> None:
        self._waiting = None
        if self._running:
            self._running.cancelled = True
        self.busy_changed.emit(False)

    def wait(self) -> None:
        """Block until the present job is done and delivered."""
        while self._running:
            self._running.wait()
            self._collect()

    def finishes_within(self, milliseconds: int) -> bool:
        """As `wait`, but giving up on a job that takes longer."""
        while self._running and self._running.wait(milliseconds):
            self._collect()
        return self._running is None

    def close(self) -> None:
        self.cancel()
        self.wait()

    def _start_next(self) -> None:
        if self._waiting and not self._running:
            self._running, self._waiting = self._waiting, None
            self._running.progressed.connect(self.progressed)
            self._running.finished.connect(self._collect)
            self._running.start(QThread.Priority.LowPriority)

    def _collect(self) -> None:
        job = self._running
        if job is None or job.isRunning():  # A late signal from a job that `wait` has collected.
            return
        job.wait()
        self._running = None
        self._start_next()
        self.busy_changed.emit(self.busy)
        if not job.cancelled:
            job.deliver()
