"""The picture in Fit: the 3D scene or, for a model over time, its chart."""

from __future__ import annotations

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QStackedWidget, QWidget

from engine.text.translation import _
from gui.state.checks import Checks
from gui.state.playback import Playback
from gui.state.selection import Selection
from gui.widgets.controls import label


class FitPage(QStackedWidget):
    def __init__(self, playback: Playback, selection: Selection, checks: Checks, scene: QWidget) -> None:
        super().__init__()
        self._playback, self._selection, self._checks, self._scene = playback, selection, checks, scene
        self.chart: QWidget | None = None
        """Built for the first model over time."""
        self._waiting = label(
            _("The chart appears here once the model can be fitted. See the model panel."), muted=True
        )
        self._waiting.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.addWidget(scene)
        self.addWidget(self._waiting)
        playback.session.outdated.connect(self._build_chart)
        playback.session.analysed.connect(self._follow)

    def _build_chart(self) -> None:
        """Before the fit is ready, so that building and first painting it are not one long stall."""
        if self.chart is None and self._playback.session.document.spec.time is not None:
            from gui.plots.over_time.chart import TimeChart  # noqa: PLC0415  # It would slow the launch.

            self.chart = TimeChart(self._playback, self._selection, self._checks)
            self.addWidget(self.chart)

    def _follow(self) -> None:
        analysis, over_time = self._playback.snapshot.analysis, self._playback.session.document.spec.time is not None
        self.setCurrentWidget(((analysis and self.chart) or self._waiting) if over_time else self._scene)
        for action in self._scene.actions():
            action.setVisible(not over_time)
