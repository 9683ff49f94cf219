"""The scatter matrix."""

from collections.abc import Callable
from typing import Any

from engine.analysis.analysis import Analysis
from engine.analysis.diagnostic_points import scatter_matrix
from engine.text.translation import _
from gui.pages.base import AnalysisView
from gui.plots.residuals import ScatterMatrixView
from gui.state.selection import Selection
from gui.state.session import Session
from gui.widgets.controls import label


class PairsPage(AnalysisView):
    def __init__(self, session: Session, selection: Selection) -> None:
        super().__init__(session)
        self.matrix, self._note = ScatterMatrixView(selection), label(muted=True)
        self.body.addWidget(self.matrix)
        self.body.addWidget(self._note)

    def work(self, analysis: Analysis) -> Callable[[], Any]:
        return lambda: (analysis, scatter_matrix(analysis))

    def present(self, result: Any) -> None:
        self.turns.start(self.matrix.drawing(*result))
        note = _(
            "Each plot has its column's variable across and its row's up. Click or drag over points to select rows."
        )
        more = _("{count:,} features that are less correlated with the target are not shown.")
        self._note.setText(note + f" {more.format(count=result[1].left_out)}" * bool(result[1].left_out))
