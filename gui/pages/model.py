"""The first screen's page: the model, its coefficients, forecasts and problems."""

from collections.abc import Callable

from PySide6.QtWidgets import QVBoxLayout, QWidget

from engine.analysis.coach import scale_hints
from engine.analysis.findings import unused_dates
from engine.output.result_tables import forecast_table, range_table, term_notes
from engine.problems import Problem
from engine.text.translation import _
from gui.panels.coefficients import Coefficients
from gui.panels.notices import Notices
from gui.panels.terms import Terms
from gui.panels.variables import Variables
from gui.state.playback import Playback
from gui.widgets.controls import Disclosure, button, label, row_of
from gui.widgets.result_table import ResultTableView

_MOST_FORECASTS = 200


class ModelPage(QWidget):
    def __init__(self, playback: Playback, check: Callable[[], object]) -> None:
        super().__init__()
        self._playback, self._session = playback, playback.session
        self.variables = Variables(self._session)
        self.more = Disclosure(_("Powers, logs, weights, penalty"), lambda: Terms(self._session))
        self.coefficients = Coefficients(playback)
        self.notices = Notices(self._session.document)
        self.forecasts = ResultTableView(_("Forecasts"), most_rows=5)
        self.ranges = ResultTableView(_("Scaled ranges"), most_rows=6)
        self._hint = label(muted=True)
        self._check = row_of(button(_("Check This Fit"), check))
        layout = QVBoxLayout(self)
        for widget in (
            self.variables,
            self.more,
            self.notices,
            self.coefficients,
            self._hint,
            self.forecasts,
            self._check,
            self.ranges,
        ):
            layout.addWidget(widget)
        layout.addStretch(1)
        self._session.analysed.connect(self._show_results)
        playback.state_changed.connect(self._show_descent)

    def _show_results(self) -> None:
        analysis = self._session.snapshot.current
        wanted = analysis is not None and bool(analysis.design.to_predict.any())
        self.forecasts.setVisible(wanted)
        if analysis and wanted:
            self.forecasts.show_table(forecast_table(analysis, _MOST_FORECASTS, brief=True))
        tips = [_("Type over a descent value to set it by hand.")]
        tips += [] if wanted else [_("For a forecast, add a row and leave its target blank.")]
        self._hint.setText(" ".join(term_notes(analysis) + tips) if analysis else "")

    def _show_descent(self) -> None:
        snapshot = self._playback.snapshot
        analysis, run = snapshot.analysis, snapshot.timeline.run
        problems: list[Problem | None] = [
            snapshot.refusal,
            snapshot.timeline.refusal,
            *(analysis.problems if analysis else ()),
        ]
        problems += unused_dates(analysis) if analysis else ()
        if run:
            short = None if run.status == "converged" else self._playback.verdict()
            problems += [short] if short else scale_hints(run.objective, run.setup.settings)
            self.ranges.show_table(range_table(run.objective))
        self.notices.show_problems(filter(None, problems))
        self.coefficients.setVisible(analysis is not None)
        self._check.setVisible(analysis is not None)
        self.ranges.setVisible(run is not None and self.ranges.tables.rowCount() > 0)
