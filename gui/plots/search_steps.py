"""Error on new rows against a model's size, for each step of a search. A click chooses one."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QSizePolicy

from engine.analysis.suggestion.offer import Offer
from engine.analysis.suggestion.result import Step
from engine.model.spec import ModelSpec
from engine.output.suggestion.steps import error_name
from engine.text.translation import _
from gui.plots.curves import CurvePlot
from gui.plots.items import rings, set_points
from gui.theme import colours


class StepsPlot(CurvePlot):
    chosen = Signal(object)
    """A `Step`."""

    def __init__(self) -> None:
        super().__init__(_("Error against size"), of_errors=True)
        self.x_axis.whole = True
        self.setFixedHeight(230)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        self._steps: tuple[Step, ...] = ()
        self._ring = self.add(pg.ScatterPlotItem())

    def show_offer(self, offer: Offer, spec: ModelSpec | None) -> None:
        """The user's model is ringed if it is a step, and else its error is a level line."""
        self._steps, current = offer.suggestion.steps, offer.step_of(spec) if spec else None
        sizes, errors = np.array([(step.size, step.error.figure) for step in self._steps]).T
        now = offer.error_of(spec) if spec and not current else np.nan
        curves = {_("your model"): np.full(len(sizes), now)} if np.isfinite(now) else {}
        self.name_axes(_("size: features and products"), error_name(offer))
        self.show_curves(sizes, curves | {_("steps of the search"): errors}, None)
        set_points(self.dots, sizes, errors, brush=colours().data, size=8)
        ringed = [step is current for step in self._steps]
        set_points(self._ring, sizes[ringed], errors[ringed], **rings(colours().text, 15, 1.5))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        if event.button() == Qt.MouseButton.LeftButton and self._steps:
            at = self.point_at(event.position())
            self.chosen.emit(min(self._steps, key=lambda s: (abs(s.size - at.x()), abs(s.error.figure - at.y()))))
