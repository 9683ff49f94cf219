"""The chart over time with its controls, which follows the session."""

from __future__ import annotations

from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QCheckBox, QHBoxLayout, QScrollBar, QVBoxLayout, QWidget

from engine.analysis.analysis import Analysis
from engine.scene.time_lines import TimeLines
from engine.text.translation import _
from engine.worker import JobLane
from gui.plots.over_time.plot import TimePlot
from gui.state.checks import Checks
from gui.state.playback import Playback
from gui.state.selection import Selection
from gui.widgets.controls import ElidedLabel
from gui.widgets.throttle import Throttle


class TimeChart(QWidget):
    def __init__(self, playback: Playback, selection: Selection, checks: Checks) -> None:
        super().__init__()
        self._playback, self.lane = playback, JobLane(self)
        self._asked: tuple[Analysis, bool] | None = None
        self.plot = TimePlot(selection)
        self.plot.setObjectName("time_chart")
        self.plot.setMinimumHeight(110)
        self.backtest, self.whole = QCheckBox(_("Back-test")), QCheckBox(_("Whole history"))
        self.backtest.setToolTip(_("Show what would have been forecast from earlier starting points."))
        self.scroll_bar, hint = QScrollBar(Qt.Orientation.Horizontal), ElidedLabel(muted=True)
        self.scroll_bar.setAccessibleName(_("Dates in view"))
        hint.show_text(_("Scroll to zoom. Click or drag to select."))
        foot = QHBoxLayout()
        foot.setContentsMargins(8, 0, 8, 4)
        foot.setSpacing(12)
        for part in (hint, self.whole, self.backtest):
            foot.addWidget(part, part is hint)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(2)
        layout.addWidget(self.plot, 1)
        layout.addWidget(self.scroll_bar)
        layout.addLayout(foot)
        self.backtest.toggled.connect(self._show_backtest)
        self.whole.clicked.connect(self._show_whole)
        self.scroll_bar.valueChanged.connect(self._scroll)
        self.plot.zoomed.connect(self._show_controls)
        self._descending = Throttle(self._show_descent, 40, self)
        playback.moved.connect(self._follow)
        playback.state_changed.connect(self._descending.flush)
        checks.changed.connect(self._follow)
        playback.session.document.replaced.connect(self._forget)

    def showEvent(self, event: QShowEvent) -> None:
        self._follow()

    def _follow(self) -> None:
        analysis = self._playback.snapshot.analysis
        if not (self.isVisible() and analysis and analysis.series):
            return
        self.plot.hide_answer(self._playback.session.answer_hidden)
        checked = analysis.series.is_tested
        if (analysis, checked) == self._asked:
            self._descending.request()
        elif checked or not self.backtest.isChecked():
            self._asked = analysis, checked
            self.lane.start(partial(TimeLines, analysis, checked), self._show, lambda _problem: None)
            self.lane.finishes_within(10)  # One frame then shows the table's results and the chart.

    def _show(self, lines: TimeLines) -> None:
        self.plot.show_lines(lines)
        if lines.checked:
            self.backtest.setEnabled(bool(len(lines.tested.x)))
            self.backtest.setChecked(self.backtest.isChecked() and self.backtest.isEnabled())
        self._show_controls()
        self._show_descent()

    def _show_descent(self) -> None:
        lines, run = self.plot.lines, self._playback.timeline.run
        if lines and lines.analysis is self._playback.snapshot.analysis:
            self.plot.show_descent(None if run is None or run.is_exact else run.fit)

    def _show_backtest(self, wanted: bool) -> None:
        self.plot.show_backtest(wanted)
        self._show_controls()

    def _show_whole(self, wanted: bool) -> None:
        self.plot.show_span(self.plot.lines.whole if wanted and self.plot.lines else None)

    def _scroll(self, place: int) -> None:
        if lines := self.plot.lines:
            (left, right), start = self.plot.ends, lines.whole[0] + place
            self.plot.show_span((start, start + right - left))

    def _show_controls(self) -> None:
        if not (lines := self.plot.lines):
            return
        (left, right), (first, last) = self.plot.ends, lines.whole
        partly = (left, right) != (first, last)
        self.whole.setChecked(not partly)
        self.whole.setVisible(partly or lines.opening(self.plot.with_backtest) != lines.whole)
        self.scroll_bar.setVisible(partly)
        with QSignalBlocker(self.scroll_bar):
            self.scroll_bar.setRange(0, round(last - first - (right - left)))
            self.scroll_bar.setPageStep(round(right - left))
            self.scroll_bar.setSingleStep(1 + round(right - left) // 10)
            self.scroll_bar.setValue(round(left - first))

    def _forget(self) -> None:
        self.lane.cancel()
        self.plot.span = None
        self.backtest.setChecked(False)
