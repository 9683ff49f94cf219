"""The training and the validated error against the number of rows."""

from collections.abc import Callable
from typing import Any

import numpy as np

from engine.analysis.analysis import Analysis
from engine.output.result_tables import validation_notes
from engine.output.validation.learning_curve import error_name, learning_curve_in_words, learning_curve_table
from engine.text.format import in_sequence
from engine.text.translation import _
from gui.pages.base import AnalysisView
from gui.plots.curves import CurvePlot
from gui.state.session import Session
from gui.widgets.controls import Disclosure, label
from gui.widgets.result_table import TitledResultTable


class LearningCurvePage(AnalysisView):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.summary, self.plot = label(), CurvePlot(_("Learning curve"), of_errors=True)
        self.plot.x_axis.log = True
        self.table = TitledResultTable()
        self.table.setParent(self)
        self.table.hide()
        self.body.addWidget(self.summary)
        self.body.addWidget(self.plot, 1)
        self.body.addWidget(Disclosure(_("The curve as a table"), lambda: self.table))
        self.fill_height()

    def work(self, analysis: Analysis) -> Callable[[], Any]:
        return lambda: (analysis, analysis.learning_curve)

    def present(self, result: Any) -> None:
        analysis, curve = result
        self.summary.setText(in_sequence([learning_curve_in_words(analysis), *validation_notes(curve.ordered_by)]))
        self.plot.name_axes(_("rows fitted"), error_name(analysis))
        curves = {_("training"): curve.training, _("cross-validated"): curve.validated}
        self.plot.show_curves(np.log10(curve.rows), curves, None)
        self.table.show_table(learning_curve_table(analysis))
