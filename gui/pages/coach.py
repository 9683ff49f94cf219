"""What a descent will do, why it did what it did, and the settings that the toolbar has no room for."""

from dataclasses import replace

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QFormLayout, QHBoxLayout, QVBoxLayout, QWidget

from engine.analysis.coach import overshoot, steepest_distances
from engine.descent.history import RunHistory
from engine.descent.methods import METHODS
from engine.output.descent_tables import curvature_table, range_table
from engine.text.translation import _
from gui.panels.notices import Notices
from gui.panels.rate_dial import RateDial
from gui.panels.setting_sliders import count_field
from gui.plots.canvas import Canvas, brush_of
from gui.plots.items import Curve
from gui.state.playback import Playback
from gui.state.step_estimate import StepEstimator
from gui.theme import colours
from gui.widgets.controls import Choice, Disclosure, label
from gui.widgets.result_table import TitledResultTable
from gui.widgets.side_by_side import SideBySide
from gui.widgets.throttle import Throttle

_STEPS_DRAWN = 4


class _FirstSteps(Canvas):
    """The cost in its steepest direction, a parabola, with the first steps on it."""

    def __init__(self) -> None:
        super().__init__(_("The first steps, in the steepest direction"))
        self.setMinimumSize(200, 100)
        self._cost, self._path = self.add(Curve(antialias=True)), self.add(Curve(antialias=True))
        self._dots = self.add(pg.ScatterPlotItem(size=7, pen=None))
        self._numbers = [self.add(pg.TextItem(str(number))) for number in range(_STEPS_DRAWN + 1)]
        self.x_axis.names = {0.0: _("bottom")}
        self.y_axis.hide()

    def sizeHint(self) -> QSize:
        return QSize(self.minimumSize())

    def show_steps(self, history: RunHistory) -> None:
        distances, theme = steepest_distances(history.run, history.trace.steps.thetas[: _STEPS_DRAWN + 1]), colours()
        x, across = distances / (np.abs(distances).max() or 1), np.linspace(-1.1, 1.1, 61)
        self._cost.setData(across, across**2, pen=pg.mkPen(theme.accent, width=2))
        self._path.setData(x, x**2, pen=pg.mkPen(theme.current, width=1))
        self._dots.setData(x, x**2, brush=brush_of(theme.current))
        for number, text in enumerate(self._numbers):
            text.setVisible(clear := number < len(x) and bool((np.abs(x[:number] - x[number]) > 0.09).all()))
            if clear:
                text.setColor(theme.text)
                text.setAnchor((float(x[number] < 0), 0.3))
                text.setPos(x[number], x[number] ** 2)
        self.show_range(-1.25, 1.25, -0.25, 1.25)


class CoachPage(QWidget):
    def __init__(self, playback: Playback, step_estimate: StepEstimator) -> None:
        super().__init__()
        self._playback, self._document = playback, playback.session.document
        change = self._document.change_descent
        self.dial = RateDial(playback, labelled=True)
        self.step_estimate = label(step_estimate.text)
        self.step_estimate.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.step_estimate.setMinimumHeight(2 * self.fontMetrics().lineSpacing())
        step_estimate.changed.connect(self.step_estimate.setText)
        self.verdict, self.curvature = Notices(self._document, listed=True), TitledResultTable()
        self.ranges, self.reason, self.first_steps = TitledResultTable(), label(), _FirstSteps()
        self.first_steps.setMaximumHeight(260)
        self.first_steps.restyled.connect(self._show)
        explanation = QHBoxLayout()
        explanation.addWidget(self.first_steps, 4)
        explanation.addWidget(self.reason, 5)

        rules = {
            "converged": _("when certified against the exact answer"),
            "prediction": _("when predictions change by under 0.001"),
            "never": _("only at the step limit"),
        }
        self.stop = Choice(_("Stopping rule"), rules)
        self.stop.chosen.connect(lambda stop: change(stop=stop))
        self.rate = Choice(_("Rate"), {"auto": _("auto"), "constant": _("constant"), "decaying": _("decaying")})
        self.rate.chosen.connect(lambda rate: change(rate=rate))
        self.batch_size, self.seed = count_field(_("Rows in a batch"), 1), count_field(_("Seed"), 0)
        self.batch_size.entered.connect(lambda size: change(batch_size=size and int(size)))
        self.seed.entered.connect(lambda seed: change(seed=int(seed or 0)))
        self._form = QFormLayout()
        for control in (self.stop, self.rate, self.batch_size, self.seed):
            self._form.addRow(control.accessibleName(), control)

        for field in (self.rate, self.batch_size, self.seed):
            field.setFixedWidth(130)
        self._form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.FieldsStayAtSizeHint)
        self._form.setContentsMargins(0, 0, 0, 0)
        self._form.setVerticalSpacing(3)
        rate, settings = QWidget(), QWidget()
        settings.setLayout(self._form)
        column = QVBoxLayout(rate)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(2)
        for widget in (label(_("Learning rate α"), bold=True), self.dial, self.step_estimate):
            column.addWidget(widget)

        tables = SideBySide(self.curvature, self.ranges, from_width=600)
        tables.setParent(self)
        tables.hide()
        layout = QVBoxLayout(self)
        layout.setContentsMargins(9, 9, 9, 0)
        layout.setSpacing(4)
        layout.addWidget(SideBySide(rate, settings, from_width=900))
        layout.addWidget(self.verdict)
        layout.addLayout(explanation, 100)
        layout.addWidget(Disclosure(_("Curvature and scaled ranges"), lambda: tables))
        layout.addStretch(1)
        playback.state_changed.connect(self._show)
        playback.moved.connect(Throttle(self._show_reason, 200, self).request)

    def showEvent(self, event: object) -> None:
        self._show()

    def _show_reason(self) -> None:
        if not self.isVisible():
            return
        history = self._playback.timeline.history
        self.reason.setText(overshoot(history.run.setup) if history else "")
        for widget in (self.reason, self.first_steps):
            widget.setVisible(bool(self.reason.text()))
        if history and self.reason.text():
            self.first_steps.show_steps(history)

    def _show(self) -> None:
        if not self.isVisible():
            return
        settings, run = self._document.project.descent, self._playback.timeline.run
        self.verdict.show_problems(filter(None, [self._playback.verdict()]))
        self._show_reason()
        self.curvature.show_table(curvature_table(run.setup) if run else None)
        self.ranges.show_table(replace(range_table(run.objective), title=_("Scaled ranges")) if run else None)
        for name in ("stop", "rate", "batch_size", "seed"):
            getattr(self, name).show_value(getattr(settings, name))
        method = METHODS[settings.method]
        self._form.setRowVisible(self.rate, method.default_alpha is not None)
        self._form.setRowVisible(self.batch_size, settings.method == "minibatch")
        self._form.setRowVisible(self.seed, method.rows is not None)
        if run:
            self.batch_size.setPlaceholderText(_("auto {value}").format(value=run.setup.rows))
