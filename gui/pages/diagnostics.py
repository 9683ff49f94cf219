"""The diagnostics: findings in plain words, then the plots and figures behind them."""

from collections.abc import Callable
from typing import Any

from engine import results
from engine.analysis import Analysis
from engine.clouds import residual_clouds, scatter_matrix
from engine.findings import all_clear, findings
from engine.language import _
from gui.notices import Notices
from gui.on_demand import AnalysisView
from gui.plots.residuals import ResidualPlots, ScatterMatrixView
from gui.selection import Selection
from gui.session import Session
from gui.sheet_view import TitledSheet
from gui.widgets import label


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
        self.residuals.show_clouds(analysis, clouds)
        self.tests.show_sheet(tests)
        self.vif.show_sheet(vif)


class PairsPage(AnalysisView):
    def __init__(self, session: Session, selection: Selection) -> None:
        super().__init__(session)
        self.matrix, self._note = ScatterMatrixView(selection), label(muted=True)
        self.body.addWidget(self.matrix)
        self.body.addWidget(self._note)

    def work(self, analysis: Analysis) -> Callable[[], Any]:
        return lambda: (analysis, scatter_matrix(analysis))

    def present(self, result: Any) -> None:
        self.matrix.show_matrix(*result)
        note = _(
            "Each plot has its column's variable across and its row's up. Click or drag over points to select rows."
        )
        more = _("{count:,} features that are less correlated with the target are not shown.")
        self._note.setText(note + f" {more.format(count=result[1].left_out)}" * bool(result[1].left_out))
