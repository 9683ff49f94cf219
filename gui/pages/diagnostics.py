"""The diagnostics: findings in plain words, then the plots and figures behind them."""

from collections.abc import Callable
from typing import Any

from engine import results
from engine.analysis import Analysis
from engine.clouds import residual_clouds
from engine.findings import all_clear, findings
from gui.notices import Notices
from gui.on_demand import AnalysisView
from gui.plots.residuals import ResidualPlots
from gui.selection import Selection
from gui.session import Session
from gui.sheet_view import TitledSheet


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
            results.residual_test_sheet(analysis),
            results.vif_sheet(analysis),
        )

    def present(self, result: Any) -> None:
        analysis, found, clouds, tests, vif = result
        self.findings.show_problems(found)
        self.turns.start(self.residuals.drawing(analysis, clouds))
        self.tests.show_sheet(tests)
        self.vif.show_sheet(vif)
