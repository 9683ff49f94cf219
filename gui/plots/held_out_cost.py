"""The held-out cost in the plot of the cost, with a mark at its lowest step."""

from functools import partial

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QObject, Qt, Signal

from engine.analysis.validation.descent_costs import HeldOutCosts
from engine.arrays import Floats, Ints
from engine.background import is_quick
from engine.text.format import with_note
from engine.text.translation import _
from engine.worker import JobLane
from gui.plots.items import Curve, rings, set_points
from gui.plots.step_plot import StepPlot
from gui.theme import colours


class HeldOutCurve(QObject):
    extended = Signal()
    """A job has worked out more of it."""

    def __init__(self, canvas: StepPlot, at_once: bool) -> None:
        super().__init__(canvas)
        self._canvas, self._at_once, self.lane = canvas, at_once, JobLane(self)
        self.curve, self.mark = canvas.add(Curve(antialias=True)), canvas.add(pg.ScatterPlotItem())
        self._costs: HeldOutCosts | None = None
        self.best_step: int | None = None

    def costs(self, wanted: bool) -> tuple[Ints, Floats]:
        """The steps and their costs, as far as they are known, of the run that the equation follows."""
        analysis, history = self._canvas.playback.snapshot.analysis, self._canvas.playback.timeline.history
        held_out = analysis.held_out if analysis else None
        if not (wanted and history and held_out and len(held_out.rows)):
            self.lane.cancel()
            self._costs = None
            return np.empty(0, np.int64), np.empty(0)
        if not (self._costs and self._costs.held_out is held_out and self._costs.history is history):
            self.lane.cancel()
            self._costs = HeldOutCosts(held_out, history)
        if not self.lane.busy:
            steps, coefficients = self._costs.missing()
            if steps and (self._at_once or is_quick(held_out.cells(len(steps)))):
                self._costs.add(steps, held_out.costs(coefficients))
            elif steps:
                work = partial(held_out.costs, coefficients)
                self.lane.start(work, partial(self._receive, self._costs, steps), lambda _problem: None)
        return self._costs.curve()

    def draw(self, steps: Ints, heights: Floats) -> None:
        for item in (self.curve, self.mark):
            item.setVisible(bool(len(steps)))
        self.best_step = None
        if self._costs and len(steps):
            history, best, colour = self._costs.history, int(heights.argmin()), self._colour
            x, self.best_step = self._canvas.place(history, steps), int(steps[best]) + history.offset
            width = 1 if history.run.setup.batches else 2  # A wide pen is ten times as slow on a jagged line.
            style = Qt.PenStyle.DotLine if self._in_race else Qt.PenStyle.SolidLine
            self.curve.setData(x, heights, pen=pg.mkPen(colour, width=width, style=style))
            set_points(self.mark, x[[best]], heights[[best]], **rings(colour, 12, 2))

    def legend(self) -> list[tuple[str, str]]:
        if self._costs is None or self.best_step is None:
            return []
        best = _("best at step {step:,}").format(step=self.best_step)
        name = f"┈ {with_note(_('held out'), self._costs.history.label)}" if self._in_race else f"— {_('held out')}"
        return [(name, self._colour), (f"○ {best}", self._colour)]

    @property
    def _in_race(self) -> bool:
        return len(self._canvas.playback.timeline.histories) > 1

    @property
    def _colour(self) -> str:
        """In a race, that of its entrant: a colour of its own could be mistaken for another entrant's."""
        timeline = self._canvas.playback.timeline
        return colours().series[timeline.colours[timeline.focus]] if self._in_race else colours().held_out

    def _receive(self, owner: HeldOutCosts, steps: list[int], costs: Floats) -> None:
        owner.add(steps, costs)
        self.extended.emit()
