"""The training and the validated error against the number of rows."""

from collections.abc import Callable
from typing import Any

import numpy as np

from engine.analysis.analysis import Analysis
from engine.output.validation.comparison import validation_notes
from engine.output.validation.learning_curve import error_name, learning_curve_in_words, learning_curve_table
from engine.text.format import in_sequence
from engine.text.translation import _
from gui.pages.base import AnalysisView
from gui.pages.sections import Content, SectionsView
from gui.plots.curves import CurvePlot
from gui.state.session import Session
from gui.widgets.controls import Disclosure, label


class LearningCurvePage(AnalysisView):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.summary, self.plot = label(), CurvePlot(_("Learning curve"), of_errors=True)
        self.plot.x_axis.log = self.plot.x_axis.whole = True
        self.sections = SectionsView(self.document)
        self.sections.setParent(self)
        self.sections.hide()
        self.body.addWidget(self.summary)
        self.body.addWidget(self.plot, 1)
        self.body.addWidget(Disclosure(_("The curve as a table"), lambda: self.sections))
        self.fill_height()

    def work(self, analysis: Analysis) -> Callable[[], Any]:
        return lambda: (analysis, analysis.learning_curve)

    def present(self, result: Any) -> None:
        analysis, curve = result
        self.summary.setText(in_sequence([learning_curve_in_words(analysis), *validation_notes(curve.ordered_by)]))
        self.plot.name_axes(_("rows fitted"), error_name(analysis))
        errors = np.array([curve.training, curve.validated])
        errors[~np.isfinite(errors)] = np.nan
        # With barely more rows than terms the validated error is huge, and would flatten the rest.
        self.plot.y_axis.log = log = bool(errors[1, 0] > 5 * errors[1, -1] and np.nanmin(errors) > 0)
        curves = dict(zip((_("training"), _("cross-validated")), np.log10(errors) if log else errors, strict=True))
        self.plot.show_curves(np.log10(curve.rows), curves, None)
        self.step_runner.start(self.sections.showing(Content((), [learning_curve_table(analysis)])))
