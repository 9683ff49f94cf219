"""The less usual parts of a model: powers, logs, products, reference levels, weights and penalties."""

from typing import Any

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QCheckBox, QFormLayout, QSpinBox, QWidget

from engine.model.editing import features_taking, possible_weights
from engine.model.spec import MOST_DEGREE, Penalty
from engine.text.format import figure
from engine.text.translation import _
from gui.state.session import Session
from gui.widgets.controls import Choice, NumberField, row_of


class Terms(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._document = session, session.document
        self.feature = Choice(_("Feature to shape"))
        self.feature.chosen.connect(self._show)
        self.degree = QSpinBox()
        self.degree.setMinimum(1)
        self.degree.setMaximum(MOST_DEGREE)
        self.degree.setAccessibleName(_("Highest power"))
        self.degree.setKeyboardTracking(False)
        self.degree.valueChanged.connect(lambda degree: self._set_option("degree", degree))
        self.log = QCheckBox(_("Logarithm"))
        self.log.clicked.connect(lambda checked: self._set_option("log", checked))
        self.reference = Choice(_("Reference level"))
        self.reference.chosen.connect(lambda level: self._set_option("reference", level))
        self.products = QCheckBox(_("Pairwise products"))
        self.products.clicked.connect(lambda checked: self._document.change_model(interactions=checked))
        self.weights = Choice(_("Weights"))
        self.weights.chosen.connect(self._weigh)
        self.penalty = Choice(_("Penalty"), {"none": _("none"), "ridge": _("ridge"), "lasso": _("lasso")})
        self.penalty.chosen.connect(self._penalise)
        complaint = _("Type a strength of 0 or more, or nothing to cross-validate it.")
        self.strength = NumberField(_("Strength λ"), lambda value: value >= 0, complaint)
        self.strength.entered.connect(lambda strength: self._document.change_model(strength=strength))

        self._form = form = QFormLayout(self)
        form.setContentsMargins(0, 0, 0, 0)
        form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        self._powers = row_of(self.degree, self.log)
        form.addRow(_("Feature"), self.feature)
        form.addRow(_("Powers to"), self._powers)
        form.addRow(_("Reference"), self.reference)
        form.addRow("", self.products)
        form.addRow(_("Weights"), self.weights)
        form.addRow(_("Penalty"), row_of(self.penalty, self.strength, stretch=False))
        self._document.changed.connect(self._show)
        session.analysed.connect(self._show)
        self._show()

    def _chosen(self, option: str) -> set[int]:
        """The columns of the features that the option's control acts on: the one picked, or all that take it."""
        columns = features_taking(self._document.table, self._document.spec, option)
        return {column for column in columns if self.feature.value in (None, column)}

    def _set_option(self, option: str, value: Any) -> None:
        self._document.set_model(self._document.spec.with_options(self._chosen(option), **{option: value}))

    def _weigh(self, column: int | None) -> None:
        self._document.set_model(self._document.spec.weighted_by(column))

    def _penalise(self, penalty: Penalty) -> None:
        self._document.set_model(self._document.spec.with_penalty(penalty))

    def _show(self) -> None:
        spec, table, analysis = self._document.spec, self._document.table, self._session.snapshot.current
        names, picked = {f.column: table.column(f.column).name for f in spec.features}, self.feature.value
        self.feature.offer({None: _("every numeric one")} | names)
        self.feature.show_value(picked if picked in names else None)
        numeric = self._chosen("degree")
        chosen = [feature for feature in spec.features if feature.column in numeric]
        category = picked in names and bool(self._chosen("reference"))
        self._form.setRowVisible(self._powers, not category)
        self._form.setRowVisible(self.reference, category)
        self._powers.setEnabled(bool(chosen))
        with QSignalBlocker(self.degree):
            self.degree.setValue(max((feature.degree for feature in chosen), default=1))
        self.log.setChecked(bool(chosen) and all(feature.log for feature in chosen))
        if category and analysis and picked in analysis.spec.columns:
            encoding = analysis.design.encoding
            source = next(source for source in encoding.inputs if source.column == picked)
            self.reference.offer({level: level for level in source.levels})
            self.reference.show_value(encoding.references.get(source.name))
            self.reference.setEnabled(source.name in encoding.references)
        self.products.setChecked(spec.interactions)
        self.weights.offer({None: _("none")} | {column.id: column.name for column in possible_weights(table, spec)})
        self.weights.show_value(spec.weights)
        self.penalty.show_value(spec.penalty)
        self.strength.setVisible(spec.penalty != "none")
        self.strength.show_value(spec.strength)
        found = figure(analysis.fit.strength, 3) if analysis else ""
        self.strength.setPlaceholderText(_("λ by CV {strength}").format(strength=found))
