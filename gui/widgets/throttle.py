"""Spreading out the work of the window's thread: in steps, or at most once in an interval."""

from collections.abc import Callable, Iterator

from PySide6.QtCore import QObject, QTimer


class StepRunner(QObject):
    """Does work that must be done in the window's thread a step at a time, and lets the window paint in between."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._steps: Iterator[None] = iter(())
        self._timer = QTimer(self, singleShot=True, interval=10)
        self._timer.timeout.connect(self._take_step)

    @property
    def busy(self) -> bool:
        return self._timer.isActive()

    def start(self, steps: Iterator[None]) -> None:
        """The first step is taken now. Earlier work is dropped."""
        self._steps = steps
        self._take_step()

    def _take_step(self) -> None:
        self._timer.stop()
        for _done in self._steps:
            self._timer.start()
            return


class Throttle(QObject):
    """Calls `draw` at most once in each interval. A request within the interval is served at its end."""

    def __init__(self, draw: Callable[[], None], milliseconds: int, parent: QObject) -> None:
        super().__init__(parent)
        self._draw, self.owed = draw, False
        self._timer = QTimer(self, singleShot=True, interval=milliseconds)
        self._timer.timeout.connect(self.flush)

    def request(self) -> None:
        self.owed = True
        if not self._timer.isActive():
            self.flush()

    def flush(self) -> None:
        if self.owed:
            self.owed = False
            self._timer.start()
            self._draw()
