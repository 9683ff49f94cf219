"""What there is to check about the model, worked out in the background without being asked for."""

from functools import partial
from threading import Event

from PySide6.QtCore import QObject, QTimer, Signal

from engine.analysis.analysis import Analysis
from engine.output.results import Results
from engine.output.sections import problems_of
from engine.problems import Problem
from engine.progress import checkpoint, held_until
from engine.worker import JobLane
from gui.state.session import Session

_MILLISECONDS_FOR_PAINTING = 40


class Checks(QObject):
    changed = Signal()

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self._session, self.lane = session, JobLane(self)
        self.problems: list[Problem] | None = None
        """Of the findings and the data; None until they are known for the analysis on show."""
        session.outdated.connect(self.lane.cancel)
        session.analysed.connect(self._start)

    def _start(self) -> None:
        self._show(None)
        if analysis := self._session.snapshot.current:
            # The edit, or the first window, reaches the screen first, and a drag never gets this far.
            painted = Event()
            QTimer.singleShot(0, self, lambda: QTimer.singleShot(_MILLISECONDS_FOR_PAINTING, painted.set))
            self.lane.start(partial(_check, analysis, painted), self._show, lambda problem: self._show([problem]))

    def _show(self, problems: list[Problem] | None) -> None:
        self.problems = problems
        self.changed.emit()


def _check(analysis: Analysis, painted: Event) -> list[Problem]:
    with held_until(painted):
        checkpoint()
    results = Results(analysis, with_diagnostics=True)
    return [*problems_of(results, "findings"), *problems_of(results, "data")]
