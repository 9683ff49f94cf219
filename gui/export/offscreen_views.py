"""Pictures for reports and animations, drawn by unseen copies of the window's own views, always in light colours."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

from PySide6.QtCore import QCoreApplication, QEvent, QSize, Qt
from PySide6.QtGui import QImage, QPalette
from PySide6.QtWidgets import QWidget

from engine.analysis.analysis import Analysis
from engine.analysis.diagnostic_points import Scatter
from engine.descent.history import RunHistory
from engine.descent.run import Run
from engine.descent.settings import DescentSettings
from engine.project.project import Project
from engine.worker import JobLane
from gui.plots.cost import CostPanel
from gui.plots.residuals import ResidualPlots
from gui.scene.panel import ScenePanel
from gui.state.document import Document
from gui.state.playback import Playback
from gui.state.selection import Selection
from gui.state.session import Session
from gui.theme import LIGHT, on_paper
from gui.widgets.image_actions import enlarged
from gui.widgets.view_state import picture_parts, restore

View = TypeVar("View", bound=QWidget)


@contextmanager
def offscreen_views(
    analysis: Analysis,
    histories: Sequence[RunHistory],
    view: Mapping[str, Any],
    focus: int = 0,
    process_events: Callable[..., None] = lambda _fraction=None: None,
) -> Iterator[OffscreenViews]:
    """`view` is the window's view state. `process_events` is called between steps, with any known fraction done."""
    views = OffscreenViews(analysis, histories, focus, process_events)
    try:
        views.set_up(view)
        yield views
    finally:
        views.close_down()


class OffscreenViews(QWidget):
    def __init__(
        self, analysis: Analysis, histories: Sequence[RunHistory], focus: int, process_events: Callable[..., None]
    ) -> None:
        super().__init__()
        self.process_events, self._unseen = process_events, list[QWidget]()
        self.analysis, self._histories = analysis, [history.copy() for history in histories]
        self.last_step = max((history.last_step for history in histories), default=0)
        document = Document(Project(analysis.table, analysis.spec), self)
        self._selection, session = Selection(document, self), Session(document, self)
        self.playback = playback = Playback(session, self)
        session.analysis = playback.analysis = analysis
        playback.histories, playback.paused = list(self._histories), True
        if len(histories) > 1:
            playback.entrants, playback.focus = (
                [(history.label, history.run.setup.settings) for history in histories],
                focus,
            )

    def set_up(self, view: Mapping[str, Any]) -> None:
        self._scene = self._build(lambda: ScenePanel(self.playback, self._selection))
        self._cost = self._build(lambda: CostPanel(self.playback))
        with on_paper():
            restore(picture_parts(self._scene, self._cost), view)
        self.process_events()

    def show_step(self, step: int) -> None:
        histories = [history.copy() for history in self._histories]
        for history in histories:
            history.cut_at(step)
        self._show(histories)

    def show_exact(self) -> None:
        self.playback.entrants, self.playback.focus = [], 0
        self._show(
            [
                RunHistory(
                    Run.begin(self.analysis.objective("standard"), DescentSettings(), self.analysis.fit.coefficients)
                )
            ]
        )

    def _show(self, histories: list[RunHistory]) -> None:
        self.playback.histories = histories
        with on_paper():
            self.playback.moved.emit()
            self.playback.state_changed.emit()

    def scene(self, size: QSize) -> QImage | None:
        self.process_events()
        while self._scene.lane.busy:
            self._scene.lane.finishes_within(10)
            self.process_events()
        with on_paper():
            return self._scene.image(size.width(), size.height())

    def cost(self, size: QSize, sharpness: int = 1) -> QImage:
        self._cost.canvas.setFixedSize(size)
        return self._rendered(self._cost, self._cost.canvas, sharpness)

    def residuals(self, scatters: list[Scatter], width: int, sharpness: int) -> QImage:
        plots = self._build(lambda: ResidualPlots(self._selection))
        with on_paper():
            plots.setPalette(QPalette(LIGHT.background, LIGHT.background))
            plots.setFixedWidth(width)
        steps = plots.drawing(self.analysis, scatters)
        for _scatter in scatters:
            with on_paper():
                next(steps)
            self.process_events()
        return self._rendered(plots, plots, sharpness)

    def close_down(self) -> None:
        for widget in (*self._unseen, self):
            for lane in widget.findChildren(JobLane):
                lane.close()
            widget.deleteLater()

    def _build(self, make: Callable[[], View]) -> View:
        self.process_events()
        with on_paper():
            self._unseen.append(view := make())
        self.process_events()
        return view

    def _rendered(self, top: QWidget, part: QWidget, sharpness: int) -> QImage:
        with on_paper():
            top.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
            top.setUpdatesEnabled(False)
            top.show()
            for _level in range(3):  # Layouts settle one level at a time.
                QCoreApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)
        self.process_events()
        with on_paper():
            top.setUpdatesEnabled(True)
            image = enlarged(part, part.width() * sharpness, part.height() * sharpness)
            top.setUpdatesEnabled(False)
        return image
