"""Ridge and lasso: the coefficient path, and the cross-validated error along it."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from PySide6.QtWidgets import QButtonGroup, QPushButton

from engine.analysis.analysis import Analysis
from engine.output.results import Results
from engine.problems import Refusal
from engine.text.format import figure
from engine.text.translation import _
from gui.pages.base import AnalysisView
from gui.pages.sections import Content, SectionsView
from gui.plots.curves import CurvePlot
from gui.state.session import Session
from gui.widgets.controls import Disclosure, button, label, row_of
from gui.widgets.side_by_side import SideBySide


class PenaltyPage(AnalysisView):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.penalties: dict[str, QPushButton] = {
            name: button(text, lambda name=name: self.document.set_model(self.document.spec.with_penalty(name)))  # type: ignore[misc]
            for name, text in {"none": _("No penalty"), "ridge": _("Ridge"), "lasso": _("Lasso")}.items()
        }
        group = QButtonGroup(self)
        for control in self.penalties.values():
            control.setCheckable(True)
            group.addButton(control)
        self.controls.addWidget(row_of(*self.penalties.values()))
        self.summary, self.path, self.errors = (
            label(),
            CurvePlot(_("Coefficient path")),
            CurvePlot(_("Error against strength")),
        )
        for plot, name in ((self.path, _("standardised coefficient")), (self.errors, _("validated RMSE"))):
            plot.x_axis.log = True
            plot.name_axes(_("strength λ"), name)
        self.sections = SectionsView(self.document)
        self.sections.setParent(self)
        self.sections.hide()
        self.path.setMinimumHeight(220)
        self.body.addWidget(self.summary)
        self.body.addWidget(SideBySide(self.path, self.errors, from_width=760, fill=True), 1)
        self.body.addWidget(Disclosure(_("The path as a table"), lambda: self.sections))
        self.fill_height()

    def work(self, analysis: Analysis) -> Callable[[], Any]:
        self.penalties[analysis.spec.penalty].setChecked(True)

        def compute() -> Any:
            if analysis.spec.penalty == "none":
                message = _(
                    "Ridge shrinks every coefficient; the lasso sets some to exactly 0. Choose one to see its path."
                )
                raise Refusal("no_penalty", message)
            return analysis, analysis.path, Content.of(Results(analysis, with_path=True, layout="narrow"), "compare")

        return compute

    def present(self, result: Any) -> None:
        analysis, path, content = result
        fit, x = analysis.fit, np.log10(path.strengths)
        standardised = np.array([replace(fit, coefficients=row).standardised for row in path.coefficients])
        largest = np.argsort(-np.nan_to_num(np.abs(standardised[-1]), nan=-1))[: min(40, len(fit.free) - fit.intercept)]
        marked = np.log10(fit.strength) if fit.strength else None
        self.path.show_curves(
            x, {analysis.design.encoding.names[term]: standardised[:, term] for term in largest}, marked
        )
        self.errors.show_curves(x, {_("cross-validated"): path.validated_rmse}, marked)
        text = _("The dashed line is the strength in use, λ = {strength}. Cross-validation favours {best}.")
        self.summary.setText(text.format(strength=figure(fit.strength, 3), best=figure(path.best, 3)))
        self.turns.start(self.sections.showing(content))
