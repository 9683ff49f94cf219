"""The diagnostics: findings in plain words, then the plots and figures behind them."""

from collections.abc import Callable
from typing import Any

from engine.analysis.analysis import Analysis
from engine.analysis.diagnostic_points import residual_clouds
from engine.analysis.findings import all_clear, findings
from engine.output import result_tables
from gui.pages.base import AnalysisView
from gui.panels.notices import Notices
from gui.plots.residuals import ResidualPlots
from gui.state.selection import Selection
from gui.state.session import Session
from gui.widgets.result_table import TitledSheet


class DiagnosticsPage(AnalysisView):
    def __init__(self, session: Session, selection: Selection) -> None:
        super().__init__(session)
        self.findings, self.residuals = Notices(self.document), ResidualPlots(selection)
        self.tests, self.vif = TitledSheet(), TitledSheet()
        for widget in (self.findings, self.residuals, self.tests, self.vif):
            self.body.addWidget(widget)

    def work(self, analysis: Analysis) -> Callable[[], Any]:
        return lambda: (
            analysis,
            findings(analysis) or [all_clear(analysis)],
            residual_clouds(analysis),
            result_tables.residual_test_sheet(analysis),
            result_tables.vif_sheet(analysis),
        )

    def present(self, result: Any) -> None:
        analysis, found, clouds, tests, vif = result
        self.findings.show_problems(found)
        self.turns.start(self.residuals.drawing(analysis, clouds))
        self.tests.show_sheet(tests)
        self.vif.show_sheet(vif)
