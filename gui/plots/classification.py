"""The plots of a yes/no model. Three of them show the threshold, and set it where they are clicked or dragged."""

from collections.abc import Iterator

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QMouseEvent

from engine.analysis.diagnostic_points import ProbabilityPoints
from engine.arrays import Floats
from engine.model.assessment.ranking import THRESHOLD
from engine.text.format import figure, quoted
from engine.text.translation import _
from gui.plots.canvas import Canvas, padded
from gui.plots.grid import PlotGrid
from gui.plots.items import Curve, Upright, rings, set_points
from gui.theme import colours, faint
from gui.widgets.controls import label

_UNIT = np.array([0.0, 1.0])


class _Plot(Canvas):
    dragged = Signal(float)
    released = Signal()

    def __init__(self) -> None:
        super().__init__("")
        self.points: ProbabilityPoints | None = None
        self.guide, self.first, self.second = (self.add(Curve()) for _line in range(3))
        self.dots, self.line = self.add(pg.ScatterPlotItem()), self.add(Upright())
        self.restyled.connect(self._redraw)

    def show_points(self, points: ProbabilityPoints) -> None:
        self.points = points
        self.setAccessibleName(self.heading(points))
        self._redraw()

    @staticmethod
    def heading(points: ProbabilityPoints) -> str:
        raise NotImplementedError

    def draw(self, points: ProbabilityPoints) -> None:
        raise NotImplementedError

    def show_threshold(self, threshold: float) -> None:
        self.line.setValue(threshold)

    def threshold_at(self, x: float, y: float) -> float:
        return x

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons() & Qt.MouseButton.LeftButton and self.points:
            point = self.point_at(event.position())
            self.dragged.emit(self.threshold_at(point.x(), point.y()))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.released.emit()

    def _redraw(self) -> None:
        if self.points:
            self.line.setPen(pg.mkPen(colours().selection, width=2))
            self.draw(self.points)

    def _show_guide(self, x: Floats, y: Floats) -> None:
        self.guide.setData(x, y, pen=pg.mkPen(colours().exact, style=Qt.PenStyle.DashLine), antialias=True)

    def _show_dots(self, x: Floats, y: Floats) -> None:
        set_points(self.dots, x, y, size=7, pen=None, brush=faint(colours().data, 0.9))


class _Outcomes(_Plot):
    @staticmethod
    def heading(points: ProbabilityPoints) -> str:
        return _("Probabilities by outcome")

    def draw(self, points: ProbabilityPoints) -> None:
        edges, shares = points.ranking.histograms()
        tints = colours().outcomes
        for curve, share, tint in zip((self.first, self.second), shares, tints, strict=True):
            x, y = edges.repeat(2), np.concatenate([[0], 100 * share.repeat(2), [0]])
            curve.setData(x, y, pen=pg.mkPen(tint, width=1.5), fillLevel=0, brush=faint(tint, 0.2))
        self.name_axes(_("probability"), _("% of its rows"))
        self.show_legend(list(zip((f"■ {name}" for name in quoted(points.outcomes)), tints, strict=True)), inside=True)
        self.show_range(*padded(edges), 0, 125 * (float(np.max(shares)) or 1))


class _Roc(_Plot):
    @staticmethod
    def heading(points: ProbabilityPoints) -> str:
        return _("ROC curve (AUC {auc})").format(auc=figure(points.ranking.auc, 3))

    def draw(self, points: ProbabilityPoints) -> None:
        self.line.hide()
        self._show_guide(_UNIT, _UNIT)
        self.first.setData(*points.roc[1:], pen=pg.mkPen(colours().data, width=2), antialias=True, connect="finite")
        x, y = self.dots.getData()
        set_points(self.dots, x, y, **rings(colours().selection, 11, 2.5))
        no, yes = (self.shortened(name, 70) for name in quoted(points.outcomes))
        self.name_axes(_("{no} taken for {yes}").format(no=no, yes=yes), _("{yes} found").format(yes=yes))
        self.show_range(*padded(_UNIT), *padded(_UNIT))

    def show_threshold(self, threshold: float) -> None:
        if self.points:
            confusion = self.points.ranking.confusion(threshold)
            set_points(
                self.dots, [1 - confusion.specificity], [confusion.sensitivity], **rings(colours().selection, 11, 2.5)
            )

    def threshold_at(self, x: float, y: float) -> float:
        assert self.points
        thresholds, false, true = self.points.roc
        return float(thresholds[np.nan_to_num(np.hypot(false - x, true - y)).argmin()])


class _Calibration(_Plot):
    @staticmethod
    def heading(points: ProbabilityPoints) -> str:
        return _("Calibration")

    def draw(self, points: ProbabilityPoints) -> None:
        groups = points.calibration
        limits = np.column_stack(groups.limits(1.96)).ravel()
        self._show_guide(_UNIT, _UNIT)
        self.first.setData(groups.predicted.repeat(2), limits, pen=pg.mkPen(colours().data), connect="pairs")
        self._show_dots(groups.predicted, groups.observed)
        self.name_axes(_("probability"), _("actual share"))
        ends = padded(np.append(groups.predicted, limits))
        self.show_range(*ends, *ends)


class _BinnedResiduals(_Plot):
    @staticmethod
    def heading(points: ProbabilityPoints) -> str:
        return _("Binned residuals")

    def draw(self, points: ProbabilityPoints) -> None:
        bins = points.bins
        residuals, margins = bins.observed - bins.predicted, 1.96 * bins.errors
        self._show_guide(_UNIT, 0 * _UNIT)
        for curve, sign in ((self.first, 1), (self.second, -1)):
            curve.setData(bins.predicted, sign * margins, pen=pg.mkPen(colours().muted), antialias=True)
        self._show_dots(bins.predicted, residuals)
        self.name_axes(_("probability"), _("mean residual"))
        self.show_range(*padded(bins.predicted), *padded(np.concatenate([residuals, margins, -margins])))


_KINDS: tuple[type[_Plot], ...] = _Outcomes, _Roc, _Calibration, _BinnedResiduals


class ClassificationPlots(PlotGrid[_Plot]):
    dragged = Signal(float)
    released = Signal()

    def __init__(self) -> None:
        super().__init__(self._next_plot, columns=2)
        self._threshold = THRESHOLD
        note = _(
            "The upright line and the ring mark the threshold. Probabilities can be trusted where the calibration's "
            "95% bars cross the diagonal, and about 19 in 20 binned residuals lie between the grey lines."
        )
        self._grid.addWidget(label(note, muted=True), 4, 0, 1, 2)

    def drawing(self, points: ProbabilityPoints) -> Iterator[None]:
        """Shows the points, a plot at each step."""
        for plot in self.placing([kind.heading(points) for kind in _KINDS]):
            plot.show_points(points)
            plot.show_threshold(self._threshold)
            yield

    def show_threshold(self, threshold: float) -> None:
        self._threshold = threshold
        for plot in self.plots:
            plot.show_threshold(threshold)

    def _next_plot(self) -> _Plot:
        plot = _KINDS[len(self.plots)]()
        plot.dragged.connect(self.dragged)
        plot.released.connect(self.released)
        return plot
