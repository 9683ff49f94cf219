"""Ridge and lasso: the coefficient path, and the cross-validated error along it."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtWidgets import QButtonGroup, QPushButton

from engine.analysis.analysis import Analysis
from engine.output.results import Results
from engine.output.validation.learning_curve import error_name
from engine.text.format import figure
from engine.text.translation import _
from gui.pages.base import AnalysisView
from gui.pages.sections import Content, SectionsView
from gui.plots.curves import CurvePlot
from gui.state.session import Session
from gui.widgets.controls import Disclosure, button, label, row_of
from gui.widgets.invitation import invitation, swap
from gui.widgets.side_by_side import SideBySide


class PenaltyPage(AnalysisView):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.penalties: dict[str, QPushButton] = {
            name: button(text, partial(self._choose, name))
            for name, text in {"none": _("No penalty"), "ridge": _("Ridge"), "lasso": _("Lasso")}.items()
        }
        group = QButtonGroup(self)
        for control in self.penalties.values():
            control.setCheckable(True)
            group.addButton(control)
        ridge, lasso = (button(self.penalties[name].text(), partial(self._choose, name)) for name in ("ridge", "lasso"))
        self._invitation = invitation(
            _("Shrink the coefficients"),
            _(
                "A penalty can give better forecasts where features are many, or move together. Choose one to see "
                "each coefficient and the cross-validated error at every strength."
            ),
            [(ridge, _("Shrinks every coefficient, and keeps them all.")), (lasso, _("Sets some to exactly 0."))],
        )
        self._choices = row_of(*self.penalties.values())
        self.controls.addWidget(self._choices)
        self.controls.addWidget(self._invitation)
        self.summary, self.path = label(), CurvePlot(_("Coefficient path"))
        self.errors = CurvePlot(_("Error against strength"), of_errors=True)
        self.path.x_axis.log = self.errors.x_axis.log = True
        self.path.name_axes(_("strength λ"), _("standardised coefficient"))
        self.sections = SectionsView(self.document)
        self.sections.setParent(self)
        self.sections.hide()
        self.path.setMinimumHeight(220)
        self.body.addWidget(self.summary)
        self.body.addWidget(SideBySide(self.path, self.errors, from_width=760, fill=True), 1)
        self.body.addWidget(Disclosure(_("The path as a table"), lambda: self.sections))
        self.fill_height()

    def refresh(self) -> None:
        penalty = self.document.spec.penalty
        self.penalties[penalty].setChecked(True)
        if penalty == "none":
            swap(self._choices, self._invitation, self)
        else:
            swap(self._invitation, self._choices, self.penalties[penalty])
        if penalty == "none" and not self.session.snapshot.refusal:
            self.clear()
        else:
            super().refresh()

    def work(self, analysis: Analysis) -> Callable[[], Any]:
        results = Results(analysis, with_path=True, layout="narrow")
        return lambda: (analysis, analysis.path, analysis.path_training_errors, Content.of(results, "compare"))

    def present(self, result: Any) -> None:
        analysis, path, training, content = result
        fit, x = analysis.fit, np.log10(path.strengths)
        standardised = np.array([replace(fit, coefficients=row).standardised for row in path.coefficients])
        largest = np.argsort(-np.nan_to_num(np.abs(standardised[-1]), nan=-1))[: min(40, len(fit.free) - fit.intercept)]
        marked = np.log10(fit.strength) if fit.strength else None
        self.path.show_curves(
            x, {analysis.design.encoding.labels[term]: standardised[:, term] for term in largest}, marked
        )
        self.errors.name_axes(_("strength λ"), error_name(analysis))
        validated = _("in time order") if path.ordered_by else _("cross-validated")
        self.errors.show_curves(x, {_("training"): training, validated: path.errors}, marked)
        text = _("The dashed line is the strength in use, λ = {strength}. Cross-validation favours {best}.")
        self.summary.setText(text.format(strength=figure(fit.strength, 3), best=figure(path.best, 3)))
        self.step_runner.start(self.sections.showing(content))

    def _choose(self, penalty: Any) -> None:
        self.document.set_model(self.document.spec.with_penalty(penalty))
