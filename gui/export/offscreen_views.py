"""Pictures for reports and animations, drawn by off-screen copies of the window's views, always in light colours."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from math import ceil
from typing import TYPE_CHECKING, Any, TypeVar

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QImage, QPalette
from PySide6.QtWidgets import QWidget

from engine.analysis.analysis import Analysis
from engine.analysis.diagnostic_points import ProbabilityPoints, Scatter
from engine.analysis.snapshot import Snapshot
from engine.descent.timeline import Start, Timeline
from engine.model.assessment.ranking import THRESHOLD
from engine.model.fit import Fit
from engine.model.sampling.generator import Generator
from engine.output.explanation import EffectBars
from engine.output.over_time.components import Component
from engine.project.project import Project
from engine.worker import JobLane
from gui.plots.classification import ClassificationPlots
from gui.plots.components import ComponentPlots
from gui.plots.cost import CostPanel
from gui.plots.effects import EffectChart
from gui.plots.residuals import ResidualPlots
from gui.scene.panel import ScenePanel
from gui.state.document import Document
from gui.state.playback import Playback
from gui.state.selection import Selection
from gui.state.session import Session
from gui.theme import LIGHT, on_paper
from gui.widgets.view_state import picture_parts, restore
from gui.widgets.widget_image import enlarged, settle_layouts

if TYPE_CHECKING:
    from gui.plots.over_time.plot import TimePlot

View = TypeVar("View", bound=QWidget)
_WIDEST_CHART = 1000


@contextmanager
def offscreen_views(
    analysis: Analysis,
    timeline: Timeline,
    view: Mapping[str, Any],
    process_events: Callable[..., None] = lambda _fraction=None: None,
    threshold: float = THRESHOLD,
    generator: Generator | None = None,
) -> Iterator[OffscreenViews]:
    """`view` is the window's view state. `process_events` is called between steps, with any known fraction done."""
    views = OffscreenViews(analysis, timeline, process_events, threshold, generator)
    try:
        views.set_up(view)
        yield views
    finally:
        views.close_down()


class OffscreenViews(QWidget):
    def __init__(
        self,
        analysis: Analysis,
        timeline: Timeline,
        process_events: Callable[..., None],
        threshold: float,
        generator: Generator | None,
    ) -> None:
        super().__init__()
        self.process_events, self._views = process_events, list[QWidget]()
        self.analysis, self.timeline = analysis, timeline.copy()
        self._chart: TimePlot | None = None
        document = Document(Project(analysis.table, analysis.spec, threshold=threshold, generator=generator), self)
        self._selection = Selection(document, self)
        self._playback = Playback(Session(document, self, Snapshot(analysis, self.timeline, paused=True)), self)

    def set_up(self, view: Mapping[str, Any]) -> None:
        self._scene = self._build(lambda: ScenePanel(self._playback, self._selection))
        self._cost = self._build(lambda: CostPanel(self._playback, at_once=True))
        with on_paper():
            restore(picture_parts(self._scene, self._cost), view)
        self.process_events()

    def show_timeline(self, timeline: Timeline) -> None:
        with on_paper():
            self._playback.show(timeline, paused=True)
            self._playback.state_changed.emit()  # Throttled views then draw at once.

    def hide_answer(self) -> None:
        with on_paper():
            self._playback.hide_answer(True)

    def scene(self, size: QSize, only_exact: bool = False) -> QImage | None:
        """For a model over time, the chart that takes the scene's place."""
        if self.analysis.series:
            return self._chart_over_time(size, None if only_exact else self._playback.timeline.fit)
        self.process_events()
        while self._scene.lane.busy:
            self._scene.lane.finishes_within(10)
            self.process_events()
        with on_paper():
            if only_exact and (view := self._scene.view) and view.content:
                view.show_content(replace(view.content, only_exact=True))
            return self._scene.image(size.width(), size.height())

    def _chart_over_time(self, size: QSize, descent: Fit | None) -> QImage:
        """Laid out no wider than a page, and enlarged."""
        from engine.scene.time_lines import TimeLines  # noqa: PLC0415  # These would slow the launch.
        from gui.plots.over_time.plot import TimePlot  # noqa: PLC0415

        sharpness = ceil(size.width() / _WIDEST_CHART)
        if self._chart is None:
            self._chart = self._build(lambda: TimePlot(self._selection))
            self._chart.setFixedSize(size / sharpness)
            lines = TimeLines(self.analysis)
            self.process_events()
            with on_paper():
                self._chart.show_lines(lines)
        with on_paper():
            self._chart.hide_answer(self._playback.session.answer_hidden)
            self._chart.show_descent(descent)
        return self._rendered(self._chart, self._chart, sharpness)

    def exact_scene(self, size: QSize) -> QImage | None:
        exact = Timeline(start=Start(self.analysis.fit.coefficients))
        self.show_timeline(exact.begun(self.analysis.objective))
        return self.scene(size, only_exact=True)

    def effects(self, bars: EffectBars, width: int, sharpness: int) -> QImage:
        """Up to half as wide again, if long names need that."""
        chart = self._build(EffectChart)
        chart.show_bars(bars)
        chart.setFixedWidth(min(max(width, chart.unabridged_width()), width * 3 // 2))
        return self._rendered(chart, chart, sharpness)

    def cost(self, size: QSize, sharpness: int = 1) -> QImage:
        self._cost.canvas.setFixedSize(size)
        return self._rendered(self._cost, self._cost.canvas, sharpness)

    def residuals(self, scatters: list[Scatter], width: int, sharpness: int) -> QImage:
        plots = self._build(lambda: ResidualPlots(self._selection))
        return self._drawn(plots, plots.drawing(self.analysis, scatters), width, sharpness)

    def components(self, parts: list[Component], width: int, sharpness: int) -> QImage:
        plots = self._build(ComponentPlots)
        return self._drawn(plots, plots.drawing(parts), width, sharpness)

    def probabilities(self, points: ProbabilityPoints, threshold: float, width: int, sharpness: int) -> QImage:
        plots = self._build(ClassificationPlots)
        plots.show_threshold(threshold)
        return self._drawn(plots, plots.drawing(points), width, sharpness)

    def _drawn(self, plots: QWidget, steps: Iterator[None], width: int, sharpness: int) -> QImage:
        with on_paper():
            plots.setPalette(QPalette(LIGHT.background, LIGHT.background))
            plots.setFixedWidth(width)
        finished = object()
        while True:
            with on_paper():  # Step by step, so that the window keeps its own colours in between.
                if next(steps, finished) is finished:
                    break
            self.process_events()
        return self._rendered(plots, plots, sharpness)

    def close_down(self) -> None:
        for widget in (*self._views, self):
            for lane in widget.findChildren(JobLane):
                lane.close()
            widget.deleteLater()

    def _build(self, make: Callable[[], View]) -> View:
        self.process_events()
        with on_paper():
            self._views.append(view := make())
        self.process_events()
        return view

    def _rendered(self, top: QWidget, part: QWidget, sharpness: int) -> QImage:
        with on_paper():
            top.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
            top.setUpdatesEnabled(False)
            top.show()
            settle_layouts()
        self.process_events()
        with on_paper():
            top.setUpdatesEnabled(True)
            image = enlarged(part, part.width() * sharpness, part.height() * sharpness)
            top.setUpdatesEnabled(False)
        return image
