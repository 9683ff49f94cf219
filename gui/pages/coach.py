"""What a descent will do, why it did what it did, and the settings that the toolbar has no room for."""

from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFormLayout, QVBoxLayout, QWidget

from engine.descent.methods import METHODS
from engine.output.descent_tables import curvature_table, range_table
from engine.text.translation import _
from gui.panels.notices import Notices
from gui.panels.rate_dial import RateDial
from gui.panels.setting_sliders import count_field
from gui.state.playback import Playback
from gui.state.step_estimate import StepEstimator
from gui.widgets.controls import Choice, Disclosure, label
from gui.widgets.result_table import TitledResultTable
from gui.widgets.side_by_side import SideBySide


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
        self.ranges = TitledResultTable()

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
        layout.addWidget(Disclosure(_("Curvature and scaled ranges"), lambda: tables))
        layout.addStretch(1)
        playback.state_changed.connect(self._show)

    def showEvent(self, event: object) -> None:
        self._show()

    def _show(self) -> None:
        if not self.isVisible():
            return
        settings, run = self._document.project.descent, self._playback.timeline.run
        self.verdict.show_problems(filter(None, [self._playback.verdict()]))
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
