"""Animates the plane by interpolating the coefficients from one step to the next."""

from __future__ import annotations

from PySide6.QtCore import QEasingCurve, QElapsedTimer, QObject, QVariantAnimation, Signal

from engine.arrays import Floats

_MILLISECONDS = 150
_SMOOTH_INTERVAL = 40
"""Steps that come more often than this, in milliseconds, are a smooth motion already."""


class PlaneAnimation(QObject):
    moved = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.coefficients: Floats | None = None
        self._start: Floats | None = None
        self._goal: Floats | None = None
        self._since = QElapsedTimer()
        self._since.start()
        self._animation = QVariantAnimation(self)
        self._animation.setStartValue(0.0)
        self._animation.setEndValue(1.0)
        self._animation.setDuration(_MILLISECONDS)
        self._animation.setEasingCurve(QEasingCurve.Type.OutQuad)
        self._animation.valueChanged.connect(self._advance)
        self._animation.finished.connect(self.settle)

    def go(self, goal: Floats | None, jump: bool = False) -> None:
        smooth = self._since.restart() < _SMOOTH_INTERVAL
        self._animation.stop()
        self._start, self._goal = self.coefficients, goal
        if jump or smooth or goal is None or self._start is None or self._start.shape != goal.shape:
            self.settle()
        else:
            self._animation.start()

    def settle(self) -> None:
        self._animation.stop()
        self.coefficients, self._start = self._goal, None
        self.moved.emit()

    def _advance(self, share: float) -> None:
        if self._start is not None and self._goal is not None:
            self.coefficients = (1 - share) * self._start + share * self._goal
            self.moved.emit()
