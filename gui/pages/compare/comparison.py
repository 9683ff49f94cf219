"""Compares pinned models, each feature alone, or polynomial degrees."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractItemView, QButtonGroup, QSizePolicy

from engine.analysis.analysis import Analysis
from engine.analysis.comparison import LEAVE_ONE_OUT, Comparison
from engine.analysis.rivals import Rivals, compare_rivals
from engine.model.cross_validation import FOLDS
from engine.model.spec import ModelSpec
from engine.output.results import Results
from engine.project.edits import SetModel, SetPinned
from engine.text.result_table import ResultTable
from engine.text.translation import _
from gui.pages.base import AnalysisView
from gui.pages.compare.hint import pinning_hint
from gui.pages.sections import Content, SectionsView
from gui.plots.curves import CurvePlot
from gui.plots.model_errors import ModelErrors
from gui.state.session import Session
from gui.widgets.controls import Choice, action, button, label, row_of
from gui.widgets.result_table import TitledResultTable


def _fold_names(in_time_order: bool, rows: int = FOLDS) -> dict[int, str]:
    """There are no more folds than rows."""
    some, each = (_("{folds} periods"), _("date by date")) if in_time_order else (_("{folds}-fold"), _("leave one out"))
    return {count: some.format(folds=min(count, rows or count)) for count in (FOLDS, 5)} | {LEAVE_ONE_OUT: each}


class ComparisonPage(AnalysisView):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.comparison: Comparison | None = None
        self._pinned = self.document.project.pinned
        texts: dict[Rivals, str] = {
            "pinned": _("Pinned models"),
            "features": _("Each feature alone"),
            "degrees": _("Degrees"),
        }
        self.modes = {mode: button(text, self.refresh) for mode, text in texts.items()}
        group = QButtonGroup(self)
        for mode in self.modes.values():
            mode.setCheckable(True)
            group.addButton(mode)
        self.modes["pinned"].setChecked(True)
        self.folds = Choice(_("Cross-validation"), _fold_names(in_time_order=False))
        self.folds.setToolTip(self.folds.accessibleName())
        self.folds.chosen.connect(self.refresh)
        self.controls.addWidget(row_of(*self.modes.values(), self.folds))

        self.table, self.sections = TitledResultTable(), SectionsView(self.document)
        self.hint = label(muted=True)
        self.errors = ModelErrors()
        self.plot = CurvePlot(_("Error against degree"), of_errors=True)
        self.table.view.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.table.view.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.table.view.selectionModel().selectionChanged.connect(self._enable)
        self.table.view.doubleClicked.connect(self._use)
        use = action(self, _("Use Selected"), self._use, "Return")  # In a long table, the button is out of sight.
        use.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        self.table.view.addAction(use)
        self.pin = button(_("Pin the Current Model"), lambda: self._toggle_pin(self.document.spec))
        self.use = button(_("Use Selected"), self._use)
        self.unpin = button(_("Unpin"), lambda: self._toggle_pin(self._selected))
        self.plot.setFixedHeight(210)
        self.plot.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.plot.x_axis.whole = self.plot.y_axis.log = True
        buttons = row_of(self.pin, self.use, self.unpin)
        for widget in (buttons, self.plot, self.table, self.sections, self.errors, self.hint):
            self.body.addWidget(widget)
        self.document.changed.connect(self._follow_pins)

    @property
    def _mode(self) -> Rivals:
        return next(mode for mode, control in self.modes.items() if control.isChecked())

    @property
    def _selected(self) -> ModelSpec | None:
        rows = self.table.view.selectionModel().selectedRows()
        return self.comparison.entries[rows[0].row()].spec if rows and self.comparison else None

    def work(self, analysis: Analysis) -> Callable[[], tuple[Comparison, Content]]:
        mode, pinned, folds = self._mode, self._pinned, self.folds.value

        def compute() -> tuple[Comparison, Content]:
            comparison = compare_rivals(mode, analysis, pinned, folds)
            if mode == "features":
                first, *others = comparison.entries
                others.sort(key=lambda entry: np.nan_to_num(entry.errors[1], nan=np.inf))
                comparison = replace(comparison, entries=[first, *others])
            return comparison, Content.of(Results(analysis, comparison=comparison, layout="narrow"), "compare")

        return compute

    def present(self, result: tuple[Comparison, Content]) -> None:
        comparison, content = result
        self.comparison, entries = comparison, comparison.entries
        folds = self.folds.value
        self.folds.offer(_fold_names(bool(comparison.ordered_by), comparison.rows))
        self.folds.show_value(folds)
        models, *others = content.parts  # The first table has a view of its own, in which a model is selected.
        assert isinstance(models, ResultTable)
        self.table.show_table(models)
        self.step_runner.start(self.sections.showing(replace(content, parts=others)))
        self.hint.setText(pinning_hint(self.document.spec, self._pinned) if self._mode == "pinned" else "")
        self.errors.show_entries(entries if self._mode == "pinned" else ())
        self.plot.setVisible(self._mode == "degrees")
        if self._mode == "degrees":
            self.plot.name_axes(_("degree"), comparison.measure)
            errors = np.array([entry.errors for entry in entries])
            training, validated = np.log10(np.where(errors > 0, errors, np.nan)).T
            best = entries.index(comparison.best) + 1 if comparison.best else None
            self.plot.show_curves(
                np.arange(1.0, len(entries) + 1), {_("training"): training, _("cross-validated"): validated}, best
            )
        self._enable()

    def _enable(self) -> None:
        self.pin.setEnabled(self.document.spec not in self._pinned)
        self.use.setEnabled(self._selected not in (None, self.document.spec))
        self.unpin.setEnabled(self._selected in self._pinned)

    def _use(self) -> None:
        if self._selected not in (None, self.document.spec):
            self.document.apply(SetModel(self._selected), _("Change model"))

    def _toggle_pin(self, spec: ModelSpec | None) -> None:
        if spec in self._pinned:
            self.document.apply(SetPinned(tuple(model for model in self._pinned if model != spec)), _("Unpin"))
        elif spec:
            self.modes["pinned"].setChecked(True)
            self.document.apply(SetPinned((*self._pinned, spec)), _("Pin model"))

    def _follow_pins(self) -> None:
        if self._pinned != self.document.project.pinned:
            self._pinned = self.document.project.pinned
            self.refresh()
