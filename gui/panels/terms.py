"""The less usual parts of a model: its formula, its family, and the options that hold for all its features."""

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QCheckBox, QFormLayout, QVBoxLayout, QWidget

from engine.model.editing import features_taking, possible_exposures, possible_weights, with_exposure
from engine.model.spec import MOST_DEGREE, FamilyName, Penalty
from engine.model.target import with_family
from engine.text.format import figure
from engine.text.translation import _
from gui.panels.formula_field import FormulaField
from gui.state.session import Session
from gui.theme import colours
from gui.widgets.controls import Choice, NumberField, SpinBox, label, row_of


class Terms(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._document = session, session.document
        self.formula = FormulaField(self._document)
        self.formula.refused.connect(self._show_error)
        self.error = label()
        self.error.hide()
        self._options = QWidget()
        families = {"linear": _("linear"), "logistic": _("yes or no (logistic)"), "poisson": _("counts (Poisson)")}
        self.family = Choice(_("Family"), families)
        self.family.chosen.connect(self._choose_family)
        self.exposure = Choice(_("Exposure"))
        self.exposure.setToolTip(_("The column to which the count is proportional, such as people or days."))
        self.exposure.chosen.connect(self._choose_exposure)
        self.degree = SpinBox(minimum=1, maximum=MOST_DEGREE)
        self.degree.setKeyboardTracking(False)
        self.degree.setAccessibleName(_("Highest power"))
        self.degree.setToolTip(_("For every numeric feature. The menu beside a feature sets its own."))
        self.degree.valueChanged.connect(self._choose_degree)
        self.products = QCheckBox(_("All products"))
        self.products.setToolTip(_("Pairwise products"))
        self.products.clicked.connect(lambda checked: self._document.change_model(interactions=checked))
        self.intercept = QCheckBox(_("Intercept"))
        self.intercept.clicked.connect(lambda checked: self._document.change_model(intercept=checked))
        self.fill = QCheckBox(_("Fill blanks"))
        self.fill.setToolTip(
            _("Keep rows with blank features: a number becomes the mean and is marked, a text a level.")
        )
        self.fill.clicked.connect(lambda checked: self._document.change_model(missing="fill" if checked else "drop"))
        self.weights = Choice(_("Weights"))
        self.weights.chosen.connect(self._choose_weights)
        self.penalty = Choice(_("Penalty"), {"none": _("none"), "ridge": _("ridge"), "lasso": _("lasso")})
        self.penalty.chosen.connect(self._choose_penalty)
        complaint = _("Type a strength of 0 or more, or nothing to cross-validate it.")
        self.strength = NumberField(_("Strength λ"), lambda value: value >= 0, complaint)
        self.strength.entered.connect(lambda strength: self._document.change_model(strength=strength))

        self._form = form = QFormLayout(self._options)
        form.setContentsMargins(0, 0, 0, 0)
        form.setVerticalSpacing(4)
        form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        form.addRow(_("Family"), self.family)
        form.addRow(_("Exposure"), self.exposure)
        form.addRow(_("Powers to"), row_of(self.degree, self.products))
        form.addRow(_("Weights"), self.weights)
        form.addRow(_("Penalty"), penalty := row_of(self.penalty, self.strength, stretch=False))
        self._not_over_time = self.family, self.weights, penalty
        form.addRow(row_of(self.intercept, self.fill))
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        for widget in (self.formula, self.error, self._options):
            layout.addWidget(widget)
        self._document.changed.connect(self._show)
        session.analysed.connect(self._show_strength)
        self._show()
        self._show_strength()

    def _show_error(self, message: str) -> None:
        """In place of the options, as a small window has no room for both."""
        self.error.setStyleSheet(f"color: {colours().error}")
        self.error.setText(message + "\n" + _("Esc brings back the model's formula."))
        self.error.setVisible(bool(message))
        self._options.setVisible(not message)

    def _choose_family(self, family: FamilyName) -> None:
        self._document.set_model(with_family(self._document.spec, family))

    def _choose_exposure(self, column: int | None) -> None:
        self._document.set_model(with_exposure(self._document.spec, column))

    def _choose_degree(self, degree: int) -> None:
        spec = self._document.spec
        self._document.set_model(spec.with_degree(degree, features_taking(self._document.table, spec, "degree")))

    def _choose_weights(self, column: int | None) -> None:
        self._document.set_model(self._document.spec.weighted_by(column))

    def _choose_penalty(self, penalty: Penalty) -> None:
        self._document.set_model(self._document.spec.with_penalty(penalty))

    def _show(self) -> None:
        spec, table = self._document.spec, self._document.table
        self.family.show_value(spec.family)
        self._form.setRowVisible(self.exposure, spec.family == "poisson")
        for row in self._not_over_time:
            self._form.setRowVisible(row, spec.time is None)
        self.intercept.setVisible(spec.time is None)
        self.exposure.offer({None: _("none")} | {column.id: column.name for column in possible_exposures(table, spec)})
        self.exposure.show_value(spec.exposure)
        numeric = set(features_taking(table, spec, "degree"))
        self.degree.setEnabled(bool(numeric))
        with QSignalBlocker(self.degree):
            self.degree.setValue(max((f.degree for f in spec.features if f.column in numeric), default=1))
        self.products.setChecked(spec.interactions)
        self.intercept.setChecked(spec.intercept)
        self.fill.setChecked(spec.missing == "fill")
        self.weights.offer({None: _("none")} | {column.id: column.name for column in possible_weights(table, spec)})
        self.weights.show_value(spec.weights)
        self.penalty.show_value(spec.penalty)
        self.strength.setVisible(spec.penalty != "none")
        self.strength.show_value(spec.strength)

    def _show_strength(self) -> None:
        analysis = self._session.snapshot.current
        found = figure(analysis.fit.strength, 3) if analysis else ""
        self.strength.setPlaceholderText(_("λ by CV {strength}").format(strength=found))
