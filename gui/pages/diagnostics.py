"""The diagnostics: findings in plain words, then the plots and figures behind them."""

from collections.abc import Callable
from typing import Any

from engine.analysis.analysis import Analysis
from engine.analysis.diagnostic_points import residual_scatters
from engine.analysis.findings import all_clear, findings
from engine.output import result_tables
from gui.pages.base import AnalysisView
from gui.panels.notices import Notices
from gui.plots.residuals import ResidualPlots
from gui.state.selection import Selection
from gui.state.session import Session
from gui.widgets.result_table import TitledResultTable


class DiagnosticsPage(AnalysisView):
    def __init__(self, session: Session, selection: Selection) -> None:
        super().__init__(session)
        self.findings, self.residuals = Notices(self.document), ResidualPlots(selection)
        self.tests, self.vif = TitledResultTable(), TitledResultTable()
        for widget in (self.findings, self.residuals, self.tests, self.vif):
            self.body.addWidget(widget)

    def work(self, analysis: Analysis) -> Callable[[], Any]:
        return lambda: (
            analysis,
            findings(analysis) or [all_clear(analysis)],
            residual_scatters(analysis),
            result_tables.residual_test_table(analysis),
            result_tables.vif_table(analysis),
        )

    def present(self, result: Any) -> None:
        analysis, found, scatters, tests, vif = result
        self.findings.show_problems(found)
        self.turns.start(self.residuals.drawing(analysis, scatters))
        self.tests.show_table(tests)
        self.vif.show_table(vif)
