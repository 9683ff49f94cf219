"""The step axis that the plots of a descent share, and rewinding along it with mouse or keys."""

from __future__ import annotations

from math import ceil, log2

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent

from engine.arrays import Floats, Ints
from engine.descent.history import RunHistory
from engine.text.translation import _
from gui.plots.canvas import Canvas
from gui.plots.items import Upright
from gui.state.playback import Playback
from gui.theme import colours


def _room_for(history: RunHistory) -> int:
    """How many of its own steps the axis holds."""
    doubled: int = 10 * 2 ** ceil(log2(max(history.last_step, 10) / 10))
    return min(doubled - history.offset, max(ceil(1.02 * history.run.setup.settings.steps), 10))


class StepPlot(Canvas):
    pointed = Signal(float)
    """The mouse is over this step."""

    def __init__(self, name: str, playback: Playback) -> None:
        super().__init__(name)
        self.playback = playback
        self.log_steps, self.in_passes = True, False
        self.cursor_line = self.add(Upright())
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.viewport().setCursor(Qt.CursorShape.SplitHCursor)
        self.setAccessibleDescription(_("Drag along it, or use the arrow keys, to rewind."))

    @property
    def unit(self) -> str:
        return _("passes over the data") if self.in_passes else _("step")

    def place(self, history: RunHistory, numbers: Ints | int) -> Floats:
        """On a log axis, step 0 stands as far left of step 1 as step 2 stands right of it."""
        steps: Floats = np.asarray(numbers + history.offset, float)
        if not self.log_steps:
            return steps / self._per_unit(history)
        first = 0.5 / max(map(self._per_unit, self.playback.timeline.histories))
        return np.log10(np.maximum(steps / self._per_unit(history), first))

    def span(self) -> tuple[float, float]:
        """The range of the step axis. It doubles as needed: rescaling on every frame would cost a second repaint."""
        histories = [*self.playback.timeline.histories, *self.playback.timeline.branches]
        self.x_axis.log, self.x_axis.whole = self.log_steps, max(map(self._per_unit, histories)) == 1
        ends = [self.place(history, _room_for(history)) for history in histories]
        return float(self.place(histories[0], -histories[0].offset)), float(max(ends))

    def show_cursor(self) -> None:
        history, cursor = self.playback.timeline.history, self.playback.timeline.cursor
        self.cursor_line.setVisible(cursor is not None)
        if history and cursor is not None:
            self.cursor_line.setPen(colours().selection, width=2)
            self.cursor_line.setPos(float(self.place(history, cursor - history.offset)))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        """Not passed on, as pyqtgraph's scene never saw the press."""

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if history := self.playback.timeline.history:
            x = self.point_at(event.position()).x()
            step = (10 ** min(x, 18) if self.log_steps else x) * self._per_unit(history)
            self.pointed.emit(step)
            if event.buttons() & Qt.MouseButton.LeftButton:
                self.playback.rewind(0 if step < 0.7 else round(step))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        step, key = self.playback.timeline.step, Qt.Key
        moves = {
            key.Key_Left: step - 1,
            key.Key_Right: step + 1,
            key.Key_PageUp: step // 2,
            key.Key_PageDown: 2 * step + 1,
        }
        moves |= {key.Key_Home: 0, key.Key_End: self.playback.timeline.last_step}
        if (wanted := moves.get(key(event.key()))) is None:
            event.ignore()
        else:
            self.playback.rewind(wanted)

    def _per_unit(self, history: RunHistory) -> int:
        return history.run.setup.steps_per_pass if self.in_passes else 1
